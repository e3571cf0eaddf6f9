"""Locks across processes. The system drops them when the holder dies, so none goes stale."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import Refusal

WAIT_SECONDS = 60.0
_held: set[str] = set()


class Busy(Refusal):
    """Another process kept the lock for the whole wait."""


if sys.platform == "win32":
    import hashlib
    import msvcrt
    import tempfile

    def _open(folder: str) -> int:
        # Windows cannot lock a folder. The stand-in lives where git does not look.
        name = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:32]
        path = os.path.join(tempfile.gettempdir(), f"learnings-{name}.lock")
        return os.open(path, os.O_RDWR | os.O_CREAT)

    def _take(handle: int) -> None:
        msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _open(folder: str) -> int:
        return os.open(folder, os.O_RDONLY)

    def _take(handle: int) -> None:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(*files: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Lock the folders that really hold `files`, creating them if needed. Re-entrant."""
    folders = sorted({os.path.dirname(os.path.realpath(file)) for file in files} - _held)
    handles = []
    try:
        for folder in folders:
            try:
                os.makedirs(folder, exist_ok=True)
                handles.append(_open(folder))
                _wait_for(handles[-1], folder, time.monotonic() + wait)
            except OSError as error:
                raise Refusal(f"{folder}: not saved: {error.strerror}. Tell the user.") from error
        _held.update(folders)
        yield
    finally:
        _held.difference_update(folders)
        for handle in handles:
            os.close(handle)


def _wait_for(handle: int, folder: str, deadline: float) -> None:
    while True:
        try:
            return _take(handle)
        except (BlockingIOError, PermissionError) as error:
            if time.monotonic() >= deadline:
                raise Busy(f"{folder}: not saved: another writer is busy; try again") from error
            time.sleep(0.01)
