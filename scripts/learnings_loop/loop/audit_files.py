"""The audit's reading of a home's files: what leaks, and what is not in the usual form."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from ..base.errors import Finding
from ..base.text import first_hidden
from ..model.lesson import Lessons
from ..redaction import redact_lines
from ..redaction.spans import PERSONAL
from ..skills.home import ARCHIVE
from ..storage import sections
from ..storage.lesson_file import LessonFile

SECRET, HIDDEN, FORGOTTEN = "secret", "hidden", "forgotten"
_BROUGHT_BACK = "a merge brought back a forgotten entry; run `learnings tidy`"
_BOILERPLATE = frozenset(f"## {name}" for name in (*sections.ALL, sections.FILTER))


def check(lessons: Lessons, today: date) -> Iterator[Finding]:
    """The findings in the lesson files, and in the texts that decisions keep."""
    memory = lessons.memory
    for file in memory.files:
        yield from _leaks(file.path, file.document.lines)
        if file.role != ARCHIVE:  # it keeps entries as they were written
            yield from (*_form(file, today), *_headings(file))
    for entry in memory.entries():
        if lessons.forgotten.has_entry(entry) and not memory.home.is_shipped(entry.file):
            yield Finding(entry.file, entry.line, FORGOTTEN, _BROUGHT_BACK)
    for path, texts in memory.quoted.items():
        for line, text in texts:
            if leak := next(_leaks(path, text.split("\n")), None):
                yield leak._replace(line=line)
            is_ours = lessons.forgotten.keys and not memory.home.is_shipped(path)
            if is_ours and not lessons.forgotten.without_lines(text):
                yield Finding(path, line, FORGOTTEN, _BROUGHT_BACK)


def _leaks(path: Path, lines: list[str]) -> Iterator[Finding]:
    """A finding for each line with a secret, and for each with a hidden character."""
    numbered = _worth_reading(lines)
    for (number, line), result in zip(numbered, redact_lines([line for _, line in numbered])):
        if result.kinds:
            kinds = ", ".join(kind.lower() for kind in result.kinds)
            message = (
                f"personal data ({kinds}); `learnings tidy` masks it. If it is a secret, rotate it"
                if PERSONAL.issuperset(result.kinds)
                else f"a secret ({kinds}); rotate it, since git keeps it, then run `learnings tidy`"
            )
            yield Finding(path, number, SECRET, message)
        if character := first_hidden(line.replace("\t", " ")):
            message = f"{character} can hide words; `learnings tidy` removes it"
            yield Finding(path, number, HIDDEN, message)


def _worth_reading(lines: list[str]) -> list[tuple[int, str]]:
    """Numbered lines. Most are blank or name a section, and a run of those is one gap."""
    numbered: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        text = line.rstrip("\r\n")
        if text and text not in _BOILERPLATE:
            numbered.append((number, text))
        elif numbered and numbered[-1][1]:
            numbered.append((number, ""))
    return numbered


def _form(file: LessonFile, today: date) -> Iterator[Finding]:
    for entry in file.entries:
        if entry.date and not entry.canonical:
            message = "off-form: not `- [YYYY-MM-DD] text` on one line; run `learnings tidy`"
            yield Finding(file.path, entry.line, "off-form", message)
        if entry.date and (entry.date - today).days > 1:
            message = f"{entry.date} is in the future; correct it"
            yield Finding(file.path, entry.line, "bad-date", message)
    if loose := [entry for entry in file.entries if not entry.place]:
        message = f"{len(loose)} under no section; `learnings tidy --section NAME` moves them"
        yield Finding(file.path, loose[0].line, "no-section", message)


def _headings(file: LessonFile) -> Iterator[Finding]:
    seen = set()
    for number, title in file.section_headings():
        if title in seen:
            message = f"repeated heading '{title}'; run `learnings tidy`"
            yield Finding(file.path, number + 1, "repeated-heading", message)
        seen.add(title)
    for number, place in file.places.items():
        if place.titles and not place.section:
            message = (
                "unknown heading; `learnings tidy --section NAME` moves its lessons, or rename it "
                f"to one of: {', '.join(sections.ALL)}"
            )
            yield Finding(file.path, number + 1, "unknown-heading", message)
