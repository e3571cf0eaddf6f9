"""Propose what to promote, settle or age out. This never writes; `learnings review` does.

Exit 1 if some entry could not be read for certain.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import date

from ..base.errors import LoopError
from ..base.text import count
from ..loop.gather import gather
from ..model.inbox import Inbox
from ..model.proposals import AGE_OUT, AGE_OUT_DAYS, KINDS, PROMOTE, PROMOTE_OUT, Proposal
from ..skills.home import CONSOLIDATED, SKILL
from ..storage.entry import render
from ..storage.memory import CONSOLIDATED_CAP, read
from ..storage.wording import shown
from ..ui import options, output, proposal_text

_MOST_NAMED = 5


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser, "*")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="print the proposals (default)")
    mode.add_argument("--apply", action="store_true", help="also print the lines to paste")
    mode.add_argument("--audit", action="store_true", help="run `learnings audit` instead")
    mode.add_argument("--queue", action="store_true", help="run `learnings queue` instead")
    parser.add_argument("--age-outs", action="store_true", help="list age-outs across a library")
    options.add_changed(parser)
    options.add_queue(parser.add_argument_group("with --queue"))
    options.add_audit(parser.add_argument_group("with --audit; --html also works alone"))
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.queue:
        if args.html:
            raise LoopError("--queue has no page; leave out --html")
        from . import queue

        return queue.run(args)
    if not args.paths:
        raise LoopError("name a skill or a library: `learnings consolidate PATH`")
    if args.audit:
        from . import audit

        return audit.run(args)
    homes = options.chosen_homes(args.paths, args.changed)
    if args.html:
        from ..loop.audit import audit as audit_homes
        from ..ui import page

        results = audit_homes([read(home) for home in homes], date.today())
        page.write(results, len(homes) - len(results), args)
    inboxes = gather(map(read, homes), date.today(), args.since)
    path = args.paths[0]
    return report(inboxes, path, as_json=args.json, age_outs=args.age_outs, edits=args.apply)


def report(
    inboxes: list[Inbox], path: str, *, as_json: bool, age_outs: bool = False, edits: bool = False
) -> int:
    """Print the proposals, and return the exit code. `edits` adds the lines to paste."""
    if as_json:
        output.as_json({"skills": list(map(_skill_json, inboxes))})
    else:
        _print(inboxes, path, listing=age_outs or len(inboxes) == 1)
        if edits:
            for inbox in inboxes:
                _print_edits(inbox, date.today())
    for inbox in inboxes:
        memory = inbox.lessons.memory
        promotions = sum(proposal.kind == PROMOTE for proposal in inbox.proposals)
        total = memory.count(CONSOLIDATED) + promotions
        if total > CONSOLIDATED_CAP:
            output.warn(
                f"warning: {inbox.home.name}: promotions would make {total}, past the "
                f"cap of {CONSOLIDATED_CAP}"
            )
        output.warn_all(memory.problems)
    return int(any(inbox.lessons.memory.problems for inbox in inboxes))


def _news(inbox: Inbox) -> list[Proposal]:
    return [proposal for proposal in inbox.proposals if not proposal.is_routine]


def _skill_json(inbox: Inbox) -> dict[str, object]:
    return {
        "name": inbox.home.name,
        "path": inbox.home.folder,
        "proposals": list(map(proposal_text.as_json, _news(inbox))),
        "hidden": inbox.hidden,
        "problems": list(map(output.finding_json, inbox.lessons.memory.problems)),
    }


def _print(inboxes: list[Inbox], path: str, *, listing: bool) -> None:
    rows = [(inbox.home, proposal) for inbox in inboxes for proposal in _news(inbox)]
    rows.sort(key=lambda row: KINDS.index(row[1].kind))
    for home, proposal in rows:
        if listing or proposal.kind != AGE_OUT:
            proposal_text.show(home, proposal)
    aged = Counter(home.name for home, proposal in rows if proposal.kind == AGE_OUT)
    if aged and not listing:
        title = f"AGE OUT: not seen or used in {AGE_OUT_DAYS} days (--age-outs lists them)"
        most = [f"{name}={number}" for name, number in aged.most_common(_MOST_NAMED)]
        if len(aged) > len(most):
            most.append(f"and {count(len(aged) - len(most), 'more skill')}")
        output.say(title, "bold")
        output.say(f"  {', '.join(most)}\n")
    kinds = Counter(proposal.kind for _, proposal in rows)
    parts = [f"{number} {kind}" for kind, number in kinds.items()]
    if waiting := sum(proposal.is_routine for inbox in inboxes for proposal, _ in inbox.items()):
        parts.append(f"{count(waiting, 'other lesson' if parts else 'lesson')} to review")
    noun = "skill" if all(inbox.home.kind == SKILL for inbox in inboxes) else "home"
    where = inboxes[0].home.name if len(inboxes) == 1 else count(len(inboxes), noun)
    output.say(f"{where}: {', '.join(parts) or 'nothing to decide'}.")
    if hidden := sum(inbox.hidden for inbox in inboxes):
        output.say(f"--since left out {count(hidden, 'lesson')} with no news.")
    if parts:
        review = f"{output.invocation()} review {output.quoted(path)}"
        output.say(f"List them all: {review} --plan")
        output.say(f"Decide with: {review} [--edit | --approve ID | --reject ID | --dismiss ID]")


def _print_edits(inbox: Inbox, today: date) -> None:
    from ..model.verdicts import approved_tags, joint_wording

    for proposal in inbox.proposals:
        wording = joint_wording(proposal.lessons)
        if proposal.kind == PROMOTE:
            where = f"## {wording.section}" if wording.section else "the section that fits"
            output.say(f"\nAdd to {output.path(inbox.home.file(CONSOLIDATED))}, under {where}:")
            tags = approved_tags(proposal.lessons, today)
            output.say(render(today, f"{shown(wording.words)}{tags}"))
        elif proposal.kind == PROMOTE_OUT:
            place = f"{output.path(wording.file)}:{wording.line}"
            output.say(f"\nOnce it is a check or a reference, retire {proposal.lessons[0].id}")
            output.say(f"with `review --retire`, which will delete {place}")
