"""Names for skills and instincts."""

import re

from ..matching.words import fold

LONGEST = 64
_VAGUE = frozenset(
    """advanced agent assistant basic common general generic helper helpers main misc my new other
    project skill skills stuff temp test things tmp tool tools useful util utilities
    utils""".split()
)


def slug(text: str) -> str:
    """Lower-case words and digits joined by single hyphens, as the Agent Skills standard asks."""
    name = "-".join(re.findall(r"[^\W_]+", fold(text).lower()))
    if len(name) <= LONGEST:
        return name
    whole_words = name[: LONGEST + 1].rpartition("-")[0]
    return whole_words or name[:LONGEST]


def is_valid(name: str) -> bool:
    """The standard allows letters of any script, accents included."""
    is_joined = all(word.isalnum() for word in name.split("-"))
    return is_joined and name == name.lower() and len(name) <= LONGEST


def is_vague(name: str) -> bool:
    """Tell whether `name` says nothing about a job, as `helper` or `skill-27`."""
    return all(word in _VAGUE or word.isdigit() for word in slug(name).split("-") if word)
