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
MOST_FILES = 20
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
    parts: list[Part]  # richest first


def gather(root: Path, slug: str | None, budget: int, problems: list[Finding]) -> Brief:
    home = root / FOLDER
    sessions = sorted(
        (p for p in home.glob("history/*") if p.is_dir()), key=lambda p: p.stat().st_mtime
    )
    known = [p.name for p in sessions] + [
        p.name.removesuffix("-plan.md") for p in home.glob("plans/*-plan.md")
    ]
    if slug and slug not in known and known:
        raise LoopError(
            f"no session is called '{slug}'; there are: {', '.join(sorted(set(known)))}"
        )
    slug = slug if slug in known else sessions[-1].name if sessions else next(iter(known), None)
    wanted = {
        "context": (f"history/{slug}/CONTEXT.md", "plans/CONTEXT.md", "context/CONTEXT.md"),
        "plan": (f"plans/{slug}-plan.md", "plans/plan.md"),
        "wrap-up": (f"history/{slug}/WRAP-UP.md",),
    }
    reader = _Reader(root, problems)
    parts = []
    for kind, names in wanted.items():
        parts += [part for name in names if (part := reader.part(kind, home / name))][:1]
    scope = [
        name
        for part in parts
        for name in re.findall(r"[\w./-]{1,200}\.\w{1,8}", part.text[:100_000])
    ]
    tasks, listed = reader.tasks(sorted(home.glob("tasks/*.json")))
    in_scope = [
        name
        for name in dict.fromkeys(listed + scope)
        if os.path.isfile(root / name) and FOLDER not in name
    ]
    sources = [part for name in in_scope[:MOST_FILES] if (part := reader.part("file", root / name))]
    return Brief(slug, _fit(parts + tasks + sources, budget))


class _Reader:
    def __init__(self, root: Path, problems: list[Finding]) -> None:
        self.root, self.problems = Path(os.path.realpath(root)), problems

    def part(self, kind: str, path: Path) -> Part | None:
        real = Path(os.path.realpath(path))
        private = ".git" in real.parts or any(fnmatch(real.name.lower(), glob) for glob in _PRIVATE)
        if not real.is_relative_to(self.root) or (private and kind == "file"):
            self.problems.append(
                Finding(path, 1, "withheld", "outside the project, or private; left out")
            )
            return None
        try:
            text = files.read(real).removeprefix(files.BOM).replace("\r\n", "\n").strip()
        except UnreadableFile as error:
            self.problems.append(error.finding)
            return None
        return Part(kind, real.relative_to(self.root).as_posix(), text) if text else None

    def tasks(self, paths: list[Path]) -> tuple[list[Part], list[str]]:
        """Tasks name no session, so all are taken, finished ones first."""
        found: list[tuple[bool, Part]] = []
        scope: list[str] = []
        for part in filter(None, (self.part("task", path) for path in paths)):
            task = jsonl.loads(part.text)
            if task is None:
                self.problems.append(
                    Finding(self.root / part.source, 1, "bad-json", "not a JSON object; skipped")
                )
                continue
            values = {
                key: task[key] if isinstance(task[key], list) else [task[key]]
                for key in _TASK_FIELDS.split()
                if task.get(key)
            }
            lines = [
                f"{key.replace('_', ' ')}: {'; '.join(map(str, items))}"
                for key, items in values.items()
            ]
            title = f"{task.get('title', 'untitled')} ({task.get('status', 'no status')})"
            found.append(
                (task.get("status") != "done", part._replace(text="\n".join([title, *lines])))
            )
            scope += map(str, values.get("file_scope", []))
        return [part for _, part in sorted(found)], scope


def _fit(parts: list[Part], budget: int) -> list[Part]:
    """Short parts stay whole, and long ones share what is left evenly."""
    parts = parts[: max(1, budget // 300)]
    room = budget - sum(len(part.source) + 40 for part in parts)
    shares = {}
    for left, part in zip(range(len(parts), 0, -1), sorted(parts, key=lambda p: len(p.text))):
        shares[part] = max(0, min(len(part.text) + 100, room // left))
        room -= shares[part]
    fitted = []
    for part in parts:
        text = clean(part.text[: shares[part] + 4000])  # cut after redaction: half a key is no key
        fitted.append(part._replace(text=text[: shares[part]], cut=len(text) > shares[part]))
    return fitted
