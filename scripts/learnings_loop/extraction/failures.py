"""Patterns of failure: three memories with one cause deserve something permanent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ..matching.similarity import Index
from ..skills import names
from . import catalog
from .catalog import Card
from .memories import Feedback

LEAST_MEMORIES = 3
EXTEND, RULE, NEW_SKILL = "extend-skill", "rule", "new-skill"
_ALIKE = 0.1  # the mean similarity between two clusters that makes them one
_SAMPLE = 10


class Candidate(NamedTuple):
    name: str
    route: str
    owner: str | None
    seen: int
    keywords: list[str]
    how: str
    evidence: list[str]


def propose(memories: Sequence[Feedback], cards: Sequence[Card]) -> list[Candidate]:
    groups = (group for group in _clusters(memories) if len(group) >= LEAST_MEMORIES)
    return sorted((_candidate(group, cards) for group in groups), key=lambda c: (-c.seen, c.name))


def _clusters(memories: Sequence[Feedback]) -> list[list[Feedback]]:
    """Join the closest pairs first, while whole clusters stay alike, so that none is a chain."""
    index = Index([memory.point for memory in memories])
    pairs = [
        (score, a, b) for a, close in enumerate(index.earlier_neighbours(8)) for score, b in close
    ]
    clusters = {i: [i] for i in range(len(memories))}
    for score, a, b in sorted(pairs, reverse=True):
        one, other = clusters[a], clusters[b]
        if score >= _ALIKE and one is not other:
            if fmean(index.score(x, y) for x in one[:_SAMPLE] for y in other[:_SAMPLE]) >= _ALIKE:
                clusters.update(dict.fromkeys(one + other, one + other))
    return [
        [memories[i] for i in sorted(members)]
        for first, members in clusters.items()
        if first == members[0]
    ]


def _candidate(group: list[Feedback], cards: Sequence[Card]) -> Candidate:
    words = catalog.common_words([memory.point for memory in group])
    name = names.slug(" ".join(words[:3]))
    owner = catalog.owner(name, " ".join(words), cards)
    how = max((memory.how or memory.summary for memory in group), key=_steps)
    return Candidate(
        name=name,
        route=EXTEND if owner else NEW_SKILL if _steps(how) >= 3 else RULE,
        owner=str(owner.location) if owner else None,
        seen=len(group),
        keywords=words,
        how=how[:500],
        evidence=[f"{(memory.why or memory.summary)[:200]} ({memory.source})" for memory in group],
    )


def _steps(how: str) -> int:
    """One instruction is a rule. A procedure of three is a skill."""
    return len(
        [
            part
            for part in re.split(r"(?:^| )(?:\d[.)]|-) |[.;] | then | puis |→| 후 | 다음 ", how)
            if part.strip()
        ]
    )
