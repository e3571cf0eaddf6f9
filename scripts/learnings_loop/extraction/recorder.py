"""Task outcomes, from a recorder's files or from sub-agents in transcripts."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.errors import Finding
from ..base.jsonl import string
from ..clients.transcripts import events
from ..clients.transcripts.runs import Run

_PATTERN = ".claude-task-outcomes-*"
_MOST_LINES = 1000  # of one record
_decode = json.JSONDecoder().raw_decode


class Outcome(NamedTuple):
    agent_type: str
    skill: str
    succeeded: bool
    description: str
    source: str


def recorder_files() -> list[Path]:
    """This user's files, newest first. The recorder writes to /tmp, which everyone shares."""
    found = {
        path for folder in ("/tmp", tempfile.gettempdir()) for path in Path(folder).glob(_PATTERN)
    }
    mine = [
        p
        for p in found
        if p.is_file() and (not hasattr(os, "getuid") or p.stat().st_uid == os.getuid())
    ]
    return sorted(mine, key=lambda path: path.stat().st_mtime, reverse=True)


def collect(
    paths: Sequence[Path], runs: Iterable[Run] | None, problems: list[Finding], *, every: bool
) -> Iterator[Outcome]:
    """With no source named, the newest recorder file."""
    if not paths and (every or runs is None):
        paths = recorder_files()[: None if every else 1]
    yield from read(paths, problems)
    yield from _from_runs(runs or ())


def read(paths: Iterable[Path], problems: list[Finding]) -> Iterator[Outcome]:
    """The files are one object a line or pretty-printed, and may start in mid-object."""
    for path in paths:
        for line, text in _chunks(path):
            try:
                while text := text.lstrip(" \t\r\n,"):
                    record, end = _decode(text)
                    yield _outcome(record, f"{path}:{line}")
                    text = text[end:]
            except (ValueError, RecursionError):
                problems.append(
                    Finding(path, line, "damaged", "not a whole outcome record; skipped")
                )


def _chunks(path: Path) -> Iterator[tuple[int, str]]:
    """The text from each line that starts with `{` to the next."""
    start, lines = 1, list[str]()
    # The recorder cuts descriptions at 80 bytes, even inside a character.
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if line.startswith("{") or (
                lines[-1:] and lines[-1].endswith("}\n") and line.lstrip().startswith("{")
            ):
                yield start, "".join(lines)
                start, lines = number, []
            if len(lines) < _MOST_LINES:
                lines.append(line)
    yield start, "".join(lines)


def _outcome(record: object, source: str) -> Outcome:
    result = string(record, "outcome").strip().lower() if isinstance(record, dict) else ""
    if not isinstance(record, dict) or result not in ("success", "failure"):
        raise ValueError("no outcome")
    agent, skill, description = (
        string(record, key).strip() for key in ("agent_type", "skill", "description")
    )
    return Outcome(agent or "unknown", skill, result == "success", description, source)


def _from_runs(runs: Iterable[Run]) -> Iterator[Outcome]:
    for run in runs:
        for event in run.events():
            if event.kind == events.OUTCOME:
                yield Outcome(event.agent, event.skill, event.succeeded, event.text, str(run.path))
