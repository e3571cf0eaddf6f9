"""Decide on proposals. On a terminal, with no flags, it walks through them.

An ID is a proposal's, from `learnings consolidate`, or an entry's. Several entry ids
after --approve become one lesson. Only a person decides: an agent runs this when told to.
"""

import sys
from argparse import ArgumentParser, Namespace
from datetime import date

from ..base.errors import LoopError, Refusal
from ..lessons import sections
from ..lessons.memory import Memory
from ..lessons.proposals import Standing
from ..lessons.review import Review, Wording, unknown
from ..skills import discovery
from ..skills.skill import Skill
from . import consolidate, options, output, review_walk


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill, its name, or a library")
    for flag, does in (
        ("--approve", "accept these proposals, or consolidate these entries as one lesson"),
        ("--reject", "turn down these proposals or entries"),
        ("--retire", "remove approved lessons that are now a check or a reference"),
    ):
        parser.add_argument(
            flag, metavar="ID", nargs="+", action="extend", default=[], type=str.lower, help=does
        )
    parser.add_argument("--text", help="reword the lesson that is approved; - reads stdin")
    parser.add_argument("--section", help="approve it under this section")
    options.add_json(parser)


def run(args: Namespace) -> int:
    today, skills = date.today(), discovery.find([args.path])
    if (args.text is not None or args.section) and not args.approve:
        raise LoopError("--text and --section go with --approve ID")
    if not (args.approve or args.reject or args.retire):
        if sys.stdin.isatty() and sys.stdout.isatty() and not args.json:
            return review_walk.walk(skills, today)
        return consolidate.report(skills, today, as_json=args.json)
    text = None if args.text is None else options.text_or_stdin(args.text)
    change = Wording(text, sections.choose(args.section) if args.section else None)
    owners, proposed = _owners(skills, [*args.approve, *args.reject, *args.retire], today)
    entries = [one for one in dict.fromkeys(args.approve) if one not in proposed]
    approvals = [[one] for one in dict.fromkeys(args.approve) if one in proposed] + (
        [entries] if entries else []
    )
    if text is not None and len(approvals) > 1:
        raise LoopError("--text words one lesson; approve the proposals one at a time")
    if len({owners[one] for one in entries}) > 1:
        raise Refusal("those entries are in different skills, and lessons stay with their skill")
    done: list[str] = []

    def tell(one: str, outcome: str) -> None:
        done.append(f"{owners[one].name}: {outcome}")
        if not args.json:
            output.say(done[-1])

    # Retiring comes first because it makes room.
    for one in dict.fromkeys(args.retire):
        tell(one, Review(owners[one], today).retire(one))
    for ids in approvals:
        tell(ids[0], Review(owners[ids[0]], today).approve(ids, change))
    for one in dict.fromkeys(args.reject):
        tell(one, Review(owners[one], today).reject(one))
    if args.json:
        output.as_json({"decisions": done})
    return 0


def _owners(skills: list[Skill], ids: list[str], today: date) -> tuple[dict[str, Skill], set[str]]:
    """The skill of each id, and which ids are proposals. One unknown id stops them all."""
    owners: dict[str, Skill] = {}
    proposed: set[str] = set()
    for skill in skills:
        memory = Memory(skill)
        open_ids = {proposal.id for proposal in Standing(memory).proposals(today)}
        proposed |= open_ids
        for one in ids:
            if (one in open_ids or memory.get(one)) and owners.setdefault(one, skill) != skill:
                raise Refusal(
                    f"{one} is in both {owners[one].folder} and {skill.folder}; name one skill"
                )
    for one in ids:
        if one not in owners:
            raise Refusal(unknown(one))
    return owners, proposed
