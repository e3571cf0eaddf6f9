"""Where saves can wait. The hook looks at the end of every turn, so this imports little.

Git is not asked to list the outboxes: it looks neither into a submodule nor outside a
repository, and it is hardly quicker once it has to enter the folders that it ignores.
"""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base import locations, paths

FOLDER = ".learnings-outbox"
UNSEARCHED = frozenset({".git", "node_modules", "__pycache__", ".venv"})  # no save is held in these
_SECONDS, _SECONDS_FROM_A_ROOT = 1, 0.05  # for the hook, which Codex gives 3 in all


def queue() -> Path:
    return locations.agents() / "learnings-queue"


@paths.remembered
def in_workspaces(*starts: Path) -> list[Path]:
    """Every outbox below these folders or in their repositories, and at another worktree's top."""
    roots = list(dict.fromkeys(filter(None, map(paths.root_of, starts))))
    found = _search([*starts, *roots], float("inf"))
    for root in roots:
        found += _search(_worktrees(root), 0)
    return list(dict.fromkeys(found))


def _worktrees(root: Path) -> list[Path]:
    """The clone's work trees, if it has several. Removing one would take its outbox along."""
    from ..base import git

    if os.path.isfile(root / ".git") or os.path.isdir(root / ".git/worktrees"):
        with suppress(git.GitError):
            return git.worktrees(root)
    return []


def of_run(start: Path, cwd: Path) -> list[Path]:
    """The outboxes that a run may have filled. A sandbox lets it write only below its start.

    One that starts at a repository's root saves there, unless it enters another repository.
    """
    is_root = paths.root_of(start) == Path(paths.real(start))
    return _search([start, cwd], _SECONDS_FROM_A_ROOT if is_root else _SECONDS)


def _search(starts: Sequence[Path], seconds: float) -> list[Path]:
    """The outboxes of the starts and their roots; then, while time lasts, those below them."""
    deadline = time.monotonic() + seconds
    tops = [Path(paths.real(start)) for start in starts]
    found = [folder / FOLDER for top in tops for folder in (top, paths.root_of(top) or top)]
    users_home = Path(paths.real(locations.home()))  # all of which is no workspace
    searched = {str(top) for top in tops if not users_home.is_relative_to(top)}
    pending = deque(sorted(searched))
    while pending and time.monotonic() < deadline:
        with suppress(OSError), os.scandir(pending.popleft()) as listing:
            for child in listing:
                if child.name == FOLDER:
                    found.append(Path(child))
                elif child.is_dir(follow_symlinks=False):
                    if child.name not in UNSEARCHED and child.path not in searched:
                        pending.append(child.path)
    return [box for box in dict.fromkeys(found) if os.path.isdir(box) and not os.path.islink(box)]
