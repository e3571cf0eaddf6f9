"""What a person chose: one record of `learnings.reviews.jsonl`.

A record has `schema_version` and, under the same names, each field of `Decision` that is not empty.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.records import NamedTuple

APPROVE = "approve"  # `entries` are one lesson, whose approved line has the key `lesson`
REJECT = "reject"  # `entries` are not worth keeping; with `lesson`, they are one lesson
RETIRE = "retire"  # `entries` now live elsewhere, at `to`
DISMISS = "dismiss"  # the proposal of `kind` about `entries` needs nothing more
UNDO = "undo"  # the decisions in `replaces` no longer count
MOVE = "move"  # `entries` went `to` another home or, if `kind` is ARRIVED, came from it
FORGET = "forget"  # the `words` of `entries` are erased, and stay out
RENAME = "rename"  # what was stored under the key `entries[0]` belongs to the key `lesson`
ACTIONS = (APPROVE, REJECT, RETIRE, DISMISS, UNDO, MOVE, FORGET, RENAME)
VERDICTS = (APPROVE, REJECT, RETIRE)  # the actions that bear on the table of states
DAMAGED = "damaged"  # stands for a line that cannot be read, with the ids that it still shows
ARRIVED = "arrived"
EVIDENCE_LEVELS = ("static", "routed", "eval")


class Decision(NamedTuple):
    action: str
    entries: tuple[str, ...]  # keys
    date: date
    call: int = 0  # when, in milliseconds; the decisions of one command share it
    id: str = ""
    kind: str = ""
    lesson: str = ""
    replaces: tuple[str, ...] = ()  # every decision on these entries that the person had seen
    answers: tuple[str, ...] = ()  # the marks and links that the person had seen
    # The keys of an open question's sides, of what replaced a retired lesson, or of the entries
    # that a move's destination had already.
    about: tuple[str, ...] = ()
    added: str = ""  # approved lines, each under its headings, so that no wording is ever lost
    removed: tuple[str, ...] = ()  # the same; for a move into git, all the entries that went
    to: str = ""
    evidence: str = ""
    words: tuple[str, ...] = ()  # hashes of the texts that were forgotten, moved or turned down
    archived: tuple[str, ...] = ()  # the entries that a move took out of the archive
    is_shipped: bool = False  # read from a publisher's file; never stored

    @property
    def is_question(self) -> bool:
        """True for the approval that keeps a conflict under Open Questions."""
        return self.action == APPROVE and bool(self.about)


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions, less each undo and what that took back."""
    undos = [decision for decision in decisions if decision.action == UNDO]
    gone = {name for undo in undos for name in (undo.id, *undo.replaces)}
    return [decision for decision in decisions if decision.id not in gone]
