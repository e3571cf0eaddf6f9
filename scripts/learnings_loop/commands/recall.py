"""Print a skill's lessons within a budget: approved ones first, or the closest to a query.

A query also searches the archive. Exit 2 if a file cannot be read.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ..base.text import quoted
from ..loop.recall import BUDGET, Item, footer, recall
from ..model.lesson import APPROVED
from ..model.resolve import resolve
from ..skills import discovery
from ..storage.memory import read
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill, its name, or a library to search")
    parser.add_argument("query", metavar="QUERY", nargs="*", help="rank by these words")
    parser.add_argument(
        "--budget", type=options.at_least(1), default=BUDGET, help=f"characters (default: {BUDGET})"
    )
    parser.add_argument("--approved", action="store_true", help="leave out unreviewed lessons")
    options.add_json(parser)


def run(args: Namespace) -> int:
    query, homes = " ".join(args.query).strip(), discovery.find([args.path])
    every = [resolve(read(home, None if query else ())) for home in homes]
    folder = quoted(os.path.abspath(homes[0].folder)) if len(homes) == 1 else "SKILL"
    closing = footer(output.invocation(), folder)
    result = recall(every, query, args.budget, approved_only=args.approved, footer=closing)
    problems = [p for lessons in every for p in lessons.memory.problems if p.code != "undated"]
    is_broken = any(lessons.memory.unreadable for lessons in every)
    output.warn_all(problems, "error: " if is_broken else "warning: ")
    if args.json:
        output.as_json({"entries": list(map(_as_json, result.items)), "left_out": result.left_out})
    elif result.lines:
        output.say("\n".join(result.lines))
    elif not any(lessons.all or (lessons.memory.paths and problems) for lessons in every):
        output.warn("no lessons yet")
    elif not problems:
        output.warn("no lesson matches" if query or args.approved else "no lesson to recall")
    return 2 if is_broken else 0


def _as_json(item: Item) -> dict[str, object]:
    lesson, is_approved = item.lesson, item.lesson.state == APPROVED
    return {
        **output.entry_json(item.entry, item.text),
        "date": lesson.last_seen if is_approved else item.entry.date,
        "last_used": lesson.last_used,
        "skill": item.home.name,
        "approved": is_approved,
        "state": lesson.state,
        "helped": len(lesson.helped),
        "disputed": lesson.is_disputed,
        "conflicts": list(dict.fromkeys(challenge.other_id for challenge in lesson.challenges)),
    }
