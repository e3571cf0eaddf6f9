"""Faults between skills: overlap, size, cycles and dead references."""

import os
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ..base import markdown
from ..base.errors import Finding
from ..matching.similarity import Index
from ..skills.frontmatter import strings
from .catalog import Card, by_name

MOST_LINES = 500
# Twins for two platforms describe themselves alike, so below the first score bodies must agree.
OVERLAP_SCORE, SUSPECT_SCORE = 0.7, 0.3
# "See also" is no dependency, or every pair of related skills would be a cycle.
_NEEDS = (
    r"(?i)(?<!not )\b(?:requires?|depends on|prerequisites?"
    r"|must first \w+)\W{1,5}(?:the )?(?:skill )?[`\[*]*([\w-]+)"
)
_NEED_SECTIONS = ("dependencies", "depends on", "requires", "required skills", "prerequisites")


class Reference(NamedTuple):
    name: str
    line: int
    needed: bool
    missing: bool


def findings(cards: Sequence[Card], documents: Sequence[markdown.Document]) -> Iterator[Finding]:
    known = by_name(cards)
    deprecated = {name for name, card in known.items() if _is_deprecated(card)}
    needs: dict[str, set[str]] = {}
    for card, document in zip(cards, documents):
        if (size := card.head.body_line - 1 + len(document.lines)) > MOST_LINES:
            yield Finding(
                card.path,
                1,
                "oversized",
                f"{size} lines, over {MOST_LINES}; split it, or move detail to references/",
            )
        references = [one for one in _references(card, document, known) if one.name != card.name]
        needs[card.name] = {one.name for one in references if one.needed and one.name in known}
        for one in {one.name: one for one in reversed(references)}.values():
            if one.missing:
                yield Finding(
                    card.path, one.line, "missing", f"refers to {one.name}, which is not here"
                )
            elif one.name in deprecated and card.name not in deprecated:
                yield Finding(
                    card.path, one.line, "deprecated", f"refers to {one.name}, which is deprecated"
                )
    for cycle in _cycles(needs):
        yield Finding(
            known[cycle[0]].path,
            1,
            "cycle",
            f"a dependency cycle: {' -> '.join(cycle)}; move what they share to one skill",
        )
    yield from _overlaps([card for card in cards if card.name not in deprecated])


def _is_deprecated(card: Card) -> bool:
    head = card.head
    return (
        "deprecated"
        in (head.text("status").lower(), head.text("description").lower().lstrip("[(")[:10])
        or head.text("deprecated").lower() not in ("", "false", "no")
        or re.search(r"(?i)status\W{1,6}deprecated", head.body[:500]) is not None
    )


def _references(
    card: Card, document: markdown.Document, known: dict[str, Card]
) -> Iterator[Reference]:
    for key in ("requires", "dependencies", "depends_on", "depends-on"):
        for name in strings(card.head.get(key)):
            if re.fullmatch(r"[a-z0-9-]+", name):  # packages are listed under these keys too
                yield Reference(name, 1, True, name not in known and key != "dependencies")
    in_needs = False
    for at, line in enumerate(document.lines):
        if heading := document.headings.get(at):
            in_needs = heading.title.lower() in _NEED_SECTIONS
        if document.kinds[at] != markdown.TEXT:
            continue
        number, lower = card.head.body_line + at, line.lower()
        needed = set(re.findall(r"[\w-]+", line) if in_needs else ())
        if "requi" in lower or "depends on" in lower or "must first" in lower:
            needed.update(re.findall(_NEEDS, line))
        yield from (
            Reference(name, number, True, False)
            for name in sorted(needed)
            if name in known and ("-" in name or f"`{name}`" in line)
        )
        if "SKILL.md" in line:
            for path, name in re.findall(
                r"(?<![\w./~-])((?:\.\./|\.ai/skills/)(?:[\w.-]+/)*?([\w-]+)/SKILL\.md)", line
            ):
                there = name in known or os.path.exists(card.path.parent / path)
                yield Reference(name, number, name in needed, not there)
        if "`" in line:
            yield from (
                Reference(name, number, False, False)
                for name in re.findall(r"`([\w-]+)`", line)
                if name in known
            )


def _cycles(needs: dict[str, set[str]]) -> Iterator[list[str]]:
    while True:
        try:
            TopologicalSorter({name: sorted(needed) for name, needed in needs.items()}).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            needs[cycle[0]].discard(cycle[1])
            yield cycle


def _same_body(a: Card, b: Card) -> bool:
    first, second = (set(card.head.body[:8000].lower().split()) for card in (a, b))
    return 2 * len(first & second) > len(first | second)


def _overlaps(cards: list[Card]) -> Iterator[Finding]:
    index = Index(
        [
            " ".join([card.head.text("description") or card.name, *card.triggers.keywords])
            for card in cards
        ]
    )
    for card, close in zip(cards, index.earlier_neighbours(3)):
        for score, position in close:
            if score >= OVERLAP_SCORE or (
                score >= SUSPECT_SCORE and _same_body(card, cards[position])
            ):
                message = (
                    f"its description is {score:.0%} like that of {cards[position].name}; "
                    "merge them, or say how they differ"
                )
                yield Finding(card.path, 1, "overlap", message)
