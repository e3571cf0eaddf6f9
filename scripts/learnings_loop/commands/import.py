"""Bring in lessons that are kept in other files, such as tasks/lessons.md or MEMORY.md.

Previews unless given --apply. The lessons arrive unreviewed and redacted, and none arrives twice.
A source is never changed, except the skill's own learnings.md, which is converted.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import date

from ..base.text import count, shorten
from ..loop.importing import dating, intake
from ..loop.importing.intake import Arrival, Intake
from ..loop.importing.reader import UNITS
from ..loop.importing.sources import Skipped
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import ARCHIVE, RAW, Home
from ..storage import sections, writing
from ..ui import options, output

_DATED = {dating.TEXT: "from the text", dating.GIT: "from git", dating.TODAY: "today"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a file, or a folder of them")
    parser.add_argument(
        "--into", metavar="SKILL", required=True, help="a skill's folder or its name"
    )
    parser.add_argument(
        "--section", help=f"for lessons whose headings choose none (default: {sections.KNOWLEDGE})"
    )
    parser.add_argument("--unit", choices=UNITS, help="what one lesson is (default: guessed)")
    options.add_apply(parser, "save the lessons")
    options.add_json(parser)


def run(args: Namespace) -> int:
    section = None if args.section is None else sections.choose(args.section)
    home = Home.at(discovery.resolve(args.into))
    if not home.stored():
        writing.require_skill(home)
    # Opening for a write moves an installed skill's own file to its store.
    moves = {os.path.realpath(path): role for role, path in home.strays()}
    with writing.opened(home, write=args.apply) as memory:
        files = [
            str(home.file(role)) if role and not os.path.exists(name) else name
            for name in args.files
            for role in [moves.get(os.path.realpath(name))]
        ]
        result = intake.plan(resolve(memory), files, date.today(), section, args.unit)
        if args.apply:
            writing.write(result.changes)
    output.warn_all(result.warnings, "date not used: ")
    if args.json:
        output.as_json(_json(result, applied=args.apply))
        return 0
    for one in result.arrivals:
        output.say(output.entry_line(one.entry, 160))
        place = f"{one.entry.section}{', archived' * (one.entry.role == ARCHIVE)}"
        output.say(
            f"  {output.path(one.file)}:{one.line}; {place}; dated {_DATED[one.dated_by]}", "dim"
        )
    for skipped in result.skipped:
        output.say(_skipped_line(skipped), "yellow")
    output.say("\n".join(_summary(result, home, applied=args.apply)))
    return 0


def _json(result: Intake, *, applied: bool) -> dict[str, object]:
    def entry(one: Arrival) -> dict[str, object]:
        source = {"file": one.file, "line": one.line}
        return {**output.entry_json(one.entry), "source": source, "dated_by": one.dated_by}

    return {
        "entries": [entry(one) for one in result.arrivals],
        "skipped": [
            {"file": one.file, "line": one.line, "end": one.end, "reason": one.reason}
            for one in result.skipped
        ],
        "redacted": result.redacted,
        "converted": result.converted,
        "applied": applied,
    }


def _skipped_line(one: Skipped) -> str:
    lines = f"{one.line}-{one.end}" if one.end > one.line else one.line
    quote = f" ({shorten(' '.join(one.text.split()), 50)})" if one.text else ""
    return f"skipped {output.path(one.file)}:{lines}: {one.reason}{quote}"


def _summary(result: Intake, home: Home, *, applied: bool) -> list[str]:
    arrivals = result.arrivals
    done = "imported" if applied else "to import"
    lines = [f"{count(len(arrivals), 'lesson')} {done}, {len(result.skipped)} skipped."]
    if dated := Counter(one.dated_by for one in arrivals):
        lines[0] += f" Dated: {', '.join(f'{n} {_DATED[by]}' for by, n in dated.items())}."
    if archived := sum(one.entry.role == ARCHIVE for one in arrivals):
        lines.append(f"No room under the cap for {archived}: a query finds them in {ARCHIVE}.")
    if result.redacted:
        kinds = ", ".join(kind.lower() for kind in result.redacted)
        lines.append(f"Masked: {kinds}. The source or git may still hold a secret; rotate it.")
    if result.converted:
        lines.append(f"{RAW} {'is' if applied else 'will be'} converted, keeping what is skipped.")
    if applied and arrivals:
        lines.append(f"Decide on them: {output.invocation()} review {output.quoted(home.folder)}")
    elif not applied and (arrivals or result.converted):
        lines.append(
            "Nothing was written; add --apply. If the lessons are cut wrongly, try --unit."
        )
    return lines
