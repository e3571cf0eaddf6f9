"""The `## Learnings Loop` section of a SKILL.md or an AGENTS.md. Pure functions of text."""

from __future__ import annotations

import re
from itertools import groupby

from ..base import markdown
from ..base.markdown import BLANK, CODE, HEADING, TEXT, Document
from ..base.records import NamedTuple
from . import phrases

TITLE = "learnings loop"
ABSENT, OLD, CURRENT = "absent", "old", "current"
_OPENING_LINES = 20
_AS_WRITTEN = "\n## Learnings Loop"


class Section(NamedTuple):
    """From the heading to the last line that is ours."""

    start: int
    end: int
    ours: str  # our sentences and commands, on one line
    command: str | None  # how it tells agents to append
    above: list[str]  # the owner's lines between the heading and ours
    among: list[str]  # the owner's lines and sentences between ours


def state(text: str) -> str:
    """ABSENT, OLD, or CURRENT if it says all that `assets/addendum.md` does."""
    if not is_in(text):
        return ABSENT
    _, _, rest = text.partition(_AS_WRITTEN)
    if not rest or _AS_WRITTEN in rest:
        section = find(markdown.scan(text))
        rest = section.ours if section else ""
    rest = phrases.squeezed(rest)
    return CURRENT if all(phrase in rest for phrase in phrases.current(phrases.FOR_SKILL)) else OLD


def is_in(text: str) -> bool:
    """Tell whether the text has the addendum's heading, outside code and comments."""
    # An audit reads megabytes of SKILL.md for this, so try the few lines that can matter first:
    # the frontmatter whole, then fences, rules and likely headings.
    if text.startswith("---") and "<!--" not in text and "\r" not in text:
        head, rule, body = text.partition("\n---")
        outline = re.findall(r"\n(?:## L|---|[-*+\d.) \t]*[`~]{3}).*", rule + body)
        if _heading(markdown.scan(head + "".join(outline)), TITLE) is not None:
            return True
    return _heading(markdown.scan(text), TITLE) is not None


def command_in(text: str) -> str:
    """How the addendum in `text` tells agents to append, or "" if it does not."""
    section = find(markdown.scan(text))
    return (section.command or "") if section else ""


def find(document: Document) -> Section | None:
    """The addendum, with our lines told from any that the file's owner has added to it."""
    start = _heading(document, TITLE)
    if start is None:
        return None
    level = document.headings[start].level
    peers = (i for i, other in document.headings.items() if i > start and other.level <= level)
    body = end = start + (1 if document.lines[start].lstrip().startswith("#") else 2)
    stop = next(peers, len(document.lines))
    ours: list[str] = []
    above: list[str] = []
    among: list[str] = []
    pending: list[str] = []  # the owner's lines since our last
    command = None
    for kind, group in groupby(range(body, stop), document.kinds.__getitem__):
        numbers = list(group)
        lines = document.lines[numbers[0] : numbers[-1] + 1]
        mine, theirs = _divide(kind, lines)
        if not mine:
            pending += lines
            continue
        if ours:
            among += pending
        else:
            above = pending
        among += theirs
        ours += mine
        pending, end = [], numbers[-1] + 1
        if kind == CODE:
            command = phrases.command_in(mine[-1])
    said = phrases.squeezed(" ".join(ours))
    return Section(start, end, said, command, _trimmed(above), _trimmed(among))


def _divide(kind: str, lines: list[str]) -> tuple[list[str], list[str]]:
    """What is ours in a paragraph or a block of code, and the lines that are left without it."""
    if kind == CODE:
        commands = [line for line in lines if phrases.command_in(line)]
        left = [line for line in lines if not phrases.command_in(line)]
        is_only_fences = all(line.strip()[:3] in ("", "```") for line in left)
        return commands, [] if is_only_fences else left
    if kind != TEXT:
        return [], []
    text = "".join(lines)
    indent = text[: len(text) - len(text.lstrip())]
    sentences = re.findall(phrases.SENTENCE, text)
    ours = [sentence for sentence in sentences if phrases.is_ours(sentence)]
    theirs = "".join(sentence for sentence in sentences if sentence not in ours)
    return ours, markdown.split_lines((indent + theirs).rstrip())


def _trimmed(lines: list[str]) -> list[str]:
    """Without line ends, and without the blank lines that stood around our paragraphs."""
    text = "\n".join(line.rstrip("\r\n") for line in lines)
    # A paragraph goes first, so that a rule on the first line is not taken for frontmatter.
    kinds = markdown.scan(f"Text.\n\n{text}\n").kinds[2:]
    kept: list[str] = []
    for line, kind in zip(text.split("\n"), kinds):
        if kind != BLANK or (kept and kept[-1].strip()):
            kept.append(line)
    return kept[:-1] if kept and not kept[-1].strip() else kept


def add(document: Document, addendum: str) -> str:
    """Insert before `## See Also`, else at the end, in a way that `remove` undoes exactly."""
    if (at := _heading(document, "see also")) is not None:
        return document.splice(at, at, [*addendum.splitlines(), ""])
    return add_at_end(document, addendum)


def add_at_end(document: Document, block: str) -> str:
    end = len(document.lines)
    return _spliced(document, end, end, ["", *block.splitlines()])


def add_at_top(document: Document, addendum: str) -> str:
    """Before the first section, if only a title and a few lines come first. Else on line one."""
    sections = (number for number, heading in document.headings.items() if heading.level == 2)
    at = next(sections, _OPENING_LINES)
    if at >= _OPENING_LINES:
        frontmatter = markdown.frontmatter_span(document.lines)
        at = frontmatter[1] + 1 if frontmatter else 0
    return document.splice(at, at, [*addendum.splitlines(), ""])


def replace(document: Document, section: Section, addendum: str) -> str:
    """The owner's text stays in the section: above ours if it was, else below."""
    heading, _, *body = addendum.splitlines()
    said = " ".join(line for line in body if not line.startswith("```"))
    if phrases.squeezed(said) == section.ours:
        return document.text
    if document.lines[section.start].lstrip().startswith("#"):
        heading = document.lines[section.start].rstrip("\r\n")  # its level holds the outline
    if document.kinds[section.end : section.end + 1] not in ([], [BLANK], [HEADING]):
        section = section._replace(among=[*section.among, ""])
    lines = _paragraphs([heading], section.above, body, section.among)
    return _spliced(document, section.start, section.end, lines)


def remove(document: Document, section: Section) -> str:
    if kept := _paragraphs(section.above, section.among):
        return _spliced(document, section.start, section.end, kept)
    return cut(document, section.start, section.end)


def without(text: str) -> str:
    """The text as its owner wrote it."""
    document = markdown.scan(text)
    section = find(document)
    return remove(document, section) if section else text


def cut(document: Document, start: int, end: int) -> str:
    """The text without these lines, and without the blank line that was added with them."""
    if end < len(document.lines):
        if document.kinds[end] == BLANK:
            end += 1
        return document.splice(start, end, [])
    if start > 0 and document.kinds[start - 1] == BLANK:
        start -= 1
    return _spliced(document, start, end, [])


def _paragraphs(*parts: list[str]) -> list[str]:
    """The lines of all parts, with a blank line between one part and the next."""
    lines: list[str] = []
    for part in filter(None, parts):
        lines += ["", *part] if lines else part
    return lines


def _spliced(document: Document, start: int, end: int, lines: list[str]) -> str:
    """A file that lacked its last line end still does."""
    text = document.splice(start, end, lines)
    unterminated = document.lines and document.lines[end - 1][-1] not in "\r\n"
    return text.removesuffix(document.newline) if unterminated else text


def _heading(document: Document, title: str) -> int | None:
    for number, heading in document.headings.items():
        if heading.level > 1 and " ".join(heading.title.lower().strip("*_: ").split()) == title:
            if heading.level == 2 or title == TITLE:
                return number
    return None
