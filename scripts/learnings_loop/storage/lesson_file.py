"""Read a learnings file as people write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from ..base import dates, markdown
from ..base.errors import Finding, UnreadableFile
from ..base.markdown import AFTER_COMMENT, BLANK, HEADING, TEXT, Document, Heading
from ..base.records import NamedTuple
from ..base.text import count
from ..skills.home import CONSOLIDATED, RAW, REVIEWS
from . import sections
from .entry import Entry, key_of, spelling, split_any_date, split_date, split_tags

CONFLICT_MARKERS, UNCLOSED, UNREAD = "conflict-markers", "unclosed", "unread"
CUT_SHORT = "cut-short"
MAX_LINES = 100_000
_STANDARD = frozenset((*sections.ALL, sections.FILTER))
_PREAMBLE_LINES = 5
_ABOUT = ("lesson", "learning", "append", "entries")  # a preamble speaks of its file
_PLACEHOLDERS = frozenset(
    "none|none yet|none so far|nothing yet|nothing here yet|no entries|no entries yet"
    "|no lessons yet|no learnings yet|empty|n/a|tbd|todo|".split("|")
)


class Place(NamedTuple):
    """What the headings above a line say about it."""

    level: int = 0
    section: str | None = None
    date: str | None = None
    heading: str = ""  # their other words
    titles: tuple[str, ...] = ()  # the headings that say all of that, outermost first


class Block(NamedTuple):
    """A bullet with its wrapped and nested lines, or a run of other lines."""

    start: int
    end: int
    place: Place
    is_bullet: bool


class LessonFile(NamedTuple):
    path: Path
    role: str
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
        headings = self.document.headings.items()
        named = ((at, sections.of_heading(heading.title)) for at, heading in headings)
        return [(at, name) for at, name in named if name and not self.places[at].date]

    def places_in_use(self) -> set[tuple[str, ...]]:
        """The titles of each place that has text, in itself or under a subheading."""
        titles = {block.place.titles for block in self.blocks}
        return {place[:depth] for place in titles for depth in range(len(place) + 1)}


def parse(path: Path, text: str, role: str = RAW) -> LessonFile:
    if len(text) > MAX_LINES and max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise UnreadableFile(path, 1, f"more than the limit of {MAX_LINES:,} lines; split it")
    document = _with_lead_ins(markdown.scan(text))
    places = _places(document)
    file = LessonFile(path, role, document, places, list(_blocks(document, places)), [], [], [])
    for block in file.blocks:
        if block.is_bullet:
            _read_bullet(file, block)
    file.problems.extend(_damage(file))
    file.problems.sort()
    return file


def _with_lead_ins(document: Document) -> Document:
    """Where a line such as "Never do these:" opens a list, each such line counts as a heading."""
    lines, kinds = document.lines, document.kinds
    titles = {
        i: title
        for i, line in enumerate(lines)
        if kinds[i] == TEXT and len(line) < 80 and line[:2] not in ("- ", "* ", "+ ", "  ")
        if (title := line.strip("*_ \r\n")).endswith(":") and kinds[max(i - 1, 0) : i] != [TEXT]
        if _is_bullet(next((below for below in lines[i + 1 : i + 3] if below.strip()), "."))
    }
    if not any(map(sections.forbids, titles.values())):
        return document
    headings = {**document.headings, **{i: Heading(6, title) for i, title in titles.items()}}
    kinds = [HEADING if i in titles else kind for i, kind in enumerate(kinds)]
    return document._replace(kinds=kinds, headings=dict(sorted(headings.items())))


def _places(document: Document) -> dict[int, Place]:
    """The place that each heading opens, by the heading's position."""
    places: dict[int, Place] = {}
    stack = [Place()]
    for number, (level, title) in document.headings.items():
        while stack[-1].level >= level:
            stack.pop()
        above = stack[-1]
        if title in _STANDARD and not (above.date or above.heading):  # as nearly all are
            stack.append(Place(level, title, None, "", (title,)))
            places[number] = stack[-1]
            continue
        may_be_dated = sum(map(str.isdigit, title)) > 3
        found = re.search(dates.PATTERN, title) if may_be_dated else None
        words = title.replace(found[0], "") if found else title
        own, day = sections.of_heading(words), found[0] if found else above.date
        is_first = level == 1 and title == next(iter(document.headings.values())).title
        if is_first and not (own or (found and found.start() < 2) or _leads_in(title)):
            place = Place(level)  # the file's title
        elif own:
            heading = above.heading if above.heading and sections.forbids(above.heading) else ""
            titles = (*above.titles, title) if day or heading else (own,)
            place = Place(level, own, day, heading, titles)
        else:
            words = " ".join(words.replace("[]", "").replace("()", "").split()).strip(" *_:—–|-")
            heading = ": ".join(filter(None, (above.heading, words)))
            place = Place(level, above.section, day, heading, (*above.titles, title))
        stack.append(place)
        places[number] = place
    return places


def _leads_in(title: str) -> bool:
    """Tell whether a file's first heading instructs. `avoid-flakes: lessons` is only a name."""
    return title.endswith(":") or (
        " " in title[:6] and ":" not in title and sections.forbids(title)
    )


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
    """The file's bullets and paragraphs, in order."""
    place, start, end, indent = Place(), 0, 0, -1  # `indent` is the open bullet's, or -1
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if kind == BLANK or (kind == HEADING and start >= end):
            place = places.get(number, place)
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
    """Add the bullet to the file's entries or filters, and any fault in it to its problems."""
    lines = shown = file.document.lines[block.start : block.end]
    if len(lines) > 1:
        kinds = file.document.kinds[block.start : block.end]
        shown = [line for line, kind in zip(lines, kinds) if kind != markdown.COMMENT]
    content = " ".join("".join(shown).lstrip()[1:].split())
    if content.endswith("-->"):  # a remark after the sentence is no part of it
        before = content.rpartition("<!--")[0].rstrip()
        content = before if before[-1:] in ".!?)" and "<!--" in content else content

    def problem(code: str, message: str) -> None:
        file.problems.append(Finding(file.path, block.start + 1, code, message))

    if _is_placeholder(content) and (content or "<!--" in lines[0]):
        return
    if block.place.section == sections.FILTER:
        if content:
            file.filters.append(content)
        if content[:1] == "[" and split_date(content)[0]:
            problem(
                UNREAD, "a dated entry under Filter Override is no lesson; move it to a section"
            )
        return
    spelled, body = split_any_date(content)
    text, tags = split_tags(body)
    if not text and not tags.link:
        problem("empty", "an entry with no text; write the lesson or delete the bullet")
        return
    day: date | None = None
    if spelled := spelled or block.place.date:
        try:
            day = dates.parse(spelled)
        except ValueError as error:
            problem("bad-date", str(error))
            body, text = content, split_tags(content)[0]
    else:
        problem("undated", "an entry with no date; start it with [YYYY-MM-DD]")
    wrapped = len(lines) > 1 and is_plain(file, block.start, block.end)
    canonical = lines[0].rstrip().startswith(f"- [{day}] ") and content == f"[{day}] {body}"
    lesson_id = tags.id if file.role in (CONSOLIDATED, REVIEWS) else ""
    key, aliases = (lesson_id, ()) if lesson_id else _keys(day, body, block.place.heading)
    file.entries.append(
        Entry(
            key=key,
            date=day,
            section=block.place.section,
            heading=block.place.heading,
            text=text,
            tags=tags,
            body=body,
            role=file.role,
            file=file.path,
            line=block.start + 1,
            end=block.end,
            place=block.place.titles,
            canonical=canonical and not wrapped,
            aliases=aliases,
        )
    )


def _keys(day: date | None, body: str, heading: str) -> tuple[str, tuple[str, ...]]:
    """An entry's key, and its aliases: the key of release 0.2.0, and the key with its heading."""
    respelled = spelling(body)
    key = key_of(day, respelled)
    if respelled == body and not heading:
        return key, ()
    return key, (key_of(day, body, heading), key_of(day, respelled, heading))


def _is_placeholder(content: str) -> bool:
    return len(content) < 40 and content.lower().strip("_*().[]…—-=# \r\n") in _PLACEHOLDERS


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
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if kind == BLANK:
            continue
        if kind == AFTER_COMMENT:
            message = "text after the end of a comment is not read; move it to its own line"
            yield Finding(file.path, number + 1, "after-comment", message)
        elif line.startswith(("<<<<<<<", ">>>>>>>")) and kind != markdown.CODE:
            message = "git conflict markers; run `learnings merge --resolve` or mend the file"
            yield Finding(file.path, number + 1, CONFLICT_MARKERS, message)
    yield from _unread(file)


def _unread(file: LessonFile) -> Iterator[Finding]:
    """Text outside any bullet that may be lessons. A few lines under the title are a preamble."""
    lines, kinds = file.document.lines, file.document.kinds
    unread, preamble = [], []
    for block in file.blocks:
        if block.is_bullet and block.end < len(lines) and kinds[block.end] == markdown.CODE:
            if not lines[block.end].strip():
                message = "this empty line ends the entry inside its code; indent or delete it"
                yield Finding(file.path, block.end + 1, CUT_SHORT, message)
        if block.is_bullet or block.place.section == sections.FILTER:
            continue
        for number in range(block.start, block.end):
            line = lines[number].strip()
            if kinds[number] != TEXT or _is_marker(line) or _is_placeholder(line):
                continue
            if _is_stray(line):
                message = "a dated line that is not a bullet is not read; start it with `- `"
                yield Finding(file.path, number + 1, "not-a-bullet", message)
            elif block.place.titles or _is_listed(line):
                unread.append(number)
            else:
                preamble.append(number)
    about = " ".join(lines[number] for number in preamble).lower()
    is_placed = file.entries or any(word in about for word in _ABOUT) or file.section_headings()
    paragraphs = sum(number - 1 not in preamble for number in preamble[: _PREAMBLE_LINES + 1])
    if len(preamble) > _PREAMBLE_LINES or paragraphs > 2 or not is_placed:
        unread += preamble
    if unread := sorted([*unread, *_bare_headings(file)]):
        message = (
            f"{count(len(unread), 'line')} of text outside any bullet, which is not read; "
            "`learnings import` turns such text into lessons"
        )
        yield Finding(file.path, unread[0] + 1, UNREAD, message)


def _bare_headings(file: LessonFile) -> Iterator[int]:
    """The positions of headings that read like a lesson, and have no text under them."""
    worded = {at: place for at, place in file.places.items() if place.heading.count(" ") > 1}
    used = file.places_in_use() if worded else ()
    return (number for number, place in worded.items() if place.titles not in used)


def _is_listed(line: str) -> bool:
    """Tell whether a line is an item of a numbered list, a table's row, or has a bold title."""
    numbered = line[0].isdigit() and line.lstrip("0123456789")[:2] in (". ", ") ")
    return (
        numbered
        or line.startswith(("|", "**", "•"))
        or line.count(" | ") > 1
        or "- | -" in line
        or "-|-" in line
    )
