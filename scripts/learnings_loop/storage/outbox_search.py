"""Where saves can wait. The hook looks at the end of every turn, so this imports little."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..base import locations, paths

FOLDER = ".learnings-outbox"
_MOST_FOLDERS = 3_000  # that are searched for outboxes
_UNSEARCHED = frozenset({".git", "node_modules", "__pycache__", ".venv", FOLDER})


def queue() -> Path:
    return locations.agents() / "learnings-queue"


def outboxes(start: Path) -> list[Path]:
    """The outboxes of the workspace around `start`: above it, below it, then in the rest of it."""
    start = Path(paths.real(start))
    root = paths.root_of(start) or start
    near = [folder for folder in (start, *start.parents) if folder.is_relative_to(root)]
    found = [folder / FOLDER for folder in near if _is_real_folder(folder / FOLDER)]
    if not Path(paths.real(locations.home())).is_relative_to(root):  # all of home is no workspace
        folders = islice(_folders_below(start, root), _MOST_FOLDERS)
        found += [Path(folder) for folder in folders if folder.name == FOLDER]
    return list(dict.fromkeys(found))


def _is_real_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _folders_below(start: Path, root: Path) -> Iterator[os.DirEntry[str]]:
    """The shallowest first, and all below `start` before the others below `root`."""
    for top in dict.fromkeys((start, root)):
        pending = deque([str(top)])
        while pending:
            with suppress(OSError), os.scandir(pending.popleft()) as listing:
                for child in listing:
                    if child.is_dir(follow_symlinks=False) and child.path != str(start):
                        yield child
                        if child.name not in _UNSEARCHED:
                            pending.append(child.path)
