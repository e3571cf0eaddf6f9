"""Agent runs that may hold a lesson: one record a run, with no transcript text."""

from __future__ import annotations

import re
from pathlib import Path

from ..base import files, jsonl, markdown
from ..base.jsonl import Record, string
from ..clients.transcripts import events, runs
from ..storage.wording import shown_lines
from . import state

SCHEMA_VERSION = 2


def transcript(record: Record) -> Path | None:
    return runs.locate(Path(string(record, "transcript_path")))


def _translated(record: Record) -> Record:
    """Version 1 counted corrections and refused saves, and a dismissal stored both counts."""
    counts = (record.pop("corrections", 0), record.get("refusals", 0))
    if counts == (record.pop("dismissed_at", None), record.pop("dismissed_refusals", 0)):
        record.update(dismissed=True, refusals=0)
    return record


def stored() -> list[Record]:
    path = state.path(state.CANDIDATES)
    numbered, _ = jsonl.parse(path, files.read(path))
    latest = {string(record, "session_id"): _translated(record) for _, record in numbered}
    return list(latest.values())


def update(session: str, changes: Record) -> None:
    """Change a run's record, and let records with no transcript expire."""

    def rewrite(text: str) -> str:
        current: Record = {}
        kept = []
        for line in markdown.split_lines(text):
            record = jsonl.loads(line)
            if record and record.get("session_id") == session:
                current = _translated(record)
            elif record is None or transcript(record):
                kept.append(line)
        if "turns" in changes and changes["turns"] != current.get("turns"):
            current.pop("dismissed", None)  # the person has typed more since
        current.update(changes, schema_version=SCHEMA_VERSION, session_id=session)
        return markdown.add_lines("".join(kept), [jsonl.dumps(current)])

    files.edit(state.path(state.CANDIDATES), rewrite, state.PRIVATE)
    state.path(state.CANDIDATES).chmod(state.PRIVATE)


def unreviewed() -> list[Record]:
    """The runs that nobody has dismissed: those with refused saves first, then the newest."""
    found = [record for record in stored() if not record.get("dismissed") and transcript(record)]
    found.sort(key=lambda record: (bool(record.get("refusals")), string(record, "ts")))
    return found[::-1]


def dismiss(record: Record) -> None:
    update(string(record, "session_id"), {"dismissed": True, "refusals": 0})


def attempted_saves(run: runs.Run) -> list[str]:
    """The run's `append` and `mark` commands, redacted but otherwise as the agent wrote them.

    Version 1 left the text of a refused save in the transcript alone, so this is how it is read.
    """
    ran = (event.text for event in run.events() if event.kind in (events.COMMAND, events.SCRIPT))
    saves = (text for text in ran if "learning" in text and re.search(r"\b(append|mark)", text))
    return list(dict.fromkeys(map(shown_lines, saves)))
