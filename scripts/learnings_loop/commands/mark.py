"""Record which lessons helped or were wrong, and which repeat or contradict each other.

A mark is evidence for the next review. It hides and changes no lesson, and counts once a day.
If a sandbox denies the write, the marks wait in the outbox until they are filed.
Exit 0: saved, already there, or held. Exit 1: refused, with nothing written.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base import dates
from ..base.errors import Denied, LoopError
from ..loop.mark import mark
from ..skills import discovery
from ..skills.home import Home
from ..storage.marks import CONFLICT, HELPED, SAME, WRONG
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("home", metavar="HOME", help="project, personal, or a skill")
    options.add_ids(parser, HELPED, "these changed what you did, for the better")
    options.add_ids(parser, WRONG, "you saw that these are false")
    for kind, does in ((SAME, "say the same thing"), (CONFLICT, "contradict each other")):
        parser.add_argument(
            f"--{kind}", metavar="ID", nargs=2, action="append", default=[], help=f"these {does}"
        )
    parser.add_argument("--date", help="YYYY-MM-DD (default: today)")
    options.add_json(parser)


def run(args: Namespace) -> int:
    wanted = [(kind, [ref]) for kind in (HELPED, WRONG) for ref in getattr(args, kind)]
    wanted += [(kind, pair) for kind in (SAME, CONFLICT) for pair in getattr(args, kind)]
    if not wanted:
        raise LoopError("name a lesson with --helped, --wrong, --same or --conflict")
    day = dates.recent(args.date, date.today())
    home = Home.at(discovery.resolve(args.home))
    try:
        results, is_held = mark(home, wanted, day), False
    except Denied as denial:
        from ..loop.holding import hold_marks

        results, is_held = hold_marks(home, wanted, day, denial)
    if args.json:
        marks = [result._asdict() for result in results]
        output.as_json({"date": day, "marks": marks, "held": is_held})
    elif is_held:
        output.say("held: the marks wait in the outbox to be filed; nothing more is needed")
    else:
        for result in results:
            done = "marked" if result.written else "already marked"
            output.say(f"{done} {result.kind}: {' '.join(result.ids)}")
    return 0
