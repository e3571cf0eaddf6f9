"""The hook's own files in ~/.agents/hooks: its settings, its counters and its log."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..base import files, jsonl, locations
from ..base.jsonl import Record, field, string
from ..base.locks import locked

LAUNCHER = "learnings_capture.py"
SETTINGS = "learnings-capture.json"
STATE = "learnings-capture.state.json"
LOG = "learnings-capture.log"
CANDIDATES = "learning-candidates.jsonl"
PRIVATE = 0o600
_LOG_LINES = 100


def path(name: str) -> Path:
    return locations.agents() / "hooks" / name


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def load(name: str) -> Record:
    return jsonl.loads(files.read(path(name)).removeprefix(files.BOM)) or {}


class Options(NamedTuple):
    """They live in our own file: a changed command would cost Codex's trust in the hook."""

    reflect: bool
    recall: bool
    codex: bool | None  # None until a person says: it is then registered if it is there
    allowed: str  # the command that `--allow` made rules for
    prior_rules: list[str]  # those that the user had already, which are not ours to remove


def options() -> Options:
    saved = load(SETTINGS)
    allow, codex = field(saved, "allow"), saved.get("codex")
    prior = allow.get("prior_rules")
    return Options(
        reflect=bool(saved.get("reflect")),
        # Version 1 stored `false` by default, so that was nobody's choice.
        recall=saved.get("recall") is not False or saved.get("schema_version", 1) == 1,
        codex=codex if isinstance(codex, bool) else None,
        allowed=string(allow, "command"),
        prior_rules=prior if isinstance(prior, list) else [],
    )


def spelled(chosen: Options) -> str:
    allow = {"command": chosen.allowed, "prior_rules": chosen.prior_rules}
    saved = {
        "schema_version": 2,
        "toolkit": str(locations.package().parent),
        "reflect": chosen.reflect,
        "recall": chosen.recall,
        "codex": chosen.codex,
        "allow": allow if chosen.allowed else None,
    }
    return json.dumps(saved, indent=2) + "\n"


@contextmanager
def updating() -> Iterator[Record]:
    """The counters, saved when the block ends."""
    with locked(path(STATE)):
        state = load(STATE)
        yield state
        files.write(path(STATE), json.dumps(state) + "\n", PRIVATE)


def log(message: str) -> None:
    from ..redaction import clean

    line = f"{now()} {' '.join(clean(message[:4000]).split())[:400]}\n"
    line = line.encode(errors="replace").decode()
    files.edit(path(LOG), lambda text: "".join(text.splitlines(True)[-_LOG_LINES:]) + line, PRIVATE)


def last_error() -> str | None:
    return next(reversed(files.read(path(LOG)).splitlines()), None)
