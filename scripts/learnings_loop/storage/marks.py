"""Evidence with no text. A mark is one line, `DAY.KIND.KEY[.KEY]`, in a file of the marks folder.

Each call writes `DAY.RANDOM.txt`, a name that no other clone will choose, so git merges marks
by itself and never finds an untracked one in its way. A person's verbs fold the small files into
packs, which are never edited or deleted. Marks are read as a set, so one that is in two files
counts once. An empty file whose own name is a mark counts too: release 0.2.0 wrote those.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from datetime import date
from pathlib import Path

from ..base import dates, files
from ..base.errors import UnreadableFile
from ..base.records import NamedTuple
from . import entry

HELPED, WRONG, SAME, CONFLICT, SUPERSEDES = "helped", "wrong", "same", "conflict", "supersedes"
OF_LINK = {entry.CONFIRMS: SAME, entry.CONFLICTS: CONFLICT, entry.SUPERSEDES: SUPERSEDES}
_KEYS = {HELPED: 1, WRONG: 1, SAME: 2, CONFLICT: 2, SUPERSEDES: 2}
_SUFFIX = ".txt"


class Mark(NamedTuple):
    date: date
    kind: str
    keys: tuple[str, ...]  # for SUPERSEDES, the new entry and then the old one

    @property
    def name(self) -> str:
        """The mark as it is stored, and as a decision that answers it names it."""
        return ".".join((str(self.date), self.kind, *self.keys))


def _parse(name: str) -> Mark | None:
    day, kind, *keys = name.split(".") if "." in name else ("", "")
    when = dates.iso(day)
    return Mark(when, kind, tuple(keys)) if when and _KEYS.get(kind) == len(keys) else None


def by_file(folder: Path) -> dict[str, set[Mark]]:
    """The marks in each file of the folder that has any, by the file's name."""
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise UnreadableFile(folder, 1, f"cannot be read: {error.strerror}") from error
    found = {}
    for name in names:
        lines = [name]
        if name.endswith(_SUFFIX):
            lines = files.read_bytes(folder / name).decode("utf-8-sig", "replace").split()
        if marks := {mark for line in lines if (mark := _parse(line))}:
            found[name] = marks
    return found


def load(folder: Path) -> set[Mark]:
    return set().union(*by_file(folder).values())


def small_file(marks: Collection[Mark]) -> tuple[str, bytes]:
    """A new name, `DAY.RANDOM.txt`, and the content for one call's marks."""
    return _file(marks, ".")


def pack(marks: Collection[Mark]) -> tuple[str, bytes]:
    """A new name, `DAY-RANDOM.txt`, and the content for marks that are folded together."""
    return _file(marks, "-")


def is_pack(name: str) -> bool:
    return name.endswith(_SUFFIX) and name[10:11] != "."


def _file(marks: Collection[Mark], separator: str) -> tuple[str, bytes]:
    name = f"{max(marks).date}{separator}{os.urandom(6).hex()}{_SUFFIX}"
    return name, "".join(f"{mark.name}\n" for mark in sorted(marks)).encode()
