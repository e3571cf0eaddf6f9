"""Move waiting saves from the outboxes to the queue, and from the queue into their homes.

A save is filed once. Its record is deleted only after the write, so a kill loses nothing; and
`append` and `mark` change nothing when their day has the same already, so a second try adds
nothing. The queue's lock, always taken before any other, keeps two hooks apart.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import date
from functools import cache
from pathlib import Path

from ..base import dates, paths
from ..base.errors import LoopError
from ..base.locks import locked
from ..base.records import NamedTuple
from ..model.lesson import Lessons
from ..model.resolve import resolve
from ..skills import clones, discovery, plugins
from ..skills.home import Home
from ..storage import outbox
from ..storage.memory import read
from ..storage.outbox import Queued, Save
from ..storage.outbox_search import in_workspaces, queue
from ..storage.wording import shown
from . import append, mark

NO_ROOM = "its home is full; it is filed once `review` and `archive --apply` have made room"
_NO_HOME = "its home is gone, or is not a skill; append it where it belongs, and dismiss this"
_LONGEST_REASON = 500


class Waiting(NamedTuple):
    """A record in an outbox or in the queue."""

    id: str
    file: Path
    workspace: Path  # where it was held
    clone: Path | None = None  # the git folder of that workspace
    save: Save | None = None  # None if the record is not to be read
    home: Home | None = None  # None for such a record, or if its home is gone
    reason: str = ""  # why it was not filed; empty if it only waits for its turn

    def is_from(self, starts: Iterable[Path]) -> bool:
        """Tell whether it was held in the workspace of one of these folders."""
        tops = (paths.root_of(start) or paths.real(start) for start in starts)
        return any(map(self.workspace.is_relative_to, tops))


def waiting(*starts: Path) -> list[Waiting]:
    """All that is in the queue, and in the workspaces of `starts`. Nothing is written."""
    return [record for record in _records(starts) if not _is_forgotten(record)]


def waiting_for(arguments: Sequence[str]) -> list[Waiting]:
    """What waits for the homes that these PATHs name, for none, or in another worktree."""
    starts, is_given = _starts(arguments), _is_given(arguments)
    own_clones = {place.common for place in map(clones.place_of, starts) if place}

    def is_in_another_worktree(record: Waiting) -> bool:
        return (
            record.clone is not None and record.clone in own_clones and not record.is_from(starts)
        )

    found = waiting(*starts)
    return [record for record in found if is_given(record) or is_in_another_worktree(record)]


def sweep(outboxes: Iterable[Path]) -> None:
    """Move the saves in these outboxes to the queue.

    A record that is not to be read stays where it is, as does one past the queue's limit.
    """
    folders = [
        folder
        for folder in outboxes
        if outbox.records(folder) and os.access(folder, os.W_OK)  # or each would be taken again
    ]
    if not folders:
        return
    with _queue_lock():
        queued = Counter(record.workspace for record in _in_queue())
        for folder in folders:
            for record in _held_in(folder):
                if record.save and queued[record.workspace] < outbox.MOST_RECORDS:
                    outbox.enqueue(Queued(record.save, record.workspace, record.clone))
                    outbox.remove(record.file)
                    queued[record.workspace] += 1


def file_waiting(is_wanted: Callable[[Waiting], bool], today: date) -> list[Waiting]:
    """File the wanted saves of the queue, those not yet tried first. Return what was filed.

    One that is refused stays, with the reason, unless its words were forgotten.
    """
    if not outbox.records(queue()):
        return []
    filed = []
    full = set()  # files at their cap, which the hook would otherwise read again for each save
    with _queue_lock():
        for record in sorted(_in_queue(), key=lambda record: (bool(record.reason), _age(record))):
            if not (record.save and record.home and is_wanted(record)):
                continue
            target = (record.home, record.save.local, bool(record.save.marks))
            reason = NO_ROOM if target in full else _try_to_file(record.save, record.home, today)
            if reason == NO_ROOM:
                full.add(target)
            if not reason:
                filed.append(record._replace(reason=""))
            if not reason or _is_forgotten(record):
                outbox.remove(record.file)
            else:
                outbox.enqueue(outbox.read_queued(record.file)._replace(reason=reason))
    return filed


def file_for(arguments: Sequence[str], today: date) -> list[Waiting]:
    """Sweep, and file for the homes that a person named as PATHs. Return what was filed."""
    sweep(in_workspaces(*_starts(arguments)))
    return file_waiting(_is_given(arguments), today)


def dismiss(record: Waiting) -> None:
    """Drop a record for good."""
    with _queue_lock():
        outbox.remove(record.file)
        outbox.remove(queue() / f"{record.id}.json")  # a sweep may have moved it since


def drop_forgotten(arguments: Sequence[str]) -> None:
    """Delete the saves whose words `review --forget` has erased from their home."""
    for record in filter(_is_forgotten, _records(_starts(arguments))):
        dismiss(record)


def _is_forgotten(record: Waiting) -> bool:
    text = record.save.text if record.save else None
    return bool(text and record.home and _lessons(record.home).is_forgotten(text))


@paths.remembered
def _lessons(home: Home) -> Lessons:
    return resolve(read(home))


def _try_to_file(save: Save, home: Home, today: date) -> str:
    """Make the save with the ordinary code and all its checks. Return why not, or ""."""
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
    return shown(str(error))[:_LONGEST_REASON]


def _records(starts: Sequence[Path]) -> list[Waiting]:
    held = [record for folder in in_workspaces(*starts) for record in _held_in(folder)]
    found = {record.id: record for record in (*held, *_in_queue())}
    # With no lock held, a hook may have filed one since it was listed.
    return sorted((record for record in found.values() if os.path.lexists(record.file)), key=_age)


def _in_queue() -> list[Waiting]:
    return [_read(file, outbox.read_queued) for file in outbox.records(queue())]


def _held_in(folder: Path) -> list[Waiting]:
    files = outbox.records(folder)
    try:
        own = outbox.untracked(folder) if files else set()
        reason = "git tracks it, so it came from someone else"
    except LoopError as error:
        own, reason = set(), f"git cannot say whether it tracks this: {_as_reason(error)}"
    return [
        _read(file, outbox.read_held) if file in own else _unread(file, reason) for file in files
    ]


def _unread(file: Path, reason: str) -> Waiting:
    return Waiting(outbox.digest(str(file)), file, file.parent, reason=reason)


def _read(file: Path, reader: Callable[[Path], Queued]) -> Waiting:
    """A record, with its home as it is now: the worktree in which it was held may be gone."""
    try:
        save, held_in, clone, reason = reader(file)
        workspace = _work_tree(clone, held_in) if clone else held_in
        home = None
        if not save.home.is_relative_to(held_in):
            home = _living_home(save.home)
        elif workspace:
            home = _living_home(workspace / save.home.relative_to(held_in))
        reason = reason if home else _NO_HOME
        return Waiting(save.id, file, workspace or held_in, clone, save, home, reason)
    except (LoopError, OSError, ValueError) as error:
        return _unread(file, _as_reason(error))


def _work_tree(clone: Path, held_in: Path) -> Path | None:
    """`held_in` while it is that clone's; else the main worktree, or a bare clone's current one."""
    for folder in (held_in, clone.parent, paths.project_root()):
        place = clones.place_of(folder)
        if place and place.root == folder and place.common == clone:
            return folder
    return None


def _living_home(folder: Path) -> Home | None:
    """The home in `folder` or, after a plugin's update, the same skill in the new version."""
    home = Home.at(folder)
    if home.is_plugin and not home.takes_lessons:
        same = (skill for skill in plugins.named(folder.name) if skill.store == home.store)
        return next(same, None)
    return home if home.takes_lessons else None


def _starts(arguments: Sequence[str]) -> list[Path]:
    return [Path.cwd(), *map(discovery.resolve, arguments)]


def _is_given(arguments: Sequence[str]) -> Callable[[Waiting], bool]:
    """A test for the records of the homes that PATHs name, and those of their workspaces with none.

    A repository's root gives its project, even while the first lesson still waits.
    """

    @cache  # most often nothing waits, and the homes need not be found
    def stores() -> set[str]:
        homes = []
        for argument in arguments:
            folder = discovery.resolve(argument)
            if paths.root_of(folder) == Path(paths.real(folder)):
                homes.append(Home.project(folder))
            with suppress(LoopError):  # the verb itself says that a folder holds no home
                homes += discovery.find([argument])
        return {paths.real(home.store) for home in homes}

    def is_given(record: Waiting) -> bool:
        if record.home:
            return paths.real(record.home.store) in stores()
        return record.is_from(_starts(arguments)) or not record.workspace.exists()

    return is_given


def _queue_lock() -> AbstractContextManager[None]:
    return locked(queue() / ".gitignore")


def _age(record: Waiting) -> tuple[date, str]:
    return record.save.date if record.save else date.max, record.id
