"""Decide on lessons. On a terminal, with no flags, it walks through the inbox.

An ID is a lesson's, or a proposal's from `learnings consolidate`. One call is all or nothing.
Only a person decides: an agent runs this when told to, and may draft a plan for them to read.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..instincts import promotion
from ..loop import filing, plan, review
from ..loop.audit_git import driver_advice
from ..loop.gather import gather
from ..model.choices import Request
from ..skills import discovery, repository
from ..skills.home import Home
from ..storage import sections
from ..storage.decision import APPROVE, DISMISS, EVIDENCE_LEVELS, FORGET, MOVE, REJECT, RETIRE
from ..storage.memory import read
from ..ui import options, output, saves
from ..ui.notices import notices
from . import consolidate

_ACTIONS = {
    APPROVE: "put each into approved memory; with --text, as one lesson",
    REJECT: "turn each down",
    RETIRE: "take out lessons that are now a check, a helper or a reference",
    DISMISS: "change nothing, and do not propose these again",
    MOVE: "move these, with their history and marks, to the home --to",
    FORGET: "erase their words from every file; this cannot be undone",
}
_PLAN_BYTES = 64 * files.MEGABYTE
_FROM_THE_PAGE = "# From the page"
_FEW = 5


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill, `project`, `personal` or a library")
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
    options.add_since(parser, "only what is new, has new evidence or is unsettled; count the rest")
    options.add_changed(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    requests, today = _requests(args), date.today()
    is_listing = not (requests or args.undo is not None or args.source or args.edit)
    is_walk = is_listing and not (args.plan or args.json) and _is_terminal()
    if args.edit or is_walk:
        filed = saves.file_for([args.path], today)
        if not args.json:
            saves.tell(filed, left=[])
    root, homes = discovery.resolve(args.path), options.chosen_homes([args.path], args.changed)
    for clone in repository.lacks_driver(homes):
        output.warn(f"note: {driver_advice(clone)}")
    if requests:
        to = review.destination(root, args.to) if args.move else None
        _tell(review.apply(homes, requests, today, to, output.invocation()), args)
        if args.forget:
            filing.drop_forgotten([args.path])
            for instinct in promotion.drop_forgotten(homes):
                output.warn(f"deleted its instinct too, from {output.path(instinct.path)}")
        return 0
    if args.undo is not None:
        return _tell(review.undo(homes, args.undo.lower() or None, today), args)
    if args.source:
        text = _read_plan(args.source)
        _tell(review.apply_plan(homes, root, args.source, text, today), args)
        if text.lstrip(files.BOM).startswith(_FROM_THE_PAGE):
            output.warn("The page is now out of date: write it again before you go on.")
        return 0

    inboxes = gather(map(read, homes), today, args.since)
    for notice in notices([inbox.lessons for inbox in inboxes], today, [args.path]):
        output.warn(f"note: {notice}")
    if is_walk:
        from ..ui.walk import Walk

        return Walk(homes, today, args.since, root).run()
    if not args.plan and not args.edit:
        return consolidate.report(inboxes, args.path, as_json=args.json)
    unreadable = [problem for inbox in inboxes for problem in inbox.lessons.memory.unreadable]
    output.warn_all(unreadable)
    text = plan.render(inboxes, root)
    if args.edit:
        return _tell(_edit(homes, args.path, text, today), args)
    output.report(args.json, {"plan": text}, text.rstrip("\n"))
    return 2 if unreadable else 0


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _tell(done: review.Done, args: Namespace) -> int:
    decisions = [f"{home.name}: {sentence}" for home, sentence in done.said]
    lines = list(decisions)
    if len(decisions) > _FEW and (args.source or args.edit):
        lines.append(f"{len(decisions)} decisions; `review --undo` takes them back.")
    output.report(args.json, {"decisions": decisions}, "\n".join(lines) or "Nothing was decided.")
    output.remind_to_add(done.created)
    return 0


def _requests(args: Namespace) -> list[Request]:
    """What the deciding flags ask for, or an error if they do not go together."""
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
        raise LoopError("--move needs --to HOME")
    section = sections.choose(args.section) if args.section else None
    to, evidence = args.to or "", args.evidence or ""
    requests = [
        Request(action, (ref,), None, section, to, evidence)
        for action in given
        for ref in getattr(args, action)
        if action != APPROVE or args.text is None
    ]
    if args.text is not None:
        text = options.text_or_stdin(args.text)
        requests.append(Request(APPROVE, tuple(args.approve), text, section))
    return requests


def _read_plan(source: str) -> str:
    if source == "-":
        data = sys.stdin.buffer.read(_PLAN_BYTES + 1)
        if len(data) > _PLAN_BYTES:
            raise LoopError("the plan is larger than the 64 MB limit; apply it in parts")
        return files.decode(Path("stdin"), data)
    if not Path(source).exists():
        raise LoopError(f"{source}: no such plan; make one with --plan")
    return files.read(Path(source), _PLAN_BYTES)


def _edit(homes: list[Home], path: str, text: str, today: date) -> review.Done:
    """Apply what the editor saves. A plan that is refused stays on disk, so no work is lost."""
    import os
    import subprocess
    import tempfile

    if not plan.parse(text).lines:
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
        done = review.apply_plan(homes, discovery.resolve(path), name, _read_plan(name), today)
    except LoopError as error:
        again = f"{output.invocation()} review {output.quoted(path)} --from {word}"
        raise type(error)(f"{error}\nYour plan is kept. Mend it, then run: {again}") from error
    os.unlink(name)
    return done
