"""Evidence with no text. A mark is an empty file, named `DAY.KIND.KEY[.KEY]`.

Two branches can only add different files or the same one, so git merges them by itself. Old
marks are folded into packs, one name a line, which are never edited or deleted. Marks are read
as a set, so one that is in two packs counts once.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from ..base import dates, files
from ..base.errors import LoopError, UnreadableFile
from ..base.records import NamedTuple
from .entry import CONFIRMS, CONFLICTS, key_of
from .entry import SUPERSEDES as SUPERSEDES

HELPED, WRONG, SAME, CONFLICT = "helped", "wrong", "same", "conflict"
OF_LINK = {CONFIRMS: SAME, CONFLICTS: CONFLICT, SUPERSEDES: SUPERSEDES}
_KEYS = {HELPED: 1, WRONG: 1, SAME: 2, CONFLICT: 2, SUPERSEDES: 2}
_PACK = ".txt"
_LEAST_FOLDED = 32


class Mark(NamedTuple):
    date: date
    kind: str
    keys: tuple[str, ...]  # for SUPERSEDES, the new entry and then the old one

    @property
    def name(self) -> str:
        return ".".join((str(self.date), self.kind, *self.keys))


def _parse(name: str) -> Mark | None:
    day, kind, *keys = name.split(".") if "." in name else ("", "")
    when = dates.iso(day)
    return Mark(when, kind, tuple(keys)) if when and _KEYS.get(kind) == len(keys) else None


def load(folder: Path) -> set[Mark]:
    try:
        names = set(os.listdir(folder))
    except OSError as error:
        raise UnreadableFile(folder, 1, f"cannot be read: {error.strerror}") from error
    for pack in [name for name in names if name.endswith(_PACK)]:
        names.update(files.read_bytes(folder / pack).decode("utf-8-sig", "replace").split())
    return {mark for name in names if (mark := _parse(name))}


def pack(marks: Iterable[Mark]) -> tuple[str, bytes]:
    """A pack's name and content. The same marks give the same file on every branch."""
    names = sorted(mark.name for mark in marks)
    text = "".join(f"{name}\n" for name in names)
    return f"{names[-1][:10]}-{key_of(None, text)}{_PACK}", text.encode()


def fold(folder: Path, today: date) -> None:
    """Pack the loose marks of finished weeks. It only saves files, so a failure is no fault.

    Waiting until Wednesday lets a team's branches meet first, and so fold the same set. Git
    takes no empty file for a rename, so deleting them conflicts with nothing.
    """
    settled = today - timedelta(days=2)
    monday = settled - timedelta(days=settled.weekday())
    with suppress(OSError, LoopError):
        old = [mark for mark in map(_parse, os.listdir(folder)) if mark and mark.date < monday]
        if len(old) >= _LEAST_FOLDED:
            name, content = pack(old)
            if not os.path.lexists(folder / name):
                files.write_bytes(folder / name, content)
            if set(old) <= set(map(_parse, files.read(folder / name).split())):
                for mark in old:
                    (folder / mark.name).unlink()
