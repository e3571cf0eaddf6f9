"""Find the few reliable signs of a conflict: two lessons that are alike but for one reversal."""

import re
from functools import lru_cache

from .equivalents import OPTIONAL
from .lexicon import NEGATIONS
from .reading import PAUSE
from .words import stem

CORRECTION = "announced correction"
_CORRECTS = r"(?:correction|erratum)\s*(?:[^\w\s]|to|of)|corrects|supersedes|更正|訂正"
_NOT = "not"
_NEGATIONS = NEGATIONS | frozenset("nicht nie niemals nunca не 不 没 勿 别 안".split())
_IGNORED = OPTIONAL | frozenset(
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
    return re.match(_CORRECTS, text.lstrip("*[( ")[:20].lower()) is not None


def reversal(a: tuple[str, ...], b: tuple[str, ...]) -> str:
    """Name the one reversal between two lessons' words, in their advice or else in the whole."""
    (advice_a, whole_a), (advice_b, whole_b) = _stems(a), _stems(b)
    return _sign(advice_a, advice_b) or _sign(whole_a, whole_b)


@lru_cache(maxsize=4096)
def _stems(words: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The stems that matter in a lesson's advice, and those in the whole lesson."""
    advice = [root for word in _advice(words) for root in _stems_of(word)]
    return advice, [root for word in words for root in _stems_of(word)]


def _advice(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words before a lesson's reasons, which start at "because" or at a new clause."""
    in_preface = bool(words) and words[0] in _CONDITIONS - {"not"}  # "In CI, ..."
    for position, (word, following) in enumerate(zip(words, words[1:])):
        if word == PAUSE and in_preface:
            in_preface = False
        elif position > 1 and (
            word in _REASONS or (word == PAUSE and following not in _CONDITIONS)
        ):
            return words[:position]
    return words


@lru_cache(maxsize=50_000)
def _stems_of(word: str) -> tuple[str, ...]:
    """A word's stem, if it matters. The number in `v2`, `5s` or `workers=4` stands apart."""
    if word in _IGNORED or word == PAUSE:
        return ()
    if word.isalpha():
        return (_NOT if word in _NEGATIONS else stem(word),)
    pieces = filter(None, re.split(r"(\d+(?:[._,]\d+)*)|=", word.removesuffix(".0")))
    return tuple(
        re.sub("[_,]", "", piece) if piece[0].isdigit() else stem(piece) for piece in pieces
    )


def _sign(a: list[str], b: list[str]) -> str:
    """The name of the one reversal that turns `a` into `b`, or ""."""
    if a == b or not a or not b or abs(len(a) - len(b)) > 1:
        return ""
    if len(a) != len(b):
        is_negated = [word for word in a if word != _NOT] == [word for word in b if word != _NOT]
        return "negation" if is_negated else ""
    only_a, only_b = set(a) - set(b), set(b) - set(a)
    if only_a and only_b and all(word[0].isdigit() for word in only_a | only_b):
        return "changed number" if len(only_a) == 1 and len(a) > 1 else ""
    changed = [position for position in range(len(a)) if a[position] != b[position]]
    if len(changed) == 1:
        return "opposite words" if _are_opposites(a[changed[0]], b[changed[0]]) else ""
    middle = slice(changed[0], changed[-1] + 1)
    return "swapped order" if sorted(a) == sorted(b) and _is_swap(a[middle], b[middle]) else ""


def _are_opposites(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    is_negated = len(short) > 2 and any(long == prefix + short for prefix in _NEGATING_PREFIXES)
    return is_negated or {first, second} in _OPPOSITES


def _is_swap(a: list[str], b: list[str]) -> bool:
    """Tell whether what stands on the two sides of a word such as `before` has changed places."""
    sides = []
    for words in (a, b):
        pivots = [position for position, word in enumerate(words) if word in _PIVOTS]
        if len(pivots) != 1:
            return False
        left, right = set(words[: pivots[0]]), set(words[pivots[0] + 1 :])
        sides.append((left - right, right - left))
    # "Test before you push" and "Before you push, test" move the pivot with its side.
    (left_a, right_a), (left_b, right_b) = sides
    return bool(left_a & right_b and right_a & left_b)
