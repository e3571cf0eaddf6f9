"""Faults between skills: copies, overlap, size, cycles and dead references."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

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
_NEED_KEYS = ("requires", "depends_on", "depends-on")  # `dependencies` lists packages too


def findings(cards: Sequence[Card]) -> Iterator[Finding]:
    """The faults between `cards`. Of a skill with copies, only the original is compared."""
    families = copies.families(cards)
    originals = [family.original.card for family in families]
    known = by_name([*originals, *cards])
    deprecated = {name for name, card in known.items() if _is_deprecated(card)}
    for original, others in families:
        if others:
            yield _copied(original.card, others)
    for card in originals:
        size = card.head.body_line - 1 + len(markdown.split_lines(card.own_body))
        if size > _MOST_LINES:
            message = f"{size} lines, over {_MOST_LINES}; split it, or use references/"
            yield Finding(card.path, 1, "oversized", message)
        for name, line in _references(card, known).items():
            if name not in known:
                yield Finding(card.path, line, "missing", f"refers to {name}, which is not here")
            elif name in deprecated and card.name not in deprecated:
                yield Finding(card.path, line, "deprecated", f"refers to the deprecated {name}")
    for cycle in _cycles({card.name: _needs(card) & known.keys() for card in originals}):
        message = f"a dependency cycle: {' -> '.join(cycle)}; move what they share to one skill"
        yield Finding(known[cycle[0]].path, 1, "cycle", message)
    yield from _overlaps([card for card in originals if card.name not in deprecated])


def _copied(original: Card, others: list[tuple[str, Card]]) -> Finding:
    places = ", ".join(f"{card.location} (a {kind})" for kind, card in others)
    message = f"one skill, also in {places}; keep them in step, or keep one"
    return Finding(original.path, 1, min(kind for kind, _ in others), message)


def _is_deprecated(card: Card) -> bool:
    head = card.head
    return (
        head.text("status").lower() == "deprecated"
        or card.description.lower().lstrip("[(").startswith("deprecated")
        or head.text("deprecated").lower() not in ("", "false", "no")
        or re.search(r"(?i)status\W{1,6}deprecated", head.body[:500]) is not None
    )


def _references(card: Card, known: dict[str, Card]) -> dict[str, int]:
    """The skills that `card` mentions, known or not, each with the line of its first mention."""
    declared = (name for key in _NEED_KEYS for name in strings(card.head.get(key)))
    found = {name: 1 for name in declared if re.fullmatch(r"[a-z0-9-]+", name)}
    for number, line, _ in card.prose:
        for path, name in re.findall(_LINK, line) if "SKILL.md" in line else ():
            if name in known or not os.path.exists(card.path.parent / path):
                found.setdefault(name, number)
        for name in re.findall(r"`([\w-]+)`", line):
            if name in known:
                found.setdefault(name, number)
    return found


def _needs(card: Card) -> set[str]:
    """The names that `card` says it cannot do without. Some may be no skill's."""
    found = {name for key in (*_NEED_KEYS, "dependencies") for name in strings(card.head.get(key))}
    for _, line, heading in card.prose:
        if heading in _NEED_SECTIONS:
            named = re.findall(r"[\w-]+", line)
        elif re.search("requi|depends on|must first", line.lower()):  # quicker than `_NEEDS`
            named = re.findall(_NEEDS, line)
        else:
            continue
        found.update(name for name in named if "-" in name or f"`{name}`" in line)
    return found - {card.name}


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


def _overlaps(cards: list[Card]) -> Iterator[Finding]:
    """One finding for each skill whose description is like that of earlier ones."""
    abouts = [" ".join([card.description or card.name, *card.triggers.keywords]) for card in cards]
    index = Index(abouts)
    for position, card in enumerate(cards):
        alike = []
        for score, earlier in index.neighbours(position, 3, later=False):
            other = cards[earlier]
            is_suspect = score >= _SUSPECT_SCORE and copies.likeness(card.words, other.words) > 0.5
            if score >= _OVERLAP_SCORE or is_suspect:
                alike.append(f"{score:.0%} like that of {other.location}")
        if alike:
            message = f"its description is {', '.join(alike)}; merge them, or say how they differ"
            yield Finding(card.path, 1, "overlap", message)
