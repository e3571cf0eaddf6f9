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
    pieces = [re.findall(_PIECE, text) for text in texts]
    words = [_words(text_pieces) for text_pieces in pieces]
    marked: list[set[int]] = [set() for _ in texts]
    for other in range(1, len(texts)):
        matcher = SequenceMatcher(None, list(words[0].values()), list(words[other].values()))
        first_places, other_places = list(words[0]), list(words[other])
        for change, start, end, other_start, other_end in matcher.get_opcodes():
            if change != "equal":
                marked[0].update(first_places[start:end])
                marked[other].update(other_places[other_start:other_end])
    return list(map(_runs, pieces, marked))


def _words(pieces: list[str]) -> dict[int, str]:
    """The words by their position. A sentence's capital is dropped; that of `-D` is kept."""
    return {
        place: piece.lower() if piece.isalpha() and piece[1:].islower() else piece
        for place, piece in enumerate(pieces)
        if piece.strip(' \t\n.,;:()`"，。')
    }


def _runs(pieces: list[str], marks: set[int]) -> list[tuple[str, bool]]:
    """`pieces` joined into marked and unmarked runs. A space between two marked words is marked."""

    def is_marked(place: int) -> bool:
        return place in marks or (pieces[place].isspace() and {place - 1, place + 1} <= marks)

    runs = groupby(range(len(pieces)), is_marked)
    return [("".join(pieces[place] for place in run), marked) for marked, run in runs]
