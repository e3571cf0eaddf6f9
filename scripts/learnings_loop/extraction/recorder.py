"""Read task outcomes from the sub-agents in transcripts, or from a recorder's files.

The recorder is oh-my-customcode's hook. It writes one file of JSON objects for each session.
"""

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

_FILE_NAMES = ".claude-task-outcomes-*"
_MOST_LINES = 1000  # of one record
_DECODER = json.JSONDecoder()


class Outcome(NamedTuple):
    agent_type: str
    skill: str
    succeeded: bool
    description: str
    source: str
    is_judged: bool = True  # a transcript shows only that a sub-agent finished, not how well


def recorder_files() -> list[Path]:
    """This user's files, newest first. The recorder writes to /tmp, which everyone shares."""
    found = {*Path("/tmp").glob(_FILE_NAMES), *Path(tempfile.gettempdir()).glob(_FILE_NAMES)}
    own = [path for path in found if path.is_file() and _is_own(path)]
    return sorted(own, key=os.path.getmtime, reverse=True)


def _is_own(path: Path) -> bool:
    return not hasattr(os, "getuid") or path.stat().st_uid == os.getuid()


def collect(
    paths: Sequence[Path], runs: Iterable[Run] | None, problems: list[Finding], *, every: bool
) -> Iterator[Outcome]:
    """The outcomes in `paths` and `runs`. With neither, those of the newest recorder file."""
    if not paths and every:
        paths = recorder_files()
    elif not paths and runs is None:
        paths = recorder_files()[:1]
    yield from read(paths, problems)
    for run in runs or ():
        for event in run.events():
            if event.kind == events.OUTCOME:
                task, source = event.text, str(run.path)
                yield Outcome(
                    event.agent, event.skill, event.succeeded, task, source, is_judged=False
                )


def read(paths: Iterable[Path], problems: list[Finding]) -> Iterator[Outcome]:
    """The outcomes in recorder files, which may be pretty-printed, or start in mid-object."""
    for path in paths:
        for line, text in _chunks(path):
            try:
                while text := text.lstrip(" \t\r\n,"):
                    record, end = _DECODER.raw_decode(text)
                    yield _outcome(record, f"{path}:{line}")
                    text = text[end:]
            except (ValueError, RecursionError):
                message = "not a whole outcome record; skipped"
                problems.append(Finding(path, line, "damaged", message))


def _chunks(path: Path) -> Iterator[tuple[int, str]]:
    """The file's text, cut where a record starts, with the number of each part's first line."""
    start = 1
    lines: list[str] = []
    # The recorder cuts descriptions at 80 bytes, even inside a character.
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            follows_record = bool(lines) and lines[-1].endswith("}\n")
            if line.startswith("{") or (follows_record and line.lstrip().startswith("{")):
                yield start, "".join(lines)
                start, lines = number, []
            if len(lines) < _MOST_LINES:
                lines.append(line)
    yield start, "".join(lines)


def _outcome(record: object, source: str) -> Outcome:
    if not isinstance(record, dict):
        raise ValueError("not an object")
    result = string(record, "outcome").strip().lower()
    if result not in ("success", "failure"):
        raise ValueError("no outcome")
    return Outcome(
        agent_type=string(record, "agent_type").strip() or "unknown",
        skill=string(record, "skill").strip(),
        succeeded=result == "success",
        description=string(record, "description").strip(),
        source=source,
    )
