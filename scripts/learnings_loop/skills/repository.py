"""Teach git about learnings files: ignore the local one, and merge the others by lesson."""

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..base import files, git, locations, markdown, paths
from . import invocation
from .home import ARCHIVE, CONSOLIDATED, LOCAL, RAW, REVIEWS, Home
from .wiring import Change

DRIVER = "learnings"
_ATTRIBUTES = [f"{name} merge={DRIVER}" for name in (RAW, CONSOLIDATED, ARCHIVE, REVIEWS)]


def changes(root: Path, skills: Sequence[Home]) -> list[Change]:
    """Rules go in the library's folder, or beside the lessons if they lie outside that."""
    top, repository = Path(os.path.realpath(root)), paths.root_of(root)
    anchors: dict[Path, list[Path]] = {}
    for skill in skills:
        folder = Path(os.path.realpath(skill.store))
        holder = paths.root_of(folder)
        if folder.is_relative_to(top) and holder == repository:
            anchors.setdefault(root, []).append(folder)
        elif skill.store == skill.folder:
            anchors.setdefault(skill.folder, []).append(folder)
        elif holder:
            anchors.setdefault(skill.store.parent, []).append(folder)
    planned = []
    for anchor, folders in anchors.items():
        ignored, merged = _already_set(anchor, folders)
        if not ignored:
            planned.append(Change(anchor / ".gitignore", partial(with_lines, [LOCAL])))
        if not merged:
            planned.append(Change(anchor / ".gitattributes", partial(with_lines, _ATTRIBUTES)))
    return planned


def rule_files(root: Path, skills: Sequence[Home]) -> list[Path]:
    """The files in which wiring `skills` may have left a rule, and that have one."""
    top = paths.root_of(root)
    above = [one for one in Path(os.path.realpath(root)).parents if top and one.is_relative_to(top)]
    return [
        folder / name
        for folder in (*(skill.store for skill in skills), root, *above)
        for name, rule in ((".gitignore", LOCAL), (".gitattributes", _ATTRIBUTES[0]))
        if skills and rule.encode() in files.read_bytes(folder / name)
    ]


def _already_set(anchor: Path, folders: list[Path]) -> tuple[bool, bool]:
    """Tell whether rules that travel with the repository do each job already."""
    repository = paths.root_of(anchor)
    if repository is None:
        return False, False
    names = "".join(f"{folder / LOCAL}\0" for folder in folders)
    verbose = ("check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin")
    fields = git.ask(repository, *verbose, stdin=names, ok=(0, 1)).split("\0")
    ignored = all(
        source.endswith(".gitignore") and not os.path.isabs(source) and rule[0] != "!"
        for source, rule in zip(fields[0::4], fields[2::4])
    )
    return ignored, _drivers_asked(repository, folders) == {DRIVER}


def _drivers_asked(repository: Path, folders: list[Path]) -> set[str]:
    names = "".join(f"{os.path.realpath(folder)}/{RAW}\0" for folder in folders)
    return set(git.fields(repository, "check-attr", "-z", "--stdin", "merge", stdin=names)[2::3])


def with_lines(wanted: list[str], text: str) -> str:
    present = text.removeprefix(files.BOM).splitlines()
    missing = [line for line in wanted if line not in present]
    return markdown.add_lines(text, missing) if missing else text


def lacks_driver(skills: Sequence[Home]) -> list[Path]:
    """The clones whose attributes ask for the driver, and that have none that runs."""
    lacking = []
    for root, stores in _by_repository(skills).items():
        with suppress(git.GitError):  # no merge can run there either
            command = git.ask(root, "config", f"merge.{DRIVER}.driver", ok=(0, 1))
            if not _runs(command, root) and DRIVER in _drivers_asked(root, stores):
                lacking.append(root)
    return lacking


def _by_repository(skills: Sequence[Home]) -> dict[Path, list[Path]]:
    stores: dict[Path, list[Path]] = {}
    for skill in skills:
        if root := paths.root_of(skill.store):
            stores.setdefault(root, []).append(skill.store)
    return stores


def _runs(command: str, root: Path) -> bool:
    try:
        return bool(command) and invocation.resolves(command.replace("%%", "%"), root)
    except ValueError:  # an open quote
        return False


def without_driver(skills: Sequence[Home]) -> list[Path]:
    """The repositories of `skills` whose own configuration lacks the current driver."""
    roots = _by_repository(skills)
    query = ("config", "--local", f"merge.{DRIVER}.driver")
    return [root for root in roots if git.ask(root, *query, ok=(0, 1)) != _driver()]


def set_driver(repository: Path) -> None:
    git.ask(repository, "config", "--local", f"merge.{DRIVER}.driver", _driver())


def _driver() -> str:
    # This stays in one clone's .git/config, so it may name this machine's paths.
    # If the toolkit moves, git's own merge takes over: a bare failure would keep one side only.
    script = locations.package() / "__main__.py"
    command = shlex.join([sys.executable, str(script)]).replace("%", "%%")
    return f"{command} merge %O %A %B %P || git merge-file %A %O %B"
