"""Propose a skill where one agent type and skill keep succeeding, on different tasks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..base.text import squeezed
from ..matching.words import content_words
from ..redaction import clean
from ..skills import names
from . import catalog, subjects
from .catalog import Card
from .recorder import Outcome

THRESHOLD = 3
_LEAST_RATE = 0.8
_CONFIDENCES = ("high", "medium", "low")
_MOST_TASKS = 30  # kept for each group
# These come with Claude Code or Codex and take any task, so their use shows no pattern.
_BUILT_IN_AGENTS = frozenset(
    """general-purpose explore plan bash claude fork claude-code-guide statusline-setup
    output-style-setup default explorer worker""".split()
)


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
    owner: str | None  # the skill to strengthen
    overlap: list[str]
    keywords: list[str]
    evidence: list[str]


class _Tally:
    """The outcomes of one agent type with one skill."""

    def __init__(self) -> None:
        self.successes = 0
        self.judged_successes = 0  # leaves out the sub-agents that merely finished
        self.failures = 0
        self.tasks: dict[str, Outcome] = {}  # a success for each distinct description

    def add(self, outcome: Outcome) -> None:
        if not outcome.succeeded:
            self.failures += 1
            return
        self.successes += 1
        if outcome.is_judged:
            self.judged_successes += 1
        if outcome.description and len(self.tasks) < _MOST_TASKS:
            task = squeezed(outcome.description.lower()).rstrip(".")
            self.tasks.setdefault(task, outcome)

    @property
    def rate(self) -> float:
        return self.successes / (self.successes + self.failures)

    @property
    def confidence(self) -> str:
        if self.judged_successes >= 10 and self.rate >= 0.9:
            return "high"
        if self.judged_successes >= 6 and self.rate >= 0.85:
            return "medium"
        return "low"


def propose(
    outcomes: Iterable[Outcome], cards: Sequence[Card], threshold: int = THRESHOLD
) -> list[Success]:
    """The groups with `threshold` successes or more, the surest first."""
    tallies: dict[tuple[str, str], _Tally] = defaultdict(_Tally)
    for outcome in outcomes:
        agent, skill = outcome.agent_type.lower(), outcome.skill.lower()
        if skill or agent not in _BUILT_IN_AGENTS:
            tallies[agent, skill].add(outcome)
    found = [
        _success(tally, cards)
        for tally in tallies.values()
        if tally.successes >= threshold and len(tally.tasks) > 1 and tally.rate >= _LEAST_RATE
    ]
    return sorted(found, key=_rank)


def _rank(success: Success) -> tuple[int, int, float, str]:
    return _CONFIDENCES.index(success.confidence), -success.successes, -success.rate, success.name


def _success(tally: _Tally, cards: Sequence[Card]) -> Success:
    tasks = list(tally.tasks.values())
    agent, skill = clean(tasks[0].agent_type), clean(tasks[0].skill)
    descriptions = [squeezed(clean(task.description[:2000]))[:200] for task in tasks]
    shared = subjects.common_words(descriptions) or subjects.common_words(descriptions, least=1)
    words = list(dict.fromkeys(content_words(skill) + shared))
    overlap = catalog.overlapping(words, cards)
    named = [card for card in cards if card.name.lower() == skill.rpartition(":")[2].lower()]
    owner = next(iter(named + overlap), None)
    new_name = names.slug(skill) or names.slug(" ".join(shared[:3]) or agent)
    return Success(
        name=owner.name if owner else new_name,
        agent_type=agent,
        skill=skill,
        successes=tally.successes,
        failures=tally.failures,
        rate=round(tally.rate, 3),
        confidence=tally.confidence,
        action="strengthen" if owner else "create",
        owner=str(owner.location) if owner else None,
        overlap=[card.name for card in overlap],
        keywords=words,
        evidence=[f"{text} ({task.source})" for text, task in zip(descriptions[:5], tasks)],
    )
