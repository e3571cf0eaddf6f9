"""Read text within a limit, and replace a file so that it is always whole, old or new."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .errors import UnreadableFile, not_saved
from .locks import locked

MEGABYTE = 1024 * 1024
MAX_BYTES = 8 * MEGABYTE
BOM = "\ufeff"
STAGING = ".learnings-staging"  # beside a file, for the draft that will replace it


def read(path: Path, limit: int = MAX_BYTES) -> str:
    """Return the text with its BOM and line ends as stored. A missing file is empty."""
    return decode(path, read_bytes(path, limit))


def read_if_possible(path: Path) -> str:
    """The text of another program's file, without a BOM, or "" if it cannot be read."""
    with suppress(UnreadableFile):
        return read(path).removeprefix(BOM)
    return ""


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The content of a regular file of at most `limit` bytes. A missing file is empty."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile(path, 1, "this is not a regular file; name a file or move it away")
        if status.st_size > limit:
            raise UnreadableFile(path, 1, f"larger than the {limit // MEGABYTE} MB limit; split it")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise UnreadableFile(path, 1, f"cannot be read: {error.strerror}") from error


def decode(path: Path, data: bytes) -> str:
    """`data` as UTF-8 text, or an error that names the line of `path` which is not."""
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
    """Replace the content, keeping symbolic links, owner and mode. `mode` is for a new file."""
    write_bytes(path, text.encode("utf-8"), mode, limit)


def write_bytes(path: Path, data: bytes, mode: int | None = None, limit: int = MAX_BYTES) -> None:
    # A rename parts a hard-linked file from its other names, but no kill can tear it.
    target = Path(os.path.realpath(path))
    with locked(target):
        try:
            rename(stage(target, "draft", data, mode, limit), target)
        except OSError as error:
            raise not_saved(path, error) from error
        finally:
            unstage(target.parent, "draft")


def stage(
    target: Path, name: str, data: bytes, mode: int | None = None, limit: int = MAX_BYTES
) -> Path:
    """Write what will replace `target` to a draft beside it. The caller holds the lock."""
    if len(data) > limit:
        raise OSError(0, f"it would pass the {limit // MEGABYTE} MB limit, so split it")
    old = target.stat() if target.exists() else None
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(0, "the file is read-only")
    if old:
        mode = stat.S_IMODE(old.st_mode)
    draft = _staging_folder(target.parent) / name
    draft.unlink(missing_ok=True)
    with open(draft, "xb") as out:
        if mode is not None:
            draft.chmod(mode)
        if old and sys.platform != "win32":
            with suppress(PermissionError):  # only root may give a file away
                os.chown(draft, old.st_uid, old.st_gid)
        if data:
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
    return draft


def _staging_folder(folder: Path) -> Path:
    """Make the folder for drafts. It ignores itself, so git sees nothing that a kill leaves."""
    staging = folder / STAGING
    if staging.is_symlink():
        staging.unlink()
    staging.mkdir(exist_ok=True)
    (staging / ".gitignore").unlink(missing_ok=True)  # it could be a link too
    with open(staging / ".gitignore", "xb") as out:
        out.write(b"*\n")
    return staging


def unstage(folder: Path, prefix: str = "") -> None:
    """Remove the drafts whose names start with `prefix`, and their folder once it is empty."""
    staging = folder / STAGING
    with suppress(OSError):
        if staging.is_symlink():
            return
        names = set(os.listdir(staging)) - {".gitignore"}
        for name in names:
            if name.startswith(prefix):
                (staging / name).unlink()
        if all(name.startswith(prefix) for name in names):
            (staging / ".gitignore").unlink(missing_ok=True)
            staging.rmdir()


if sys.platform == "win32":

    def rename(draft: Path, target: Path) -> None:
        import time

        for _ in range(40):  # Windows refuses while a reader has the file open
            with suppress(PermissionError):
                os.replace(draft, target)
                return
            time.sleep(0.05)
        os.replace(draft, target)

else:

    def rename(draft: Path, target: Path) -> None:
        os.replace(draft, target)
        with suppress(OSError):  # the rename stands even where a folder cannot be synced
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
