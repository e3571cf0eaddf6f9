"""Write a skill from JSON, a mined proposal or a ledger entry. Flags fill in or override.

Previews unless given --apply, and never overwrites. "No skill created" exits 0.
references/extraction.md lists the JSON fields.
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import files, jsonl, paths
from ..base.errors import Finding, LoopError
from ..base.jsonl import Record
from ..extraction import catalog, creation, drafts, gates, layouts
from ..ui import options, output

_FLAGS = {"step": "steps", "trigger": "triggers", "verify": "verification"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        help="JSON, or the output of `mine --json`; - reads stdin",
    )
    parser.add_argument("--proposal", metavar="NAME", help="which proposal, if FILE holds several")
    parser.add_argument("--ledger", metavar="NAME", help="start from this ledger entry")
    parser.add_argument("--name", help="the job, such as csv-import")
    parser.add_argument("--description", help="what it does, and when to use it")
    for flag, key in _FLAGS.items():
        parser.add_argument(
            f"--{flag}", dest=key, metavar="TEXT", action="append", help=f"add one to its {key}"
        )
    parser.add_argument("--seen", type=options.at_least(1), help="how often the pattern occurred")
    parser.add_argument(
        "--gate",
        metavar="GATE=SCORE:REASON",
        action="append",
        default=[],
        help=f"1 to 5, for each of: {', '.join(gates.QUESTIONS)}",
    )
    parser.add_argument("--layout", choices=list(layouts.REQUIRED), default=layouts.STANDARD)
    parser.add_argument(
        "--into", metavar="DIR", help="default: the layout's folder in this project"
    )
    parser.add_argument(
        "--allow-overlap", action="store_true", help="create it even if a skill covers it"
    )
    options.add_skills(parser)
    options.add_apply(parser, "write the skill")
    options.add_json(parser)


def run(args: Namespace) -> int:
    root, today = paths.project_root(), date.today()
    draft = drafts.build(_fields(args))
    path = creation.destination(root, draft.name, args.layout, args.into)
    problems: list[Finding] = []
    cards = catalog.load(args.skills, problems)
    cards += catalog.load([args.into], problems) if args.into and os.path.isdir(args.into) else []
    output.warn_all(problems)
    weakest = draft.answers[0]
    report: Record = {"name": draft.name, "created": False, "closest_gate": weakest._asdict()}
    if reason := drafts.reason_to_stop(draft, cards, allow_overlap=args.allow_overlap):
        output.report(args.json, {**report, "reason": reason}, f"No skill created: {reason}.")
        return 0
    text = layouts.render(draft, args.layout, today)
    lines = (
        [f"Created {path}. Test it with `learnings check`."]
        if args.apply
        else [text, f"Would create {path}; add --apply."]
    )
    if args.apply:
        creation.write(path, text)
        lines += [
            f"Updated {one}." for one in creation.record(root, draft, path, args.ledger, today)
        ]
    lines.append(f"Closest to failing: {weakest.gate} ({weakest.score}/5): {weakest.reason}")
    output.report(
        args.json, {**report, "created": args.apply, "path": path, "text": text}, "\n".join(lines)
    )
    return 0


def _fields(args: Namespace) -> Record:
    keys = ("name", "description", "seen", *_FLAGS.values())
    flags = {key: value for key in keys if (value := getattr(args, key))}
    flags["gates"] = gates.from_flags(args.gate)
    return drafts.merge(args.ledger, map(_given, args.files), args.proposal, flags)


def _given(name: str) -> Record:
    data = (
        sys.stdin.buffer.read(files.MAX_BYTES) if name == "-" else files.read(Path(name)).encode()
    )
    if (given := jsonl.loads(data)) is None:
        raise LoopError(f"{name}: missing, or not a JSON object; check its path, commas and quotes")
    return given
