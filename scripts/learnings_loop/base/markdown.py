"""Lines, and which of them are headings, code or comments."""

from __future__ import annotations

import io
import re

from .files import BOM
from .records import NamedTuple

TEXT, BLANK, HEADING, CODE, COMMENT = "text", "blank", "heading", "code", "comment"
AFTER_COMMENT = "after-comment"  # a comment's last line, with more text behind its `-->`
_FENCE = r"([-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})"  # it may open a list item


class Heading(NamedTuple):
    level: int
    title: str


class Document(NamedTuple):
    """`bom` and `lines` join to the original text. Positions count from 0."""

    bom: str
    lines: list[str]
    kinds: list[str]
    headings: dict[int, Heading]
    unclosed: int | None  # where a fence or comment opens and never closes

    @property
    def text(self) -> str:
        return self.bom + "".join(self.lines)

    @property
    def newline(self) -> str:
        return newline_of(self.lines[0] if self.lines else "")

    def splice(self, start: int, end: int, new: list[str]) -> str:
        """The text with lines `start` to `end` replaced by `new`, given without line ends."""
        head = "".join(self.lines[:start])
        if new and head and head[-1] not in "\r\n":
            head += self.newline
        middle = "".join(line + self.newline for line in new)
        return self.bom + head + middle + "".join(self.lines[end:])


def split_lines(text: str) -> list[str]:
    """Split after LF, CRLF and CR alone. `str.splitlines` also splits at form feeds and more."""
    return io.StringIO(text, newline="").readlines()


def newline_of(text: str) -> str:
    """The line end that `text` uses first."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def add_lines(text: str, new: list[str]) -> str:
    """`text` with lines added at its end, in its own line ends."""
    newline = newline_of(text)
    if text.removeprefix(BOM) and text[-1] not in "\r\n":
        text += newline
    return text + "".join(line + newline for line in new)


def frontmatter_span(lines: list[str]) -> tuple[int, int] | None:
    """The positions of the two `---` lines, if the text opens with a closed block."""
    start = next((i for i, line in enumerate(lines) if line.strip()), 0)
    if lines and lines[start].rstrip() == "---":
        for end in range(start + 1, len(lines)):
            if lines[end].rstrip() == "---":
                return start, end
    return None


def scan(text: str) -> Document:
    """Classify each line. Frontmatter counts as code."""
    bom = BOM if text.startswith(BOM) else ""
    lines = split_lines(text[len(bom) :])
    kinds = [CODE] * _body_start(lines)
    headings: dict[int, Heading] = {}
    fence, fence_indent = "", 0  # of the code block that is open
    opened = None  # where the open block or comment starts
    for number in range(len(kinds), len(lines)):
        line = lines[number].strip()
        kind = TEXT
        if fence:
            kind = CODE
            closes = line.startswith(fence) and not line.strip(fence[0])
            if closes and indent_of(lines[number]) < fence_indent + 4:
                fence, opened = "", None
        elif not line and opened is None:
            kind = BLANK
        elif opened is not None or line.startswith("<!--"):
            _, closed, rest = line.rpartition("-->")
            kind = COMMENT
            if closed and not rest.lstrip().startswith("<!--"):
                kind = AFTER_COMMENT if rest else COMMENT
                opened = None
            elif opened is None:
                opened = number
        elif line[0] == "#":
            level = len(line) - len(line.lstrip("#"))
            if level <= 6 and not line[level : level + 1].strip() and indent_of(lines[number]) < 4:
                kind, headings[number] = HEADING, Heading(level, line.strip("#").strip())
        elif line[0] in "=-" and not line.strip(line[0]) and _underlines(lines, kinds):
            kind = kinds[-1] = HEADING
            headings[number - 1] = Heading(1 if line[0] == "=" else 2, lines[number - 1].strip())
        elif ("```" in line or "~~~" in line) and (found := re.match(_FENCE, line)):
            fence, opened = found[2], number
            fence_indent = indent_of(lines[number]) + found.start(2)
            kind = TEXT if found[1] else CODE
        kinds.append(kind)
    return Document(bom, lines, kinds, headings, opened)


def literal(line: str) -> str:
    """`line`, escaped if it would open a heading, fence, rule or comment."""
    return "\\" + line if line.startswith(("#", "```", "~~~", "<", "---", "===")) else line


def indent_of(line: str) -> int:
    if line[:1] not in " \t":
        return 0
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _body_start(lines: list[str]) -> int:
    """The line after the frontmatter. Two `---` lines with no key after the first are rules."""
    start, end = frontmatter_span(lines) or (0, 0)
    first = next((line for line in lines[start + 1 : end] if line.strip() and line[0] != "#"), "")
    return end + 1 if first and re.match(r"\s*[\w\"'][\w\"' -]*:", first) else 0


def _underlines(lines: list[str], kinds: list[str]) -> bool:
    """Tell whether the next line underlines a lone line of prose, making it a heading."""
    above = len(kinds) - 1
    return (
        kinds[-1:] == [TEXT]
        and kinds[-2:-1] != [TEXT]
        and lines[above][0].isalpha()
        and len(lines[above + 1].strip()) >= 3
    )
