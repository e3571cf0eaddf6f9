"""Which incidents stand in the way of a release."""

from collections.abc import Mapping, Sequence
from datetime import date

from .log import FAILED, Incident, Log

OPEN, DEFERRED, AWAITING, CLOSED, RECENT = "open", "deferred", "awaiting", "closed", "recent"


def state(incident: Incident, today: date, days: int) -> str:
    if incident.deferred:
        return DEFERRED
    if incident.result.startswith(FAILED):
        return OPEN
    if incident.closed:
        return CLOSED
    if incident.has_note:
        return AWAITING
    return OPEN if days_waited(incident, today) > days else RECENT


def days_waited(incident: Incident, today: date) -> int:
    """Since its deferral, if it has one, or else since it happened."""
    return (today - (incident.deferred or incident.day)).days


def by_state(log: Log, today: date, days: int) -> dict[str, list[Incident]]:
    groups: dict[str, list[Incident]] = {
        name: [] for name in (OPEN, DEFERRED, AWAITING, CLOSED, RECENT)
    }
    for incident in log.incidents:
        groups[state(incident, today, days)].append(incident)
    return groups


def blocks(groups: Mapping[str, Sequence[Incident]]) -> bool:
    return bool(groups[OPEN] or groups[AWAITING])
