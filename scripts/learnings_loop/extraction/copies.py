"""Which skills are one skill: copied for another client, or put into another language."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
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
_SMALL_WORDS = {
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


class Profile:
    """What is compared of one skill."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.description = " ".join(card.head.text("description").lower().split())
        self.locales = {part for part in card.path.parts[:-2] if re.fullmatch(_LOCALE, part)}
        spellings = {card.name.lower(), card.head.text("name").lower()} - {""}
        self.names = {re.sub(rf"[-_.]{_LOCALE}$", "", name) for name in spellings} | spellings

    def _lines(self, wanted: str) -> str:
        document = self.card.document
        return "".join(line for line, kind in zip(document.lines, document.kinds) if kind == wanted)

    @cached_property
    def words(self) -> set[str]:
        return set("".join(self.card.document.lines).strip()[:_SAMPLE].lower().split())

    @cached_property
    def skeleton(self) -> str:
        """What a translator leaves alone: the outline and the code. "" if there is too little."""
        code = self._lines(markdown.CODE).split()
        levels = [heading.level for heading in self.card.document.headings.values()]
        return f"{levels} {code}" if len(code) >= _LEAST_WORDS // 2 else ""

    @cached_property
    def language(self) -> str:
        """A script's name in capitals, such as CYRILLIC; a Latin language's code; or ""."""
        prose = f"{self.description} {self._lines(markdown.TEXT)[:2000]}".lower()
        words = re.findall(r"[^\W\d_]+", prose)
        letters = (word[-1] for word in words if not word.isascii())
        scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
        del scripts["LATIN"]
        if sum(scripts.values()) > len(words) / 5:
            return "KANA" if scripts["HIRAGANA"] else scripts.most_common(1)[0][0]
        counts = Counter(words)
        hits = {code: sum(counts[w] for w in own.split()) for code, own in _SMALL_WORDS.items()}
        return max(hits, key=hits.__getitem__) if any(hits.values()) else ""

    def likeness(self, other: Profile) -> float:
        """The share of their bodies' words that both have."""
        return len(self.words & other.words) / max(1, len(self.words | other.words))


class Family(NamedTuple):
    original: Profile
    others: list[tuple[str, Card]]  # each is a COPY or a TRANSLATION


def families(cards: Sequence[Card]) -> list[Family]:
    """Every skill is in one family, and most are alone in theirs."""
    found: list[Family] = []
    # Only skills that share a name, a description or a skeleton are compared.
    by_clue: dict[str, list[tuple[Family, Profile, str]]] = defaultdict(list)
    for skill in sorted(map(Profile, cards), key=_rank):
        clues = [clue for clue in (*sorted(skill.names), skill.description, skill.skeleton) if clue]
        candidates = (member for clue in clues for member in by_clue[clue][:_TRIED])
        for family, member, member_kind in candidates:
            if kind := _kinship(member, skill):
                kind = kind if member_kind == COPY else TRANSLATION
                family.others.append((kind, skill.card))
                break
        else:
            family, kind = Family(skill, []), COPY
            found.append(family)
        for clue in clues:
            by_clue[clue].append((family, skill, kind))
    return found


def _rank(skill: Profile) -> tuple[int, ...]:
    """The original is in English, in no language's or client's folder, and plainly named."""
    parts = skill.card.path.parts
    hidden = sum(part.startswith(".") for part in parts)
    is_foreign = skill.language not in ("en", "")
    return is_foreign, len(skill.locales - {"en"}), len(skill.names), hidden, len(parts)


def _kinship(a: Profile, b: Profile) -> str | None:
    """COPY, TRANSLATION, or None for two different skills."""
    is_namesake = not a.names.isdisjoint(b.names)
    same_description = a.description == b.description
    is_identical = same_description and a.words == b.words
    if not is_identical and (is_namesake or (a.skeleton and a.skeleton == b.skeleton)):
        languages = {a.language, b.language}
        is_certain = "" not in languages or any(language.isupper() for language in languages)
        is_filed_apart = is_namesake and a.locales != b.locales and languages != {"en"}
        if is_filed_apart or (len(languages) > 1 and is_certain):
            return TRANSLATION
    is_long = len(a.words) >= _LEAST_WORDS
    if is_namesake and (same_description or (is_long and a.likeness(b) > 0.5)):
        return COPY if a.card.name == b.card.name or a.likeness(b) > 0.5 else None
    return COPY if is_long and same_description and a.likeness(b) > 0.8 else None
