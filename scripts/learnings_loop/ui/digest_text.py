"""A digest of past runs, in pages that a client's tool output can carry."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from ..base.errors import LoopError
from ..base.text import count
from ..extraction.digest import Digest, Summary
from ..extraction.recurring import LEAST_RUNS, Error
from . import options

BUDGET = 10_000  # Codex cuts the output of a model that it does not know at this many bytes
WARNING = "Redaction cannot see names or plans, so this digest is not fit to publish."
_FRAME = 450  # room for a page's opening and closing lines


def add_options(parser: ArgumentParser) -> None:
    does = f"characters a page (default: {BUDGET}; with --json, all unless --page is given)"
    parser.add_argument("--budget", metavar="N", type=options.at_least(1500), help=does)
    parser.add_argument("--page", metavar="N", type=options.at_least(1), help="default: 1")


def page(digest: Digest, args: Namespace, period: str = "") -> tuple[dict[str, object], str]:
    """The page that `args` asks for, as JSON and as text."""
    is_whole = args.json and not (args.budget or args.page)
    pages = [digest] if is_whole else _pages(digest, args.budget or BUDGET, args.json)
    number = args.page or 1
    if number > len(pages):
        raise LoopError(f"there is no page {number}; the digest has {count(len(pages), 'page')}")
    runs, errors, days = pages[number - 1]
    dated = f" from {days[0]} to {days[-1]}" if days else ""
    lines = [f"{count(len(digest.runs), 'run')}{dated}{period}.", WARNING]
    for run in runs:
        lines += ["", _heading(run), *(f"- {turn}" for turn in run.turns)]
    if errors:
        lines += ["", f"## Errors in {LEAST_RUNS} runs or more", *map(_error_lines, errors)]
    if len(pages) > 1:
        more = f" For the next, add --page {number + 1}." if number < len(pages) else ""
        lines += ["", f"Page {number} of {len(pages)}.{more}"]
    report: dict[str, object] = {
        "runs": [run._asdict() for run in runs],
        "errors": [error._asdict() for error in errors],
        "days": days[:1] + days[-1:],
        "page": number,
        "pages": len(pages),
        "warning": WARNING,
    }
    return report, "\n".join(lines)


def _heading(run: Summary) -> str:
    skills = f"  skills: {', '.join(run.skills)}" if run.skills else ""
    return f"## {run.date or 'undated'}  {run.id}{skills}"


def _error_lines(error: Error) -> str:
    sequel = f"\n  next: {error.next}" if error.next else ""
    return f"- {error.runs} runs: {error.message}{sequel}"


def _pages(digest: Digest, budget: int, as_json: bool) -> list[Digest]:
    """The runs, then the errors. A run that is split has its heading on each of its pages."""
    pages = [Digest([], [], digest.days)]
    used = 0
    for run in digest.runs:
        heading = _size(run._replace(turns=[""])._asdict() if as_json else _heading(run), as_json)
        for position, turn in enumerate(run.turns or [""]):
            needed = _size(turn, as_json)
            if used and used + heading + needed > budget - _FRAME:
                pages.append(Digest([], [], digest.days))
                used = 0
            if position == 0 or used == 0:
                pages[-1].runs.append(run._replace(turns=[]))
                used += heading
            if turn:
                pages[-1].runs[-1].turns.append(turn)
            used += needed
    for error in digest.errors:
        needed = _size(error._asdict() if as_json else _error_lines(error), as_json)
        if used and used + needed > budget - _FRAME:
            pages.append(Digest([], [], digest.days))
            used = 0
        pages[-1].errors.append(error)
        used += needed
    return pages


def _size(part: object, as_json: bool) -> int:
    """The bytes that a part takes in the output, with room for the indent of each line."""
    text = json.dumps(part, indent=2, default=str) if as_json else str(part)
    return len(text.encode("utf-8", "replace")) + 10 * (text.count("\n") + 1)
