"""Rewrite a learnings file in the canonical form, keeping every word and guessing nothing."""

from __future__ import annotations

from typing import NamedTuple

from ..base.errors import Finding
from ..redaction import clean
from . import editing
from .entry import Entry, render, split_date, split_trailing_date
from .file import LessonFile, is_plain, parse


class Tidied(NamedTuple):
    text: str
    renamed: list[tuple[str, str]]  # ids that masking changed
    left: list[Finding]  # what only a person can settle


def tidy(file: LessonFile, section: str | None = None) -> Tidied:
    """`section` is where entries under no known heading go."""
    editing.refuse_if_conflicted(file)
    file = _if_whole(file, parse(file.path, _with_canonical_entries(file)))
    file = _if_whole(file, _with_repeats_joined(_rehoused(file, section) if section else file))
    left = [
        Finding(file.path, entry.line, "no-section", "under no known section; pass --section NAME")
        for entry in file.entries
        if entry.section is None
    ]
    return masked(file)._replace(left=sorted(file.problems + left))


def _if_whole(before: LessonFile, after: LessonFile) -> LessonFile:
    """A step is dropped if a lesson would read differently, as next to an open comment."""
    old, new = (sorted(entry.id for entry in file.entries) for file in (before, after))
    return after if old == new else before


def masked(file: LessonFile) -> Tidied:
    """The file with its secrets replaced, and nothing else changed."""
    after = parse(file.path, clean(file.document.text))
    pairs = zip(file.entries, after.entries)
    return Tidied(after.document.text, [(a.id, b.id) for a, b in pairs if a.id != b.id], [])


def _with_canonical_entries(file: LessonFile) -> str:
    lines = list(file.document.lines)
    for entry in reversed(file.entries):
        original = lines[entry.line - 1 : entry.end]
        if not entry.date:  # left indented, it would nest under a neighbour that was rewritten
            lines[entry.line - 1 : entry.end] = editing.outdented(original)
        elif not entry.canonical:
            ending = original[-1][len(original[-1].rstrip("\r\n")) :]
            new = file.document.newline.join(_canonical(file, entry)) + ending
            reread = parse(file.path, new).entries
            if [again.id for again in reread] == [entry.id]:
                lines[entry.line - 1 : entry.end] = [new]
    return file.document.bom + "".join(lines)


def _canonical(file: LessonFile, entry: Entry) -> list[str]:
    first, *rest = file.lines_of(entry.line - 1, entry.end)
    if is_plain(file, entry.line - 1, entry.end):
        first, rest = " ".join([first, *rest]), []
    content = " ".join(first.lstrip()[1:].split())
    spelled, body = split_date(content)
    if not spelled:
        spelled, body = split_trailing_date(content)
    return [render(entry.date, body).rstrip(), *rest]


def _rehoused(file: LessonFile, section: str) -> LessonFile:
    homeless = [entry for entry in file.entries if entry.section is None and entry.canonical]
    lines = [line for entry in homeless for line in file.lines_of(entry.line - 1, entry.end)]
    if not lines:
        return file
    file = editing.add(parse(file.path, editing.remove(file, homeless)), section, lines, "Lessons")
    # A heading that was only a date has given it to its entries. Any other keeps its words.
    emptied = {entry.place for entry in homeless} - {block.place.title for block in file.blocks}
    spans = [
        (i, i + 1)
        for i, p in file.places.items()
        if p.date and p.title == p.date and p.title in emptied
    ]
    return parse(file.path, editing.remove_spans(file, spans))


def _with_repeats_joined(file: LessonFile) -> LessonFile:
    """Bring the entries under a repeated section heading up to the first, and drop it if bare."""
    first: dict[str, int] = {}
    for number, title in file.section_headings():
        if first.setdefault(title, number) == number:
            continue
        end = min(
            (other for other in file.places if other > number), default=len(file.document.lines)
        )
        blocks = [block for block in file.blocks if number < block.start < end]
        entries = [entry for entry in file.entries if number < entry.line <= end]
        nested = end in file.places and file.places[end].level > file.places[number].level
        if len(blocks) == len(entries) and not nested and all(e.canonical for e in entries):
            lines = [line for e in entries for line in file.lines_of(e.line - 1, e.end)]
            file = parse(file.path, editing.remove_spans(file, [(number, end)]))
            return _with_repeats_joined(editing.add(file, title, lines, "") if lines else file)
    return file
