"""Find the few reliable signs of a conflict: two lessons that are alike but for one reversal."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from .equivalents import OPTIONAL
from .lexicon import NEGATIONS
from .reading import PAUSE
from .words import stem

CORRECTION = "announced correction"
_NOT = "not"
_NEGATIONS = NEGATIONS | frozenset("nicht nie niemals nunca не 不 没 勿 别 안".split())
_LIGHT = OPTIONAL | frozenset(
    "this for in at with use uses using must should each every all 要".split()
)
_REASONS = frozenset("because since so otherwise car sinon".split())
_CONDITIONS = frozenset(
    """if when whenever while unless until except but only after before during for from in on at
    as since under with without not si quand dans pour sur""".split()
)
_PIVOTS = frozenset(map(stem, "before after over than not to into avant après".split()))
_OPPOSITES = {
    frozenset(map(stem, pair.split("/")))
    for pair in """before/after if/unless enable/disable on/off true/false allow/deny allow/block
    allow/forbid accept/reject include/exclude add/remove keep/drop keep/delete run/skip
    increase/decrease increase/reduce raise/lower first/last required/optional tabs/spaces
    avant/après activer/désactiver 前/后 前/後""".split()
}
_NEGATING_PREFIXES = ("un", "non", "dis", "de", "in", "im")


def corrects(text: str) -> bool:
    """Tell whether `text` opens by saying that it corrects an earlier lesson."""
    opening = text.lstrip("*[( ")[:20].lower()
    return opening.startswith(("correct", "supersedes", "erratum", "更正", "訂正")) and bool(
        re.match(r"(?:correction|erratum)\s*(?:[^\w\s]|to|of)|corrects|supersedes|[更訂]", opening)
    )


def reversal(a: tuple[str, ...], b: tuple[str, ...]) -> str:
    """Name the one reversal between two lessons' words, in their advice or else in the whole."""
    (advice_a, whole_a), (advice_b, whole_b) = _outlines(a), _outlines(b)
    return _sign(advice_a, advice_b) or _sign(whole_a, whole_b)


@lru_cache(maxsize=4096)
def _outlines(words: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The stems of the advice, which ends where its reasons begin, and of the whole lesson."""
    introduced = bool(words) and words[0] in _CONDITIONS - {"not"}  # "In CI, ..."
    for at, word in enumerate(words[:-1]):
        if word == PAUSE and introduced:
            introduced = False
        elif at > 1 and (word in _REASONS or (word == PAUSE and words[at + 1] not in _CONDITIONS)):
            return _outline(words[:at]), _outline(words)
    return _outline(words), _outline(words)


def _outline(words: Sequence[str]) -> list[str]:
    return [piece for word in words for piece in _pieces(word)]


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> tuple[str, ...]:
    """A word's stem, if it matters. The number in `v2`, `5s` or `workers=4` stands apart."""
    if word in _LIGHT or word == PAUSE:
        return ()
    if word.isalpha():
        return (_NOT if word in _NEGATIONS else stem(word),)
    pieces = re.split(r"(\d+(?:[._,]\d+)*)|=", word.removesuffix(".0"))
    return tuple(
        piece.replace("_", "").replace(",", "") if piece[0].isdigit() else stem(piece)
        for piece in pieces
        if piece
    )


def _sign(a: list[str], b: list[str]) -> str:
    if a == b or not a or not b or abs(len(a) - len(b)) > 1:
        return ""
    if len(a) != len(b):
        first_said, then_said = ([word for word in one if word != _NOT] for one in (a, b))
        return "negation" if first_said == then_said else ""
    only_a, only_b = set(a) - set(b), set(b) - set(a)
    if only_a and only_b and all(word[0].isdigit() for word in only_a | only_b):
        return "changed number" if len(only_a) == 1 < len(a) else ""
    changed = [at for at in range(len(a)) if a[at] != b[at]]
    if len(changed) == 1:
        return "opposite words" if _opposed(a[changed[0]], b[changed[0]]) else ""
    first, last = changed[0], changed[-1] + 1
    return "swapped order" if sorted(a) == sorted(b) and _traded(a, b, first, last) else ""


def _opposed(x: str, y: str) -> bool:
    short, long = sorted((x, y), key=len)
    negated = len(short) > 2 and any(long == prefix + short for prefix in _NEGATING_PREFIXES)
    return negated or {x, y} in _OPPOSITES


def _traded(a: list[str], b: list[str], first: int, last: int) -> bool:
    """Tell whether what stands on the two sides of a word such as `before` has changed places."""
    pivots = [[at for at in range(first, last) if one[at] in _PIVOTS] for one in (a, b)]
    if len(pivots[0]) != 1 or len(pivots[1]) != 1:
        return False
    (i,), (j,) = pivots
    left_a, right_a, left_b, right_b = map(
        set, (a[first:i], a[i + 1 : last], b[first:j], b[j + 1 : last])
    )
    # "Test before you push" and "Before you push, test" move the pivot with its side.
    return bool((left_a - right_a) & (right_b - left_b) and (right_a - left_a) & (left_b - right_b))
