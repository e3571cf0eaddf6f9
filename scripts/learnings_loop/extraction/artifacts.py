"""Gather what an Oh-My-Link session left behind into one bounded brief."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ..base import files, jsonl
from ..base.errors import Finding, LoopError, UnreadableFile
from ..redaction import clean
from ..skills.frontmatter import strings

FOLDER = ".oh-my-link"
BUDGET = 12_000
_MOST_FILES = 20
_FILE_NAME = r"[\w./-]{1,200}\.\w{1,8}"
# A pattern cannot find every secret in files that hold nothing else.
_PRIVATE = ".env* *.env *.pem *.key id_* *credentials* *secrets* .*rc *.tfvars".split()
_TASK_FIELDS = """title status description acceptance_criteria locked_decisions file_scope
    completion_report""".split()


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
    slug = _session(root / FOLDER, slug)
    documents = {  # the first of each kind that exists is taken
        "context": (f"history/{slug}/CONTEXT.md", "plans/CONTEXT.md", "context/CONTEXT.md"),
        "plan": (f"plans/{slug}-plan.md", "plans/plan.md"),
        "wrap-up": (f"history/{slug}/WRAP-UP.md",),
    }
    parts: list[Part] = []
    for kind, names in documents.items():
        for name in names:
            if (root / FOLDER / name).is_file():
                parts += _read(root, kind, [root / FOLDER / name], problems)
                break
    mentioned = [name for part in parts for name in re.findall(_FILE_NAME, part.text[:100_000])]
    in_scope = []
    # No task names its session, so all are taken.
    for task in _read(root, "task", sorted(root.glob(f"{FOLDER}/tasks/*.json")), problems):
        if (fields := jsonl.loads(task.text)) is None:
            problems.append(Finding(root / task.source, 1, "bad-json", "not JSON; skipped"))
        else:
            lines = (f"{key}: {fields[key]}" for key in _TASK_FIELDS if fields.get(key))
            parts.append(task._replace(text="\n".join(lines)))
            in_scope += strings(fields.get("file_scope"))
    paths = [root / name for name in dict.fromkeys(in_scope + mentioned) if FOLDER not in name]
    parts += _read(root, "file", list(filter(os.path.isfile, paths))[:_MOST_FILES], problems)
    return Brief(slug, _fit(parts, budget))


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


def _read(root: Path, kind: str, paths: list[Path], problems: list[Finding]) -> Iterator[Part]:
    """A part for each of `paths` that has text, is inside the project and is not private."""
    root = root.resolve()
    for path in paths:
        real = Path(os.path.realpath(path))
        private = ".git" in real.parts or any(fnmatch(real.name.lower(), glob) for glob in _PRIVATE)
        if not real.is_relative_to(root) or (private and kind == "file"):
            problems.append(Finding(path, 1, "withheld", "outside the project, or private"))
            continue
        try:
            if text := files.read(real).removeprefix(files.BOM).replace("\r\n", "\n").strip():
                yield Part(kind, real.relative_to(root).as_posix(), text)
        except UnreadableFile as error:
            problems.append(error.finding)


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
