"""The shape of a learnings file: the places that its headings open, and the blocks in them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..base import dates, markdown
from ..base.markdown import BLANK, HEADING, TEXT, Document, Heading
from ..base.records import NamedTuple
from ..base.text import squeezed
from . import sections
from .entry import split_date

_STANDARD = frozenset((*sections.ALL, sections.FILTER))
_PLACEHOLDERS = frozenset(
    "none|none yet|none so far|nothing yet|nothing here yet|no entries|no entries yet"
    "|no lessons yet|no learnings yet|empty|n/a|tbd|todo|".split("|")
)
_LONGEST_LEAD_IN = 80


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


def with_lead_ins(document: Document) -> Document:
    """Where a line such as "Never do these:" opens a list, each such line counts as a heading."""
    titles = {}
    for number, line in enumerate(document.lines):
        title = line.strip("*_ \r\n")
        if title.endswith(":") and _stands_above_a_list(document, number):
            titles[number] = title
    if not any(map(sections.forbids, titles.values())):
        return document
    headings = document.headings | {number: Heading(6, title) for number, title in titles.items()}
    kinds = [HEADING if number in titles else kind for number, kind in enumerate(document.kinds)]
    return document._replace(kinds=kinds, headings=dict(sorted(headings.items())))


def _stands_above_a_list(document: Document, number: int) -> bool:
    """Tell whether a line is a short paragraph of its own, with a bullet below it."""
    line, kinds = document.lines[number], document.kinds
    if kinds[number] != TEXT or (number > 0 and kinds[number - 1] == TEXT):
        return False
    if len(line) >= _LONGEST_LEAD_IN or line.startswith(("- ", "* ", "+ ", "  ")):
        return False
    below = [text for text in document.lines[number + 1 : number + 3] if text.strip()]
    return bool(below) and opens_bullet(below[0])


def find_places(document: Document) -> dict[int, Place]:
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
            words = squeezed(words.replace("[]", "").replace("()", "")).strip(" *_:—–|-")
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


def find_blocks(document: Document, places: dict[int, Place]) -> Iterator[Block]:
    """The file's bullets and paragraphs, in order."""
    place, start, end, indent = Place(), 0, 0, -1  # `indent` is the open bullet's, or -1
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if kind == BLANK or (kind == HEADING and start >= end):
            place = places.get(number, place)
            continue
        depth, is_adjacent = markdown.indent_of(line), start < end == number
        is_bullet = kind == TEXT and opens_bullet(line)
        if kind == HEADING:
            continues = False
        elif indent < 0:
            continues = is_adjacent and not is_bullet
        else:
            may_wrap = is_adjacent and kind == TEXT and not is_bullet
            continues = depth >= indent + 2 or (may_wrap and _is_prose(line))
        if not continues:
            if start < end:
                yield Block(start, end, place, indent >= 0)
            place, start, indent = places.get(number, place), number, depth if is_bullet else -1
        end = number if kind == HEADING else number + 1
    if start < end:
        yield Block(start, end, place, indent >= 0)


def _is_prose(line: str) -> bool:
    """False for a rule, a conflict marker, and a dated line that is a lesson of its own."""
    is_rule = not line.strip(" \t\r\n-*_")
    return not (is_rule or is_conflict_marker(line) or lacks_its_bullet(line))


def opens_bullet(line: str) -> bool:
    bare = line.strip()
    is_rule = len(bare) > 2 and not bare.replace(" ", "").strip(bare[0])
    return bare[:1] in "-*+" and not bare[1:2].strip() and not is_rule


def is_conflict_marker(line: str) -> bool:
    return line.startswith(("<<<<<<<", ">>>>>>>", "|||||||")) or line.rstrip() == "======="


def lacks_its_bullet(line: str) -> bool:
    """Tell whether a line is a dated lesson that lacks its bullet."""
    bare = line.strip().lstrip("•·–—>-*+ ")
    if bare[:1].isdigit():
        bare = re.sub(r"^\d{1,3}[.)] +", "", bare)
    spelled, rest = split_date(bare) if bare[:1] == "[" or bare[10:11] == ":" else (None, "")
    return bool(spelled and rest)


def is_placeholder(content: str) -> bool:
    return len(content) < 40 and content.lower().strip("_*().[]…—-=# \r\n") in _PLACEHOLDERS


def places_in_use(blocks: Iterable[Block]) -> set[tuple[str, ...]]:
    """The titles of each place that has text, in itself or under a subheading."""
    titles = {block.place.titles for block in blocks}
    return {place[:depth] for place in titles for depth in range(len(place) + 1)}
