"""The three shapes that a drafted skill can take."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from ..base.markdown import literal
from ..skills.frontmatter import quote, scalar
from .drafts import Draft

STANDARD, FULL, FLAT = "standard", "full", "flat"
FIRST_VERSION = "0.1.0"
REQUIRED = {
    STANDARD: (),
    FULL: (
        *("Purpose", "Trigger", "Inputs", "Preconditions", "Procedure", "Output Contract"),
        *("Verification", "Failure Handling", "Self-Improvement Rules", "Version", "Changelog"),
    ),
    FLAT: ("Pattern", "When to Apply", "How to Apply", "Example", "Anti-Patterns"),
}
_IMPROVING = (
    "Record what goes wrong with `learnings append`. Change this file only in a reviewed edit."
)


def render(draft: Draft, layout: str, today: date) -> str:
    """A required section with nothing to say gets a TODO, which `check` reports."""
    triggers = ", ".join(trigger.replace(",", " ") for trigger in draft.lists["triggers"])
    head = [f"name: {scalar(draft.name)}", f"description: {scalar(draft.description)}"]
    if layout == FLAT:
        head += [f"triggers: {scalar(triggers or draft.name.replace('-', ' '))}"]
    else:  # the standard allows no other keys at the top
        head += ["metadata:", f"  version: {quote(FIRST_VERSION)}"]
        head += [f"  triggers: {quote(triggers)}"] if triggers else []
    body = [] if layout == FLAT else [f"# {draft.name.replace('-', ' ').capitalize()}"]
    for title, text in _sections(draft, layout, today).items():
        if text or title in REQUIRED[layout]:
            body += [f"## {title}", text or "TODO: fill this in."]
    return "\n".join(["---", *head, "---", "", "\n\n".join(body), ""])


def _sections(draft: Draft, layout: str, today: date) -> dict[str, str]:
    lists = {key: _bullets(items) for key, items in draft.lists.items()}
    steps = "\n".join(f"{n}. {literal(step)}" for n, step in enumerate(draft.lists["steps"], 1))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", draft.example))])
    example = f"{fence}\n{draft.example}\n{fence}" if draft.example else ""
    when = lists["when"] or _bullets([draft.description])
    if layout == FLAT:
        texts = (literal(draft.purpose), when, steps, example, lists["anti_patterns"])
        return dict(zip(REQUIRED[FLAT], texts))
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
    evidence = f"Seen {draft.seen} times." + (
        f"\n\n{lists['evidence']}" if lists["evidence"] else ""
    )
    if layout == STANDARD:
        return sections | {"Evidence": evidence}
    changelog = f"### {FIRST_VERSION} ({today})\n\nFirst candidate. Evidence: {evidence}"
    return sections | {
        "Self-Improvement Rules": _IMPROVING,
        "Version": FIRST_VERSION,
        "Changelog": changelog,
    }


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {literal(item)}" for item in items)


def changelog_entry(draft: Draft, location: str, today: date) -> list[str]:
    return [
        "",
        f"## {today} {draft.name} {FIRST_VERSION}",
        "",
        f"- Created: {location}",
        f"- Reason: {draft.purpose}",
        f"- Evidence: {'; '.join([f'seen {draft.seen} times', *draft.lists['evidence']])}",
        "- Expected improvement: "
        f"{next(a.reason for a in draft.answers if a.gate == 'non-obvious')}",
        f"- Verification: {'; '.join(draft.lists['verification']) or 'none yet'}",
    ]
