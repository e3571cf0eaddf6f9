"""Group texts that are alike, and find the words that a group has in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence

from ..matching.similarity import Index
from ..matching.words import content_words, stem

_MOST_KEYWORDS = 8
_NEIGHBOURS = 8
_SAMPLE = 10  # of a group's members, for its mean score


def groups(
    texts: Sequence[str], least_score: float, conflict: Callable[[str, str], bool] | None = None
) -> list[list[int]]:
    """The positions of `texts`, in groups. No group holds two texts that `conflict`.

    The closest pairs are joined first. Two groups join only if their mean score reaches
    `least_score` too, so that a chain of neighbours does not become one group.
    """
    index = Index(texts)
    pairs = [
        (score, later, earlier)
        for later, neighbours in enumerate(index.earlier_neighbours(_NEIGHBOURS))
        for score, earlier in neighbours
        if score >= least_score
    ]
    group_of = [[position] for position in range(len(texts))]
    for _, later, earlier in sorted(pairs, reverse=True):
        small, large = sorted((group_of[later], group_of[earlier]), key=len)
        if small is large:
            continue
        across = [(a, b) for a in small[:_SAMPLE] for b in large[:_SAMPLE]]
        if sum(index.score(a, b) for a, b in across) < least_score * len(across):
            continue
        if conflict and any(conflict(texts[a], texts[b]) for a, b in across):
            continue
        large += small
        for position in small:
            group_of[position] = large
    return sorted(sorted(group) for position, group in enumerate(group_of) if position == group[0])


def common_words(texts: Sequence[str], least: int = 2) -> list[str]:
    """The words that `least` of `texts` share, most common first, one spelling for each stem."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text in texts:
        words = content_words(re.sub(r"\[REDACTED-[A-Z-]+\]", " ", text))
        by_stem = {stem(word): word for word in words if len(word) > 1 and not word.isdigit()}
        counts.update(by_stem.keys())
        spellings = by_stem | spellings
    return [spellings[root] for root, count in counts.most_common(_MOST_KEYWORDS) if count >= least]
