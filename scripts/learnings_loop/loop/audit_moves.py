"""A move changes two homes, and git can part them. The audit checks that both still agree."""

from __future__ import annotations

from collections.abc import Iterator

from ..base import paths
from ..base.errors import Finding
from ..model import moving
from ..model.lesson import Lessons
from ..model.resolve import resolve
from ..skills.home import PERSONAL, REVIEWS, Home
from ..storage.decision import FORGET, REJECT, RETIRE, Decision
from ..storage.entry import ID_LENGTH
from ..storage.memory import read

HALF_MOVED = "half-moved"


def check(lessons: Lessons, departures: list[Decision]) -> Iterator[Finding]:
    """Each move that never arrived, and each verdict that another branch left behind it."""
    home = lessons.memory.home
    against = {
        key: decision
        for decision in lessons.decisions
        if decision.action in (REJECT, RETIRE, FORGET)
        for key in decision.entries
    }
    by_partner: dict[Home, list[Decision]] = {}
    for move in departures:
        by_partner.setdefault(moving.partner(home, move), []).append(move)
    for partner, moves in by_partner.items():
        is_near = paths.root_of(partner.store) == paths.root_of(home.store)
        if is_near and partner.takes_lessons and partner.kind != PERSONAL:  # so teammates have it
            for message in _faults(moves, against, resolve(read(partner))):
                yield Finding(home.file(REVIEWS), 1, HALF_MOVED, message)


def _faults(moves: list[Decision], against: dict[str, Decision], there: Lessons) -> Iterator[str]:
    name = there.memory.home.name
    calls = {decision.call for decision in there.memory.decisions}
    for move in moves:
        if move.call not in calls:
            ref = move.entries[0][:ID_LENGTH]
            yield (
                f"{ref} was moved to {name}, which does not have it; commit that home's files, or "
                f"restore this one's from git and run `learnings review --undo {ref}`"
            )
        for key in (key for key in move.entries if key in against):
            lesson, left = there.of_stored(key), against[key]
            if lesson and left.call not in calls:
                is_decided_since = lesson.verdict and lesson.verdict.call > left.call
                if left.action == FORGET or (lesson.is_visible and not is_decided_since):
                    yield (
                        f"another branch moved {lesson.id} to {name}, out of reach of a decision "
                        f"here; run `learnings review --{left.action} {lesson.id}` there"
                    )
