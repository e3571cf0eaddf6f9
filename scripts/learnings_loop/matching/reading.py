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
_LABELS = ("note", "reminder", "tip", "lesson", "important", "gotcha", "confirmed", "still true")
_MET = r"(?:seen|saw|hit|bit|bitten|happened|(?:re)?confirmed|worked)(?: this| it| us)?"
_WHERE = r"(?:in|on|for|with)(?: (?!only|but|not|except|unless|until)[\w-]+){1,6}"
_REMARK = (
    rf"(?i)^(?:{_MET} )?again(?: today| {_WHERE})?: "
    rf"|(?: \(|; ){_MET} (?:again(?: {_WHERE})?|{_WHERE} too)\)?\.?$"
)
_STRESSED = NEGATIONS | {"always", "must", "only", "do", "don't"}
_SENSES: dict[str, set[int]] = {}  # for each word, the positions of its sets in SYNONYMS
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
    """The words of `text` in the three forms that `agree` compares, without a label or remark."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    label, colon, rest = text.partition(": ")
    if colon and label.lower() in _LABELS:
        text = rest
    elif "again" in text.lower() or " too" in text:  # most appends need not compile the pattern
        text = re.sub(_REMARK, "", text)
    if not text.isascii():
        text = "".join(f" {c} " if is_cjk(c) or c in "，。、；：—" else c for c in text)
    written: list[str] = []
    literal: list[str] = []
    words: list[str] = []
    for backticks, span in enumerate(text.split("`")):
        is_code = backticks % 2 == 1
        for chunk in span.split():
            word, spelled = _split(chunk)
            written.append(chunk if is_code else word)
            if is_code or _is_name(word, opens_clause=not words or words[-1] == PAUSE):
                literal.append(written[-1])
            words += spelled
    return Reading(tuple(filter(None, written)), tuple(literal), _without_fillers(words))


def _is_name(word: str, *, opens_clause: bool) -> bool:
    """Capitals make a name, except where they open a clause or stress a word such as NEVER."""
    tail = word[1:] if opens_clause else word
    return tail != tail.lower() and word.lower() not in _STRESSED


@lru_cache(maxsize=50_000)
def _split(chunk: str) -> tuple[str, tuple[str, ...]]:
    """For text without spaces: its word as it is written, and the words that are compared."""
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
    if chunk[-1] in ".,;:!":
        return word, (*spelled.split(), PAUSE)
    return word, tuple(spelled.split())


def _without_fillers(words: list[str]) -> tuple[str, ...]:
    """`words` with one spelling for each phrase and number, and no fillers."""
    kept, position = [], 0
    while position < len(words):
        word, size = _phrase_at(words, position)
        position += size
        if word and word not in FILLERS:
            kept.append(NUMBER_WORDS.get(word, word))
    return tuple(kept)


def _phrase_at(words: list[str], start: int) -> tuple[str, int]:
    """The spelling and the size of the longest known phrase at `start`, or else of that word."""
    if words[start] in _PHRASE_STARTS:
        for size in (3, 2, 1):
            phrase = tuple(words[start : start + size])
            if phrase in PHRASES:
                return PHRASES[phrase], len(phrase)
    return words[start], 1


def agree(a: Reading, b: Reading) -> bool:
    """Tell whether every difference between two readings is a harmless one."""
    return (
        _has_in_order(b.written, a.literal)
        and _has_in_order(a.written, b.literal)
        and _agree_word_by_word(_without_pauses(a.words), _without_pauses(b.words))
    )


def _has_in_order(words: Sequence[str], wanted: Sequence[str]) -> bool:
    rest = iter(words)
    return all(word in rest for word in wanted)  # `in` uses up the iterator as far as its match


def _without_pauses(words: Sequence[str]) -> list[str]:
    """Drop the pauses, but not one that ends a negation: "do not commit, push"."""
    kept, negated = [], False
    for word, following in zip(words, [*words[1:], None]):
        if word != PAUSE or (negated and following and following not in _CONNECTIVES):
            kept.append(word)
        negated = word in NEGATIONS or (negated and word != PAUSE and word not in _CONNECTIVES)
    return kept


def _agree_word_by_word(a: list[str], b: list[str]) -> bool:
    i = j = 0
    while i < len(a) or j < len(b):
        step = _step(a[i : i + 3] or [PAUSE], b[j : j + 3] or [PAUSE], is_first=i == 0)
        if step is None:
            return False
        i, j = i + step[0], j + step[1]
    return True


def _step(a: list[str], b: list[str], *, is_first: bool) -> tuple[int, int] | None:
    """How many words at the start of each list say the same, or None if they differ."""
    precedes_number = a[0] in _LINKS and len(a) > 1 and a[1][0].isdigit()
    if a[0] == b[0] or (not precedes_number and _are_synonyms(a[0], b[0])):
        return 1, 1
    if not is_first and len(a) > 1 and [a[1], a[0]] == b[:2] and any(map(_is_adverb, a[:2])):
        return 2, 2
    if size := _words_that_spell(a[0], b):
        return 1, size
    if size := _words_that_spell(b[0], a):
        return size, 1
    if (a[0] in OPTIONAL) != (b[0] in OPTIONAL):
        return (1, 0) if a[0] in OPTIONAL else (0, 1)
    return None


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") and not word.endswith(("ply", "bly", "ily"))  # not `reply`


def _words_that_spell(whole: str, words: list[str]) -> int:
    """How many of `words` spell `whole`, as "plain text" and "5 s" do. 0 if none."""
    if not whole.isalnum() or len(words) < 2 or not words[1].isalpha():
        return 0
    return next((size for size in (2, 3) if "".join(words[:size]) == whole), 0)


def _are_synonyms(first: str, second: str) -> bool:
    if {first[-2:], second[-2:]} == {"ng", "ed"}:  # the calling side is not the called one
        return False
    return not _senses(first).isdisjoint(_senses(second))


def _senses(word: str) -> set[str | int]:
    """The word, the words that it may be a form of, and the numbers of their SYNONYMS."""
    bases = [FORMS.get(word, "")]
    if word.endswith(("ies", "ied")):
        bases = [word[:-3] + "y"]
    elif word.endswith(("ing", "ed")):
        root = word[:-3] if word.endswith("ing") else word[:-2]
        bases = [root, root + "e", root[:-1] if root[-1:] == root[-2:-1] else ""]
    elif word.endswith(("ses", "xes", "ches", "shes")):
        bases = [word[:-1], word[:-2]]
    elif word.endswith("s") and not word.endswith(("ss", "ldaps", "imaps", "amqps")):
        bases = [word[:-1]]
    forms = [word, *filter(_is_word, bases)]
    return {*forms, *(sense for form in forms for sense in _SENSES.get(form, ()))}


def _is_word(base: str) -> bool:
    """`https` is no plural, nor is `string` a form of `str`, or `noting` of `not`."""
    is_speakable = len(base) > 2 and base.isalpha() and not set(base).isdisjoint("aeiouy")
    return is_speakable and base not in NEGATIONS
