"""Find transcripts, and pick the reader for each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..base import dates, homes
from ..base.errors import LoopError
from ..base.jsonl import field
from . import claude, codex
from .events import Event, records

CLAUDE, CODEX = "claude", "codex"


class Run(NamedTuple):
    path: Path
    runtime: str
    is_subagent: bool

    @property
    def id(self) -> str:
        return self.path.stem[-36:] if self.runtime == CODEX else self.path.stem

    def events(self) -> Iterator[Event]:
        return codex.read(self.path) if self.runtime == CODEX else claude.read(self.path)


def open_run(path: Path) -> Run:
    """A plugin's hook serves both clients, so the content decides, not the caller."""
    if not path.is_file():
        raise LoopError(f"{path}: the transcript is missing")
    for record in islice(records(path), 200):
        kind = record.get("type")
        if kind in ("session_meta", "event_msg", "response_item"):
            return Run(path, CODEX, field(record, "payload").get("thread_source") == "subagent")
        if kind in ("user", "assistant") or "sessionId" in record:
            return Run(path, CLAUDE, path.parent.name == "subagents")
    raise LoopError(f"{path}: the transcript is empty or in an unknown format")


def recent(places: Sequence[Path], today: date, days: int, most: int | None = None) -> list[Run]:
    """The latest runs that a person started, newest first. By default both clients' own."""
    for place in places:
        if not place.exists():
            raise LoopError(f"{place}: no such folder of transcripts")
    places = places or [homes.claude() / "projects", homes.codex() / "sessions"]
    paths = {
        path
        for place in places
        for path in ([place] if place.is_file() else place.rglob("*.jsonl"))
    }
    cutoff = str(today - timedelta(days=days))
    ended = ((_ended(path), path) for path in paths if path.is_file())
    runs = (_try(path) for when, path in sorted(ended, reverse=True) if when >= cutoff)
    return list(islice((run for run in runs if run and not run.is_subagent), most))


def _try(path: Path) -> Run | None:
    try:
        return open_run(path)
    except LoopError:
        return None


def _ended(path: Path) -> str:
    """The last timestamp in the file: copying it changes the time that the system keeps."""
    status = path.stat()
    with open(path, "rb") as file:
        file.seek(max(0, status.st_size - 256 * 1024))
        stamps = re.findall(rb'"timestamp": ?"(\d{4}-[\d:.TZ+-]+)"', file.read())
    latest = max(stamps, default=b"").decode()
    return latest if dates.iso(latest[:10]) else str(date.fromtimestamp(status.st_mtime))
