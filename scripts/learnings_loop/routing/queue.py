"""Which routing lessons stand in the way of a release."""

from datetime import date

from .log import FAILED, Lesson, Log

OPEN, DEFERRED, AWAITING, CLOSED, RECENT = "open", "deferred", "awaiting", "closed", "recent"


def state(lesson: Lesson, today: date, days: int) -> str:
    if lesson.deferred:
        return DEFERRED
    if lesson.result.startswith(FAILED):
        return OPEN
    if lesson.closed:
        return CLOSED
    if lesson.has_note:
        return AWAITING
    return OPEN if (today - lesson.day).days > days else RECENT


def by_state(log: Log, today: date, days: int) -> dict[str, list[Lesson]]:
    groups: dict[str, list[Lesson]] = {
        name: [] for name in (OPEN, DEFERRED, AWAITING, CLOSED, RECENT)
    }
    for lesson in log.lessons:
        groups[state(lesson, today, days)].append(lesson)
    return groups
