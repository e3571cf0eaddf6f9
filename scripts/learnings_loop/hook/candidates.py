"""Agent runs that may hold a lesson: one record a run, with no transcript text."""

from __future__ import annotations

import re
from pathlib import Path

from ..base import files, jsonl
from ..base.jsonl import Record, string
from ..base.locks import locked
from ..clients.transcripts import events, runs
from ..storage.wording import shown_lines
from . import own_files

SCHEMA_VERSION = 2


def _translated(record: Record) -> Record:
    """Version 1 counted corrections and refused saves, and a dismissal stored both counts."""
    counts = (record.pop("corrections", 0), record.get("refusals", 0))
    if counts == (record.pop("dismissed_at", None), record.pop("dismissed_refusals", 0)):
        record.update(dismissed=True, refusals=0)
    return record


def stored() -> dict[str, Record]:
    """The record of each run whose transcript is still there, by the run's id."""
    path = own_files.path(own_files.CANDIDATES)
    numbered, _ = jsonl.parse(path, files.read(path))
    latest = {string(record, "session_id"): record for _, record in numbered}
    return {
        session: _translated(record)
        for session, record in latest.items()
        if runs.locate(Path(string(record, "transcript_path")))
    }


def update(session: str, changes: Record) -> None:
    """Change a run's record. Those that have expired leave the file."""
    path = own_files.path(own_files.CANDIDATES)
    with locked(path):
        records = stored()
        current = records.pop(session, {})
        if "turns" in changes and changes["turns"] != current.get("turns"):
            current.pop("dismissed", None)  # the person has typed more since
        current.update(changes, schema_version=SCHEMA_VERSION, session_id=session)
        lines = (f"{jsonl.dumps(record)}\n" for record in (*records.values(), current))
        files.write(path, "".join(lines), own_files.PRIVATE)
        path.chmod(own_files.PRIVATE)


def unreviewed() -> list[Record]:
    """The runs that nobody has dismissed: those with refused saves first, then the newest."""
    found = [record for record in stored().values() if not record.get("dismissed")]
    found.sort(key=lambda record: (bool(record.get("refusals")), string(record, "ts")))
    return found[::-1]


def attempted_saves(run: runs.Run) -> list[str]:
    """The run's `append` and `mark` commands, redacted but otherwise as the agent wrote them.

    Version 1 left the text of a refused save in the transcript alone, so this is how it is read.
    """
    ran = (event.text for event in run.events() if event.kind in (events.COMMAND, events.SCRIPT))
    saves = (text for text in ran if "learning" in text and re.search(r"\b(append|mark)", text))
    return list(dict.fromkeys(map(shown_lines, saves)))
