"""The `## Learnings Loop` section of a SKILL.md or an AGENTS.md. Pure functions of text."""

from __future__ import annotations

import re
from itertools import groupby
from pathlib import Path

from ..base import markdown
from ..base.errors import UnreadableFile
from ..base.markdown import BLANK, CODE, HEADING, TEXT, Document
from ..base.records import NamedTuple
from ..base.text import squeezed
from . import phrases

TITLE = "learnings loop"


class Section(NamedTuple):
    """From the heading to the last line that is ours."""

    start: int
    end: int
    ours: str  # our sentences and commands, on one line
    above: str  # the owner's text between the heading and ours
    among: str  # the owner's paragraphs and sentences between ours


def is_in(text: str) -> bool:
    """Tell whether the text has the addendum's heading, outside code and comments."""
    # An audit reads megabytes of SKILL.md for this. In the usual file, with frontmatter and the
    # heading as we write it, only a fence or a comment above that heading could hide it.
    head, _, body = text.partition("\n---")
    above, heading, _ = body.partition("\n## Learnings Loop\n")
    if heading and head.startswith("---\nname:") and body[0] == "\n":
        fences = re.findall(r"\n[-*+\d.) \t]*[`~]{3}.*", above)
        if "<!--" not in above and markdown.scan("".join(fences)).unclosed is None:
            return True
    return _heading(markdown.scan(text), TITLE) is not None


def command_in(text: str) -> str:
    """How the addendum in `text` tells agents to run the toolkit, or "" if it does not."""
    document = markdown.scan(text)
    section = find(document)
    numbers = range(section.start, section.end) if section else range(0)
    code = (document.lines[number] for number in numbers if document.kinds[number] == CODE)
    return next(filter(None, map(phrases.command_in, code)), "")


def find(document: Document) -> Section | None:
    """The addendum, with our lines told from any that the file's owner has added to it."""
    start = _heading(document, TITLE)
    if start is None:
        return None
    level = document.headings[start].level
    peers = (i for i, other in document.headings.items() if i > start and other.level <= level)
    end = start + (1 if document.lines[start].lstrip().startswith("#") else 2)
    body = range(end, next(peers, len(document.lines)))
    ours: list[str] = []
    theirs: list[str] = []
    above = ""
    kept = 0  # how many of their lines come before our last words
    for kind, group in groupby(body, document.kinds.__getitem__):
        numbers = list(group)
        found, left = _divide(kind, [document.lines[n].rstrip("\r\n") for n in numbers])
        if found and not ours:
            above, theirs = "\n".join(theirs).strip("\n"), []
        if kind != BLANK or (theirs and theirs[-1]):  # one blank line in a row is enough
            theirs += left
        if found:
            ours += found
            kept, end = len(theirs), numbers[-1] + 1
    among = "\n".join(theirs[:kept]).strip("\n")
    return Section(start, end, squeezed(*ours), above, among)


def _divide(kind: str, lines: list[str]) -> tuple[list[str], list[str]]:
    """What is ours in a paragraph or a block of code, and the lines that are left without it."""
    if kind == CODE and (commands := list(filter(phrases.command_in, lines))):
        left = [line for line in lines if line not in commands]
        is_only_fences = all(line.strip()[:3] in ("", "```") for line in left)
        return commands, [] if is_only_fences else left
    if kind == TEXT:
        text = "\n".join(lines)
        ours = list(filter(phrases.is_ours, re.findall(phrases.SENTENCE, text)))
        rest = re.sub(phrases.SENTENCE, lambda found: "" if found[0] in ours else found[0], text)
        return ours, rest.rstrip().split("\n") if rest.strip() else []
    return [], [""] if kind == BLANK else lines


def put(path: Path, text: str, block: str) -> str:
    """The text with the addendum `block`: in place of an older one, before See Also, or last."""
    document = markdown.scan(text)
    if section := find(document):
        return _replaced(document, section, block)
    if (at := _heading(document, "see also")) is not None:
        return document.splice(at, at, [*block.splitlines(), ""])
    if document.unclosed is not None:
        message = "a code fence or comment opens here and never closes; close it"
        raise UnreadableFile(path, document.unclosed + 1, message)
    return add_at_end(document, block)


def add_at_end(document: Document, block: str) -> str:
    """The text with `block` after a blank line, in a way that `cut` undoes exactly."""
    end = len(document.lines)
    return _spliced(document, end, end, ["", *block.splitlines()])


def _replaced(document: Document, section: Section, block: str) -> str:
    """The text with `block` in the section. The owner's text stays above it, or goes below it."""
    heading, _, body = block.strip().partition("\n\n")
    if squeezed(re.sub(r"```.*", "", body)) == section.ours:
        return document.text
    if document.lines[section.start].lstrip().startswith("#"):
        heading = document.lines[section.start].rstrip("\r\n")  # its level holds the outline
    lines = _paragraphs(heading, section.above, body, section.among)
    if document.kinds[section.end : section.end + 1] not in ([], [BLANK], [HEADING]):
        lines.append("")
    return _spliced(document, section.start, section.end, lines)


def without(text: str) -> str:
    """The text as its owner wrote it. A section with none of our words in it is the owner's."""
    document = markdown.scan(text)
    section = find(document)
    if not (section and section.ours):
        return text
    if section.above or section.among:
        kept = _paragraphs(section.above, section.among)
        return _spliced(document, section.start, section.end, kept)
    # Wiring takes over a heading that the owner had. One in another spelling, over text, is such.
    following = [kind for kind in document.kinds[section.end :] if kind != BLANK]
    is_respelled = document.headings[section.start].title != "Learnings Loop"
    if is_respelled and following[:1] == [TEXT] and document.lines[section.start][0] == "#":
        return document.splice(section.start + 1, section.end, [])
    return cut(document, section.start, section.end)


def cut(document: Document, start: int, end: int) -> str:
    """The text without these lines, and without the blank line that was added with them."""
    if end < len(document.lines):
        return document.splice(start, end + 1 if document.kinds[end] == BLANK else end, [])
    if start > 0 and document.kinds[start - 1] == BLANK:
        start -= 1
    return _spliced(document, start, end, [])


def _paragraphs(*parts: str) -> list[str]:
    """The lines of all parts, with a blank line between one part and the next."""
    return "\n\n".join(filter(None, parts)).split("\n")


def _spliced(document: Document, start: int, end: int, lines: list[str]) -> str:
    """The text with these lines in place of others. If it had no last line end, it gets none."""
    text = document.splice(start, end, lines)
    unterminated = document.lines and document.lines[end - 1][-1] not in "\r\n"
    return text.removesuffix(document.newline) if unterminated else text


def _heading(document: Document, title: str) -> int | None:
    for number, heading in document.headings.items():
        if heading.level > 1 and squeezed(heading.title.lower().strip("*_: ")) == title:
            if heading.level == 2 or title == TITLE:
                return number
    return None
