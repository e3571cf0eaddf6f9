"""Is one skill well formed, and is a candidate ready to be active?"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..base import markdown
from ..base.errors import Finding
from ..matching.words import keywords
from ..skills import names
from .catalog import Card
from .drafts import LONGEST_DESCRIPTION
from .layouts import FLAT, FULL, REQUIRED, STANDARD

# A line that is a placeholder, not one that speaks of placeholders.
_PLACEHOLDER = (
    r"(?:[-*+]|\d+\.)?\s*(?:(?:TODO|TBD|FIXME)(?::.*|\.)?|\[(?:TODO|TBD)\b.*\]|\{[\w -]+\}"
    r"|\{\{[\w -]+\}\})"
)


def headings(document: markdown.Document) -> set[str]:
    return {
        re.sub(r"^[\d.) ]+", "", heading.title).lower().rstrip(":")
        for heading in document.headings.values()
    }


def layout_of(card: Card, titles: set[str]) -> str:
    if card.is_flat:
        return FLAT
    in_place = card.path.absolute().parent.parent.match(".ai/skills")
    return FULL if in_place or "self-improvement rules" in titles else STANDARD


def findings(card: Card, document: markdown.Document) -> Iterator[Finding]:
    titles = headings(document)
    layout = layout_of(card, titles)
    for number, message in card.head.warnings:
        yield Finding(card.path, number, "frontmatter", message)
    if card.head.fields or layout != FULL:  # that layout predates frontmatter
        yield from (Finding(card.path, 1, "frontmatter", message) for message in _frontmatter(card))
    if names.is_vague(card.name):
        yield Finding(card.path, 1, "name", f"'{card.name}' does not describe a job; rename it")
    for title in REQUIRED[layout]:
        stated = title == "Version" and version(card)
        if not stated and not any(one.startswith(title.lower()) for one in titles):
            yield Finding(card.path, 1, "section", f"the {layout} layout needs a '{title}' section")
    for at, line in enumerate(document.lines):
        suspect = "TODO" in line or "TBD" in line or "FIXME" in line or "{" in line
        if suspect and document.kinds[at] == markdown.TEXT:
            if re.fullmatch(_PLACEHOLDER, line.strip()):
                number = card.head.body_line + at
                yield Finding(card.path, number, "placeholder", "a placeholder is left; fill it in")


def _frontmatter(card: Card) -> Iterator[str]:
    name, description = card.head.text("name"), card.head.text("description")
    if not name:
        yield f"no `name`; add `name: {names.slug(card.name)}`"
    elif name != names.slug(name):
        yield f"`name` must be lower-case words joined by hyphens, as {names.slug(name)}"
    elif name != card.name:
        yield f"`name` is {name} but clients load it as {card.name}; make them agree"
    if not description or re.fullmatch(_PLACEHOLDER, description):
        yield "no `description`, so no agent knows when to load it"
    elif len(description) > LONGEST_DESCRIPTION:
        yield f"`description` has {len(description)} characters; the limit is {LONGEST_DESCRIPTION}"


def fires(card: Card, prompt: str) -> bool:
    """With no triggers, the name or two words of the description stand in for a model's choice."""
    if card.triggers.every:
        return card.triggers.match(prompt) is not None
    words, name = keywords(prompt), keywords(card.name)
    return len(words & card.keywords) >= 2 or bool(name and name <= words)


def prompt_findings(
    card: Card, should: Sequence[str], should_not: Sequence[str]
) -> Iterator[Finding]:
    what = "its triggers" if card.triggers.every else "its description (it has no triggers)"
    for prompt in should:
        if not fires(card, prompt):
            yield Finding(card.path, 1, "transfer", f"'{prompt}' does not match {what}; widen it")
    for prompt in should_not:
        if fires(card, prompt):
            yield Finding(card.path, 1, "counterexample", f"'{prompt}' matches {what}; tighten it")


def version(card: Card) -> str:
    if declared := card.head.text("version"):
        return declared
    stated = re.search(r"(?im)^(?:#+ |\**)version\W{0,8}(\d+\.\d+[.\d]*)", card.head.body)
    return stated[1] if stated else ""


def blockers(
    card: Card, document: markdown.Document, found: Sequence[Finding], should: int, should_not: int
) -> list[str] | None:
    """What keeps a candidate from being active. None if it is not a candidate."""
    unfinished = card.head.text("status").lower() in ("candidate", "draft")
    if not unfinished and not version(card).startswith("0."):
        return None
    titles = " ".join(headings(document))
    needs = {
        "fix the findings above": bool(found),
        "document the procedure": not re.search("procedure|steps|workflow|how to", titles),
        "add a Verification section": "verif" not in titles,
        "pass two --should prompts: the original task and a different one": should < 2,
        "pass one --should-not prompt: a near miss": should_not < 1,
    }
    return [need for need, missing in needs.items() if missing]
