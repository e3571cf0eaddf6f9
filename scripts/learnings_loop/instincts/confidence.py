"""How far an instinct is trusted. Values are hundredths, so that sums stay exact."""

from __future__ import annotations

from datetime import date

LOWEST, HIGHEST = 30, 90
CONFIRMED, CONTRADICTED, IDLE_WEEK = 5, -10, -2
ACTIVE, MOST_ACTIVE = 70, 6  # what is worth loading into an agent's context


def initial(sightings: int) -> int:
    return 30 if sightings <= 2 else 50 if sightings <= 5 else 70 if sightings <= 10 else 85


def bounded(value: int) -> int:
    return max(LOWEST, min(HIGHEST, value))


def decayed(stored: int, updated: date | None, today: date) -> int:
    weeks = max(0, (today - updated).days // 7) if updated else 0
    return bounded(stored + IDLE_WEEK * weeks)


def spelled(value: int) -> str:
    return f"{value / 100:g}"
