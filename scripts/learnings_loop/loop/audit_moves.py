"""A move changes two homes, and git can keep one half. The audit checks that it arrived."""

from __future__ import annotations

from collections.abc import Iterator

from ..base import paths
from ..base.errors import Finding
from ..skills.home import PERSONAL, REVIEWS, Home
from ..storage import moves
from ..storage.decision import Decision
from ..storage.entry import ID_LENGTH
from ..storage.memory import read


def check(home: Home, departures: list[Decision]) -> Iterator[Finding]:
    """A finding for each move to another home of this repository that has no record of it."""
    for to in sorted({move.to for move in departures}):
        partner = moves.partner(home, to)
        is_near = paths.root_of(partner.store) == paths.root_of(home.store)
        if not (is_near and partner.takes_lessons) or partner.kind == PERSONAL:
            continue
        calls = {decision.call for decision in read(partner).decisions}
        for move in departures:
            if move.to == to and move.call not in calls:
                ref = move.entries[0][:ID_LENGTH]
                message = (
                    f"{ref} was moved to {partner.name}, which does not have it; commit that "
                    "home's files, or restore this one's from git and run "
                    f"`learnings review --undo {ref}`"
                )
                yield Finding(home.file(REVIEWS), 1, "half-moved", message)
