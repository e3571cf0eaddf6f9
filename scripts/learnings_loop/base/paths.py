"""Facts about folders, looked up once a command: each skill of a library asks the same."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path

from .records import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Fact = TypeVar("Fact")

_caches: list[Callable[[], None]] = []


def remembered(look_up: Callable[..., Fact]) -> Callable[..., Fact]:
    """Keep a function's answers until `forget` is called."""
    cached = cache(look_up)
    _caches.append(cached.cache_clear)
    return cached


def forget() -> None:
    for clear in _caches:
        clear()


def real(folder: Path) -> str:
    """`os.path.realpath`, for folders alone: whoever writes a file must resolve it afresh."""
    return _real(str(folder))


@remembered
def _real(folder: str) -> str:
    above, name = os.path.split(folder)
    if os.name == "nt" or not above or name in ("", ".", "..") or os.path.islink(folder):
        return os.path.realpath(folder)
    return os.path.join(_real(above), name)


def root_of(path: Path) -> Path | None:
    """The top of the work tree that really holds `path`."""
    return _root_of(real(path))


@remembered
def _root_of(folder: str) -> Path | None:
    entry = os.path.join(folder, ".git")  # a sandbox can leave an empty one, file or folder
    if os.access(entry, os.F_OK):
        if os.path.getsize(entry) if os.path.isfile(entry) else os.path.exists(f"{entry}/HEAD"):
            return Path(folder)
    return None if is_topmost(folder) else _root_of(os.path.dirname(folder))


def is_topmost(folder: Path | str) -> bool:
    """Tell whether a search upwards ends here: at the root, or where git is told to stop."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    return os.path.dirname(folder) in (str(folder), *ceilings)


def project_root() -> Path:
    """The current repository, or the working folder outside one."""
    return root_of(Path.cwd()) or Path.cwd()
