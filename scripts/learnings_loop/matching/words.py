"""Turn a sentence into the words and stems that carry its subject."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from .lexicon import FORMS, NEGATIONS, STOP_WORDS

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
_NO_ENDING = ("ss", "ply")  # as in `pass` and `apply`
SKIPPED = STOP_WORDS | NEGATIONS | {"cannot", "dont"}
# Tables for `translate`, which spare every append the compiling of patterns.
_SIGNS = "".join(c if c.isalnum() else " " for c in map(chr, range(128)))
_SEPARATORS = "".join(c if c.isalnum() or c in "._-" else " " for c in map(chr, range(128)))


def is_cjk(character: str) -> bool:
    return "\u3040" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7a3"


def fold(text: str) -> str:
    """`text` without Latin accents, typographic quotes or full-width forms. Case is kept."""
    if text.isascii():
        return text
    parts = unicodedata.normalize("NFKD", text.replace("’", "'"))
    return unicodedata.normalize("NFC", "".join(c for c in parts if not "\u0300" <= c <= "\u036f"))


def respelled(lower: str) -> str:
    """One spelling for `organize` and `organise`."""
    return lower.replace("ization", "isation").replace("ize", "ise")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Cut common endings, so that `retries`, `retried` and `retry` meet."""
    word = FORMS.get(word, word)
    for ending in _ENDINGS.get(word[-1:], ()):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith(_NO_ENDING):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2]):
        word = word[:-1]
    return word[:-2] if word.endswith("at") and len(word) > 6 else word


def _pieces(word: str) -> Iterator[str]:
    """`word` whole or, where it is Chinese, Japanese or Korean, as overlapping pairs."""
    for is_unspaced, characters in groupby(word, is_cjk):
        run = "".join(characters)
        if is_unspaced and len(run) > 1:
            yield from (left + right for left, right in zip(run, run[1:]))
        else:
            yield run


def content_words(text: str) -> list[str]:
    """The words that carry the subject, with identifiers split. A date is no subject."""
    if text.count("-") > 1 or "'" in text or not text.isascii():
        text = re.sub(r"\d{4}-\d\d-\d\d|\b\w+n't", " ", fold(text))
    if text[1:] != text[1:].lower():  # part the words of camelCase
        pairs = zip(" " + text, text)
        text = "".join(f" {c}" if before.islower() and c.isupper() else c for before, c in pairs)
    words = respelled(text.lower()).translate(_SIGNS).split()
    if not text.isascii():
        words = [piece for word in re.findall(r"\w+", " ".join(words)) for piece in _pieces(word)]
    return [word for word in words if word not in SKIPPED]


def keywords(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


def identifiers(text: str) -> list[str]:
    """Words such as `lock_timeout`, `os.path` and `useEffect`, whole and in lower case."""
    words = [word.strip("._-") for word in text.translate(_SEPARATORS).split()]
    return [
        word.lower()
        for word in words
        if word[:1].isalpha() and word.isascii() and not (word.isalnum() and _is_one_case(word))
    ]


def _is_one_case(word: str) -> bool:
    return word.isupper() or word[1:] == word[1:].lower()
