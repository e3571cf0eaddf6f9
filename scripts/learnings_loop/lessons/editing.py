"""Add and remove whole bullets in the text of a learnings file. Other bytes stay as they are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ..base.errors import Refusal
from ..base.markdown import BLANK, HEADING
from . import sections
from .entry import Entry
from .file import CONFLICT_MARKERS, UNCLOSED, LessonFile, parse


def refuse_if_conflicted(file: LessonFile) -> None:
    for problem in file.problems:
        if problem.code == CONFLICT_MARKERS:
            raise Refusal(str(problem))


def refuse_if_damaged(file: LessonFile) -> None:
    """Moving blocks around an open fence or comment would change which lessons it hides."""
    for problem in file.problems:
        if problem.code in (CONFLICT_MARKERS, UNCLOSED):
            raise Refusal(str(problem))


def insert(file: LessonFile, title: str | None, lines: Sequence[str]) -> str:
    """The text with `lines` at the end of the heading `title`, which is added if missing.

    With no title they go above the first section.
    """
    document = file.document
    span = _span(file, title)
    if span is None:
        end = len(document.lines)
        gap = [""] if end and document.kinds[-1] != BLANK else []
        return document.splice(end, end, [*gap, f"## {title}", "", *lines])
    start, end = span
    last = end
    while last > start and document.kinds[last - 1] == BLANK:
        last -= 1
    in_list = any(block.is_bullet and block.end == last for block in file.blocks)
    joins = in_list and lines[0].startswith(("- ", "* ", "+ "))
    before = [] if joins or not last else [""]
    after = [""] if last == end < len(document.lines) and not joins else []
    return document.splice(last, last, [*before, *lines, *after])


def _span(file: LessonFile, title: str | None) -> tuple[int, int] | None:
    """The lines under the first heading called `title`, down to one that means something else."""
    starts = [i for i, place in file.places.items() if _same_title(place.title, title)]
    if title and not starts:
        return None
    start = starts[0] if title else 0
    for number, place in file.places.items():
        if number >= start and not _same_title(place.title, title):
            return start, number
        if title and number > start and place.level <= file.places[start].level:
            return start, number
    return start, len(file.document.lines)


def _same_title(a: str | None, b: str | None) -> bool:
    return (a or "").lower() == (b or "").lower()


def add(file: LessonFile, title: str | None, lines: Sequence[str], heading: str) -> LessonFile:
    """Insert bullets, and make sure that they and every earlier entry read back.

    `heading` titles the file if it is new.
    """
    refuse_if_conflicted(file)
    if all(kind == BLANK for kind in file.document.kinds):
        end = len(file.document.lines)
        file = parse(
            file.path, file.document.splice(end, end, sections.skeleton(heading).splitlines())
        )
    after = parse(file.path, insert(file, title, lines))
    before_ids, after_ids = (Counter(entry.id for entry in one.entries) for one in (file, after))
    if before_ids - after_ids or not after_ids - before_ids:
        hidden = [str(problem) for problem in after.problems if problem.code == UNCLOSED]
        raise Refusal(hidden[0] if hidden else f"{file.path}: the text would not read as a lesson")
    return after


def outdented(lines: list[str]) -> list[str]:
    """A block moved to the margin, where it cannot nest under a new neighbour."""
    indent = len(lines[0]) - len(lines[0].lstrip())
    return [line if line[:indent].strip(" \t") else line[indent:] for line in lines]


def remove(file: LessonFile, entries: Iterable[Entry]) -> str:
    return remove_spans(file, [(entry.line - 1, entry.end) for entry in entries])


def remove_spans(file: LessonFile, spans: Iterable[tuple[int, int]]) -> str:
    """The text without those lines, and without a blank line that they leave doubled."""
    document = file.document
    gone = {number for start, end in spans for number in range(start, end)}
    kept, previous = [], HEADING
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if number not in gone and not (kind == previous == BLANK and number - 1 in gone):
            kept.append(line)
            previous = kind
    return document.bom + "".join(kept)
