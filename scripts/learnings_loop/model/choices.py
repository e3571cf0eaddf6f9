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
    where: str = ""  # the line of the plan, for a refusal


def owner(every: Sequence[Lessons], proposed: Sequence[Inbox], ref: str) -> Home:
    """The one skill in which an entry or an open proposal has this id."""
    homes = [lessons.memory.home for lessons in every if lessons.meanings(ref)]
    homes += [i.home for i in proposed if any(p.id == ref for p in i.proposals)]
    if len(set(homes)) > 1:
        raise Refusal(f"{ref} is in both {homes[0].folder} and {homes[-1].folder}; name one skill")
    if not homes:
        raise Refusal(_unknown(ref))
    return homes[0]


def _unknown(ref: str) -> str:
    if not is_id(ref):
        return unknown(ref, "")
    return (
        f"no lesson or open proposal has the id {ref}. It may be decided already, or new evidence "
        "changed it; `learnings consolidate` shows the current ones"
    )


def choose(inbox: Inbox, request: Request, command: str = "learnings") -> Choice:
    """A proposal's id stands for its lessons, and does to them what an entry's id would."""
    lessons: list[Lesson] = []
    named: list[Proposal] = []
    for ref in request.ids:
        if inbox.lessons.meanings(ref):
            lessons.append(inbox.lessons.find(ref))
            named += inbox.about(lessons[-1])
        elif proposal := next((p for p in inbox.proposals if p.id == ref), None):
            named.append(proposal)
            if (request.action, proposal.kind, len(request.ids)) == (APPROVE, kinds.CONFLICT, 1):
                return Choice(request._replace(action=QUESTION), inbox, proposal.lessons)
            lessons += _lessons_of(inbox, proposal, request.action, command)
        else:
            raise Refusal(_unknown(ref))
    return Choice(request, inbox, tuple(dict.fromkeys(lessons)), tuple(named))


def _lessons_of(inbox: Inbox, proposal: Proposal, action: str, command: str) -> Sequence[Lesson]:
    kind, first = proposal.kind, proposal.lessons[0]
    if action == DISMISS or (kind in (kinds.PROMOTE, kinds.STALE, kinds.NEW)):
        return proposal.lessons
    if action == APPROVE and kind not in (kinds.AGE_OUT, kinds.PROMOTE_OUT):
        return proposal.lessons[-1:] if kind == kinds.DISPUTED else proposal.lessons
    if action == REJECT and kind == kinds.DISPUTED and len(proposal.lessons) == 1:
        return [first]
    if action not in (APPROVE, REJECT) and kind not in (kinds.CONFLICT, kinds.RELATED):
        return proposal.lessons if kind == kinds.RELAPSE else [first]
    start = f"\n  {command} review {quoted(str(inbox.home.folder))}"
    ids = [inbox.lessons.handle(lesson.wording) for lesson in proposal.lessons]
    verbs = {APPROVE: "keep it, approved", REJECT: "turn it down", RETIRE: "it lives elsewhere now"}
    raise Refusal(
        f"--{action} could mean two things for the {kind} proposal {proposal.id}, so say which:"
        + "".join(
            f"{start} --{verb} {one}  # {does}" for one in ids for verb, does in verbs.items()
        )
        + f"{start} --dismiss {proposal.id}  # change nothing"
    )
