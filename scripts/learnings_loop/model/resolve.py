"""From what a home has stored to its lessons. Every verb asks `resolve`, and none works it out."""

from __future__ import annotations

from collections import Counter

from ..skills.home import ARCHIVE, LOCAL, RAW, REVIEWS
from ..storage.decision import APPROVE, DAMAGED, UNDO, Decision
from ..storage.entry import ID_LENGTH, Entry
from ..storage.memory import Memory, role_of
from .evidence import with_evidence
from .forgotten import find_forgotten, lines_in
from .grouping import Group, group
from .ids import Ids
from .lesson import UNREVIEWED, UNSETTLED, Lesson, Lessons, age_of
from .state import Status, status_of


def resolve(memory: Memory) -> Lessons:
    decisions = _each_once(memory.decisions)
    undone = {name for undo in decisions if undo.action == UNDO for name in undo.replaces}
    counted = [decision for decision in decisions if decision.id not in undone]

    stored = memory.entries() + memory.kept  # `kept` are the decisions' copies of former lines
    forgotten = find_forgotten(decisions, stored)
    entries = sorted((entry for entry in stored if not forgotten.has_entry(entry)), key=age_of)
    ids = Ids(entries, decisions)

    # Without the decisions, any unreviewed lesson may be one that was rejected.
    are_decisions_lost = any(role_of(lost.file.name) == REVIEWS for lost in memory.unreadable)
    lessons = [
        _lesson(found, status_of(found, undone, memory.home), are_decisions_lost)
        for found in group(entries, decisions, undone, ids)
    ]
    lessons = with_evidence(_with_distinct_ids(lessons), memory.marks, counted, ids)
    return Lessons(memory, lessons, counted, ids, forgotten)


def _each_once(decisions: list[Decision]) -> list[Decision]:
    """The decisions, oldest first. Of the copies that a merge or a move left, the fullest stays."""

    def order(decision: Decision) -> tuple[object, ...]:
        return decision.call, decision.id, not decision.is_shipped, decision.added, decision.removed

    return list({decision.id: decision for decision in sorted(decisions, key=order)}.values())


def _lesson(found: Group, status: Status, are_decisions_lost: bool) -> Lesson:
    """The lesson, as yet without its evidence."""
    # One machine's notes are no evidence for a lesson that everyone shares, nor do they name it.
    shared = [entry for entry in found.entries if entry.role != LOCAL]
    sightings = [entry for entry in shared if entry.role in (RAW, ARCHIVE)]
    sightings = sightings or [entry for entry in found.entries if entry.role == LOCAL]
    key = _first(shared or found.entries).key
    is_damaged = any(decision.action == DAMAGED for decision in found.decisions)
    return Lesson(
        key=key,
        id=key[:ID_LENGTH],
        state=status.state,
        wording=_wording(found.entries, status),
        entries=tuple(found.entries),
        sightings=tuple(sightings),
        new_sightings=tuple(entry for entry in sightings if entry.key not in found.judged),
        lines=tuple(status.lines),
        verdicts=tuple(status.verdicts),
        decisions=tuple(found.decisions),
        disagreement=status.disagreement,
        is_withheld=status.state == UNREVIEWED and (are_decisions_lost or is_damaged),
    )


def _first(entries: list[Entry]) -> Entry:
    """The entry that gives a lesson its id: the oldest, unless a line's tag has fixed the id."""
    fixed_ids = {entry.id for entry in entries if entry.is_tagged_line}
    return next((entry for entry in entries if entry.id in fixed_ids), entries[0])


def _wording(entries: list[Entry], status: Status) -> Entry:
    """The entry that speaks for a lesson: the approved words, or else the first in its own."""
    if status.lines:
        return status.lines[-1]
    if status.state == UNSETTLED:
        approvals = (verdict for verdict in status.verdicts if verdict.action == APPROVE)
        approved = {line.body for approval in approvals for line in lines_in(approval.added)}
        entries = [entry for entry in entries if entry.body in approved][-1:] or entries
    if len(entries) == 1:
        return entries[0]

    def rank(entry: Entry) -> tuple[bool, ...]:
        return entry.is_wordless, entry.role == LOCAL, entry.tags.auto, entry.role == REVIEWS

    return min(entries, key=rank)


def _with_distinct_ids(lessons: list[Lesson]) -> list[Lesson]:
    """Two lessons that share an id, which is rare, are shown by their whole keys."""
    uses = Counter(short for lesson in lessons for short in {entry.id for entry in lesson.entries})
    return [lesson._replace(id=lesson.key) if uses[lesson.id] > 1 else lesson for lesson in lessons]
