"""The hook's own files in ~/.agents/hooks: its settings, its counters and its log."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base import files, homes, jsonl
from ..base.jsonl import Record
from ..base.locks import locked
from ..redaction import clean

LAUNCHER = "learnings_capture.py"
SETTINGS = "learnings-capture.json"
STATE = "learnings-capture.state.json"
LOG = "learnings-capture.log"
CANDIDATES = "learning-candidates.jsonl"
PRIVATE = 0o600
_LOG_LINES = 100


def path(name: str) -> Path:
    return homes.agents() / "hooks" / name


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def load(name: str) -> Record:
    return jsonl.loads(files.read(path(name))) or {}


@contextmanager
def updating() -> Iterator[Record]:
    """The counters, saved when the block ends."""
    with locked(path(STATE)):
        state = load(STATE)
        yield state
        files.write(path(STATE), json.dumps(state) + "\n", PRIVATE)


def log(message: str) -> None:
    line = f"{now()} {' '.join(clean(message[:4000]).split())[:400]}\n"
    line = line.encode(errors="replace").decode()
    files.edit(path(LOG), lambda text: "".join(text.splitlines(True)[-_LOG_LINES:]) + line, PRIVATE)


def last_error() -> str | None:
    return next(reversed(files.read(path(LOG)).splitlines()), None)
