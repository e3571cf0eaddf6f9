"""Sort a skill's wordings into near-duplicates, conflicts and related clusters."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import date

from ..base.records import NamedTuple
from .conflict import CORRECTION, corrects
from .similarity import TELLING_OVERLAP, Index
from .verdict import CONFLICT, SAME, compare

# The least score of a pair that joins two clusters, and the least mean score across them,
# which keeps a chain of neighbours from becoming one cluster.
CLUSTER_SCORE = 0.24
SAME_DAY = 0.85  # one day's lessons come from one task, and share its words without repeating
_NEIGHBOURS = 8  # each active wording is compared with this many others, so work stays linear
_FAINT_SCORE = 0.12  # below this, not even a correction is about the other lesson
_SAMPLE = 8  # of a cluster's members, for its mean score


class Wording(NamedTuple):
    text: str
    days: frozenset[date]  # when it was seen; may be empty
    active: bool  # every reported pair or cluster has at least one active wording


class Matches(NamedTuple):
    same: list[list[int]]
    conflicts: list[tuple[int, int, str]]  # earlier, later, reason
    related: list[list[int]]  # best first; may hold whole `same` clusters


class _Clusters:
    """Disjoint sets of positions. Two that hold a pair of rivals are never joined."""

    def __init__(self, size: int) -> None:
        self.of = [[at] for at in range(size)]
        self._rivals: dict[int, list[int]] = {}

    def oppose(self, a: int, b: int) -> None:
        self._rivals.setdefault(a, []).append(b)
        self._rivals.setdefault(b, []).append(a)

    def join(self, a: int, b: int) -> bool:
        small, large = sorted((self.of[a], self.of[b]), key=len)
        rivals = (rival for at in small for rival in self._rivals.get(at, ()))
        if small is large or any(self.of[rival] is large for rival in rivals):
            return False
        large += small
        for at in small:
            self.of[at] = large
        return True

    def holding(self, positions: list[int]) -> list[list[int]]:
        return [sorted(one) for one in {self.of[at][0]: self.of[at] for at in positions}.values()]


def match(wordings: Sequence[Wording], apart: Collection[tuple[int, int]] = ()) -> Matches:
    """`wordings` are distinct, oldest first. Pairs in `apart` never share a cluster."""
    index = Index([one.text for one in wordings])
    scores = {
        (min(a, b), max(a, b)): score
        for a, wording in enumerate(wordings)
        if wording.active
        for score, b in index.neighbours(a, _NEIGHBOURS)
        if score >= _FAINT_SCORE
    }
    pairs = sorted(scores, key=scores.__getitem__, reverse=True)
    copies, conflicts = _judge(wordings, index, pairs)
    clusters = _Clusters(len(wordings))
    for a, b in [*apart, *conflicts]:
        clusters.oppose(a, b)
    same = sorted(clusters.holding([a for a, b in copies if clusters.join(a, b)]))
    # A conflict is reported if it brings in a new side, so ten values of one setting are not 45.
    reported, sides = [], set[int]()
    for (a, b), reason in conflicts.items():
        if new := {clusters.of[a][0], clusters.of[b][0]} - sides:
            reported.append((a, b, reason))
            sides |= new

    def likeness(a: int, b: int) -> float:
        days = wordings[a].days
        one_task = len(days) == 1 and days == wordings[b].days
        return index.score(a, b) * (SAME_DAY if one_task else 1)

    joined = []
    close = [(likeness(*pair), *pair) for pair in pairs if scores[pair] >= CLUSTER_SCORE]
    for score, a, b in sorted(close, reverse=True):
        if score >= CLUSTER_SCORE and clusters.of[a] is not clusters.of[b]:
            across = [
                likeness(x, y) for x in clusters.of[a][:_SAMPLE] for y in clusters.of[b][:_SAMPLE]
            ]
            if sum(across) >= CLUSTER_SCORE * len(across) and clusters.join(a, b):
                joined.append(a)
    return Matches(same, reported, clusters.holding(joined))


def _judge(
    wordings: Sequence[Wording], index: Index, pairs: list[tuple[int, int]]
) -> tuple[list[tuple[int, int]], dict[tuple[int, int], str]]:
    """The near copies among `pairs`, and the conflicts with their reasons, closest first."""
    copies, conflicts, corrections = [], {}, set()
    for a, b in pairs:
        earlier, later = wordings[a].text, wordings[b].text
        if index.overlap(a, b) >= TELLING_OVERLAP or (b not in corrections and corrects(later)):
            kind, reason = compare(earlier, later)
            if kind == SAME:
                copies.append((a, b))
            elif kind == CONFLICT and not (reason == CORRECTION and b in corrections):
                conflicts[a, b] = reason
            corrections.add(b)  # a correction is about one lesson: the closest
    return copies, conflicts
