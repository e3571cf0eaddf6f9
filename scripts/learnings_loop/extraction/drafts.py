"""From a proposal, a ledger entry or an agent's JSON to a decision about a new skill."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..base import files
from ..base.errors import LoopError, Refusal
from ..base.jsonl import Record, field
from ..matching.lexicon import NUMBER_WORDS
from ..redaction import clean
from ..skills import names
from . import catalog, gates, ledger
from .catalog import Card

LONGEST_DESCRIPTION = 1024
LISTS = (
    "triggers",
    "when",
    "inputs",
    "preconditions",
    "steps",
    "output",
    "verification",
    "failure_handling",
    "anti_patterns",
    "evidence",
)


class Draft(NamedTuple):
    """Every text is redacted and, but for the example, one line."""

    name: str
    description: str
    purpose: str
    example: str
    lists: dict[str, list[str]]
    seen: int
    answers: list[gates.Answer]


def merge(idea: str | None, given: Iterable[Record], proposal: str | None, flags: Record) -> Record:
    """The ledger's entry, then each JSON object, then the flags. The later one wins."""
    fields: Record = {}
    if idea:
        path = ledger.locate()
        fields |= _from_ledger(ledger.find(path, files.read(path), idea))
    for one in given:
        fields |= _from_report(one, proposal) if "proposals" in one else one
    return fields | flags | {"gates": field(fields, "gates") | field(flags, "gates")}


def _from_report(report: Record, name: str | None) -> Record:
    """One proposal out of what `learnings mine ... --json` printed."""
    offered = (
        [one for one in report["proposals"] if isinstance(one, dict)]
        if isinstance(report["proposals"], list)
        else []
    )
    chosen = [one for one in offered if name in (None, one.get("name"))]
    if len(chosen) != 1:
        known = ", ".join(str(one.get("name")) for one in offered) or "none"
        raise LoopError(f"pick one proposal with --proposal NAME; there are: {known}")
    return chosen[0]


def _from_ledger(idea: ledger.Idea) -> Record:
    values = idea.values
    # An entry written by hand has no count, but its evidence often opens with one.
    counted = re.findall(
        r"(?<![\w./#-])[a-z]+|(?<![\w./#-])\d{1,3}(?![\d./-])",
        f"{values.get('seen', '')} {values.get('evidence', '')}".lower(),
    )
    counts = [int(word) if word.isdigit() else NUMBER_WORDS.get(word, 0) for word in counted]
    fields = {
        "name": idea.name,
        "description": values.get("lesson"),
        "when": values.get("context"),
        "evidence": [values[key] for key in ("outcome", "evidence") if values.get(key)],
        "seen": next(filter(None, counts), 1),
    }
    return {key: value for key, value in fields.items() if value}


def build(fields: Record) -> Draft:
    name = names.slug(_line(fields, "name"))
    if not name or names.is_vague(name):
        raise Refusal(f"'{name}' does not name a job; pass a --name such as csv-import")
    seen = fields.get("seen", fields.get("successes", 1))
    if type(seen) is not int:
        raise LoopError("`seen` must be the number of times that the pattern occurred")
    lists = {key: _lines(fields, key) for key in LISTS}
    description = _line(fields, "description")
    if len(description) > LONGEST_DESCRIPTION:
        raise Refusal(
            f"the description has {len(description)} characters; the standard allows "
            f"{LONGEST_DESCRIPTION}"
        )
    example = "".join(
        c for c in clean(str(fields.get("example") or "")) if c.isprintable() or c in "\n\t"
    )
    purpose = _line(fields, "purpose") or description
    return Draft(
        name,
        description,
        purpose,
        example.strip("\n"),
        lists,
        seen,
        gates.read(fields.get("gates")),
    )


def reason_to_stop(draft: Draft, cards: Sequence[Card], *, allow_overlap: bool) -> str | None:
    """Why no skill should be created. Any such ending is a success."""
    weakest = draft.answers[0]
    if weakest.score < gates.PASS:
        return f"it fails the gate '{weakest.gate}': {weakest.reason}"
    if draft.seen < 2:
        return (
            "held: it was seen only once. Keep it in the ledger, and pass --seen N here or to "
            "`learnings ledger mark` when it recurs"
        )
    if not allow_overlap and (owner := catalog.owner(draft.name, draft.description, cards)):
        return (
            f"{owner.location} covers this. Add the lesson to it with `learnings append`, or pass "
            "--allow-overlap if the procedure stands alone"
        )
    if not draft.description or not draft.lists["steps"]:
        raise LoopError(
            "a skill needs a --description that says when to use it, and at least one --step"
        )
    return None


def _line(fields: Record, key: str) -> str:
    value = fields.get(key) or ""
    if not isinstance(value, str):
        raise LoopError(f"`{key}` must be text")
    return " ".join("".join(c if c.isprintable() else " " for c in clean(value)).split())


def _lines(fields: Record, key: str) -> list[str]:
    value = fields.get(key) or []
    items = value if isinstance(value, list) else [value]
    return [line for item in items if (line := _line({key: item}, key))]
