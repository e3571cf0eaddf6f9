"""Move lessons out of a folder that an installer or `git worktree remove` would erase.

An update may ship the same files again. What the store has, or had until a person or `tidy`
took it out, is then left behind.
"""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ..base import files, markdown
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
    def __init__(self, memory: Memory, strays: set[Path]) -> None:
        self.written: dict[Path, bytes] = {}
        self.deleted: list[Path] = []
        safe = (file for file in memory.files if file.path not in strays)
        self.held = {_place(entry) for file in safe for entry in file.entries}
        self.gone: set[str] = set()
        path = memory.home.file(REVIEWS)
        for decision in decision_file.load(path, files.read_bytes(path))[0]:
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
        file = parse(stray, files.read(stray), role)
        known = [
            (entry.line - 1, entry.end)
            for entry in file.entries
            if _place(entry) in self.held or not self.gone.isdisjoint((entry.key, entry.id))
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
        ours = (one for one in stray.iterdir() if one.name[0].isdigit() or one.name == ".gitignore")
        self.deleted += sorted(one for one in ours if one.is_file() and not one.is_symlink())


def _place(entry: Entry) -> tuple[str, object]:
    """An entry that the store has archived is not new either."""
    return RAW if entry.role == ARCHIVE else entry.role, entry.identity


def _with_decisions(ours: bytes, theirs: bytes) -> bytes:
    """A decision is known by its id, since `--forget` may have erased words from our copy."""
    if not ours:
        return theirs
    mine, other = (_by_id(data) for data in (ours, theirs))
    added = [line for name, line in other.items() if name not in mine]
    text = markdown.add_lines(ours.decode("utf-8", "surrogateescape"), added)
    return text.encode("utf-8", "surrogateescape")


def _by_id(data: bytes) -> dict[tuple[str, int], str]:
    """Version 1 may hold one decision twice, with another between them."""
    lines: dict[tuple[str, int], str] = {}
    repeats: Counter[str] = Counter()
    for line in data.removeprefix(files.BOM.encode()).splitlines():
        text = line.decode("utf-8", "surrogateescape")
        for decision in decision_file.load(Path(REVIEWS), line)[0]:
            name = text if decision.action == DAMAGED else decision.id
            repeats[name] += 1
            lines[name, repeats[name]] = text
    return lines
