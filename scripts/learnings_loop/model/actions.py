"""What a person can do with a lesson, so that nothing is offered that would be refused."""

from __future__ import annotations

from datetime import date

from ..base.errors import Refusal
from ..skills.home import Home
from ..storage.decision import APPROVE, DISMISS, MOVE, REJECT, RETIRE
from ..storage.memory import CONSOLIDATED_CAP
from .inbox import Inbox
from .lesson import APPROVED, MOVED, REJECTED, RETIRED, UNSETTLED, Lesson, Lessons

REWORD, JOIN = "reword", "join"  # ways to approve: in new words, or as part of another lesson


class OverCap(Refusal):
    """The decisions would leave a home with more approved lessons than it may have."""

    def __init__(self, home: Home, excess: int) -> None:
        super().__init__(
            f"{home.name} would have {CONSOLIDATED_CAP + excess} approved lessons, and the cap is "
            f"{CONSOLIDATED_CAP}; make room with --retire ID"
        )
        self.home, self.excess = home, excess


def allowed(inbox: Inbox, lesson: Lesson) -> tuple[str, ...]:
    """The actions that would change something, the likeliest first. The cap is left aside."""
    if lesson.state == MOVED:
        return ()
    if lesson.state == UNSETTLED:  # people delete a line when they have made it a check
        return RETIRE, APPROVE, REWORD, JOIN, REJECT, MOVE
    is_proposed = bool(inbox.about(lesson))
    barred = set()
    if lesson.is_local:
        barred |= {APPROVE, REWORD, JOIN}
    if not is_proposed:
        repeated = {APPROVED: APPROVE, REJECTED: REJECT, RETIRED: RETIRE}.get(lesson.state, "")
        barred |= {DISMISS, repeated}
    actions = (APPROVE, REWORD, JOIN, REJECT, RETIRE, DISMISS, MOVE)
    return tuple(action for action in actions if action not in barred)


def least_used(lessons: Lessons, count: int) -> list[Lesson]:
    """The approved lessons that have helped least, and of those the longest unused."""
    approved = [lesson for lesson in lessons if lesson.state == APPROVED]
    approved.sort(key=lambda lesson: (len(lesson.helped), lesson.last_used or date.min))
    return approved[:count]
