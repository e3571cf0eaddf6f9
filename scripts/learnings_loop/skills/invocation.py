"""The command by which an addendum tells agents to run the toolkit, from any folder."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base import files, locations
from ..base.errors import LoopError
from ..base.paths import root_of
from . import addendum, phrases
from .home import MANIFEST, PROJECT, SKILL

# What stands before a relative path, so that the command needs no `cd`.
_SKILL_FOLDER, _TOP_FOLDER = "SKILL_DIR/", '"$(git rev-parse --show-toplevel)"/'
_ENTRY_SCRIPT = Path("scripts", "learnings.py")
OLD_SCRIPT = "append_learning.py"  # it only appends, so addenda run the script beside it
_WORD = r"""(?:[^\s'"=]|'[^']*'|"[^"]*")+"""  # a shell's word, or its part after `=`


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


def choose(
    folder: Path, kind: str, wired: Path | None, given: str | None, toolkits: Sequence[Path]
) -> str:
    """The command given, else the one in the file `wired`, else the nearest toolkit.

    Relative paths start at `folder`. `toolkits` are the copies in the library that is being wired.
    """
    prefix = _TOP_FOLDER if kind == PROJECT else _SKILL_FOLDER
    if given:
        return _anchored(given, folder, prefix)
    present = addendum.command_in(files.read(wired)) if wired else ""
    with suppress(LoopError):
        check(present)  # with none, or an absolute path, one is chosen anew
        present = _anchored(present, folder, prefix)
        is_default = re.fullmatch(r"learnings|python3 .*/scripts/learnings\.py'?", present)
        if not is_default or resolves(present, folder):
            return present
    script = _nearest_script(Path(os.path.realpath(folder)), toolkits)
    return f"python3 {prefix}{shlex.quote(script)}" if script else "learnings"


def addendum_with(command: str, kind: str = SKILL) -> str:
    template = locations.asset(phrases.FOR_PROJECT if kind == PROJECT else phrases.FOR_SKILL)
    return template.replace("{learnings}", command.replace(OLD_SCRIPT, _ENTRY_SCRIPT.name))


def resolves(command: str, folder: Path) -> bool:
    """Tell whether its program and its paths exist, with `folder` as the start of relative ones."""
    program, *rest = _words(command.replace(_SKILL_FOLDER, "").replace(_TOP_FOLDER, "")) or [""]
    paths = [word for word in (program, *rest) if "/" in word or word.endswith(".py")]
    expanded = (os.path.expandvars(os.path.expanduser(path)) for path in paths)
    is_runnable = program in paths or shutil.which(program) is not None
    return is_runnable and all(os.path.exists(folder / path) for path in expanded)


def _words(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "/"))


def _anchored(command: str, folder: Path, prefix: str) -> str:
    """The command with `prefix` before each path that is relative to `folder`."""

    def anchor(word: re.Match[str]) -> str:
        path = "".join(_words(word[0]))
        is_path = ("/" in path or path.endswith(".py")) and not path.startswith("/")
        is_relative = path.split("/")[0] in (".", "..")
        is_there = is_path and os.path.exists(folder / path)
        return prefix + word[0] if is_relative or is_there else word[0]

    return re.sub(_WORD, anchor, command.strip().removesuffix(" append"))


def _nearest_script(folder: Path, toolkits: Sequence[Path]) -> str | None:
    """The relative path to the script of a toolkit that travels with `folder`."""
    own, repository = locations.toolkit(), root_of(folder)
    near = list(toolkits)
    if (folder / MANIFEST).exists():
        near += [folder.parent / own.name, folder.parent / "learnings-loop"]
    if repository and own.is_relative_to(repository):
        near.append(own)
    for toolkit in near:
        if (toolkit / _ENTRY_SCRIPT).is_file() and (toolkit / MANIFEST).is_file():
            script = Path(os.path.realpath(toolkit.parent), toolkit.name, _ENTRY_SCRIPT)
            return Path(os.path.relpath(script, folder)).as_posix()
    return None
