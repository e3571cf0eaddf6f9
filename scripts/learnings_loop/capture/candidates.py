"""Agent runs that may hold a lesson: one record a run, with no transcript text."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ..base import files, jsonl, markdown
from ..base.errors import LoopError
from ..base.jsonl import Record
from ..transcripts import events
from ..transcripts.runs import open_run
from . import state

SCHEMA_VERSION = 1


def _is_gone(record: Record) -> bool:
    return not os.path.isfile(str(record.get("transcript_path")))


def corrections_in(record: Record) -> int:
    count = record.get("corrections")
    return count if isinstance(count, int) else 0


def update(session: str, change: Callable[[Record], Record]) -> Record:
    """Replace a run's record with `change` of it, and let records with no transcript expire."""
    current: Record = {}

    def rewrite(text: str) -> str:
        kept = []
        for line in markdown.split_lines(text):
            record = jsonl.loads(line)
            if record and record.get("session_id") == session:
                current.update(record)
            elif record is None or not _is_gone(record):
                kept.append(line)
        current.update(change(current), schema_version=SCHEMA_VERSION, session_id=session)
        return markdown.add_lines("".join(kept), [jsonl.dumps(current)])

    files.edit(state.path(state.CANDIDATES), rewrite, state.PRIVATE)
    state.path(state.CANDIDATES).chmod(state.PRIVATE)
    return current


def unreviewed() -> list[Record]:
    """Runs with corrections first, then the newest. A new correction undoes a dismissal."""
    path = state.path(state.CANDIDATES)
    latest = {str(r.get("session_id")): r for _, r in jsonl.parse(path, files.read(path))[0]}
    waiting = [
        r for r in latest.values() if r.get("dismissed_at") != corrections_in(r) and not _is_gone(r)
    ]
    return sorted(waiting, key=lambda r: (corrections_in(r) > 0, str(r.get("ts"))), reverse=True)


def find(part: str) -> Record:
    known = unreviewed()
    matches = [r for r in known if r.get("session_id") == part]
    matches = matches or [r for r in known if part and part in str(r.get("session_id"))]
    if len(matches) != 1:
        problem = f"{len(matches)} candidates match" if matches else "no candidate matches"
        raise LoopError(f"{problem} '{part}'; `learnings candidates` lists their ids")
    return matches[0]


def dismiss(record: Record) -> None:
    update(str(record.get("session_id")), lambda current: {"dismissed_at": corrections_in(current)})


def corrections(record: Record) -> Iterator[tuple[str, str]]:
    """Each correction in the transcript, with the folder of the skill that was used last."""
    folder = ""
    for event in open_run(Path(str(record["transcript_path"]))).events():
        if event.kind == events.SKILL and not event.agent:
            folder = event.folder
        elif event.kind == events.CORRECTION:
            yield event.text, folder
