"""Add one dated, redacted lesson to the project, to `personal` or to a skill.

If a sandbox denies the write, the lesson waits in the outbox until it is filed.
Exit 0: saved, already there, or held. Exit 1: refused. Exit 2: unusable input, or the cap.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date

from ..base.errors import Denied, LoopError
from ..loop.append import Appended, AtCap, Request, append, closest
from ..loop.selection import is_off
from ..model.lesson import Lesson
from ..skills import discovery
from ..skills.home import SKILL, Home
from ..storage import sections
from ..storage.entry import CONFIRMS, CONFLICTS, MAX_LENGTH, SUPERSEDES, Link
from ..storage.memory import RAW_CAP, RAW_WARNING
from ..storage.wording import shown
from ..ui import options, output

_LINKS = {CONFIRMS: "repeats", CONFLICTS: "contradicts", SUPERSEDES: "replaces"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("home", metavar="HOME", help="project, personal, or a skill")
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
    request, today = _request(args), date.today()
    folder = discovery.resolve(args.home)
    home = Home.at(folder)
    if args.in_place and home.kind == SKILL:
        home = Home(folder, folder)
    try:
        result, is_held = append(home, request, today), False
    except (Denied, AtCap) as obstacle:
        from ..loop.holding import hold_entry

        result, is_held = hold_entry(home, request, today, obstacle)
    if result.redacted:
        output.warn(f"redacted before saving: {', '.join(result.redacted).lower()}")
    if is_held and not args.json:
        output.say("held: the lesson waits in the outbox to be filed; nothing more is needed")
        return 0
    if not is_held:
        _advise(home, result, request.link)
    close = [] if is_off() else closest(result)
    if args.json:
        output.as_json(_as_json(result, close, is_held=is_held))
    else:
        _tell(result, close, request.link)
    return 0


def _request(args: Namespace) -> Request:
    link = None
    for kind in _LINKS:
        if (target := getattr(args, kind)) is not None:
            link = Link(kind, target.lower())
    if args.text is None and not args.confirms:
        raise LoopError("--text is required: say what was learned, in one sentence")
    if args.section is None and not link:
        raise LoopError(f"--section is required; use one of: {', '.join(sections.ALL)}")
    section = None if args.section is None else sections.choose(args.section)
    text = None if args.text is None else options.text_or_stdin(args.text)
    # The script of that name also starts a lesson file in a folder that has no SKILL.md yet.
    anywhere = args.prog == "append_learning.py"
    return Request(text, section, args.date, link, args.local, anywhere=anywhere)


def _as_json(
    result: Appended, close: list[tuple[Lesson, str]], *, is_held: bool
) -> dict[str, object]:
    related = [
        {**output.entry_json(lesson.wording), "id": lesson.id, "conflict": reason or None}
        for lesson, reason in close
    ]
    return {
        "entry": {**output.entry_json(result.entry), "id": result.id},
        "written": result.written,
        "held": is_held,
        "related": related,
        "redacted": result.redacted,
    }


def _tell(result: Appended, close: list[tuple[Lesson, str]], link: Link | None) -> None:
    place = f"{result.id} in {output.path(result.entry.file)}, under {result.entry.section}"
    output.say(f"saved {place}" if result.written else f"already saved as {place}")
    if link and result.linked and result.linked.id != result.id and not result.written:
        output.say(f"linked: it {_LINKS[link.kind]} {link.target}")
    if close:
        hint = "" if link else " (link one with --confirms, --conflicts or --supersedes ID)"
        output.say(f"Similar earlier lessons{hint}:")
    for lesson, reason in close:
        day = lesson.wording.date or "undated"
        conflict = f"  <- CONFLICT: {reason}" if reason else ""
        output.say(f"  {lesson.id} [{day}] {shown(lesson.words)}{conflict}")


def _advise(home: Home, result: Appended, link: Link | None) -> None:
    """Print on stderr what else the agent should know of this home."""
    if home.kind == SKILL and home.store != home.folder:
        output.warn(
            f"note: an update may replace this folder, so lessons are in {output.path(home.store)}"
        )
    if result.total >= RAW_WARNING:
        output.warn(
            f"warning: {result.total} of {RAW_CAP} lessons; ask the user to review and archive"
        )
    target = result.linked if link and link.kind == CONFIRMS else None
    if target and target.days == {result.entry.date} and not target.lines:
        output.warn("note: only a sighting on another day makes a lesson recur")
    if rules := result.lessons.memory.filters:
        listing = "".join(f"\n  - {shown(rule)}" for rule in rules)
        output.warn(f"The Filter Override of {home.name}:{listing}")
