"""The review on a terminal. No lock is held while it waits, so agents go on appending."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from ..base.errors import LoopError
from ..base.records import NamedTuple
from ..base.text import count, shorten
from ..loop import review
from ..loop.gather import gather
from ..model import actions, proposals
from ..model.choices import Request
from ..model.inbox import Inbox, by_urgency
from ..model.proposals import Proposal
from ..skills.home import Home
from ..storage.decision import APPROVE, MOVE, REJECT, RETIRE
from ..storage.memory import read
from ..storage.wording import shown
from . import keys, menu, output, proposal_text

_MOST_TO_RETIRE = 5


class _Step(NamedTuple):
    home: Home
    call: int | None  # of the decisions that it saved
    items: int  # how many it took off the queue
    passed: set[str]  # the proposals that this walk does not show again
    moved_to: Home | None = None


class Walk:
    def __init__(self, homes: Sequence[Home], today: date, since: date | None, root: Path) -> None:
        self.today, self.since, self.root = today, since, root
        self.inboxes = {inbox.home: inbox for inbox in gather(map(read, homes), today, since)}
        self.steps: list[_Step] = []

    def run(self) -> int:
        for inbox in self.inboxes.values():
            output.warn_all(inbox.lessons.memory.unreadable)
        if hidden := sum(inbox.hidden for inbox in self.inboxes.values()):
            output.say(f"--since {self.since} hides {count(hidden, 'older lesson')}.", "dim")
        if not self._queue():
            output.say("Nothing to review.")
            return 0
        with keys.unbuffered(), suppress(KeyboardInterrupt):
            while queue := self._queue():
                done = sum(step.items for step in self.steps)
                inbox, proposal = queue[0]
                rest = [waiting for its_inbox, waiting in queue if its_inbox is inbox]
                progress = f"[{done + 1}/{done + len(queue)}] {len(rest)} left in {inbox.home.name}"
                _show(proposal, progress)
                key = self._ask(inbox, rest)
                if key == "q":
                    break
                try:
                    self._carry_out(key, inbox, rest)
                except LoopError as error:
                    output.say(f"not saved: {output.without_secrets(str(error))}", "red")
                    self._refresh(inbox.home)
        saved = sum(step.call is not None for step in self.steps)
        left = len(by_urgency(self.inboxes.values()))
        output.say(f"\n{count(saved, 'decision')} saved, {left} left.")
        if saved:
            output.say("`review --undo` takes back the last one.", "dim")
        return 0

    def _queue(self) -> list[tuple[Inbox, Proposal]]:
        passed = {(step.home, proposal_id) for step in self.steps for proposal_id in step.passed}
        return [
            (inbox, proposal)
            for inbox, proposal, _ in by_urgency(self.inboxes.values())
            if (inbox.home, proposal.id) not in passed
        ]

    def _ask(self, inbox: Inbox, rest: list[Proposal]) -> str:
        """Offer the keys for the first of `rest`, and wait for one of them."""
        deciding = menu.offered(inbox, rest[0])
        others = ["s", "b", "n"] if self.steps else ["s", "n"]
        if deciding and menu.for_the_rest(APPROVE, inbox, rest):
            others += ["A", "R"]
        others += ["?", "q"]
        lines = [menu.described(deciding), menu.described(others)]
        while True:
            output.say("\n".join("  ".join(labels) for labels in lines), "dim")
            key = keys.choose([*deciding, *others]) or "q"
            if key != "?":
                return key
            for label, does in (lines[0] | lines[1]).items():
                output.say(f"  {label:20}{does}")

    def _carry_out(self, key: str, inbox: Inbox, rest: list[Proposal]) -> None:
        about = rest if key in "nAR" else rest[:1]
        if key in "sn":
            passed = {proposal.id for proposal in about}
            self.steps.append(_Step(inbox.home, None, len(about), passed))
        elif key == "b":
            self._back()
        elif key in "AR":
            action = APPROVE if key == "A" else REJECT
            self._save(inbox, menu.for_the_rest(action, inbox, rest), about)
        elif requests := menu.requests(key, rest[0]):
            self._save(inbox, requests, about)

    def _save(self, inbox: Inbox, requests: list[Request], about: list[Proposal]) -> None:
        home, waiting = inbox.home, len(self._queue())
        current = [proposal.id for proposal in about]
        to = review.destination(self.root, requests[0].to) if requests[0].action == MOVE else None
        try:
            done = review.apply([home], requests, self.today, to, current=current)
        except actions.OverCap as full:
            if to or not (room := _make_room(inbox, about, full)):
                raise
            done = review.apply([home], room + requests, self.today, current=current)
        for _, outcome in done.said:
            for line in outcome.split("\n"):
                output.say(shorten(line, _width()), "green")
        output.remind_to_add(done.created)
        self._refresh(home, to)
        taken_off = max(1, waiting - len(self._queue()))
        passed = _repeats(self.inboxes[home], about)
        self.steps.append(_Step(home, done.call, taken_off, passed, to))

    def _back(self) -> None:
        step = self.steps[-1]
        if step.call:
            for _, outcome in review.undo([step.home], None, self.today, step.call).said:
                output.say(outcome, "yellow")
        self.steps.pop()
        self._refresh(step.home, step.moved_to)

    def _refresh(self, *changed: Home | None) -> None:
        """Read these homes again, by whatever path the walk knows them."""
        stores = {home.store.resolve() for home in changed if home}
        homes = [home for home in self.inboxes if home.store.resolve() in stores]
        self.inboxes.update(zip(homes, gather(map(read, homes), self.today, self.since)))


def _repeats(inbox: Inbox, decided: list[Proposal]) -> set[str]:
    """The ids of proposals that only ask again: a stale lesson is still stale once approved."""
    seen = {(proposal.kind, lesson.id) for proposal in decided for lesson in proposal.lessons}
    return {
        proposal.id
        for proposal in inbox.proposals
        if proposal.kind in (proposals.STALE, proposals.RELATED)
        if all((proposal.kind, lesson.id) in seen for lesson in proposal.lessons)
    }


def _make_room(inbox: Inbox, about: list[Proposal], full: actions.OverCap) -> list[Request]:
    """Let the person retire enough of the least used lessons. Empty if they would rather not."""
    in_question = {lesson.key for proposal in about for lesson in proposal.lessons}
    ranked = actions.least_used(inbox.lessons)
    candidates = [lesson for lesson in ranked if lesson.key not in in_question]
    retired: list[Request] = []
    while missing := full.excess - len(retired):
        output.say(f"{inbox.home.name} is at its cap. Retire {missing} to make room:", "yellow")
        numbered = dict(zip(menu.NUMBERS, candidates[:_MOST_TO_RETIRE]))
        for number, lesson in numbered.items():
            output.say(f"  {number}. {lesson.id}  {proposal_text.facts(lesson)}", "dim")
            _print_wrapped(shown(lesson.words))
        output.say(f"retire [1-{len(numbered)}]  [b]ack", "dim")
        key = keys.choose([*numbered, "b", "q", keys.ESCAPE])
        if key not in numbered:
            return []
        candidates.remove(numbered[key])
        retired.append(Request(RETIRE, (numbered[key].key,)))
    return retired


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 110) - 1)


def _print_wrapped(text: str) -> None:
    for line in textwrap.wrap(text, _width() - 4, break_on_hyphens=False):
        print(f"    {line}")


def _show(proposal: Proposal, progress: str) -> None:
    output.say(f"\n{progress}", "dim")
    output.say(f"{proposal_text.kind(proposal)}: {shown(proposal.why)}", "bold")
    pairs = zip(proposal.lessons, proposal_text.texts(proposal))
    for number, (lesson, pieces) in enumerate(pairs, 1):
        label = f"{number}. " if len(proposal.lessons) > 1 else ""
        facts = proposal_text.facts(lesson)
        output.say(f"  {label}lesson {lesson.id}: {lesson.state}, {facts}", "dim")
        if len(pieces) == 1:
            _print_wrapped(proposal_text.marked(pieces))
        else:  # the escapes that mark differences would count as width
            print(f"    {proposal_text.marked(pieces)}")
