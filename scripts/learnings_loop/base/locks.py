"""Locks across processes. The system drops them when the holder dies, so none goes stale."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .errors import Refusal, not_saved

WAIT_SECONDS = 60.0
_held: set[str] = set()  # the folders that this process has locked


if sys.platform == "win32":
    import _winapi
    import zlib

    def _try_lock(folder: str, stack: ExitStack) -> bool:
        # Windows cannot lock a folder, and a lock file would need a place that every writer
        # agrees on. A pipe's name is the same for the whole machine, and has one first owner.
        path = os.fsencode(os.path.normcase(folder))
        name = rf"\\.\pipe\learnings-{zlib.crc32(path):08x}{zlib.adler32(path):08x}"
        mode = _winapi.PIPE_ACCESS_INBOUND | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
        try:
            pipe = _winapi.CreateNamedPipe(name, mode, 0, 1, 0, 0, 0, _winapi.NULL)
        except OSError as error:
            if isinstance(error, PermissionError) or error.winerror == _winapi.ERROR_PIPE_BUSY:
                return False
            raise
        stack.callback(_winapi.CloseHandle, pipe)
        return True

else:
    import fcntl

    def _try_lock(folder: str, stack: ExitStack) -> bool:
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(handle)
            if isinstance(error, (BlockingIOError, PermissionError)):
                return False
            raise
        stack.callback(os.close, handle)
        return True


@contextmanager
def locked(*files: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Lock the folders that really hold `files`. One that this process has locked is skipped.

    A missing folder is created, unless only a link names it: that could be planted.
    """
    folders = {file: os.path.dirname(os.path.realpath(file)) for file in files}
    creatable = {folder for file, folder in folders.items() if not os.path.islink(file)}
    with ExitStack() as stack:
        for folder in sorted(set(folders.values()) - _held):  # in one order, against deadlock
            try:
                if folder in creatable:
                    os.makedirs(folder, exist_ok=True)
                _wait_for(folder, stack, wait)
            except OSError as error:
                raise not_saved(folder, error) from error
            _held.add(folder)
            stack.callback(_held.discard, folder)
        yield


def _wait_for(folder: str, stack: ExitStack, seconds: float) -> None:
    """Take the folder's lock, which is released when `stack` closes."""
    deadline = time.monotonic() + seconds
    while not _try_lock(folder, stack):
        if time.monotonic() >= deadline:
            raise Refusal(f"{folder}: not saved: another writer is busy; try again")
        time.sleep(0.01)
