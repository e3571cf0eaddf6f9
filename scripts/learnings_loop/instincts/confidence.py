"""How far an instinct is trusted. Values are hundredths, so that sums stay exact."""

from __future__ import annotations

from datetime import date

LOWEST, HIGHEST = 30, 90
CONFIRMED, CONTRADICTED, IDLE_WEEK = 5, -10, -2
ACTIVE = 70  # from here on, a person is asked to consider it
MOST_ACTIVE = 6  # that `list --active` prints


def initial(sightings: int) -> int:
    for most, level in ((2, 30), (5, 50), (10, 70)):
        if sightings <= most:
            return level
    return 85


def bounded(value: int) -> int:
    return max(LOWEST, min(HIGHEST, value))


def decayed(stored: int, updated: date | None, today: date) -> int:
    """What is left of `stored` after the whole weeks since it was updated."""
    weeks = max(0, (today - updated).days // 7) if updated else 0
    return bounded(stored + IDLE_WEEK * weeks)


def spelled(value: int) -> str:
    return f"{value / 100:g}"
