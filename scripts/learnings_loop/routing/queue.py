"""Which incidents stand in the way of a release."""

from collections import defaultdict
from datetime import date

from .log import FAILED, Incident, Log

OPEN, DEFERRED, AWAITING, CLOSED, RECENT = "open", "deferred", "awaiting", "closed", "recent"


def _state(incident: Incident, today: date, days: int) -> str:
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
    """The days since its deferral, if it has one, or else since it happened."""
    return (today - (incident.deferred or incident.day)).days


def by_state(log: Log, today: date, days: int) -> dict[str, list[Incident]]:
    groups: dict[str, list[Incident]] = defaultdict(list)
    for incident in log.incidents:
        groups[_state(incident, today, days)].append(incident)
    return groups
