"""Patterns of failure: three memories with one cause deserve something permanent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..base import files
from ..base.errors import Refusal
from ..redaction import clean
from ..skills import names
from . import catalog, subjects
from .catalog import Card
from .memories import Feedback

TITLE = "# Recurring failures"
LEAST_MEMORIES = 3
EXTEND, RULE, NEW_SKILL = "extend-skill", "rule", "new-skill"
_ALIKE = 0.1  # the mean similarity between two groups that makes them one


class Cause(NamedTuple):
    name: str
    route: str
    owner: str | None
    seen: int
    keywords: list[str]
    how: str
    evidence: list[str]


def propose(memories: Sequence[Feedback], cards: Sequence[Card]) -> list[Cause]:
    alike = subjects.groups([memory.point for memory in memories], _ALIKE)
    groups = ([memories[at] for at in group] for group in alike if len(group) >= LEAST_MEMORIES)
    return sorted((_cause(group, cards) for group in groups), key=lambda c: (-c.seen, c.name))


def save(path: Path, report: str) -> None:
    """Only an earlier report is replaced."""
    if path.exists() and not files.read(path).startswith(TITLE):
        raise Refusal(f"{path} exists and is no earlier report; name another file")
    files.write(path, clean(report) + "\n")


def _cause(group: list[Feedback], cards: Sequence[Card]) -> Cause:
    words = subjects.common_words([memory.point for memory in group])
    name = names.slug(" ".join(words[:3]))
    owner = catalog.owner(name, " ".join(words), cards)
    how = max((memory.how or memory.summary for memory in group), key=_steps)
    return Cause(
        name=name,
        route=EXTEND if owner else NEW_SKILL if _steps(how) >= 3 else RULE,
        owner=str(owner.location) if owner else None,
        seen=len(group),
        keywords=words,
        how=how[:500],
        evidence=[f"{(memory.why or memory.summary)[:200]} ({memory.source})" for memory in group],
    )


def _steps(how: str) -> int:
    """One instruction is a rule. A procedure of three is a skill."""
    return len(
        [
            part
            for part in re.split(r"(?:^| )(?:\d[.)]|-) |[.;] | then | puis |→| 후 | 다음 ", how)
            if part.strip()
        ]
    )
