"""The keys that decide on a proposal in the walk, and the requests that each one makes."""

from __future__ import annotations

from collections.abc import Sequence

from ..base.errors import Refusal
from ..model import proposals
from ..model.actions import ANSWERED_BY_APPROVAL, REWORD, allowed
from ..model.choices import Request
from ..model.inbox import Inbox
from ..model.lesson import APPROVED, UNREVIEWED, Lesson
from ..model.proposals import Proposal
from ..storage import wording
from ..storage.decision import APPROVE, DISMISS, MOVE, REJECT, RETIRE
from . import keys, output, proposal_text

NUMBERS = "123456789"
# Each key's label and help. "1" stands for every number.
_KEYS = {
    "a": ("[a]pprove", "agents get it first; near copies become one, and an approved one stays"),
    "j": ("[j]oin", "approve them as one lesson, in the words of the first"),
    "1": ("keep only [{}]", "approve that one, and reject the others"),
    "o": ("[o]pen question", "keep both, and tell agents that it is not settled"),
    "e": ("[e]dit", "approve it in new words; several become one"),
    "r": ("[r]eject", "agents never get it; beside another, an approved lesson stays"),
    "t": ("re[t]ire", "its job is done, or it is now a check, a helper or a reference"),
    "m": ("[m]ove", "to project, personal or another skill, with its history"),
    "d": ("[d]ismiss", "change nothing, and stop asking until there is new evidence"),
    "s": ("[s]kip", "leave it for another day"),
    "b": ("[b]ack", "undo the last key"),
    "n": ("[n]ext home", "skip what is left in this home"),
    "A": ("[A]pprove the rest", "every unreviewed lesson left in this home, except disputes"),
    "R": ("[R]eject the rest", "the lessons that A would approve"),
    "?": ("[?] help", "this list"),
    "q": ("[q]uit", "every decision so far is saved"),
}
_FOR_SEVERAL = {
    proposals.RELATED: "aje1rmd",
    proposals.CONFLICT: "1oerd",
    proposals.DISPUTED: "1erd",
}
_NEEDS = {"r": REJECT, "t": RETIRE, "m": MOVE, "d": DISMISS}  # the others approve


def offered(inbox: Inbox, proposal: Proposal) -> list[str]:
    """The keys that will not be refused, in the order in which to show them."""
    lessons = proposal.lessons
    order = "taermd" if proposal.kind == proposals.UNSETTLED else "aertmd"
    if len(lessons) > 1:
        order = _FOR_SEVERAL.get(proposal.kind, order)
    per_lesson = [allowed(inbox, lesson) for lesson in lessons]
    found = []
    for key in order:
        if key == "1":
            found += [digit for digit, actions in zip(NUMBERS, per_lesson) if REWORD in actions]
        elif all(_NEEDS.get(key, REWORD) in actions for actions in per_lesson):
            found.append(key)
    if any(set(lessons) & set(proposal_text.opposed(inbox, lesson)) for lesson in lessons):
        joining = "j" if proposal.kind == proposals.RELATED else "a"  # it would need new words
        return [key for key in found if key != joining]
    return found


def described(offered_keys: Sequence[str]) -> dict[str, str]:
    """What each of these keys does, by its label."""
    numbers = "/".join(key for key in offered_keys if key in NUMBERS)
    entries = (_KEYS["1" if key in NUMBERS else key] for key in offered_keys)
    return {label.format(numbers): does for label, does in entries}


def requests(key: str, proposal: Proposal) -> list[Request]:
    """What a key asks for. Some need a line typed, and ask for nothing if the person backs out."""
    lessons = proposal.lessons
    together = tuple(lesson.key for lesson in lessons)
    unapproved = [lesson for lesson in lessons if lesson.state != APPROVED]
    dismissal = [Request(DISMISS, (proposal.id,))]
    if key in NUMBERS:
        kept = lessons[int(key) - 1]
        if proposal.kind == proposals.DISPUTED and kept.state != APPROVED:
            return _each(APPROVE, [kept])  # which retires the lesson that it replaces
        others = [lesson for lesson in lessons if lesson is not kept]
        return _each(APPROVE, [kept]) + _each(REJECT, others)
    if key == "a" and proposal.kind == proposals.RELATED:
        return _each(APPROVE, unapproved) or dismissal
    if key == "a" and not unapproved and proposal.kind not in ANSWERED_BY_APPROVAL:
        return dismissal
    if key == "e":
        text = _new_wording(wording.shown(lessons[0].words))
        return [Request(APPROVE, together, text)] if text else []
    if key == "t":
        to = keys.line("Where did it go? (optional) > ")
        return [] if to is None else [Request(RETIRE, together, to=to)]
    if key == "m":
        to = keys.line("Move to (project, personal, or a skill) > ")
        return [Request(MOVE, together, to=to)] if to else []
    if key == "r":
        return _each(REJECT, unapproved or lessons)
    if key == "d":
        return dismissal
    return [Request(APPROVE, (proposal.id,) if key == "o" else together)]


def for_the_rest(action: str, inbox: Inbox, rest: Sequence[Proposal]) -> list[Request]:
    """Approve or reject each unreviewed lesson in `rest`. A dispute needs its own look."""
    urgent = (proposals.RELAPSE, proposals.DISPUTED, proposals.CONFLICT)
    disputes = [proposal for proposal in inbox.proposals if proposal.kind in urgent]
    taken = {lesson for dispute in disputes for lesson in dispute.lessons}
    found = []
    for proposal in rest:
        unreviewed = (lesson for lesson in proposal.lessons if lesson.state == UNREVIEWED)
        lessons = [lesson for lesson in unreviewed if lesson not in taken]
        taken.update(lessons)
        if lessons and action == APPROVE and proposal.kind == proposals.PROMOTE:
            found.append(Request(APPROVE, tuple(lesson.key for lesson in lessons)))
        else:
            found += _each(action, lessons)
    return found


def _each(action: str, lessons: Sequence[Lesson]) -> list[Request]:
    return [Request(action, (lesson.key,)) for lesson in lessons]


def _new_wording(start: str) -> str | None:
    """Ask until the text would do as a lesson, so that a refusal loses no typing."""
    while text := keys.line("New wording (Esc to go back) > ", start):
        try:
            wording.as_lesson(text)
        except Refusal as error:
            output.say(str(error), "red")
            start = text
        else:
            break
    return text
