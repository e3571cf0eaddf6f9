"""Sort a skill's wordings into near-duplicates, conflicts and related clusters."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from . import verdict
from .similarity import RELATED_SCORE, Index


class Wording(NamedTuple):
    text: str
    days: frozenset[date]  # when it was seen; may be empty
    active: bool  # every reported pair or cluster has at least one active wording


class Matches(NamedTuple):
    same: list[list[int]]
    conflicts: list[tuple[int, int, str]]  # earlier, later, reason
    related: list[list[int]]  # best first; may hold whole `same` clusters


def match(wordings: Sequence[Wording], apart: Collection[tuple[int, int]] = ()) -> Matches:
    """`wordings` are distinct, oldest first. Pairs in `apart` never share a cluster."""
    neighbours = Index([one.text for one in wordings]).earlier_neighbours(5)
    pairs = [
        (score, a, b, verdict.compare(wordings[a].text, wordings[b].text))
        for b, close in enumerate(neighbours)
        for score, a in close
        if score >= RELATED_SCORE and (wordings[a].active or wordings[b].active)
    ]
    pairs.sort(reverse=True)
    conflicts = [(a, b, v.reason) for _, a, b, v in pairs if v.kind == verdict.CONFLICT]
    rivals = [*apart, *((a, b) for a, b, _ in conflicts)]
    homes = [frozenset({at}) for at in range(len(wordings))]

    def join(kind: str) -> list[list[int]]:
        changed = []
        for _, a, b, judged in pairs:
            both = homes[a] | homes[b]
            if judged.kind == kind and homes[a] != homes[b]:
                if not any(both.issuperset(pair) for pair in rivals):
                    changed.append(a)
                    for at in both:
                        homes[at] = both
        return [sorted(home) for home in dict.fromkeys(homes[at] for at in changed)]

    same = join(verdict.SAME)
    return Matches(same, conflicts, join(verdict.RELATED))
