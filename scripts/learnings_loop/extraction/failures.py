"""Propose a rule or a skill where three feedback memories have one cause."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..base import files
from ..base.errors import Refusal
from ..matching import clusters
from ..redaction import clean
from ..skills import names
from . import catalog, subjects
from .catalog import Card
from .memories import Feedback

TITLE = "# Recurring failures"
_LEAST_MEMORIES = 3
EXTEND, RULE, NEW_SKILL = "extend-skill", "rule", "new-skill"
_ALIKE = 0.1  # the mean similarity between two groups that makes them one
_BETWEEN_STEPS = r"(?:^| )(?:\d[.)]|-) |[.;] | then | puis |→| 후 | 다음 "


class Cause(NamedTuple):
    name: str
    route: str
    owner: str | None
    seen: int
    keywords: list[str]
    how: str
    evidence: list[str]


def propose(memories: Sequence[Feedback], cards: Sequence[Card]) -> list[Cause]:
    alike = clusters.groups([memory.point for memory in memories], _ALIKE)
    groups = ([memories[position] for position in group] for group in alike)
    causes = [_cause(group, cards) for group in groups if len(group) >= _LEAST_MEMORIES]
    return sorted(causes, key=lambda cause: (-cause.seen, cause.name))


def save(path: Path, report: str) -> None:
    """Write `report` to a new file, or over an earlier report."""
    if path.exists() and not files.read(path).startswith(TITLE):
        raise Refusal(f"{path} exists and is no earlier report; name another file")
    files.write(path, clean(report) + "\n")


def _cause(group: list[Feedback], cards: Sequence[Card]) -> Cause:
    """Name what a group of memories has in common, and choose where its lesson should go."""
    words = subjects.common_words([memory.point for memory in group])
    name = names.slug(" ".join(words[:3]))
    owner = catalog.owner(name, " ".join(words), cards)
    how = max((memory.how or memory.summary for memory in group), key=_count_steps)
    route = NEW_SKILL if _count_steps(how) >= 3 else RULE  # a procedure, or one instruction
    return Cause(
        name=name,
        route=EXTEND if owner else route,
        owner=str(owner.location) if owner else None,
        seen=len(group),
        keywords=words,
        how=how[:500],
        evidence=[f"{(memory.why or memory.summary)[:200]} ({memory.source})" for memory in group],
    )


def _count_steps(how: str) -> int:
    return sum(1 for step in re.split(_BETWEEN_STEPS, how) if step.strip())
