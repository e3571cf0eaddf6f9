"""Which skills are one skill: copied for another client, or put into another language."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..base import markdown
from ..base.text import squeezed
from .catalog import Card

COPY, TRANSLATION = "copy", "translation"
_LOCALE = (  # `it` and `id` are English words too, so they count only with a region
    r"(?:ar|bn|cs|cn|da|de|el|en|es|fa|fi|fr|he|hi|hu|i[dt](?=[-_])|ja|jp|ko|kr|nl|pl|pt|ro|ru|sv"
    r"|th|tr|tw|uk|ur|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?"
)
_LEAST_WORDS = 20  # two shorter bodies can agree by chance
_TRIED = 10  # families for each clue, so that work stays linear


class Profile(NamedTuple):
    """What is compared of one skill."""

    card: Card
    name: str  # without a suffix such as `-fr`
    locales: set[str]  # that suffix, and the folders above it that are named after a language
    description: str
    skeleton: str  # what a translator leaves alone: the outline and the code; "" if there is little


class Family(NamedTuple):
    original: Profile
    others: list[tuple[str, Card]]  # each is a COPY or a TRANSLATION


def families(cards: Sequence[Card]) -> list[Family]:
    """Every skill is in one family, and most are alone in theirs."""
    found: list[Family] = []
    by_clue: dict[str, list[Family]] = defaultdict(list)
    for skill in sorted(map(_profile, cards), key=_rank):
        clues = [clue for clue in (skill.name, skill.description, skill.skeleton) if clue]
        for family in (family for clue in clues for family in by_clue[clue][:_TRIED]):
            if kind := _kinship(family.original, skill):
                family.others.append((kind, skill.card))
                break
        else:
            found.append(Family(skill, []))
            for clue in clues:
                by_clue[clue].append(found[-1])
    return found


def likeness(first: set[str], second: set[str]) -> float:
    """The share of all their words that both have."""
    return len(first & second) / max(1, len(first | second))


def _profile(card: Card) -> Profile:
    name = re.sub(rf"[-_.]{_LOCALE}$", "", card.name.lower())
    labels = (*card.path.parts[:-2], card.name[len(name) + 1 :])
    locales = {label.lower() for label in labels if re.fullmatch(_LOCALE, label.lower())} - {"en"}
    body = markdown.scan(card.own_body)
    code = " ".join(line for line, kind in zip(body.lines, body.kinds) if kind == markdown.CODE)
    outline = ["#" * heading.level for heading in body.headings.values()]
    skeleton = " ".join(outline + code.lower().split()) if len(code.split()) >= 10 else ""
    return Profile(card, name, locales, squeezed(card.description.lower()), skeleton)


def _rank(skill: Profile) -> tuple[int, ...]:
    """The original is in no language's or client's folder, and is plainly named."""
    parts = skill.card.path.parts
    hidden = sum(part.startswith(".") for part in parts)
    return len(skill.locales), hidden, len(parts), len(skill.card.name)


def _kinship(a: Profile, b: Profile) -> str | None:
    """COPY, TRANSLATION, or None for two different skills."""
    same_name, same_description = a.name == b.name, a.description == b.description
    alike = likeness(a.card.words, b.card.words) if len(a.card.words) >= _LEAST_WORDS else 0
    if same_description and alike > 0.8:
        return COPY
    if same_name and a.locales != b.locales:
        return TRANSLATION
    if same_name and (same_description or alike > 0.5):
        return COPY
    code = set(a.skeleton.split())
    has_other_prose = likeness(a.card.words - code, b.card.words - code) < 0.2
    return TRANSLATION if code and a.skeleton == b.skeleton and has_other_prose else None
