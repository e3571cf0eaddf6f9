"""Read text within a limit, and replace a file so that it is always whole, old or new."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .errors import Refusal, UnreadableFile
from .locks import locked

MEGABYTE = 1024 * 1024
MAX_BYTES = 8 * MEGABYTE
BOM = "\ufeff"
STAGING = ".learnings-staging"


def read(path: Path, limit: int = MAX_BYTES) -> str:
    """Return the text with its BOM and line ends as stored. A missing file is empty."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile(path, 1, "this is not a regular file; name a file or move it away")
        if status.st_size > limit:
            raise UnreadableFile(path, 1, f"larger than the {limit // MEGABYTE} MB limit; split it")
        return decode(path, path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UnreadableFile(path, 1, f"cannot be read: {error.strerror}") from error


def decode(path: Path, data: bytes) -> str:
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(path, line, "not valid UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UnreadableFile(path, line, "holds a NUL byte, as UTF-16 does; save the file as UTF-8")
    return text


def edit(
    path: Path, change: Callable[[str], str], mode: int | None = None, limit: int = MAX_BYTES
) -> bool:
    """Apply `change` to the current text under the lock. Tell whether the file changed."""
    with locked(path):
        before = read(path, limit)
        after = change(before)
        if after != before:
            write(path, after, mode, limit)
        return after != before


def write(path: Path, text: str, mode: int | None = None, limit: int = MAX_BYTES) -> None:
    """Replace the content, keeping links, owner and mode. `mode` applies to a new file."""
    target = Path(os.path.realpath(path))
    data = text.encode("utf-8")
    if len(data) > limit:
        raise Refusal(
            f"{path}: not saved: it would pass the {limit // MEGABYTE} MB limit; split it"
        )
    with locked(target):
        try:
            old = target.stat() if target.exists() else None
            if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
                raise PermissionError(0, "the file is read-only")
            if old and old.st_nlink > 1:
                _overwrite(target, data)
            else:
                _swap(target, data, old, mode)
        except OSError as error:
            raise Refusal(
                f"{path}: not saved: {error.strerror}. The file is unchanged. "
                "Tell the user, and do not work around a guard."
            ) from error


def _swap(target: Path, data: bytes, old: os.stat_result | None, mode: int | None) -> None:
    # The folder ignores itself, so git sees nothing even if a kill leaves it behind.
    # Its name is fixed: the lock keeps writers apart, and the next one clears it.
    staging = target.parent / STAGING
    ignore, draft = staging / ".gitignore", staging / "draft"
    if staging.is_symlink():
        staging.unlink()
    try:
        staging.mkdir(exist_ok=True)
        for leftover in (draft, ignore):
            leftover.unlink(missing_ok=True)
        ignore.write_bytes(b"*\n")
        with open(draft, "xb") as out:
            if old or mode is not None:
                draft.chmod(stat.S_IMODE(old.st_mode) if old else mode or 0)
            if old and sys.platform != "win32":
                with suppress(PermissionError):  # only root may give a file away
                    os.chown(draft, old.st_uid, old.st_gid)
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        _rename(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
            ignore.unlink(missing_ok=True)
            staging.rmdir()


if sys.platform == "win32":

    def _rename(draft: Path, target: Path) -> None:
        import time

        for _ in range(40):  # Windows refuses while a reader has the file open
            with suppress(PermissionError):
                return os.replace(draft, target)
            time.sleep(0.05)
        return os.replace(draft, target)

else:

    def _rename(draft: Path, target: Path) -> None:
        os.replace(draft, target)
        with suppress(OSError):  # the rename stands even where a folder cannot be synced
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def _overwrite(target: Path, data: bytes) -> None:
    """A rename would part a hard-linked file from its other names, so write in place."""
    with open(target, "r+b", buffering=0) as out:
        before = out.read()
        out.seek(0)
        try:
            if out.write(data) != len(data):
                raise OSError(0, "the disk is full or the file is at its size limit")
        except OSError:
            out.seek(0)
            out.write(before)
            out.truncate(len(before))
            raise
        out.truncate(len(data))
        os.fsync(out.fileno())
