"""Read a learnings file as people write it."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from ..base import dates, markdown
from ..base.errors import Finding, UnreadableFile
from ..base.markdown import TEXT, Document
from ..base.records import NamedTuple
from ..base.text import squeezed
from ..skills.home import CONSOLIDATED, RAW, REVIEWS
from . import sections, unread
from .blocks import (
    Block,
    Place,
    find_blocks,
    find_places,
    is_placeholder,
    opens_bullet,
    with_lead_ins,
)
from .entry import Entry, key_of, spelling, split_any_date, split_date, split_tags

MAX_LINES = 100_000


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


def parse(path: Path, text: str, role: str = RAW) -> LessonFile:
    """The file's entries and filters, with a problem for what cannot be read for certain."""
    if len(text) > MAX_LINES and max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise UnreadableFile(path, 1, f"more than the limit of {MAX_LINES:,} lines; split it")
    document = with_lead_ins(markdown.scan(text))
    places = find_places(document)
    file = LessonFile(path, role, document, places, list(find_blocks(document, places)), [], [], [])
    for block in file.blocks:
        if block.is_bullet:
            _read_bullet(file, block)
    has_lessons = bool(file.entries or file.section_headings())
    faults = [
        *unread.damage(document, file.blocks),
        *unread.loose_text(document, places, file.blocks, has_lessons=has_lessons),
    ]
    file.problems.extend(Finding(path, at + 1, code, message) for at, code, message in faults)
    file.problems.sort()
    return file


def _read_bullet(file: LessonFile, block: Block) -> None:
    """Add the bullet to the file's entries or filters, and any fault in it to its problems."""
    lines = shown = file.document.lines[block.start : block.end]
    if len(lines) > 1:
        kinds = file.document.kinds[block.start : block.end]
        shown = [line for line, kind in zip(lines, kinds) if kind != markdown.COMMENT]
    content = squeezed("".join(shown).lstrip()[1:])
    if content.endswith("-->"):  # a remark after the sentence is no part of it
        before = content.rpartition("<!--")[0].rstrip()
        content = before if before[-1:] in ".!?)" and "<!--" in content else content

    def problem(code: str, message: str) -> None:
        file.problems.append(Finding(file.path, block.start + 1, code, message))

    if is_placeholder(content) and (content or "<!--" in lines[0]):
        return
    if block.place.section == sections.FILTER:
        if content:
            file.filters.append(content)
        if content[:1] == "[" and split_date(content)[0]:
            problem(
                unread.UNREAD,
                "a dated entry under Filter Override is no lesson; move it to a section",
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


def is_plain(file: LessonFile, start: int, end: int) -> bool:
    """Tell whether a bullet's further lines only wrap its sentence."""
    lines, kinds = file.document.lines, file.document.kinds
    return all(kinds[i] == TEXT and not opens_bullet(lines[i]) for i in range(start + 1, end))
