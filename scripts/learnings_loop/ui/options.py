"""Flags that several verbs share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, _ActionsContainer
from collections.abc import Callable, Sequence
from datetime import date

from ..base import dates
from ..base.errors import LoopError
from ..skills import discovery
from ..skills.home import Home
from ..storage.wording import MAX_INPUT_BYTES


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def add_paths(parser: ArgumentParser, nargs: str = "+") -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs=nargs,
        help="a skill, its name, or a folder to search for skills",
    )


def add_ids(parser: ArgumentParser, flag: str, does: str) -> None:
    parser.add_argument(
        f"--{flag}", metavar="ID", nargs="+", action="extend", default=[], type=str.lower, help=does
    )


def add_changed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--changed",
        metavar="REF",
        nargs="?",
        const="",
        help="only the skills that this branch touched since REF (default: the main branch)",
    )


def chosen_homes(paths: Sequence[str], changed_since: str | None = None) -> list[Home]:
    """The homes that PATHs and --changed select. None is no error while a first lesson waits."""
    try:
        homes = discovery.find(paths)
    except LoopError:
        from ..loop import filing

        if not filing.waiting_for(paths):
            raise
        return []
    if changed_since is None:
        return homes
    from ..skills.changed import changed

    return changed(homes, changed_since or None)


def add_apply(parser: ArgumentParser, does: str = "make the changes") -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--dry-run", action="store_true", help="only show what would change (default)"
    )
    mode.add_argument("--apply", action="store_true", help=does)


def add_log(parser: _ActionsContainer) -> None:
    parser.add_argument("--log", metavar="FILE", help="default: the nearest routing-log.md")


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return number


def day(text: str) -> date:
    try:
        return dates.parse(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


def add_since(parser: _ActionsContainer, does: str) -> None:
    def past_day(text: str) -> date:
        try:
            return dates.recent(text, date.today())
        except LoopError as error:
            raise ArgumentTypeError(str(error)) from error

    parser.add_argument("--since", metavar="DATE", type=past_day, help=does)


def text_or_stdin(text: str) -> str:
    """`-` reads stdin, one byte past the limit so that too much is refused and never cut."""
    if text != "-":
        return text
    return sys.stdin.buffer.read(MAX_INPUT_BYTES + 4).decode("utf-8-sig", "surrogateescape")


def add_queue(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--days", type=at_least(0), default=14, help="age at which a lesson is due (default: 14)"
    )
    add_log(parser)


def add_audit(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--notes", action="store_true", help="list every note, not only their counts"
    )
    parser.add_argument(
        "--format", choices=("text", "github"), default="text", help="github prints annotations"
    )
    parser.add_argument("--html", metavar="FILE", help="write a self-contained review page")
    add_since(parser, "also say what the loop has given since this day")


def add_skills(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--skills",
        metavar="PATH",
        action="append",
        default=[],
        help="the existing skills (default: the project's and yours)",
    )
