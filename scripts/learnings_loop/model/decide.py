"""From what a person chose to the changes that carry it out, or a refusal. Nothing is written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial

from ..base.errors import LoopError, Refusal
from ..base.records import NamedTuple
from ..skills.home import Home
from ..storage.decision import APPROVE, DISMISS, FORGET, MOVE, REJECT, RETIRE
from ..storage.memory import CONSOLIDATED_CAP
from . import forgetting, moving, verdicts
from .choices import QUESTION, Choice
from .lesson import APPROVED, Lessons
from .verdicts import Ruling


class Decided(NamedTuple):
    rulings: list[Ruling]  # a skill that gains a lesson comes before the one that loses it
    said: list[tuple[Home, str]]


def decide(
    every: Sequence[Lessons],
    choices: Sequence[Choice],
    today: date,
    now: int,
    to: Home | None = None,
) -> Decided:
    """`every` has the lessons of each skill that may change. `to` is where a move goes."""
    rulings = rulings_for(every, today, now)
    said = []
    choices = _without_repeats(choices)
    decided = {one for c in choices if c.request.action != DISMISS for one in c.lessons}
    for choice in choices:
        home, action = choice.inbox.home, choice.request.action
        ruling = rulings[home]
        try:
            if action == APPROVE:
                outcomes = [verdicts.approve(ruling, choice, decided)]
            elif action == MOVE and to:
                outcomes = [moving.move(ruling, rulings[to], one) for one in choice.lessons]
            elif action == FORGET:
                others = [other for other in rulings.values() if other is not ruling]
                outcomes = [forgetting.forget(ruling, one, others) for one in choice.lessons]
            else:
                outcomes = [_SIMPLE[action](ruling, choice)]
        except LoopError as error:
            raise type(error)(f"{choice.where}{error}") from error
        said += [(home, outcome) for outcome in outcomes]
    for ruling in rulings.values():
        total = sum(lesson.state == APPROVED for lesson in ruling.lessons) + ruling.growth
        if ruling.growth > 0 and total > CONSOLIDATED_CAP:
            raise Refusal(
                f"{ruling.memory.home.name} would have {total} approved lessons, and the cap is "
                f"{CONSOLIDATED_CAP}; make room with --retire ID"
            )
    return finished(rulings.values(), said)


_SIMPLE = {
    QUESTION: verdicts.ask,
    REJECT: verdicts.reject,
    RETIRE: verdicts.retire,
    DISMISS: verdicts.dismiss,
}


def rulings_for(every: Sequence[Lessons], today: date, now: int) -> dict[Home, Ruling]:
    for problem in (problem for lessons in every for problem in lessons.memory.problems):
        if problem.code in ("unreadable", "bad-decision", "bad-json"):
            raise Refusal(str(problem))
    call = max([now, *(d.call + 1 for lessons in every for d in lessons.memory.decisions)])
    return {lessons.memory.home: Ruling(lessons, today, call) for lessons in every}


def finished(rulings: Iterable[Ruling], said: list[tuple[Home, str]]) -> Decided:
    found = sorted(rulings, key=lambda ruling: bool(ruling.erase))
    for ruling in found:
        if ruling.erase:
            ruling.scrub = partial(forgetting.without, ruling.lessons, ruling.erase)
    return Decided(found, said)


def _without_repeats(choices: Sequence[Choice]) -> list[Choice]:
    """Asking for one thing twice is harmless. Asking for two things for one lesson is refused."""
    first: dict[object, Choice] = {}
    kept = []
    for choice in choices:
        request = choice.request
        is_dismissal = request.action == DISMISS
        # One side of a pair can be decided while the pair is dismissed; a lesson alone cannot.
        is_pair = is_dismissal and len(choice.lessons) > 1
        subjects: Sequence[object] = [frozenset(choice.lessons)] if is_pair else choice.lessons
        others = [first[one] for one in subjects if one in first]
        for other in others:
            if other.request.action != request.action or (
                not is_dismissal
                and (other.request[2:], set(other.lessons)) != (request[2:], set(choice.lessons))
            ):
                raise Refusal(
                    f"{choice.where}{request.action} {request.ids[0]} and {other.request.action} "
                    f"{other.request.ids[0]} are about one lesson; ask for one of them"
                )
        if not others or is_dismissal:
            kept.append(choice)
            first.update(dict.fromkeys(subjects, choice))
    return kept
