"""A text as headings that hold blocks: list items, paragraphs, table rows and code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base import markdown
from ...base.markdown import AFTER_COMMENT, BLANK, CODE, COMMENT, HEADING, TEXT
from . import cues, dating

ITEM, PARAGRAPH, ROW, HEADER, RULE = "item", "paragraph", "row", "header", "rule"
PROSE = (ITEM, PARAGRAPH, ROW)
MARKER = re.compile(r"\s*(?:[-*+•·–](?:\s+|$)|\d{1,5}[.)](?:\s+|$)|\d{1,5}、)")
_RULE = re.compile(r"([-*_=])(?: ?\1){2,}$|(?:<{7}|>{7}|\|{7})(?: \S+)?$|</?details>$")
_REOPENINGS = 4


class Line(NamedTuple):
    number: int  # in the source, counted from 1
    text: str
    kind: str


class Block(NamedTuple):
    kind: str
    lines: Sequence[Line]
    text: str  # its first line, without a list marker or heading signs
    header: Sequence[str] = ()  # for a row, the names of its columns

    @property
    def label(self) -> str:
        return cues.label(self.text)[0] if self.kind in (ITEM, PARAGRAPH) else ""

    @property
    def name(self) -> str:
        """Its label, or its words if they are all in bold."""
        return self.label or cues.words(self.text) * cues.is_bold(self.text)

    @property
    def whole(self) -> str:
        return " ".join([self.text, *(line.text.strip() for line in self.lines[1:])])

    @property
    def leads_in(self) -> bool:
        return self.lines[-1].text.rstrip("*_ ").endswith((":", "："))

    def inner(self) -> list[Block]:
        """The blocks of an item: its own text first, and then what is nested in it."""
        first, *rest = self.lines
        margin = min(
            (markdown.indent_of(one.text) for one in rest if one.text[:1] == " "), default=0
        )
        moved = (one._replace(text=outdented(one.text, margin)) for one in rest)
        return list(blocks_of([first._replace(text=self.text or " "), *moved], opened=True))


class Part:
    """A heading, the blocks under it, and its subheadings."""

    def __init__(self, heading: Block | None, level: int) -> None:
        self.heading, self.level = heading, level
        self.title = heading.text if heading else ""
        self.blocks: list[Block] = []
        self.body: list[Block] = []  # those that are not code, a comment or a rule
        self.parts: list[Part] = []

    def walk(self) -> Iterator[Part]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def everything(self) -> list[Block]:
        return [b for part in self.walk() for b in (part.heading, *part.blocks) if b]


def outline(text: str, first: int = 1) -> Part:
    """`first` is the number of the text's first line."""
    lines, levels = _scan(text, first)
    stack = [Part(None, 0)]
    for block in blocks_of(lines):
        if block.kind != HEADING:
            stack[-1].blocks.append(block)
            stack[-1].body += [block] * (block.kind in PROSE)
            continue
        part = Part(block, levels[block.lines[0]])
        while stack[-1].level >= part.level:
            stack.pop()
        stack[-1].parts.append(part)
        stack.append(part)
    return stack[0]


def cells(row: str) -> list[str]:
    row = row.strip().removeprefix("|")
    found = [""]
    for piece in re.findall(r"\\\||`[^`]{1,200}`|\||[^|`\\]+|.", row):
        if piece == "|":
            found.append("")
        else:
            found[-1] += piece
    return [cell.strip() for cell in (found[:-1] if len(found) > 1 and not found[-1] else found)]


def outdented(text: str, margin: int) -> str:
    return text[min(margin, len(text) - len(text.lstrip(" "))) :]


def _scan(text: str, first: int) -> tuple[list[Line], dict[Line, int]]:
    numbered = [
        (number, piece.rstrip())
        for number, line in enumerate(markdown.split_lines(text), first)
        for piece in _unescaped(line.expandtabs(4) if line[:1] in " \t" else line)
    ]
    # The first line keeps a rule at the top from being taken for frontmatter.
    shown = ["<!---->", *(line for _, line in numbered)]
    for _ in range(_REOPENINGS):
        document = markdown.scan("\n".join(shown) + "\n")
        if document.unclosed is None:
            break
        shown[document.unclosed] = "."  # what never closes is text, and hides nothing
    lines = [Line(*one, kind) for one, kind in zip(numbered, document.kinds[1:])]
    return lines, _headings(lines, document)


def _headings(lines: list[Line], document: markdown.Document) -> dict[Line, int]:
    """Reduce each heading's line to its title, and give its level. Others become text."""
    levels, in_item = {}, False
    for at, line in enumerate(lines):
        is_indented = line.text.startswith("  ")
        if heading := document.headings.get(at + 1):
            is_marked = line.text.lstrip().startswith("#")
            title = line.text.strip().lstrip("#").removesuffix(" " + "#" * heading.level).strip()
            is_sentence = not is_marked and (cues.label(title)[0] or title.endswith("."))
            is_text = is_sentence or (in_item and is_indented) or len(title) > cues.LONGEST_HEADING
            lines[at] = line._replace(kind=TEXT) if is_text else line._replace(text=title)
            if not is_marked:
                lines[at + 1] = lines[at + 1]._replace(kind=TEXT if is_text else BLANK)
            if not is_text:
                levels[lines[at]] = heading.level
        if line.text and not is_indented:
            in_item = bool(MARKER.match(line.text))
    return levels


def _unescaped(line: str) -> list[str]:
    r"""An agent's `echo` leaves a whole headed lesson on one line, with `\n` for its breaks."""
    if line.removeprefix("\\n").startswith("#") and "\\n**" in line:
        return re.split(r"(?:\\n)+(?=\*\*|#|- |\s*$)", line)
    return [line]


def blocks_of(lines: Sequence[Line], *, opened: bool = False) -> Iterator[Block]:
    """With `opened`, the first line is a paragraph's whatever it looks like."""
    at, header = 0, tuple[str, ...]()
    while at < len(lines):
        line, end = lines[at], at + 1
        kind = PARAGRAPH if opened and not at else _kind(lines, at, bool(header))
        if kind == ITEM:
            end = _item_end(lines, at)
        elif kind == HEADER:
            header, end = tuple(cells(line.text)), at + 2
        elif kind in (CODE, COMMENT):
            while end < len(lines) and lines[end].kind == line.kind:
                end += 1
        elif kind == PARAGRAPH:
            while end < len(lines) and _wraps(lines, end):
                end += 1
        if kind not in (HEADER, ROW, BLANK) or (kind == BLANK and not _row_follows(lines, end)):
            header = ()
        if kind != BLANK:
            text = MARKER.sub("", line.text, 1) if kind == ITEM else line.text
            yield Block(kind, lines[at:end], text.strip(), header)
        at = end


def _row_follows(lines: Sequence[Line], at: int) -> bool:
    return at < len(lines) and lines[at].text[:1] in "|"


def _kind(lines: Sequence[Line], at: int, in_table: bool = False) -> str:
    line = lines[at]
    if line.kind not in (TEXT, AFTER_COMMENT):
        return line.kind
    text = line.text.strip()
    if _RULE.match(text):
        return RULE
    if MARKER.match(text):
        return ITEM
    if "|" in text:
        below = lines[at + 1].text if at + 1 < len(lines) else ""
        if "|" in below and "-" in below and not below.strip("|-: "):
            return HEADER if len(" ".join(text.split())) <= cues.LONGEST_HEADING else ROW
        if in_table or (text[0] == "|" and text.count("|") > 1):
            return ROW
    return PARAGRAPH


def _wraps(lines: Sequence[Line], at: int) -> bool:
    """Tell whether a line only goes on with the sentence above it."""
    above, text = lines[at - 1].text, lines[at].text.strip()
    if lines[at - 1].kind != TEXT or _kind(lines, at) != PARAGRAPH:
        return False
    if cues.is_bold(above.strip()) and not text[:1].islower():
        return False
    if text.startswith("**") and above[-1:] in ".!?*`)。":
        return False
    name = cues.label(text)[0]
    labelled = bool(name) and (text[0] == "*" or (cues.role(name) and not text[0].islower()))
    return not labelled and not (dating.leading(text) and _may_open(above, text))


def _may_open(above: str, dated: str) -> bool:
    """A sentence can wrap just before a date, which then has nothing to set it off."""
    found = dating.leading(dated)
    set_off = found and dated[found.end() :].lstrip()[:1] in ":]*|—–-"
    return bool(set_off or dating.leading(above) or above.endswith((".", "!", "?")))


def _item_end(lines: Sequence[Line], at: int) -> int:
    indent, end = markdown.indent_of(lines[at].text), at + 1
    for below in range(at + 1, len(lines)):
        line = lines[below]
        if line.kind == BLANK or not line.text:
            continue
        nested = line.kind != HEADING and markdown.indent_of(line.text) >= indent + 2
        fenced = line.kind == CODE and lines[end - 1].kind == CODE
        if not (nested or fenced or (below == end and _wraps(lines, below))):
            break
        end = below + 1
    return end
