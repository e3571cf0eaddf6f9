"""Move lessons out of a folder that an installer or `git worktree remove` would erase.

An update may ship the same files again. What the store has, or a person has taken out of it, is
then left behind.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..base.locks import locked
from ..model.lesson import Lessons
from ..model.resolve import resolve
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL_MARKS, MARKS, RAW, Home
from ..storage import editing, marks, writing
from ..storage.changes import Changes
from ..storage.entry import Entry
from ..storage.memory import read
from ..storage.merge import merge


def relocate(home: Home, *, apply: bool) -> list[Path]:
    """Move, in one write, the files that are at risk. Return those that moved, or that would.

    What cannot be read stays, and the audit goes on saying so.
    """
    strays = {path: role for role, path in home.strays()}
    if not (apply and strays):
        return list(strays)
    folders = {home.store, *(path.parent for path in strays)}
    with locked(*(folder / files.STAGING for folder in folders)):
        memory = read(home)
        changes, left_behind = Changes(memory), _left_behind(resolve(memory), strays)
        damaged = {problem.file for problem in memory.unreadable}
        for path, role in strays.items():
            target = home.file(role)
            if path.exists() and damaged.isdisjoint((path, target)) and not target.is_symlink():
                with suppress(LoopError):
                    if role in (MARKS, LOCAL_MARKS):
                        _move_marks(changes, role, path)
                    else:
                        _move_text(changes, role, path, left_behind)
        writing.write(changes)
        for path in filter(os.path.isdir, strays):
            with suppress(OSError):  # it holds something other than marks
                path.rmdir()
    return [path for path in strays if not path.exists()]


def _left_behind(lessons: Lessons, strays: dict[Path, str]) -> list[Entry]:
    """The entries that were forgotten, that the store has, or that the user's verdicts outrank."""

    def place(entry: Entry) -> tuple[str, object]:
        return RAW if entry.role == ARCHIVE else entry.role, entry.identity

    entries, is_forgotten = lessons.memory.entries(), lessons.forgotten.has_entry
    lines = (line for line in lessons.memory.entries(CONSOLIDATED) if not line.tagged_superseded)
    counted = (line for lesson in lessons for line in lesson.lines)
    outranked = set(map(place, lines)) - set(map(place, counted))
    known = outranked | {place(entry) for entry in entries if entry.file not in strays}
    return [entry for entry in entries if place(entry) in known or is_forgotten(entry)]


def _move_text(changes: Changes, role: str, stray: Path, left_behind: list[Entry]) -> None:
    target, text = changes.memory.home.file(role), files.read(stray)
    if spans := [(entry.line - 1, entry.end) for entry in left_behind if entry.file == stray]:
        file = next(file for file in changes.memory.files if file.path == stray)
        editing.refuse_if_damaged(file)
        text = editing.remove(file, spans)
    before = files.decode(target, changes.contents.get(target) or files.read_bytes(target))
    changes.contents |= {target: merge(target, "", before, text).encode(), stray: None}


def _move_marks(changes: Changes, role: str, stray: Path) -> None:
    """They arrive in a new file, so that nothing else can come along."""
    target = changes.memory.home.file(role)
    for mark in marks.load(stray) - (marks.load(target) if target.exists() else set()):
        changes.mark(mark, local=role == LOCAL_MARKS)
    for name in (*marks.by_file(stray), ".gitignore"):
        if (stray / name).is_file() and not (stray / name).is_symlink():
            changes.contents[stray / name] = None
