"""Score texts by the cosine of their stems and identifiers, weighted by rarity and length.

Rare and long words weigh more. `lock_timeout` counts both whole and in its parts.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain

from .words import SKIPPED, content_words, identifiers, respelled, stem

RELATED_SCORE = 0.17  # from here up, a text is worth showing beside another
TELLING_OVERLAP = 0.5  # below this share of words, no verdict but `related` is likely

# Weights are computed as if this many unrelated texts were present too. Without them,
# two lessons alone in a skill would share only "common" words and never look alike.
_BACKGROUND = 20
_STEM = 6  # letters kept, which links the word forms that cutting endings misses
_LONG = 8  # a longer word says more about the subject, up to this length
_REACH = 150  # a feature suggests at most this many texts on each side, so work stays linear
_LONGEST_TEXT = 2000


@lru_cache(maxsize=100_000)
def _features(chunk: str) -> tuple[str, ...]:
    """The stems in a run of text without spaces, and each identifier in it as a whole."""
    word = chunk.rstrip(".,;:").lower()
    if word.isalpha() and chunk.isascii() and chunk[1:] == chunk[1:].lower():
        return () if word in SKIPPED else (stem(respelled(word))[:_STEM],)
    stems = [stem(word)[:_STEM] if word.isalpha() else word for word in content_words(chunk)]
    return (*stems, *identifiers(chunk))


class Index:
    """Similarity among a fixed list of texts, which are named by position."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [
            set(chain.from_iterable(map(_features, text[:_LONGEST_TEXT].split()))) for text in texts
        ]
        size = len(texts) + _BACKGROUND
        self._weights = {
            feature: math.log(size / count) * min(len(feature), _LONG)
            for feature, count in Counter(chain.from_iterable(self._texts)).items()
        }
        self._norms = [math.sqrt(self._weigh(features)) or 1.0 for features in self._texts]

    def _weigh(self, features: set[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, features))

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        """For each feature, the positions of the texts that have it."""
        holders: dict[str, list[int]] = {feature: [] for feature in self._weights}
        for position, features in enumerate(self._texts):
            for feature in features:
                holders[feature].append(position)
        return holders

    def score(self, a: int, b: int) -> float:
        """From 0, nothing shared, to 1."""
        return self._weigh(self._texts[a] & self._texts[b]) / (self._norms[a] * self._norms[b])

    def overlap(self, a: int, b: int) -> float:
        """The share of the shorter text that the other has too, however common its words are."""
        first, second = self._texts[a], self._texts[b]
        return len(first & second) / max(1, min(len(first), len(second)))

    def neighbours(self, a: int, most: int, *, later: bool = True) -> list[tuple[float, int]]:
        """The closest texts to `a` with their scores, best first, without comparing every pair."""
        shared: dict[int, float] = {}
        for feature in sorted(self._texts[a]):
            holders, weight = self._holders[feature], self._weights[feature]
            if len(holders) > _REACH or not later:
                own = bisect_left(holders, a)
                holders = holders[max(0, own - _REACH) : own + _REACH if later else own]
            for b in holders:
                shared[b] = shared.get(b, 0.0) + weight
        shared.pop(a, None)
        norms = self._norms
        scores = {b: weight / (norms[a] * norms[b]) for b, weight in shared.items()}
        closest = sorted(scores, key=scores.__getitem__)[-most:]
        return [(scores[b], b) for b in reversed(closest)]


def rank(query: str, texts: Sequence[str]) -> list[tuple[float, int]]:
    """The positions of `texts` with their scores against `query`, best first."""
    index, last = Index([*texts, query]), len(texts)
    return sorted([(index.score(text, last), text) for text in range(last)], reverse=True)
