"""Patterns of success: an agent type and a skill that work, again and again, on different tasks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..matching.words import content_words
from ..redaction import clean
from ..skills import names
from . import catalog, subjects
from .catalog import Card
from .recorder import Outcome

THRESHOLD = 3
LEAST_RATE = 0.8
_LEVELS = (("high", 10, 0.9), ("medium", 6, 0.85), ("low", 0, 0.0))
_SAMPLES = 30  # distinct descriptions kept for each group


class Success(NamedTuple):
    """An agent type and a skill that keep working."""

    name: str
    agent_type: str
    skill: str
    successes: int
    failures: int
    rate: float
    confidence: str
    action: str  # create or strengthen
    owner: str | None
    overlap: list[str]
    keywords: list[str]
    evidence: list[str]


class _Tally:
    __slots__ = ("failures", "samples", "successes")

    def __init__(self) -> None:
        self.successes = self.failures = 0
        self.samples: dict[str, Outcome] = {}


def propose(
    outcomes: Iterable[Outcome], cards: Sequence[Card], threshold: int = THRESHOLD
) -> list[Success]:
    tallies: dict[tuple[str, str], _Tally] = {}
    for outcome in outcomes:
        key = outcome.agent_type.lower(), outcome.skill.lower()
        tally = tallies.get(key) or tallies.setdefault(key, _Tally())
        tally.successes += outcome.succeeded
        tally.failures += not outcome.succeeded
        if outcome.succeeded and outcome.description and len(tally.samples) < _SAMPLES:
            tally.samples.setdefault(
                " ".join(outcome.description.lower().split()).rstrip("."), outcome
            )
    found = [
        _success(tally, cards)
        for tally in tallies.values()
        if tally.successes >= threshold and len(tally.samples) > 1
        if tally.successes / (tally.successes + tally.failures) >= LEAST_RATE
    ]
    order = [level for level, _, _ in _LEVELS]
    return sorted(found, key=lambda p: (order.index(p.confidence), -p.successes, -p.rate, p.name))


def _success(tally: _Tally, cards: Sequence[Card]) -> Success:
    samples = list(tally.samples.values())
    agent, skill = clean(samples[0].agent_type), clean(samples[0].skill)
    descriptions = [" ".join(clean(sample.description[:2000]).split())[:200] for sample in samples]
    shared = subjects.common_words(descriptions) or subjects.common_words(descriptions, 1)
    words = list(dict.fromkeys(content_words(skill) + shared))
    overlap = catalog.overlapping(words, cards)
    named = [card for card in cards if card.name.lower() == skill.rpartition(":")[2].lower()]
    owner = next(iter(named + overlap), None)
    rate = tally.successes / (tally.successes + tally.failures)
    coined = names.slug(skill) or names.slug(" ".join(shared[:3]) or agent)
    return Success(
        name=owner.name if owner else coined,
        agent_type=agent,
        skill=skill,
        successes=tally.successes,
        failures=tally.failures,
        rate=round(rate, 3),
        confidence=next(
            level for level, count, least in _LEVELS if tally.successes >= count and rate >= least
        ),
        action="strengthen" if owner else "create",
        owner=str(owner.location) if owner else None,
        overlap=[card.name for card in overlap],
        keywords=words,
        evidence=[f"{text} ({s.source})" for text, s in zip(descriptions[:5], samples)],
    )
