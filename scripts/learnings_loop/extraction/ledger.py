"""Ideas for skills, staged in .ai/state/LEARNINGS.md until they earn a skill."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import dates, files, lookup, markdown, paths
from ..base.errors import Finding, LoopError, Refusal
from ..redaction import clean
from ..storage import wording

PATH = ".ai/state/LEARNINGS.md"
FIELDS = {
    "context": "Task Context",
    "outcome": "What Worked or Failed",
    "evidence": "Evidence",
    "seen": "Times Seen",
    "lesson": "Possible Reusable Lesson",
    "confidence": "Confidence",
    "action": "Action",
    "destination": "Candidate Destination",
    "result": "Result After Reuse",
}
CONFIDENCES = ("LOW", "MEDIUM", "HIGH")
STAGED, PROMOTED = "STAGED", "PROMOTED"
ACTIONS = (STAGED, PROMOTED, "REJECTED")
_KEYS = {label.lower(): key for key, label in FIELDS.items()}
_FIELD = r"([-*+ ]*([A-Za-z ]+?)\**:\**)[ \t]*(.*)"  # the whole label, its words, and the value
_TITLE = rf"\[?({dates.PATTERN})?[\]\s:—–-]*(.*)"
_UNCLOSED = "a fence or comment never closes; close it"


class Idea(NamedTuple):
    name: str
    date: str
    values: dict[str, str]
    lines: dict[str, int]  # where each field is, counted from 0
    end: int  # after its last line of text


def locate(given: str | None = None) -> Path:
    return Path(given) if given else paths.project_root() / PATH


def parse(path: Path, text: str) -> tuple[list[Idea], list[Finding]]:
    """The ideas in the ledger's `text`, and a finding for each entry that cannot be read."""
    document = markdown.scan(text)
    ideas, problems = [], []
    starts = [
        number
        for number, heading in document.headings.items()
        if heading.level <= 2 or re.match(dates.PATTERN, heading.title)
    ]
    for start, end in zip(starts, [*starts[1:], len(document.lines)]):
        values, lines, last = _fields(document, start, end)
        title = re.fullmatch(_TITLE, document.headings[start].title)
        day, name = title.groups("") if title else ("", "")
        if name and ("lesson" in values or "context" in values):
            ideas.append(Idea(name, day, values, lines, last))
        elif values or day:
            message = "an entry with no name or no lesson; skipped"
            problems.append(Finding(path, start + 1, "damaged", message))
    if document.unclosed is not None:
        problems.append(Finding(path, document.unclosed + 1, "unclosed", _UNCLOSED))
    return ideas, problems


def _fields(
    document: markdown.Document, start: int, end: int
) -> tuple[dict[str, str], dict[str, int], int]:
    """The fields below the heading at `start`: their values, their lines, and where they end."""
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    key, last = None, start + 1  # the field that is being read, and the line after it
    for number in range(start + 1, end):
        line, is_text = document.lines[number].strip(), document.kinds[number] == markdown.TEXT
        match = re.fullmatch(_FIELD, line) if is_text else None
        if match and match[2].lower() in _KEYS:
            key = _KEYS[match[2].lower()]
            values[key], lines[key], last = match[3], number, number + 1
        elif key and is_text and not match:  # the value goes on
            values[key], last = f"{values[key]} {line}".strip(), number + 1
        elif key and (line or values[key]):  # a blank line ends a value only once it has begun
            key = None
    return values, lines, last


def find(path: Path, text: str, name: str) -> Idea:
    return lookup.find(
        name,
        parse(path, text)[0],
        lambda idea: idea.name,
        noun="entries",
        hint="see `learnings ledger list`",
        label=lambda idea: f"{idea.date} {idea.name}",
    )


def _value(text: str) -> str:
    return clean(wording.one_line(text)) if text else ""


def add(path: Path, name: str, values: Mapping[str, str], today: date) -> None:
    """Stage a new idea at the end of the ledger. A name that is there already is refused."""
    values = {**values, "action": STAGED}
    lines = [f"{label}: {_value(values.get(key, ''))}".rstrip() for key, label in FIELDS.items()]

    def with_entry(text: str) -> str:
        if any(idea.name.lower() == name for idea in parse(path, text)[0]):
            raise Refusal(f"{name} is staged already; use `learnings ledger mark {name} --seen N`")
        if markdown.scan(text).unclosed is not None:  # it would hide the new entry
            raise Refusal(f"{path}: {_UNCLOSED}")
        entry = ["", f"## {today} {name}", *lines]
        return markdown.add_lines(text or "# Skill candidates\n", entry)

    files.edit(path, with_entry)


def mark(path: Path, name: str, values: Mapping[str, str]) -> None:
    """Set fields of one entry. Every other line, known or not, stays."""

    def with_fields(text: str) -> str:
        for key, value in values.items():
            text = _with_field(markdown.scan(text), find(path, text, name), key, value)
        return text

    if not values:
        raise LoopError("say what to record, such as --action, --destination, --result or --seen")
    find(path, files.read(path), name)  # so that a wrong name creates no folder
    files.edit(path, with_fields)


def _with_field(document: markdown.Document, idea: Idea, key: str, value: str) -> str:
    """The ledger's text with one field set. Results and evidence add to what is there."""
    number = idea.lines.get(key)
    field = re.fullmatch(_FIELD, document.lines[number].strip()) if number else None
    if not number or not field:
        return document.splice(idea.end, idea.end, [f"{FIELDS[key]}: {_value(value)}"])
    label, _, old = field.groups()
    if key in ("result", "evidence") and old not in ("", value):
        label = f"{label} {old};"
    return document.splice(number, number + 1, [f"{label} {_value(value)}"])
