"""Group texts that are alike, and find the words that a group has in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence

from ..matching.clusters import Clusters
from ..matching.similarity import Index
from ..matching.words import content_words, stem

_MOST_KEYWORDS = 8
_NEIGHBOURS = 8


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
    clusters = Clusters(len(texts))
    for _, later, earlier in sorted(pairs, reverse=True):
        across = clusters.across(later, earlier)
        is_close = sum(index.score(a, b) for a, b in across) >= least_score * len(across)
        if is_close and not (conflict and any(conflict(texts[a], texts[b]) for a, b in across)):
            clusters.join(later, earlier)
    return sorted(clusters.holding(range(len(texts))))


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
