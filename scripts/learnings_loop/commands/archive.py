"""Move decided, superseded and aged-out entries to learnings.archive.md, to make room.

They stay there word for word. A query and the review still find those that nobody has decided on.
Previews unless given --apply.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base.errors import LoopError
from ..base.text import count
from ..loop import archive
from ..model.lesson import REJECTED
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import ARCHIVE, RAW, Home
from ..storage import writing
from ..storage.entry import Entry
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument(
        "--before", metavar="DATE", type=options.day, help="also move every entry older than this"
    )
    options.add_apply(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    rows, moved, failed = [], 0, False
    for home in discovery.find(args.paths):
        try:
            moving = _archive(home, args)
        except LoopError as error:
            output.error(error)
            failed = True
            continue
        moved += len(moving)
        if args.json:
            entries = [{**output.entry_json(entry), "reason": why} for entry, why in moving]
            rows.append({"name": home.name, "path": home.folder, "entries": entries})
        elif moving:
            output.say(f"{output.path(home.file(RAW))} -> {ARCHIVE}", "bold")
            for entry, why in moving:
                output.say(f"- {output.entry_line(entry, 300)}  ({why})")
    if args.json:
        output.as_json({"applied": args.apply, "skills": rows})
    elif moved:
        lessons = count(moved, "lesson")
        output.say(
            f"Archived {lessons}." if args.apply else f"Would archive {lessons}; add --apply."
        )
    elif not failed:
        hint = "Try a later date." if args.before else "Review first, or pass --before DATE."
        output.say(f"Nothing is settled or aged out. {hint}")
    return int(failed)


def _archive(home: Home, args: Namespace) -> list[tuple[Entry, str]]:
    with writing.opened(home, write=args.apply) as memory:
        lessons = resolve(memory)
        changes, moving = archive.plan(lessons, date.today(), args.before)
        if args.apply:
            writing.write(changes)
        else:
            changes.render()
    return [
        (e._replace(heading="", text="") if lessons.by_key[e.key].state == REJECTED else e, why)
        for e, why in moving
    ]
