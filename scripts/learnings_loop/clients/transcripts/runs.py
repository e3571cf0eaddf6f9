"""Find transcripts, and pick the reader for each."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path

from ...base import git, locations, paths
from ...base.errors import Finding, LoopError
from ...base.jsonl import field, string
from ...base.records import NamedTuple
from . import claude, codex
from .events import Event, local_time, records

CLAUDE, CODEX = "claude", "codex"
_COMPRESSED = ".zst"
_IS_COMPRESSED = "skipped: the run is compressed; `zstd -d` unpacks it"


class Run(NamedTuple):
    path: Path
    runtime: str
    is_subagent: bool
    cwd: str = ""  # where it started
    commit: str = ""  # what was checked out there; only Codex says

    @property
    def id(self) -> str:
        return codex.thread_of(self.path) if self.runtime == CODEX else self.path.stem

    def events(self) -> Iterator[Event]:
        return codex.read(self.path) if self.runtime == CODEX else claude.read(self.path)

    def period(self) -> tuple[date, date]:
        """Its first and last day. A fork counts from the start of the history that it shares."""
        steps = self.events()
        # Codex's forks, unlike Claude Code's, hold no copy of that.
        if self.runtime == CODEX and codex.forked_from(self.path):
            steps = chain(codex.read(codex.first_ancestor(self.path)), steps)
        days = {event.day or date.today() for event in steps}
        return min(days), max(days)


def locate(path: Path) -> Path | None:
    """Where a transcript is now. Codex moves a run that is archived, and may compress it."""
    live, archive = codex.FOLDERS
    moved = [above.with_name(archive) / path.name for above in path.parents if above.name == live]
    places = (f"{place}{suffix}" for suffix in ("", _COMPRESSED) for place in (path, *moved))
    return next(map(Path, filter(os.path.isfile, places)), None)


def open_run(path: Path) -> Run:
    """A plugin's hook serves both clients, so the content decides, not the caller."""
    if (found := locate(path)) is None:
        raise LoopError(f"{path}: the transcript is missing")
    if found.suffix == _COMPRESSED:
        raise LoopError(f"{found}: {_IS_COMPRESSED}")
    for record in islice(records(found), 2000):
        kind, meta = record.get("type"), field(record, "payload")
        if kind in ("session_meta", "event_msg", "response_item"):
            commit = string(field(meta, "git"), "commit_hash")
            is_subagent = meta.get("thread_source") == "subagent"
            return Run(found, CODEX, is_subagent, string(meta, "cwd"), commit)
        if kind in ("user", "assistant") or ("sessionId" in record and "cwd" in record):
            is_subagent = found.parent.name == "subagents" or bool(record.get("isSidechain"))
            return Run(found, CLAUDE, is_subagent, string(record, "cwd"))
    raise LoopError(f"{found}: the transcript is empty or in an unknown format")


def recent(
    places: Sequence[Path], since: date = date.min, problems: list[Finding] | None = None
) -> list[Run]:
    """The runs that a person started and that ended `since`, newest first.

    With no `places`, they are both clients' own.
    Each compressed run of those days is added to `problems`.
    """
    for place in places:
        if not place.exists():
            raise LoopError(f"{place}: no such folder of transcripts")
    own = [locations.claude() / "projects", *(locations.codex() / name for name in codex.FOLDERS)]
    files = {path for place in places or own for path in _transcripts(place)}
    found: list[Run] = []
    for ended, path in sorted(((_ended(path), path) for path in files), reverse=True):
        if ended.date() < since:
            break
        if path.suffix == _COMPRESSED and problems is not None:
            problems.append(Finding(path, 1, "compressed", _IS_COMPRESSED))
        with suppress(LoopError):  # the clients keep other JSON lines beside their runs
            if not (run := open_run(path)).is_subagent:
                found.append(run)
    return found


def _transcripts(place: Path) -> list[Path]:
    """The files that may be runs. A compressed one counts only if it has no unpacked copy."""
    if place.is_file():
        return [place]
    packed = place.rglob(f"*.jsonl{_COMPRESSED}")
    unpacked = [path for path in place.rglob("*.jsonl") if path.is_file()]
    return unpacked + [path for path in packed if locate(path.with_suffix("")) == path]


def _ended(path: Path) -> datetime:
    """The last timestamp in the file: copying it changes the time that the system keeps."""
    status = path.stat()
    with open(path, "rb") as file:
        file.seek(max(0, status.st_size - 256 * 1024))
        stamps = re.findall(rb'"timestamp": ?"(\d{4}-[\d:.TZ+-]+)"', file.read())
    latest = local_time(max(stamps, default=b"").decode())
    return latest or datetime.fromtimestamp(status.st_mtime).astimezone()


def in_project(runs: Sequence[Run], root: Path) -> list[Run]:
    """The runs that started in `root`, in another worktree of its clone, or below one of those."""
    is_repository = paths.root_of(root) is not None
    worktrees = git.worktrees(root) if is_repository else []
    trees = {Path(paths.real(tree)) for tree in (root, *worktrees)}

    def belongs(run: Run) -> bool:
        if not os.path.isabs(run.cwd) or "\0" in run.cwd:
            return False
        start = Path(paths.real(Path(run.cwd)))
        for folder in (start, *start.parents):
            if folder in trees:
                return True
            if folder == paths.root_of(start):  # another repository, which may lie inside ours
                break
        # Git forgets a worktree that was removed, but it still knows the commit.
        is_gone = is_repository and run.commit.isalnum() and not os.path.exists(start)
        return is_gone and bool(git.commit_of(root, run.commit))

    return list(filter(belongs, runs))
