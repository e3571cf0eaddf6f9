"""Attach the agents' marks and links to their lessons.

Evidence labels a lesson and leads to proposals. It changes a state in one case only: a later entry
can supersede a lesson that nobody has reviewed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from ..base.records import NamedTuple
from ..skills.home import LOCAL
from ..storage.decision import Decision
from ..storage.entry import Entry
from ..storage.marks import CONFLICT, HELPED, OF_LINK, SAME, SUPERSEDES, WRONG, Mark
from .ids import Ids
from .lesson import (
    APPROVED,
    LIVE,
    REJECTED,
    SUPERSEDED,
    SUPERSEDED_BY,
    UNREVIEWED,
    UNSETTLED,
    Challenge,
    Lesson,
)


class Claim(NamedTuple):
    """A link or a mark on two entries: `source` repeats, contradicts or supersedes `target`."""

    date: date
    kind: str
    token: str  # the mark's name or the linking entry's key, by which a decision answers it
    source: Entry
    target: Entry


def with_evidence(
    lessons: list[Lesson], marks: Collection[Mark], decisions: Sequence[Decision], ids: Ids
) -> list[Lesson]:
    """The same lessons, with their marks, challenges and repeats."""
    entries = (entry for lesson in lessons for entry in lesson.entries)
    questions = [decision for decision in decisions if decision.is_question]
    if not (marks or questions or any(entry.tags.link for entry in entries)):
        return lessons  # as in most homes
    answers = [token for decision in decisions for token in decision.answers]
    answered = {*answers, *ids.stored_keys(answers)}
    lessons = _with_marks(lessons, marks, answered, ids)
    claims = [
        claim
        for claim in _claims(lessons, marks, ids)
        if claim.kind == SAME or claim.token not in answered
    ]
    lessons = _with_superseded(lessons, [claim for claim in claims if claim.kind == SUPERSEDES])
    return _with_claims(lessons, [*claims, *_open_questions(lessons, questions, ids)])


def _by_key(lessons: list[Lesson]) -> dict[str, Lesson]:
    return {entry.key: lesson for lesson in lessons for entry in lesson.entries}


def _with_marks(
    lessons: list[Lesson], marks: Collection[Mark], answered: set[str], ids: Ids
) -> list[Lesson]:
    """The lessons with their marks. A wrong mark counts until a decision has `answered` it."""
    by_stored_key = defaultdict(list)
    for mark in marks:
        for key in mark.keys:
            by_stored_key[key].append(mark)
    by_key = _by_key(lessons)
    marks_on: dict[Lesson, list[Mark]] = defaultdict(list)
    for key, found in by_stored_key.items():
        if entry := ids.likeliest(key):
            marks_on[by_key[entry.key]] += found

    def marked(lesson: Lesson) -> Lesson:
        found = sorted(set(marks_on[lesson]))
        is_open = lesson.state in (*LIVE, UNSETTLED)
        wrong = (mark for mark in found if mark.kind == WRONG and mark.name not in answered)
        return lesson._replace(
            marks=tuple(found),
            helped=frozenset(mark.date for mark in found if mark.kind == HELPED),
            wrong=tuple(wrong) if is_open else (),
        )

    return [marked(lesson) if lesson in marks_on else lesson for lesson in lessons]


def _claims(lessons: list[Lesson], marks: Collection[Mark], ids: Ids) -> list[Claim]:
    """What links and marks say of two different lessons, oldest first."""
    entries = [entry for lesson in lessons for entry in lesson.entries]
    claims = []
    for entry in entries:
        link = entry.tags.link
        if link and (target := ids.likeliest(link.target)):
            day = entry.date or date.min
            claims.append(Claim(day, OF_LINK[link.kind], entry.key, entry, target))
    for mark in marks:
        if len(mark.keys) == 2:
            source, target = map(ids.likeliest, mark.keys)
            if source and target:
                claims.append(Claim(mark.date, mark.kind, mark.name, source, target))
    by_key = _by_key(lessons)
    claims = [claim for claim in claims if by_key[claim.source.key] != by_key[claim.target.key]]
    return sorted(claims, key=lambda claim: (claim.date, claim.kind, claim.token))


def _open_questions(lessons: list[Lesson], questions: list[Decision], ids: Ids) -> Iterator[Claim]:
    """While a question stays approved, its two sides challenge each other."""
    by_key = _by_key(lessons)
    for question in questions:
        asked = (by_key[key] for key in ids.stored_keys(question.entries, question.date))
        sides = {by_key[key]: None for key in ids.stored_keys(question.about, question.date)}
        if len(sides) == 2 and any(lesson.state == APPROVED for lesson in asked):
            first, second = sides
            yield Claim(question.date, CONFLICT, "", first.wording, second.wording)


def _with_superseded(lessons: list[Lesson], claims: list[Claim]) -> list[Lesson]:
    """The lessons, with those that a later entry replaces put out of an agent's sight."""
    by_key = _by_key(lessons)
    # A lesson that challenges an approved one stays, so that a person sees both sides.
    challengers = {
        by_key[claim.source.key] for claim in claims if by_key[claim.target.key].state == APPROVED
    }
    replaced_by: dict[Lesson, Claim] = {}
    for claim in claims:
        old, new = by_key[claim.target.key], by_key[claim.source.key]
        if old.state == UNREVIEWED and old not in challengers and _may_supersede(claim, old, new):
            if claim.source.role != LOCAL or old not in replaced_by:  # a shared claim goes first
                replaced_by[old] = claim

    def is_in_ring(start: Lesson) -> bool:
        passed, lesson = set(), start
        while lesson in replaced_by and lesson not in passed:
            passed.add(lesson)
            lesson = by_key[replaced_by[lesson].source.key]
        return lesson is start

    def hidden(lesson: Lesson) -> Lesson:
        if lesson not in replaced_by or is_in_ring(lesson):  # in a ring, none is the latest
            return lesson
        if replaced_by[lesson].source.role == LOCAL and not lesson.is_local:
            return lesson._replace(is_withheld=True)  # teammates still have it, and review it
        return lesson._replace(state=SUPERSEDED, wrong=())

    return list(map(hidden, lessons))


def _may_supersede(claim: Claim, old: Lesson, new: Lesson) -> bool:
    """Tell whether the claim is an agent's, not turned down, and the last word on `old`."""
    if claim.source.tags.auto or new.state == REJECTED:
        return False
    is_undated = claim.date == date.min
    if not is_undated and claim.target.date and claim.target.date > claim.date:
        return False
    others = (entry for entry in old.sightings if entry.key != claim.target.key)
    was_seen_since = any(entry.date and entry.date >= claim.date for entry in others)
    return not was_seen_since and not any(day > claim.date for day in old.helped)


def _with_claims(lessons: list[Lesson], claims: list[Claim]) -> list[Lesson]:
    """The lessons with those that repeat them, and those that challenge them."""
    by_key = _by_key(lessons)
    repeats: dict[Lesson, dict[Lesson, None]] = defaultdict(dict)
    challenges: dict[Lesson, list[Challenge]] = defaultdict(list)
    for claim in claims:
        source, target = by_key[claim.source.key], by_key[claim.target.key]
        has_prevailed = claim.kind == SUPERSEDES and target.is_withheld
        if claim.kind == SAME:
            repeats[source][target] = repeats[target][source] = None
        elif source.state in LIVE and target.state in LIVE and not has_prevailed:
            reverse = SUPERSEDED_BY if claim.kind == SUPERSEDES else claim.kind
            for lesson, kind, other in ((source, claim.kind, target), (target, reverse, source)):
                challenge = Challenge(kind, other.key, other.id, claim.token, claim.date)
                challenges[lesson].append(challenge)

    def linked(lesson: Lesson) -> Lesson:
        same = repeats[lesson]
        counted = (other for other in same if not other.is_local and other.state != REJECTED)
        return lesson._replace(
            challenges=tuple(challenges[lesson]),
            same_as=tuple(other.key for other in same),
            linked_sightings=tuple(entry for other in counted for entry in other.sightings),
        )

    return [
        linked(lesson) if lesson in repeats or lesson in challenges else lesson
        for lesson in lessons
    ]
