"""Which lessons look like repeats or conflicts. The model's one caller of `matching`."""

from __future__ import annotations

from ..base.records import NamedTuple
from .grouping import Sets
from .lesson import LIVE, REJECTED, RETIRED, UNREVIEWED, Lesson


class Comparison(NamedTuple):
    clusters: list[list[Lesson]]  # every lesson once, with its repeats by link or by wording
    conflicts: list[tuple[Lesson, Lesson, str]]  # by wording alone, with the reason
    related: list[tuple[Lesson, ...]]  # close, but not close enough to be a cluster


def compare(lessons: list[Lesson]) -> Comparison:
    """The repeats, conflicts and related lessons among these."""
    found = Comparison([], [], [])
    sets, keys = Sets(), {lesson.key for lesson in lessons}
    for lesson in lessons:
        opposed = {challenge.other for challenge in lesson.challenges}
        sets.join((lesson.key, *keys.intersection(lesson.same_as) - opposed))
    # Rejected ones take part and are never shown: a correction of one is about no other lesson.
    worded = [
        lesson
        for lesson in lessons
        if lesson.state in (*LIVE, RETIRED, REJECTED) and not lesson.wording.is_wordless
        if not any(verdict.is_question for verdict in lesson.verdicts)
    ]
    if len(worded) > 1:
        _add_by_wording(found, sets, worded)
    clusters: dict[str, list[Lesson]] = {}
    for lesson in lessons:
        clusters.setdefault(sets.root(lesson.key), []).append(lesson)
    return found._replace(clusters=list(clusters.values()))


def _add_by_wording(found: Comparison, sets: Sets, lessons: list[Lesson]) -> None:
    from ..matching.clusters import Wording, match

    position = {lesson.key: index for index, lesson in enumerate(lessons)}
    challenged = {
        (position[lesson.key], position[challenge.other])
        for lesson in lessons
        for challenge in lesson.challenges
        if challenge.other in position
    }
    wordings = [
        Wording(
            lesson.words, frozenset(lesson.days), lesson.state in LIVE and not lesson.is_archived
        )
        for lesson in lessons
    ]
    matches = match(wordings, challenged)
    for same in matches.same:
        sets.join(lessons[index].key for index in same if lessons[index].state != REJECTED)
    for first, second, reason in matches.conflicts:
        are_live = lessons[first].state in LIVE and lessons[second].state in LIVE
        if are_live and (first, second) not in challenged:
            found.conflicts.append((lessons[first], lessons[second], reason))
    for close in matches.related:
        members = tuple(lessons[index] for index in close if lessons[index].state in LIVE)
        is_open = any(lesson.state == UNREVIEWED for lesson in members)
        if is_open and len({sets.root(lesson.key) for lesson in members}) > 1:
            found.related.append(members)
