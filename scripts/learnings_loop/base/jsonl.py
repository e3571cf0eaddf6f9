"""JSON Lines files, one object a line, and the fields of objects whose shape is not certain."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping
from pathlib import Path

from . import files
from .errors import Finding
from .records import TYPE_CHECKING

if TYPE_CHECKING:  # `typing` would add a tenth to the time of each hook
    from typing import Any

Record = dict[str, "Any"]


def loads(text: str | bytes) -> Record | None:
    """The object in `text`, or None for anything else."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def field(record: Record, key: str) -> Record:
    """The object under `key`. Other tools change their formats, so any other shape is empty."""
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(record: Record, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def parse(path: Path, text: str) -> tuple[list[tuple[int, Record]], list[Finding]]:
    """The objects with their line numbers, and a finding for each line that is not one."""
    records, problems = [], []
    for number, line in enumerate(io.StringIO(text.removeprefix(files.BOM), newline=""), 1):
        if (record := loads(line)) is not None:
            records.append((number, record))
        elif line.strip():
            message = "not a JSON object; write one whole object on each line"
            problems.append(Finding(path, number, "bad-json", message))
    return records, problems


def dumps(record: Mapping[str, object]) -> str:
    return json.dumps(record, ensure_ascii=False)
