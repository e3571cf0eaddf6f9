"""A text as blocks: headings, list items, paragraphs, table rows and code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base import markdown
from ...base.markdown import AFTER_COMMENT, BLANK, CODE, COMMENT, HEADING, TEXT
from . import dating, vocabulary

ITEM, PARAGRAPH, ROW, HEADER, RULE = "item", "paragraph", "row", "header", "rule"
MARKER = re.compile(r"\s*(?:[-*+•·–](?:\s+|$)|\d{1,5}[.)](?:\s+|$)|\d{1,5}、)")
LONGEST_HEADING = 300  # characters; it is repeated in each lesson below it
_RULE = re.compile(r"([-*_=])(?: ?\1){2,}$|(?:<{7}|>{7}|\|{7})(?: \S+)?$|</?details>$")


class Line(NamedTuple):
    number: int  # in the source, counted from 1
    text: str
    kind: str
    level: int = 0  # of a heading


class Block(NamedTuple):
    kind: str
    lines: Sequence[Line]
    text: str  # its first line, without a list marker or heading signs
    line: int  # the numbers of its first and last line
    end: int
    level: int = 0  # of a heading
    header: Sequence[str] = ()  # for a row, the names of its columns

    @property
    def whole(self) -> str:
        return " ".join([self.text, *(line.text.strip() for line in self.lines[1:])])

    @property
    def leads_in(self) -> bool:
        return self.lines[-1].text.rstrip("*_ ").endswith((":", "："))

    def inner(self) -> list[Block]:
        """The blocks of an item: its own text as a paragraph, and then what is nested in it."""
        first, *rest = self.lines
        indents = [markdown.indent_of(line.text) for line in rest if line.text.startswith(" ")]
        own = first._replace(text=self.text, kind=TEXT)
        return list(blocks_of([own, *outdented(rest, min(indents, default=0))], in_item=True))


def parts(blocks: Sequence[Block]) -> list[list[Block]]:
    """Whatever comes before the first heading, then each outermost heading with all under it."""
    found: list[list[Block]] = []
    for block in blocks:
        if not found or 0 < block.level <= (found[-1][0].level or 6):
            found.append([])
        found[-1].append(block)
    return found


def outdented(lines: Sequence[Line], margin: int) -> list[Line]:
    return [line._replace(text=re.sub(f"^ {{0,{margin}}}", "", line.text)) for line in lines]


def cells(row: str) -> list[str]:
    """A `|` that is escaped, or is in a code span, does not end a cell."""
    cell = r"((?:\\\||`[^`]{1,200}`|[^|])*)(?:\||$)"
    return [text.strip() for text in re.findall(cell, row.strip().removeprefix("|"))[:-1]]


def lines_of(text: str, first: int) -> list[Line]:
    """Each line with its kind, and a heading reduced to its title. `first` is the first number."""
    lines = []
    for number, raw in enumerate(markdown.split_lines(text), first):
        pieces = [raw.expandtabs(4) if raw[0] in " \t" else raw]
        if re.match(r"(\\n)?#.*\\n\*\*", raw):  # `echo` wrote a lesson with `\n` for its breaks
            pieces = re.split(r"(?:\\n)+(?=\*\*|#|- |\s*$)", raw)
        lines += [Line(number, piece.rstrip(), TEXT) for piece in pieces]
    scanned = ["<!---->", *(line.text for line in lines), ""]  # so that none is frontmatter
    for _ in range(4):
        document = markdown.scan("\n".join(scanned))
        if document.unclosed is None:
            break
        scanned[document.unclosed] = "."  # a fence that never closes is text, and hides nothing
    in_item = False
    for at, line in enumerate(lines):
        kind = document.kinds[at + 1]
        lines[at] = line._replace(kind=TEXT if kind in (HEADING, AFTER_COMMENT) else kind)
        if heading := document.headings.get(at + 1):
            title = line.text.strip().lstrip("#").removesuffix(" " + "#" * heading.level).strip()
            is_sentence = "#" not in line.text and (vocabulary.label(title)[0] or title[-1] == ".")
            if not (is_sentence or (in_item and line.text[:2] == "  ") or title[LONGEST_HEADING:]):
                lines[at] = Line(line.number, title, HEADING, heading.level)
        elif kind == HEADING and lines[at - 1].level:  # its underline
            lines[at] = line._replace(kind=BLANK)
        if line.text[:2].strip():
            in_item = bool(MARKER.match(line.text))
    return lines


def blocks_of(lines: Sequence[Line], *, in_item: bool = False) -> Iterator[Block]:
    at, header = 0, list[str]()
    while at < len(lines):
        line, end = lines[at], at + 1
        kind = PARAGRAPH if in_item and at == 0 else _kind(lines, at, in_table=bool(header))
        if kind == ITEM:
            end = _item_end(lines, at)
        elif kind == HEADER:
            header, end = cells(line.text), at + 2
        while end < len(lines) and (
            kind == lines[end].kind in (CODE, COMMENT) or (kind == PARAGRAPH and _wraps(lines, end))
        ):
            end += 1
        if kind not in (HEADER, ROW, BLANK):
            header = []
        if kind != BLANK:
            text = (MARKER.sub("", line.text, 1) if kind == ITEM else line.text).strip()
            last = lines[end - 1].number
            yield Block(kind, lines[at:end], text, line.number, last, line.level, header)
        at = end


def _kind(lines: Sequence[Line], at: int, *, in_table: bool = False) -> str:
    text = lines[at].text.strip()
    below = lines[at + 1].text if at + 1 < len(lines) else ""
    if lines[at].kind != TEXT:
        return lines[at].kind
    if _RULE.match(text):
        return RULE
    if MARKER.match(text):
        return ITEM
    if "|" in text and "|" in below and "-" in below and not below.strip("|-: "):
        return HEADER if len(" ".join(text.split())) <= LONGEST_HEADING else ROW
    is_next_row = in_table and "|" in text and lines[at - 1].kind != BLANK
    return ROW if is_next_row or (text.startswith("|") and "|" in text[1:]) else PARAGRAPH


def _wraps(lines: Sequence[Line], at: int) -> bool:
    """Tell whether a line only goes on with the sentence above it."""
    above, text = lines[at - 1].text.strip(), lines[at].text.strip()
    if lines[at - 1].kind != TEXT or _kind(lines, at) != PARAGRAPH:
        return False
    if not text[:1].islower() and (vocabulary.is_bold(above) or vocabulary.field(text)):
        return False
    if text.startswith("*") and vocabulary.label(text)[0]:
        return False
    if found := dating.leading(text):
        is_set_off = text[found.end() :].lstrip()[:1] in ":]*|—–-"
        if is_set_off or dating.leading(above) or above.endswith((".", "!", "?")):
            return False
    return not (text.startswith("**") and above[-1:] in ".!?*`)。")


def _item_end(lines: Sequence[Line], at: int) -> int:
    indent, end = markdown.indent_of(lines[at].text), at + 1
    for below in range(at + 1, len(lines)):
        line = lines[below]
        if line.kind != HEADING and not line.text:
            continue
        is_nested = line.kind != HEADING and markdown.indent_of(line.text) >= indent + 2
        is_fenced = line.kind == lines[end - 1].kind == CODE
        if not (is_nested or is_fenced or (below == end and _wraps(lines, below))):
            break
        end = below + 1
    return end
