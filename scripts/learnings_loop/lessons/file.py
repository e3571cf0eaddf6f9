"""Read a learnings file as people write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import dates, markdown
from ..base.errors import Finding
from ..base.markdown import AFTER_COMMENT, BLANK, HEADING, TEXT, Document
from . import sections
from .entry import Entry, identify, split_date, split_marks, split_trailing_date

CONFLICT_MARKERS, UNCLOSED = "conflict-markers", "unclosed"
_PLACEHOLDERS = frozenset(
    "none|none yet|none so far|nothing yet|nothing here yet|no entries|no entries yet"
    "|no lessons yet|no learnings yet|empty|n/a|tbd|todo|".split("|")
)


class Place(NamedTuple):
    """What the headings above a line say about it."""

    level: int = 0
    section: str | None = None
    date: str | None = None
    title: str | None = None  # one heading that says all of that


class Block(NamedTuple):
    """A bullet with its wrapped and nested lines, or a run of other lines."""

    start: int
    end: int
    place: Place
    is_bullet: bool


class LessonFile(NamedTuple):
    path: Path
    document: Document
    places: dict[int, Place]  # by the position of their heading
    blocks: list[Block]
    entries: list[Entry]
    filters: list[str]
    problems: list[Finding]  # what cannot be read for certain

    def lines_of(self, start: int, end: int) -> list[str]:
        return [line.rstrip("\r\n") for line in self.document.lines[start:end]]

    def section_headings(self) -> list[tuple[int, str]]:
        """The position and section of each heading that is one section's name alone."""
        named = ((i, sections.of_heading(h.title)) for i, h in self.document.headings.items())
        return [(i, name) for i, name in named if name and not self.places[i].date]


def parse(path: Path, text: str) -> LessonFile:
    document = markdown.scan(text)
    places = _places(document)
    file = LessonFile(path, document, places, list(_blocks(document, places)), [], [], [])
    for block in file.blocks:
        if block.is_bullet:
            _read_bullet(file, block)
    file.problems.extend(_damage(file))
    file.problems.sort()
    return file


def _places(document: Document) -> dict[int, Place]:
    places: dict[int, Place] = {}
    stack = [Place()]
    for number, (level, title) in document.headings.items():
        while stack[-1].level >= level:
            stack.pop()
        found = re.search(dates.PATTERN, title) if re.search(r"\d{4}|\d/\d", title) else None
        own = sections.of_heading(title.replace(found[0], "") if found else title)
        if level == 1 and not places and not own and not (found and found.start() < 2):
            place = Place(level)  # the file's title
        else:
            section, day = own or stack[-1].section, found[0] if found else stack[-1].date
            name = section or title
            place = Place(level, section, day, name if not day or day in name else f"{name} {day}")
        stack.append(place)
        places[number] = place
    return places


def _is_bullet(line: str) -> bool:
    bare = line.strip()
    is_rule = len(bare) > 2 and not bare.replace(" ", "").strip(bare[0])
    return bare[:1] in "-*+" and not bare[1:2].strip() and not is_rule


def _is_marker(line: str) -> bool:
    return line.startswith(("<<<<<<<", ">>>>>>>", "|||||||")) or line.rstrip() == "======="


def _is_stray(line: str) -> bool:
    """Tell whether a line is a dated lesson that lacks its bullet."""
    bare = line.strip().lstrip("•·–—>-*+ ")
    if bare[:1].isdigit():
        bare = re.sub(r"^\d{1,3}[.)] +", "", bare)
    spelled, rest = split_date(bare) if bare[:1] == "[" or bare[10:11] == ":" else (None, "")
    return bool(spelled and rest)


def _blocks(document: Document, places: dict[int, Place]) -> Iterator[Block]:
    place, start, end, indent = Place(), 0, 0, -1  # `indent` is the open bullet's, or -1
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if kind == BLANK:
            continue
        depth, adjacent = markdown.indent_of(line), start < end == number
        bullet = kind == TEXT and _is_bullet(line)
        if indent >= 0:
            lazy = adjacent and kind == TEXT and not bullet and line.strip(" \t\r\n-*_") != ""
            nested = depth >= indent + 2 and kind != HEADING
            continues = nested or (lazy and not _is_marker(line) and not _is_stray(line))
        else:
            continues = adjacent and not bullet and kind != HEADING
        if not continues:
            if start < end:
                yield Block(start, end, place, indent >= 0)
            place, start, indent = places.get(number, place), number, depth if bullet else -1
        end = number if kind == HEADING else number + 1
    if start < end:
        yield Block(start, end, place, indent >= 0)


def _read_bullet(file: LessonFile, block: Block) -> None:
    lines = file.lines_of(block.start, block.end)
    kinds = file.document.kinds[block.start : block.end]
    visible = (line for line, kind in zip(lines, kinds) if kind != markdown.COMMENT)
    content = " ".join(" ".join(visible).lstrip()[1:].split())
    if content.endswith("-->"):  # a remark after the sentence is no part of it
        before = content.rpartition("<!--")[0].rstrip()
        content = before if before[-1:] in ".!?)" and "<!--" in content else content

    def problem(code: str, message: str) -> None:
        file.problems.append(Finding(file.path, block.start + 1, code, message))

    if content.lower().strip("_*().[]…—- ") in _PLACEHOLDERS and (content or "<!--" in lines[0]):
        return
    if block.place.section == sections.FILTER:
        file.filters.extend([content] if content else [])
        return
    spelled, body = split_date(content)
    if not spelled:
        spelled, body = split_trailing_date(content)
    text, marks = split_marks(body)
    if not text and not marks.link:
        problem("empty", "an entry with no text; write the lesson or delete the bullet")
        return
    day: date | None = None
    if spelled := spelled or block.place.date:
        try:
            day = dates.parse(spelled)
        except ValueError as error:
            problem("bad-date", str(error))
            body, text = content, split_marks(content)[0]
    else:
        problem("undated", "an entry with no date; start it with [YYYY-MM-DD]")
    wrapped = len(lines) > 1 and is_plain(file, block.start, block.end)
    canonical = lines[0].rstrip().startswith(f"- [{day}] ") and content == f"[{day}] {body}"
    file.entries.append(
        Entry(
            identify(day, body),
            day,
            block.place.section,
            text,
            marks,
            body,
            file.path,
            block.start + 1,
            block.end,
            block.place.title,
            canonical and not wrapped,
        )
    )


def is_plain(file: LessonFile, start: int, end: int) -> bool:
    """Tell whether a bullet's further lines only wrap its sentence."""
    lines, kinds = file.document.lines, file.document.kinds
    return all(kinds[i] == TEXT and not _is_bullet(lines[i]) for i in range(start + 1, end))


def _damage(file: LessonFile) -> Iterator[Finding]:
    document = file.document
    if document.unclosed is not None:
        what = "comment" if document.kinds[document.unclosed] == markdown.COMMENT else "code fence"
        message = f"an open {what} that never closes hides every lesson below it; close it"
        yield Finding(file.path, document.unclosed + 1, UNCLOSED, message)
    loose = {i for b in file.blocks if not b.is_bullet for i in range(b.start, b.end)}
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if kind != markdown.CODE and line.startswith(("<<<<<<<", ">>>>>>>")):
            message = "git conflict markers; run `learnings merge --resolve` or mend the file"
            yield Finding(file.path, number + 1, CONFLICT_MARKERS, message)
        elif kind == AFTER_COMMENT:
            message = "text after the end of a comment is not read; move it to its own line"
            yield Finding(file.path, number + 1, "after-comment", message)
        elif kind == TEXT and number in loose and _is_stray(line):
            message = "a dated line that is not a bullet is not read; start it with `- `"
            yield Finding(file.path, number + 1, "not-a-bullet", message)
