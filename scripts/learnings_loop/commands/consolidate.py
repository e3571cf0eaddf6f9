"""Propose what to promote, settle or age out. This never writes; `learnings review` does.

Exit 1 if some entry could not be read for certain.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import date

from ..base.errors import LoopError
from ..lessons import proposals
from ..lessons.entry import render
from ..lessons.memory import AGE_OUT_DAYS, CONSOLIDATED_CAP, Memory
from ..lessons.proposals import AGE_OUT, PROMOTE, PROMOTE_OUT, Proposal, Standing
from ..redaction import clean
from ..skills import discovery
from ..skills.skill import CONSOLIDATED, Skill
from . import options, output, proposal_text

Report = list[tuple[Memory, list[Proposal]]]


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser, "*")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="print the proposals (default)")
    mode.add_argument("--apply", action="store_true", help="also print the lines to paste")
    mode.add_argument("--audit", action="store_true", help="run `learnings audit` instead")
    mode.add_argument("--queue", action="store_true", help="run `learnings queue` instead")
    parser.add_argument("--age-outs", action="store_true", help="list age-outs across a library")
    options.add_queue(parser.add_argument_group("with --queue"))
    options.add_audit(parser.add_argument_group("with --audit"))
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.queue:
        from . import queue

        return queue.run(args)
    if not args.paths:
        raise LoopError("name a skill or a library: `learnings consolidate PATH`")
    if args.audit:
        from . import audit

        return audit.run(args)
    skills = discovery.find(args.paths)
    return report(skills, date.today(), as_json=args.json, age_outs=args.age_outs, edits=args.apply)


def report(
    skills: list[Skill], today: date, *, as_json: bool, age_outs: bool = False, edits: bool = False
) -> int:
    memories = [Memory(skill) for skill in skills]
    rows = [(memory, Standing(memory).proposals(today)) for memory in memories]
    if as_json:
        output.as_json({"skills": [_skill_json(*row) for row in rows]})
    else:
        _print(rows, listing=age_outs or len(rows) == 1)
        if edits:
            _print_edits(rows, today)
    for memory, found in rows:
        total = len(memory.consolidated) + sum(proposal.kind == PROMOTE for proposal in found)
        if total > CONSOLIDATED_CAP:
            output.warn(
                f"warning: {memory.skill.name}: promotions would make {total}, past the "
                f"cap of {CONSOLIDATED_CAP}"
            )
        output.warn_all(memory.problems)
    return int(any(memory.problems for memory in memories))


def _skill_json(memory: Memory, found: list[Proposal]) -> dict[str, object]:
    return {
        "name": memory.skill.name,
        "path": memory.skill.folder,
        "proposals": [proposal_text.as_json(proposal) for proposal in found],
        "problems": [output.finding_json(problem) for problem in memory.problems],
    }


def _print(report: Report, *, listing: bool) -> None:
    rows = [(memory, proposal) for memory, found in report for proposal in found]
    rows.sort(key=lambda row: proposals.KINDS.index(row[1].kind))
    aged = Counter(memory.skill.name for memory, proposal in rows if proposal.kind == AGE_OUT)
    for memory, proposal in rows:
        if listing or proposal.kind != AGE_OUT:
            proposal_text.show(memory.skill, proposal)
    if aged and not listing:
        output.say(
            f"AGE OUT: seen once, over {AGE_OUT_DAYS} days ago (--age-outs lists them)",
            "bold",
        )
        import textwrap

        counts = ", ".join(f"{name}={number}" for name, number in aged.most_common())
        output.say(
            textwrap.fill(
                counts, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
            )
            + "\n"
        )
    kinds = Counter(proposal.kind for _, proposal in rows)
    summary = ", ".join(f"{number} {kind}" for kind, number in kinds.items()) or "nothing to decide"
    where = report[0][0].skill.name if len(report) == 1 else output.count(len(report), "skill")
    output.say(f"{where}: {summary}.")
    if rows:
        folder = output.quoted(rows[0][0].skill.folder) if len(report) == 1 else "PATH"
        output.say(
            f"Decide with: {output.invocation()} review {folder} [--approve ID | --reject ID]"
        )


def _print_edits(report: Report, today: date) -> None:
    from ..lessons.review import consolidated_body

    for memory, found in report:
        for proposal in found:
            group = proposal.merged
            if proposal.kind == PROMOTE:
                where = (
                    f"## {group.face.section}" if group.face.section else "the section that fits"
                )
                output.say(f"\nAdd to {memory.skill.file(CONSOLIDATED)}, under {where}:")
                output.say(render(today, consolidated_body(group, clean(group.face.text), today)))
            elif proposal.kind == PROMOTE_OUT:
                output.say(
                    "\nOnce it is a check or a reference, delete "
                    f"{group.face.file}:{group.face.line}"
                )
