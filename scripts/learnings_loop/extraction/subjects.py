"""What several texts have in common."""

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
    texts: Sequence[str], alike: float, apart: Callable[[str, str], bool] | None = None
) -> list[list[int]]:
    """Join the closest pairs first, while whole groups stay `alike`, so that none is a chain."""
    index = Index(texts)
    close = enumerate(index.earlier_neighbours(_NEIGHBOURS))
    pairs = [(score, a, b) for a, found in close for score, b in found if score >= alike]
    of = [[at] for at in range(len(texts))]
    for _, a, b in sorted(pairs, reverse=True):
        small, large = sorted((of[a], of[b]), key=len)
        if small is large:
            continue
        across = [(x, y) for x in small[:_SAMPLE] for y in large[:_SAMPLE]]
        if sum(index.score(x, y) for x, y in across) < alike * len(across):
            continue
        if not (apart and any(apart(texts[x], texts[y]) for x, y in across)):
            large += small
            for at in small:
                of[at] = large
    return sorted(sorted(members) for at, members in enumerate(of) if at == members[0])


def common_words(texts: Sequence[str], least: int = 2) -> list[str]:
    """The words that `least` of `texts` share, most common first, one spelling for each stem."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text in texts:
        words = content_words(re.sub(r"\[REDACTED-[A-Z-]+\]", " ", text))
        stems = {stem(word): word for word in words if len(word) > 1 and not word.isdigit()}
        counts.update(stems.keys())
        spellings = stems | spellings
    return [spellings[one] for one, count in counts.most_common(_MOST_KEYWORDS) if count >= least]
