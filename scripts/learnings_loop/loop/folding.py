"""Fold a home's small mark files into a pack, without ever leaving git short of a mark.

`git commit -a` takes deletions and leaves new files out. So a small file is deleted only once git
tracks a pack that has its marks: one run writes the pack, and a later one deletes.
"""

from __future__ import annotations

from pathlib import Path

from ..base import git, paths
from ..skills.home import MARKS, Home
from ..storage import marks
from ..storage.marks import Mark

LEAST_FILES = 8  # fewer are not worth a pack


def folded(home: Home) -> dict[Path, bytes | None]:
    """The content of a new pack, if one is due, and None for each small file that can go."""
    folder = home.file(MARKS)
    if not folder.is_dir() or folder.is_symlink():
        return {}
    small = marks.by_file(folder)
    packs = {name: small.pop(name) for name in list(small) if marks.is_pack(name)}
    contents: dict[Path, bytes | None] = {}
    if due := _due(small, set().union(*packs.values())):
        name, content = marks.pack(due)
        contents[folder / name] = content
        packs[name] = due
    if small and packs:
        safe = set().union(*(packs[name] for name in _kept_by_git(folder, set(packs))))
        contents.update({folder / name: None for name in sorted(small) if small[name] <= safe})
    return contents


def _due(small: dict[str, set[Mark]], packed: set[Mark]) -> set[Mark]:
    """The marks for a new pack, or none while too few files wait."""
    waiting = [found for found in small.values() if not found <= packed]
    total = len(set().union(*waiting))
    # Git would take a file that is half of the pack for renamed, and renames can conflict.
    waiting = [found for found in waiting if 3 * len(found) <= total]
    return set().union(*waiting) if len(waiting) >= LEAST_FILES else set()


def _kept_by_git(folder: Path, packs: set[str]) -> set[str]:
    """Those of `packs` that git tracks. Outside a repository, nothing has to wait for it."""
    if paths.root_of(folder) is None:
        return packs
    try:
        return packs.intersection(git.fields(folder, "ls-files", "-z"))
    except git.GitError:
        return set()
