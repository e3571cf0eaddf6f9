"""The record of reviews: one JSON object a decision, only ever appended."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import files, jsonl
from ..base.errors import Finding

SCHEMA_VERSION = 1
APPROVE = "approve"  # `entries` became the consolidated lesson `lesson`
REJECT = "reject"  # `entries` are not worth keeping
RETIRE = "retire"  # `lesson` left the consolidated file; `text` keeps it
DISMISS = "dismiss"  # the proposal of `kind` about `entries` needs nothing more
QUESTION = "question"  # the conflict between `entries` is kept as the open question `lesson`
RENAME = "rename"  # masking a secret changed the id `entries[0]` to `lesson`
_ACTIONS = (APPROVE, REJECT, RETIRE, DISMISS, QUESTION, RENAME)


class Decision(NamedTuple):
    action: str
    kind: str
    entries: tuple[str, ...]
    lesson: str = ""
    text: str = ""


def load(path: Path) -> tuple[list[Decision], list[Finding]]:
    records, problems = jsonl.parse(path, files.read(path))
    decisions = []
    for line, record in records:
        entries = record.get("entries")
        if record.get("schema_version") != SCHEMA_VERSION:
            message = "a decision in a format that this release does not know; update the toolkit"
            problems.append(Finding(path, line, "bad-decision", message))
        elif record.get("action") not in _ACTIONS or not isinstance(entries, list):
            problems.append(Finding(path, line, "bad-decision", "not a decision; mend the line"))
        else:
            kind, lesson, text = (str(record.get(key, "")) for key in ("kind", "lesson", "text"))
            decisions.append(
                Decision(record["action"], kind, tuple(map(str, entries)), lesson, text)
            )
    return decisions, problems


def record(path: Path, decisions: Iterable[Decision], today: date) -> None:
    stamp = {"schema_version": SCHEMA_VERSION, "date": str(today)}
    fields = ({key: value for key, value in one._asdict().items() if value} for one in decisions)
    jsonl.append(path, ({**stamp, **one} for one in fields))
