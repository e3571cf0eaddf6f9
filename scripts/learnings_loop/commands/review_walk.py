"""The review on a terminal. No lock is held while it waits, so agents go on appending."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from ..base.errors import LoopError
from ..base.records import NamedTuple
from ..base.text import count, shorten
from ..lessons import proposals, review
from ..lessons.choices import Request
from ..lessons.decision import APPROVE, DISMISS, REJECT, RETIRE
from ..lessons.inbox import Inbox, by_urgency, gather
from ..lessons.lesson import APPROVED, UNREVIEWED, Lesson
from ..lessons.memory import read
from ..lessons.proposals import Proposal
from ..skills.skill import Skill
from . import keys, output, proposal_text

_ONE = "[a]pprove  [r]eject  [e]dit  re[t]ire  [d]ismiss"
_MENUS = {
    proposals.RELATED: "[a]pprove each  [j]oin  [e]dit  keep only [1-9]  [r]eject  [d]ismiss",
    proposals.CONFLICT: "keep only [1-9]  [o]pen question  [e]dit as one  [r]eject  [d]ismiss",
    proposals.DISPUTED: "keep only [1-9]  [e]dit as one  [r]eject  [d]ismiss",
}
_ALWAYS = "[s]kip  [b]ack  [n]ext skill  [A]pprove or [R]eject the skill's rest  [q]uit"
_QUIT = ("q", "\x03", "\x04", "")


class _Step(NamedTuple):
    skill: Skill
    call: int | None  # of the decisions that it saved
    skipped: set[tuple[Skill, str]]


class Walk:
    def __init__(self, skills: Sequence[Skill], today: date) -> None:
        self.today = today
        self.inboxes = {inbox.skill: inbox for inbox in gather(map(read, skills), today)}
        self.steps: list[_Step] = []

    def run(self) -> int:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() line editing)

        for inbox in self.inboxes.values():
            output.warn_all(inbox.lessons.memory.unreadable)
        total = len(self._queue())
        with keys.unbuffered(), suppress(EOFError, KeyboardInterrupt):
            while queue := self._queue():
                total = max(total, len(queue))
                inbox, proposal = queue[0]
                here = sum(other is inbox for other, _ in queue)
                _show(
                    inbox, proposal, f"[{total - len(queue) + 1}/{total}] {here} left in this skill"
                )
                if not self._answer(inbox, proposal, [p for other, p in queue if other is inbox]):
                    break
        saved = sum(step.call is not None for step in self.steps)
        left = len(by_urgency(self.inboxes.values()))
        output.say(
            f"\n{count(saved, 'decision')} saved, {left} left." if total else "Nothing to review."
        )
        if saved:
            output.say("`review --undo` takes back the last one.", "dim")
        return 0

    def _queue(self) -> list[tuple[Inbox, Proposal]]:
        skipped = {one for step in self.steps for one in step.skipped}
        rows = by_urgency(self.inboxes.values())
        return [(i, p) for i, p, _ in rows if (i.skill, p.lessons[0].face.key) not in skipped]

    def _answer(self, inbox: Inbox, proposal: Proposal, rest: list[Proposal]) -> bool:
        """Wait for one key that means something, and carry it out. False is to quit."""
        menu = _MENUS.get(proposal.kind, _ONE) if len(proposal.lessons) > 1 else _ONE
        output.say(f"{menu}\n{_ALWAYS}", "dim")
        print("> ", end="", flush=True)
        numbers = "123456789"[: len(proposal.lessons)] if "[1-9]" in menu else ""
        while (key := keys.key()) not in _QUIT:
            if f"[{key}]" in menu + _ALWAYS or key in list(numbers):
                break
        else:
            return False
        print(key)
        skill = inbox.skill
        try:
            if key in "sn":
                passed = rest if key == "n" else [proposal]
                self.steps.append(
                    _Step(skill, None, {(skill, p.lessons[0].face.key) for p in passed})
                )
            elif key == "b":
                self._back()
            elif requests := _rest(key, rest) if key in "AR" else _requests(key, proposal):
                shown = [p.id for p in rest] if key in "AR" else [proposal.id]
                self._tell(review.apply([skill], requests, self.today, current=shown), skill)
        except LoopError as error:
            output.say(f"not saved: {output.without_secrets(str(error))}", "red")
            self._refresh(skill)
        return True

    def _tell(self, done: review.Done, skill: Skill) -> None:
        self.steps.append(_Step(skill, done.call, set()))
        for _, outcome in done.said:
            for line in outcome.split("\n"):
                output.say(shorten(line, _width()), "green")
        self._refresh(skill)

    def _back(self) -> None:
        if not self.steps:
            output.say("This is the first one.")
        elif (step := self.steps.pop()).call is not None:
            for _, outcome in review.undo([step.skill], None, self.today, step.call).said:
                output.say(outcome, "yellow")
            self._refresh(step.skill)

    def _refresh(self, skill: Skill) -> None:
        [self.inboxes[skill]] = gather([read(skill)], self.today)


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 110) - 1)


def _show(inbox: Inbox, proposal: Proposal, progress: str) -> None:
    output.say(f"\n{progress}", "dim")
    output.say(proposal_text.title(inbox.skill, proposal), "bold")
    for number, (lesson, pieces) in enumerate(
        zip(proposal.lessons, proposal_text.texts(proposal)), 1
    ):
        label = f"{number}. " if len(proposal.lessons) > 1 else ""
        output.say(
            f"  {label}{lesson.face.id}  {lesson.state}, {proposal_text.facts(lesson)}", "dim"
        )
        text = proposal_text.marked(pieces)
        is_plain = len(pieces) == 1  # escapes would count as width
        lines = textwrap.wrap(text, _width() - 4, break_on_hyphens=False) if is_plain else [text]
        print("\n".join(f"    {line}" for line in lines))


def _each(action: str, lessons: Sequence[Lesson]) -> list[Request]:
    return [Request(action, (lesson.face.key,)) for lesson in lessons]


def _requests(key: str, proposal: Proposal) -> list[Request]:
    lessons = proposal.lessons
    together = tuple(lesson.face.key for lesson in lessons)
    if key.isdigit():
        kept = lessons[int(key) - 1]
        return _each(APPROVE, [kept]) + _each(REJECT, [one for one in lessons if one is not kept])
    if key == "a" and proposal.kind == proposals.RELATED:
        return _each(APPROVE, [one for one in lessons if one.state != APPROVED]) or _requests(
            "d", proposal
        )
    if key == "a" and len(lessons) == 1 and lessons[0].state == APPROVED:
        if proposal.kind in (proposals.STALE, proposals.PROMOTE_OUT):  # it stays as it is
            return _requests("d", proposal)
    if key == "e":
        text = keys.line("New wording (empty to go back) > ").strip()
        return [Request(APPROVE, together, text)] if text else []
    if key == "t":
        return [Request(RETIRE, together, to=keys.line("Where did it go? (optional) > ").strip())]
    if key == "r":  # of related lessons, one that is approved is not in question
        is_open = [
            one for one in lessons if one.state != APPROVED or proposal.kind != proposals.RELATED
        ]
        return _each(REJECT, is_open or lessons)
    action, ids = {"d": (DISMISS, (proposal.id,)), "o": (APPROVE, (proposal.id,))}.get(
        key, (APPROVE, together)
    )
    return [Request(action, ids)]


def _rest(key: str, rest: Sequence[Proposal]) -> list[Request]:
    """Every unreviewed lesson that is left in the skill. A dispute needs its own look."""
    urgent = (proposals.RELAPSE, proposals.DISPUTED, proposals.CONFLICT)
    done = {lesson for p in rest if p.kind in urgent for lesson in p.lessons}
    requests = []
    for proposal in rest:
        lessons = [one for one in proposal.lessons if one.state == UNREVIEWED and one not in done]
        done.update(lessons)
        if lessons and key == "A" and proposal.kind == proposals.PROMOTE:
            requests.append(Request(APPROVE, tuple(lesson.face.key for lesson in lessons)))
        else:
            requests += _each(APPROVE if key == "A" else REJECT, lessons)
    if not requests:
        output.say("What is left in this skill has to be decided one by one.")
    return requests
