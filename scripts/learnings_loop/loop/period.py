"""What the loop gave since some day, counted from the entries, decisions and marks on disk.

Local notes are left out, so that every clone reports the same figures.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from ..base.records import NamedTuple
from ..model.comparing import compare
from ..model.lesson import APPROVED, MOVED, UNREVIEWED, Lesson, Lessons
from ..skills.home import Home
from ..storage.decision import APPROVE, REJECT, RETIRE
from ..storage.marks import HELPED, WRONG
from . import briefing
from .recall import recall
from .selection import characters

_DECIDED = {APPROVE: "approved", REJECT: "rejected", RETIRE: "retired"}
COUNTS = ("added", *_DECIDED.values(), HELPED, WRONG, "relapses")
_MOST_HELPFUL = 5


class Use(NamedTuple):
    home: Home
    lesson: Lesson
    helped: int  # marks in the period


class Cost(NamedTuple):
    """The characters that a home adds to a run today."""

    home: Home
    recall: int
    hook: int


class Period(NamedTuple):
    since: date
    weeks: dict[date, Counter[str]]  # the COUNTS of each week that has any, by its Monday
    helped_most: list[Use]
    never_helped: list[Use]  # approved, with no help mark on any day
    costs: list[Cost]  # the largest first

    @property
    def totals(self) -> Counter[str]:
        return sum(self.weeks.values(), Counter())


def measure(per_home: Sequence[Lessons], since: date) -> Period:
    """The counts and lists for these homes, from `since` on."""
    weeks: dict[date, Counter[str]] = defaultdict(Counter)
    uses = []
    for lessons in per_home:
        shared = [lesson for lesson in lessons if not lesson.is_local and lesson.state != MOVED]
        repeats = _unreviewed_repeats(shared)
        for lesson in shared:
            events = [*_added(lesson), *_decided(lesson, since)]
            events += [(mark.date, mark.kind) for mark in lesson.marks if mark.kind in COUNTS]
            events += [(day, "relapses") for day in lesson.relapses(repeats.get(lesson, ()))]
            recent = [(day, kind) for day, kind in events if day >= since]
            for day, kind in recent:
                weeks[monday(day)][kind] += 1
            uses.append(Use(lessons.memory.home, lesson, sum(kind == HELPED for _, kind in recent)))
    helpful = [use for use in uses if use.helped and use.lesson.is_visible]
    helpful.sort(key=lambda use: -use.helped)
    unused = [use for use in uses if use.lesson.state == APPROVED and not use.lesson.helped]
    unused.sort(key=lambda use: use.lesson.decided_on or date.min)
    costs = [_cost(lessons) for lessons in per_home]
    costs.sort(key=lambda cost: -cost.recall)
    return Period(since, weeks, helpful[:_MOST_HELPFUL], unused, costs)


def _unreviewed_repeats(lessons: list[Lesson]) -> dict[Lesson, list[Lesson]]:
    """For each lesson that has had a verdict, the unreviewed ones that say the same."""
    decided = {lesson for lesson in lessons if lesson.history}
    if not decided:
        return {}
    return {
        lesson: [other for other in cluster if other.state == UNREVIEWED]
        for cluster in compare(lessons).clusters
        for lesson in decided.intersection(cluster)
    }


def _cost(lessons: Lessons) -> Cost:
    home, hook_text = lessons.memory.home, briefing.text([briefing.Briefing(lessons)])
    return Cost(home, characters(*recall([lessons], path=home.argument).lines), len(hook_text))


def monday(day: date) -> date:
    return day - timedelta(days=day.weekday())


def _added(lesson: Lesson) -> list[tuple[date, str]]:
    """The day on which it was first written down, unless it has no date."""
    days = [entry.tags.since or entry.date for entry in lesson.entries]
    first = min(filter(None, days), default=None)
    return [(first, "added")] if first else []


def _decided(lesson: Lesson, since: date) -> Iterator[tuple[date, str]]:
    """Each state that a person gave it in the period, once. A rewording is no new approval."""
    previous = ""
    counted: set[str] = set()
    for verdict in lesson.history:
        if verdict.date >= since and verdict.action not in (previous, *counted):
            counted.add(verdict.action)
            yield verdict.date, _DECIDED[verdict.action]
        previous = verdict.action
