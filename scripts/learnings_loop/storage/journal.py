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
from ..base.records import NamedTuple

# The journal lies in the first folder of a change. Each other folder has a pointer to that one.
_JOURNAL, _POINTER = "journal", "pointer"
# A draft is named after its target, behind one of these. One that drops a file is empty.
_PUT, _DROP = "put.", "drop."


class _Step(NamedTuple):
    target: Path
    checksum: bytes  # of the target as it was when the change was prepared


def commit(contents: Mapping[Path, bytes | None], homes: Iterable[Path]) -> None:
    """Write each file, or delete it for None. `homes` are the folders that readers will check.

    List a file that gains a lesson before the one that loses it: if someone edits a file between
    a kill and the next command, the steps that are left are dropped.
    """
    targets = {
        _in_real_folder(path) if data is None else _real(path): data
        for path, data in contents.items()
    }
    folders = list(dict.fromkeys([*(path.parent for path in targets), *map(_real, homes)]))
    with locked(*(folder / STAGING for folder in folders)):
        _prepare(targets, folders)
        with suppress(OSError):  # the change counts now, so it is worth a second try
            _roll_forward(folders[0])
            return
        try:
            _roll_forward(folders[0])
        except OSError as error:
            raise Refusal(
                f"{folders[0]}: saved, but not yet in place: {error.strerror}. "
                "Mend that, and the next command finishes the change."
            ) from error


def finish(home: Path) -> bool:
    """Complete a change that was cut short and return True, or clear one that never counted."""
    if not os.path.isdir(home / STAGING) or os.path.islink(home / STAGING):
        return False
    home = _real(home)
    pointer = files.read_bytes(home / STAGING / _POINTER)  # none, if this is the first folder
    first = _real(home / os.fsdecode(pointer))
    others = [step.target.parent for step in _steps(first)]
    staged = [folder for folder in (home, first, *others) if os.path.isdir(folder / STAGING)]
    with locked(*(folder / STAGING for folder in staged)):
        was_cut_short = (first / STAGING / _JOURNAL).exists()
        if was_cut_short:
            _roll_forward(first)
        if not (home / STAGING / _JOURNAL).exists():
            files.unstage(home)
    return was_cut_short


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _in_real_folder(path: Path) -> Path:
    """The path with its folder resolved. If the file itself is a link, that is not followed."""
    return _real(path.parent) / path.name


def _checksum(path: Path) -> bytes:
    return b"%d" % zlib.crc32(files.read_bytes(path))


def _prepare(contents: Mapping[Path, bytes | None], folders: list[Path]) -> None:
    """Write the drafts and the pointers, and then the journal; or leave none of them."""
    first = folders[0]
    target = first  # what is being written, for the message if that fails
    fields = []  # of the journal: each path, followed by its checksum
    try:
        for folder in folders:
            files.unstage(folder)
        for target, data in contents.items():
            action = _DROP if data is None else _PUT
            files.stage(target, action + target.name, data or b"")
            fields += [_relative(target, first), _checksum(target)]
        for target in folders[1:]:
            files.stage(target / _POINTER, _POINTER, _relative(first, target))
            fields += [_relative(target / _POINTER, first), b""]
        draft = files.stage(first / _JOURNAL, "draft", b"\0".join(fields))
        files.rename(draft, first / STAGING / _JOURNAL)
    except BaseException as error:
        for folder in folders:
            files.unstage(folder)
        if isinstance(error, OSError):
            raise not_saved(target, error) from error
        raise


def _relative(path: Path, folder: Path) -> bytes:
    """The way from `folder` to `path`, so that a journal survives its repository being moved."""
    return os.fsencode(os.path.relpath(path, folder) if path.drive == folder.drive else path)


def _steps(first: Path) -> list[_Step]:
    fields = files.read_bytes(first / STAGING / _JOURNAL).split(b"\0")
    return [
        _Step(_in_real_folder(first / os.fsdecode(name)), checksum)
        for name, checksum in zip(fields[0::2], fields[1::2])
    ]


def _draft_of(target: Path) -> Path | None:
    """The draft that still waits beside `target`, if that is a file which a journal may change."""
    is_ours = target.name.lower().startswith("learnings") or target.parent.suffix == ".marks"
    staging = target.parent / STAGING
    if not is_ours or staging.is_symlink():
        return None
    drafts = (staging / (action + target.name) for action in (_PUT, _DROP))
    return next((draft for draft in drafts if draft.is_file() and not draft.is_symlink()), None)


def _roll_forward(first: Path) -> None:
    """Take the steps that are left, unless one of their files has changed. Then clear up."""
    steps = _steps(first)
    left = [(step, draft) for step in steps if (draft := _draft_of(step.target))]
    if all(_checksum(step.target) == step.checksum for step, _ in left):
        for step, draft in left:
            if draft.name.startswith(_PUT):
                files.rename(draft, step.target)
            else:
                step.target.unlink(missing_ok=True)
                draft.unlink()
    (first / STAGING / _JOURNAL).unlink()
    for folder in {first, *(step.target.parent for step in steps)}:
        files.unstage(folder)
