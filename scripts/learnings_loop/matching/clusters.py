"""Sort the wordings of a home's lessons into near-duplicates, conflicts and related clusters."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import product

from ..base.records import NamedTuple
from .conflict import CORRECTION, corrects
from .similarity import TELLING_OVERLAP, Index
from .verdict import CONFLICT, SAME, compare

# The least score of a pair that joins two clusters, and the least mean score across them,
# which keeps a chain of neighbours from becoming one cluster.
_CLUSTER_SCORE = 0.24
_SAME_DAY = 0.85  # one day's lessons come from one task, and share its words without repeating
_NEIGHBOURS = 8  # each active wording is compared with this many others, so work stays linear
_FAINT_SCORE = 0.12  # below this, not even a correction is about the other lesson
_SAMPLE = 8  # of a cluster's members, for its mean score

Pair = tuple[int, int]  # the positions of two texts


class Wording(NamedTuple):
    text: str
    days: frozenset[date]  # when it was seen; may be empty
    active: bool  # not archived; every reported pair or cluster has one that is active


class Matches(NamedTuple):
    same: list[list[int]]
    conflicts: list[tuple[int, int, str]]  # earlier, later, reason
    related: list[list[int]]  # best first; may hold whole `same` clusters


class _Clusters:
    """Positions in groups. Each starts alone, and a pair in `apart` never shares a group."""

    def __init__(self, size: int, apart: Iterable[Pair]) -> None:
        self.of = [[position] for position in range(size)]  # each position's group
        self._opposed: dict[int, list[int]] = {}
        for a, b in apart:
            self._opposed.setdefault(a, []).append(b)
            self._opposed.setdefault(b, []).append(a)

    def join(self, a: int, b: int) -> bool:
        """Make one group of those of `a` and `b`, and tell whether that changed anything."""
        small, large = sorted((self.of[a], self.of[b]), key=len)
        opposed = (other for member in small for other in self._opposed.get(member, ()))
        if small is large or any(self.of[other] is large for other in opposed):
            return False
        large += small
        for member in small:
            self.of[member] = large
        return True

    def across(self, a: int, b: int) -> list[Pair]:
        """A sample of the pairs between the groups of `a` and `b`; none if they are one."""
        if self.of[a] is self.of[b]:
            return []
        return list(product(self.of[a][:_SAMPLE], self.of[b][:_SAMPLE]))

    def holding(self, positions: Iterable[int]) -> list[list[int]]:
        """The groups of `positions`, each once."""
        groups = {self.of[position][0]: self.of[position] for position in positions}
        return [sorted(group) for group in groups.values()]


def groups(texts: Sequence[str], least_score: float) -> list[list[int]]:
    """The positions of the texts that are near copies or related, in groups of two or more."""
    found = match([Wording(text, frozenset(), active=True) for text in texts], (), least_score)
    related = {position for group in found.related for position in group}
    return found.related + [group for group in found.same if group[0] not in related]


def match(
    wordings: Sequence[Wording], apart: Collection[Pair] = (), least_score: float = _CLUSTER_SCORE
) -> Matches:
    """The near copies, conflicts and related clusters among `wordings`, by position.

    The wordings are distinct, oldest first. Pairs in `apart` never share a cluster.
    """
    index = Index([wording.text for wording in wordings])
    scores = {
        (min(a, b), max(a, b)): score
        for a, wording in enumerate(wordings)
        if wording.active
        for score, b in index.neighbours(a, _NEIGHBOURS)
        if score >= min(_FAINT_SCORE, least_score)
    }
    pairs = sorted(scores, key=lambda pair: scores[pair], reverse=True)
    copies, conflicts = _judge(wordings, index, pairs)
    clusters = _Clusters(len(wordings), [*apart, *conflicts])
    same = sorted(clusters.holding([a for a, b in copies if clusters.join(a, b)]))
    # A conflict is reported if it brings in a new side, so ten values of one setting are not 45.
    reported, sides = [], set[int]()
    for (a, b), reason in conflicts.items():
        if new_sides := {clusters.of[a][0], clusters.of[b][0]} - sides:
            reported.append((a, b, reason))
            sides |= new_sides

    def likeness(a: int, b: int) -> float:
        is_one_task = len(wordings[a].days) == 1 and wordings[a].days == wordings[b].days
        return index.score(a, b) * (_SAME_DAY if is_one_task else 1)

    joined = []
    close = [(likeness(a, b), a, b) for a, b in pairs if scores[a, b] >= least_score]
    for score, a, b in sorted(close, reverse=True):
        if score >= least_score:
            across = [likeness(*pair) for pair in clusters.across(a, b)]
            if sum(across) >= least_score * len(across) and clusters.join(a, b):
                joined.append(a)
    return Matches(same, reported, clusters.holding(joined))


def _judge(
    wordings: Sequence[Wording], index: Index, pairs: list[Pair]
) -> tuple[list[Pair], dict[Pair, str]]:
    """The near copies among `pairs`, and the conflicts with their reasons, closest first."""
    copies, conflicts = [], {}
    compared = set()  # with a closer lesson already; a correction is about the closest alone
    for a, b in pairs:
        earlier, later = wordings[a].text, wordings[b].text
        if index.overlap(a, b) >= TELLING_OVERLAP or (b not in compared and corrects(later)):
            kind, reason = compare(earlier, later)
            if kind == SAME:
                copies.append((a, b))
            elif kind == CONFLICT and not (reason == CORRECTION and b in compared):
                conflicts[a, b] = reason
            compared.add(b)
    return copies, conflicts
