"""Take a skill's own learnings.md apart: what stays, what moves, and what becomes new entries."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from ...base import markdown
from ...base.errors import Refusal
from ...base.markdown import CODE, COMMENT, HEADING
from ...model.lesson import Lessons
from ...storage import editing, sections
from ...storage.entry import Entry, render, split_date, split_trailing_date
from ...storage.lesson_file import UNREAD, Block, LessonFile, parse
from ...storage.wording import shown_lines
from .. import tidy
from . import cues, dating
from .outline import RULE
from .sources import Found, Skipped, Sources
from .units import IDLE, TEMPLATE, Unit

LEFT_OVER = "text not imported"  # the label of the fence that keeps it


class Conversion(NamedTuple):
    """Lines are given by their numbers, counted from 1."""

    file: LessonFile
    staying: list[Entry]  # dated, and under a section
    moving: list[Entry]  # entries that lack one or the other
    dissolved: list[Entry]  # bullets that were only fields, templates or a log of work
    taken: set[int]  # the lines of the new lessons
    skipped: set[int]


def take_apart(file: LessonFile, lessons: Lessons, sources: Sources) -> Conversion:
    """Add to `sources` the lessons that the file holds in other shapes than a bullet."""
    editing.refuse_if_damaged(file)
    if _layout(parse(file.path, shown_lines(file.document.text))) != _layout(file):
        raise Refusal(f"{file.path}: hidden characters change its lines; the audit finds them")
    for problem in file.problems:
        if problem.code == UNREAD and problem.line in _filter_lines(file):
            raise Refusal(str(problem))  # only a person can tell a rule from a lesson there
    sure = {e.line for e in file.entries if _has_own_date(file, e) or _is_named(e, lessons)}
    hidden = _lines(e for e in file.entries if e.line in sure) | _filter_lines(file)
    unread = (problem.line for problem in file.problems if problem.code == UNREAD)
    if file.section_headings() and all(line > _top(file) for line in unread):
        hidden |= _spanned(b for b in file.blocks if not b.is_bullet and not b.place.titles)
    text = "".join("\n" if n in hidden else line for n, line in enumerate(file.document.lines, 1))
    found, skipped = len(sources.found), len(sources.skipped)
    sources.add(file.path, text)
    starts, needed = {entry.line for entry in file.entries}, _headings(file, file.entries)
    sources.found[found:] = [one for one in sources.found[found:] if _is_new(one, starts, needed)]
    taken = _lines(one.unit for one in sources.found[found:]) - hidden
    reasons = {n: one.reason for one in sources.skipped[skipped:] for n in _lines([one])}
    result = Conversion(file, [], [], [], taken, {n for n in reasons if reasons[n] != IDLE})
    for entry in file.entries:
        reason = reasons.get(entry.line)
        is_no_lesson = reason == TEMPLATE or (reason and not entry.section)
        if entry.line not in sure and (is_no_lesson or not taken.isdisjoint(_lines([entry]))):
            result.dissolved.append(entry)
        elif _is_in_place(entry):
            result.staying.append(entry)
        else:
            result.moving.append(entry)
    listed = result.skipped - _lines(result.staying + result.moving)
    sources.skipped[skipped:] = [one for one in sources.skipped[skipped:] if one.line in listed]
    return result


def _layout(file: LessonFile) -> object:
    spans = [(block.start, block.end) for block in file.blocks]
    return file.document.kinds, spans, [(p.line, p.code) for p in file.problems]


def _has_own_date(file: LessonFile, entry: Entry) -> bool:
    content = file.document.lines[entry.line - 1].strip()[1:].strip()
    return any(all(split(content)) for split in (split_date, split_trailing_date))


def _is_named(entry: Entry, lessons: Lessons) -> bool:
    """A decision, a mark or a link has treated it as a lesson."""
    one = lessons.by_key.get(entry.key)
    return not one or bool(
        one.decisions or one.helped or one.wrong or one.same_as or one.challenges
    )


def _is_in_place(entry: Entry) -> bool:
    is_simple = entry.canonical or entry.line == entry.end
    return bool(entry.date and is_simple and entry.place and sections.of_heading(entry.place[0]))


def _is_new(found: Found, starts: set[int], needed: set[int]) -> bool:
    """Plain bullets are entries already, and a heading with only those below it is theirs."""
    blocks = found.unit.blocks
    body = [b for b in blocks if b.kind not in (HEADING, COMMENT, RULE)]
    body = [block for block in body if block.lines[0].number not in needed]
    if not body:
        return found.unit.line not in needed
    has_fields = len(blocks) > 1 and any(block.label for block in body)
    return has_fields or not starts.issuperset(block.lines[0].number for block in body)


def _lines(spans: Iterable[Entry | Unit | Skipped]) -> set[int]:
    return {number for one in spans for number in range(one.line, one.end + 1)}


def _spanned(blocks: Iterable[Block]) -> set[int]:
    return {at + 1 for block in blocks for at in range(block.start, block.end)}


def _top(file: LessonFile) -> int:
    """How many lines come before the first heading that is not the file's title."""
    return next((at for at, place in file.places.items() if place.titles), len(file.document.lines))


def _filter_lines(file: LessonFile) -> set[int]:
    headings = {at + 1 for at, place in file.places.items() if place.section == sections.FILTER}
    return headings | _spanned(b for b in file.blocks if b.place.section == sections.FILTER)


def _headings(file: LessonFile, entries: Iterable[Entry]) -> set[int]:
    """The lines of the file's title, of its sections' headings and of those above `entries`."""
    used = {(), *(entry.place[:depth] for entry in entries for depth in range(1, 7))}
    return {
        number
        for at, place in file.places.items()
        if place.titles in used or place.titles == (place.section,)
        for number in (at + 1, at + 1 + (not file.document.lines[at].lstrip().startswith("#")))
    }


def moved(conversion: Conversion, entry: Entry, day: date) -> list[str]:
    """An entry's own lines under a date, so that its words and its tags stay as they are."""
    path = conversion.file.path
    lines = editing.outdented(conversion.file.lines_of(entry.line - 1, entry.end))
    written = markdown.scan("\n".join(lines))
    if written.unclosed is not None:
        raise Refusal(f"{path}:{entry.line}: a fence or comment never closes in this entry")
    dated = lines if entry.date else [render(day, lines[0][1:].lstrip()), *lines[1:]]
    file = tidy.tidy(parse(path, "\n".join([f"## {day}", *dated]))).file
    end = len(file.document.lines)
    if [(one.canonical, one.end) for one in file.entries] == [(True, end)] and not file.problems:
        return file.lines_of(1, end)
    comments = (f"  {line}" for line, kind in zip(lines, written.kinds) if kind == COMMENT)
    return shown_lines("\n".join([render(day, entry.body), *comments])).split("\n")


def remainder(conversion: Conversion, written: str) -> tidy.Tidied:
    """The file without what has moved. Text that `written` lacks is kept in a fence."""
    file, kinds, top = conversion.file, conversion.file.document.kinds, _top(conversion.file)
    gone = _lines(conversion.moving) | conversion.taken
    if not (gone or conversion.dissolved or _has_unread(file)):
        return tidy.tidy(file)
    remarks = {n for n, kind in enumerate(kinds[:top], 1) if kind == CODE}
    if markdown.AFTER_COMMENT not in kinds:
        remarks |= {n for n, kind in enumerate(kinds, 1) if kind == COMMENT}
    bullets = _spanned(block for block in file.blocks if block.is_bullet)
    stay = _lines(conversion.staying) | _filter_lines(file) | _headings(file, conversion.staying)
    known = {"date", *cues.words(written).split()}
    for more in ({*remarks, *range(1, top + 1)}, remarks, set()):
        after = _rebuilt(conversion, stay | (more - gone - bullets), gone, known)
        is_whole = [e.identity for e in after.entries] == [e.identity for e in conversion.staying]
        if is_whole and not _has_unread(tidy.tidy(after).file):
            break
    if not is_whole:
        raise Refusal(f"{file.path}: an entry would not read the same afterwards; run tidy first")
    return tidy.tidy(after)


def _has_unread(file: LessonFile) -> bool:
    """Tell whether the file holds anything but entries, sections and a short preamble."""
    is_unknown = any(place.titles and not place.section for place in file.places.values())
    return is_unknown or bool(file.problems)


def _rebuilt(conversion: Conversion, stay: set[int], gone: set[int], known: set[str]) -> LessonFile:
    file, left, spans = conversion.file, [], []
    lines = markdown.split_lines(shown_lines("".join(file.document.lines)))
    for number, line in enumerate(lines, 1):
        is_skipped = number in conversion.skipped
        if number in stay or not (line.strip() or is_skipped or number in gone):
            continue
        spans.append((number - 1, number))
        words = cues.words(dating.without(line, dating.find(line))).split()
        is_lost = any(word not in known for word in words if len(word) > 1 and not word.isdigit())
        if is_lost or (is_skipped and number not in gone):
            left.append(line.rstrip())
    after = parse(file.path, editing.remove(file, spans), file.role)
    if not after.section_headings():
        headings = [line for name in sections.ALL for line in ("", f"## {name}")]
        after = parse(file.path, markdown.add_lines(after.document.text, headings), file.role)
    if not any(left):
        return after
    fence = "`" * max(3, *(0 if line.strip().strip("`") else len(line) + 1 for line in left))
    at = _top(after)
    gap = [""] * (at > 0 and after.document.kinds[at - 1] != markdown.BLANK)
    block = [*gap, fence + LEFT_OVER, *left, fence, ""]
    return parse(file.path, after.document.splice(at, at, block), file.role)
