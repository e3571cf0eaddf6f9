"""Take a routing lesson from the log to a verified fix.

lesson log STALL csv-import --text 'wrong delimiter'
git commit --trailer 'Lesson-Ref: ...'
lesson close csv-import -- python3 -m pytest
lesson verify
"""

import signal
from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import git
from ..routing import commits, edits, log
from ..routing.close import close
from ..routing.verify import verify
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    add = actions.add_parser("log", help="add a line, and print the trailer for its fix")
    add.add_argument("kind", type=str.upper, choices=log.CLASSES, help="the lesson's class")
    add.add_argument("subject", metavar="SUBJECT", help="the skill or route that failed")
    add.add_argument("--text", required=True, help="what went wrong; - reads stdin")
    add.add_argument("--date", type=options.day, help="default: today")
    defer = actions.add_parser("defer", help="mark it as waiting for a user's decision")
    finish = actions.add_parser(
        "close",
        help="run a gate on the fix, and record the result",
        epilog="End with `-- COMMAND...` to run that gate. Without one, the fix is marked pending.",
    )
    for action in (defer, finish):
        action.add_argument("key", metavar="KEY", help="any unique part of `DATE CLASS subject`")
    finish.add_argument("--fix", metavar="REV", help="default: the newest commit with the trailer")
    finish.add_argument("--win", metavar="DATE", type=options.day, help="a later real success")
    check = actions.add_parser("verify", help="check every receipt against git and the log")
    check.add_argument("--ref", default="HEAD", help="fixes must be reachable from here")
    for action, handler in ((add, _log), (defer, _defer), (finish, _close), (check, _verify)):
        options.add_log(action)
        options.add_json(action)
        action.set_defaults(handler=handler)


def run(args: Namespace) -> int:
    return int(args.handler(args, log.locate(args.log), date.today()))


def _log(args: Namespace, path: Path, today: date) -> int:
    text = options.text_or_stdin(args.text)
    incident = edits.add(path, args.kind, args.subject, text, today, args.date or today)
    trailer = f"{commits.TRAILER}: {incident.key}"
    output.warn(f"logged in {path}: {incident.text}\nEnd the fix's commit message with:")
    output.report(args.json, {"key": incident.key, "trailer": trailer, "log": path}, trailer)
    return 0


def _defer(args: Namespace, path: Path, today: date) -> int:
    incident = edits.defer(path, args.key, today)
    since = incident.deferred or today
    text = f"{incident.key}: deferred since {since}"
    output.report(args.json, {"key": incident.key, "deferred": since}, text)
    return 0


def _close(args: Namespace, path: Path, today: date) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the gate's tree is cleared
    done = close(path, args.key, args.gate, today, fix=args.fix, win=args.win)
    code = f" (exit {done.exit_code})" if done.exit_code else ""
    text = f"{done.key}: fix {done.commit[: git.SHORT]}, {done.result}{code}"
    output.report(args.json, done._asdict(), text)
    if done.exit_code:
        output.warn(f"It stays open. End the next fix with `{commits.TRAILER}: {done.key}`.")
    elif done.exit_code == 0:
        output.warn("Commit the log and audit/ together.")
    return 1 if done.exit_code else 0


def _verify(args: Namespace, path: Path, today: date) -> int:
    result = verify(path, args.ref, today)
    problems = [output.finding_json(problem) for problem in result.problems]
    lines = [output.without_secrets(str(problem)) for problem in result.problems]
    verdict = output.count(len(problems), "problem") if problems else "all verified"
    lines.append(f"{output.count(result.receipts, 'receipt')}: {verdict}")
    output.report(args.json, {"receipts": result.receipts, "problems": problems}, "\n".join(lines))
    return 1 if problems else 0
