"""A lesson's state. The approved file says what is approved, and the decisions say why.

    moved        the last move took it to another home, whatever else is recorded
    unsettled    the records disagree, so a person has to approve, reject or retire it
    approved     it has a line in the approved file
    rejected     it has no line, and its standing verdict says so
    retired      the same; a rejection and a retirement agree that it is out, so the newer counts
    superseded   it has neither, and a person wrote `(superseded)` at its start
    unreviewed   it has neither

Nothing here guesses which of two records is right. A line that was deleted by hand, taken away
by git or brought back by a merge is a disagreement like any other.

Two states are given elsewhere. A forgotten lesson never gets this far (see `forgotten`), and an
unreviewed one can still be superseded by a later entry (see `evidence`).
"""

from __future__ import annotations

from ..base.records import NamedTuple
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, RAW, Home
from ..storage.decision import APPROVE, ARRIVED, MOVE, REJECT, RETIRE, Decision
from ..storage.entry import Entry, plain
from .grouping import Group
from .lesson import APPROVED, MOVED, REJECTED, RETIRED, SUPERSEDED, UNREVIEWED, UNSETTLED

_STATE_AFTER = {REJECT: REJECTED, RETIRE: RETIRED}


class Status(NamedTuple):
    state: str
    lines: list[Entry]  # the approved lines and the standing verdicts that gave it the state
    verdicts: list[Decision]
    disagreement: str = ""


def status_of(group: Group, undone: set[str], home: Home) -> Status:
    """The state of one lesson, by the table above."""
    lines, verdicts = _records_that_count(group, home)
    if _has_moved_away(group, undone):
        return Status(MOVED, lines, verdicts)
    if disagreement := _disagreement(lines, verdicts):
        return Status(UNSETTLED, lines, verdicts, disagreement)
    if lines:
        return Status(APPROVED, lines, verdicts)
    if verdicts:
        return Status(_STATE_AFTER[verdicts[-1].action], lines, verdicts)
    if any(entry.tagged_superseded for entry in group.entries):
        return Status(SUPERSEDED, lines, verdicts)
    return Status(UNREVIEWED, lines, verdicts)


def _disagreement(lines: list[Entry], verdicts: list[Decision]) -> str:
    """What disagrees, in a sentence, or nothing if the records agree."""
    approvals = [verdict for verdict in verdicts if verdict.action == APPROVE]
    against = [verdict for verdict in verdicts if verdict.action != APPROVE]
    if approvals and against:
        return f"it was {_done(approvals[-1])} and {_done(against[-1])}, as on two branches"
    if lines and against:
        return f"it was {_done(against[-1])}, but has a line in {CONSOLIDATED}"
    if approvals and not lines:
        return f"it was {_done(approvals[-1])}, but has no line in {CONSOLIDATED}"
    wordings = {plain(line.words): line.words for line in lines}
    if len(wordings) > 1:
        quoted = " and ".join(f'"{words}"' for words in wordings.values())
        return f"it has {len(wordings)} lines in {CONSOLIDATED}, in different words: {quoted}"
    return ""


def _done(verdict: Decision) -> str:
    return f"{_STATE_AFTER.get(verdict.action, APPROVED)} on {verdict.date}"


def _records_that_count(group: Group, home: Home) -> tuple[list[Entry], list[Decision]]:
    """The lesson's approved lines and standing verdicts.

    What a publisher ships with a skill cannot be edited, so the user's own records outrank it.
    A verdict that only keeps a shipped line approved has no line of its own, and leans on that.
    """
    lines = [
        entry
        for entry in group.entries
        if entry.role == CONSOLIDATED and not entry.tagged_superseded
    ]
    own_lines = [line for line in lines if not home.is_shipped(line.file)]
    own_verdicts = [verdict for verdict in group.standing if not verdict.is_shipped]
    if not own_lines and not own_verdicts:
        return lines, group.standing
    only_keeps = all(verdict.action == APPROVE and not verdict.added for verdict in own_verdicts)
    if only_keeps and not own_lines:
        return lines, own_verdicts
    return own_lines, own_verdicts


def _has_moved_away(group: Group, undone: set[str]) -> bool:
    """Tell whether the last move took all of it. A sighting since then is this home's own."""
    moves = [
        decision
        for decision in group.decisions
        if decision.action == MOVE and decision.id not in undone
    ]
    if moves and any(not verdict.is_shipped for verdict in group.standing):
        moves = [move for move in moves if not move.is_shipped]
    if not moves or moves[-1].kind == ARRIVED:
        return False
    taken = set(moves[-1].entries)
    sightings = (entry for entry in group.entries if entry.role in (RAW, ARCHIVE, LOCAL))
    return not any(taken.isdisjoint(entry.keys) for entry in sightings)
