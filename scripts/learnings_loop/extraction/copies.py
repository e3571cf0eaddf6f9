"""Which skills are one skill: copied for another client, or put into another language."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..base import markdown
from .catalog import Card

COPY, TRANSLATION = "copy", "translation"
_LOCALE = (
    r"(?i:(?:ar|bn|cs|cn|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|kr|nl|pl|pt|ro|ru|sv|th"
    r"|tr|tw|uk|ur|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?)"
)
_FUNCTION_WORDS = {
    "en": "the and to of when with for is it before each that",
    "fr": "le les des et une pour avec dans est du avant chaque",
    "es": "el los las y con del una cuando antes cada para",
    "pt": "os não com uma quando ao em antes cada para",
    "it": "il gli di che della prima ogni",
    "de": "der die das und mit für wenn nicht ein eine vor",
    "nl": "het een van voor niet wanneer",
    "id": "dan yang untuk dengan saat",
    "tr": "ve bir için ile bu önce",
    "vi": "và của các cho khi một",
}
_SAMPLE = 8000  # characters of a body
_LEAST_WORDS = 20  # two shorter bodies can agree by chance
_TRIED = 10  # skills for each clue, so that work stays linear


class Text:
    """A skill as its author wrote it, without our addendum."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.description = " ".join(card.head.text("description").lower().split())
        self.body = "".join(card.document.lines).strip()
        self.locales = {part for part in card.path.parts[:-2] if re.fullmatch(_LOCALE, part)}
        spellings = {card.name.lower(), card.head.text("name").lower()} - {""}
        self.names = {re.sub(rf"[-_.]{_LOCALE}$", "", name) for name in spellings} | spellings

    def _lines(self, kind: str) -> str:
        document = self.card.document
        return "".join(line for line, k in zip(document.lines, document.kinds) if k == kind)

    @cached_property
    def words(self) -> set[str]:
        return set(self.body[:_SAMPLE].lower().split())

    @cached_property
    def skeleton(self) -> str:
        """What a translator leaves alone: the outline and the code. "" if there is too little."""
        code = self._lines(markdown.CODE).split()
        levels = [heading.level for heading in self.card.document.headings.values()]
        return f"{levels} {code}" if len(code) >= _LEAST_WORDS // 2 else ""

    @cached_property
    def language(self) -> str:
        """The script in capitals, else a Latin language by its small words, else ""."""
        prose = f"{self.description} {self._lines(markdown.TEXT)[:2000]}".lower()
        words = re.findall(r"[^\W\d_]+", prose)
        scripts = Counter(unicodedata.name(w[-1], "?").split()[0] for w in words if not w.isascii())
        del scripts["LATIN"]
        if 5 * sum(scripts.values()) > len(words):
            return "KANA" if scripts["HIRAGANA"] else scripts.most_common(1)[0][0]
        counts = Counter(words)
        hits = {k: sum(counts[w] for w in v.split()) for k, v in _FUNCTION_WORDS.items()}
        return max(hits, key=hits.__getitem__) if any(hits.values()) else ""

    def likeness(self, other: Text) -> float:
        return len(self.words & other.words) / max(1, len(self.words | other.words))


class Family(NamedTuple):
    original: Text
    others: list[tuple[str, Card]]  # each is a COPY or a TRANSLATION


def families(cards: Sequence[Card]) -> list[Family]:
    """Every skill is in one family, and most are alone in theirs."""
    found: list[Family] = []
    by_clue: dict[str, list[tuple[Family, Text, str]]] = {}  # each member, with its kind
    for text in sorted(map(Text, cards), key=_rank):
        clues = list(filter(None, (*sorted(text.names), text.description, text.skeleton)))
        for family, member, its_kind in (m for c in clues for m in by_clue.get(c, [])[:_TRIED]):
            if kind := _kinship(member, text):
                kind = kind if its_kind == COPY else TRANSLATION
                family.others.append((kind, text.card))
                break
        else:
            family, kind = Family(text, []), COPY
            found.append(family)
        for clue in clues:
            by_clue.setdefault(clue, []).append((family, text, kind))
    return found


def _rank(text: Text) -> tuple[int, ...]:
    """The original is in English, in no language's or client's folder, and plainly named."""
    parts = text.card.path.parts
    hidden = sum(part.startswith(".") for part in parts)
    is_foreign = text.language not in ("en", "")
    return is_foreign, len(text.locales - {"en"}), len(text.names), hidden, len(parts)


def _kinship(a: Text, b: Text) -> str | None:
    is_namesake = not a.names.isdisjoint(b.names)
    same_words = (a.description, a.words) == (b.description, b.words)
    if not same_words and (is_namesake or (a.skeleton and a.skeleton == b.skeleton)):
        tongues = {a.language, b.language}
        is_told = "" not in tongues or any(one.isupper() for one in tongues)
        is_filed_apart = is_namesake and a.locales != b.locales and tongues != {"en"}
        if is_filed_apart or (len(tongues) > 1 and is_told):
            return TRANSLATION
    is_long = len(a.words) >= _LEAST_WORDS
    if is_namesake and (a.description == b.description or (is_long and a.likeness(b) > 0.5)):
        return COPY if a.card.name == b.card.name or a.likeness(b) > 0.5 else None
    return COPY if is_long and a.description == b.description and a.likeness(b) > 0.8 else None
