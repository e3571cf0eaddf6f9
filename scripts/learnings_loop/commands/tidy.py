"""Rewrite off-form entries in the canonical form, and mask stored secrets.

Shows a diff unless given --apply. It never guesses a date or a section. It lists what is left
for a person, and exits 0 only when the audit would then pass.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base import files
from ..base.errors import Finding, LoopError
from ..base.text import count
from ..loop import tidy
from ..loop.audit import audit
from ..model.lesson import REJECTED, Lessons
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import Home
from ..storage import relocation, sections, writing
from ..storage.memory import Memory, read
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--section", help="move entries that are under no known section here")
    options.add_apply(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    section = sections.choose(args.section) if args.section else None
    changed: list[str] = []
    left: list[Finding] = []
    tidied = []
    for home in discovery.find(args.paths):
        try:
            if args.apply and home.folder in map(discovery.resolve, args.paths):
                relocation.relocate(home)
            tidied.append(_tidy(home, section, args, changed))
        except LoopError as error:
            left.append(Finding(home.folder, 1, "refused", str(error)))
    left += [finding for result in audit(tidied, date.today()) for finding in result.findings]
    done = count(len(changed), "file") + (" tidied" if args.apply else " to tidy")
    hint = " Nothing was written; add --apply." if changed and not args.apply else ""
    lines = [output.without_secrets(str(finding)) for finding in left]
    output.report(
        args.json,
        {"applied": args.apply, "changed": changed, "left": [*map(output.finding_json, left)]},
        "\n".join([*lines, f"{done}, {len(left)} left for a person.{hint}"]),
    )
    return int(bool(left))


def _tidy(home: Home, section: str | None, args: Namespace, changed: list[str]) -> Memory:
    """Give the memory as it is, or would be, afterwards."""
    with writing.opened(home, write=args.apply) as memory:
        lessons = resolve(memory)
        changes = tidy.plan(lessons, date.today(), section)
        contents = {path: data for path, data in changes.render().items() if data is not None}
        for path, data in contents.items():
            changed.append(str(path))
            if path.suffix == ".jsonl" and not args.json:
                output.say(f"{output.path(path)}: keeps the changed ids, and no secret", "bold")
            elif not args.json:
                output.diff(path, files.read(path), data.decode(), _unspoken(lessons))
        if args.apply:
            writing.write(changes)
    return read(home, pending=contents) if contents else memory


def _unspoken(lessons: Lessons) -> list[str]:
    """The texts that no output may repeat."""
    return [
        entry.text
        for entry in lessons.memory.entries()
        if entry.key in lessons.forgotten or lessons.by_key[entry.key].state == REJECTED
    ]
