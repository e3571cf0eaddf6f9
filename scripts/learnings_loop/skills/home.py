"""A home for lessons (a skill, the project or one person), and where its files are."""

from __future__ import annotations

import os
from pathlib import Path

from ..base import locations, paths
from ..base.errors import LoopError
from ..base.records import NamedTuple
from ..base.text import visible
from . import clones, installers

SKILL, PROJECT, PERSONAL = "skill", "project", "personal"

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
    def project(cls, start: Path) -> Home:
        """The home of the repository that holds `start`. Its folder may not exist yet."""
        root = paths.root_of(start)
        if root is None:
            raise LoopError(
                f"{os.path.abspath(start)} is not in a git repository, so it has no `project`; "
                "run this inside one, or name `personal` or a skill"
            )
        return cls(root / installers.STORES / PROJECT, installers.project_store(root, PROJECT))

    @classmethod
    def personal(cls) -> Home:
        """The user's home for every project. Its folder may not exist yet."""
        folder = locations.home() / installers.STORES / PERSONAL
        return cls(folder, folder)

    @classmethod
    def at(cls, folder: Path) -> Home:
        if root := _project_of(folder):
            return cls.project(root)
        if _is_personal(folder):
            return cls.personal()
        real = Path(paths.real(folder))
        store = installers.plugin_store(real) or installers.installed_store(real)
        return cls(folder, store or folder)

    @property
    def kind(self) -> str:
        """SKILL, PROJECT or PERSONAL."""
        if _project_of(self.folder):
            return PROJECT
        return PERSONAL if _is_personal(self.folder) else SKILL

    @property
    def argument(self) -> str:
        """The word or the absolute path by which a command that is run here names this home."""
        is_this_project = self.kind == PROJECT and _project_of(self.folder) == paths.root_of(Path())
        if is_this_project or self.kind == PERSONAL:
            return self.kind
        return os.path.abspath(self.folder)

    @property
    def repository(self) -> Path:
        """The top of the work tree whose `project` home this is."""
        return self.folder.parents[len(installers.STORES.parts)]

    @property
    def takes_lessons(self) -> bool:
        """False for a folder that is no home, such as a skill that has lost its SKILL.md."""
        return self.kind != SKILL or self.manifest.is_file()

    def is_shipped(self, path: Path) -> bool:
        """Tell whether a file is the publisher's, which is read and never edited."""
        if self.store == self.folder or path.parent != self.folder:
            return False
        return self.is_plugin or path.name.lower() not in _LOCAL_ROLES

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


def _project_of(folder: Path) -> Path | None:
    """The repository whose `project` home is `folder`, if it is one."""
    path = Path(os.path.abspath(folder))
    if path.name != PROJECT or len(path.parents) < 3:
        return None
    root = Path(paths.real(path.parents[2]))
    is_its_folder = paths.real(root / installers.STORES / PROJECT) == paths.real(path)
    return root if is_its_folder and paths.root_of(root) == root else None


def _is_personal(folder: Path) -> bool:
    return paths.real(folder) == paths.real(Home.personal().folder)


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
