"""An instinct file: one or more blocks of frontmatter, a title, an action and evidence."""

from __future__ import annotations

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import dates, markdown
from ..base.errors import Finding
from ..skills import frontmatter
from . import confidence

PROJECT, GLOBAL = "project", "global"


class Instinct(NamedTuple):
    id: str
    trigger: str
    action: str
    domain: str
    scope: str
    stored: int
    updated: date | None
    path: Path
    start: int  # where its block lies in the file's text
    text: str

    def confidence(self, today: date) -> int:
        return confidence.decayed(self.stored, self.updated, today)


def parse(path: Path, text: str, scope: str) -> tuple[list[Instinct], list[Finding]]:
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
    head = frontmatter.parse(text)
    if not head.text("id"):
        raise ValueError("an instinct with no `id`")
    spelled = head.text("confidence").replace(",", ".") or "0.3"
    if not re.fullmatch(r"[01]?\.\d+|[01]", spelled):
        raise ValueError("`confidence` is not a number from 0 to 1")
    seen = [
        day
        for one in re.findall(r"\d{4}-\d\d-\d\d", _section(head.body, "evidence"))
        if (day := dates.iso(one))
    ]
    updated = dates.parse(head.text("updated")) if head.text("updated") else max(seen, default=None)
    return Instinct(
        head.text("id"),
        head.text("trigger"),
        " ".join(_section(head.body, "action").split()),
        head.text("domain"),
        head.text("scope").lower() or scope,
        round(float(spelled) * 100),
        updated,
        path,
        start,
        text,
    )


def _section_span(text: str, title: str) -> tuple[markdown.Document, int, int] | None:
    document = markdown.scan(text)
    for at, heading in document.headings.items():
        if heading.level == 2 and heading.title.lower() == title:
            end = min(
                (other for other in document.headings if other > at), default=len(document.lines)
            )
            while document.kinds[end - 1] == markdown.BLANK:
                end -= 1
            return document, at + 1, end
    return None


def _section(text: str, title: str) -> str:
    span = _section_span(text, title)
    return "".join(span[0].lines[span[1] : span[2]]) if span else ""


def render(
    name: str,
    trigger: str,
    action: str,
    domain: str,
    scope: str,
    sightings: int,
    note: str,
    today: date,
) -> str:
    level = confidence.spelled(confidence.initial(sightings))
    return (
        f"---\nid: {frontmatter.scalar(name)}\ntrigger: "
        f"{frontmatter.quote(trigger)}\nconfidence: {level}\n"
        f"domain: {frontmatter.scalar(domain)}\nscope: {scope}\nupdated: {today}\n---\n\n"
        f"# {name.replace('-', ' ').capitalize()}\n\n## Action\n\n{markdown.literal(action)}\n\n"
        f"## Evidence\n\n- {today}: seen {sightings}x{note and ': ' + note}\n"
    )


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
    if span := _section_span(text, "evidence"):
        return span[0].splice(span[2], span[2], [f"- {evidence}"])
    return markdown.add_lines(text, ["", "## Evidence", "", f"- {evidence}", ""])
