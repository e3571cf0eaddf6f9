"""The expected failures. `cli` prints them and turns them into exit codes."""

from pathlib import Path

from .records import NamedTuple
from .text import visible


class LoopError(Exception):
    """Input that cannot be used. The message gives the cause and the next step."""

    exit_code = 2


class Refusal(LoopError):
    """A request that was understood and declined, with nothing written."""

    exit_code = 1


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
