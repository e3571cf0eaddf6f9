"""The command by which an addendum tells agents to run the toolkit, from any folder."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base import files, locations, markdown
from ..base.errors import LoopError
from ..base.paths import root_of
from . import addendum, phrases
from .home import MANIFEST, Home

INSTALLED = "learnings"
_FOLDER = "SKILL_DIR/"
_ENTRY_SCRIPT = Path("scripts", "learnings.py")
_APPEND_SCRIPT = r"append_learning\.py(?=['\"]?$)"
_WORD = r"""(?:[^\s'"=]|'[^']*'|"[^"]*")+"""  # of a shell; the value after `=` is one too


def check(command: str) -> None:
    """Refuse a `--command` that would not work for others, or would break out of its block."""
    try:
        words = _words(command)
    except ValueError as error:
        raise LoopError(f"--command: {error}; close the quote") from error
    if not words or not command.isprintable() or "```" in command:
        raise LoopError("--command must be one line of plain text, such as 'learnings'")
    if any(word.startswith("/") or word[1:3] == ":/" for word in words):
        raise LoopError("--command holds an absolute path, which others lack; make it relative")


def choose(skill: Home, given: str | None, toolkits: Sequence[Path]) -> str:
    """The command given, else the one that the skill has, else the nearest toolkit.

    `toolkits` are the copies in the library that is being wired.
    """
    if given:
        return _anchored(given, skill)
    section = addendum.find(markdown.scan(files.read(skill.manifest)))
    with suppress(LoopError):
        check(present := section.command or "" if section else "")
        present = _anchored(present, skill)
        is_default = re.fullmatch(r"learnings|python3 .*/scripts/learnings\.py'?", present)
        if not is_default or resolves(present, skill.folder):
            return present
    return _nearest(skill, toolkits)


def addendum_with(command: str) -> str:
    """`append_learning.py` only appends, so the other verbs run the script beside it."""
    toolkit = re.sub(_APPEND_SCRIPT, _ENTRY_SCRIPT.name, command)
    append = f"{command} append" if toolkit == command else command
    parts = phrases.template().split(f"{phrases.COMMAND} append")
    return append.join(part.replace(phrases.COMMAND, toolkit) for part in parts)


def resolves(command: str, folder: Path) -> bool:
    """Tell whether its program and its paths exist, with `folder` as the start of relative ones."""
    program, *rest = (word.removeprefix(_FOLDER) for word in _words(command) or [""])
    paths = [word for word in (program, *rest) if "/" in word or word.endswith(".py")]
    expanded = (os.path.expandvars(os.path.expanduser(path)) for path in paths)
    if not all(os.path.exists(folder / path) for path in expanded):
        return False
    if program in paths:
        return True
    from shutil import which

    return which(program) is not None


def _words(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "/"))


def _anchored(command: str, skill: Home) -> str:
    """A relative path in a command starts at the skill's folder, wherever the agent is."""

    def anchor(word: re.Match[str]) -> str:
        path = "".join(_words(word[0]))
        is_path = ("/" in path or path.endswith(".py")) and not path.startswith("/")
        is_relative = path.split("/")[0] in (".", "..")
        is_there = is_path and os.path.exists(skill.folder / path)
        return _FOLDER + word[0] if is_relative or is_there else word[0]

    return re.sub(_WORD, anchor, command.strip().removesuffix(" append"))


def _nearest(skill: Home, toolkits: Sequence[Path]) -> str:
    """A relative path to a toolkit that travels with the skill, else the installed command."""
    folder = Path(os.path.realpath(skill.folder))
    own, repository = locations.toolkit(), root_of(folder)
    beside = [folder.parent / own.name, folder.parent / "learnings-loop"]
    shared = [own] if repository and repository in (own, *own.parents) else []
    for toolkit in (*toolkits, *beside, *shared):
        if (toolkit / _ENTRY_SCRIPT).is_file() and (toolkit / MANIFEST).is_file():
            script = Path(os.path.realpath(toolkit.parent), toolkit.name, _ENTRY_SCRIPT)
            relative = Path(os.path.relpath(script, folder)).as_posix()
            return f"python3 {_FOLDER}{shlex.quote(relative)}"
    return INSTALLED
