"""The skills that a library's owners leave unwired, remembered in a file that they commit."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from ..base import files, paths
from ..base.errors import LoopError
from .home import Home
from .repository import with_lines
from .wiring import Change

FILE = ".learningsignore"


def check(globs: Sequence[str]) -> None:
    if not all(glob.isprintable() for glob in globs):
        raise LoopError("--exclude takes globs of one line each, such as 'legacy-*'")


def given(skill: Home, root: Path, globs: Sequence[str]) -> str | None:
    """The reason, if a glob matches its name, its path below `root`, or a folder on that path."""
    relative = Path(os.path.relpath(skill.folder, root)).as_posix()
    for glob in globs:
        bare = glob.strip().removeprefix("./").rstrip("/")
        if fnmatch(skill.name, bare) or fnmatch(relative, bare) or fnmatch(relative, bare + "/*"):
            return f"excluded by {glob}"
    return None


def remembered(skill: Home, root: Path) -> str | None:
    """Each file above the skill counts, so that it matters not which folder a teammate names."""
    for folder in _above(skill, root):
        lines = files.read(folder / FILE).removeprefix(files.BOM).splitlines()
        globs = [line for line in map(str.strip, lines) if line and not line.startswith("#")]
        if reason := given(skill, folder, globs):
            return f"{reason} in {os.path.relpath(folder / FILE, root)}"
    return None


def remember(root: Path, globs: Sequence[str]) -> Change:
    """The change that adds these globs to the file, where a leading `#` would be a comment."""
    stripped = filter(None, map(str.strip, globs))
    lines = dict.fromkeys("[#]" + glob[1:] if glob[0] == "#" else glob for glob in stripped)
    return Change(root / FILE, partial(with_lines, list(lines)))


def _above(skill: Home, root: Path) -> Iterator[Path]:
    """Up to the top of the repository, or to `root` outside one."""
    top, is_past_root = paths.root_of(root), False
    for folder in Path(os.path.abspath(skill.folder)).parents:
        yield folder
        if folder == Path(os.path.abspath(root)):
            is_past_root = True
        if is_past_root and (top is None or top not in Path(os.path.realpath(folder)).parents):
            return
