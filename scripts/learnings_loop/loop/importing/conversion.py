"""Take a home's own learnings.md apart: its entries stay, and its other text is imported."""

from collections.abc import Iterable, Iterator

from ...base.errors import Refusal
from ...base.markdown import CODE, HEADING
from ...model.lesson import Lessons
from ...storage import editing, sections
from ...storage.canonical import Renamed, Tidied, tidy
from ...storage.entry import Entry, has_date, render
from ...storage.lesson_file import MAX_LINES, LessonFile, parse
from ...storage.wording import shown_lines
from . import vocabulary
from .sources import Found, Reader


def convert(file: LessonFile, lessons: Lessons, reader: Reader) -> tuple[list[Found], Tidied]:
    """The lessons in its other text, and the file without them. Skipped text goes in a fence."""
    editing.refuse_if_damaged(file)
    cleaned = parse(file.path, shown_lines(file.document.text))
    if [block[:2] for block in cleaned.blocks] != [block[:2] for block in file.blocks]:
        raise Refusal(f"{file.path}: hidden characters change its lines; run tidy first")
    lines = dict(enumerate(cleaned.document.lines, 1))
    remarks = {*_remarks(file), *(number for number in lines if lines[number].isspace())}

    # The reader sees the headings, and whatever is neither a remark nor surely an entry.
    sure = [entry for entry in file.entries if _is_sure(entry, lines[entry.line], lessons)]
    hidden = remarks | _numbers(sure)
    text = "".join("\n" if number in hidden else lines[number] for number in lines)
    settled = hidden | _headings(file, sure)
    found = [place for place in reader.read(file.path, text) if _numbers([place]) - settled]
    taken = _numbers(place for place in found if not place.reason) - hidden

    # An entry that it did not take stays where it is, unless it lacks a date or a section.
    entries = [entry for entry in file.entries if entry.line not in taken]
    staying = [entry for entry in entries if entry.date and entry.section]
    gone = set(lines) - remarks - _numbers(staying) - _headings(file, staying)
    rest = parse(file.path, editing.remove(file, [(number - 1, number) for number in gone]))
    skipped = _numbers(place for place in found if place.reason) - settled - _numbers(entries)
    rest = _with_fence(rest, [lines[number].rstrip() for number in sorted(skipped)])
    after, dated = _completed(rest, file, set(entries) - set(staying), reader)
    if sorted(entry.text for entry in after.entries) != sorted(entry.text for entry in entries):
        raise Refusal(f"{file.path}: an entry would not read the same afterwards; run tidy first")
    after, masked = tidy(after)
    return found, Tidied(after, dated + masked)


def _completed(rest: LessonFile, file: LessonFile, lacking: set[Entry], reader: Reader) -> Tidied:
    """`rest` with the `lacking` entries of `file`, each now with a date and under a section."""
    added: dict[editing.Titles, list[list[str]]] = {}
    renamed: Renamed = []
    for entry in sorted(lacking, key=lambda entry: entry.line):
        bullet = editing.outdented(file.lines_of(entry.line - 1, entry.end))
        if not (entry.date and has_date(bullet[0])):
            bullet[0] = render(entry.date or reader.today, bullet[0][1:].lstrip())
        section = entry.section or vocabulary.section(entry.heading)[0] or reader.section
        place = (section,) if vocabulary.is_generic(entry.heading) else (section, entry.heading)
        added.setdefault(place, []).append(bullet)
        again = parse(file.path, editing.as_text(place, bullet)).entries
        renamed += [(entry, new) for new in again]
    return Tidied(parse(file.path, editing.insert(rest, added)), renamed)


def _is_sure(entry: Entry, bullet: str, lessons: Lessons) -> bool:
    """Tell whether a bullet is a whole lesson. An undated one may be a field of a longer one."""
    lesson = lessons.by_key.get(entry.key)
    is_known = not lesson or bool(lesson.decisions or lesson.marks)
    return is_known or has_date(bullet) or entry.text != entry.body or not vocabulary.words(bullet)


def _numbers(spans: Iterable["Entry | Found"]) -> set[int]:
    return {number for span in spans for number in range(span.line, span.end + 1)}


def _remarks(file: LessonFile) -> Iterator[int]:
    """The lines that may stand beside entries: a preamble, comments, placeholders and filters."""
    first_problem = min((problem.line for problem in file.problems), default=MAX_LINES)
    for start, end, place, is_bullet in file.blocks:
        alone = parse(file.path, editing.as_text((sections.KNOWLEDGE,), file.lines_of(start, end)))
        is_quiet = not (alone.entries or alone.problems or CODE in alone.document.kinds)
        is_preamble = not (place.titles or is_bullet) and end < first_problem
        if is_quiet or is_preamble or place.section == sections.FILTER:
            yield from range(start + 1, end + 1)


def _headings(file: LessonFile, entries: Iterable[Entry]) -> set[int]:
    """The lines, underlines too, of the title, of the sections and of headings above `entries`."""
    used = {(), *(entry.place[:depth] for entry in entries for depth in range(1, 7))}
    used |= {(name,) for name in (*sections.ALL, sections.FILTER)}
    starts = {at for at, place in file.places.items() if place.titles in used}
    headed = {at for at, kind in enumerate(file.document.kinds) if kind == HEADING}
    return {at + 1 for at in headed if at in starts or (at - 1 in starts and at not in file.places)}


def _with_fence(file: LessonFile, skipped: list[str]) -> LessonFile:
    fence = "`" * max([3, *(line.count("`") + 1 for line in skipped)])
    lines = ["", f"{fence}text not imported", *skipped, fence, ""] if skipped else []
    top = next((at for at, place in file.places.items() if place.titles), len(file.document.lines))
    return parse(file.path, file.document.splice(top, top, lines))
