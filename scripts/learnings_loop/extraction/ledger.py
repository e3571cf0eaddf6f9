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
from ..skills import names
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
STAGED, PROMOTED, REJECTED = "STAGED", "PROMOTED", "REJECTED"
_KEYS = {label.lower(): key for key, label in FIELDS.items()}
_FIELD = r"([-*+ ]*([A-Za-z ]+?)\**:\**)[ \t]*(.*)"


class Idea(NamedTuple):
    name: str
    date: str
    values: dict[str, str]
    lines: dict[str, int]  # where each field is, counted from 0
    line: int
    end: int  # after its last line of text


def locate(given: str | None = None) -> Path:
    return Path(given) if given else paths.project_root() / PATH


def parse(path: Path, text: str) -> tuple[list[Idea], list[Finding]]:
    document = markdown.scan(text)
    found, problems = [], []
    starts = [
        at
        for at, heading in document.headings.items()
        if heading.level <= 2 or re.match(dates.PATTERN, heading.title)
    ]
    for start, end in zip(starts, [*starts[1:], len(document.lines)]):
        values, lines, last = _fields(document, start, end)
        title = re.fullmatch(
            rf"\[?({dates.PATTERN})?[\]\s:—–-]*(.*)", document.headings[start].title
        )
        if title and title[2] and values.keys() & {"lesson", "context"}:
            found.append(Idea(title[2], title[1] or "", values, lines, start + 1, last))
        elif values or (title and title[1]):
            problems.append(
                Finding(path, start + 1, "damaged", "an entry with no name or no lesson; skipped")
            )
    if document.unclosed is not None:
        problems.append(
            Finding(
                path, document.unclosed + 1, "unclosed", "a fence or comment never closes; close it"
            )
        )
    return found, problems


def _fields(
    document: markdown.Document, start: int, end: int
) -> tuple[dict[str, str], dict[str, int], int]:
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    key, last = None, start + 1
    for at in range(start + 1, end):
        line = document.lines[at].strip()
        match = re.fullmatch(_FIELD, line) if document.kinds[at] == markdown.TEXT else None
        if match and match[2].lower() in _KEYS:
            key = _KEYS[match[2].lower()]
            values[key], lines[key] = match[3], at
        elif key and not match and document.kinds[at] == markdown.TEXT:  # the value goes on
            values[key] = f"{values[key]} {line}".strip()
        else:
            key = key if not line and key and not values[key] else None
        last = at + 1 if key and line else last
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


def name_for(given: str, values: Mapping[str, str]) -> str:
    name = names.slug(clean(given))
    if not name or "lesson" not in values:
        raise LoopError("a candidate needs a NAME made of words, and a --lesson")
    return name


def _value(text: str) -> str:
    return clean(wording.one_line(text)) if text else ""


def add(path: Path, name: str, values: Mapping[str, str], today: date) -> None:
    values = {**values, "action": STAGED}
    lines = [f"{label}: {_value(values.get(key, ''))}".rstrip() for key, label in FIELDS.items()]

    def with_entry(text: str) -> str:
        if any(one.name.lower() == name for one in parse(path, text)[0]):
            raise Refusal(
                f"{name} is staged already; recount with `learnings ledger mark {name} --seen N`"
            )
        text = markdown.add_lines(
            text or "# Skill candidates\n", ["", f"## {today} {name}", *lines]
        )
        if not any(one.name == name for one in parse(path, text)[0]):
            raise Refusal(
                f"{path}: a fence or comment never closes, and would hide the entry; close it"
            )
        return text

    files.edit(path, with_entry)


def mark(path: Path, name: str, values: Mapping[str, str]) -> None:
    """Set fields of one entry. Every other line, known or not, stays."""

    def with_fields(text: str) -> str:
        for key, value in values.items():
            entry, document = find(path, text, name), markdown.scan(text)
            at = entry.lines.get(key)
            old = re.fullmatch(_FIELD, document.lines[at].strip()) if at is not None else None
            if at is None or old is None:
                text = document.splice(entry.end, entry.end, [f"{FIELDS[key]}: {_value(value)}"])
            else:
                earlier = (
                    f"{old[3]}; "
                    if key in ("result", "evidence") and old[3] not in ("", value)
                    else ""
                )
                text = document.splice(at, at + 1, [f"{old[1]} {earlier}{_value(value)}"])
        return text

    if not values:
        raise LoopError("say what to record, such as --action, --destination, --result or --seen")
    find(path, files.read(path), name)
    files.edit(path, with_fields)
