"""Change several files so that a kill or a full disk leaves them all old or all new.

Every draft is written first, beside its file. Then a journal lists them, and from that moment
the change counts: whoever next opens one of the folders renames what is left.

A journal can be planted. So it can only move a draft that already lies beside its target, and
only onto a learnings file or a mark.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import Refusal, not_saved
from ..base.files import STAGING
from ..base.locks import locked

_JOURNAL, _POINTER = "journal", "pointer"
_PUT, _DROP = "put.", "drop."


def commit(contents: Mapping[Path, bytes | None], homes: Iterable[Path]) -> None:
    """Write each file, or delete it for None. `homes` are the folders that readers will check.

    List a file that gains a lesson before the one that loses it: if someone edits a file between
    a kill and the next command, the steps that are left are dropped.
    """
    steps = {_real(path, follow=data is not None): data for path, data in contents.items()}
    folders = list(dict.fromkeys([*(p.parent for p in steps), *map(_real, homes)]))
    with locked(*(folder / STAGING for folder in folders)):
        _prepare(steps, folders)
        with suppress(OSError):
            return _roll_forward(folders[0])
        try:
            return _roll_forward(folders[0])
        except OSError as error:
            raise Refusal(
                f"{folders[0]}: saved, but not yet in place: {error.strerror}. "
                "Mend that, and the next command finishes the change."
            ) from error


def finish(home: Path) -> bool:
    """Complete a change that was cut short, and say so; or clear away one that never counted."""
    if not os.path.isdir(home / STAGING) or os.path.islink(home / STAGING):
        return False
    home = _real(home)
    first = _real(home / os.fsdecode(files.read_bytes(home / STAGING / _POINTER)))
    others = [target.parent for target, _ in _steps(first)]
    staged = [folder for folder in (home, first, *others) if os.path.isdir(folder / STAGING)]
    with locked(*(folder / STAGING for folder in staged)):
        if was_cut_short := (first / STAGING / _JOURNAL).exists():
            _roll_forward(first)
        if not (home / STAGING / _JOURNAL).exists():
            files.unstage(home)
    return was_cut_short


def _real(path: Path, *, follow: bool = True) -> Path:
    return Path(os.path.realpath(path)) if follow else _real(path.parent) / path.name


def _checksum(path: Path) -> bytes:
    return b"%d" % zlib.crc32(files.read_bytes(path))


def _prepare(steps: Mapping[Path, bytes | None], folders: list[Path]) -> None:
    first = target = folders[0]
    fields = []
    try:
        for folder in folders:
            files.unstage(folder)
        for target, data in steps.items():
            files.stage(target, (_DROP if data is None else _PUT) + target.name, data or b"")
            fields += [os.fsencode(_between(first, target)), _checksum(target)]
        for target in folders[1:]:
            files.stage(target / _POINTER, _POINTER, os.fsencode(_between(target, first)))
            fields += [os.fsencode(_between(first, target / _POINTER)), b""]
        draft = files.stage(first / _JOURNAL, "draft", b"\0".join(fields))
        files.rename(draft, first / STAGING / _JOURNAL)
    except BaseException as error:
        for folder in folders:
            files.unstage(folder)
        if isinstance(error, OSError):
            raise not_saved(target, error) from error
        raise


def _between(folder: Path, path: Path) -> str:
    """Relative, so that a journal survives its repository being moved or copied."""
    return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)


def _steps(first: Path) -> list[tuple[Path, bytes]]:
    fields = files.read_bytes(first / STAGING / _JOURNAL).split(b"\0")
    return [
        (_real(first / os.fsdecode(name), follow=False), checksum)
        for name, checksum in zip(fields[0::2], fields[1::2])
    ]


def _roll_forward(first: Path) -> None:
    steps = _steps(first)
    left = [
        (draft, target, checksum)
        for target, checksum in steps
        if target.name.lower().startswith("learnings") or target.parent.suffix == ".marks"
        if not os.path.islink(target.parent / STAGING)
        for draft in (target.parent / STAGING / (kind + target.name) for kind in (_PUT, _DROP))
        if draft.is_file() and not draft.is_symlink()
    ]
    if all(_checksum(target) == checksum for _, target, checksum in left):
        for draft, target, _ in left:
            if draft.name.startswith(_PUT):
                files.rename(draft, target)
            else:
                target.unlink(missing_ok=True)
                draft.unlink()
    (first / STAGING / _JOURNAL).unlink()
    for folder in {first, *(target.parent for target, _ in steps)}:
        files.unstage(folder)
