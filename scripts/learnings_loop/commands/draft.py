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

_LIST_FLAGS = {"step": "steps", "trigger": "triggers", "verify": "verification"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="*", help="JSON fields; - reads stdin")
    parser.add_argument("--proposal", metavar="NAME", help="which one, if FILE is from `mine`")
    parser.add_argument("--ledger", metavar="NAME", help="start from this ledger entry")
    parser.add_argument("--name", help="the job, such as csv-import")
    parser.add_argument("--description", help="what it does, and when to use it")
    for flag, key in _LIST_FLAGS.items():
        parser.add_argument(f"--{flag}", dest=key, metavar="TEXT", action="append", help="add one")
    parser.add_argument("--seen", type=options.at_least(1), help="how often the pattern occurred")
    parser.add_argument(
        "--gate",
        metavar="GATE=SCORE:REASON",
        action="append",
        default=[],
        help=f"1 to 5, for each of: {', '.join(gates.QUESTIONS)}",
    )
    parser.add_argument(
        "--layout", choices=list(layouts.REQUIRED_SECTIONS), default=layouts.STANDARD
    )
    parser.add_argument("--into", metavar="DIR", help="default: the layout's usual folder")
    parser.add_argument("--allow-overlap", action="store_true", help="even if a skill covers it")
    options.add_skills(parser)
    options.add_apply(parser, "write the skill")
    options.add_json(parser)


def run(args: Namespace) -> int:
    root, today = paths.project_root(), date.today()
    draft = drafts.build(_fields(args), root)
    path = creation.destination(root, draft.name, args.layout, args.into)
    if draft.name:
        creation.refuse_to_overwrite(path)
    reason = drafts.reason_to_stop(draft, [] if args.allow_overlap else _existing_skills(args))
    weakest = draft.weakest_answer
    report: Record = {"name": draft.name, "created": False, "closest_gate": weakest._asdict()}
    if reason:
        output.report(args.json, report | {"reason": reason}, f"No skill created: {reason}.")
        return 0
    text = layouts.render(draft, args.layout, today)
    if args.apply:
        creation.write(path, text)
        updated = creation.record(root, draft, path, args.ledger, today)
        lines = [f"Created {path}. Test it with `learnings check`."]
        lines += [f"Updated {file}." for file in updated]
    else:
        lines = [text, f"Would create {path}; add --apply."]
    if unfilled := layouts.unfilled(draft, args.layout, today):
        lines.append(f"Left as TODO: {', '.join(unfilled)}.")
    lines.append(f"Closest to failing: {weakest.gate} ({weakest.score}/5): {weakest.reason}")
    report |= {"created": args.apply, "path": path, "text": text}
    output.report(args.json, report, "\n".join(lines))
    return 0


def _existing_skills(args: Namespace) -> list[catalog.Card]:
    problems: list[Finding] = []
    cards = catalog.load(args.skills, problems)
    if args.into and os.path.isdir(args.into):
        cards += catalog.load([args.into], problems)
    output.warn_all(problems)
    return cards


def _fields(args: Namespace) -> Record:
    keys = ("name", "description", "seen", *_LIST_FLAGS.values())
    flags = {key: value for key in keys if (value := getattr(args, key))}
    flags["gates"] = gates.from_flags(args.gate)
    return drafts.merge(args.ledger, map(_read_object, args.files), args.proposal, flags)


def _read_object(name: str) -> Record:
    if name == "-":
        record = jsonl.loads(sys.stdin.buffer.read(files.MAX_BYTES))
    else:
        record = jsonl.loads(files.read(Path(name)).removeprefix(files.BOM))
    if record is None:
        raise LoopError(f"{name}: missing, or not a JSON object; check its path, commas and quotes")
    return record
