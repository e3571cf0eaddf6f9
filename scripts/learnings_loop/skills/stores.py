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
# Names the library of the skill that a shared store was made for, unless that is the usual one.
_OWNER, _USUAL_LIBRARY = ".library", ".agents/skills"


def store_of(skill: Path, *, is_wanted: bool = False) -> Path | None:
    """The skill's store, or None if it keeps its lessons in its folder."""
    if key := installers.plugin_key(skill):
        return locations.home().joinpath(FOLDER, *key)
    library, is_listed = skill.parent, installers.is_listed(skill)
    is_personal = installers.is_below_personal(library)
    is_needed = is_wanted or installers.has_sign(skill) or (is_personal and _is_untouched(skill))
    if not (is_needed or is_listed or _has_stores(library)):
        return None
    places = by_path(skill)
    if existing := next(filter(clones.exists_in_clone, places), None):
        return existing
    shared = _by_name(skill)
    if shared and (is_needed or is_listed or clones.exists_in_clone(shared)):
        libraries = _libraries(_base(library), shared)
        may_share = is_listed or library in libraries or installers.is_personal(library)
        if may_share and _is_copy_of_owner(skill, libraries, shared):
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
    """The last resort, for what has no safe place nearer to its folder."""
    return locations.home().joinpath(FOLDER, BY_PATH, folder.drive.strip(":\\"), *folder.parts[1:])


def within(project: Path, *key: str) -> Path | None:
    """A store in the project, unless a link leads it elsewhere.

    `.agents` may link to a folder beside it, or to the one in the clone's main worktree.
    """
    agents = Path(paths.real(project / ".agents"))
    store = agents.joinpath(FOLDER.name, *key)
    is_near = agents.parent == project or agents.parent == clones.twin_of(project)
    return store if is_near and paths.real(store) == str(store) else None


def claim(skill: Path, store: Path) -> None:
    """Note which skill a shared store is for, so that no namesake that comes later takes it."""
    if store.parent.name == BY_NAME and not os.path.lexists(store / _OWNER):
        library = Path(os.path.relpath(skill.parent, _base(skill.parent))).as_posix()
        if library != _USUAL_LIBRARY:
            from ..base import files

            files.write(store / _OWNER, library + "\n")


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
                return [library.joinpath(*rest) for library in _libraries(base, store)]
    return []


def near(folder: Path) -> list[Path]:
    """The folders that hold the stores of the skills below `folder`, or of a client's library."""
    base = _base(folder) if installers.is_personal(folder) or _is_clients(folder) else folder
    tops = (base / FOLDER / BY_NAME, _in_repository(paths.root_of(folder) or folder, folder))
    return [top for top in tops if top and top.is_dir()]


@paths.remembered
def _has_stores(library: Path) -> bool:
    """Tell whether any skill of this library could have a store already. Most libraries cannot."""
    inside = _in_repository(paths.root_of(library) or library, library)
    tops = (inside, in_home(library), _base(library) / FOLDER / BY_NAME)
    return any(map(clones.exists_in_clone, filter(None, tops)))


def _is_clients(library: Path) -> bool:
    return library.name == "skills" and library.parent.name.startswith(".")


@paths.remembered
def _base(library: Path) -> Path:
    """The project, or the user's home, that holds the shared stores of a library's skills."""
    if installers.is_personal(library):
        return Path(paths.real(locations.home()))
    if _is_clients(library):
        return library.parent.parent
    return installers.lock_folder(library) or paths.root_of(library) or library.parent


def _by_name(skill: Path) -> Path | None:
    if installers.is_personal(skill.parent):
        return locations.home() / FOLDER / BY_NAME / skill.name
    return within(_base(skill.parent), BY_NAME, skill.name)


def _libraries(base: Path, store: Path) -> list[Path]:
    """The libraries whose skills may use a shared store, the likeliest owner's first."""
    return [*_claimed(base, store), *_client_libraries(base)]


@paths.remembered
def _client_libraries(base: Path) -> list[Path]:
    found = [base / _USUAL_LIBRARY, *sorted(base.glob(".*/skills"))]
    if paths.real(base) == paths.real(locations.home()):
        found += [*installers.personal_libraries(), *sorted(base.glob(".config/*/skills"))]
    return [Path(paths.real(library)) for library in found]


def _claimed(base: Path, store: Path) -> list[Path]:
    from ..base import files

    library = files.read_if_possible(clones.lasting(store) / _OWNER).strip()
    return [Path(paths.real(base / library))] if library else []


def _is_copy_of_owner(skill: Path, libraries: list[Path], store: Path) -> bool:
    """Of the skills of one name, the store serves one, and those with the same SKILL.md."""
    folders = [library / skill.name for library in (*libraries, skill.parent)]
    namesakes = [folder for folder in folders if os.path.isfile(folder / "SKILL.md")] or [skill]
    owner = namesakes[0]
    if owner.parent not in _claimed(_base(skill.parent), store):
        owner = next(filter(installers.has_sign, namesakes), owner)
    return paths.real(owner) == str(skill) or _own_words(owner) == _own_words(skill)


def _is_untouched(skill: Path) -> bool:
    """We cannot know every installer, so a skill that the user has not taken up may be one's."""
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
