"""Add a line to the routing log, or change the end of one. No other byte moves."""

import os
from collections.abc import Callable
from datetime import date
from pathlib import Path

from ..base import files, git, lookup, markdown
from ..base.errors import LoopError, Refusal
from ..storage import wording
from . import log


def add(path: Path, kind: str, subject: str, text: str, today: date, day: date) -> log.Incident:
    """Log an incident that happened on `day`. A line that would not read back is refused."""
    subject, text = wording.prepare(subject).text, wording.prepare(text).text
    key = f"{day} {kind} {subject}"
    line = f"- {key} — {text}"
    try:
        incident = log.parse_line(line, 0, today)
    except ValueError as error:
        raise Refusal(str(error)) from error
    if incident is None or incident.key != key:
        raise Refusal("the subject ends at the first dash or arrow; write it without one")
    if incident.has_note or incident.deferred:
        raise Refusal("the text would read as a fix note or deferral; reword it")

    def with_line(before: str) -> str:
        for other in log.parse(path, before, today).incidents:
            if lookup.normal(other.key) == lookup.normal(key):
                raise Refusal(f"{path}:{other.line}: {key} is logged already; use another subject")
        return markdown.add_lines(before or "# Routing log\n\n", [line])

    _edit(path, with_line)
    return incident


def defer(path: Path, part: str, today: date) -> log.Incident:
    incident = log.find(log.read(path, today), part)
    if incident.closed:
        raise Refusal(f"{incident.key} is closed, so nothing waits for a decision")
    if not incident.deferred:  # a second deferral would hide how long it has waited
        note = f" {{deferred: user-decision {today}}}"
        _change(path, incident.key, today, lambda line: log.without_deferral(line) + note)
    return incident


def mark(path: Path, key: str, commit: str, result: str, today: date) -> None:
    """End an incident's line with its fix and result. Our earlier note goes; a person's stays."""
    note = f" → fix {commit[: git.SHORT]} → result {result}"

    def with_note(line: str) -> str:
        line = log.without_deferral(line)
        incident = log.parse_line(line, 0, today)
        our_results = (log.PENDING, log.PASSED, log.FAILED)
        if incident and incident.fix and (incident.closed or incident.result in our_results):
            line = log.without_last_note(line)
        return line + note

    _change(path, key, today, with_note)


def _change(path: Path, key: str, today: date, change: Callable[[str], str]) -> None:
    def with_change(text: str) -> str:
        index = log.find(log.parse(path, text, today), key).line - 1
        document = markdown.scan(text)
        body = document.lines[index].rstrip("\r\n")
        document.lines[index] = change(body) + document.lines[index].removeprefix(body)
        return document.text

    _edit(path, with_change)


def _edit(path: Path, change: Callable[[str], str]) -> None:
    if path.is_symlink() and not os.path.realpath(path).lower().endswith(".md"):
        raise LoopError(f"{path}: links to a file that is not Markdown; remove the link")
    files.edit(path, change, limit=log.MAX_BYTES)
