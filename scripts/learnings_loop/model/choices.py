"""What a person asks for, and which lessons the ids that they typed mean."""

from __future__ import annotations

from collections.abc import Sequence

from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..base.text import quoted
from ..skills.home import Home
from ..storage.decision import APPROVE, DISMISS, REJECT, RETIRE
from ..storage.entry import is_id
from . import proposals as kinds
from .inbox import Inbox
from .lesson import Lesson, Lessons, unknown
from .proposals import Proposal

QUESTION = "question"  # keep a conflict as an open question


class Request(NamedTuple):
    """One thing to decide, as it was typed. Several ids are one lesson."""

    action: str
    ids: tuple[str, ...]
    text: str | None = None
    section: str | None = None
    to: str = ""
    evidence: str = ""


class Choice(NamedTuple):
    """A request, with its lessons found."""

    request: Request
    inbox: Inbox
    lessons: tuple[Lesson, ...]
    proposals: tuple[Proposal, ...] = ()  # those that a dismissal is of
    destination: Home | None = None  # of a move
    line: int = 0  # of the plan, for a refusal
    may_be_stale: bool = False  # from a plan that does not say what its author had seen


def owner(per_home: Sequence[Lessons], proposed: Sequence[Inbox], ref: str) -> Home:
    """The one home in which a lesson or an open proposal has this id."""
    homes = [lessons.memory.home for lessons in per_home if lessons.matching(ref)]
    homes += [inbox.home for inbox in proposed if _proposal(inbox, ref)]
    if len(set(homes)) > 1:
        raise Refusal(f"{ref} is in both {homes[0].folder} and {homes[-1].folder}; name one skill")
    if not homes:
        raise Refusal(_unknown(ref))
    return homes[0]


def _proposal(inbox: Inbox, ref: str) -> Proposal | None:
    return next((proposal for proposal in inbox.proposals if proposal.id == ref), None)


def _unknown(ref: str) -> str:
    if not is_id(ref):
        return unknown(ref, "")
    return (
        f"no lesson or open proposal has the id {ref}. It may be decided already, or new evidence "
        "changed it; `learnings consolidate` shows the current ones"
    )


def choose(inbox: Inbox, request: Request, command: str = "learnings") -> Choice:
    """The request with its lessons. A proposal's id stands for the lessons that it is about."""
    lessons: list[Lesson] = []
    named: list[Proposal] = []
    for ref in request.ids:
        if inbox.lessons.matching(ref):
            lessons.append(inbox.lessons.find(ref))
            named += inbox.about(lessons[-1])
        elif proposal := _proposal(inbox, ref):
            named.append(proposal)
            if (request.action, proposal.kind, len(request.ids)) == (APPROVE, kinds.CONFLICT, 1):
                return Choice(request._replace(action=QUESTION), inbox, proposal.lessons)
            meant = _meant_by(proposal, request.action)
            if not meant:
                raise Refusal(_ambiguous(inbox.home, proposal, request.action, command))
            lessons += meant
        else:
            raise Refusal(_unknown(ref))
    return Choice(request, inbox, tuple(dict.fromkeys(lessons)), tuple(named))


def _meant_by(proposal: Proposal, action: str) -> Sequence[Lesson]:
    """The lessons to which an action on a proposal applies, or none if that is not clear."""
    kind, lessons = proposal.kind, proposal.lessons
    if action == DISMISS or kind in (kinds.UNSETTLED, kinds.PROMOTE, kinds.STALE, kinds.NEW):
        return lessons
    if action == APPROVE:
        if kind in (kinds.AGE_OUT, kinds.PROMOTE_OUT):  # the lesson, or the proposal to drop it?
            return ()
        return lessons[-1:] if kind == kinds.DISPUTED else lessons
    if action == REJECT:
        return lessons if kind in (kinds.DISPUTED, kinds.IDLE) and len(lessons) == 1 else ()
    if kind in (kinds.CONFLICT, kinds.RELATED):
        return ()
    return lessons if kind == kinds.RELAPSE else lessons[:1]


def _ambiguous(home: Home, proposal: Proposal, action: str, command: str) -> str:
    start = f"  {command} review {quoted(home.argument)}"
    verbs = {APPROVE: "keep it, approved", REJECT: "turn it down", RETIRE: "it lives elsewhere now"}
    lines = [
        f"--{action} could mean two things for the {proposal.kind} proposal {proposal.id}, "
        "so say which:"
    ]
    for lesson in proposal.lessons:
        lines += [f"{start} --{verb} {lesson.id}  # {does}" for verb, does in verbs.items()]
    lines.append(f"{start} --dismiss {proposal.id}  # change nothing")
    return "\n".join(lines)
