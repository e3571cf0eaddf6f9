"""The hook's own files in ~/.agents/hooks. Every event that may be ours imports this."""

from __future__ import annotations

import time
from pathlib import Path

from ..base import locations

LAUNCHER = "learnings_capture.py"
SETTINGS = "learnings-capture.json"
STATE = "learnings-capture.state.json"
LOG = "learnings-capture.log"
CANDIDATES = "learning-candidates.jsonl"
RUNS = "learnings-runs"  # a folder, with the record of each run
SEEN = "learnings-seen"  # a folder, with a file that each client's events touch
PRIVATE = 0o600
_TIME = "%Y-%m-%dT%H:%M:%SZ"


def path(name: str) -> Path:
    return locations.agents() / "hooks" / name


def now() -> str:
    return time.strftime(_TIME, time.gmtime())


def note_seen(client: str) -> None:
    folder = path(SEEN)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / client).touch()
    except OSError:
        pass  # a home that cannot be written still gets its lessons


def last_seen(client: str) -> str | None:
    """When the client last ran the hook or the plugin, if it ever has."""
    file = path(SEEN) / client
    return time.strftime(_TIME, time.gmtime(file.stat().st_mtime)) if file.exists() else None
