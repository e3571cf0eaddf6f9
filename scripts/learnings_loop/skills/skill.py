"""One skill folder, and where its files are."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from ..base import homes

MANIFEST = "SKILL.md"
RAW = "learnings.md"
CONSOLIDATED = "learnings.consolidated.md"
LOCAL = "learnings.local.md"
ARCHIVE = "learnings.archive.md"
REVIEWS = "learnings.reviews.jsonl"
LESSON_FILES = (ARCHIVE, RAW, CONSOLIDATED, LOCAL)


class Skill(NamedTuple):
    folder: Path
    store: Path  # where lessons are written: the folder, unless an update would erase it

    @classmethod
    def at(cls, folder: Path) -> Skill:
        return cls(folder, _outside_cache(folder) or folder)

    @property
    def name(self) -> str:
        return Path(os.path.abspath(self.folder)).name

    @property
    def manifest(self) -> Path:
        return _in_any_case(self.folder, MANIFEST)

    def file(self, name: str) -> Path:
        """The file to write. It may not exist yet."""
        return _in_any_case(self.store, name)

    def files(self, name: str) -> list[Path]:
        """The existing files to read."""
        places = (_in_any_case(place, name) for place in dict.fromkeys(self))
        return [path for path in places if os.path.lexists(path)]

    def has_lessons_file(self) -> bool:
        return any(self.files(name) for name in LESSON_FILES)


def _in_any_case(folder: Path, name: str) -> Path:
    """A file saved as `Learnings.md` on a Mac is the same file on Linux."""
    try:
        names = os.listdir(folder)
    except OSError:
        names = []
    if name not in names:
        name = next((other for other in sorted(names) if other.lower() == name.lower()), name)
    return folder / name


def _outside_cache(folder: Path) -> Path | None:
    """For `plugins/cache/MARKET/PLUGIN/VERSION/REST`, a store keyed without the version."""
    parts = Path(os.path.realpath(folder)).parts
    for i in range(len(parts) - 4):
        if parts[i : i + 2] == ("plugins", "cache"):
            return homes.agents().joinpath("learnings", *parts[i + 2 : i + 4], *parts[i + 5 :])
    return None
