"""Plan what wiring changes in one skill."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ..base import files, git, homes, markdown
from ..base.errors import LoopError, UnreadableFile
from . import addendum
from .skill import CONSOLIDATED, Skill

ROUTERS = ("router-*", "*-router", "*-routing")
INSTALLED_COMMAND = "learnings"
_ENTRY_SCRIPT = Path("scripts", "learnings.py")


class Change(NamedTuple):
    """An edit as a function of the text, so that it is applied to the file as it is by then."""

    path: Path
    apply: Callable[[str], str]


def is_toolkit(skill: Skill) -> bool:
    return (skill.folder / "scripts" / "learnings_loop").is_dir()


def is_wired(skill: Skill) -> bool:
    return addendum.is_in(files.read(skill.manifest))


def reason_to_skip(skill: Skill) -> str | None:
    """Why a skill that was found, not named, stays unwired."""
    if is_toolkit(skill):
        return "this toolkit"
    if any(fnmatch(skill.name.lower(), pattern) for pattern in ROUTERS):
        return "a router"
    if skill.store != skill.folder:
        return "in a plugin cache, which an update erases"
    return None


def excluded(skill: Skill, root: Path, excludes: Sequence[str]) -> str | None:
    relative = skill.folder.relative_to(root).as_posix()
    for pattern in excludes:
        glob = pattern.rstrip("/")
        if fnmatch(skill.name, glob) or fnmatch(relative, glob) or fnmatch(relative, glob + "/*"):
            return f"excluded by {pattern}"
    return None


def command_for(skill: Skill, toolkits: Sequence[Path]) -> str:
    """A relative path to a toolkit that travels with the skill, else the installed command.

    `toolkits` are the copies in the library that is being wired.
    """
    folder = Path(os.path.realpath(skill.folder))
    own, repository = homes.toolkit(), git.root_of(folder)
    beside = [folder.parent / own.name, folder.parent / "learnings-loop"]
    shared = [own] if repository and repository in (own, *own.parents) else []
    for toolkit in (*toolkits, *beside, *shared):
        if (toolkit / _ENTRY_SCRIPT).is_file() and (toolkit / "SKILL.md").is_file():
            script = Path(os.path.realpath(toolkit.parent), toolkit.name, _ENTRY_SCRIPT)
            return "python3 " + shlex.quote(Path(os.path.relpath(script, folder)).as_posix())
    return INSTALLED_COMMAND


def check_command(command: str) -> None:
    """Refuse a `--command` that would not work for others, or would break out of its block."""
    try:
        words = shlex.split(command.replace("\\", "/"))
    except ValueError as error:
        raise LoopError(f"--command: {error}; close the quote") from error
    if not words or not command.isprintable() or "```" in command:
        raise LoopError("--command must be one line of plain text, such as 'learnings'")
    if any(word.startswith("/") or word[1:3] == ":/" for word in words):
        raise LoopError("--command holds an absolute path, which others lack; make it relative")


def resolves(command: str, skill: Skill) -> bool:
    from shutil import which

    program, *rest = shlex.split(command)
    paths = [word for word in (program, *rest) if "/" in word or word.endswith(".py")]
    found = all((skill.folder / os.path.expanduser(path)).exists() for path in paths)
    return found and (program in paths or which(program) is not None)


def seed_text(skill: Skill) -> str:
    return homes.asset("learnings.template.md").replace("{name}", " ".join(skill.name.split()))


def wire(skill: Skill, command: str) -> list[Change]:
    """Add the addendum or bring it up to date, and seed the consolidated file."""
    _check_link(skill)
    appends = command.endswith((" append", "append_learning.py"))
    block = homes.asset("addendum.md").replace(
        "{append}", command if appends else f"{command} append"
    )

    def with_addendum(text: str) -> str:
        document = markdown.scan(text)
        if span := addendum.locate(document):
            return addendum.replace(document, span, block)
        wired = addendum.add(document, block)
        if not addendum.is_in(wired):
            message = "a code fence or comment opens here and never closes; close it"
            raise UnreadableFile(skill.manifest, (document.unclosed or 0) + 1, message)
        return wired

    seeding = (
        []
        if CONSOLIDATED in dict(skill.stored())
        else [Change(skill.file(CONSOLIDATED), lambda text: text or seed_text(skill))]
    )
    return [Change(skill.manifest, with_addendum), *seeding]


def _check_link(skill: Skill) -> None:
    if not os.path.realpath(skill.manifest).lower().endswith(".md"):
        raise UnreadableFile(
            skill.manifest, 1, "links to a file that is not Markdown; remove the link"
        )


def unwire(skill: Skill) -> list[Change]:
    def without_addendum(text: str) -> str:
        document = markdown.scan(text)
        span = addendum.locate(document)
        return addendum.remove(document, span) if span else text

    return [Change(skill.manifest, without_addendum)]
