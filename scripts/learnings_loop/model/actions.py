"""What a person can do with a lesson, so that nothing is offered that would be refused."""

from __future__ import annotations

from datetime import date

from ..base.errors import Refusal
from ..skills.home import Home
from ..storage.decision import APPROVE, DISMISS, MOVE, REJECT, RETIRE
from ..storage.memory import CONSOLIDATED_CAP
from ..storage.wording import shown
from .inbox import Inbox
from .lesson import APPROVED, LIVE, UNSETTLED, Lesson, Lessons
from .proposals import CONFLICT, DISPUTED, IDLE, RELAPSE

REWORD, JOIN = "reword", "join"  # ways to approve: in new words, or as part of another lesson
ANSWERED_BY_APPROVAL = (DISPUTED, CONFLICT, RELAPSE, IDLE)  # even of a lesson that is approved


class OverCap(Refusal):
    """The decisions would leave a home with more approved lessons than it may have."""

    def __init__(self, home: Home, excess: int) -> None:
        super().__init__(
            f"{home.name} would have {CONSOLIDATED_CAP + excess} approved lessons, and the cap is "
            f"{CONSOLIDATED_CAP}; make room with --retire ID"
        )
        self.home, self.excess = home, excess


def allowed(inbox: Inbox, lesson: Lesson) -> list[str]:
    """The actions that would change something, the likeliest first. The cap is left aside."""
    kinds = {proposal.kind for proposal in inbox.about(lesson)}
    if inbox.lessons.memory.damage or not (kinds or lesson.state in LIVE):
        return []
    actions = [APPROVE, REWORD, JOIN, REJECT, RETIRE, DISMISS, MOVE]
    if lesson.state == UNSETTLED:  # people delete a line when they have made it a check
        actions = [RETIRE, APPROVE, REWORD, JOIN, REJECT, MOVE]
    barred = set()
    if lesson.is_local:
        barred |= {APPROVE, REWORD, JOIN}
    if not kinds:
        barred.add(DISMISS)
    if lesson.state == APPROVED and kinds.isdisjoint(ANSWERED_BY_APPROVAL):
        barred.add(APPROVE)
    if shown(lesson.words) != lesson.words:  # a move would copy a secret
        barred.add(MOVE)
    return [action for action in actions if action not in barred]


def least_used(lessons: Lessons) -> list[Lesson]:
    """The approved lessons: first those that have helped least, then the longest unused."""
    approved = [lesson for lesson in lessons if lesson.state == APPROVED]
    return sorted(approved, key=lambda lesson: (len(lesson.helped), lesson.last_used or date.min))
