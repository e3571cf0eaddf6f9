"""Word one unit as an entry: its rule or title first, and the rest beneath it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ...base import markdown
from ...base.markdown import CODE, HEADING
from ...storage import sections
from ...storage.entry import is_tagged_superseded, render, split_tags
from ...storage.lesson_file import parse
from ...storage.wording import shown_lines
from . import cues, dating
from .outline import ITEM, MARKER, PARAGRAPH, ROW, RULE, Block, cells, outdented
from .units import Above, Unit

UNDER = "- Under: "


class Piece(NamedTuple):
    """A sentence or a field on one line, and the lines that stay as they are below it."""

    text: str
    lines: Sequence[str] = ()
    marker: str = "- "

    @property
    def role(self) -> str:
        return cues.role(cues.label(self.text)[0])


class Draft(NamedTuple):
    first: str
    rest: Sequence[str]  # not yet indented
    day: date | None
    section: str | None
    doubts: Sequence[str] = ()  # why a date in the text was not used


class _Dates:
    """Keeps the first date that is certain. Any other stays in the text."""

    def __init__(self, today: date) -> None:
        self.today = today
        self.day: date | None = None
        self.doubts: list[str] = []

    def take(self, text: str, found: re.Match[str] | None) -> str:
        """`text`, less the date if that is the entry's."""
        try:
            day = dating.day_of(found, self.today) if found else None
        except ValueError as error:
            self.doubts += [] if self.day else [str(error)]
            return text
        self.day = self.day or day
        return dating.without(text, found) if day == self.day else text

    def of_title(self, title: str) -> str:
        found = dating.find(title)
        short = self.take(title, found)
        is_set_off = found and (dating.own(title) or not cues.words(title[found.end() :]))
        return short if is_set_off else title


def draft(unit: Unit, today: date, head: Sequence[Piece] = (), name: str = "") -> Draft:
    """`head` is what frontmatter says of the unit, and `name` is its file's."""
    dates, blocks = _Dates(today), list(unit.blocks)
    title = dates.of_title(blocks.pop(0).text) if blocks[0].kind == HEADING else None
    if title is None and len(blocks) == 1 and blocks[0].kind == ITEM:
        blocks = blocks[0].inner()
    is_row = title is None and len(blocks) == 1 and blocks[0].kind == ROW
    pieces = _cells(blocks[0]) if is_row else [*_pieces(blocks)]
    if title is None and pieces and not is_row:
        text = pieces[0].text
        if (found := dating.own(text)) and not dating.is_subject(text, found):
            pieces[0] = pieces[0]._replace(text=dates.take(text, found))
    if head and head[0].text:  # the title, so the unit's first heading was a subheading
        pieces, title = [*_pieces(unit.blocks)], head[0].text
    head = head[1:]
    pieces = [piece for piece in (*pieces, *head) if not _only_dates(piece, dates, is_row)]
    section, warnings, topics = _context(unit.above, dates)
    for text in (title or "", name):
        dates.take(text, dating.in_name(text))
    first, *rest = _ordered(title or "", pieces, is_row=is_row)
    lines = [*first.lines]
    for piece in rest:
        lines += [piece.marker + piece.text] * bool(piece.text)
        lines += ["  " * bool(piece.text and line) + line for line in piece.lines]
    lines += [UNDER + " / ".join(topics)] * bool(topics)
    opening = ": ".join(filter(None, (*warnings, first.text)))
    return Draft(opening, lines, dates.day, section, [] if dates.day else dates.doubts[:1])


def _pieces(blocks: Sequence[Block]) -> Iterator[Piece]:
    label = ""  # a subheading or a label, waiting for its value
    for block in blocks:
        if label and (block.kind != PARAGRAPH or block.label):
            yield Piece(label)
            label = ""
        if block.kind == HEADING:
            label = block.text.rstrip(":") + ":"
        elif block.kind == PARAGRAPH and block.label and not cues.label(block.whole)[1]:
            label = block.whole
        elif block.kind == PARAGRAPH:
            yield Piece(f"{label} {block.whole}".strip())
            label = ""
        elif block.kind == ITEM:
            own, *nested = block.inner()
            number = block.lines[0].text.removesuffix(block.text).strip()
            marker = number + " " if number[:1].isdigit() else "- "
            yield Piece(own.whole.strip(), [line.text for b in nested for line in b.lines], marker)
        elif block.kind != RULE or cues.words(block.text):
            margin = markdown.indent_of(block.lines[0].text)
            yield Piece("", [outdented(line.text, margin) for line in block.lines])
    if label:
        yield Piece(label)


def _cells(row: Block) -> list[Piece]:
    """Each cell under its column's name. With no names, the last cell is the conclusion."""
    values = cells(row.text)
    names = [*(name.strip("*_: ") for name in row.header), *[""] * len(values)]
    pieces = [
        Piece(value if not name or dating.is_day(value) else f"{name}: {value}")
        for name, value in zip(["No" if name == "#" else name for name in names], values)
        if value
    ]
    return pieces if row.header else pieces[-1:] + pieces[:-1]


def _only_dates(piece: Piece, dates: _Dates, is_cell: bool) -> bool:
    """Take the date from a field or a cell, and tell whether that leaves nothing to keep."""
    name, value = cues.label(piece.text)
    if piece.role == cues.DATE or (is_cell and dating.is_day(value)):
        value = dates.take(value, dating.leading(value))
    is_bare = not value if name == "" else name == "date" and not cues.words(value)
    return is_bare and not piece.lines


def _ordered(title: str, pieces: list[Piece], *, is_row: bool) -> list[Piece]:
    """The piece that best stands for the lesson comes first, and opening metadata last."""
    start = next((at for at, p in enumerate(pieces) if p.role not in cues.STAMPS), 0)
    pieces = pieces[start:] + pieces[:start]
    fields = [(at, *cues.label(piece.text)) for at, piece in enumerate(pieces)]
    ranks = [(cues.rank(name), at) for at, name, value in fields if value]
    best = pieces[min(ranks)[1]] if ranks else Piece("")
    said = title.removeprefix(cues.serial(title)).strip(" ]:.-–—")
    if title:
        is_tag = not cues.words(said) or (said[0].islower() and not cues.is_claim(said))
        if not (best.role in (cues.SUMMARY, cues.ADVICE) and is_tag):
            return [Piece(title), *pieces]
    elif not (pieces and (pieces[0].role or is_row) and best.role in (cues.SUMMARY, cues.ADVICE)):
        return pieces if pieces and pieces[0].text else [Piece(""), *pieces]
    others = [piece for piece in pieces if piece is not best]
    return [best, *others, *[Piece(title)] * bool(title)]


def _context(above: Above, dates: _Dates) -> tuple[str | None, list[str], list[str]]:
    """The section that the headings choose, those that must come first, and the others."""
    named = guessed = None
    warnings, topics = [], []
    for heading in reversed(above):
        title = dates.of_title(heading.text).replace("**", "").strip()
        section, is_all = cues.section(title)
        if cues.reverses(title) or (title.endswith(":") and not is_all and heading.leads_in):
            warnings.append(title.rstrip(":"))
        elif not (is_all or cues.is_generic(title)) or re.search(r"\d", title):
            topics.append(title)
        if sections.of_heading(title) or (section and cues.reverses(title)):
            named = named or section
        guessed = guessed or section
    return named or guessed, warnings[::-1], topics[::-1]


def lines_of(draft: Draft, day: date) -> list[str]:
    """A bullet that reads back as one plain entry with all these words, whatever they are."""
    first, rest = " ".join(draft.first.split()), list(draft.rest)
    if is_tagged_superseded(first) or first.startswith(f"[{day}]"):
        first = "\\" + first
    lines = [render(day, first or "…"), *("  " + line.rstrip() for line in rest if line.strip())]
    for _ in range(4):  # a masked secret or a dropped character can bare another
        before, lines = lines, shown_lines("\n".join(lines)).split("\n")
        if lines == before:
            break
    lines = _inert([line for line in lines if line.strip()])
    whole = " ".join(" ".join(lines).split())
    if whole.endswith("-->") or split_tags(whole)[0] != whole:
        lines[-1] += "."
    if len(lines) > 1 and not all(e.canonical for e in parse(Path(), "\n".join(lines)).entries):
        return shown_lines(" ".join(" ".join(lines).split())).split("\n")
    return lines


def _inert(lines: list[str]) -> list[str]:
    """Keep nested lines from opening a heading or a comment, and close a fence left open."""
    if len(lines) == 1:
        return lines
    document = markdown.scan("\n".join(lines).replace("<!--", "<!__") + "\n")
    safe = [
        line.replace(bare, "\\" + bare, 1)
        if kind == HEADING or (kind != CODE and bare.startswith("<!--"))
        else line
        for line, kind in zip(lines, document.kinds)
        for bare in [line.lstrip()]
    ]
    if document.unclosed is not None:
        opening = MARKER.sub(lambda found: " " * len(found[0]), lines[document.unclosed], 1)
        safe.append(re.split(r"(?<=`)(?!`)|(?<=~)(?!~)", opening)[0])
    return safe
