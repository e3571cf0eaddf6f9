"""The one way in which lessons, marks and decisions are written."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from ..base import files
from ..base.errors import Refusal
from ..base.locks import locked
from ..skills.home import LOCAL, LOCAL_MARKS, MARKS, SHARED_FILES, Home, leads_astray
from .changes import Changes
from .memory import Memory, read


@contextmanager
def exclusive(*homes: Home, roles: Sequence[str] = ()) -> Iterator[list[Memory]]:
    """Each home's memory as it is now, with other writers kept out until the block ends.

    `roles` are the files that will be written, if not all may be.
    """
    paths = []
    for home in homes:
        paths.append(home.store / files.STAGING)
        paths += [_checked(role, home.file(role)) for role in roles or SHARED_FILES]
        if not roles:
            paths += [_checked(role, path) for role, path in home.stored() if role == LOCAL]
    if len(homes) > 100 and sys.platform != "win32":  # each lock is an open file
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed + 3 * len(homes), most))
    with locked(*paths):
        yield [read(home) for home in homes]


@contextmanager
def opened(home: Home, *, write: bool, roles: Sequence[str] = ()) -> Iterator[Memory]:
    """One home's memory, as `exclusive` gives it. For a preview, no lock is taken."""
    with exclusive(home, roles=roles) if write else nullcontext([read(home)]) as [memory]:
        yield memory


def write(*changes: Changes) -> list[Path]:
    """Make every change, or none. Return the shared files that this created."""
    contents: dict[Path, bytes | None] = {}
    for change in changes:
        rendered = change.render()
        for path in rendered:
            is_mark = path.parent.name.lower() in (MARKS, LOCAL_MARKS)
            if is_mark and (path.parent.is_symlink() or path.is_symlink()):
                raise Refusal(f"{path}: marks are never written through a link; remove it")
        if rendered:
            change.memory.home.claim_store()
        contents.update(rendered)
    created = [path for path in contents if path.name in SHARED_FILES and not path.exists()]
    if len(contents) == 1 and (data := next(iter(contents.values()))) is not None:
        files.write_bytes(next(iter(contents)), data)
    elif contents:
        from . import journal

        journal.commit(contents, [change.memory.home.store for change in changes])
    return created


def require_skill(home: Home) -> None:
    """Refuse a folder that is neither a skill, nor the `project` or `personal` home."""
    if not home.takes_lessons:
        raise Refusal(
            f"{os.path.abspath(home.folder)}: this is not a skill: it has no SKILL.md. "
            "Name the skill's folder, `project` or `personal`."
        )


def _checked(role: str, path: Path) -> Path:
    if leads_astray(role, path):
        raise Refusal(f"{path}: links to something other than a home's {role}; remove the link")
    return path
