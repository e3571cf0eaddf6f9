"""How the terms of two claims differ: by opposites, by replacement or by addition."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from . import lexicon
from .claim import CJK_NOT, Claim, Term
from .words import stem

# Terms that can reverse a lesson but never name its subject.
_GRAMMAR = frozenset({CJK_NOT, *map(stem, lexicon.TELLING)})


class Difference(NamedTuple):
    opposites: list[tuple[Term, Term]]
    only_a: list[Term]  # with no counterpart: no synonym, clipped form or opposite
    only_b: list[Term]
    replaced: list[tuple[list[Term], list[Term]]]  # other words between the same neighbours
    shared: int
    overlap: float  # the shared part of the shorter claim, or of the two leads


def between(a: Claim, b: Claim) -> Difference:
    opposites = _opposites(a, b)
    paired = {term.stem for pair in opposites for term in pair}
    lone_a, lone_b = _lone(a, b) - paired, _lone(b, a) - paired
    sizes = [len(claim.stems - _GRAMMAR) for claim in (a, b)]
    shared = min(sizes[0] - len(lone_a), sizes[1] - len(lone_b))
    gaps_a, gaps_b = _gaps(a, lone_a), _gaps(b, lone_b)
    return Difference(
        opposites,
        [term for term in a.terms if term.stem in lone_a],
        [term for term in b.terms if term.stem in lone_b],
        [(run, gaps_b[slot]) for slot, run in gaps_a.items() if slot in gaps_b],
        shared,
        max(shared / max(1, min(sizes)), _lead_overlap(a, b, lone_a | lone_b)),
    )


def _lead_overlap(a: Claim, b: Claim, lone: set[str]) -> float:
    leads = {term.stem for term in a.terms + b.terms if term.in_lead} - _GRAMMAR
    return 0.8 if len(leads) > 1 and not leads & lone else 0.0


def is_light(term: Term) -> bool:
    """Tell whether `term` is an everyday word that a second telling swaps freely."""
    return not term.is_name and term.stem in _table(lexicon.SYNONYMS)


@cache
def _table(lines: str) -> dict[str, set[str]]:
    """For each stem, the stems across the `/` on its line, or on all of a line without one."""
    table: dict[str, set[str]] = {}
    for line in lines.strip().splitlines():
        sides = [set(map(stem, side.split())) for side in line.split("/")]
        for one, other in ((sides[0], sides[-1]), (sides[-1], sides[0])):
            for word in one:
                table.setdefault(word, set()).update(other)
    return table


def _opposites(a: Claim, b: Claim) -> list[tuple[Term, Term]]:
    counts_a, counts_b = (Counter(term.stem for term in claim.terms) for claim in (a, b))
    surplus_a, surplus_b = counts_a - counts_b, counts_b - counts_a
    spare_b = [(j, y) for j, y in enumerate(b.terms) if y.stem in surplus_b]
    return [
        (x, y)
        for i, x in enumerate(a.terms)
        if x.stem in surplus_a
        for j, y in spare_b
        if _opposed(x.stem, y.stem) and (_beside(a, i) & _beside(b, j) or len(a.terms) == 1)
    ]


def _opposed(x: str, y: str) -> bool:
    short, long = sorted((x, y), key=len)
    if len(short) > 2 and long.endswith(short):
        return long.removesuffix(short) in lexicon.NEGATING_PREFIXES
    return y in _table(lexicon.OPPOSITES).get(x, ())


def _beside(claim: Claim, at: int) -> set[str]:
    return {term.stem for term in claim.terms[max(0, at - 2) : at + 3]}


def _lone(a: Claim, b: Claim) -> set[str]:
    spare = b.stems - a.stems
    spelled_apart = _compounds(a, b) | _compounds(b, a)
    return {
        term.stem
        for term in a.terms
        if term.stem not in b.stems
        and term.stem not in _GRAMMAR
        and term.stem not in spelled_apart
        and (term.is_name or not any(_variant(term.stem, other) for other in spare))
    }


def _compounds(a: Claim, b: Claim) -> set[str]:
    """The stems of `time out` in `a` and of `timeout` or `time_out` in `b`."""
    words = a.wording.split()[:200]
    joined = {stem(one.replace("_", "")): one for one in b.stems if "_" in one}
    return {
        part
        for pair in zip(words, words[1:])
        if (whole := joined.get(stem("".join(pair))) or stem("".join(pair))) in b.stems
        for part in (*map(stem, pair), whole)
    }


def _variant(x: str, y: str) -> bool:
    short, long = (x, y) if len(x) < len(y) else (y, x)
    clipped = len(short) >= 3 and len(long) >= 5 and long.startswith(short) and long.isalpha()
    return clipped or y in _table(lexicon.SYNONYMS).get(x, ())


def _gaps(claim: Claim, lone: set[str]) -> dict[tuple[str, str], list[Term]]:
    """Each run of lone terms, keyed by the stems on its two sides."""
    terms = [term for term in claim.terms if term.stem not in _GRAMMAR]
    stems, gaps, at = ["", *(term.stem for term in terms), ""], {}, 0
    for is_lone, group in groupby(terms, lambda term: term.stem in lone):
        run = list(group)
        if is_lone:
            gaps[stems[at], stems[at + len(run) + 1]] = run
        at += len(run)
    return gaps


def differing(texts: Sequence[str]) -> list[list[tuple[str, bool]]]:
    """Each text as pieces that join back to it. True marks words that the others lack."""
    split = [re.findall(r"\s+|\S+", text) for text in texts]
    shared = set.intersection(*map(set, split)) if split else set()
    return [[(one, not one.isspace() and one not in shared) for one in text] for text in split]
