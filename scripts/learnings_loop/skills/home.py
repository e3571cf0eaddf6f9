"""One skill folder, and where its files are."""

from __future__ import annotations

import os
from pathlib import Path

from ..base import paths
from ..base.records import NamedTuple
from ..base.text import visible
from . import clones, installers

MANIFEST = "SKILL.md"
RAW = "learnings.md"
CONSOLIDATED = "learnings.consolidated.md"
LOCAL = "learnings.local.md"
ARCHIVE = "learnings.archive.md"
REVIEWS = "learnings.reviews.jsonl"
MARKS = "learnings.marks"  # a folder
LOCAL_MARKS = "learnings.local.marks"  # a folder, for the marks on local notes
LESSON_FILES = (ARCHIVE, RAW, CONSOLIDATED, LOCAL)
_ROLES = (*LESSON_FILES, REVIEWS, MARKS, LOCAL_MARKS)
_LOCAL_ROLES = (LOCAL, LOCAL_MARKS)


class Home(NamedTuple):
    folder: Path
    store: Path  # where lessons are written: the folder, unless an update would erase it

    @classmethod
    def at(cls, folder: Path) -> Home:
        real = Path(paths.real(folder))
        store = installers.plugin_store(real) or installers.installed_store(real)
        return cls(folder, store or folder)

    @property
    def is_plugin(self) -> bool:
        """What a plugin ships is read, and never moved."""
        return installers.plugin_store(Path(paths.real(self.folder))) is not None

    @property
    def name(self) -> str:
        """One printable line, whatever the folder is called."""
        return visible(os.path.basename(os.path.abspath(self.folder)), mark="\ufffd")

    @property
    def manifest(self) -> Path:
        return _in_any_case(self.folder, MANIFEST)

    def file(self, name: str) -> Path:
        """The file to write. It may not exist yet."""
        if name in _LOCAL_ROLES and (place := clones.place_of(self.store)):
            if place.is_linked or not place.ignores(_in_any_case(self.store, LOCAL).name):
                return _in_any_case(place.private, name)
        return _in_any_case(self.store, name)

    def stored(self) -> list[tuple[str, Path]]:
        """The learnings files that exist, each with its standard name."""
        place = clones.place_of(self.store)
        elsewhere = [*place.in_main, place.private] if place else []
        found = [one for folder in dict.fromkeys(self) for one in _held(folder, _ROLES)]
        found += [one for folder in elsewhere for one in _held(folder, _LOCAL_ROLES)]
        return sorted(found, key=lambda one: _ROLES.index(one[0]))

    def strays(self) -> list[tuple[str, Path]]:
        """The files that the installer's next update would erase."""
        if self.store == self.folder or self.is_plugin:
            return []
        return _movable(self.folder, _ROLES)

    def notes_in_worktree(self) -> list[tuple[str, Path]]:
        """The local files that would go with a linked worktree."""
        found = _movable(self.store, _LOCAL_ROLES)
        place = clones.place_of(self.store) if found else None
        is_at_risk = place and place.is_linked and not place.tracks(LOCAL)
        return found if is_at_risk else []


def _held(folder: Path, roles: tuple[str, ...]) -> list[tuple[str, Path]]:
    names = _listing(folder)
    return [(role, folder / names[role]) for role in roles if role in names]


def _movable(folder: Path, roles: tuple[str, ...]) -> list[tuple[str, Path]]:
    """What a link leads to is not in the folder. A mark's name starts with its year."""
    return [
        (role, path)
        for role, path in _held(folder, roles)
        if not os.path.islink(path)
        if role not in (MARKS, LOCAL_MARKS) or any(name[0].isdigit() for name in _listing(path))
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
