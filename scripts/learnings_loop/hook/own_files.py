"""The hook's own files in ~/.agents/hooks: its settings, its counters and its log."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base import files, jsonl, locations
from ..base.jsonl import Record, field
from ..base.locks import locked
from ..base.records import NamedTuple

LAUNCHER = "learnings_capture.py"
SETTINGS = "learnings-capture.json"
STATE = "learnings-capture.state.json"
LOG = "learnings-capture.log"
CANDIDATES = "learning-candidates.jsonl"
RUNS = "learnings-runs"  # a folder, with the record of each run
SEEN = "learnings-seen"  # a folder, with a file that each client's events touch
PRIVATE = 0o600
_TIME = "%Y-%m-%dT%H:%M:%SZ"
_LOG_LINES = 100


def path(name: str) -> Path:
    return locations.agents() / "hooks" / name


def now() -> str:
    return time.strftime(_TIME, time.gmtime())


def load(name: str) -> Record:
    return jsonl.loads(files.read(path(name)).removeprefix(files.BOM)) or {}


class Options(NamedTuple):
    """They live in our own file: a changed command would cost Codex's trust in the hook."""

    reflect: bool
    recall: bool
    codex: bool | None  # None until a person says: it is then registered if it is there
    allow: bool  # consent for the hook to file the saves that wait
    prior_rules: list[str]  # those that the user had before `--allow`: not ours to remove
    has_exclusions: bool  # 0.2.0's `--allow` took commands out of the sandbox, and they still are


def options() -> Options:
    saved = load(SETTINGS)
    allow, codex = field(saved, "allow"), saved.get("codex")
    prior_rules = allow.get("prior_rules")
    return Options(
        reflect=bool(saved.get("reflect")),
        # Version 1 stored `false` by default, so that was nobody's choice.
        recall=saved.get("recall") is not False or saved.get("schema_version", 1) == 1,
        codex=codex if isinstance(codex, bool) else None,
        # Version 2's consent let agents save unasked anywhere, which covers what the hook files.
        allow=bool(allow),
        prior_rules=prior_rules if isinstance(prior_rules, list) else [],
        has_exclusions="command" in allow,
    )


def render(chosen: Options) -> str:
    """The text of the settings file."""
    saved = {
        "schema_version": 3,
        "toolkit": str(locations.package().parent),
        "reflect": chosen.reflect,
        "recall": chosen.recall,
        "codex": chosen.codex,
        "allow": {"prior_rules": chosen.prior_rules} if chosen.allow else None,
    }
    return json.dumps(saved, indent=2) + "\n"


def note_seen(client: str) -> None:
    with suppress(OSError):  # a home that cannot be written still gets its lessons
        path(SEEN).mkdir(parents=True, exist_ok=True)
        (path(SEEN) / client).touch()


def last_seen(client: str) -> str | None:
    """When the client last ran the hook or the plugin, if it ever has."""
    file = path(SEEN) / client
    return time.strftime(_TIME, time.gmtime(file.stat().st_mtime)) if file.exists() else None


@contextmanager
def updating() -> Iterator[Record]:
    """The counters, saved when the block ends."""
    with locked(path(STATE)):
        counters = load(STATE)
        yield counters
        files.write(path(STATE), json.dumps(counters) + "\n", PRIVATE)


def log(message: str) -> None:
    from ..redaction import clean

    line = f"{now()} {' '.join(clean(message[:4000]).split())[:400]}\n"
    line = line.encode(errors="replace").decode()
    files.edit(path(LOG), lambda text: "".join(text.splitlines(True)[-_LOG_LINES:]) + line, PRIVATE)


def last_error() -> str | None:
    return next(reversed(files.read(path(LOG)).splitlines()), None)
