"""Take a home's own learnings.md apart: what stays, what moves, and what becomes new entries."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from ...base import markdown
from ...base.errors import Refusal
from ...model.lesson import Lessons
from ...skills.home import RAW
from ...storage import editing, sections
from ...storage.entry import Entry, render, split_date, split_trailing_date
from ...storage.lesson_file import UNREAD, LessonFile, parse
from ...storage.wording import shown, shown_lines
from .. import tidy
from . import vocabulary
from .sources import Found, Reader
from .wording import Draft


class Conversion:
    """Lines are given by their numbers, counted from 1."""

    def __init__(self, file: LessonFile, lessons: Lessons, reader: Reader) -> None:
        if file.path != lessons.memory.home.file(RAW):
            raise Refusal(f"{file.path}: this home has it already; only {RAW} can be converted")
        editing.refuse_if_damaged(file)
        self.file, lines = file, file.document.lines
        self.top = next((at for at, place in file.places.items() if place.titles), len(lines))
        has_preamble = all(p.line > self.top for p in file.problems if p.code == UNREAD)
        self.kept = {  # the filter's rules, and a preamble
            at + 1
            for start, end, place, is_bullet in file.blocks
            if place.section == sections.FILTER
            or (has_preamble and end <= self.top and not is_bullet)
            for at in range(start, end)
        }
        hidden = self.kept | _lines(e for e in file.entries if self._is_lesson(e, lessons))
        text = "".join("\n" if n in hidden else line for n, line in enumerate(lines, 1))
        bullets = hidden | _lines(file.entries) | self._headings(file.entries)
        bullets |= {n for n, line in enumerate(lines, 1) if not line.strip()}
        starts = {entry.line for entry in file.entries} - hidden
        self.found = [  # a bullet that is a lesson by itself is an entry already
            found
            for found in reader.read(file.path, text)
            if not _lines([found]) <= bullets or len(_lines([found]) & starts) > 1
        ]
        taken = _lines(found for found in self.found if not found.reason) - hidden
        self.dissolved = [entry for entry in file.entries if entry.line in taken]  # only fields
        entries = [entry for entry in file.entries if entry.line not in taken]
        self.staying = [entry for entry in entries if _is_in_place(entry)]
        self.found += [_moving(entry) for entry in entries if not _is_in_place(entry)]

    def _is_lesson(self, entry: Entry, lessons: Lessons) -> bool:
        """Tell whether a bullet has its own date or a tag, or was marked or decided on."""
        content = self.file.document.lines[entry.line - 1].strip()[1:].strip()
        lesson = lessons.by_key.get(entry.key)
        if not lesson or split_date(content)[0] or split_trailing_date(content)[0]:
            return True
        evidence = (
            lesson.decisions,
            lesson.helped,
            lesson.wrong,
            lesson.same_as,
            lesson.challenges,
        )
        return entry.text != entry.body or any(evidence)

    def _headings(self, entries: Iterable[Entry]) -> set[int]:
        """The lines of the file's title, of its sections' headings and of those above `entries`."""
        used = {(), *(entry.place[:depth] for entry in entries for depth in range(1, 7))}
        places = self.file.places.items()
        starts = {at + 1 for at, p in places if p.titles in used or p.titles == (p.section,)}
        return starts | {n + 1 for n in starts if "#" not in self.file.document.lines[n - 1]}

    def redated(self, entry: Entry, day: date) -> list[str]:
        """An entry's own lines under a date, so that its words and its tags stay as they are."""
        first, *rest = editing.outdented(self.file.lines_of(entry.line - 1, entry.end))
        first = first if entry.date else render(day, first[1:].lstrip())
        file = tidy.tidy(parse(entry.file, "\n".join([f"## {day}", first, *rest]))).file
        if [again.canonical for again in file.entries] == [True] and not file.problems:
            return file.lines_of(1, len(file.document.lines))
        return [shown(render(day, entry.body))]

    def remainder(self, written: list[str]) -> tidy.Tidied:
        """The file without what has moved. A line with a word that `written` lacks is fenced."""
        file, known = self.file, {"date", *vocabulary.words(" ".join(written))}
        stay = self.kept | _lines(self.staying) | self._headings(self.staying)
        lines = markdown.split_lines(shown_lines("".join(file.document.lines)))
        gone = {
            n: line.rstrip() for n, line in enumerate(lines, 1) if line.strip() and n not in stay
        }
        known.update(word for word in vocabulary.words(" ".join(lines)) if word.isdigit())
        skipped = _lines(found for found in self.found if found.reason)
        left = [gone[n] for n in gone if n in skipped or set(vocabulary.words(gone[n])) - known]
        after = parse(file.path, editing.remove(file, [(n - 1, n) for n in gone]))
        fence = "`" * max([3, *(line.count("`") + 1 for line in left)])
        block = ["", f"{fence}text not imported", *left, fence, ""] if left else []
        if not after.section_headings():
            block += [line for name in sections.ALL for line in ("", f"## {name}")]
        top = next((at for at, p in after.places.items() if p.titles), len(after.document.lines))
        after = parse(file.path, after.document.splice(top, top, block))
        if [e.identity for e in after.entries] != [e.identity for e in self.staying]:
            raise Refusal(
                f"{file.path}: an entry would not read the same afterwards; run tidy first"
            )
        return tidy.tidy(after)


def _lines(spans: Iterable[Entry | Found]) -> set[int]:
    return {number for span in spans for number in range(span.line, span.end + 1)}


def _is_in_place(entry: Entry) -> bool:
    is_simple = entry.canonical or entry.line == entry.end
    return bool(entry.date and is_simple and entry.place and sections.of_heading(entry.place[0]))


def _moving(entry: Entry) -> Found:
    section, says_no_more = vocabulary.section(entry.heading)
    says_no_more = says_no_more and not vocabulary.reverses(entry.heading)
    above = [] if says_no_more or vocabulary.is_generic(entry.heading) else [shown(entry.heading)]
    draft = Draft((), entry.date, entry.section or section, "", above)
    return Found(entry.file, entry.line, entry.end, "", [draft], entry)
