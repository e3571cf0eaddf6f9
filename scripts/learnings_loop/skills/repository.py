"""Teach git about learnings files: ignore the local one, and merge the others by lesson."""

import os
import shlex
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..base import files, git, homes, markdown
from .skill import ARCHIVE, CONSOLIDATED, LOCAL, RAW, REVIEWS, Skill
from .wiring import Change

DRIVER = "learnings"
_ATTRIBUTES = [f"{name} merge={DRIVER}" for name in (RAW, CONSOLIDATED, ARCHIVE, REVIEWS)]


def changes(root: Path, skills: Sequence[Skill]) -> list[Change]:
    """Rules go in the library's folder, or in the skill's own if it lies outside that."""
    top, repository = Path(os.path.realpath(root)), git.root_of(root)
    anchors: dict[Path, list[Path]] = {}
    for skill in skills:
        folder = Path(os.path.realpath(skill.folder))
        inside = folder.is_relative_to(top) and git.root_of(folder) == repository
        anchors.setdefault(root if inside else skill.folder, []).append(folder)
    planned = []
    for anchor, folders in anchors.items():
        ignored, merged = _already_set(anchor, folders)
        if not ignored:
            planned.append(Change(anchor / ".gitignore", partial(_with_lines, [LOCAL])))
        if not merged:
            planned.append(Change(anchor / ".gitattributes", partial(_with_lines, _ATTRIBUTES)))
    return planned


def _already_set(anchor: Path, folders: list[Path]) -> tuple[bool, bool]:
    """Tell whether rules that travel with the repository do each job already."""
    repository = git.root_of(anchor)
    if repository is None:
        return False, False
    names = "".join(f"{folder / LOCAL}\0" for folder in folders)
    verbose = ("check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin")
    fields = git.ask(repository, *verbose, stdin=names, ok=(0, 1)).split("\0")
    ignored = all(
        source.endswith(".gitignore") and not os.path.isabs(source) and rule[0] != "!"
        for source, rule in zip(fields[0::4], fields[2::4])
    )
    names = "".join(f"{folder / RAW}\0" for folder in folders)
    fields = git.ask(repository, "check-attr", "-z", "--stdin", "merge", stdin=names).split("\0")
    return ignored, set(fields[2::3]) == {DRIVER}


def _with_lines(wanted: list[str], text: str) -> str:
    present = text.removeprefix(files.BOM).splitlines()
    missing = [line for line in wanted if line not in present]
    return markdown.add_lines(text, missing) if missing else text


def without_driver(skills: Sequence[Skill]) -> list[Path]:
    """The repositories of `skills` whose own configuration lacks the current driver."""
    roots = dict.fromkeys(git.root_of(skill.folder) for skill in skills)
    query = ("config", "--local", f"merge.{DRIVER}.driver")
    return [root for root in roots if root and git.ask(root, *query, ok=(0, 1)) != _driver()]


def set_driver(repository: Path) -> None:
    git.ask(repository, "config", "--local", f"merge.{DRIVER}.driver", _driver())


def _driver() -> str:
    # This stays in one clone's .git/config, so it may name this machine's paths.
    # If the toolkit moves, git's own merge takes over: a bare failure would keep one side only.
    script = homes.package() / "__main__.py"
    command = shlex.join([sys.executable, str(script)]).replace("%", "%%")
    return f"{command} merge %O %A %B %P || git merge-file %A %O %B"
