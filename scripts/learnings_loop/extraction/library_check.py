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

_MOST_LINES = 500
# Twins for two platforms describe themselves alike, so below the first score bodies must agree.
_OVERLAP_SCORE, _SUSPECT_SCORE = 0.7, 0.3
# "See also" is no dependency, or every pair of related skills would be a cycle.
_NEEDS = (
    r"(?i)(?<!not )\b(?:requires?|depends on|prerequisites?"
    r"|must first \w+)\W{1,5}(?:the )?(?:skill )?[`\[*]*([\w-]+)"
)
_LINK = r"(?<![\w./~-])((?:\.\./|\.ai/skills/)(?:[\w.-]+/)*?([\w-]+)/SKILL\.md)"
_NEED_SECTIONS = ("dependencies", "depends on", "requires", "required skills", "prerequisites")


class Reference(NamedTuple):
    """One skill's mention of another."""

    name: str
    line: int
    is_needed: bool
    is_missing: bool = False


def findings(cards: Sequence[Card]) -> Iterator[Finding]:
    """The faults between `cards`. Of a skill with copies, only the original is compared."""
    families = copies.families(cards)
    originals = [family.original for family in families]
    known = by_name([*(original.card for original in originals), *cards])
    deprecated = {name for name, card in known.items() if _is_deprecated(card)}
    for family in families:
        yield from _family_findings(family)
    yield from _dependencies([original.card for original in originals], known, deprecated)
    yield from _overlaps([skill for skill in originals if skill.card.name not in deprecated])


def _family_findings(family: copies.Family) -> Iterator[Finding]:
    parts = []
    for kind, plural in ((copies.COPY, "copies"), (copies.TRANSLATION, "translations")):
        if places := [str(card.location) for its_kind, card in family.others if its_kind == kind]:
            what = f"{len(places)} {plural}" if len(places) > 1 else f"a {kind}"
            parts.append(f"{what} ({', '.join(places)})")
    if parts:
        message = f"one skill with {' and '.join(parts)}; keep them in step, or keep one"
        yield Finding(family.original.card.path, 1, min(kind for kind, _ in family.others), message)
    for card in (family.original.card, *(card for _, card in family.others)):
        if card.size > _MOST_LINES:
            message = f"{card.size} lines, over {_MOST_LINES}; split it, or use references/"
            yield Finding(card.path, 1, "oversized", message)
            break


def _dependencies(
    cards: Sequence[Card], known: dict[str, Card], deprecated: set[str]
) -> Iterator[Finding]:
    needs: dict[str, set[str]] = {}
    for card in cards:
        references = [ref for ref in _references(card, known) if ref.name != card.name]
        needs[card.name] = {ref.name for ref in references if ref.is_needed and ref.name in known}
        first_mentions = {ref.name: ref for ref in reversed(references)}
        for name, line, _, is_missing in first_mentions.values():
            if is_missing:
                yield Finding(card.path, line, "missing", f"refers to {name}, which is not here")
            elif name in deprecated and card.name not in deprecated:
                yield Finding(card.path, line, "deprecated", f"refers to the deprecated {name}")
    for cycle in _cycles(needs):
        message = f"a dependency cycle: {' -> '.join(cycle)}; move what they share to one skill"
        yield Finding(known[cycle[0]].path, 1, "cycle", message)


def _is_deprecated(card: Card) -> bool:
    head = card.head
    return (
        head.text("status").lower() == "deprecated"
        or head.text("description").lower().lstrip("[(").startswith("deprecated")
        or head.text("deprecated").lower() not in ("", "false", "no")
        or re.search(r"(?i)status\W{1,6}deprecated", head.body[:500]) is not None
    )


def _references(card: Card, known: dict[str, Card]) -> Iterator[Reference]:
    for key in ("requires", "dependencies", "depends_on", "depends-on"):
        for name in strings(card.head.get(key)):
            if re.fullmatch(r"[a-z0-9-]+", name):  # packages are listed under these keys too
                is_missing = name not in known and key != "dependencies"
                yield Reference(name, 1, is_needed=True, is_missing=is_missing)
    document, in_needs = card.document, False
    for index, line in enumerate(document.lines):
        if heading := document.headings.get(index):
            in_needs = heading.title.lower() in _NEED_SECTIONS
        if document.kinds[index] != markdown.TEXT:
            continue
        number, lower = card.head.body_line + index, line.lower()
        needed = set(re.findall(r"[\w-]+", line) if in_needs else ())
        if "requi" in lower or "depends on" in lower or "must first" in lower:  # a quick test
            needed.update(re.findall(_NEEDS, line))
        for name in sorted(needed):
            if name in known and ("-" in name or f"`{name}`" in line):
                yield Reference(name, number, is_needed=True)
        if "SKILL.md" in line:
            for path, name in re.findall(_LINK, line):
                exists = name in known or os.path.exists(card.path.parent / path)
                yield Reference(name, number, is_needed=name in needed, is_missing=not exists)
        for name in re.findall(r"`([\w-]+)`", line):
            if name in known:
                yield Reference(name, number, is_needed=False)


def _cycles(needs: dict[str, set[str]]) -> Iterator[list[str]]:
    """Each cycle in `needs`, which loses one link of each."""
    while True:
        try:
            TopologicalSorter({name: sorted(needed) for name, needed in needs.items()}).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            needs[cycle[0]].discard(cycle[1])
            yield cycle


def _overlaps(skills: list[copies.Profile]) -> Iterator[Finding]:
    """One finding for each skill whose description is like that of earlier ones."""
    cards = [skill.card for skill in skills]
    abouts = ((card.head.text("description") or card.name, card.triggers) for card in cards)
    index = Index([" ".join([about, *triggers.keywords]) for about, triggers in abouts])
    for skill, neighbours in zip(skills, index.earlier_neighbours(3)):
        alike = []
        for score, position in neighbours:
            other, card = skills[position], cards[position]
            if score >= _OVERLAP_SCORE or (score >= _SUSPECT_SCORE and skill.likeness(other) > 0.5):
                label = card.location if card.name == skill.card.name else card.name
                alike.append(f"{score:.0%} like that of {label}")
        if alike:
            message = f"its description is {', '.join(alike)}; merge them, or say how they differ"
            yield Finding(skill.card.path, 1, "overlap", message)
