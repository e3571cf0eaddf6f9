"""Print a skill's lessons within a budget: approved ones first, or the closest to a query."""

from argparse import ArgumentParser, Namespace

from ..lessons.memory import Memory
from ..lessons.recall import BUDGET, recall
from ..skills import discovery
from . import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill, its name, or a library to search")
    parser.add_argument(
        "query", metavar="QUERY", nargs="*", help="rank by relevance to these words"
    )
    parser.add_argument(
        "--budget", type=options.at_least(1), default=BUDGET, help=f"characters (default: {BUDGET})"
    )
    parser.add_argument("--approved", action="store_true", help="leave out unreviewed lessons")
    options.add_json(parser)


def run(args: Namespace) -> int:
    memories = [Memory(skill) for skill in discovery.find([args.path])]
    result = recall(memories, " ".join(args.query), args.budget, approved_only=args.approved)
    for problem in (problem for memory in memories for problem in memory.problems):
        if problem.code != "undated":
            output.warn(f"warning: {problem}")
    if args.json:
        entries = [
            {
                **output.entry_json(item.entry),
                "skill": item.skill,
                "approved": item.approved,
                "conflicts": [rival.id for rival in item.rivals],
            }
            for item in result.items
        ]
        output.as_json({"entries": entries, "left_out": result.left_out})
    elif result.lines:
        output.say("\n".join(result.lines))
    elif not any(memory.by_id for memory in memories):
        output.warn("no lessons yet")
    elif args.query or args.approved:
        output.warn("no lesson matches")
    else:
        output.warn(
            "no lesson to recall: each is archived, settled, superseded or unapproved (auto)"
        )
    return 0
