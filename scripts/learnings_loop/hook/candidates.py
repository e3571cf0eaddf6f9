"""Agent runs that may hold a lesson: one record a run, with no transcript text."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..base import files, jsonl, lookup, markdown
from ..base.errors import Finding, LoopError
from ..base.jsonl import Record, string
from ..base.text import shorten
from ..clients.transcripts import events, runs
from ..redaction import clean
from ..storage import wording
from ..storage.entry import MAX_LENGTH
from . import refusals, state
from .attempts import Attempt

SCHEMA_VERSION = 1
# Each count in a record, and the key that holds what it was when the run was dismissed.
_DISMISSED = {"corrections": "dismissed_at", "refusals": "dismissed_refusals"}
_READ, _SHOWN = 20_000, 1000  # characters of a correction


class Correction(NamedTuple):
    text: str  # redacted, on one line
    draft: str  # as much of it as `append` takes
    folder: str  # of the skill that was used last


def _transcript(record: Record) -> Path | None:
    return runs.locate(Path(string(record, "transcript_path")))


def _run(record: Record) -> runs.Run:
    return runs.open_run(Path(string(record, "transcript_path")))


def count(record: Record, key: str) -> int:
    number = record.get(key)
    return number if isinstance(number, int) else 0


def stored() -> list[Record]:
    path = state.path(state.CANDIDATES)
    latest = {str(r.get("session_id")): r for _, r in jsonl.parse(path, files.read(path))[0]}
    return list(latest.values())


def update(session: str, change: Callable[[Record], Record]) -> Record:
    """Replace a run's record with `change` of it, and let records with no transcript expire."""
    current: Record = {}

    def rewrite(text: str) -> str:
        kept = []
        for line in markdown.split_lines(text):
            record = jsonl.loads(line)
            if record and record.get("session_id") == session:
                current.update(record)
            elif record is None or _transcript(record):
                kept.append(line)
        current.update(change(current), schema_version=SCHEMA_VERSION, session_id=session)
        return markdown.add_lines("".join(kept), [jsonl.dumps(current)])

    files.edit(state.path(state.CANDIDATES), rewrite, state.PRIVATE)
    state.path(state.CANDIDATES).chmod(state.PRIVATE)
    return current


def _is_dismissed(record: Record) -> bool:
    """A new correction or refusal undoes a dismissal."""
    same = (count(record, key) == count(record, then) for key, then in _DISMISSED.items())
    return "dismissed_at" in record and all(same)


def unreviewed() -> list[Record]:
    """The runs that nobody has dismissed, and whose transcripts still exist."""
    return [record for record in stored() if not _is_dismissed(record) and _transcript(record)]


def listed() -> tuple[list[Record], list[Finding]]:
    """Runs with something unsaved first, then corrected ones, then the newest; and the skipped."""
    found, skipped = [], []
    for record in unreviewed():
        if problem := runs.compressed(_transcript(record) or Path()):
            skipped.append(problem)
            continue
        waiting = 0
        with suppress(LoopError, OSError):  # `candidates show` gives the cause
            waiting = len(unsaved(record)) if count(record, "refusals") else 0
        found.append({**record, "unsaved": waiting})
    found.sort(
        key=lambda r: (r["unsaved"] > 0, count(r, "corrections") > 0, str(r.get("ts"))),
        reverse=True,
    )
    return found, skipped


def find(part: str) -> Record:
    hint = "`learnings candidates` lists their ids"
    return lookup.find(
        part, unreviewed(), lambda r: str(r.get("session_id")), noun="candidates", hint=hint
    )


def dismiss(record: Record) -> None:
    update(
        str(record.get("session_id")),
        lambda current: {then: count(current, key) for key, then in _DISMISSED.items()},
    )


def unsaved(record: Record) -> list[Attempt]:
    """They are read from the transcript each time, since none of its text is stored."""
    return refusals.unsaved(_run(record))


def corrections(record: Record) -> Iterator[Correction]:
    folder = ""
    for event in _run(record).events():
        if event.kind == events.SKILL and not event.agent:
            folder = event.folder
        elif event.kind == events.CORRECTION:
            yield _correction(event.text, folder)


def _correction(text: str, folder: str) -> Correction:
    # Hidden characters go before redaction, and the cut comes after it.
    shown = shorten(" ".join(wording.shown(clean(text[:_READ])).split()), _SHOWN)
    draft = textwrap.shorten(shown, MAX_LENGTH, placeholder="") or shown[:MAX_LENGTH]
    while wording.count_sentences(draft) > wording.MAX_SENTENCES:
        draft = draft[:-1].rpartition(" ")[0] or draft[:-1]
    return Correction(shown, draft, folder)
