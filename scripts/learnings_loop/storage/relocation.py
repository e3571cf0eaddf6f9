"""Move lessons out of a folder that an installer or `git worktree remove` would erase.

An update may ship the same files again. What the store has, or had until a person or `tidy`
took it out, is then left behind.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..base.locks import locked
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL_MARKS, MARKS, RAW, REVIEWS, Home
from . import decision_file, editing, marks, writing
from .changes import Changes
from .decision import DAMAGED, FORGET, MOVE, RENAME
from .entry import Entry
from .lesson_file import parse
from .memory import Memory, read
from .merge import merge


def relocate(home: Home) -> list[Path]:
    """Move, in one write, the files that are at risk where they lie. Return those that moved.

    What cannot be read stays, and the audit goes on saying so.
    """
    strays = home.strays()
    if not strays:
        return []
    folders = {home.store, *(path.parent for _, path in strays)}
    with locked(*(folder / files.STAGING for folder in folders)):
        memory = read(home)
        damaged = {problem.file for problem in memory.unreadable}
        move = _Move(memory, {path for _, path in strays})
        for role, path in strays:
            target = home.file(role)
            if os.path.exists(path) and damaged.isdisjoint((path, target)):
                with suppress(LoopError):
                    move.add(role, path, target)
        changes = Changes(memory)
        changes.contents = {**move.written, **dict.fromkeys(move.deleted)}
        writing.write(changes)
        for role, path in strays:
            if role in (MARKS, LOCAL_MARKS):
                with suppress(OSError):
                    path.rmdir()
    return [path for _, path in strays if not path.exists()]


class _Move:
    """The files to write and to delete, gathered one stray at a time."""

    def __init__(self, memory: Memory, strays: set[Path]) -> None:
        self.written: dict[Path, bytes] = {}
        self.deleted: list[Path] = []
        # The entries that the store has, and the keys of those that were taken out of it.
        safe = (file for file in memory.files if file.path not in strays)
        self.held = {_place(entry) for file in safe for entry in file.entries}
        self.gone: set[str] = set()
        path = memory.home.file(REVIEWS)
        for decision in decision_file.load(path, files.read_bytes(path)).decisions:
            if decision.action in (FORGET, MOVE, RENAME):
                self.gone.update(decision.entries)
            for text in decision.removed:
                self.held.update(map(_place, parse(path, text, CONSOLIDATED).entries))

    def add(self, role: str, stray: Path, target: Path) -> None:
        if os.path.islink(target):
            return
        if role in (MARKS, LOCAL_MARKS):
            return self._add_marks(role, stray, target)
        before = self.written.get(target) or files.read_bytes(target)
        if role == REVIEWS:
            after = _with_decisions(before, files.read_bytes(stray))
        else:
            after = merge(target, "", files.decode(target, before), self._new(role, stray)).encode()
        if after != before:
            self.written[target] = after
        self.deleted.append(stray)

    def _new(self, role: str, stray: Path) -> str:
        """The stray's text, without the entries that the store has or has had."""
        file = parse(stray, files.read(stray), role)
        known = [
            (entry.line - 1, entry.end)
            for entry in file.entries
            if _place(entry) in self.held or not self.gone.isdisjoint((*entry.keys, entry.id))
        ]
        if known:
            editing.refuse_if_damaged(file)
        return editing.remove(file, known)

    def _add_marks(self, role: str, stray: Path, target: Path) -> None:
        """They arrive as one pack, so that no other file can come along."""
        if new := marks.load(stray) - (marks.load(target) if target.exists() else set()):
            if role == LOCAL_MARKS:
                self.written[target / ".gitignore"] = b"*\n"
            name, content = marks.pack(new)
            self.written[target / name] = content
        for name in (*marks.by_file(stray), ".gitignore"):
            if (stray / name).is_file() and not (stray / name).is_symlink():
                self.deleted.append(stray / name)


def _place(entry: Entry) -> tuple[str, object]:
    """An entry that the store has archived is not new either."""
    return RAW if entry.role == ARCHIVE else entry.role, entry.identity


def _with_decisions(ours: bytes, theirs: bytes) -> bytes:
    """Our decisions, and then those of theirs that are new.

    A decision is known by its id, since `--forget` may have erased words from our copy.
    """
    if not ours:
        return theirs
    our_lines = ours.splitlines()
    known = {name for line in our_lines for name in _names(line)}
    their_lines = theirs.removeprefix(files.BOM.encode()).splitlines()
    added = [line for line in their_lines if line.strip() and known.isdisjoint(_names(line))]
    if added and not ours.endswith(b"\n"):
        ours += b"\n"
    return ours + b"".join(line + b"\n" for line in added)


def _names(line: bytes) -> set[bytes]:
    """What a line of decisions is known by: its text and, if it can be read, its id."""
    decisions = decision_file.load(Path(REVIEWS), line).decisions
    return {line, *(decision.id.encode() for decision in decisions if decision.action != DAMAGED)}
