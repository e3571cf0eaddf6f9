"""Decide whether two lessons say the same thing, opposite things, or wording cannot tell.

SequenceMatcher alone calls "under 5 MB" and "over 5 MB" the same. So it is asked last,
and only about texts in which no word that differs can change the meaning.
"""

from ..base.records import NamedTuple
from .conflict import CORRECTION, corrects, reversal
from .equivalents import OPTIONAL
from .reading import PAUSE, Reading, agree, read
from .words import keywords

SAME, CONFLICT, RELATED = "same", "conflict", "related"
_SAME_RATIO = 0.82
_MEASURED = 400  # characters; the ratio costs their square, and `agree` has read the rest
_UNMEASURED = OPTIONAL | {PAUSE}
_CORRECTED_SHARE = 0.25  # of its keywords, which a correction shares with what it corrects


class Verdict(NamedTuple):
    kind: str
    reason: str = ""


def compare(earlier: str, later: str) -> Verdict:
    """SAME, CONFLICT with its reason, or RELATED."""
    a, b = read(earlier), read(later)
    if agree(a, b):
        return Verdict(SAME if _is_near(a, b) else RELATED)
    if corrects(later) and not corrects(earlier):
        first, second = keywords(earlier), keywords(later)
        if len(first & second) > _CORRECTED_SHARE * min(len(first), len(second)):
            return Verdict(CONFLICT, CORRECTION)
    reason = reversal(a.words, b.words)
    return Verdict(CONFLICT if reason else RELATED, reason)


def _is_near(a: Reading, b: Reading) -> bool:
    from difflib import SequenceMatcher  # few pairs come this far

    first, second = _measured_text(a), _measured_text(b)
    if first == second:
        return bool(first)
    # With autojunk, every common letter of a text over 200 characters would be ignored.
    return SequenceMatcher(None, first, second, autojunk=False).ratio() >= _SAME_RATIO


def _measured_text(reading: Reading) -> str:
    return " ".join(word for word in reading.words if word not in _UNMEASURED)[:_MEASURED]
