"""Keep a habit that belongs to no skill: one trigger, one action, and a confidence."""

from argparse import ArgumentParser, Namespace
from datetime import date

from ..instincts import confidence, store
from ..instincts.file import Instinct
from ..redaction import clean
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
    promote = actions.add_parser("promote", help="make it global; only when a person says so")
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
    if args.verb == "add":
        one = store.add(
            args.trigger,
            args.action,
            args.domain,
            today,
            name=args.id,
            sightings=args.sightings,
            evidence=args.evidence,
        )
    elif args.verb == "promote":
        one = store.promote(args.id, today)
    else:
        one = store.weigh(args.id, today, confirms=args.verb == "confirm", evidence=args.evidence)
    output.report(args.json, _as_json(one, today), f"{_line(one, today)}\nsaved in {one.path}")
    return 0


def _list(args: Namespace, today: date) -> int:
    found, problems = store.load()
    found = [one for one in found if not args.domain or one.domain.lower() == args.domain.lower()]
    found = store.active(found, today) if args.active else found
    found.sort(key=lambda one: -one.confidence(today))
    output.warn_all(problems)
    text = "\n".join(_line(one, today) for one in found) or (
        "No instinct matches." if args.active or args.domain else "No instincts."
    )
    output.report(args.json, {"instincts": [_as_json(one, today) for one in found]}, text)
    return int(bool(problems))


def _line(one: Instinct, today: date) -> str:
    level = confidence.spelled(one.confidence(today))
    return shown(
        f"{one.id}  {level}  {one.scope}  {one.domain or '-'}  {one.trigger} → {one.action}"
    )


def _as_json(one: Instinct, today: date) -> dict[str, object]:
    texts = {
        key: clean(getattr(one, key)) for key in ("id", "trigger", "action", "domain", "scope")
    }
    return {
        **texts,
        "confidence": one.confidence(today) / 100,
        "file": one.path,
    }
