"""The hook's counters and its log, which `hook --status` shows."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..base import files, jsonl
from ..base.errors import LoopError
from ..base.jsonl import Record
from ..base.locks import locked
from ..base.text import squeezed
from .own_files import LOG, PRIVATE, STATE, now, path

_LOG_LINES = 100


def counters() -> Record:
    return jsonl.loads(files.read(path(STATE)).removeprefix(files.BOM)) or {}


@contextmanager
def updating() -> Iterator[Record]:
    """The counters, saved when the block ends."""
    with locked(path(STATE)):
        current = counters()
        yield current
        files.write(path(STATE), json.dumps(current) + "\n", PRIVATE)


def log(message: str) -> None:
    from ..redaction import clean

    line = f"{now()} {squeezed(clean(message[:4000]))[:400]}\n"
    line = line.encode(errors="replace").decode()
    files.edit(path(LOG), lambda text: "".join(text.splitlines(True)[-_LOG_LINES:]) + line, PRIVATE)


def log_failure(error: Exception) -> None:
    """Of an unexpected error only the type is kept, since its message could quote the run."""
    is_expected = isinstance(error, (LoopError, OSError))
    log(str(error) if is_expected else f"the hook failed: {type(error).__name__}")


def last_error() -> str | None:
    return next(reversed(files.read(path(LOG)).splitlines()), None)
