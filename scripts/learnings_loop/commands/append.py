"""Add one dated, redacted lesson to a skill.

Exit 0: saved, or already there. Exit 1: refused. Exit 2: unusable input, or the cap.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base.errors import LoopError
from ..loop.append import Appended, Request, append, closest
from ..skills import discovery
from ..skills.home import Home
from ..storage import sections
from ..storage.entry import CONFIRMS, CONFLICTS, MAX_LENGTH, SUPERSEDES, Link
from ..storage.memory import RAW_CAP, RAW_WARNING
from ..storage.wording import shown
from ..ui import options, output

_LINKS = {CONFIRMS: "repeats", CONFLICTS: "contradicts", SUPERSEDES: "replaces"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", help="a skill's folder or its name")
    parser.add_argument("--section", help=f"a unique prefix of: {', '.join(sections.ALL)}")
    parser.add_argument("--text", help=f"one insight, in {MAX_LENGTH} characters; - reads stdin")
    parser.add_argument("--date", help="YYYY-MM-DD (default: today)")
    parser.add_argument("--local", action="store_true", help="keep it on this machine, out of git")
    parser.add_argument(
        "--in-place", action="store_true", help="write inside a plugin or an installed skill"
    )
    links = parser.add_mutually_exclusive_group()
    for kind, verb in _LINKS.items():
        links.add_argument(f"--{kind}", metavar="ID", help=f"this {verb} that earlier lesson")
    options.add_json(parser)


def run(args: Namespace) -> int:
    link = next((Link(k, getattr(args, k)) for k in _LINKS if getattr(args, k) is not None), None)
    if args.text is None and not args.confirms:
        raise LoopError("--text is required: say what was learned, in one sentence")
    if args.section is None and not link:
        raise LoopError(f"--section is required; use one of: {', '.join(sections.ALL)}")
    folder = discovery.resolve(args.skill)
    home = Home(folder, folder) if args.in_place else Home.at(folder)
    section = None if args.section is None else sections.choose(args.section)
    text = None if args.text is None else options.text_or_stdin(args.text)
    # Only the installed command is ever allowed outside a sandbox, so the script may do more.
    anywhere = args.prog == "append_learning.py"
    request = Request(text, section, args.date, link, args.local, anywhere=anywhere)
    result = append(home, request, date.today())
    related = [(lesson.wording, reason) for lesson, reason in closest(result)]
    _advise(home, result, link)
    if args.json:
        close = [{**output.entry_json(e), "conflict": reason or None} for e, reason in related]
        entry = output.entry_json(result.entry)
        output.as_json(
            {
                "entry": entry,
                "written": result.written,
                "related": close,
                "redacted": result.redacted,
            }
        )
        return 0
    entry_at = (
        f"{result.entry.id} in {output.path(result.entry.file)}, under {result.entry.section}"
    )
    output.say(f"saved {entry_at}" if result.written else f"already saved as {entry_at}")
    if link and result.linked not in (None, result.entry) and not result.written:
        output.say(f"linked: it {_LINKS[link.kind]} {link.target}")
    if related:
        hint = " (link one with --confirms, --conflicts or --supersedes ID)"
        output.say(f"Close earlier lessons{'' if link else hint}:")
    for other, reason in related:
        mark = f"  <- CONFLICT: {reason}" if reason else ""
        output.say(f"  {output.entry_line(other, 300)}{mark}")
    return 0


def _advise(home: Home, result: Appended, link: Link | None) -> None:
    if result.redacted:
        output.warn(f"redacted before saving: {', '.join(result.redacted).lower()}")
    if home.store != home.folder:
        output.warn(
            f"note: an update replaces this folder, so lessons are in {output.path(home.store)}"
        )
    if result.total >= RAW_WARNING:
        output.warn(
            f"warning: {result.total} of {RAW_CAP} lessons; ask the user to review and archive"
        )
    target = result.linked if link and link.kind == CONFIRMS else None
    if target and target.date == result.entry.date and not target.tags.since:
        output.warn("note: only a sighting on another day makes a lesson recur")
    if rules := result.lessons.memory.filters:
        output.warn("This skill's Filter Override:" + "".join(f"\n  - {shown(r)}" for r in rules))
