"""Gather what an Oh-My-Link session left behind into one bounded brief."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ..base import files, jsonl
from ..base.errors import Finding, LoopError, UnreadableFile
from ..redaction import clean

FOLDER = ".oh-my-link"
BUDGET = 12_000
_MOST_FILES = 20
_FILE_NAME = r"[\w./-]{1,200}\.\w{1,8}"
# A pattern cannot find every secret in files that hold nothing else.
_PRIVATE = ".env* *.env *.pem *.key id_* *credentials* *secrets* .*rc *.tfvars".split()
_TASK_FIELDS = "description acceptance_criteria locked_decisions file_scope completion_report"


class Part(NamedTuple):
    kind: str
    source: str
    text: str
    cut: bool = False


class Brief(NamedTuple):
    slug: str | None
    parts: list[Part]  # context, plan, wrap-up, tasks, files


def gather(root: Path, slug: str | None, budget: int, problems: list[Finding]) -> Brief:
    """The brief of the session `slug`, or of the latest, in `budget` characters."""
    folder, reader = root / FOLDER, _Reader(root, problems)
    slug = _session(folder, slug)
    documents = {  # the first of each kind that exists is taken
        "context": (f"history/{slug}/CONTEXT.md", "plans/CONTEXT.md", "context/CONTEXT.md"),
        "plan": (f"plans/{slug}-plan.md", "plans/plan.md"),
        "wrap-up": (f"history/{slug}/WRAP-UP.md",),
    }
    parts = []
    for kind, names in documents.items():
        for name in names:
            if part := reader.part(kind, folder / name):
                parts.append(part)
                break
    mentioned = [name for part in parts for name in re.findall(_FILE_NAME, part.text[:100_000])]
    tasks, in_scope = reader.tasks(sorted(folder.glob("tasks/*.json")))
    paths = [root / name for name in dict.fromkeys(in_scope + mentioned) if FOLDER not in name]
    existing = [path for path in paths if os.path.isfile(path)][:_MOST_FILES]
    sources = [part for path in existing if (part := reader.part("file", path))]
    return Brief(slug, _fit(parts + tasks + sources, budget))


def _session(folder: Path, slug: str | None) -> str | None:
    """`slug` if that session exists, or else the latest session, if there is one."""
    finished = sorted(filter(Path.is_dir, folder.glob("history/*")), key=os.path.getmtime)
    known = [session.name for session in reversed(finished)]
    known += [plan.name.removesuffix("-plan.md") for plan in folder.glob("plans/*-plan.md")]
    if not known:
        return None
    if slug and slug not in known:
        raise LoopError(f"no session '{slug}'; there are: {', '.join(sorted(set(known)))}")
    return slug or known[0]


class _Reader:
    def __init__(self, root: Path, problems: list[Finding]) -> None:
        self.root, self.problems = Path(os.path.realpath(root)), problems

    def part(self, kind: str, path: Path) -> Part | None:
        real = Path(os.path.realpath(path))
        private = ".git" in real.parts or any(fnmatch(real.name.lower(), glob) for glob in _PRIVATE)
        if not real.is_relative_to(self.root) or (private and kind == "file"):
            message = "outside the project, or private; left out"
            self.problems.append(Finding(path, 1, "withheld", message))
            return None
        try:
            text = files.read(real).removeprefix(files.BOM).replace("\r\n", "\n").strip()
        except UnreadableFile as error:
            self.problems.append(error.finding)
            return None
        return Part(kind, real.relative_to(self.root).as_posix(), text) if text else None

    def tasks(self, paths: list[Path]) -> tuple[list[Part], list[str]]:
        """All the tasks, since none names its session, finished ones first; and their files."""
        finished: list[Part] = []
        unfinished: list[Part] = []
        in_scope = []
        for path in paths:
            if not (part := self.part("task", path)):
                continue
            if (task := jsonl.loads(part.text)) is None:
                self.problems.append(Finding(path, 1, "bad-json", "not a JSON object; skipped"))
                continue
            lines = [f"{task.get('title', 'untitled')} ({task.get('status', 'no status')})"]
            for key in filter(task.get, _TASK_FIELDS.split()):
                values = list(map(str, task[key] if isinstance(task[key], list) else [task[key]]))
                lines.append(f"{key.replace('_', ' ')}: {'; '.join(values)}")
                if key == "file_scope":
                    in_scope += values
            group = finished if task.get("status") == "done" else unfinished
            group.append(part._replace(text="\n".join(lines)))
        return finished + unfinished, in_scope


def _fit(parts: list[Part], budget: int) -> list[Part]:
    """`parts` redacted and cut to `budget`. Short ones stay whole, and long ones share the rest."""
    parts = parts[: max(1, budget // 300)]
    room = budget - sum(len(part.source) + 40 for part in parts)  # each has a heading
    shares = {}
    for number, part in enumerate(sorted(parts, key=lambda part: len(part.text))):
        shares[part] = max(0, min(len(part.text) + 100, room // (len(parts) - number)))
        room -= shares[part]
    fitted = []
    for part in parts:
        text = clean(part.text[: shares[part] + 4000])  # cut afterwards, or half a key would show
        fitted.append(part._replace(text=text[: shares[part]], cut=len(text) > shares[part]))
    return fitted
