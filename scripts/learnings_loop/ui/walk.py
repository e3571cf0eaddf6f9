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
from ..loop import review
from ..loop.gather import gather
from ..model import proposals
from ..model.choices import Request
from ..model.inbox import Inbox, by_urgency
from ..model.lesson import APPROVED, UNREVIEWED, Lesson
from ..model.proposals import Proposal
from ..skills.home import Home
from ..storage.decision import APPROVE, DISMISS, REJECT, RETIRE
from ..storage.memory import read
from ..storage.wording import shown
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
    home: Home
    call: int | None  # of the decisions that it saved
    items: int  # how many it took off the queue
    passed: set[str]  # the proposals that this walk does not show again


class Walk:
    def __init__(self, homes: Sequence[Home], today: date) -> None:
        self.today = today
        self.inboxes = {inbox.home: inbox for inbox in gather(map(read, homes), today)}
        self.steps: list[_Step] = []

    def run(self) -> int:
        for inbox in self.inboxes.values():
            output.warn_all(inbox.lessons.memory.unreadable)
        total = len(self._queue())
        with keys.unbuffered(), suppress(EOFError, KeyboardInterrupt):
            while queue := self._queue():
                done = sum(step.items for step in self.steps)
                inbox, proposal = queue[0]
                here = sum(other is inbox for other, _ in queue)
                _show(
                    inbox, proposal, f"[{done + 1}/{done + len(queue)}] {here} left in this skill"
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
        skipped = {(step.home, one) for step in self.steps for one in step.passed}
        rows = by_urgency(self.inboxes.values())
        return [(i, p) for i, p, _ in rows if (i.home, p.id) not in skipped]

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
        home = inbox.home
        try:
            if key in "sn":
                passed = rest if key == "n" else [proposal]
                self.steps.append(_Step(home, None, len(passed), {p.id for p in passed}))
            elif key == "b":
                self._back()
            elif requests := _rest(key, inbox, rest) if key in "AR" else _requests(key, proposal):
                self._save(home, requests, rest if key in "AR" else [proposal])
        except LoopError as error:
            output.say(f"not saved: {output.without_secrets(str(error))}", "red")
            self._refresh(home)
        return True

    def _save(self, home: Home, requests: list[Request], shown: list[Proposal]) -> None:
        waiting = len(self._queue())
        done = review.apply([home], requests, self.today, current=[p.id for p in shown])
        for _, outcome in done.said:
            for line in outcome.split("\n"):
                output.say(shorten(line, _width()), "green")
        self._refresh(home)
        # A stale lesson is still stale once it is approved, but it has had its look for today.
        seen = {(p.kind, entry.key) for p in shown for entry in p.entries}
        again = {
            p.id
            for p in self.inboxes[home].proposals
            if p.kind in (proposals.STALE, proposals.RELATED)
            if all((p.kind, entry.key) in seen for one in p.lessons for entry in one.sightings)
        }
        items = max(1, waiting - len(self._queue()))
        self.steps.append(_Step(home, done.call, items, again))

    def _back(self) -> None:
        if not self.steps:
            return output.say("This is the first one.")
        home, call, *_ = self.steps[-1]
        for _, outcome in review.undo([home], None, self.today, call).said if call else ():
            output.say(outcome, "yellow")
        self.steps.pop()
        return self._refresh(home)

    def _refresh(self, home: Home) -> None:
        [self.inboxes[home]] = gather([read(home)], self.today)


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 110) - 1)


def _show(inbox: Inbox, proposal: Proposal, progress: str) -> None:
    output.say(f"\n{progress}", "dim")
    output.say(proposal_text.title(inbox.home, proposal), "bold")
    for number, (lesson, pieces) in enumerate(
        zip(proposal.lessons, proposal_text.texts(proposal)), 1
    ):
        label = f"{number}. " if len(proposal.lessons) > 1 else ""
        output.say(
            f"  {label}{lesson.wording.id}  {lesson.state}, {proposal_text.facts(lesson)}", "dim"
        )
        text = proposal_text.marked(pieces)
        is_plain = len(pieces) == 1  # escapes would count as width
        lines = textwrap.wrap(text, _width() - 4, break_on_hyphens=False) if is_plain else [text]
        print("\n".join(f"    {line}" for line in lines))


def _each(action: str, lessons: Sequence[Lesson]) -> list[Request]:
    return [Request(action, (lesson.wording.key,)) for lesson in lessons]


def _requests(key: str, proposal: Proposal) -> list[Request]:
    lessons = proposal.lessons
    together = tuple(lesson.wording.key for lesson in lessons)
    if key.isdigit():
        kept = lessons[int(key) - 1]
        retires = kept.state != APPROVED and proposal.kind == proposals.DISPUTED  # what it replaces
        others = [one for one in lessons if one is not kept and not retires]
        return _each(APPROVE, [kept]) + _each(REJECT, others)
    if key == "a" and proposal.kind == proposals.RELATED:
        return _each(APPROVE, [one for one in lessons if one.state != APPROVED]) or _requests(
            "d", proposal
        )
    if key == "a" and len(lessons) == 1 and lessons[0].state == APPROVED:
        if proposal.kind in (proposals.STALE, proposals.PROMOTE_OUT):  # it stays as it is
            return _requests("d", proposal)
    if key == "e":
        text = keys.line("New wording (Esc to go back) > ", shown(lessons[0].words))
        return [Request(APPROVE, together, text)] if text else []
    if key == "t":
        to = keys.line("Where did it go? (optional) > ")
        return [] if to is None else [Request(RETIRE, together, to=to)]
    if key == "r":  # beside another, an approved lesson is not what is in question
        return _each(REJECT, [one for one in lessons if one.state != APPROVED] or lessons)
    action, ids = {"d": (DISMISS, (proposal.id,)), "o": (APPROVE, (proposal.id,))}.get(
        key, (APPROVE, together)
    )
    return [Request(action, ids)]


def _rest(key: str, inbox: Inbox, rest: Sequence[Proposal]) -> list[Request]:
    """Every unreviewed lesson that is left in the skill. A dispute needs its own look."""
    urgent = (proposals.RELAPSE, proposals.DISPUTED, proposals.CONFLICT)
    done = {lesson for p in inbox.proposals if p.kind in urgent for lesson in p.lessons}
    requests = []
    for proposal in rest:
        lessons = [one for one in proposal.lessons if one.state == UNREVIEWED and one not in done]
        done.update(lessons)
        if lessons and key == "A" and proposal.kind == proposals.PROMOTE:
            requests.append(Request(APPROVE, tuple(lesson.wording.key for lesson in lessons)))
        else:
            requests += _each(APPROVE if key == "A" else REJECT, lessons)
    if not requests:
        output.say("What is left in this skill has to be decided one by one.")
    return requests
