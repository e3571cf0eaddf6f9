"""Where a skill's lessons go when its folder may be replaced whole.

A store lies in `.agents/learnings`, in the project or in the user's home:

    installed/NAME    shared by the copies that an installer keeps for several clients
    by-path/PATH      one folder's own
    MARKET/PLUGIN/…   a plugin's, in every version

A store that exists stays in use, whatever becomes of the installer's record.
Every function takes real paths.
"""

from __future__ import annotations

import os
from pathlib import Path

from ..base import locations, paths
from . import clones, installers

FOLDER = Path(".agents", "learnings")
BY_NAME, BY_PATH = "installed", "by-path"
_OWNER = ".library"  # in a shared store: the library of the skill that first wrote there


def store_of(skill: Path, *, is_wanted: bool = False) -> Path | None:
    """The skill's store, or None if it keeps its lessons in its folder."""
    if key := installers.plugin_key(skill):
        return locations.home().joinpath(FOLDER, *key)
    is_personal = installers.is_below_personal(skill.parent)
    is_needed = is_wanted or installers.has_sign(skill) or (is_personal and _is_untouched(skill))
    is_listed = installers.is_listed(skill)
    if not (is_needed or is_listed or _has_stores(skill.parent)):
        return None
    places = by_path(skill)
    for store in places:
        if clones.exists_in_clone(store):
            return store
    shared = _by_name(skill)
    if shared and (is_needed or is_listed or clones.exists_in_clone(shared)):
        if _may_share(skill, shared):
            return shared
    # A lock file gives only a name. A wired namesake that has lessons is the team's own.
    if is_needed or (is_listed and not (_has_lessons(skill) and _is_wired(skill))):
        return places[-1] if is_personal else places[0]
    return None


def by_path(skill: Path) -> list[Path]:
    """The places for a store of this folder's own: in its repository, then in the user's home."""
    root = paths.root_of(skill.parent)
    inside = _in_repository(root, skill) if root else None
    return [inside, in_home(skill)] if inside else [in_home(skill)]


def _in_repository(root: Path, folder: Path) -> Path | None:
    return within(root, BY_PATH, *folder.parts[len(root.parts) :])


def in_home(folder: Path) -> Path:
    """A store in the user's home, for a folder that has no safe place in its repository."""
    return locations.home().joinpath(FOLDER, BY_PATH, folder.drive.strip(":\\"), *folder.parts[1:])


def within(project: Path, *key: str) -> Path | None:
    """The project's `.agents/learnings/KEY`, or None if a link leads that elsewhere.

    `.agents` may link to a folder beside it, or to the one in the clone's main worktree.
    """
    agents = Path(paths.real(project / ".agents"))
    store = agents.joinpath(FOLDER.name, *key)
    is_near = agents.parent == project or agents.parent == clones.twin_of(project)
    return store if is_near and paths.real(store) == str(store) else None


def claim(skill: Path, store: Path) -> None:
    """Note which skill a shared store is for, so that no namesake that comes later takes it."""
    if store.parent.name == BY_NAME and not os.path.lexists(store / _OWNER):
        from ..base import files

        library = Path(os.path.relpath(skill.parent, _base(skill.parent)))
        files.write(store / _OWNER, library.as_posix() + "\n")


def is_store(folder: Path) -> bool:
    return any(above.parts[-2:] == FOLDER.parts for above in folder.parents)


def served_by(store: Path) -> list[Path]:
    """The folders whose store this could be, if it is one."""
    parts = Path(os.path.abspath(store)).parts
    for at in range(len(parts) - 3):
        if parts[at : at + 2] == FOLDER.parts:
            base, kind, rest = Path(*parts[:at]), parts[at + 2], parts[at + 3 :]
            if kind == BY_PATH:
                return [base.joinpath(*rest), Path(parts[0], *rest)]
            if kind == BY_NAME:
                libraries = [*_claimed(base, store), *_client_libraries(base)]
                return [library.joinpath(*rest) for library in libraries]
    return []


def near(folder: Path) -> list[Path]:
    """The folders that hold the stores of the skills below `folder`, or of a client's library."""
    is_library = installers.is_personal(folder) or _is_client_library(folder)
    base = _base(folder) if is_library else folder
    tops = (base / FOLDER / BY_NAME, _in_repository(paths.root_of(folder) or folder, folder))
    return [top for top in tops if top and top.is_dir()]


@paths.remembered
def _has_stores(library: Path) -> bool:
    """Tell whether any skill of this library could have a store already. Most libraries cannot."""
    inside = _in_repository(paths.root_of(library) or library, library)
    tops = (inside, in_home(library), _base(library) / FOLDER / BY_NAME)
    return any(map(clones.exists_in_clone, filter(None, tops)))


def _is_client_library(library: Path) -> bool:
    return library.name == "skills" and library.parent.name.startswith(".")


@paths.remembered
def _base(library: Path) -> Path:
    """The project, or the user's home, that holds the shared stores of a library's skills."""
    if installers.is_personal(library):
        return Path(paths.real(locations.home()))
    if _is_client_library(library):
        return library.parent.parent
    return installers.lock_folder(library) or paths.root_of(library) or library.parent


def _by_name(skill: Path) -> Path | None:
    if installers.is_personal(skill.parent):
        return locations.home() / FOLDER / BY_NAME / skill.name
    return within(_base(skill.parent), BY_NAME, skill.name)


@paths.remembered
def _client_libraries(base: Path) -> list[Path]:
    """The folders from which clients load skills in a project, or in the user's home."""
    found = [base / ".agents/skills", *sorted(base.glob(".*/skills"))]
    if paths.real(base) == paths.real(locations.home()):
        found += [*installers.personal_libraries(), *sorted(base.glob(".config/*/skills"))]
    return [Path(paths.real(library)) for library in found]


def _claimed(base: Path, store: Path) -> list[Path]:
    """The library that `claim` noted in a shared store, if there is one."""
    from ..base import files

    library = files.read_if_possible(clones.lasting(store) / _OWNER).strip()
    return [Path(paths.real(base / library))] if library else []


def _may_share(skill: Path, store: Path) -> bool:
    """Tell whether `skill` owns the store of its name, or has the same SKILL.md as the owner."""
    library, base = skill.parent, _base(skill.parent)
    claimed, clients = _claimed(base, store), _client_libraries(base)
    is_client_skill = library in clients or installers.is_personal(library)
    if not (is_client_skill or library in claimed or installers.is_listed(skill)):
        return False
    folders = [place / skill.name for place in (*claimed, *clients, library)]
    namesakes = [folder for folder in folders if os.path.isfile(folder / "SKILL.md")] or [skill]
    owner = namesakes[0]
    if owner.parent not in claimed:  # the store is new, or older than `claim`
        owner = next(filter(installers.has_sign, namesakes), owner)
    return paths.real(owner) == str(skill) or _own_words(owner) == _own_words(skill)


def _is_untouched(skill: Path) -> bool:
    """Tell whether a skill is unwired and has no lessons, as an unknown installer leaves it."""
    return os.path.isfile(skill / "SKILL.md") and not _has_lessons(skill) and not _is_wired(skill)


def _has_lessons(skill: Path) -> bool:
    return any(path.name.lower().startswith("learnings.") for path in skill.glob("*"))


def _is_wired(skill: Path) -> bool:
    from ..base import files
    from . import addendum

    return addendum.is_in(files.read_if_possible(skill / "SKILL.md"))


def _own_words(skill: Path) -> list[str]:
    """The words of SKILL.md, without the addendum that only some copies may have."""
    from ..base import files
    from . import addendum

    return addendum.without(files.read_if_possible(skill / "SKILL.md")).split()
