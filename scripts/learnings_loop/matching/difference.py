"""Mark the words in which related lessons differ, for a person to read."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

# A word with the signs that code attaches to it, one CJK character, or any other character.
_PIECE = r"(?:(?![\u3040-\u9fff])[^\s.,;:()`\"，。]|[.,:](?=[A-Za-z0-9]))+|\s+|."


def differing(texts: Sequence[str]) -> list[list[tuple[str, bool]]]:
    """Each text as pieces that join back to it. True marks words that the others lack.

    Order counts, or "A before B" and "B before A" would show no difference. Each text is set
    against the first, and the first against every other.
    """
    split = [re.findall(_PIECE, text) for text in texts]
    words = [
        [(at, p) for at, p in enumerate(pieces) if p.strip(' \t\n.,;:()`"，。')] for pieces in split
    ]
    marked: list[set[int]] = [set() for _ in texts]
    keys = [[_key(word) for _, word in one] for one in words]
    for other in range(1, len(texts)):
        for tag, i, j, k, m in SequenceMatcher(None, keys[0], keys[other]).get_opcodes():
            if tag != "equal":
                marked[0].update(at for at, _ in words[0][i:j])
                marked[other].update(at for at, _ in words[other][k:m])
    return [_runs(pieces, marks) for pieces, marks in zip(split, marked)]


def _key(word: str) -> str:
    """The capital that opens a sentence is no difference. That of `-D` is."""
    return word.lower() if word.isalpha() and word[1:].islower() else word


def _runs(pieces: list[str], marks: set[int]) -> list[tuple[str, bool]]:
    def is_marked(at: int) -> bool:
        return at in marks or (pieces[at].isspace() and at - 1 in marks and at + 1 in marks)

    runs = groupby(range(len(pieces)), is_marked)
    return [("".join(pieces[at] for at in run), flag) for flag, run in runs]
