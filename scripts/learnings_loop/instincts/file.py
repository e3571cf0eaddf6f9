"""An instinct file: one or more blocks of frontmatter, a title, an action and evidence."""

from __future__ import annotations

import re
from datetime import date
from pathlib import Path

from ..base import dates, markdown
from ..base.errors import Finding
from ..base.records import NamedTuple
from ..base.text import squeezed
from . import confidence

PROJECT, GLOBAL = "project", "global"


class Instinct(NamedTuple):
    id: str
    trigger: str
    action: str
    domain: str
    scope: str
    lesson: str  # the id of the lesson that it was promoted to, if it was
    stored: int  # its confidence on the day it was updated
    updated: date | None
    path: Path
    start: int  # where its block lies in the file's text
    text: str  # its block

    def confidence(self, today: date) -> int:
        return confidence.decayed(self.stored, self.updated, today)


def parse(path: Path, text: str, scope: str) -> tuple[list[Instinct], list[Finding]]:
    """The file's instincts, and a finding for each block that is none."""
    # A rule in the body is also `---`, so a block opens only where a known key follows.
    opening = (
        r"(?im)(?:^|(?<=\A\ufeff))---[ \t]*[\r\n]+"
        r"(?=(?:id|trigger|confidence|domain|scope|source)\w*:)"
    )
    starts = [match.start() for match in re.finditer(opening, text)]
    found, problems = [], []
    if text.strip() and not starts:
        problems.append(Finding(path, 1, "no-instinct", "no frontmatter with an `id`; skipped"))
    for start, end in zip(starts, [*starts[1:], len(text)]):
        try:
            found.append(_read(path, start, text[start:end], scope))
        except ValueError as error:
            problems.append(
                Finding(path, text.count("\n", 0, start) + 1, "bad-instinct", f"{error}; skipped")
            )
    return found, problems


def _read(path: Path, start: int, text: str, scope: str) -> Instinct:
    from ..skills import frontmatter  # which an audit with no instincts can do without

    head = frontmatter.parse(text)
    if not head.text("id"):
        raise ValueError("an instinct with no `id`")
    spelled = head.text("confidence").replace(",", ".") or "0.3"
    if not re.fullmatch(r"[01]?\.\d+|[01]", spelled):
        raise ValueError("`confidence` is not a number from 0 to 1")
    if head.text("updated"):
        updated: date | None = dates.parse(head.text("updated"))
    else:
        days = re.findall(r"\d{4}-\d\d-\d\d", _section(head.body, "evidence"))
        updated = max(filter(None, map(dates.iso, days)), default=None)
    return Instinct(
        id=head.text("id"),
        trigger=head.text("trigger"),
        action=squeezed(_section(head.body, "action")),
        domain=head.text("domain"),
        scope=head.text("scope").lower() or scope,
        lesson=head.text("lesson"),
        stored=round(float(spelled) * 100),
        updated=updated,
        path=path,
        start=start,
        text=text,
    )


def _section_span(document: markdown.Document, title: str) -> tuple[int, int] | None:
    """Where the lines under the heading `## title` start and end, less any blank ones last."""
    for at, heading in document.headings.items():
        if heading.level == 2 and heading.title.lower() == title:
            later = (other for other in document.headings if other > at)
            end = min(later, default=len(document.lines))
            while document.kinds[end - 1] == markdown.BLANK:
                end -= 1
            return at + 1, end
    return None


def _section(text: str, title: str) -> str:
    document = markdown.scan(text)
    start, end = _section_span(document, title) or (0, 0)
    return "".join(document.lines[start:end])


def render(
    name: str, trigger: str, action: str, domain: str, level: int, today: date, evidence: str
) -> str:
    """The file of a new instinct."""
    from ..skills import frontmatter

    return f"""\
---
id: {frontmatter.scalar(name)}
trigger: {frontmatter.quote(trigger)}
confidence: {confidence.spelled(level)}
domain: {frontmatter.scalar(domain)}
scope: {PROJECT}
updated: {today}
---

# {name.replace("-", " ").capitalize()}

## Action

{markdown.literal(action)}

## Evidence

- {evidence}
"""


def amended(text: str, fields: dict[str, str], evidence: str) -> str:
    """The block with those fields set and one more line of evidence. The rest is kept."""
    lines, newline = markdown.split_lines(text), markdown.newline_of(text)
    _, end = markdown.frontmatter_span(lines) or (0, 0)
    for key, value in fields.items():
        at = next((i for i in range(end) if lines[i].lower().startswith(f"{key}:")), None)
        if at is None:
            lines.insert(end, "")
            at, end = end, end + 1
        lines[at] = f"{key}: {value}{newline}"
    text = "".join(lines)
    document = markdown.scan(text)
    if span := _section_span(document, "evidence"):
        _, end = span
        return document.splice(end, end, [f"- {evidence}"])
    return markdown.add_lines(text, ["", "## Evidence", "", f"- {evidence}", ""])
