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
from .lesson import RETIRED, UNREVIEWED, UNSETTLED, Lesson, Lessons, age_of
from .state import Status, status_of


def resolve(memory: Memory) -> Lessons:
    """The home's lessons, each with its state and its evidence."""
    decisions = _each_once(memory.decisions)
    undone = {name for undo in decisions if undo.action == UNDO for name in undo.replaces}
    counted = [decision for decision in decisions if decision.id not in undone]

    stored = memory.entries() + memory.kept  # `kept` are the decisions' copies of former lines
    forgotten = find_forgotten([own for own in decisions if not own.is_shipped], stored)
    entries = sorted((entry for entry in stored if not forgotten.has_entry(entry)), key=age_of)
    # What a publisher erases goes from its own files, and never from the user's.
    withdrawn = find_forgotten([theirs for theirs in decisions if theirs.is_shipped], stored)
    if withdrawn.keys:
        shipped = {entry for entry in entries if memory.home.is_shipped(entry.file)}
        entries = [
            entry for entry in entries if not (entry in shipped and withdrawn.has_entry(entry))
        ]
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
    if len(entries) == 1:
        return entries[0]
    fixed_ids = {entry.id for entry in entries if entry.is_tagged_line}
    own_ids = {entry.id for entry in entries}

    def rank(entry: Entry) -> tuple[bool, bool]:
        # A confirmation comes after what it confirms, even if it is dated earlier.
        link = entry.tags.link
        return entry.id not in fixed_ids, link is not None and link.target[:ID_LENGTH] in own_ids

    return min(entries, key=rank)


def _wording(entries: list[Entry], status: Status) -> Entry:
    """The entry that speaks for a lesson: the approved words, or else the first in its own."""
    if status.lines:
        return status.lines[-1]
    if status.state in (UNSETTLED, RETIRED):  # its verdict has a copy of the line that it had
        copies = (text for verdict in status.verdicts for text in _last_line(verdict))
        approved = {line.body for text in copies for line in lines_in(text)}
        entries = [entry for entry in entries if entry.body in approved][-1:] or entries
    if len(entries) == 1:
        return entries[0]

    def rank(entry: Entry) -> tuple[bool, ...]:
        return entry.is_wordless, entry.role == LOCAL, entry.tags.auto, entry.role == REVIEWS

    return min(entries, key=rank)


def _last_line(verdict: Decision) -> tuple[str, ...]:
    return (verdict.added,) if verdict.action == APPROVE else verdict.removed


def _with_distinct_ids(lessons: list[Lesson]) -> list[Lesson]:
    """Two lessons that share an id, which is rare, are shown by their whole keys."""
    uses = Counter(short for lesson in lessons for short in {entry.id for entry in lesson.entries})
    return [lesson._replace(id=lesson.key) if uses[lesson.id] > 1 else lesson for lesson in lessons]
