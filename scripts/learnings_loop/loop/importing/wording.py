"""Word one lesson as an entry: its rule or title first, and the rest beneath it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ...base import markdown
from ...base.markdown import CODE, HEADING
from ...skills.frontmatter import Frontmatter
from ...storage import editing, sections
from ...storage.entry import is_tagged_superseded, render, split_tags
from ...storage.lesson_file import parse
from ...storage.wording import shown_lines
from . import dating, vocabulary
from .outline import ITEM, PARAGRAPH, ROW, RULE, Block, Blocks, cells
from .vocabulary import DATES, LEADING, METADATA, field, label, words

UNDER = "- Under: "
LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?!\.\./)([^()#:]{1,200}\.md)(?:#[^()]{0,200})?\)")
_ABOUT_A_DATE = re.compile(r"`? (?:is|was|has|had|means|must|should|will|does|and|or|to)\b")


class Piece(NamedTuple):
    """A sentence or a field on one line, and the lines that stay as they are below it."""

    text: str
    lines: Sequence[str] = ()
    marker: str = "- "


class Draft(NamedTuple):
    lines: Sequence[str]  # without the bullet, the date and the indent
    day: date | None
    section: str | None
    doubt: str = ""  # why a date in the text was not used


def draft(blocks: Blocks, above: Blocks, name: str, title: str, more: list[str]) -> Draft:
    """`name` is the file's. `title` and the fields in `more` are what its frontmatter says."""
    dates, kind = dating.FirstDate(), blocks[0].kind
    if kind == HEADING and not title:
        title, blocks = dates.take_from_title(blocks[0].text), blocks[1:]
    if kind == ROW and len(blocks) == 1:
        pieces = _cells(blocks[0])
    else:
        pieces = list(_pieces(blocks[0].inner() if kind == ITEM and len(blocks) == 1 else blocks))
    if pieces and kind not in (HEADING, ROW) and (found := dating.set_off(pieces[0].text)):
        if not _ABOUT_A_DATE.match(found.string, found.end()):
            pieces[0] = pieces[0]._replace(text=dates.take(found.string, found))
    pieces += map(Piece, more)
    pieces = [piece for piece in pieces if _says_more(piece, dates, in_row=kind == ROW)]
    section, openings, topics = _context(above, dates)
    for text in (title, name):
        dates.take(text, dating.DATE.search(text) or dating.IN_AN_ID.search(text))
    first, *rest = _ordered(title, pieces, in_row=kind == ROW)
    lines = [": ".join(filter(None, (*openings, first.text))), *first.lines]
    for piece in rest:
        indented = [piece.marker + piece.text, *(f"  {line}" for line in piece.lines)]
        lines += indented if piece.text else piece.lines
    if topics:
        lines.append(UNDER + " / ".join(topics))
    if kind == ITEM and (link := LINK.match(blocks[0].text.lstrip("*"))):
        lines[0] = lines[0].replace(link[0], link[1], 1)
        lines += [] if link[1] == link[2] else ["- Note: " + link[0].partition("](")[2][:-1]]
    return Draft(lines, dates.day, section, "" if dates.day else dates.doubt)


def from_frontmatter(front: Frontmatter, text: str, first: Block) -> tuple[str, list[str]]:
    """The title that `text` is given, unless its `first` block is one, and its other fields."""
    head = markdown.split_lines(text)[: front.body_line - 1]
    key = next((key for key in ("title", "description", "name") if front.text(key)), "")
    title = " ".join(front.text(key).split())
    lines = [line.strip() for line in head if line.strip().strip("-")]
    dated = [line for line in lines if field(line) in DATES][:1]
    if first.level != 1 or first.text == title:
        lines = [line for line in lines if words(line) != words(f"{key} {title}")]
    rest = "; ".join(line.removeprefix("- ") for line in lines if line not in dated)
    fields = [f"Metadata: {rest}".replace(":;", ":"), *dated] if rest else dated
    return "" if first.level == 1 else title, fields


def _pieces(blocks: Sequence[Block]) -> Iterator[Piece]:
    waiting = ""  # a subheading or a label, whose value may be the next paragraph
    for block in blocks:
        name, value = label(block.whole) if block.kind == PARAGRAPH else ("", "")
        if waiting and (name or not value):
            yield Piece(waiting)
            waiting = ""
        if block.kind == HEADING:
            waiting = block.text.rstrip(":") + ":"
        elif name and not value:
            waiting = block.whole
        elif block.kind == PARAGRAPH:
            yield Piece(f"{waiting} {block.whole}".strip())
            waiting = ""
        elif block.kind == ITEM:
            own, *nested = block.inner()
            number = block.raw.removesuffix(block.text).strip()
            marker = number + " " if number[:1].isdigit() else "- "
            lines = [line.raw for inner in nested for line in (inner, *inner.more)]
            yield Piece(own.whole.strip(), lines, marker)
        elif block.kind != RULE or words(block.text):
            yield Piece("", editing.outdented([line.raw for line in (block, *block.more)]))
    if waiting:
        yield Piece(waiting)


def _cells(row: Block) -> list[Piece]:
    """Each cell under its column's name. With no names, the last cell is the conclusion."""
    names = ("No" if name == "#" else name.strip("*_: ") for name in row.header)
    named = [(next(names, ""), value) for value in cells(row.text)]
    texts = [f"{n}: {value}" if n and not dating.is_day(value) else value for n, value in named]
    pieces = [Piece(text) for text, (_, value) in zip(texts, named) if value]
    return pieces if row.header else pieces[-1:] + pieces[:-1]


def _says_more(piece: Piece, dates: dating.FirstDate, *, in_row: bool) -> bool:
    """Take the date from a field or a cell, and tell whether anything is left to keep."""
    name, value = label(piece.text)
    if field(piece.text) in DATES or (in_row and dating.is_day(value)):
        value = dates.take(value, dating.leading(value))
    return bool(piece.lines or (words(value) if name == "date" else name or value))


def _ordered(title: str, pieces: list[Piece], *, in_row: bool) -> list[Piece]:
    """The piece that best stands for the lesson comes first, and opening metadata last."""
    start = next((at for at, piece in enumerate(pieces) if field(piece.text) not in METADATA), 0)
    pieces = pieces[start:] + pieces[:start]
    rules = [piece for piece in pieces if field(piece.text) in LEADING and label(piece.text)[1]]
    if rules and (vocabulary.is_tag(title) if title else in_row or field(pieces[0].text)):
        best = min(rules, key=lambda piece: LEADING.index(field(piece.text)))
        return [best, *(piece for piece in pieces if piece is not best), Piece(title)]
    return pieces if pieces and pieces[0].text and not title else [Piece(title), *pieces]


def _context(above: Blocks, dates: dating.FirstDate) -> tuple[str | None, list[str], list[str]]:
    """The section that the headings choose, those that must open the text, and the topics."""
    named = guessed = None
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


def bullet(draft: Draft, day: date) -> list[str]:
    """Lines that read back as one entry with no tag and all these words, whatever they are."""
    first = " ".join(draft.lines[0].split()) or "…"
    if split_tags(first)[1].id:  # an approved line of another home, whose tag means nothing here
        first = split_tags(first)[0]
    if is_tagged_superseded(first) or first.startswith(f"[{day}]"):
        first = "\\" + first
    text = "\n  ".join([render(day, first), *filter(None, map(str.rstrip, draft.lines[1:]))])
    lines = shown_lines(text).split("\n")  # a secret may be whole only now that lines are joined
    document = markdown.scan("\n".join(lines).replace("<!--", "<!__") + "\n")
    for at, (line, kind) in enumerate(zip(lines, document.kinds)):
        if kind == HEADING or (kind != CODE and line.lstrip().startswith("<!--")):
            lines[at] = line.replace(line.lstrip(), "\\" + line.lstrip(), 1)
    whole = " ".join(" ".join(lines).split())
    if whole.endswith("-->") or split_tags(whole)[0] != whole:
        lines[-1] += "."
    file = parse(Path(), "\n".join(lines))  # what wraps, or leaves a fence open, goes on one line
    is_whole = document.unclosed is None and all(entry.canonical for entry in file.entries)
    return lines if is_whole else [shown_lines(" ".join(" ".join(lines).split()))]
