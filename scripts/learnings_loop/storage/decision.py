"""What a person chose."""

from __future__ import annotations

from datetime import date

from ..base.records import NamedTuple

APPROVE = "approve"  # `entries` are one lesson, worded as the consolidated line `lesson`
REJECT = "reject"  # `entries` are not worth keeping
RETIRE = "retire"  # `entries` now live elsewhere, at `to`
DISMISS = "dismiss"  # the proposal of `kind` about `entries` needs nothing more
UNDO = "undo"  # the decisions in `replaces` no longer count
MOVE = "move"  # `entries` went `to` another skill or, if `kind` is ARRIVED, came from it
FORGET = "forget"  # the words of `entries` are erased, and stay out
RENAME = "rename"  # tidying changed the id `entries[0]` to `lesson`
ACTIONS = (APPROVE, REJECT, RETIRE, DISMISS, UNDO, MOVE, FORGET, RENAME)
VERDICTS = (APPROVE, REJECT, RETIRE)  # these give a lesson its state
DAMAGED = "damaged"  # stands for a line that cannot be read, with the ids that it still shows
ARRIVED = "arrived"
EVIDENCE_LEVELS = ("static", "routed", "eval")


class Decision(NamedTuple):
    action: str
    entries: tuple[str, ...]
    date: date
    call: int = 0  # when, in milliseconds; the decisions of one command share it
    id: str = ""
    kind: str = ""
    lesson: str = ""
    replaces: tuple[str, ...] = ()  # every decision on these entries that the person had seen
    answers: tuple[str, ...] = ()  # the marks and links that the person had seen
    about: tuple[str, ...] = ()  # the sides of an open question, or what replaced a retired lesson
    added: str = ""  # consolidated lines, each under its headings, so that none is ever lost
    removed: tuple[str, ...] = ()
    to: str = ""
    evidence: str = ""
    version: int = 2
