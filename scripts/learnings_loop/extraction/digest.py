"""What people typed in past runs, redacted and short enough for an agent to read it all.

Nothing here guesses which turn is a correction: real ones are questions and plain facts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date
from itertools import groupby
from typing import NamedTuple

from ..base.text import shorten, squeezed
from ..clients.transcripts import events
from ..clients.transcripts.runs import Run
from ..storage.wording import shown_lines
from .recurring import Error, Tally

TURN_CHARACTERS = 600
LEAD_CHARACTERS = 80  # of what the agent had said before a turn
_PASTE_LINES = 5  # this many lines in a row that no person would type are a paste
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}(?:[.):]| -)|\[[ xX]\]) ")
_FENCE = re.compile(r"^\s*```|```\w*\s*$")
_LOG_LINE = re.compile(
    r"[\d\[{<]|[!-~]{60}"  # it opens with a time, a bracket or a blob
    r"|\s.*[\d(){}=;]"  # it is indented code, or a frame of a stack
    r"|.{0,40}\b(?:TRACE|DEBUG|INFO|WARN|ERR|FAIL|PASS)"
)
_SIGN = re.compile(r"[!-@\[-`{-~─-▟]")  # digits, punctuation and the lines of a table


class Summary(NamedTuple):
    id: str
    date: date | None  # of its first event in the period
    skills: list[str]
    turns: list[str]


class Digest(NamedTuple):
    runs: list[Summary]  # oldest first, so that a run which is still going moves no earlier page
    errors: list[Error]
    days: list[date]  # on which those runs were active, in order


def build(runs: Iterable[Run], since: date = date.min) -> Digest:
    """Read each run once. Of a fork, only what the runs before it lack is kept."""
    summaries: list[tuple[str, Summary]] = []
    tally, days, seen = Tally(), set[date](), set[int]()
    for run in runs:
        steps: list[events.Event] = []  # its turns and its uses of skills
        said = ""
        for event in run.events():
            day = event.day
            if hash(event) in seen or (day and day < since):
                continue
            if event.id:  # only Claude Code's forks hold copies
                seen.add(hash(event))
            if day:
                days.add(day)
            if event.kind == events.ASSISTANT:
                said = event.text
            elif event.kind == events.COMMAND:
                tally.add_command(run.id, event)
            elif event.kind == events.FAILURE:
                tally.add_failure(run.id, event)
            elif event.kind == events.SKILL:
                steps.append(event)
            elif event.kind == events.PROMPT:
                steps.append(event._replace(text=_turn(said, event.text)))
                said = ""
        if steps:
            first = min(steps, key=lambda step: step.time)
            names = (squeezed(shown_lines(step.skill)) for step in steps if step.skill)
            turns = [step.text for step in steps if step.kind == events.PROMPT]
            summary = Summary(squeezed(run.id), first.day, list(dict.fromkeys(names)), turns)
            summaries.append((first.time, summary))
    summaries.sort(key=lambda pair: (pair[0], pair[1].id))
    return Digest([summary for _, summary in summaries], tally.recurring(), sorted(days))


def _turn(said: str, typed: str) -> str:
    """One line. Half a key looks harmless, and so does the answer to "what is the password?".

    So the two texts are redacted together, before either is cut.
    """
    said = said.rstrip()
    both = shown_lines(f"{said}\n{typed.lstrip()}")
    *said_lines, typed = both.split("\n", said.count("\n") + 1)
    turn = shorten(squeezed(_without_pastes(typed)), TURN_CHARACTERS)
    lead = squeezed(*said_lines)
    if len(lead) > LEAD_CHARACTERS:
        lead = "…" + lead[-LEAD_CHARACTERS:].split(" ", 1)[-1]
    return f"[agent: {lead}] {turn}" if lead else turn


def _without_pastes(typed: str) -> str:
    """The text with a count in place of each log or listing, so that what follows is not cut.

    A blank line ends a paste, since a person's next words may look like a log's.
    """
    marked, is_fenced = [], False
    for line in typed.splitlines():
        if line.count("```") % 2 == 1 and _FENCE.search(line):
            is_fenced = not is_fenced
        marked.append((is_fenced or _is_machine_made(line), line))
    kept = []
    for is_pasted, group in groupby(marked, key=lambda pair: pair[0]):
        lines = [line for _, line in group]
        is_long = len(lines) >= _PASTE_LINES
        kept += [f"[{len(lines)} pasted lines]"] if is_pasted and is_long else lines
    return "\n".join(kept)


def _is_machine_made(line: str) -> bool:
    """Tell whether it has the shape of a log's line, or is over a quarter digits and signs."""
    is_dense = len(_SIGN.findall(line)) > len(line) / 4
    return not _LIST_ITEM.match(line) and bool(is_dense or _LOG_LINE.match(line))
