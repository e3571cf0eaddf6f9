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
MARKS = "learnings.marks"  # a folder
LOCAL_MARKS = "learnings.local.marks"  # a folder, for the marks on local notes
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

    def stored(self) -> list[tuple[str, Path]]:
        """The learnings files that exist, each with its standard name."""
        places = [(place, _listing(place)) for place in dict.fromkeys(self)]
        return [
            (name, place / names[name])
            for name in (*LESSON_FILES, REVIEWS, MARKS, LOCAL_MARKS)
            for place, names in places
            if name in names
        ]


def _listing(folder: Path) -> dict[str, str]:
    """Names by their lower case: `Learnings.md` from a Mac is the same file on Linux."""
    try:
        return {name.lower(): name for name in sorted(os.listdir(folder))}
    except OSError:
        return {}


def _in_any_case(folder: Path, name: str) -> Path:
    path = folder / name
    return path if os.path.lexists(path) else folder / _listing(folder).get(name.lower(), name)


def _outside_cache(folder: Path) -> Path | None:
    """For `plugins/cache/MARKET/PLUGIN/VERSION/REST`, a store keyed without the version."""
    parts = os.path.realpath(folder).split(os.sep)
    for i in range(len(parts) - 4):
        if parts[i : i + 2] == ["plugins", "cache"]:
            return homes.agents().joinpath("learnings", *parts[i + 2 : i + 4], *parts[i + 5 :])
    return None
