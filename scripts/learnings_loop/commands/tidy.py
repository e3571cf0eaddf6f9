"""Rewrite off-form entries in the canonical form, mask stored secrets, and file what waits.

Shows a diff unless given --apply. It never guesses a date or a section. It lists what is left
for a person, and exits 0 only when the audit would then pass. Given an installed skill by its
name or path, it also moves that skill's lessons to where no update can erase them.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import files, paths
from ..base.errors import Finding, LoopError
from ..base.text import count
from ..loop import filing, relocation, tidy
from ..loop.audit import audit
from ..model.lesson import REJECTED, Lessons
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import LOCAL_MARKS, MARKS, Home
from ..storage import sections, writing
from ..storage.memory import Memory, read
from ..ui import options, output, saves


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--section", help="move entries that are under no known section here")
    options.add_apply(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    today = date.today()
    section = sections.choose(args.section) if args.section else None
    filed = saves.file_for(args.paths, today) if args.apply else []
    waiting = filing.waiting_for(args.paths)
    if not args.json:
        saves.tell(filed, waiting)
    named = {paths.real(discovery.resolve(path)) for path in args.paths}
    changed: list[Path] = []
    moved: list[Path] = []
    left: list[Finding] = []
    tidied = []
    for home in options.chosen_homes(args.paths):
        try:
            if paths.real(home.folder) in named:  # a library may hold what a publisher ships
                moved += _move_to_store(home, args)
            memory, written = _tidy(home, section, args)
        except LoopError as error:
            left.append(Finding(home.folder, 1, "refused", str(error)))
        else:
            tidied.append(memory)
            changed += written
    left += [finding for result in audit(tidied, today) for finding in result.findings]
    if args.json:
        output.as_json(
            {
                "applied": args.apply,
                "changed": changed,
                "moved": moved,
                "left": list(map(output.finding_json, left)),
                **saves.report(filed, waiting),
            }
        )
    else:
        _summarise(len({*changed, *moved}), left, is_applied=args.apply)
    return int(bool(left))


def _move_to_store(home: Home, args: Namespace) -> list[Path]:
    """The files that were moved out of a folder that could be erased, or that would be."""
    moved = relocation.relocate(home, apply=args.apply)
    if not args.json:
        verb = "moved" if args.apply else "would move"
        for path in moved:
            output.say(f"{output.path(path)}: {verb} to where no update erases it", "bold")
    return moved


def _tidy(home: Home, section: str | None, args: Namespace) -> tuple[Memory, list[Path]]:
    """The memory as it is, or would be, afterwards; and the files that change."""
    with writing.opened(home, write=args.apply) as memory:
        lessons = resolve(memory)
        changes = tidy.plan(lessons, date.today(), section)
        contents = changes.render()
        if not args.json:
            _show(contents, lessons)
        if args.apply:
            writing.write(changes)
    written = {path: data for path, data in contents.items() if data is not None}
    return read(home, pending=written) if written else memory, list(contents)


def _show(contents: dict[Path, bytes | None], lessons: Lessons) -> None:
    marks = [path for path in contents if path.parent.name.lower() in (MARKS, LOCAL_MARKS)]
    for folder in sorted({path.parent for path in marks}):
        output.say(f"{output.path(folder)}: folds old marks into a pack", "bold")
    for path, data in contents.items():
        if path in marks or data is None:
            continue
        if path.suffix == ".jsonl":
            output.say(f"{output.path(path)}: keeps the changed ids, and no secret", "bold")
        else:
            output.diff(path, files.read(path), data.decode(), _unspoken(lessons))


def _unspoken(lessons: Lessons) -> list[str]:
    """The texts that no output may repeat: those that were rejected or forgotten."""
    return [
        entry.text
        for entry in lessons.memory.entries()
        if (lesson := lessons.by_key.get(entry.key)) is None or lesson.state == REJECTED
    ]


def _summarise(changed: int, left: list[Finding], *, is_applied: bool) -> None:
    for finding in left:
        output.say(output.without_secrets(str(finding)))
    done = count(changed, "file") + (" tidied" if is_applied else " to tidy")
    hint = " Nothing was written; add --apply." if changed and not is_applied else ""
    output.say(f"{done}, {len(left)} left for a person.{hint}")
