"""Print a home's lessons, each one whole: approved ones first, or the closest to a query.

A query takes words or ids, and also searches the archive. With LEARNINGS_OFF=1 in the
environment, no lesson is printed. Exit 2 if a file cannot be read.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ..loop.recall import APPROVED_BUDGET, BUDGET, LEAST_FOR_UNREVIEWED, recall
from ..loop.selection import Item, is_off
from ..model.resolve import resolve
from ..skills import discovery
from ..storage.memory import read
from ..storage.wording import shown
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="project, personal, a skill, or a library to search"
    )
    parser.add_argument("query", metavar="QUERY", nargs="*", help="words to look for, or ids")
    parser.add_argument(
        "--budget",
        type=options.at_least(1),
        help=f"characters in all (default: {APPROVED_BUDGET} for approved lessons; for the others, "
        f"what is left of {BUDGET}, and at least {LEAST_FOR_UNREVIEWED})",
    )
    parser.add_argument("--approved", action="store_true", help="leave out unreviewed lessons")
    options.add_json(parser)


def run(args: Namespace) -> int:
    if is_off():
        output.warn("LEARNINGS_OFF is set, so this run gets no lessons")
        if args.json:
            output.as_json({"entries": [], "left_out": 0})
        return 0
    query = " ".join(args.query).strip()
    homes = discovery.find([args.path])
    per_home = [resolve(read(home)) for home in homes]
    path = homes[0].argument if len(homes) == 1 else os.path.abspath(os.path.expanduser(args.path))
    command = output.invocation()
    result = recall(
        per_home, query, args.budget, approved_only=args.approved, command=command, path=path
    )
    problems = [
        problem
        for lessons in per_home
        for problem in lessons.memory.problems
        if problem.code != "undated"
    ]
    is_broken = any(lessons.memory.unreadable for lessons in per_home)
    output.warn_all(problems, "error: " if is_broken else "warning: ")
    if args.json:
        output.as_json({"entries": list(map(_as_json, result.items)), "left_out": result.left_out})
    elif result.lines or result.left_out:
        for line in result.lines:
            output.say(line)
        if result.left_out and result.notice not in result.lines:
            output.warn(result.notice)
    elif not any(lessons.all or (lessons.memory.paths and problems) for lessons in per_home):
        output.warn("no lessons yet")
    elif not problems:
        output.warn("no lesson matches" if query or args.approved else "no lesson to recall")
    return 2 if is_broken else 0


def _as_json(item: Item) -> dict[str, object]:
    lesson = item.lesson
    return {
        **output.entry_json(lesson.wording, shown(lesson.words)),
        "id": lesson.id,
        "date": lesson.last_seen if item.is_approved else lesson.wording.date,
        "last_used": lesson.last_used,
        "skill": item.lessons.memory.home.name,
        "approved": item.is_approved,
        "state": lesson.state,
        "helped": len(lesson.helped),
        "disputed": lesson.is_disputed,
        "conflicts": sorted({challenge.other_id for challenge in lesson.challenges}),
    }
