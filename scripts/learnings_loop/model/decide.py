"""From what a person chose to the changes that carry it out. Nothing is written."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..skills.home import Home
from ..storage.decision import APPROVE, DISMISS, FORGET, MOVE, REJECT, RETIRE
from ..storage.memory import CONSOLIDATED_CAP
from . import forgetting, moving, verdicts
from .actions import OverCap
from .choices import QUESTION, Choice
from .lesson import APPROVED, Lesson, Lessons
from .outcome import Outcome, outcomes_for


class Decided(NamedTuple):
    outcomes: list[Outcome]
    said: list[tuple[Home, str]]
    refusals: list[tuple[int, Refusal]]  # each with its plan's line; if any, nothing may be written


def decide(
    per_home: Sequence[Lessons], choices: Sequence[Choice], today: date, now: int
) -> Decided:
    """The changes, and every refusal. `per_home` covers each home that may change."""
    outcomes = outcomes_for(per_home, today, now)
    result = Decided(list(outcomes.values()), [], [])
    decided: dict[Home, set[Lesson]] = {home: set() for home in outcomes}
    for choice in choices:
        if choice.request.action != DISMISS:
            decided[choice.inbox.home].update(choice.lessons)
    earlier: dict[object, Choice] = {}
    to_forget: dict[Home, list[Lesson]] = {}  # together, since that goes through the whole home
    for choice in choices:
        home = choice.inbox.home
        try:
            if _is_repeat(choice, earlier):
                continue
            if choice.request.action == FORGET:
                to_forget.setdefault(home, []).extend(choice.lessons)
            else:
                said = _carry_out(choice, outcomes, decided[home])
                result.said.extend((home, sentence) for sentence in said)
        except Refusal as refusal:
            result.refusals.append((choice.line, refusal))
    for home, lessons in to_forget.items():
        others = (other for other in result.outcomes if other.home != home)
        said = forgetting.forget(outcomes[home], lessons, others)
        result.said.extend((home, sentence) for sentence in said)
    for outcome in result.outcomes:
        total = sum(lesson.state == APPROVED for lesson in outcome.lessons) + outcome.growth
        if outcome.growth > 0 and total > CONSOLIDATED_CAP:
            result.refusals.append((0, OverCap(outcome.home, total - CONSOLIDATED_CAP)))
    # A home that gains a lesson is written before the one that loses it.
    result.outcomes.sort(key=lambda outcome: outcome.scrub is not None)
    return result


def _carry_out(choice: Choice, outcomes: dict[Home, Outcome], decided: set[Lesson]) -> list[str]:
    """Add one choice's changes to the outcomes, and return what to tell the person."""
    action, outcome = choice.request.action, outcomes[choice.inbox.home]
    if action == APPROVE:
        return [verdicts.approve(outcome, choice, decided)]
    if action == MOVE and choice.destination:
        target = outcomes[choice.destination]
        return [moving.move(outcome, target, lesson, decided) for lesson in choice.lessons]
    return [_SIMPLE[action](outcome, choice)]


_SIMPLE = {
    QUESTION: verdicts.ask,
    REJECT: verdicts.reject,
    RETIRE: verdicts.retire,
    DISMISS: verdicts.dismiss,
}


def _is_repeat(choice: Choice, earlier: dict[object, Choice]) -> bool:
    """Tell whether the same was asked for already. Two things for one lesson are refused."""
    request = choice.request
    lessons = [(choice.inbox.home, lesson.key) for lesson in choice.lessons]
    # One side of a pair can be decided while the pair is dismissed; a lesson alone cannot.
    is_pair = request.action == DISMISS and len(lessons) > 1
    subjects: Sequence[object] = [frozenset(lessons)] if is_pair else lessons
    others = [earlier[subject] for subject in subjects if subject in earlier]
    for other in others:
        if not _asks_the_same(choice, other):
            raise Refusal(
                f"{request.action} {request.ids[0]} and {other.request.action} "
                f"{other.request.ids[0]} are about one lesson; ask for one of them"
            )
    earlier.update(dict.fromkeys(subjects, choice))
    return bool(others) and request.action != DISMISS


def _asks_the_same(first: Choice, second: Choice) -> bool:
    if first.request.action == second.request.action == DISMISS:
        return True
    are_alike = first.request._replace(ids=()) == second.request._replace(ids=())
    return are_alike and set(first.lessons) == set(second.lessons)
