"""The one way in which lessons, marks and decisions are written."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from ..base import files
from ..base.errors import Refusal
from ..base.locks import locked
from ..skills.home import LESSON_FILES, LOCAL, LOCAL_MARKS, MANIFEST, MARKS, RAW, REVIEWS, Home
from .changes import Changes
from .lesson_file import parse
from .memory import Memory, read, role_of


@contextmanager
def exclusive(
    *homes: Home, roles: Sequence[str] = (), only: Iterable[str] | None = None
) -> Iterator[list[Memory]]:
    """Each skill's memory as it is now, with other writers kept out until the block ends.

    `roles` are the files that will be written, if not all may be. `only` is ignored.
    """
    paths = []
    for home in homes:
        paths.append(home.store / files.STAGING)
        for role in roles or (*LESSON_FILES, REVIEWS):
            path = _checked(home, role)
            if roles or role != LOCAL or path.exists():
                paths.append(path)
    if len(homes) > 100 and sys.platform != "win32":  # each lock is an open file
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed + 3 * len(homes), most))
    with locked(*paths):
        yield [read(home) for home in homes]


@contextmanager
def opened(home: Home, *, write: bool) -> Iterator[Memory]:
    """For a verb that may only preview, and then takes no lock."""
    with exclusive(home) if write else nullcontext([read(home)]) as [memory]:
        yield memory


def write(*changes: Changes) -> None:
    """Make every change, or none."""
    contents: dict[Path, bytes | None] = {}
    for one in changes:
        rendered = one.render()
        for role in (MARKS, LOCAL_MARKS):
            folder = one.memory.home.file(role)
            for path in (path for path in rendered if path.parent == folder):
                if folder.is_symlink() or path.is_symlink():
                    raise Refusal(f"{path}: marks are never written through a link; remove it")
        contents.update(rendered)
    if len(contents) == 1 and (data := next(iter(contents.values()))) is not None:
        files.write_bytes(next(iter(contents)), data)
    elif contents:
        from . import journal

        journal.commit(contents, [one.memory.home.store for one in changes])


def require_skill(home: Home) -> None:
    """Refuse a folder that is neither a skill, nor the `project` or `personal` home."""
    if not home.takes_lessons:
        raise Refusal(
            f"{os.path.abspath(home.folder)}: this is not a skill: it has no {MANIFEST}. "
            "Name the skill's folder, `project` or `personal`."
        )


def _checked(home: Home, role: str) -> Path:
    """Someone else's skill could link its files to any of yours, or to one in another role."""
    path = home.file(role)
    if not path.is_symlink():
        return path
    target = Path(os.path.realpath(path))
    if role_of(target.name) != role:
        raise Refusal(f"{path}: links to a file that is not named like {role}; remove the link")
    if role in (RAW, LOCAL) and not Home.at(target.parent).takes_lessons:
        file = parse(target, files.read(target))
        if not file.section_headings() and not any(entry.date for entry in file.entries):
            raise Refusal(f"{path}: links to a file that holds no lessons; remove the link")
    return path
