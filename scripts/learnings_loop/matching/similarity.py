"""Rank texts by TF-IDF cosine over stems and character 4-grams."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from .words import concept, content_words, grams

RELATED_SCORE = 0.17  # from here up, a pair is worth a guard's time and a person's look

# Weights are computed as if this many unrelated texts were present too. Without them,
# two lessons alone in a skill would share only "common" words and never look alike.
_BACKGROUND = 20
_LONGEST_POSTING = 150  # a stem in more texts than this suggests only the latest ones
_LONGEST_TEXT = 2000


class _Space:
    """Texts as sets of features, each feature weighted by its rarity."""

    def __init__(self, features: list[set[str]]) -> None:
        self.features = features
        size = len(features) + _BACKGROUND
        counts = Counter(chain.from_iterable(features))
        by_count = {count: math.log(size / count) ** 2 for count in set(counts.values())}
        self.weights = {feature: by_count[count] for feature, count in counts.items()}
        self.norms = [math.sqrt(self.weigh(one)) or 1.0 for one in features]

    def weigh(self, features: set[str]) -> float:
        return math.fsum(map(self.weights.__getitem__, features))

    def cosine(self, a: int, b: int) -> float:
        return self.weigh(self.features[a] & self.features[b]) / (self.norms[a] * self.norms[b])


class Index:
    """Similarity among a fixed list of texts, which are named by position."""

    def __init__(self, texts: Sequence[str]) -> None:
        words = [content_words(text[:_LONGEST_TEXT]) for text in texts]
        self._stems = _Space([set(map(concept, one)) for one in words])
        self._grams = _Space([set(chain.from_iterable(map(grams, one))) for one in words])

    def score(self, a: int, b: int) -> float:
        """From 0, nothing shared, to 1."""
        return (self._stems.cosine(a, b) + self._grams.cosine(a, b)) / 2

    def overlap(self, a: int, b: int) -> float:
        """The share of their stems that both have, however common those are."""
        first, second = self._stems.features[a], self._stems.features[b]
        return len(first & second) / max(1, len(first | second))

    def ranking(self, a: int) -> list[tuple[float, int]]:
        """Every other text with its score against `a`, best first."""
        others = (b for b in range(len(self._stems.features)) if b != a)
        return sorted(((self.score(a, b), b) for b in others), reverse=True)

    def earlier_neighbours(self, most: int) -> list[list[tuple[float, int]]]:
        """For each text, its closest earlier ones, best first, without comparing every pair."""
        space = self._stems
        postings: dict[str, list[int]] = {}
        neighbours = []
        for a, features in enumerate(space.features):
            shared: dict[int, float] = {}
            for feature in sorted(features):
                posting, weight = postings.setdefault(feature, []), space.weights[feature]
                for b in posting[-_LONGEST_POSTING:]:
                    shared[b] = shared.get(b, 0.0) + weight
                posting.append(a)
            best = sorted(shared, key=lambda b: shared[b] / space.norms[b])[-most:]
            neighbours.append(sorted(((self.score(a, b), b) for b in best), reverse=True))
        return neighbours


def rank(query: str, texts: Sequence[str]) -> list[tuple[float, int]]:
    """The positions of `texts` with their scores against `query`, best first."""
    return Index([*texts, query]).ranking(len(texts))
