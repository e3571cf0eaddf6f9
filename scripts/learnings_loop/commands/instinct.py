"""Track a habit before it is a lesson: one trigger, one action, and a confidence.

No run is given an instinct until a person promotes it, which approves it as a lesson.
"""

from argparse import ArgumentParser, Namespace
from datetime import date

from ..instincts import confidence, store
from ..instincts.file import Instinct
from ..redaction import clean
from ..skills import discovery
from ..skills.home import PERSONAL, Home
from ..storage.wording import shown
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="verb", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="add one to this project")
    add.add_argument("--trigger", required=True, help="when it applies")
    add.add_argument("--action", required=True, help="what to do then")
    add.add_argument("--domain", default="general", help="such as testing, git or style")
    add.add_argument("--id", default="", help="default: made from the action")
    add.add_argument("--sightings", type=options.at_least(1), default=1, help="times seen so far")
    confirm = actions.add_parser("confirm", help="it held again: +0.05")
    contradict = actions.add_parser("contradict", help="it was wrong: -0.1")
    promote = actions.add_parser("promote", help="approve it as a lesson; only a person decides")
    promote.add_argument(
        "--to", metavar="HOME", default=PERSONAL, help="project, or a skill (default: personal)"
    )
    promote.add_argument("--text", help="the lesson's words (default: the trigger and the action)")
    listing = actions.add_parser("list", help="most trusted first")
    listing.add_argument("--active", action="store_true", help="at most six, each at 0.7 or more")
    listing.add_argument("--domain", help="only this domain")
    for action in (confirm, contradict, promote):
        action.add_argument("id", metavar="ID", help="an id, or a unique part of one")
    for action in (add, confirm, contradict):
        action.add_argument("--evidence", default="", help="what happened")
    for action in (add, confirm, contradict, promote, listing):
        options.add_json(action)


def run(args: Namespace) -> int:
    today = date.today()
    if args.verb == "list":
        return _list(args, today)
    if args.verb == "promote":
        return _promote(args, today)
    if args.verb == "add":
        instinct = store.add(
            args.trigger,
            args.action,
            args.domain,
            today,
            name=args.id,
            sightings=args.sightings,
            evidence=args.evidence,
        )
    else:
        confirms = args.verb == "confirm"
        instinct = store.weigh(args.id, today, confirms=confirms, evidence=args.evidence)
    _report(args, instinct, today, f"saved in {output.path(instinct.path)}")
    return 0


def _promote(args: Namespace, today: date) -> int:
    from ..instincts.promotion import promote

    home = Home.at(discovery.resolve(args.to))
    instinct = promote(args.id, home, today, args.text)
    _report(args, instinct, today, f"approved {instinct.lesson} in {home.name}")
    return 0


def _list(args: Namespace, today: date) -> int:
    found, problems = store.load()
    if args.domain:
        found = [instinct for instinct in found if instinct.domain.lower() == args.domain.lower()]
    if args.active:
        found = store.confident(found, today)[: confidence.MOST_ACTIVE]
    found.sort(key=lambda instinct: -instinct.confidence(today))
    output.warn_all(problems)
    if args.json:
        output.as_json({"instincts": [_as_json(instinct, today) for instinct in found]})
    elif found:
        output.say("\n".join(_line(instinct, today) for instinct in found))
    else:
        output.say("No instinct matches." if args.active or args.domain else "No instincts.")
    return int(bool(problems))


def _report(args: Namespace, instinct: Instinct, today: date, outcome: str) -> None:
    output.report(args.json, _as_json(instinct, today), f"{_line(instinct, today)}\n{outcome}")


def _line(instinct: Instinct, today: date) -> str:
    level = confidence.spelled(instinct.confidence(today))
    habit = f"{instinct.trigger} → {instinct.action}"
    return shown("  ".join((instinct.id, level, instinct.scope, instinct.domain or "-", habit)))


def _as_json(instinct: Instinct, today: date) -> dict[str, object]:
    texts = ("id", "trigger", "action", "domain", "scope")
    return {
        **{key: clean(getattr(instinct, key)) for key in texts},
        "confidence": instinct.confidence(today) / 100,
        "lesson": clean(instinct.lesson) or None,
        "file": instinct.path,
    }
