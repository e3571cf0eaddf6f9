"""Collect the fields of a new skill, and decide whether it should be created."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base import files
from ..base.errors import LoopError, Refusal
from ..base.jsonl import Record, field, objects
from ..base.text import squeezed, visible
from ..matching.lexicon import NUMBER_WORDS
from ..skills import names
from . import catalog, gates, ledger
from .catalog import Card
from .local_paths import portable, without_citation

LONGEST_DESCRIPTION = 1024
_LISTS = """triggers when inputs preconditions steps output verification failure_handling
    anti_patterns evidence""".split()


class Draft(NamedTuple):
    """Every text is redacted and has no local path. All but the example are one line."""

    name: str
    description: str
    purpose: str
    example: str
    lists: dict[str, list[str]]
    seen: int | None  # how often the pattern occurred
    answers: dict[str, gates.Answer]

    @property
    def weakest_answer(self) -> gates.Answer:
        return min(self.answers.values(), key=lambda answer: answer.score)


def merge(idea: str | None, given: Iterable[Record], proposal: str | None, flags: Record) -> Record:
    """The fields of the ledger's `idea`, then each JSON object, then the flags. The later wins."""
    fields: Record = {}
    if idea:
        path = ledger.locate()
        fields |= _from_ledger(ledger.find(path, files.read(path), idea))
    for record in given:
        fields |= _from_report(record, proposal) if "proposals" in record else record
    return fields | flags | {"gates": field(fields, "gates") | field(flags, "gates")}


def _from_report(report: Record, name: str | None) -> Record:
    """One proposal out of what `learnings mine ... --json` printed."""
    offered = objects(report["proposals"])
    chosen = [proposal for proposal in offered if name in (None, proposal.get("name"))]
    if len(chosen) != 1:
        known = ", ".join(str(proposal.get("name")) for proposal in offered) or "none"
        raise LoopError(f"pick one proposal with --proposal NAME; there are: {known}")
    return chosen[0]


def _from_ledger(idea: ledger.Idea) -> Record:
    values = idea.values
    return {
        "name": idea.name,
        "description": values.get("lesson"),
        "when": values.get("context"),
        "evidence": [values.get("outcome"), values.get("evidence")],
        # An entry written by hand has no count, but its evidence often opens with one.
        "seen": _first_count(f"{values.get('seen', '')} {values.get('evidence', '')}") or 1,
    }


def _first_count(text: str) -> int | None:
    """The first number in `text`, in digits or words, that is no part of a date, path or id."""
    for word in re.findall(r"(?<![\w./#-])(?:[a-z]+|\d{1,3}(?![\d./-]))", text.lower()):
        if word.isdigit() or word in NUMBER_WORDS:
            return int(NUMBER_WORDS.get(word, word))
    return None


def build(fields: Record, root: Path) -> Draft:
    """The draft that `fields` give, for the project at `root`. It may still lack some."""

    def line(key: str, value: object) -> str:
        if value and not isinstance(value, str):
            raise LoopError(f"`{key}` must be text")
        return squeezed(visible(portable(str(value or ""), root)))

    lists = {}
    for key in _LISTS:
        given = fields.get(key)
        items = given if isinstance(given, list) else [given]
        if key == "evidence":
            items = [without_citation(item) if isinstance(item, str) else item for item in items]
        lists[key] = [text for item in items if (text := line(key, item))]
    seen = fields.get("seen", fields.get("successes"))
    if seen is not None and type(seen) is not int:
        raise LoopError("`seen` must be the number of times that the pattern occurred")
    description = line("description", fields.get("description"))
    example = portable(str(fields.get("example") or "").replace("\r\n", "\n"), root)
    return Draft(
        name=names.slug(line("name", fields.get("name"))),
        description=description,
        purpose=line("purpose", fields.get("purpose")) or description,
        example=visible(example, keep="\n\t").strip("\n"),
        lists=lists,
        seen=seen,
        answers=gates.read(field(fields, "gates")),
    )


def reason_to_stop(draft: Draft, cards: Sequence[Card]) -> str | None:
    """Why no skill should be created, which is a success. `cards` are those that may cover it.

    A draft that is turned down need not be complete. For any other, one error names all
    that it lacks.
    """
    missing = _missing(draft)
    reason = None
    if not names.is_vague(draft.name) and len(draft.answers) == len(gates.QUESTIONS):
        reason = _objection(draft, cards)
    if reason:
        return f"{reason}. It would also need {'; '.join(missing)}" if missing else reason
    if missing:
        is_declined = names.is_vague(draft.name) or len(draft.description) > LONGEST_DESCRIPTION
        error = Refusal if is_declined else LoopError
        raise error("\n".join(["this draft still needs:", *missing]))
    return None


def _objection(draft: Draft, cards: Sequence[Card]) -> str | None:
    weakest = draft.weakest_answer
    if weakest.score < gates.PASS:
        return f"it fails the gate '{weakest.gate}': {weakest.reason}"
    if draft.seen is None and _missing(draft):
        return None  # the error asks for the count, with the rest
    if (draft.seen or 1) < 2:
        return (
            "held: it was seen only once. Keep it in the ledger, and pass --seen N here or to "
            "`learnings ledger mark` when it recurs"
        )
    if owner := catalog.owner(draft.name, draft.description, cards):
        return (
            f"{owner.location} covers this. Add the lesson to it with `learnings append`, or pass "
            "--allow-overlap if the procedure stands alone"
        )
    return None


def _missing(draft: Draft) -> list[str]:
    """What the draft lacks, each with the flag that gives it."""
    missing = []
    if not draft.name:
        missing.append("a --name, such as csv-import")
    elif names.is_vague(draft.name):
        missing.append(f"a --name such as csv-import: '{draft.name}' does not name a job")
    if not draft.description:
        missing.append("a --description that says when to use it")
    elif (length := len(draft.description)) > LONGEST_DESCRIPTION:
        missing.append(f"a --description within {LONGEST_DESCRIPTION} characters; it has {length}")
    if not draft.lists["steps"]:
        missing.append("at least one --step")
    for gate, question in gates.QUESTIONS.items():
        if gate not in draft.answers:
            flag = f"--gate '{gate}=4:REASON'"
            missing.append(
                f"an answer to the gate '{gate}', from 1 (no) to 5, as {flag}. {question}"
            )
    if missing and draft.seen is None:  # left out alone, it means once
        missing.append("--seen N, the number of times that the pattern occurred (2 or more)")
    return missing
