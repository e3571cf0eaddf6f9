"""A home for lessons (a skill, the project or one person), and where its files are.

The hook asks this whenever a run starts or a skill loads. So here, and in the three modules that
this one imports, whatever an empty home does not need is imported only where it is used.
"""

from __future__ import annotations

import os
from pathlib import Path

from ..base import locations, paths
from ..base.records import NamedTuple
from . import clones, installers, stores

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
ROLES: tuple[str, ...] = (*LESSON_FILES, REVIEWS, MARKS, LOCAL_MARKS)
LOCAL_ROLES = (LOCAL, LOCAL_MARKS)
SHARED_FILES = (ARCHIVE, RAW, CONSOLIDATED, REVIEWS)


class Home(NamedTuple):
    folder: Path
    store: Path  # where lessons are written: the folder, unless they would not last there
    in_worktree: Path | None = None  # a linked worktree's own copy of the store, still read

    @classmethod
    def project(cls, start: Path) -> Home:
        """The home of the repository that holds `start`. Its folder may not exist yet."""
        root = paths.root_of(start)
        if root is None:
            from ..base.errors import LoopError

            raise LoopError(
                f"{os.path.abspath(start)} is not in a git repository, so it has no `project`; "
                "run this inside one, or name `personal` or a skill"
            )
        folder = root / stores.FOLDER / PROJECT
        return _lasting(folder, folder if stores.within(root, PROJECT) else stores.in_home(folder))

    @classmethod
    def personal(cls) -> Home:
        """The user's home for every project. Its folder may not exist yet."""
        folder = locations.home() / stores.FOLDER / PERSONAL
        return cls(folder, folder)

    @classmethod
    def at(cls, folder: Path, *, with_store: bool = False) -> Home:
        """The home in `folder`. `with_store` gives a store to a skill that would have none."""
        if root := _project_of(folder):
            return cls.project(root)
        if _is_personal(folder):
            return cls.personal()
        real = Path(paths.real(folder))
        if store := stores.store_of(real, is_wanted=with_store):
            return _lasting(folder, store)
        if not clones.goes_with_worktree(real) or not (real / MANIFEST).is_file():
            return cls(folder, folder)
        # Git ignores this skill in a linked worktree, so its lessons go to the main one.
        twin = clones.lasting(real)
        if (twin / MANIFEST).is_file():
            return cls(folder, cls.at(twin).store, folder)
        return _lasting(folder, stores.by_path(real)[0])

    @property
    def kind(self) -> str:
        """SKILL, PROJECT or PERSONAL."""
        if _project_of(self.folder):
            return PROJECT
        return PERSONAL if _is_personal(self.folder) else SKILL

    @property
    def name(self) -> str:
        """One printable line, whatever the folder is called."""
        from ..base.text import visible

        return visible(_name_of(self.folder), mark="\ufffd")

    @property
    def argument(self) -> str:
        """The word or the absolute path by which a command that is run here names this home."""
        kind = self.kind
        if kind == PERSONAL or (kind == PROJECT and self.repository == paths.root_of(Path.cwd())):
            return kind
        return os.path.abspath(self.folder)

    @property
    def repository(self) -> Path:
        """The top of the work tree whose `project` home this is."""
        return self.folder.parents[len(stores.FOLDER.parts)]

    @property
    def manifest(self) -> Path:
        return _in_any_case(self.folder, MANIFEST)

    @property
    def takes_lessons(self) -> bool:
        """False for a folder that is no home, such as a skill that has lost its SKILL.md."""
        return self.kind != SKILL or self.manifest.is_file()

    @property
    def is_plugin(self) -> bool:
        return bool(installers.plugin_key(Path(paths.real(self.folder))))

    @property
    def is_installed(self) -> bool:
        """Tell whether an installer that we know of will replace its folder."""
        if self.store == self.folder:
            return False
        real = Path(paths.real(self.folder))
        return self.is_plugin or installers.has_sign(real) or installers.is_listed(real)

    def is_shipped(self, path: Path) -> bool:
        """Tell whether a file is the publisher's, which is read and never edited."""
        if path.parent != self.folder or self.folder in (self.store, self.in_worktree):
            return False
        return self.is_plugin or path.name.lower() not in LOCAL_ROLES

    def file(self, role: str) -> Path:
        """The file to write, which may not exist yet. For a local role, this asks git."""
        if role in LOCAL_ROLES and (place := clones.place_of(self.store)):
            if place.is_linked or not place.ignores(_in_any_case(self.store, LOCAL).name):
                return _in_any_case(_private(place), role)
        return _in_any_case(self.store, role)

    def stored(self) -> list[tuple[str, Path]]:
        """The learnings files that exist, each with its role."""
        folders = [*self._other_folders(), self.store]
        found = [file for folder in folders for file in held(folder, ROLES)]
        if not found and stores.is_store(self.store) and clones.is_left_out(self.store):
            found = [(RAW, self.store / RAW)]  # whoever reads it reports why it cannot be read
        # The clone may keep local notes for each of them: a skill can get its store late.
        for folder in _note_folders(folders):
            found += held(folder, LOCAL_ROLES)
        return sorted(found, key=lambda file: ROLES.index(file[0]))

    def strays(self) -> list[tuple[str, Path]]:
        """The files that an update, or the removal of a worktree, would erase.

        A plugin's are left out, since they are never moved.
        """
        folders = self._other_folders()
        if folders and self.is_plugin:
            return []
        found = [file for folder in folders for file in held(folder, ROLES)]
        if clones.twin_of(self.store) and (place := clones.place_of(self.store)):
            found += [note for note in held(self.store, LOCAL_ROLES) if place.ignores(LOCAL)]
        return [(role, path) for role, path in found if not os.path.islink(path)]

    def claim_store(self) -> None:
        if self.store != self.folder:
            stores.claim(Path(paths.real(self.folder)), self.store)

    def _other_folders(self) -> list[Path]:
        """The folders that are read besides the store."""
        if self.store == self.folder:
            return []
        folders = [self.folder] if self.kind == SKILL else []  # the project's may link anywhere
        if self.in_worktree and self.in_worktree not in folders:
            folders.append(self.in_worktree)
        return folders


def held(folder: Path, roles: tuple[str, ...]) -> list[tuple[str, Path]]:
    """The files in `folder` that have these roles. A folder of marks counts if it has any."""
    names = _listing(folder)
    found = [(role, folder / names[role]) for role in roles if role in names]
    return [(role, path) for role, path in found if not _is_empty_of_marks(role, path)]


def leads_astray(role: str, path: Path) -> bool:
    """Tell whether `path` is a link to anything but another home's file of the same role.

    Someone else's skill could link its files to any of yours.
    """
    if not os.path.islink(path):
        return False
    target = Path(os.path.realpath(path))
    in_a_home = stores.is_store(target.parent) or Home.at(target.parent).takes_lessons
    return target.name.lower() != role or not in_a_home


def _is_empty_of_marks(role: str, path: Path) -> bool:
    if role not in (MARKS, LOCAL_MARKS):
        return False
    try:
        return set(os.listdir(path)) <= {".gitignore"}
    except OSError:
        return False  # whoever reads it reports why


def _lasting(folder: Path, store: Path) -> Home:
    """The home with this store, or with the main worktree's if this one would not last."""
    kept = clones.lasting(store)
    return Home(folder, kept, None if kept == store else store)


def _note_folders(folders: list[Path]) -> list[Path]:
    """Where else the clone has local notes for these: its main worktree and its git folder."""
    found = []
    for place in filter(None, map(clones.place_of, folders)):
        if place.twin:
            found.append(place.twin)
        if place.may_have_notes:
            found.append(_private(place))
    return [folder for folder in dict.fromkeys(found) if folder not in folders]


def _private(place: clones.Place) -> Path:
    return place.private or stores.in_home(place.root / place.inside)


def _name_of(folder: Path) -> str:
    return folder.name if folder.name.strip(".") else os.path.basename(os.path.abspath(folder))


def _project_of(folder: Path) -> Path | None:
    """The repository whose `project` home is `folder`, if it is one."""
    if _name_of(folder) != PROJECT:
        return None
    root = Path(os.path.realpath(os.path.abspath(folder / "../../..")))
    is_its_folder = paths.real(root / stores.FOLDER / PROJECT) == paths.real(folder)
    return root if is_its_folder and paths.root_of(root) == root else None


def _is_personal(folder: Path) -> bool:
    return paths.real(folder) == _personal_folder()


@paths.remembered
def _personal_folder() -> str:
    return paths.real(Home.personal().folder)


def _listing(folder: Path) -> dict[str, str]:
    """Names by their lower case: `Learnings.md` from a Mac is the same file on Linux."""
    try:
        return {name.lower(): name for name in sorted(os.listdir(folder))}
    except PermissionError:
        return {RAW: RAW}  # whoever reads it reports why it cannot be read
    except OSError:
        return {}


def _in_any_case(folder: Path, name: str) -> Path:
    path = folder / name
    return path if os.path.lexists(path) else folder / _listing(folder).get(name.lower(), name)
