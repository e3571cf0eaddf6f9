"""Word one lesson: its rule or title first, and the rest beneath it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from ...base.markdown import CODE, HEADING, scan
from ...base.text import squeezed
from ...storage import editing, sections
from ...storage.entry import is_tagged_superseded, render, split_tags
from ...storage.lesson_file import parse
from ...storage.wording import shown_lines
from . import dating, vocabulary
from .outline import ITEM, PARAGRAPH, ROW, RULE, Block, Blocks, cells
from .vocabulary import DATES, LEADING, METADATA, field, label, words

UNDER = "- Under: "
LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?!\.\./)([^()#:]{1,200}\.md)(#[^()]{0,200}|)\)")
_ABOUT_A_DATE = re.compile(r"`? (?:is|was|has|had|means|must|should|will|does|and|or|to)\b")


class Piece(NamedTuple):
    """A sentence or a field on one line, and the lines that stay as they are below it."""

    text: str
    lines: Sequence[str] = ()
    marker: str = "- "


class Draft(NamedTuple):
    lines: Sequence[str]  # without the bullet, the date and the indent
    day: date | None
    section: str  # "" if nothing chooses one
    doubt: str = ""  # why a date in the text was not used


def draft(blocks: Blocks, above: Blocks, file_name: str, title: str, fields: list[str]) -> Draft:
    """The wording of `blocks`, under the headings `above`. Frontmatter gives the last two."""
    dates, kind = dating.FirstDate(), blocks[0].kind
    if kind == HEADING and not title:
        title, blocks = dates.take_from_title(blocks[0].text), blocks[1:]
    pieces = _ordered(title, _dateless(blocks, kind, fields, dates), in_row=kind == ROW)
    section, openings, topics = _context(above, dates)
    for name in (title, file_name):
        dates.take(name, dating.DATE.search(name) or dating.IN_AN_ID.search(name))
    lines = _laid_out(pieces, openings, topics)
    if kind == ITEM and (link := LINK.match(blocks[0].text.lstrip("*"))):  # a line of an index
        lines[0] = lines[0].replace(link[0], link[1], 1)
        if link[1] != link[2]:
            lines.append(f"- Note: {link[2]}{link[3]}")
    return Draft(lines, dates.day, section, "" if dates.day else dates.doubt)


def _dateless(blocks: Blocks, kind: str, fields: list[str], dates: dating.FirstDate) -> list[Piece]:
    """The lesson's pieces, once `dates` has taken its date from the first one or from a field."""
    if kind == ROW and len(blocks) == 1:
        pieces = _cells(blocks[0])
    else:
        pieces = _pieces(blocks[0].inner() if kind == ITEM and len(blocks) == 1 else blocks)
    if pieces and kind not in (HEADING, ROW) and (found := dating.set_off(pieces[0].text)):
        if not _ABOUT_A_DATE.match(found.string, found.end()):
            pieces[0] = pieces[0]._replace(text=dates.take(found.string, found))
    kept = []
    for piece in [*pieces, *map(Piece, fields)]:
        name, value = label(piece.text)
        if field(piece.text) in DATES or (kind == ROW and dating.is_day(value)):
            value = dates.take(value, dating.leading(value))
        if piece.lines or (words(value) if name == "date" else name or value):
            kept.append(piece)
    return kept


def _pieces(blocks: Blocks) -> list[Piece]:
    """One for each block, except that a subheading or a bare label takes the prose below it."""
    pieces: list[Piece] = []
    lacks_value = False  # whether the last piece does
    for block in blocks:
        name, value = label(block.whole) if block.kind == PARAGRAPH else ("", "")
        if lacks_value and value and not name:
            pieces[-1] = Piece(f"{pieces[-1].text} {block.whole}".strip())
        elif block.kind == HEADING:
            pieces.append(Piece(block.text.rstrip(":") + ":"))
        elif block.kind == PARAGRAPH:
            pieces.append(Piece(block.whole.strip()))
        elif block.kind == ITEM:
            own, *nested = block.inner()
            number = re.match(r"\s*(\d+\D)", block.raw)
            lines = [line.raw for inner in nested for line in (inner, *inner.more)]
            pieces.append(Piece(own.whole.strip(), lines, f"{number[1]} " if number else "- "))
        elif block.kind != RULE or words(block.text):
            pieces.append(Piece("", editing.outdented([line.raw for line in (block, *block.more)])))
        lacks_value = block.kind == HEADING or bool(name and not value)
    return pieces


def _cells(row: Block) -> list[Piece]:
    """Each cell under its column's name. With no names, the last cell is the conclusion."""
    pieces = []
    for column, cell in zip_longest(row.columns, cells(row.text), fillvalue=""):
        name = "No" if column == "#" else column.strip("*_: ")
        if cell:
            pieces.append(Piece(f"{name}: {cell}" if name and not dating.is_day(cell) else cell))
    return pieces if row.columns else pieces[-1:] + pieces[:-1]


def _ordered(title: str, pieces: list[Piece], *, in_row: bool) -> list[Piece]:
    """The pieces with the one that best stands for the lesson first, and opening metadata last."""
    start = next((at for at, piece in enumerate(pieces) if field(piece.text) not in METADATA), 0)
    pieces = pieces[start:] + pieces[:start]
    rules = [piece for piece in pieces if field(piece.text) in LEADING and label(piece.text)[1]]
    if rules and (vocabulary.is_tag(title) if title else in_row or field(pieces[0].text)):
        best = min(rules, key=lambda piece: LEADING.index(field(piece.text)))
        return [best, *(piece for piece in pieces if piece is not best), Piece(title)]
    return pieces if pieces and pieces[0].text and not title else [Piece(title), *pieces]


def _context(above: Blocks, dates: dating.FirstDate) -> tuple[str, list[str], list[str]]:
    """The section that the headings choose, those that must open the text, and the topics."""
    named = guessed = ""
    openings, topics = [], []
    for heading in reversed(above):
        title = dates.take_from_title(heading.text).replace("**", "").strip()
        section, says_no_more = vocabulary.section(title)
        if vocabulary.reverses(title) or (title.endswith(":") and not says_no_more):
            openings.append(title.rstrip(":"))
        elif not (says_no_more or vocabulary.is_generic(title)) or re.search(r"\d", title):
            topics.append(title)
        if sections.of_heading(title) or vocabulary.reverses(title):
            named = named or section
        guessed = guessed or section
    return named or guessed, openings[::-1], topics[::-1]


def _laid_out(pieces: list[Piece], openings: list[str], topics: list[str]) -> list[str]:
    """The first piece behind the openings, and then the others and the topics as a list."""
    first, *rest = pieces
    lines = [": ".join(filter(None, (*openings, first.text))), *first.lines]
    for piece in rest:
        indented = [piece.marker + piece.text, *(f"  {line}" for line in piece.lines)]
        lines += indented if piece.text else piece.lines
    return [*lines, UNDER + " / ".join(topics)] if topics else lines


def bullet(draft: Draft, day: date) -> list[str]:
    """Lines that read back as one entry with no tag and all these words, whatever they are."""
    first = squeezed(draft.lines[0]) or "…"
    untagged, tags = split_tags(first)
    first = untagged if tags.id else first  # the id that another home gave it means nothing here
    if is_tagged_superseded(first) or first.startswith(f"[{day}]"):
        first = "\\" + first
    text = "\n  ".join([render(day, first), *filter(None, map(str.rstrip, draft.lines[1:]))])
    lines = shown_lines(text).split("\n")  # a secret may be whole only now that lines are joined
    document = scan("\n".join(lines).replace("<!--", "<!__") + "\n")
    for at, (line, kind) in enumerate(zip(lines, document.kinds)):
        if kind == HEADING or (kind != CODE and line.lstrip().startswith("<!--")):
            lines[at] = line.replace(line.lstrip(), "\\" + line.lstrip(), 1)
    whole = squeezed(*lines)
    if whole.endswith("-->") or split_tags(whole)[0] != whole:
        lines[-1] += "."
    file = parse(Path(), "\n".join(lines))  # what wraps, or leaves a fence open, goes on one line
    is_whole = document.unclosed is None and all(entry.canonical for entry in file.entries)
    return lines if is_whole else [shown_lines(squeezed(*lines))]
