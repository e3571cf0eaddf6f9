"""From what a person types, a path or a bare name, to homes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..base import paths
from ..base.errors import LoopError
from . import installers, stores
from .home import LESSON_FILES, MANIFEST, PERSONAL, PROJECT, RAW, ROLES, SKILL, Home, held

_SKIPPED = frozenset({".git", "node_modules", "__pycache__", ".venv", "site-packages"})


def resolve(argument: str) -> Path:
    """The folder that `argument` names: itself, the folder of a skill's file, or a known skill.

    `project` and `personal` always mean those homes, whose folders may not exist yet.
    """
    if argument == PROJECT:
        return Home.project(Path.cwd()).folder
    if argument == PERSONAL:
        return Home.personal().folder
    path = Path(os.path.expanduser(argument))
    if argument and (path.is_dir() or Home(path, path).kind != SKILL):
        return _owner(path)
    if path.is_file() and path.name.lower() in (MANIFEST.lower(), *LESSON_FILES):
        return _owner(path.parent)
    if path.exists() or not argument:
        raise LoopError(f"'{argument}' is not a folder; name a skill's folder or a library")
    matches = by_name(argument) if argument == path.name else []
    if len(matches) > 1:
        listing = "".join(f"\n  {skill.folder}" for skill in matches)
        raise LoopError(f"{len(matches)} skills are called {argument}; give one's path:{listing}")
    if not matches:
        raise LoopError(f"{argument}: no such folder, and no skill of that name; check the path")
    return matches[0].folder


def _owner(folder: Path) -> Path:
    """The skill whose store `folder` is, or else `folder`."""
    for candidate in filter(Path.is_dir, stores.served_by(folder)):
        if paths.real(Home.at(candidate).store) == paths.real(folder):
            return candidate
    return folder


def find(arguments: Iterable[str], *, copies: bool = False) -> list[Home]:
    """Every home that the arguments name or hold, each once. None at all is an error."""
    folders = [resolve(argument) for argument in arguments]
    homes = _each_once(home for folder in folders for home in _homes_in(folder))
    if not homes:
        places = ", ".join(map(str, folders))
        raise LoopError(
            f"{places}: no skill here; a skill is a folder with a {MANIFEST}, "
            "and a repository's own lessons are called `project`"
        )
    return homes if copies else _without_copies(homes)


def _homes_in(folder: Path) -> list[Home]:
    """The homes at or below `folder`, and the stores near it that have lost their skill."""
    home, real = Home.at(folder), Path(paths.real(folder))
    if home.kind != SKILL:
        return [home]
    homes = list(search(folder))
    if paths.root_of(folder) == real and _is_in_use(Home.project(folder)):
        homes.insert(0, Home.project(folder))
    for top in stores.near(real):
        homes += [store for store in search(top) if not store.takes_lessons]
    return homes


def _is_in_use(project: Home) -> bool:
    """Tell whether it has files, or is wired: the audit must see it if its files have vanished."""
    from . import instructions

    with suppress(LoopError):
        return bool(project.stored() or instructions.wired_file(project.repository))
    return False


def _each_once(homes: Iterable[Home]) -> list[Home]:
    by_folder: dict[str, Home] = {}
    for home in homes:
        by_folder.setdefault(paths.real(home.folder), home)
    return list(by_folder.values())


def _without_copies(skills: list[Home]) -> list[Home]:
    """Of the copies that share a store, the one with the most files, and any that has others."""
    inside = {skill: _files_inside(skill) for skill in skills}
    fullest: dict[Path, Home] = {}
    for skill in sorted(skills, key=lambda skill: -len(inside[skill])):
        fullest.setdefault(skill.store, skill)
    return [
        skill
        for skill in skills
        if fullest[skill.store] is skill or inside[skill] - inside[fullest[skill.store]]
    ]


def _files_inside(skill: Home) -> set[tuple[str, int]]:
    """The role and the size of each file that a skill with a store has in its own folder."""
    inside = held(skill.folder, ROLES) if skill.store != skill.folder else []
    return {(role, path.lstat().st_size) for role, path in inside}


def search(root: Path, *, whole: bool = False) -> Iterator[Home]:
    """`root` if it is a skill, else the skills below it, and lessons that lost their skill.

    `whole` also looks below a `root` that is a skill.
    """
    seen: set[str] = set()
    pending = deque([(root, False)])
    while pending:
        folder, in_skill = pending.pop()
        real = paths.real(folder)
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as listing:
                children = sorted(listing, key=lambda child: child.name, reverse=True)
        except OSError:
            if folder == root:
                raise
            yield Home.at(folder)  # whoever reads it reports why it cannot be read
            continue
        names = {child.name for child in children}
        if "pyvenv.cfg" in names or "conda-meta" in names:
            continue
        is_skill = MANIFEST.lower() in map(str.lower, names)
        if is_skill or (not in_skill and _holds_lessons(folder, names)):
            yield Home.at(folder if is_skill else _owner(folder))
        if is_skill and folder == root and not whole:
            return
        for child in children:
            is_stores = child.name == "learnings" and os.path.basename(real) == ".agents"
            if child.is_file(follow_symlinks=False) or child.name in _SKIPPED or is_stores:
                continue
            if os.path.isdir(child):  # links come last, so a skill is known by its real name
                add = pending.appendleft if child.is_symlink() else pending.append
                add((folder / child.name, in_skill or is_skill))


def _holds_lessons(folder: Path, names: set[str]) -> bool:
    found = {role for role, _ in held(folder, ROLES)} if names.intersection(ROLES) else set()
    is_rule = found == {RAW} and "rules" in folder.parts[-2:]  # a copy of rules/repo/learnings.md
    return bool(found) and not is_rule


def installed() -> list[Home]:
    """The skills in the folders that Claude Code and Codex load from, the project's first."""
    projects = dict.fromkeys((Path.cwd(), paths.project_root()))
    clients = (".claude", ".agents", ".codex")
    libraries = [project / client / "skills" for project in projects for client in clients]
    libraries += installers.personal_libraries()
    return _each_once(skill for top in filter(Path.is_dir, libraries) for skill in search(top))


def by_name(name: str) -> list[Home]:
    """The installed skills called `name`, else a plugin's, else those in this repository.

    A plugin's skill is `PLUGIN:NAME`, or its bare name.
    """
    found = _without_copies([skill for skill in installed() if skill.name == name])
    if found:
        return found
    from . import plugins  # needs json, which a path never does

    return plugins.named(name) or _in_repository(name)


def _in_repository(name: str) -> list[Home]:
    """Its skills of that name or, with none, those of a worktree or a submodule inside it."""
    root = paths.root_of(Path.cwd())
    top = root or Path("skills")
    below = search(top, whole=True) if top.is_dir() else ()
    found = [skill for skill in below if skill.name == name and skill.manifest.is_file()]
    own = [skill for skill in found if paths.root_of(skill.folder) == root]
    return _without_copies(own or found)
