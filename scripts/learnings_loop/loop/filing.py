"""Move waiting saves from the outboxes to the queue, and from the queue into their homes.

A save is filed once. Its record is deleted only after the write, so a kill loses nothing; and
`append` and `mark` change nothing when their day has the same already, so a second try adds
nothing. The queue's lock, always taken before any other, keeps two hooks apart.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import date
from pathlib import Path

from ..base import dates, paths
from ..base.errors import LoopError
from ..base.locks import locked
from ..base.records import NamedTuple
from ..skills import clones, discovery
from ..skills.home import Home
from ..storage import outbox
from ..storage.outbox import Queued, Save
from ..storage.outbox_search import outboxes

NO_ROOM = "its home is full; it is filed once `review` and `archive --apply` have made room"
_NO_HOME = "its home is gone, or is not a skill"
_TRACKED = "git tracks it, so it came from someone else"
_LONGEST_REASON = 500


class Waiting(NamedTuple):
    """A record in an outbox or in the queue."""

    id: str
    file: Path
    workspace: Path  # where it was held
    save: Save | None = None  # None if the record is not to be read
    home: Home | None = None  # None for such a record, or if its home is gone
    reason: str = ""  # why it was not filed; empty if it only waits for its turn


class Filed(NamedTuple):
    filed: list[Waiting]
    left: list[Waiting]  # those that were tried and stay, each with its reason


def waiting(*starts: Path) -> list[Waiting]:
    """All that is in the queue, and in the outboxes around `starts`. Nothing is written."""
    held = [record for folder in _outboxes(starts) for record in _held_in(folder)]
    found = {record.id: record for record in (*held, *map(_queued, _queue_files()))}
    # With no lock held, a hook may have filed one since it was listed.
    return _oldest_first(record for record in found.values() if os.path.lexists(record.file))


def waiting_for(arguments: Sequence[str]) -> list[Waiting]:
    """What waits for the homes that these PATHs name, and what has no home in their workspaces."""
    starts = _starts(arguments)
    records = waiting(*starts)
    if not records:
        return []
    is_given = _is_given(arguments)
    return [
        record
        for record in records
        if (is_given(record.home) if record.home else _is_from(record, starts))
    ]


def sweep(*starts: Path) -> int:
    """Move the saves in the outboxes around `starts` to the queue, and return how many.

    A record that is not to be read stays where it is, as does one past the queue's limit.
    """
    folders = [
        folder
        for folder in _outboxes(starts)
        if outbox.records(folder) and os.access(folder, os.W_OK)  # or each would be taken again
    ]
    if not folders:
        return 0
    moved = 0
    with _queue_lock():
        queued = Counter(_queued(file).workspace for file in _queue_files())
        for folder in folders:
            place = clones.place_of(folder.parent)
            for record in _held_in(folder):
                if record.save and queued[record.workspace] < outbox.MOST_RECORDS:
                    outbox.enqueue(Queued(record.save, record.workspace, place and place.common))
                    outbox.remove(record.file)
                    queued[record.workspace] += 1
                    moved += 1
    return moved


def file_waiting(
    is_wanted: Callable[[Home], bool],
    today: date,
    *,
    held_in: Path | None = None,
    seconds: float = float("inf"),
) -> Filed:
    """File the queue's saves for the wanted homes. One that is refused stays, with the reason.

    With `held_in`, only the saves of that workspace are filed: a run in one repository must not
    reach another's lessons through the hook. After `seconds`, the rest are left for next time.
    """
    result = Filed([], [])
    if not _queue_files():
        return result
    deadline = time.monotonic() + seconds
    full = set()  # files at their cap, which the hook would otherwise read again for each save
    with _queue_lock():
        records = _oldest_first(map(_queued, _queue_files()))
        for record in sorted(records, key=lambda record: bool(record.reason)):
            if not (record.save and record.home and is_wanted(record.home)):
                continue
            if (held_in and not _is_from(record, [held_in])) or time.monotonic() > deadline:
                continue
            target = (record.home, record.save.local, bool(record.save.marks))
            reason = NO_ROOM if target in full else _try_to_file(record.save, record.home, today)
            if reason == NO_ROOM:
                full.add(target)
            if reason:
                outbox.enqueue(outbox.read_queued(record.file)._replace(reason=reason))
                result.left.append(record._replace(reason=reason))
            else:
                outbox.remove(record.file)
                result.filed.append(record._replace(reason=""))
    return result


def file_for(arguments: Sequence[str], today: date) -> list[Waiting]:
    """Sweep, and file for the homes that a person named as PATHs. Return what was filed."""
    sweep(*_starts(arguments))
    return file_waiting(_is_given(arguments), today).filed if _queue_files() else []


def dismiss(record: Waiting) -> None:
    """Drop a record for good."""
    with _queue_lock():
        outbox.remove(record.file)
        outbox.remove(outbox.queue() / f"{record.id}.json")  # a sweep may have moved it since


def _try_to_file(save: Save, home: Home, today: date) -> str:
    """Make the save with the ordinary code and all its checks. Return why not, or ""."""
    from . import append, mark  # the hook gets here only when something waits

    try:
        if save.marks:
            mark.mark(home, save.marks, dates.recent(str(save.date), today))
        else:
            request = append.Request(save.text, save.section, str(save.date), save.link, save.local)
            append.append(home, request, today)
    except append.AtCap:
        return NO_ROOM
    except (LoopError, OSError) as error:
        return _as_reason(error)
    return ""


def _as_reason(error: Exception) -> str:
    from ..storage.wording import shown

    return shown(str(error))[:_LONGEST_REASON]


def _held_in(folder: Path) -> list[Waiting]:
    """The records of one outbox. One that may not be taken has a reason, and no save."""
    files = outbox.records(folder)
    workspace = paths.root_of(folder.parent) or folder.parent
    try:
        tracked = outbox.tracked(folder) if files else set()
    except LoopError as error:
        reason = f"git cannot say whether it tracks this: {_as_reason(error)}"
        return [_unread(file, workspace, reason) for file in files]
    found = []
    for file in files:
        if file in tracked:
            found.append(_unread(file, workspace, _TRACKED))
            continue
        try:
            found.append(_with_home(file, Queued(outbox.read_held(file), workspace, None)))
        except (LoopError, OSError, ValueError) as error:
            found.append(_unread(file, workspace, _as_reason(error)))
    return found


def _queued(file: Path) -> Waiting:
    try:
        return _with_home(file, outbox.read_queued(file))
    except (LoopError, OSError, ValueError) as error:
        return _unread(file, outbox.queue(), _as_reason(error))


def _unread(file: Path, workspace: Path, reason: str) -> Waiting:
    return Waiting(outbox.digest(str(file)), file, workspace, reason=reason)


def _with_home(file: Path, queued: Queued) -> Waiting:
    save, workspace = queued.save, queued.workspace
    if queued.clone and paths.root_of(workspace) != workspace:
        workspace = _other_work_tree(queued.clone) or workspace
    folder = save.home
    if folder.is_relative_to(queued.workspace):
        folder = workspace / folder.relative_to(queued.workspace)
    home = Home.at(folder)
    if not home.takes_lessons:
        return Waiting(save.id, file, workspace, save, None, _NO_HOME)
    return Waiting(save.id, file, workspace, save, home, queued.reason)


def _other_work_tree(clone: Path) -> Path | None:
    """What stands in for a removed worktree: the clone's main one, or a bare clone's current."""
    if clone.name == ".git" and clone.is_dir():
        return clone.parent
    here = clones.place_of(Path.cwd())
    return here.root if here and here.common == clone else None


def _is_from(record: Waiting, starts: Iterable[Path]) -> bool:
    tops = (paths.root_of(start) or paths.real(start) for start in starts)
    return any(record.workspace.is_relative_to(top) for top in tops)


def _starts(arguments: Sequence[str]) -> list[Path]:
    """The working folder, and each PATH that lies in another workspace."""
    starts = {paths.root_of(Path.cwd()) or Path.cwd(): Path.cwd()}
    for argument in arguments:
        folder = Path(paths.real(discovery.resolve(argument)))
        starts.setdefault(paths.root_of(folder) or folder, folder)
    return list(starts.values())


def _is_given(arguments: Sequence[str]) -> Callable[[Home], bool]:
    """A repository's root gives its project, even while the first lesson still waits."""
    homes = []
    for argument in arguments:
        folder = discovery.resolve(argument)
        if paths.root_of(folder) == Path(paths.real(folder)):
            homes.append(Home.project(folder))
        with suppress(LoopError):  # the verb itself says that a folder holds no home
            homes += discovery.find([argument])
    stores = {paths.real(home.store) for home in homes}
    return lambda home: paths.real(home.store) in stores


def _outboxes(starts: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(folder for start in starts for folder in outboxes(start)))


def _queue_files() -> list[Path]:
    return outbox.records(outbox.queue())


def _queue_lock() -> AbstractContextManager[None]:
    return locked(outbox.queue() / ".gitignore")


def _oldest_first(records: Iterable[Waiting]) -> list[Waiting]:
    def age(record: Waiting) -> tuple[date, str]:
        return record.save.date if record.save else date.max, record.id

    return sorted(records, key=age)
