"""The expected failures. `cli` prints them and turns them into exit codes."""

from __future__ import annotations

import errno
from pathlib import Path

from .records import NamedTuple
from .text import visible


class LoopError(Exception):
    """Input that cannot be used. The message gives the cause and the next step."""

    exit_code = 2


class Refusal(LoopError):
    """A request that was understood and declined, with nothing written."""

    exit_code = 1


class Denied(Refusal):
    """A write that a sandbox or a file's permissions do not allow. Nothing was changed."""


def not_saved(path: Path | str, error: OSError) -> Refusal:
    """The refusal for a write that failed and changed nothing."""
    is_denied = isinstance(error, PermissionError) or error.errno == errno.EROFS
    return (Denied if is_denied else Refusal)(
        f"{path}: not saved: {error.strerror}. Nothing was changed. "
        "Tell the user, and do not work around a guard."
    )


class Finding(NamedTuple):
    """Something to tell a person about one line, while the rest of the work goes on."""

    file: Path
    line: int
    code: str
    message: str

    def __str__(self) -> str:
        return visible(f"{self.file}:{self.line}: {self.message}", mark="\ufffd")


class UnreadableFile(LoopError):
    """A file that cannot be read as text. Commands over many files report it and go on."""

    def __init__(self, file: Path, line: int, message: str) -> None:
        self.finding = Finding(file, line, "unreadable", message)
        super().__init__(str(self.finding))
