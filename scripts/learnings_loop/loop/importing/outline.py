"""A text as blocks: headings, list items, paragraphs, table rows and code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...base import markdown
from ...base.markdown import AFTER_COMMENT, CODE, COMMENT, HEADING, TEXT, indent_of
from . import dating, vocabulary

ITEM, PARAGRAPH, ROW, HEADER, RULE = "item", "paragraph", "row", "header", "rule"
_MARKER = re.compile(r"^\s*(?:[-*+•·–](?:\s+|$)|\d{1,5}[.)](?:\s+|$)|\d{1,5}、)")
LONGEST_HEADING = 300  # characters; it is repeated in each lesson below it
_RULE = re.compile(r"([-*_=])(?: ?\1){2,}|(?:<{7}|>{7}|\|{7})(?: \S+)?|</?details>")
Blocks = list["Block"]


class Block(NamedTuple):
    """A line, and those that wrap it or are nested in it."""

    kind: str
    line: int  # its number, counted from 1
    raw: str
    text: str  # without a list marker or heading signs
    level: int = 0  # of a heading
    header: Sequence[str] = ()  # for a row, the names of its columns
    more: Sequence[Block] = ()  # its further lines

    @property
    def end(self) -> int:
        return self.more[-1].line if self.more else self.line

    @property
    def whole(self) -> str:
        return " ".join([self.text, *(line.raw.strip() for line in self.more)])

    @property
    def ends_in_colon(self) -> bool:
        return self.whole.rstrip("*_ ").endswith((":", "："))

    def inner(self) -> list[Block]:
        """The blocks of an item: its own text as a paragraph, and then what is nested in it."""
        margin = min((indent_of(line.raw) for line in self.more if line.raw[0] == " "), default=0)
        nested = (line._replace(raw=line.raw.removeprefix(" " * margin)) for line in self.more)
        return blocks_of([self._replace(kind=PARAGRAPH, raw=self.text, more=()), *nested])


def cells(row: str) -> list[str]:
    """A `|` that is escaped, or is in a code span, does not end a cell."""
    cell = r"((?:\\\||`[^`]{1,200}`|[^|])*)(?:\||$)"
    return [text.strip() for text in re.findall(cell, row.strip().removeprefix("|"))[:-1]]


def lines_of(text: str, first_line: int) -> Iterator[Block]:
    """Each line that is not empty, as a block."""
    numbered = []
    for number, raw in enumerate(markdown.split_lines(text), first_line):
        pieces = [raw.expandtabs(4) if raw[0] in " \t" else raw]
        if re.match(r"(\\n)?#.*\\n\*\*", raw):  # `echo` wrote a lesson with `\n` for its breaks
            pieces = re.split(r"(?:\\n)+(?=\*\*|#|- |\s*$)", raw)
        numbered += [(number, piece.rstrip()) for piece in pieces]
    scanned = ["<!---->", *(raw for _, raw in numbered), ""]  # so that none is frontmatter
    document = markdown.scan("\n".join(scanned))
    if document.unclosed is not None:  # a fence that never closes is text, and hides nothing
        scanned[document.unclosed] = "."
        document = markdown.scan("\n".join(scanned))
    header, in_item = list[str](), False
    for at, (number, raw) in enumerate(numbered, 1):
        kind, text = document.kinds[at], raw.strip()
        in_item = bool(_MARKER.match(raw)) if raw[:2].strip() else in_item
        if heading := document.headings.get(at):
            title = text.lstrip("#").removesuffix(" " + "#" * heading.level).strip()
            is_above_rule = text[0] != "#" and (vocabulary.label(text)[0] or text.endswith("."))
            if not (is_above_rule or (in_item and indent_of(raw) > 1) or title[LONGEST_HEADING:]):
                yield Block(HEADING, number, raw, title, heading.level)
                continue
        if kind in (TEXT, HEADING, AFTER_COMMENT):
            kind = _kind(text, scanned[at + 1], is_in_table=bool(header))
        if kind != ROW and "|" not in (text or scanned[at + 1]):
            header = []
        if kind == HEADER:
            header = cells(text)
        if text:
            text = _MARKER.sub("", text) if kind == ITEM else text
            yield Block(kind, number, raw, text, header=header)


def _kind(text: str, below: str, *, is_in_table: bool) -> str:
    if _RULE.fullmatch(text):
        return RULE
    if _MARKER.match(text):
        return ITEM
    if "|" in text and "|" in below and "-" in below and not below.strip("|-: "):
        return HEADER if len(" ".join(text.split())) <= LONGEST_HEADING else ROW
    return ROW if "|" in text[1:] and (is_in_table or text[0] == "|") else PARAGRAPH


def blocks_of(lines: Iterable[Block]) -> list[Block]:
    """Each line joined with those that wrap it or are nested in it."""
    groups: list[list[Block]] = []
    for line in lines:
        if not (groups and _continues(groups[-1][0], groups[-1][-1], line)):
            groups.append([])
        groups[-1].append(line)
    return [first._replace(more=more) for first, *more in groups]


def _continues(first: Block, last: Block, line: Block) -> bool:
    """Tell whether `line` belongs to the block that runs from `first` to `last`."""
    if first.kind == ITEM and indent_of(line.raw) >= indent_of(first.raw) + 2:
        return True
    if line.kind in (CODE, COMMENT) or last.kind == HEADER:  # a header has a line of dashes
        return last.kind in (line.kind, HEADER)
    if line.kind != PARAGRAPH or last.kind not in (ITEM, PARAGRAPH) or line.line > last.line + 1:
        return False
    above, text = last.raw.strip(), line.text
    if found := dating.leading(text):  # a sentence can wrap just before a date
        is_set_off = text[found.end() :].lstrip()[:1] in ":]*|—–-"
        if is_set_off or dating.leading(above) or above.endswith((".", "!", "?")):
            return False
    is_field = vocabulary.label(text)[0] if text[0] == "*" else vocabulary.field(text)
    is_new = (is_field or vocabulary.is_bold(above)) and not text[0].islower()
    return not is_new and not (text.startswith("**") and above[-1:] in ".!?*`)。")
