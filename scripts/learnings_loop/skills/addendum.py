"""The `## Learnings Loop` section of a host's SKILL.md. Pure functions of text."""

from __future__ import annotations

import re

from ..base import markdown
from ..base.markdown import Document

TITLE = "learnings loop"
_OURS = r"learnings[.\w]*\.md|append_learning|--section|--confirms|SKILL\.md|skill's folder"


def locate(document: Document) -> tuple[int, int] | None:
    """From the heading to the last paragraph about the loop. An owner's own text is left out."""
    start = _heading(document, TITLE)
    if start is None:
        return None
    end = block = start + 1
    for number, kind in enumerate([*document.kinds[block:], markdown.HEADING], block):
        if kind in (markdown.BLANK, markdown.HEADING):
            if paragraph := "".join(document.lines[block:number]):
                if not re.search(_OURS, paragraph):
                    break
                end = number
            if kind == markdown.HEADING:
                break
            block = number + 1
    return start, end


def is_in(text: str) -> bool:
    # An audit reads megabytes of SKILL.md for this, so try the few lines that can matter first:
    # the frontmatter whole, then fences, rules and likely headings.
    if text.startswith("---") and "<!--" not in text and "\r" not in text:
        head, rule, body = text.partition("\n---")
        outline = re.findall(r"\n(?:## L|---|[-*+\d.) \t]*[`~]{3}).*", rule + body)
        if _heading(markdown.scan(head + "".join(outline)), TITLE) is not None:
            return True
    return _heading(markdown.scan(text), TITLE) is not None


def add(document: Document, addendum: str) -> str:
    """Insert before `## See Also`, else at the end, in a way that `remove` undoes exactly."""
    lines = addendum.splitlines()
    if (at := _heading(document, "see also")) is not None:
        return document.splice(at, at, [*lines, ""])
    end = len(document.lines)
    text = document.splice(end, end, ["", *lines])
    unterminated = document.lines and document.lines[-1][-1] not in "\r\n"
    return text.removesuffix(document.newline) if unterminated else text


def replace(document: Document, span: tuple[int, int], addendum: str) -> str:
    text = document.splice(*span, addendum.splitlines())
    unterminated = document.lines[span[1] - 1][-1] not in "\r\n"
    return text.removesuffix(document.newline) if unterminated else text


def remove(document: Document, span: tuple[int, int]) -> str:
    start, end = span
    if end < len(document.lines):
        return document.splice(start, end + (document.kinds[end] == markdown.BLANK), [])
    text = document.splice(start - (document.kinds[start - 1 : start] == [markdown.BLANK]), end, [])
    unterminated = document.lines[-1][-1] not in "\r\n"
    return text.removesuffix(document.newline) if unterminated else text


def _heading(document: Document, title: str) -> int | None:
    for number, heading in document.headings.items():
        if heading.level > 1 and " ".join(heading.title.lower().strip("*_: ").split()) == title:
            if heading.level == 2 or title == TITLE:
                return number
    return None
