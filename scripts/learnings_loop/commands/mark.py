"""Record which lessons helped or were wrong, and which repeat or contradict each other.

A mark is evidence for the next review. It hides and changes no lesson, and counts once a day.
Exit 0: saved, or already there. Exit 1: refused, with nothing written.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base import dates
from ..base.errors import LoopError
from ..loop.mark import mark
from ..skills import discovery
from ..skills.home import Home
from ..storage.marks import CONFLICT, HELPED, SAME, WRONG
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", help="a skill's folder or its name")
    options.add_ids(parser, HELPED, "these changed what you did, for the better")
    options.add_ids(parser, WRONG, "you saw that these are false")
    for kind, does in ((SAME, "say the same thing"), (CONFLICT, "contradict each other")):
        parser.add_argument(
            f"--{kind}", metavar="ID", nargs=2, action="append", default=[], help=f"these {does}"
        )
    parser.add_argument("--date", help="YYYY-MM-DD (default: today)")
    options.add_json(parser)


def run(args: Namespace) -> int:
    wanted = [(kind, [one]) for kind in (HELPED, WRONG) for one in getattr(args, kind)]
    wanted += [(kind, pair) for kind in (SAME, CONFLICT) for pair in getattr(args, kind)]
    if not wanted:
        raise LoopError("name a lesson with --helped, --wrong, --same or --conflict")
    day = dates.recent(args.date, date.today())
    results = mark(Home.at(discovery.resolve(args.skill)), wanted, day)
    lines = (
        f"{'' if r.written else 'already '}marked {r.kind}: {' '.join(r.ids)}" for r in results
    )
    output.report(
        args.json, {"date": day, "marks": [r._asdict() for r in results]}, "\n".join(lines)
    )
    return 0
