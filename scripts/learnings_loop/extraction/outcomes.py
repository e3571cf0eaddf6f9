"""Propose a skill where one agent type and skill keep succeeding, on different tasks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..matching.words import content_words
from ..redaction import clean
from ..skills import names
from . import catalog, subjects
from .catalog import Card
from .recorder import Outcome

THRESHOLD = 3
_LEAST_RATE = 0.8
_CONFIDENCES = ("high", "medium", "low")
_MOST_TASKS = 30  # of one group, from which its keywords are taken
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


def propose(
    outcomes: Iterable[Outcome], cards: Sequence[Card], threshold: int = THRESHOLD
) -> list[Success]:
    """The groups with `threshold` successes or more, the surest first."""
    groups: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        agent, skill = outcome.agent_type.lower(), outcome.skill.lower()
        if skill or agent not in _BUILT_IN_AGENTS:
            groups[agent, skill].append(outcome)
    found = []
    for group in groups.values():
        successes = [outcome for outcome in group if outcome.succeeded]
        is_reliable = len(successes) >= threshold and len(successes) / len(group) >= _LEAST_RATE
        if is_reliable and len(_distinct_tasks(successes)) > 1:
            found.append(_proposal(successes, len(group), cards))
    return sorted(found, key=_rank)


def _distinct_tasks(successes: list[Outcome]) -> list[Outcome]:
    """The first success with each description."""
    tasks: dict[str, Outcome] = {}
    for outcome in successes:
        if task := " ".join(outcome.description.lower().split()).rstrip("."):
            tasks.setdefault(task, outcome)
    return list(tasks.values())[:_MOST_TASKS]


def _confidence(successes: list[Outcome], rate: float) -> str:
    judged = sum(outcome.is_judged for outcome in successes)
    if judged >= 10 and rate >= 0.9:
        return "high"
    if judged >= 6 and rate >= 0.85:
        return "medium"
    return "low"


def _rank(success: Success) -> tuple[int, int, float, str]:
    return _CONFIDENCES.index(success.confidence), -success.successes, -success.rate, success.name


def _proposal(successes: list[Outcome], total: int, cards: Sequence[Card]) -> Success:
    """Strengthen the skill that one group used or is about, or else create one."""
    tasks, rate = _distinct_tasks(successes), len(successes) / total
    agent, skill = clean(tasks[0].agent_type), clean(tasks[0].skill)
    descriptions = [" ".join(clean(task.description[:2000]).split())[:200] for task in tasks]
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
        successes=len(successes),
        failures=total - len(successes),
        rate=round(rate, 3),
        confidence=_confidence(successes, rate),
        action="strengthen" if owner else "create",
        owner=str(owner.location) if owner else None,
        overlap=[card.name for card in overlap],
        keywords=words,
        evidence=[f"{text} ({task.source})" for text, task in zip(descriptions[:5], tasks)],
    )
