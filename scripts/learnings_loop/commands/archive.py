"""Move decided, superseded and aged-out entries to learnings.archive.md, to make room.

They stay there word for word. A query and the review still find those that nobody has decided on.
Previews unless given --apply, which also files the saves that wait for these homes.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base.errors import LoopError
from ..base.text import count, shorten
from ..loop import archive, filing
from ..model.lesson import REJECTED, Lessons
from ..model.resolve import resolve
from ..skills.home import ARCHIVE, RAW, Home
from ..storage import writing
from ..storage.entry import Entry
from ..ui import options, output, saves

_LONGEST = 300  # characters of an entry in the list of what moves


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument(
        "--before", metavar="DATE", type=options.day, help="also move every entry older than this"
    )
    options.add_apply(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    today = date.today()
    moving: dict[Home, list[dict[str, object]]] = {}
    has_failed = False
    for home in options.chosen_homes(args.paths):
        try:
            moving[home] = _archive(home, args, today)
        except LoopError as error:
            output.error(error)
            has_failed = True
    filed = saves.file_for(args.paths, today) if args.apply else []  # now that there is room
    waiting = filing.waiting_for(args.paths)
    if args.json:
        skills = [
            {"name": home.name, "path": home.folder, "entries": entries}
            for home, entries in moving.items()
        ]
        output.as_json({"applied": args.apply, "skills": skills, **saves.report(filed, waiting)})
        return int(has_failed)
    for home, entries in moving.items():
        _show(home, entries)
    if total := sum(map(len, moving.values())):
        lessons = count(total, "lesson")
        output.say(
            f"Archived {lessons}." if args.apply else f"Would archive {lessons}; add --apply."
        )
    elif not has_failed:
        hint = "Try a later date." if args.before else "Review first, or pass --before DATE."
        output.say(f"Nothing is settled or aged out. {hint}")
    saves.tell(filed, waiting)
    return int(has_failed)


def _archive(home: Home, args: Namespace, today: date) -> list[dict[str, object]]:
    """The entries that moved, or that would."""
    with writing.opened(home, write=args.apply) as memory:
        lessons = resolve(memory)
        changes, moving = archive.plan(lessons, today, args.before)
        if args.apply:
            output.remind_to_add(writing.write(changes))
        else:
            changes.render()  # so that the preview refuses what --apply would
    return [_as_json(lessons, entry, reason) for entry, reason in moving]


def _as_json(lessons: Lessons, entry: Entry, reason: str) -> dict[str, object]:
    """An entry under its lesson's id, without its words if they were rejected or forgotten."""
    lesson = lessons.by_key.get(entry.key)
    if lesson is None or lesson.state == REJECTED:
        entry = entry._replace(heading="", text="")
    return {**output.entry_json(entry), "id": (lesson or entry).id, "reason": reason}


def _show(home: Home, entries: list[dict[str, object]]) -> None:
    if entries:
        output.say(f"{output.path(home.file(RAW))} -> {ARCHIVE}", "bold")
    for entry in entries:
        words = shorten(str(entry["text"]), _LONGEST) or "(its words are not shown)"
        line = f"{entry['id']} [{entry['date'] or 'undated'}] {words}"
        output.say(f"- {line}  ({entry['reason']})")
