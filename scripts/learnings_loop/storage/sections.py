"""The five sections, and the ways that people name them."""

from __future__ import annotations

from functools import lru_cache

from ..base.errors import LoopError
from ..base.text import squeezed

PATTERNS = "Patterns That Work"
MISTAKES = "Mistakes to Avoid"
KNOWLEDGE = "Domain Knowledge"
QUESTIONS = "Open Questions"
PRINCIPLES = "Consolidated Principles"
ALL = (PATTERNS, MISTAKES, KNOWLEDGE, QUESTIONS, PRINCIPLES)
FILTER = "Filter Override"  # its bullets are advice to the agent, not lessons
LABELS = dict(zip(ALL, ("works", "mistake", "fact", "question", "principle")))

_BY_KEY = {name.lower(): name for name in (*ALL, FILTER)}
_FORBIDDING = ("never ", "avoid ", "do not ", "don t ", "dont ", "what not ")
_FIRST_WORDS = [key.split()[0] for key in _BY_KEY]


def _key(title: str) -> str:
    lower = title.lower()
    signs = {ord(c): " " for c in set(lower) if not c.isalpha()}
    return squeezed(lower.translate(signs))


@lru_cache(maxsize=64)
def of_heading(title: str) -> str | None:
    """The section that a heading names, whatever its case, numbering or decoration."""
    lower = title.lower()
    return _BY_KEY.get(_key(title)) if any(word in lower for word in _FIRST_WORDS) else None


def forbids(heading: str) -> bool:
    """Tell whether a title reverses the bullets under it, as "Never do these" does."""
    return f"{_key(heading)} ".startswith(_FORBIDDING) or " to avoid" in heading.lower()


def suggested(heading: str, otherwise: str = KNOWLEDGE) -> str:
    """Bullets under a heading such as "Never do these" are mistakes, whatever else is asked."""
    warnings = {"never", "avoid", "not", "don", "dont", "mistakes", "pitfalls"}
    return otherwise if warnings.isdisjoint(_key(heading).split()) else MISTAKES


def choose(prefix: str) -> str:
    """The section that starts with `prefix`, has it as a word, or is labelled so by recall."""
    key = _key(prefix)
    matches = [name for name in ALL if key and name.lower().startswith(key)]
    matches = matches or [name for name in ALL if len(key) > 4 and f" {key}" in name.lower()]
    matches = matches or [name for name in ALL if LABELS[name] == key]
    if len(matches) != 1:
        raise LoopError(f"no section is called '{prefix}'; use one of: {', '.join(ALL)}")
    return matches[0]


def skeleton(title: str) -> str:
    return f"# {squeezed(title)}\n" + "".join(f"\n## {name}\n" for name in ALL)
