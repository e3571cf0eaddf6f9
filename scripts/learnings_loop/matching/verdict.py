"""Decide whether two close lessons say the same thing or opposite things.

SequenceMatcher alone calls "Always X" and "Never X" the same, and two lessons about
different subjects in one sentence frame too. So the guards run first, and it runs last.
"""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from . import lexicon
from .claim import CJK_NOT, Claim, Term, read
from .difference import Difference, between, is_light
from .words import is_cjk, stem

SAME, CONFLICT, RELATED = "same", "conflict", "related"
LOOKALIKE = "lookalike"  # one sentence frame around different subjects
CORRECTION = "announced correction"
SAME_RATIO = 0.82
_FRAME_RATIO = 0.4
_PIVOTS = frozenset(map(stem, lexicon.PIVOTS))


class Verdict(NamedTuple):
    kind: str
    reason: str = ""


def compare(earlier: str, later: str) -> Verdict:
    """SAME, CONFLICT with its reason, LOOKALIKE, or RELATED where wording cannot tell."""
    a, b = read(earlier), read(later)
    if a.wording and (a.wording, a.numbers, a.signs) == (b.wording, b.numbers, b.signs):
        return Verdict(SAME)
    common = len(a.stems & b.stems) / max(1, min(len(a.stems), len(b.stems)))
    if b.corrects and not a.corrects and common >= 0.25:
        return Verdict(CONFLICT, CORRECTION)
    if common < 0.25 and min(len(a.stems), len(b.stems)) > 2:
        return Verdict(RELATED)
    diff = between(a, b)
    if diff.overlap < 0.5:
        return Verdict(RELATED)
    reason = _reversal(a, b, diff) or _changed_number(a, b)
    # A long lesson told twice may differ in a word. A conflict must be about one subject.
    if _other_subject(diff) and (reason or diff.shared < 12):
        first, second = (claim.wording.split()[:200] for claim in (a, b))
        words = SequenceMatcher(None, first, second, autojunk=False)
        return Verdict(LOOKALIKE if words.ratio() >= _FRAME_RATIO else RELATED)
    if reason:
        return Verdict(CONFLICT, reason)
    return Verdict(SAME if _agree(a, b, diff) and _near(a, b) else RELATED)


def _other_subject(diff: Difference) -> bool:
    """Each names something that the other does not, or the advice has another word in one slot."""
    if all(any(t.is_name and t.in_lead for t in side) for side in (diff.only_a, diff.only_b)):
        return True
    return any(
        x[0].in_lead and y[0].in_lead and not is_cjk(x[0].stem[0]) and not _is_light_swap(x, y)
        for x, y in diff.replaced
    )


def _is_light_swap(x: list[Term], y: list[Term]) -> bool:
    return all(map(is_light, x + y)) and len(x + y) <= 3


def _reversal(a: Claim, b: Claim, diff: Difference) -> str:
    """Name the reversal, if any. Two on one point cancel: "do not enable" is "disable"."""
    if diff.overlap < 0.6:
        return ""
    opposed = [(x, y) for x, y in diff.opposites if bool(x.negation) == bool(y.negation)]
    # In the reasons that follow the advice, a "not" is usually just another way to say it.
    negated = _polarity_differs(
        a, b, lead_only=diff.overlap < 0.9 or len(diff.only_a + diff.only_b) > 2
    )
    if (pivots := _swapped(a, b)) and (diff.overlap >= 0.9 or _framed_alike(a, b)):
        cancelled = bool(pivots[0].negation) != bool(pivots[1].negation) or pivots in opposed
        return "" if cancelled else "swapped order"
    if not _framed_alike(a, b):
        return ""
    if opposed and not (negated and is_cjk(opposed[0][0].stem[0])):
        return "opposite words"
    return "negation" if negated and len(opposed) == len(diff.opposites) else ""


def _polarity_differs(a: Claim, b: Claim, *, lead_only: bool) -> bool:
    odd = sum(term.stem == CJK_NOT for term in a.terms + b.terms) % 2
    return bool(odd) or _denies(a, b, lead_only) or _denies(b, a, lead_only)


def _denies(a: Claim, b: Claim, lead_only: bool) -> bool:
    """Tell whether `b` asserts the whole of something that `a` negates.

    "Do not load it in one batch" leaves "Load it" standing: the qualifier is what is denied.
    """
    asserted = {term.stem for term in b.terms if not term.negation and term.in_lead >= lead_only}
    negated = {term.stem for term in b.terms if term.negation}
    for negation, group in groupby(a.terms, lambda term: term.negation):
        span = [t.stem for t in group if t.stem in b.stems or not is_light(t)][:6]
        if negation and span and span[0] in asserted - negated:
            missing = [word for word in span if word not in b.stems and word != "on"]
            if not missing or (span[-1] in b.stems and len(missing) * 4 <= len(span)):
                return True
    return False


def _swapped(a: Claim, b: Claim) -> tuple[Term, Term] | None:
    """The words, such as `before` or `over`, around which two things trade places."""
    first, second = _around_pivots(a), _around_pivots(b)
    for left_a, right_a in (sides for sides in first if sides not in second):
        for left_b, right_b in (sides for sides in second if sides not in first):
            moved_left = set(right_a[:2]) & set(left_b) - set(right_b[:2])
            if moved_left and set(right_b[:2]) & set(left_a) - set(right_a[:2]):
                return first[left_a, right_a], second[left_b, right_b]
    return None


def _around_pivots(claim: Claim) -> dict[tuple[tuple[str, ...], tuple[str, ...]], Term]:
    stems = tuple(term.stem for term in claim.terms)
    return {
        (stems[max(0, i - 4) : i], stems[i + 1 : i + 5]): term
        for i, term in enumerate(claim.terms)
        if term.stem in _PIVOTS
    }


def _framed_alike(a: Claim, b: Claim) -> bool:
    """A reversal keeps the sentence's frame. A rewording that happens to say "never" does not."""
    first, second = ([term.stem for term in claim.terms] for claim in (a, b))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    in_order = sum(block.size for block in blocks)
    return in_order >= 0.75 * len(a.stems & b.stems) or a.stems == b.stems


def _changed_number(a: Claim, b: Claim) -> str:
    changed = any(
        x.family == y.family and (x.family or x.around & y.around)
        for x in a.amounts
        if x.value not in b.numbers
        for y in b.amounts
        if y.value not in a.numbers
    )
    traded = a.terms == b.terms and a.numbers != b.numbers and set(a.numbers) == set(b.numbers)
    return "changed number" if changed or traded else ""


def _agree(a: Claim, b: Claim, diff: Difference) -> bool:
    """Tell whether nothing that could change the meaning differs."""
    if diff.opposites or a.signs != b.signs or _swapped(a, b):
        return False
    ones = {"1"} if "one" in f"{a.wording} {b.wording}".split() else set()  # a stop word
    if a.amounts and b.amounts and (set(a.numbers) ^ set(b.numbers)) - ones:
        return False
    negates = [any(term.negation for term in claim.terms) for claim in (a, b)]
    if negates[0] != negates[1] or _polarity_differs(a, b, lead_only=False):
        return False
    lone: list[Term] = diff.only_a + diff.only_b
    if any(is_cjk(term.stem[0]) for term in lone):
        return min(len(diff.only_a), len(diff.only_b)) <= diff.shared // 4
    if any(t.is_name for x, y in diff.replaced for t in x + y):
        return False
    if diff.shared < 8 and any(term.is_name for term in lone):
        return False
    swaps = sum(not is_light(x[0]) and not is_light(y[0]) for x, y in diff.replaced)
    return (
        swaps <= diff.shared // 7
        and min(len(diff.only_a), len(diff.only_b)) <= 1 + diff.shared // 7
    )


def _near(a: Claim, b: Claim) -> bool:
    # With autojunk, every common letter of a text over 200 characters would be ignored.
    first, second = (
        " ".join(word for word in claim.wording[:1000].split() if word not in lexicon.FILLERS)
        for claim in (a, b)
    )
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    return matcher.real_quick_ratio() >= SAME_RATIO and matcher.ratio() >= SAME_RATIO
