"""Find transcripts, and pick the reader for each."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...base import dates, locations
from ...base.errors import Finding, LoopError
from ...base.jsonl import field
from . import claude, codex
from .events import Event, records

CLAUDE, CODEX = "claude", "codex"
_COMPRESSED = ".zst"


class Run(NamedTuple):
    path: Path
    runtime: str
    is_subagent: bool

    @property
    def id(self) -> str:
        return self.path.stem[-36:] if self.runtime == CODEX else self.path.stem

    def events(self) -> Iterator[Event]:
        return codex.read(self.path) if self.runtime == CODEX else claude.read(self.path)

    def lineage(self) -> list[Run]:
        """This run, then those whose history it shares without holding a copy."""
        earlier = codex.forked_from(self.path) if self.runtime == CODEX else []
        return [self, *(self._replace(path=path) for path in earlier)]

    def origin(self) -> str:
        """What a run has in common with every continuation of it, whatever their ids."""
        if self.runtime == CODEX:
            return self.lineage()[-1].id
        return claude.origin(self.path) or self.id


def locate(path: Path) -> Path | None:
    """Where a transcript is now. Codex moves a run that is archived, and may compress it."""
    moved = [
        f.with_name(codex.FOLDERS[1]) / path.name
        for f in path.parents
        if f.name == codex.FOLDERS[0]
    ]
    places = (f"{place}{suffix}" for suffix in ("", _COMPRESSED) for place in (path, *moved))
    return next(map(Path, filter(os.path.isfile, places)), None)


def compressed(path: Path) -> Finding | None:
    if path.suffix != _COMPRESSED:
        return None
    return Finding(path, 1, "compressed", "skipped: the run is compressed; `zstd -d` unpacks it")


def open_run(path: Path) -> Run:
    """A plugin's hook serves both clients, so the content decides, not the caller."""
    if (found := locate(path)) is None:
        raise LoopError(f"{path}: the transcript is missing")
    if problem := compressed(path := found):
        raise LoopError(str(problem))
    for record in islice(records(path), 200):
        kind = record.get("type")
        if kind in ("session_meta", "event_msg", "response_item"):
            return Run(path, CODEX, field(record, "payload").get("thread_source") == "subagent")
        if kind in ("user", "assistant") or "sessionId" in record:
            return Run(path, CLAUDE, path.parent.name == "subagents")
    raise LoopError(f"{path}: the transcript is empty or in an unknown format")


def recent(
    places: Sequence[Path],
    today: date,
    days: int,
    most: int | None = None,
    problems: list[Finding] | None = None,
) -> list[Run]:
    """The latest runs that a person started, newest first. By default both clients' own.

    Each compressed run of those days is added to `problems`.
    """
    for place in places:
        if not place.exists():
            raise LoopError(f"{place}: no such folder of transcripts")
    places = places or [
        locations.claude() / "projects",
        *(locations.codex() / f for f in codex.FOLDERS),
    ]
    paths = {
        path
        for place in places
        for path in ([place] if place.is_file() else place.rglob("*.jsonl*"))
        if path == place or path.suffix == ".jsonl" or locate(path.with_suffix("")) == path
    }
    cutoff = str(today - timedelta(days=days))
    ended = ((_ended(path), path) for path in paths if path.is_file())
    latest = [path for when, path in sorted(ended, reverse=True) if when >= cutoff]
    if problems is not None:
        problems += filter(None, map(compressed, latest))
    runs = map(_try, latest)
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
