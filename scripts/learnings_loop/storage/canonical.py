"""Rewrite a learnings file in the canonical form, keeping every word and guessing nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ..base import files
from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..base.text import squeezed
from ..skills.home import ARCHIVE
from . import editing, sections
from .blocks import places_in_use
from .entry import Entry, Tags, render, split_any_date
from .lesson_file import LessonFile, is_plain, parse
from .wording import shown_lines

Renamed = list[tuple[Entry, Entry]]


class Tidied(NamedTuple):
    file: LessonFile
    renamed: Renamed  # entries whose text changed, as they were and as they are


def tidy(file: LessonFile, section: str | None = None, unwanted: Iterable[Entry] = ()) -> Tidied:
    """The file without `unwanted`. `section` is where entries under no known section go."""
    editing.refuse_if_conflicted(file)
    file = _without(file, unwanted)
    after = _reread(
        file, shown_lines(file.document.text.removeprefix(files.BOM)), file.document.bom
    )
    if len(after.entries) != len(file.entries):
        raise Refusal(f"{file.path}: hidden characters change which lines are lessons; remove them")
    renamed = [(old, new) for old, new in zip(file.entries, after.entries) if old.body != new.body]
    file = after
    if file.role != ARCHIVE:  # it keeps entries as they were written
        file = _if_whole(file, _reread(file, _with_canonical_entries(file)))
        if section:
            file = _rehoused(file, section, renamed)
        file = _if_whole(file, _with_repeats_joined(file))
    return Tidied(_without(file, _copies(file)), renamed)


def with_tags(file: LessonFile, tags: Mapping[int, Tags]) -> LessonFile:
    """The file with a new `(id …, seen …)` tag on the entries that start at those lines."""
    lines = list(file.document.lines)
    wanted = [entry for entry in file.entries if entry.line in tags]
    for entry in wanted:
        last = lines[entry.end - 1]
        words = re.sub(r"(?i) \(seen [^()]*\)$", "", last.rstrip())
        tagged = words + str(tags[entry.line]) + last[len(last.rstrip()) :]
        bullet = "".join([*lines[entry.line - 1 : entry.end - 1], tagged])
        again = parse(file.path, bullet.lstrip(), file.role).entries
        if [(new.text, new.tags.id) for new in again] == [(entry.text, tags[entry.line].id)]:
            lines[entry.end - 1] = tagged
    return _reread(file, "".join(lines), file.document.bom)


def _copies(file: LessonFile) -> Iterator[Entry]:
    """The entries that repeat an earlier one of their section, byte for byte."""
    seen = set()
    for entry in file.entries:
        written = entry.identity, entry.section, tuple(file.lines_of(entry.line - 1, entry.end))
        if written in seen:
            yield entry
        seen.add(written)


def _reread(file: LessonFile, text: str, bom: str = "") -> LessonFile:
    return file if bom + text == file.document.text else parse(file.path, bom + text, file.role)


def _identities(entries: Iterable[Entry]) -> Counter[object]:
    return Counter(entry.identity for entry in entries)


def _if_whole(before: LessonFile, after: LessonFile) -> LessonFile:
    """`after`, unless a lesson would read differently in it, as next to an open comment."""
    return after if _identities(before.entries) == _identities(after.entries) else before


def _without(file: LessonFile, entries: Iterable[Entry]) -> LessonFile:
    gone = list(entries)
    if not gone:
        return file
    after = _reread(file, editing.remove(file, [(entry.line - 1, entry.end) for entry in gone]))
    return after if _identities(after.entries + gone) == _identities(file.entries) else file


def _with_canonical_entries(file: LessonFile) -> str:
    lines = list(file.document.lines)
    for entry in reversed(file.entries):  # from the end, so that the line numbers still hold
        original = lines[entry.line - 1 : entry.end]
        if not entry.date:  # left indented, it would nest under a neighbour that was rewritten
            lines[entry.line - 1 : entry.end] = editing.outdented(original)
        elif not entry.canonical:
            ending = original[-1][len(original[-1].rstrip("\r\n")) :]
            new = file.document.newline.join(_canonical(file, entry)) + ending
            if [again.body for again in parse(file.path, new).entries] == [entry.body]:
                lines[entry.line - 1 : entry.end] = [new]
    return file.document.bom + "".join(lines)


def _canonical(file: LessonFile, entry: Entry) -> list[str]:
    """The entry's lines as `- [DATE] text`, unwrapped."""
    first, *rest = file.lines_of(entry.line - 1, entry.end)
    if is_plain(file, entry.line - 1, entry.end):
        first, rest = " ".join([first, *rest]), []
    content = squeezed(first.lstrip()[1:])
    _, body = split_any_date(content)
    return [render(entry.date, body).rstrip(), *rest]


def _rehoused(file: LessonFile, section: str, renamed: Renamed) -> LessonFile:
    """The file with each entry under a section. One that leaves a heading takes its words."""
    homeless = [entry for entry in file.entries if entry.section is None and entry.canonical]
    added: dict[editing.Titles, list[list[str]]] = {}
    moved: Renamed = []
    for entry in homeless:
        first, *rest = file.lines_of(entry.line - 1, entry.end)
        if entry.heading:
            first = render(entry.date, f"{entry.heading}: {first[15:]}")
        added.setdefault((sections.suggested(entry.heading, section),), []).append([first, *rest])
        moved += [(entry, new) for new in parse(file.path, "\n".join([first, *rest])).entries]
    rest_of = _without(file, homeless)
    emptied = places_in_use(file.blocks) - places_in_use(rest_of.blocks) - {()}
    spans = [(i, i + 1) for i, place in rest_of.places.items() if place.titles in emptied]
    after = _reread(file, editing.insert(_reread(file, editing.remove(rest_of, spans)), added))
    expected = _identities(file.entries) - _identities(homeless)
    expected += _identities(new for _, new in moved)
    if len(moved) != len(homeless) or _identities(after.entries) != expected:
        return file
    renamed += moved
    return after


def _with_repeats_joined(file: LessonFile) -> LessonFile:
    """Bring what is under a repeated section heading up to the first, and drop the repeat."""
    starts = [*file.places, len(file.document.lines)]
    ends = dict(zip(starts, starts[1:]))
    blocks = {block.start: block for block in file.blocks}
    first: dict[str, int] = {}
    spans = []
    added: dict[editing.Titles, list[list[str]]] = {}
    for number, title in file.section_headings():
        end = ends[number]
        nested = end in file.places and file.places[end].level > file.places[number].level
        if first.setdefault(title, number) != number and not nested:
            spans.append((number, end))
            for block in filter(None, map(blocks.get, range(number, end))):
                lines = editing.outdented(file.lines_of(block.start, block.end))
                added.setdefault((title,), []).append(lines)
    if not spans:
        return file
    return _reread(file, editing.insert(_reread(file, editing.remove(file, spans)), added))
