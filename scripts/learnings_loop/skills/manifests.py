"""Find SKILL.md files, and read what they declare, at little cost: the hook does it often."""

from __future__ import annotations

import os
from pathlib import Path

from ..base.records import TYPE_CHECKING
from .home import MANIFEST, Home

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .frontmatter import Frontmatter

_DEEPEST = 6
_TOP_BYTES = 64 * 1024  # far more than any frontmatter


def of(folder: Path) -> Path:
    """The folder's SKILL.md in whichever letter case it has. It may not exist."""
    return Home(folder, store=folder).manifest


def below(root: Path, *, hidden: bool = False) -> Iterator[Path]:
    """Each SKILL.md from `root` down, the shallowest first.

    Clients skip hidden folders, but a plugin's manifest can name one.
    """
    folders = [(str(root), 0)]
    for folder, depth in folders:  # grows, breadth first
        try:
            names = sorted(os.listdir(folder))
        except OSError:  # as for a file
            continue
        for name in names:
            is_skipped = name in ("node_modules", ".git") or (name.startswith(".") and not hidden)
            if name.lower() == MANIFEST.lower():
                yield Path(folder, name)
            elif depth < _DEEPEST and not is_skipped:
                folders.append((os.path.join(folder, name), depth + 1))


def head(file: Path) -> Frontmatter:
    """The frontmatter of a skill or of an agent's definition. An unreadable file has none."""
    from ..base import files  # both are slow to import, and most lookups never get here
    from . import frontmatter

    return frontmatter.parse(files.read_if_possible(file))


def declares(file: Path, key: str, value: str) -> bool:
    """Tell whether the frontmatter of `file` gives `key` this value."""
    return _mentions(file, {value}) and head(file).text(key) == value


def name_among(names: set[str], file: Path, default: str) -> str:
    """The name that `file` declares, or else `default`, if that is one of `names`. If not, ""."""
    if default not in names and not _mentions(file, names):
        return ""
    name = head(file).text("name") or default
    return name if name in names else ""


def _mentions(file: Path, words: set[str]) -> bool:
    """Tell whether one of `words` occurs near the top, which makes the file worth parsing."""
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return False
    with open(file, "rb") as opened:
        top = opened.read(_TOP_BYTES).decode(errors="replace")
    return any(word in top for word in words)
