"""Rewrite a skill's files in the canonical form, keeping every word and guessing nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import date

from ..base import files
from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..model.lesson import APPROVED, Lessons
from ..skills.home import ARCHIVE, CONSOLIDATED, REVIEWS
from ..storage import editing, sections
from ..storage.changes import Changes
from ..storage.decision import RENAME, Decision
from ..storage.entry import Entry, render, split_date, split_trailing_date
from ..storage.lesson_file import LessonFile, is_plain, parse
from ..storage.wording import shown_lines

Renamed = list[tuple[Entry, Entry]]


class Tidied(NamedTuple):
    file: LessonFile
    renamed: Renamed  # entries whose text, and so whose id, changed


def plan(lessons: Lessons, today: date, section: str | None = None) -> Changes:
    """`section` is where entries under no known section go."""
    memory, changes = lessons.memory, Changes(lessons.memory)
    renamed: Renamed = []
    for file in memory.files:
        if changes.is_ours(file):  # a plugin's own files are its author's
            result = tidy(file, section, _leftovers(lessons, file))
            renamed += result.renamed
            if result.file.document.text != file.document.text:
                changes.contents[file.path] = result.file.document.text.encode()
    if memory.home.file(REVIEWS).exists():
        from ..model.forgetting import without

        def scrub(text: str) -> str:
            return shown_lines(without(lessons, lessons.forgotten, text))

        changes.scrub = scrub
        for entry in memory.kept:
            again = parse(entry.file, shown_lines(render(entry.date, entry.body))).entries
            renamed += [(entry, one) for one in again if one.body != entry.body]
    changes.decisions += renames(renamed, today)
    return changes


def renames(renamed: Renamed, today: date) -> list[Decision]:
    """Decisions that keep links and marks with their entries. Two branches write the same."""
    pairs = dict.fromkeys((old.key, new.key) for old, new in renamed if old.key != new.key)
    return [Decision(RENAME, (old,), today, 1, old + new, lesson=new) for old, new in pairs]


def _leftovers(lessons: Lessons, file: LessonFile) -> list[Entry]:
    """What a merge brought back: forgotten entries, and lines that only a decision should keep."""
    texts = "\n".join(text for d in lessons.memory.decisions for text in (d.added, *d.removed))

    def is_leftover(entry: Entry) -> bool:
        lesson = lessons.by_key.get(entry.key)
        if lesson is None:
            return True
        is_out = lesson.state != APPROVED or entry.key not in {e.key for e in lesson.wordings}
        return file.role == CONSOLIDATED and is_out and not lesson.is_split and entry.body in texts

    return [entry for entry in file.entries if is_leftover(entry)]


def tidy(file: LessonFile, section: str | None = None, unwanted: Iterable[Entry] = ()) -> Tidied:
    editing.refuse_if_conflicted(file)
    file = _without(file, unwanted)
    after = _reread(
        file, shown_lines(file.document.text.removeprefix(files.BOM)), file.document.bom
    )
    if len(after.entries) != len(file.entries):
        raise Refusal(f"{file.path}: hidden characters change which lines are lessons; remove them")
    renamed = [(old, new) for old, new in zip(file.entries, after.entries) if old.key != new.key]
    file = after
    if file.role != ARCHIVE:  # it keeps entries as they were written
        file = _if_whole(file, _reread(file, _with_canonical_entries(file)))
        if section:
            file = _rehoused(file, section, renamed)
        file = _if_whole(file, _with_repeats_joined(file))
    first: dict[object, Entry] = {}
    copies = [
        entry
        for entry in file.entries
        for lines in [tuple(file.lines_of(entry.line - 1, entry.end))]
        if first.setdefault((entry.identity, entry.section, lines), entry) is not entry
    ]
    return Tidied(_without(file, copies), renamed)


def _reread(file: LessonFile, text: str, bom: str = "") -> LessonFile:
    return file if bom + text == file.document.text else parse(file.path, bom + text, file.role)


def _identities(entries: Iterable[Entry]) -> Counter[object]:
    return Counter(entry.identity for entry in entries)


def _if_whole(before: LessonFile, after: LessonFile) -> LessonFile:
    """A step is dropped if a lesson would read differently, as next to an open comment."""
    return after if _identities(before.entries) == _identities(after.entries) else before


def _without(file: LessonFile, entries: Iterable[Entry]) -> LessonFile:
    gone = list(entries)
    if not gone:
        return file
    after = _reread(file, editing.remove(file, [(entry.line - 1, entry.end) for entry in gone]))
    return after if _identities(after.entries + gone) == _identities(file.entries) else file


def _with_canonical_entries(file: LessonFile) -> str:
    lines = list(file.document.lines)
    for entry in file.entries:
        original = lines[entry.line - 1 : entry.end]
        if not entry.date:  # left indented, it would nest under a neighbour that was rewritten
            lines[entry.line - 1 : entry.end] = editing.outdented(original)
        elif not entry.canonical:
            ending = original[-1][len(original[-1].rstrip("\r\n")) :]
            new = file.document.newline.join(_canonical(file, entry)) + ending
            if [again.id for again in parse(file.path, new).entries] == [entry.id]:
                lines[entry.line - 1 : entry.end] = [new] + [""] * (len(original) - 1)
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


def _rehoused(file: LessonFile, section: str, renamed: Renamed) -> LessonFile:
    """An entry that leaves a heading takes the heading's words with it."""
    homeless = [entry for entry in file.entries if entry.section is None and entry.canonical]
    added: dict[editing.Titles, list[list[str]]] = {}
    moved: Renamed = []
    for entry in homeless:
        first, *rest = file.lines_of(entry.line - 1, entry.end)
        if entry.heading:
            first = render(entry.date, f"{entry.heading}: {first[15:]}")
        added.setdefault((sections.suggested(entry.heading, section),), []).append([first, *rest])
        moved += [(entry, one) for one in parse(file.path, "\n".join([first, *rest])).entries]
    rest_of = _without(file, homeless)
    used = {block.place.titles[:n] for block in rest_of.blocks for n in range(7)}
    emptied = {entry.place[:n] for entry in homeless for n in range(1, 7)} - used
    spans = [(i, i + 1) for i, place in rest_of.places.items() if place.titles in emptied]
    after = _reread(file, editing.insert(_reread(file, editing.remove(rest_of, spans)), added))
    expected = _identities(file.entries) - _identities(homeless) + _identities(n for _, n in moved)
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
