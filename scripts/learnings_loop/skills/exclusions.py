"""The skills that wiring a library leaves out. A file that its owners commit can name more."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from ..base import files, paths
from ..base.errors import LoopError
from . import wiring
from .home import Home

FILE = ".learningsignore"
ROUTERS = ("router-*", "*-router", "*-routing")


def is_toolkit(skill: Home) -> bool:
    return (skill.folder / "scripts" / "learnings_loop").is_dir()


def given(skill: Home, root: Path, globs: Sequence[str]) -> str | None:
    """The reason, if a glob matches its name, its path below `root`, or a folder on that path."""
    relative = Path(os.path.relpath(skill.folder, root)).as_posix()
    for glob in globs:
        bare = glob.strip().removeprefix("./").rstrip("/")
        if fnmatch(skill.name, bare) or fnmatch(relative, bare) or fnmatch(relative, bare + "/*"):
            return f"excluded by {glob}"
    return None


def standing(skill: Home, root: Path) -> str | None:
    """The reason to leave the skill unwired even with no `--exclude`, if there is one."""
    # Each file above the skill counts, so that it matters not which folder a teammate names.
    top = paths.root_of(root) or paths.real(root)
    for folder in Path(os.path.abspath(skill.folder)).parents:
        if Path(paths.real(folder)).is_relative_to(top):
            lines = files.read(folder / FILE).removeprefix(files.BOM).splitlines()
            globs = [line for line in map(str.strip, lines) if line and not line.startswith("#")]
            if reason := given(skill, folder, globs):
                return f"{reason} in {os.path.relpath(folder / FILE, root)}"
    if is_toolkit(skill):
        return "this toolkit"
    if any(fnmatch(skill.name.lower(), pattern) for pattern in ROUTERS):
        return "a router"
    if skill.is_installed:
        place = "in a plugin cache" if skill.is_plugin else "in an installer's folder"
        return f"{place}, which an update erases"
    return None


def remember(root: Path, globs: Sequence[str]) -> list[wiring.Edit]:
    """The edit that adds these globs to the file, where a leading `#` would be a comment."""
    if not all(glob.isprintable() for glob in globs):
        raise LoopError("--exclude takes globs of one line each, such as 'legacy-*'")
    stripped = filter(None, map(str.strip, globs))
    lines = ["[#]" + glob[1:] if glob[0] == "#" else glob for glob in stripped]
    return wiring.add_rules(root / FILE, lines)
