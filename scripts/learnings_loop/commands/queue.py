"""List the routing lessons that block a release.

Exit 1 if any is open or awaits a result. Exit 2 for a lesson that cannot be read, or no log.
"""

from argparse import ArgumentParser, Namespace
from datetime import date

from ..redaction import clean
from ..routing import log, queue
from ..ui import options, output

_TITLES = {queue.OPEN: "OPEN", queue.DEFERRED: "DEFERRED", queue.AWAITING: "AWAITING RESULT"}


def arguments(parser: ArgumentParser) -> None:
    options.add_queue(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    today = date.today()
    found = log.read(log.locate(args.log), today)
    groups = queue.by_state(found, today, args.days)
    exit_code = 1 if groups[queue.OPEN] or groups[queue.AWAITING] else 0
    if args.json:
        listed = {state: [_as_json(item, today) for item in groups[state]] for state in _TITLES}
        counts = {state: len(groups[state]) for state in (queue.CLOSED, queue.RECENT)}
        output.as_json({"log": found.path, **listed, **counts, "other_lines": found.others})
        return exit_code
    for state, title in _TITLES.items():
        if groups[state]:
            output.say(f"{title} ({len(groups[state])})", "bold")
            output.say("".join(_line(incident, today) for incident in groups[state]))
    if recent := len(groups[queue.RECENT]):
        output.say(f"{output.count(recent, 'lesson')} from the last {args.days} days, not due yet")
    if found.others:
        output.say(f"passed over {output.count(found.others, 'line')} of other classes")
    output.say(
        ", ".join(f"{len(groups[state])} {title.lower()}" for state, title in _TITLES.items())
    )
    return exit_code


def _line(incident: log.Incident, today: date) -> str:
    age = output.count(queue.days_waited(incident, today), "day")
    waited = f"waiting {age}" if incident.deferred else f"{age} old"
    return f"  line {incident.line}: {clean(incident.text)} ({waited})\n"


def _as_json(incident: log.Incident, today: date) -> dict[str, object]:
    key, text, days = clean(incident.key), clean(incident.text), queue.days_waited(incident, today)
    return {"key": key, "line": incident.line, "text": text, "days": days}
