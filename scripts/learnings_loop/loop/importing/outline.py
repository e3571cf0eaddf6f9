"""A text as blocks: headings, list items, paragraphs, table rows and code."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...base import markdown
from ...base.markdown import AFTER_COMMENT, CODE, COMMENT, HEADING, TEXT, indent_of
from ...base.text import squeezed
from . import dating, vocabulary

ITEM, PARAGRAPH, ROW, HEADER, RULE = "item", "paragraph", "row", "header", "rule"
LONGEST_HEADING = 300  # characters; it is repeated in each lesson below it
_MARKER = re.compile(r"^\s*(?:[-*+•·–](?:\s+|$)|\d{1,5}[.)](?:\s+|$)|\d{1,5}、)")
_RULE = re.compile(r"([-*_=])(?: ?\1){2,}|(?:<{7}|>{7}|\|{7})(?: \S+)?|</?details>")
_CELL = re.compile(r"((?:\\\||`[^`]{1,200}`|[^|])*)(?:\||$)")  # `\|` and code spans end no cell
Blocks = list["Block"]


class Block(NamedTuple):
    """A line, and those that wrap it or are nested in it."""

    kind: str
    line: int  # its number, counted from 1
    raw: str
    text: str  # without a list marker or heading signs
    level: int = 0  # of a heading
    columns: tuple[str, ...] = ()  # for a row, their names
    more: tuple["Block", ...] = ()  # its further lines

    @property
    def end(self) -> int:
        return self.more[-1].line if self.more else self.line

    @property
    def whole(self) -> str:
        return " ".join([self.text, *(line.raw.strip() for line in self.more)])

    def inner(self) -> Blocks:
        """The blocks of an item: its own text as a paragraph, and then what is nested in it."""
        margin = min((indent_of(line.raw) for line in self.more if line.raw[0] == " "), default=0)
        nested = (line._replace(raw=line.raw.removeprefix(" " * margin)) for line in self.more)
        return _joined([self._replace(kind=PARAGRAPH, raw=self.text, more=()), *nested])


def parts(blocks: Blocks) -> list[tuple[Block, Blocks]]:
    """Each outermost heading, with all that is under it."""
    found: list[tuple[Block, Blocks]] = []
    for block in blocks:
        if block.level and (not found or block.level <= found[-1][0].level):
            found.append((block, []))
        elif found:
            found[-1][1].append(block)
    return found


def cells(row: str) -> tuple[str, ...]:
    return tuple(text.strip() for text in _CELL.findall(row.strip().removeprefix("|"))[:-1])


def blocks_of(text: str, first_line: int) -> Blocks:
    numbered = []
    for number, raw in enumerate(markdown.split_lines(text), first_line):
        pieces = [raw.expandtabs(4) if raw.startswith((" ", "\t")) else raw]
        if re.match(r"(\\n)?#.*\\n\*\*", raw):  # `echo` wrote a lesson with `\n` for its breaks
            pieces = re.split(r"(?:\\n)+(?=\*\*|#|- |\s*$)", raw)
        numbered += [(number, piece.rstrip()) for piece in pieces]
    return _joined(_classified(numbered))


def _classified(numbered: list[tuple[int, str]]) -> Iterator[Block]:
    """Each line that is not empty, as a block."""
    lines = ["<!---->", *(raw for _, raw in numbered), ""]  # so that none is frontmatter
    document = markdown.scan("\n".join(lines))
    if document.unclosed is not None:  # a fence that never closes is text, and hides nothing
        lines[document.unclosed] = "."
        document = markdown.scan("\n".join(lines))
    columns: tuple[str, ...] = ()
    is_in_item = False
    for at, (number, raw) in enumerate(numbered, 1):
        kind, text, below = document.kinds[at], raw.strip(), lines[at + 1]
        if text and not raw.startswith("  "):
            is_in_item = bool(_MARKER.match(raw))
        if (heading := document.headings.get(at)) and not is_in_item:
            title = text.lstrip("#").removesuffix(" " + "#" * heading.level).strip()
            is_above_rule = text[0] != "#" and (vocabulary.label(text)[0] or text.endswith("."))
            if not is_above_rule and len(title) <= LONGEST_HEADING:
                yield Block(HEADING, number, raw, title, heading.level)
                continue
        if kind in (TEXT, HEADING, AFTER_COMMENT):
            kind = _kind(text, below, is_in_table=bool(columns))
        if kind == HEADER:
            columns = cells(text)
        elif kind != ROW and "|" not in (text or below):  # a blank line does not end a table
            columns = ()
        if text:
            text = _MARKER.sub("", text) if kind == ITEM else text
            yield Block(kind, number, raw, text, columns=columns)


def _kind(text: str, below: str, *, is_in_table: bool) -> str:
    if _RULE.fullmatch(text):
        return RULE
    if _MARKER.match(text):
        return ITEM
    if "|" in text and "|" in below and "-" in below and not below.strip("|-: "):
        return HEADER if len(squeezed(text)) <= LONGEST_HEADING else ROW
    return ROW if text.rfind("|") > 0 and (is_in_table or text.startswith("|")) else PARAGRAPH


def _joined(lines: Iterable[Block]) -> Blocks:
    """Each line joined with those that wrap it or are nested in it."""
    groups: list[Blocks] = []
    for line in lines:
        if not (groups and _continues(groups[-1][0], groups[-1][-1], line)):
            groups.append([])
        groups[-1].append(line)
    return [first._replace(more=tuple(more)) for first, *more in groups]


def _continues(first: Block, last: Block, line: Block) -> bool:
    """Tell whether `line` belongs to the block that runs from `first` to `last`."""
    if first.kind == ITEM and indent_of(line.raw) >= indent_of(first.raw) + 2:
        return True
    if line.kind in (CODE, COMMENT) or last.kind == HEADER:  # a header has a line of dashes
        return last.kind in (line.kind, HEADER)
    is_next = last.kind in (ITEM, PARAGRAPH) and line.line <= last.line + 1
    return is_next and line.kind == PARAGRAPH and not _starts_anew(line.text, last.raw.strip())


def _starts_anew(text: str, above: str) -> bool:
    """Tell whether a line opens with a date, a title or a field, and is no mere wrap of `above`."""
    if found := dating.leading(text):  # a sentence can wrap just before a date
        is_set_off = re.match(r"\s*(?:[]:*|—–-]|$)", text[found.end() :])
        if is_set_off or dating.leading(above) or above.endswith((".", "!", "?")):
            return True
    if text.startswith("**") and (not above or above.endswith(tuple(".!?*`)。"))):
        return True
    is_field = vocabulary.label(text)[0] if text.startswith("*") else vocabulary.field(text)
    return bool(is_field or vocabulary.is_bold(above)) and not text[0].islower()
