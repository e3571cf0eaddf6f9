"""Move promoted, rejected, superseded and aged-out entries to learnings.archive.md.

They stay there word for word and still count as history, but are no longer recalled.
Previews unless given --apply.
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from datetime import date

from ..base import files
from ..base.errors import LoopError
from ..lessons import archive
from ..lessons.memory import Memory, exclusive
from ..skills import discovery
from ..skills.skill import ARCHIVE, RAW, Skill
from . import options, output


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument(
        "--before", metavar="DATE", type=options.day, help="also move every entry older than this"
    )
    options.add_apply(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    rows, moved, failed = [], 0, False
    for skill in discovery.find(args.paths):
        try:
            move = _archive(skill, args)
        except LoopError as error:
            output.warn(f"error: {error}")
            failed = True
            continue
        moved += len(move.reasons)
        entries = [{**output.entry_json(entry), "reason": why} for entry, why in move.reasons]
        rows.append({"name": skill.name, "path": skill.folder, "entries": entries})
        if move.reasons and not args.json:
            output.say(f"{skill.file(RAW)} -> {ARCHIVE}", "bold")
            for entry, why in move.reasons:
                output.say(f"- {output.entry_line(entry)}  ({why})")
    if args.json:
        output.as_json({"applied": args.apply, "skills": rows})
    elif not moved:
        output.say("Nothing is settled or aged out. Review first, or pass --before DATE.")
    else:
        lessons = output.count(moved, "lesson")
        preview = f"Would archive {lessons}, out of recall's reach unless approved; add --apply."
        output.say(f"Archived {lessons}." if args.apply else preview)
    return int(failed)


def _archive(skill: Skill, args: Namespace) -> archive.Move:
    with exclusive(skill) if args.apply else nullcontext(Memory(skill)) as memory:
        move = archive.plan(memory, date.today(), args.before)
        if args.apply and move.reasons:
            files.write(skill.file(ARCHIVE), move.archive)
            files.write(skill.file(RAW), move.raw)
        return move
