"""Read a lesson as the words that bear on its meaning, and tell when two readings agree."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ..base.records import NamedTuple
from .equivalents import FILLERS, LINKS, OPTIONAL, PHRASES, SYNONYMS
from .lexicon import FORMS, NEGATIONS, NUMBER_WORDS
from .words import is_cjk, respelled

PAUSE = ","  # stands for any punctuation between clauses
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "not", "dont": "not"}
_SUFFIXES = {"n't": " not", "'re": "", "'ve": "", "'ll": ""}
_CONNECTIVES = frozenset("because since as so or otherwise but if when unless not".split())
# A remark on the sighting, as in "Confirmed again:" or "(hit this in the importer too)".
_SIGHTING = frozenset(
    """seen saw hit bit bitten happened confirmed reconfirmed worked needed this it us again today
    still true note reminder tip lesson important gotcha""".split()
)
_AGAIN = frozenset("again too well confirmed reconfirmed".split())
_PLACES = frozenset("in on for with".split())
_RESERVATIONS = NEGATIONS | frozenset("but except only unless until wrong false fixed t".split())
_STRESSED = NEGATIONS | {"always", "must", "only", "do", "don't"}
_SENSES: dict[str, set[int]] = {}
for _sense, _words in enumerate(SYNONYMS):
    for _word in _words.split():
        _SENSES.setdefault(_word, set()).add(_sense)
_PHRASE_STARTS = frozenset(phrase[0] for phrase in PHRASES)
_LINKS = frozenset(" ".join(LINKS).split())


class Reading(NamedTuple):
    written: tuple[str, ...]  # every word, without the punctuation around it
    literal: tuple[str, ...]  # those that are code or names, and so have no other spelling
    words: tuple[str, ...]  # spelled one way, with pauses, and without fillers


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    text = _without_remark(unicodedata.normalize("NFC", text).replace("’", "'"))
    if not text.isascii():
        text = "".join(f" {c} " if is_cjk(c) or c in "，。、；：—" else c for c in text)
    written: list[str] = []
    literal: list[str] = []
    words: list[str] = []
    for at, span in enumerate(text.split("`")):
        for chunk in span.split():
            word, spelled = (chunk, _split(chunk)[1]) if at % 2 else _split(chunk)
            if at % 2 or (not word.islower() and _is_name(word, words[-1:])):
                literal.append(word)
            written.append(word)
            words += spelled
    return Reading(tuple(filter(None, written)), tuple(literal), _without_fillers(words))


def _without_remark(text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        words = re.findall(r"\w+", found[0].lower())
        at = next((at for at, word in enumerate(words) if word in _PLACES), len(words))
        place = words[at:]
        harmless = not place or (_AGAIN.intersection(words) and _RESERVATIONS.isdisjoint(place))
        is_remark = at and _SIGHTING.issuperset(words[:at]) and harmless
        return "" if is_remark else found[0]

    return re.sub(r"^[\w -]{3,60}: | \([\w ,-]{4,60}\)(?=\.?$)|; [\w ]{4,16}\.?$", kept, text)


def _is_name(word: str, before: list[str]) -> bool:
    """Capitals count, except where they open a clause or stress a word such as NEVER."""
    tail = word[1:] if before in ([], [PAUSE]) else word
    return tail != tail.lower() and word.lower() not in _STRESSED


@lru_cache(maxsize=50_000)
def _split(chunk: str) -> tuple[str, tuple[str, ...]]:
    """A run without spaces: its word as written, and as compared."""
    if chunk.isalpha() and chunk not in _CONTRACTIONS and chunk.islower():
        return chunk, (respelled(chunk),)
    if not chunk.strip(",;:—–，。、；：") or chunk in ("-", "."):
        return "", (PAUSE,)
    word = chunk
    if any(map(str.isalnum, chunk)):  # signs that stand alone, such as `..` or `!`, are code
        word = chunk.lstrip("(\"'“‘").rstrip(".,;:!\"'”’")
        if word.count(")") > word.count("("):
            word = word.removesuffix(")").rstrip(".,;:!\"'”’")
        if word.startswith("**") and word.strip("*").isalpha():
            word = word.strip("*")
        word = word.removesuffix("'s")  # "is" and "of" are fillers too
    spelled = word
    if word[:1].isalpha() and word.replace("-", "").replace("'", "").isalpha():
        spelled = respelled(word.lower().replace("-", ""))
        spelled = _CONTRACTIONS.get(spelled, spelled)
        for suffix, full in _SUFFIXES.items():
            spelled = spelled.replace(suffix, full)
        spelled = spelled.removeprefix("l'").removeprefix("n'").replace("'", " ")
    return word, (*spelled.split(), *[PAUSE][: chunk[-1] in ".,;:!"])


def _without_fillers(words: list[str]) -> tuple[str, ...]:
    kept, resume = [], 0
    for at, word in enumerate(words):
        if at < resume:
            continue
        if word in _PHRASE_STARTS:
            for phrase in (tuple(words[at : at + size]) for size in (3, 2, 1)):
                if phrase in PHRASES:
                    word, resume = PHRASES[phrase], at + len(phrase)
                    break
        if word and word not in FILLERS:
            kept.append(str(NUMBER_WORDS[word]) if word in NUMBER_WORDS else word)
    return tuple(kept)


def agree(a: Reading, b: Reading) -> bool:
    """Tell whether every difference between two readings is a harmless one."""
    return (
        _holds(b.written, a.literal)
        and _holds(a.written, b.literal)
        and _in_step(_run_on(a.words), _run_on(b.words))
    )


def _holds(words: Sequence[str], wanted: Sequence[str]) -> bool:
    rest = iter(words)
    return all(word in rest for word in wanted)


def _run_on(words: Sequence[str]) -> list[str]:
    """Drop the pauses, but not one that ends a negation: "do not commit, push"."""
    kept, negated = [], False
    for word, following in zip(words, [*words[1:], "or"]):
        if word != PAUSE or (negated and following not in _CONNECTIVES):
            kept.append(word)
        negated = word in NEGATIONS or (negated and word != PAUSE and word not in _CONNECTIVES)
    return kept


def _in_step(a: list[str], b: list[str]) -> bool:
    i = j = 0
    while i < len(a) or j < len(b):
        x, y = a[i : i + 3] or [PAUSE], b[j : j + 3] or [PAUSE]
        counts = any(word[0].isdigit() for word in x[1:2])
        if x[0] == y[0] or (_alike(x[0], y[0]) and not (counts and x[0] in _LINKS)):
            i, j = i + 1, j + 1
        elif i and x[1:] and x[:2] == y[:2][::-1] and any(map(_is_adverb, x[:2])):
            i, j = i + 2, j + 2
        elif size := _parts(x[0], y):
            i, j = i + 1, j + size
        elif size := _parts(y[0], x):
            i, j = i + size, j + 1
        elif (x[0] in OPTIONAL) != (y[0] in OPTIONAL):
            i, j = i + (x[0] in OPTIONAL), j + (y[0] in OPTIONAL)
        else:
            return False
    return True


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") and not word.endswith(("ply", "bly", "ily"))  # not `reply`


def _parts(whole: str, words: list[str]) -> int:
    """How many of `words` spell `whole`, as "plain text" and "5 s" do. 0 if none."""
    if not whole.isalnum() or not words[1:] or not words[1].isalpha():
        return 0
    return next((n for n in (2, 3) if "".join(words[:n]) == whole), 0)


def _alike(x: str, y: str) -> bool:
    voices = {word[-2:] for word in (x, y)}  # the calling side is not the called one
    return voices != {"ng", "ed"} and not _senses(x).isdisjoint(_senses(y))


def _senses(word: str) -> set[str | int]:
    """The word, what it may be a form of, and the sets of synonyms that hold those."""
    bases = [FORMS.get(word, "")]
    if word.endswith(("ies", "ied")):
        bases = [word[:-3] + "y"]
    elif word.endswith(("ing", "ed")):
        root = word[: -3 if word[-1] == "g" else -2]
        bases = [root, root + "e", root[:-1] if root[-1:] == root[-2:-1] else ""]
    elif word.endswith(("ses", "xes", "ches", "shes")):
        bases = [word[:-1], word[:-2]]
    elif word.endswith("s") and not word.endswith(("ss", "ldaps", "imaps", "amqps")):
        bases = [word[:-1]]
    forms = [word, *(base for base in bases if _is_word(base))]
    return {*forms, *(sense for form in forms for sense in _SENSES.get(form, ()))}


def _is_word(base: str) -> bool:
    """`https` is no plural, nor is `string` a form of `str`, or `noting` of `not`."""
    spoken = len(base) > 2 and base.isalpha() and not set(base).isdisjoint("aeiouy")
    return spoken and base not in NEGATIONS
