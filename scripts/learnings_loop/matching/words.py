"""Turn a sentence into words, stems and terms."""

import re
import unicodedata
from functools import lru_cache

from .lexicon import FORMS, NEGATIONS, STOP_WORDS, SYNONYMS

_ENDINGS = {  # by their last letter, longest first
    "s": ("ations", "ments", "ings", "ies", "ers", "es", "s"),
    "n": ("ation",),
    "t": ("ment",),
    "g": ("ing",),
    "d": ("ied", "ed"),
    "r": ("er",),
    "y": ("ly",),
    "z": ("ez",),
}
_PHRASES = (
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("dont ", "do not "),
    ("instead of", "not"),
    ("rather than", "not"),
    ("au lieu de", "pas"),
    ("plutot que", "pas"),
    ("no longer", "not"),
    ("'s ", " "),
    ("ization", "isation"),
    ("ize", "ise"),
)


def is_cjk(character: str) -> bool:
    return "\u3040" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7a3"


def fold(text: str) -> str:
    """`text` without Latin accents, typographic quotes or full-width forms. Case is kept."""
    if text.isascii():
        return text
    parts = unicodedata.normalize("NFKD", text.replace("’", "'"))
    return unicodedata.normalize("NFC", "".join(c for c in parts if not "\u0300" <= c <= "\u036f"))


def plain(text: str) -> str:
    """Lower case, with contractions and set phrases spelled one way."""
    text = fold(text).lower()
    for phrase, spelling in _PHRASES:
        text = text.replace(phrase, spelling)
    return text


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Cut common endings, so that `retries`, `retried` and `retry` meet."""
    word = FORMS.get(word, word)
    for ending in _ENDINGS.get(word[-1:], ()):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2]):
        word = word[:-1]
    return word[:-2] if word.endswith("at") and len(word) > 6 else word


_CONCEPTS = {
    stem(word): stem(line.split()[0])
    for line in reversed(SYNONYMS.strip().splitlines())
    for word in line.split()
}


def concept(word: str) -> str:
    """The stem, or one stem for a whole set of everyday synonyms."""
    root = stem(word)
    return _CONCEPTS.get(root, root)


def pieces(word: str) -> list[str]:
    """Text without spaces becomes overlapping pairs of characters. Other words stay whole."""
    if word.isascii() or not any(map(is_cjk, word)):
        return [word]
    found, latin = [], ""
    for i, character in enumerate(word):
        if not is_cjk(character):
            latin += character
            continue
        found += [latin] if latin else []
        latin = ""
        if i + 1 < len(word) and is_cjk(word[i + 1]):
            found.append(word[i : i + 2])
        elif i == 0 or not is_cjk(word[i - 1]):
            found.append(character)
    return [*found, latin] if latin else found


def content_words(text: str) -> list[str]:
    """The words that carry the subject, with identifiers split. A date is no subject."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\d{4}-\d\d-\d\d", " ", fold(text))
    words = re.findall(r"[^\W_]+", plain(spaced))
    if not text.isascii():
        words = [piece for word in words for piece in pieces(word)]
    return [word for word in words if word not in STOP_WORDS and word not in NEGATIONS]


def keywords(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


@lru_cache(maxsize=50_000)
def grams(word: str) -> tuple[str, ...]:
    """Runs of four characters, which link word forms that stemming misses."""
    padded = f" {word} "
    return tuple([padded[i : i + 4] for i in range(max(1, len(padded) - 3))])
