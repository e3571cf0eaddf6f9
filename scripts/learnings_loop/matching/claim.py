"""What one lesson asserts: its terms in order, which are negated, and its numbers."""

import re
from functools import lru_cache
from typing import NamedTuple

from . import lexicon
from .words import fold, pieces, plain, stem

CJK_NOT = "¬"  # these languages put it on either side of the verb, so it is counted, not scoped
_LONGEST = 1000
_TOKEN = r"\d+(?:[._,]\d+)*|[^\W_]\w*(?:[./]\w+)*|[;:,(¬]|\.(?= )"
_AGAIN = ("again|confirmed|still true|second time|encore|a nouveau|reminder| too)| as well)").split(
    "|"
)
_CORRECTION_CUES = (
    "correct supersed erratum rectifi update edit actually obsolete outdated earlier previous "
    "更正 訂正 정정"
).split()
_CORRECTION = (
    r"^\W*(?:correction|corrects|supersedes|erratum|rectificatif|更正|訂正|정정)"
    r"|^\W*(?:corrected|update|edit|actually|superseded|obsolete|outdated) ?[:,—-]"
    r"|\b(?:supersede|correct|replace|contradict)s? [\w -]{0,30}(?:entry|lesson|note|advice)\b"
    r"|\b(?:earlier|previous) [\w -]{0,20}(?:entry|lesson|note|advice) [\w -]{0,40}(?:is|was) "
)


class Term(NamedTuple):
    stem: str
    negation: int  # terms under one negation share a number; 0 means asserted
    is_name: bool  # an identifier or a proper noun
    in_lead: bool  # before the reason or the alternative that follows the advice


class Amount(NamedTuple):
    value: str
    family: str  # of its unit, if it has one
    around: frozenset[str]  # the stems beside it


class Claim(NamedTuple):
    wording: str  # for SequenceMatcher: one spelling, and no "seen again" remark
    terms: tuple[Term, ...]
    stems: frozenset[str]
    amounts: tuple[Amount, ...]
    signs: tuple[str, ...]  # operators, which words would miss: `>=` is not `<=`
    corrects: bool

    @property
    def numbers(self) -> list[str]:
        return [amount.value for amount in self.amounts]


@lru_cache(maxsize=4096)
def read(text: str) -> Claim:
    wording = _without_remark(fold(text))
    lower = plain(wording[:_LONGEST])
    if any("\u3040" <= c <= "\ud7a3" for c in lower):
        lower = re.sub(lexicon.CJK_NEGATIONS, f" {CJK_NOT} ", lower).replace("。", ". ")
    names = {
        plain(word)
        for word in re.findall(r"(?<=[^.:;] )[A-Z]\w*|\b[A-Za-z]+[A-Z_]\w*", wording[:_LONGEST])
        if not wording.isupper()
    }
    terms, amounts = _walk(re.findall(_TOKEN, lower), names)
    bare = wording.replace("->", "")
    return Claim(
        " ".join(re.findall(r"[^\W_]+", plain(wording))),
        tuple(terms),
        frozenset(term.stem for term in terms),
        tuple(amounts),
        tuple(sign for sign in ("<", ">", "!=", "==", "&&", "||", "++", "#") if sign in bare),
        any(cue in lower for cue in _CORRECTION_CUES) and bool(re.search(_CORRECTION, lower)),
    )


def _without_remark(text: str) -> str:
    """Drop "Confirmed again:" and "(hit this again)": they tell of the sighting, not the lesson."""
    if not any(word in text.lower() for word in _AGAIN):
        return text
    remark = rf"[^:;()]{{0,40}}(?:{'|'.join(word.rstrip(')') for word in _AGAIN)})\b[^:;()]{{0,40}}"
    return re.sub(rf"(?i)^{remark}: | ?\({remark}\)|; (?=seen|hit|bit|happened){remark}$", "", text)


def _walk(tokens: list[str], names: set[str]) -> tuple[list[Term], list[Amount]]:
    terms: list[Term] = []
    numbers: list[tuple[str, str, int]] = []
    negation, in_lead, is_unit = 0, True, False
    introduced = bool(tokens) and tokens[0] in lexicon.INTRODUCTIONS  # "In CI, ..."
    for position, (token, following) in enumerate(zip(tokens, [*tokens[1:], ""]), 1):
        if is_unit:
            is_unit = False
        elif token in (";", ":", ",", "(", ".") or token in lexicon.CONNECTIVES:
            negation = 0
            if terms and token not in lexicon.CONDITIONS:
                in_lead, introduced = in_lead and introduced, False
        elif token in ("and", "et"):
            negation = 0
        elif token in lexicon.NEGATIONS or (token == "stop" and following.endswith("ing")):
            if negation and tokens[negation - 1] in ("without", "sans"):  # "without X it cannot"
                terms = [t._replace(negation=0) if t.negation == negation else t for t in terms]
            negation = 0 if negation else position
        elif token not in lexicon.STOP_WORDS or token in lexicon.TELLING:
            for piece in pieces(token):
                if piece.lstrip("v")[:1].isdigit() or piece in lexicon.NUMBER_WORDS:
                    is_unit = following in lexicon.UNITS
                    numbers.append((*_amount(piece, following), len(terms)))
                else:
                    is_name = piece in names or (piece.isascii() and not piece.isalpha())
                    terms.append(Term(stem(piece), negation, is_name, in_lead))
    amounts = [
        Amount(value, family, frozenset(term.stem for term in terms[max(0, at - 2) : at + 2]))
        for value, family, at in numbers
    ]
    return terms, amounts


def _amount(token: str, unit: str) -> tuple[str, str]:
    digits = str(lexicon.NUMBER_WORDS.get(token, token)).lstrip("v").replace("_", "")
    if "," in digits:
        digits = re.sub(r",(?=\d{3}\b)", "", digits).replace(",", ".")
    if unit in lexicon.UNITS and digits.replace(".", "", 1).isdecimal():
        family, size = lexicon.UNITS[unit]
        return f"{float(digits) * size:.12g}", family
    return digits.removesuffix(".0"), ""
