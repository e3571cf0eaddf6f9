"""Read task outcomes from the sub-agents in transcripts, or from a recorder's files.

The recorder is oh-my-customcode's hook. It writes one file of JSON objects for each session.
"""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..base.errors import Finding
from ..base.jsonl import string
from ..clients.transcripts import events
from ..clients.transcripts.runs import Run

_FILE_NAMES = ".claude-task-outcomes-*"
# After damage, reading resumes at a line that opens an object.
_RECORD_START = r"(?m)^(?=\{)|(?<=\}\n)(?=[ \t]+\{)"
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


def from_transcripts(runs: Iterable[Run]) -> Iterator[Outcome]:
    """An outcome for each sub-agent that ended in `runs`."""
    for run in runs:
        for event in run.events():
            if event.kind == events.OUTCOME:
                task, source = event.text, str(run.path)
                yield Outcome(
                    event.agent, event.skill, event.succeeded, task, source, is_judged=False
                )


def read(paths: Iterable[Path], problems: list[Finding]) -> Iterator[Outcome]:
    """The outcomes in recorder files, which may be pretty-printed, or start in mid-object."""
    for path in paths:
        line = 1
        # The recorder cuts descriptions at 80 bytes, even inside a character.
        for chunk in re.split(_RECORD_START, path.read_text("utf-8-sig", errors="replace")):
            rest = chunk
            try:
                while rest := rest.lstrip(" \t\n,"):
                    record, end = _DECODER.raw_decode(rest)
                    yield _outcome(record, f"{path}:{line}")
                    rest = rest[end:]
            except (ValueError, RecursionError):
                message = "not a whole outcome record; skipped"
                problems.append(Finding(path, line, "damaged", message))
            line += chunk.count("\n")


def _outcome(record: object, source: str) -> Outcome:
    """The outcome that a record gives. A ValueError says that it gives none."""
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
