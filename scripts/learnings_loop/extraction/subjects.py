"""Find the words that several texts have in common, to name a proposal by."""

import re
from collections import Counter
from collections.abc import Sequence

from ..matching.words import content_words, stem

_MOST_KEYWORDS = 8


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
