"""Write a draft as the text of a skill, in one of three layouts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from ..base.markdown import literal
from ..skills.frontmatter import quote, scalar
from .drafts import Draft

STANDARD, FULL, FLAT = "standard", "full", "flat"
FIRST_VERSION = "0.1.0"
REQUIRED_SECTIONS = {
    STANDARD: [],
    FULL: (
        "Purpose, Trigger, Inputs, Preconditions, Procedure, Output Contract, Verification, "
        "Failure Handling, Self-Improvement Rules, Version, Changelog"
    ).split(", "),
    FLAT: ["Pattern", "When to Apply", "How to Apply", "Example", "Anti-Patterns"],
}
_SELF_IMPROVEMENT = (
    "Record what goes wrong with `learnings append`. Change this file only in a reviewed edit."
)


def render(draft: Draft, layout: str, today: date) -> str:
    """The skill's file. A required section with nothing to say gets a TODO."""
    triggers = ", ".join(trigger.replace(",", " ") for trigger in draft.lists["triggers"])
    title = draft.name.replace("-", " ")
    head = [f"name: {scalar(draft.name)}", f"description: {scalar(draft.description)}"]
    body = []
    if layout == FLAT:
        head.append(f"triggers: {scalar(triggers or title)}")
    else:  # the standard allows no other keys at the top
        head += ["metadata:", f"  version: {quote(FIRST_VERSION)}"]
        if triggers:
            head.append(f"  triggers: {quote(triggers)}")
        body.append(f"# {title.capitalize()}")
    for heading, text in _sections(draft, layout, today).items():
        if text or heading in REQUIRED_SECTIONS[layout]:
            body += [f"## {heading}", text or "TODO: fill this in."]
    return "\n".join(["---", *head, "---", "", "\n\n".join(body), ""])


def unfilled(draft: Draft, layout: str, today: date) -> list[str]:
    """The headings under which `render` writes a TODO."""
    sections = _sections(draft, layout, today)
    return [heading for heading in REQUIRED_SECTIONS[layout] if not sections[heading]]


def _sections(draft: Draft, layout: str, today: date) -> dict[str, str]:
    """The text under each heading, in the layout's order."""
    lists = {key: _bullets(items) for key, items in draft.lists.items()}
    steps = "\n".join(f"{n}. {literal(step)}" for n, step in enumerate(draft.lists["steps"], 1))
    example = _fenced(draft.example) if draft.example else ""
    when = lists["when"] or _bullets([draft.description])
    if layout == FLAT:
        texts = (literal(draft.purpose), when, steps, example, lists["anti_patterns"])
        return dict(zip(REQUIRED_SECTIONS[FLAT], texts))
    sections = {
        "Purpose": literal(draft.purpose),
        "Trigger": when if layout == FULL else lists["when"],
        "Inputs": lists["inputs"],
        "Preconditions": lists["preconditions"],
        "Procedure": steps,
        "Output Contract": lists["output"],
        "Verification": lists["verification"],
        "Failure Handling": lists["failure_handling"],
        "Anti-Patterns": lists["anti_patterns"],
        "Examples": example,
    }
    evidence = f"Seen {draft.seen} times.\n\n{lists['evidence']}".rstrip()
    if layout == STANDARD:
        return sections | {"Evidence": evidence}
    return sections | {
        "Self-Improvement Rules": _SELF_IMPROVEMENT,
        "Version": FIRST_VERSION,
        "Changelog": f"### {FIRST_VERSION} ({today})\n\nFirst candidate. Evidence: {evidence}",
    }


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {literal(item)}" for item in items)


def _fenced(code: str) -> str:
    """`code` in a fence that none of its own backticks can close."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}\n{code}\n{fence}"


def changelog_entry(draft: Draft, location: str, today: date) -> list[str]:
    return [
        "",
        f"## {today} {draft.name} {FIRST_VERSION}",
        "",
        f"- Created: {location}",
        f"- Reason: {draft.purpose}",
        f"- Evidence: {'; '.join([f'seen {draft.seen} times', *draft.lists['evidence']])}",
        f"- Expected improvement: {draft.answers['non-obvious'].reason}",
        f"- Verification: {'; '.join(draft.lists['verification']) or 'none yet'}",
    ]
