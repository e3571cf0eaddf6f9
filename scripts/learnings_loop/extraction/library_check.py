"""Faults between skills: copies, overlap, size, cycles and dead references."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ..base import markdown
from ..base.errors import Finding
from ..matching.similarity import Index
from ..skills.frontmatter import strings
from . import copies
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


def findings(cards: Sequence[Card]) -> list[Finding]:
    """A skill with copies or translations is reported once, and its original stands for them."""
    families = copies.families(cards)
    originals = [family.original.card for family in families]
    known = by_name([*originals, *cards])
    deprecated = {name for name, card in known.items() if _is_deprecated(card)}
    current = [one.original for one in families if one.original.card.name not in deprecated]
    return [
        *(_copied(family) for family in families if family.others),
        *filter(None, map(_oversized, families)),
        *_dependencies(originals, known, deprecated),
        *_overlaps(current),
    ]


def _copied(family: copies.Family) -> Finding:
    parts = []
    for kind, plural in ((copies.COPY, "copies"), (copies.TRANSLATION, "translations")):
        if places := [str(card.location) for one, card in family.others if one == kind]:
            what = f"{len(places)} {plural}" if places[1:] else f"a {kind}"
            parts.append(f"{what} ({', '.join(places)})")
    message = f"one skill with {' and '.join(parts)}; keep them in step, or keep one"
    return Finding(family.original.card.path, 1, min(kind for kind, _ in family.others), message)


def _oversized(family: copies.Family) -> Finding | None:
    for card in (family.original.card, *(card for _, card in family.others)):
        if card.size > MOST_LINES:
            advice = "split it, or move detail to references/"
            return Finding(
                card.path, 1, "oversized", f"{card.size} lines, over {MOST_LINES}; {advice}"
            )
    return None


def _dependencies(
    cards: Sequence[Card], known: dict[str, Card], deprecated: set[str]
) -> Iterator[Finding]:
    needs: dict[str, set[str]] = {}
    for card in cards:
        references = [one for one in _references(card, known) if one.name != card.name]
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


def _is_deprecated(card: Card) -> bool:
    head = card.head
    return (
        "deprecated"
        in (head.text("status").lower(), head.text("description").lower().lstrip("[(")[:10])
        or head.text("deprecated").lower() not in ("", "false", "no")
        or re.search(r"(?i)status\W{1,6}deprecated", head.body[:500]) is not None
    )


def _references(card: Card, known: dict[str, Card]) -> Iterator[Reference]:
    document = card.document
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


def _overlaps(texts: list[copies.Text]) -> Iterator[Finding]:
    """One finding for a skill, however many it is like."""
    cards = [text.card for text in texts]
    index = Index(
        [" ".join([c.head.text("description") or c.name, *c.triggers.keywords]) for c in cards]
    )
    for text, close in zip(texts, index.earlier_neighbours(3)):
        alike = [
            f"{score:.0%} like that of "
            f"{cards[at].location if cards[at].name == text.card.name else cards[at].name}"
            for score, at in close
            if score >= OVERLAP_SCORE or (score >= SUSPECT_SCORE and text.likeness(texts[at]) > 0.5)
        ]
        if alike:
            message = f"its description is {', '.join(alike)}; merge them, or say how they differ"
            yield Finding(text.card.path, 1, "overlap", message)
