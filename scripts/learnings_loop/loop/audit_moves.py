"""A move changes two homes, and git can keep one half. The audit checks that it arrived."""

from __future__ import annotations

from collections.abc import Iterator

from ..base import paths
from ..base.errors import Finding
from ..base.text import quoted
from ..model.lesson import MOVED, Lessons
from ..skills.home import PERSONAL, REVIEWS, Home
from ..storage import moves
from ..storage.decision import Decision
from ..storage.entry import ID_LENGTH
from ..storage.memory import read

HALF_MOVED = "half-moved"


def check(lessons: Lessons, departures: list[Decision]) -> Iterator[Finding]:
    """A finding for each move that the new home lacks, and for each line that one left behind."""
    home = lessons.memory.home
    for to in sorted({move.to for move in departures}):
        partner = moves.partner(home, to)
        if partner.takes_lessons and partner.kind != PERSONAL:  # teammates have their own
            for message in _lost(home, partner, [move for move in departures if move.to == to]):
                yield Finding(home.file(REVIEWS), 1, HALF_MOVED, message)
    for lesson in lessons:
        if lesson.state == MOVED and lesson.lines and not home.is_shipped(lesson.wording.file):
            message = (
                f"one branch moved {lesson.id}, and another wrote this line; see that its new "
                "home has the right words, and then delete the line"
            )
            yield Finding(lesson.wording.file, lesson.wording.line, HALF_MOVED, message)


def _lost(home: Home, partner: Home, departures: list[Decision]) -> Iterator[str]:
    """What to say of each of these moves that `partner` has no record of."""
    calls = {decision.call for decision in read(partner).decisions}
    for move in departures:
        ref = move.entries[0][:ID_LENGTH]
        lacks = f"{ref} was moved to {partner.name}, which does not have it"
        if move.call in calls:
            continue
        if move.removed:
            undo = f"learnings review {quoted(home.argument)} --undo {ref}"
            yield f"{lacks}; unless another branch has, `{undo}` restores it"
        elif paths.root_of(partner.store) == paths.root_of(home.store):
            yield f"{lacks}; commit that home's files, or revert the commit that moved it"
