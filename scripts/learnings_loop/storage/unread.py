"""Find the text of a learnings file that may hold lessons, and that no verb reads."""

from __future__ import annotations

from collections.abc import Iterator

from ..base.markdown import AFTER_COMMENT, CODE, COMMENT, TEXT, Document
from ..base.text import count
from . import sections
from .blocks import (
    Block,
    Place,
    is_conflict_marker,
    is_placeholder,
    lacks_its_bullet,
    places_in_use,
)

CONFLICT_MARKERS, UNCLOSED, CUT_SHORT = "conflict-markers", "unclosed", "cut-short"
UNREAD, NOT_A_BULLET = "unread", "not-a-bullet"
_PREAMBLE_LINES, _PREAMBLE_PARAGRAPHS = 5, 2
_ABOUT_THE_FILE = ("lesson", "learning", "append", "entries")

Fault = tuple[int, str, str]  # a line's position, a finding's code, and its message


def damage(document: Document, blocks: list[Block]) -> Iterator[Fault]:
    """The markup that hides lessons, or cuts one short."""
    lines, kinds = document.lines, document.kinds
    if document.unclosed is not None:
        what = "comment" if kinds[document.unclosed] == COMMENT else "code fence"
        message = f"an open {what} that never closes hides every lesson below it; close it"
        yield document.unclosed, UNCLOSED, message
    for number, (line, kind) in enumerate(zip(lines, kinds)):
        if kind == AFTER_COMMENT:
            message = "text after the end of a comment is not read; move it to its own line"
            yield number, AFTER_COMMENT, message
        elif kind != CODE and line.startswith(("<<<<<<<", ">>>>>>>")):
            message = "git conflict markers; run `learnings merge --resolve` or mend the file"
            yield number, CONFLICT_MARKERS, message
    for _, end, _, is_bullet in blocks:
        if is_bullet and end < len(lines) and kinds[end] == CODE and not lines[end].strip():
            message = "this empty line ends the entry inside its code; indent or delete it"
            yield end, CUT_SHORT, message


def loose_text(
    document: Document, places: dict[int, Place], blocks: list[Block], *, has_lessons: bool
) -> Iterator[Fault]:
    """The text outside any bullet, less a preamble. `has_lessons`: it has entries or sections."""
    unread = _bare_headings(places, blocks)
    opening = {}  # the prose above the first section, by its position
    for block in blocks:
        if block.is_bullet or block.place.section == sections.FILTER:
            continue
        for number in range(block.start, block.end):
            line = document.lines[number].strip()
            if document.kinds[number] != TEXT or is_conflict_marker(line) or is_placeholder(line):
                continue
            if lacks_its_bullet(line):
                message = "a dated line that is not a bullet is not read; start it with `- `"
                yield number, NOT_A_BULLET, message
            elif block.place.titles or _is_listed(line):
                unread.append(number)
            else:
                opening[number] = line
    if not _is_preamble(opening, has_lessons):
        unread += opening
    if unread:
        message = (
            f"{count(len(unread), 'line')} of text outside any bullet, which is not read; "
            "`learnings import` turns such text into lessons"
        )
        yield min(unread), UNREAD, message


def _is_preamble(opening: dict[int, str], has_lessons: bool) -> bool:
    """Tell whether the opening is short, and stands above lessons or speaks of the file."""
    paragraphs = sum(number - 1 not in opening for number in opening)
    if len(opening) > _PREAMBLE_LINES or paragraphs > _PREAMBLE_PARAGRAPHS:
        return False
    text = " ".join(opening.values()).lower()
    return has_lessons or any(word in text for word in _ABOUT_THE_FILE)


def _bare_headings(places: dict[int, Place], blocks: list[Block]) -> list[int]:
    """The positions of headings that read like a lesson, and have no text under them."""
    worded = {number: place for number, place in places.items() if place.heading.count(" ") > 1}
    if not worded:
        return []
    used = places_in_use(blocks)
    return [number for number, place in worded.items() if place.titles not in used]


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
