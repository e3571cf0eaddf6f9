"""Decide on lessons. On a terminal, with no flags, it walks through the inbox.

An ID is an entry's, or a proposal's from `learnings consolidate`. One call is all or nothing.
Only a person decides: an agent runs this when told to, and may draft a plan for them to read.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..loop import plan, review
from ..loop.audit_git import driver_advice
from ..loop.gather import gather
from ..model.choices import Request
from ..skills import discovery, repository
from ..skills.home import Home
from ..storage import sections
from ..storage.decision import APPROVE, DISMISS, EVIDENCE_LEVELS, FORGET, MOVE, REJECT, RETIRE
from ..storage.memory import read
from ..ui import options, output
from . import consolidate

_ACTIONS = {
    APPROVE: "put each into approved memory; with --text, as one lesson",
    REJECT: "turn each down",
    RETIRE: "take out lessons that are now a check, a helper or a reference",
    DISMISS: "change nothing, and do not propose these again",
    MOVE: "move these, with their history and marks, to the skill --to",
    FORGET: "erase their words from every file; this cannot be undone",
}
_PLAN_BYTES = 64 * files.MEGABYTE


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill, its name, or a library")
    for action, does in _ACTIONS.items():
        options.add_ids(parser, action, does)
    parser.add_argument("--text", help="approve in these words; - reads stdin")
    parser.add_argument("--section", help="approve under this section")
    parser.add_argument("--to", metavar="WHERE", help="where a retired or moved lesson goes")
    parser.add_argument(
        "--evidence", choices=EVIDENCE_LEVELS, help="what shows that it works there"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--undo",
        metavar="ID",
        nargs="?",
        const="",
        help="take back the last call, or the last on ID",
    )
    mode.add_argument("--plan", action="store_true", help="print one line for each thing to decide")
    mode.add_argument("--from", dest="source", metavar="FILE", help="apply a plan; - reads stdin")
    mode.add_argument("--edit", action="store_true", help="both, through $EDITOR")
    options.add_changed(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    requests = _requests(args)
    today, root = date.today(), discovery.resolve(args.path)
    homes = options.chosen_homes([args.path], args.changed)
    for clone in repository.lacks_driver(homes):
        output.warn(f"note: {driver_advice(clone)}")
    if requests:
        to = Home.at(_target(root, args.to)) if args.move else None
        done = review.apply(homes, requests, today, to, output.invocation())
    elif args.undo is not None:
        done = review.undo(homes, args.undo.lower() or None, today)
    elif args.source:
        done = review.apply_plan(homes, root, args.source, _read_plan(args.source), today)
    elif args.plan or args.edit:
        inboxes = gather(map(read, homes), today)
        output.warn_all(p for inbox in inboxes for p in inbox.lessons.memory.unreadable)
        text = plan.render(inboxes, root)
        if args.plan:
            output.report(args.json, {"plan": text}, text.rstrip("\n"))
            return 2 if any(inbox.lessons.memory.unreadable for inbox in inboxes) else 0
        done = _edit(homes, root, text, today)
    elif sys.stdin.isatty() and sys.stdout.isatty() and not args.json:
        from ..ui.walk import Walk

        return Walk(homes, today).run()
    else:
        return consolidate.report(homes, args.path, as_json=args.json)
    lines = [f"{home.name}: {outcome}" for home, outcome in done.said]
    total = [f"{len(lines)} decisions; `review --undo` takes them back."]
    text = "\n".join(lines + total * (len(lines) > 5 and bool(args.source or args.edit)))
    output.report(args.json, {"decisions": lines}, text or "Nothing was decided.")
    return 0


def _requests(args: Namespace) -> list[Request]:
    given = [action for action in _ACTIONS if getattr(args, action)]
    if given and (args.undo is not None or args.plan or args.source or args.edit):
        raise LoopError(f"--{given[0]} does not go with --undo, --plan, --from or --edit")
    if (args.text is not None or args.section) and not args.approve:
        raise LoopError("--text and --section go with --approve ID")
    if args.evidence and not args.retire:
        raise LoopError("--evidence goes with --retire ID")
    if bool(args.retire) + bool(args.move) != 1 and args.to is not None:
        raise LoopError("--to goes with either --retire ID or --move ID")
    if args.move and not args.to:
        raise LoopError("--move needs --to SKILL")
    section = sections.choose(args.section) if args.section else None
    to, evidence = args.to or "", args.evidence or ""
    requests = [
        Request(action, (one,), None, section, to, evidence)
        for action in given
        for one in getattr(args, action)
        if action != APPROVE or args.text is None
    ]
    if args.text is not None:
        text = options.text_or_stdin(args.text)
        requests.append(Request(APPROVE, tuple(args.approve), text, section))
    return requests


def _target(root: Path, name: str) -> Path:
    """A move's skill may also be named as a plan names it, or as a neighbour."""
    near = (folder / name for folder in (Path(), root, root.parent))
    return next((f for f in near if Home.at(f).manifest.is_file()), None) or discovery.resolve(name)


def _read_plan(source: str) -> str:
    if source == "-":
        data = sys.stdin.buffer.read(_PLAN_BYTES + 1)
        if len(data) > _PLAN_BYTES:
            raise LoopError("the plan is larger than the 64 MB limit; apply it in parts")
        return files.decode(Path("stdin"), data)
    if not Path(source).exists():
        raise LoopError(f"{source}: no such plan; make one with --plan")
    return files.read(Path(source), _PLAN_BYTES)


def _edit(homes: list[Home], root: Path, text: str, today: date) -> review.Done:
    """A plan that is refused stays on disk, so that no one's half hour is lost."""
    import os
    import subprocess
    import tempfile

    if not plan.parse("plan", text):
        return review.Done([], None)
    handle, name = tempfile.mkstemp(prefix="learnings-", suffix=".plan")
    with open(handle, "w", encoding="utf-8") as file:
        file.write(text)
    default = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("EDITOR") or os.environ.get("VISUAL") or default
    word = f'"{name}"' if os.name == "nt" else output.quoted(name)
    try:
        if code := subprocess.call(f"{editor} {word}", shell=True):
            raise LoopError(f"the editor `{editor}` exited with {code}, so nothing was changed")
        done = review.apply_plan(homes, root, name, _read_plan(name), today)
    except LoopError as error:
        again = f"{output.invocation()} review {output.quoted(root)} --from {word}"
        raise type(error)(f"{error}\nYour plan is kept. Mend it, then run: {again}") from error
    os.unlink(name)
    return done
