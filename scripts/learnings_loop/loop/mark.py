"""Record which lessons helped or were wrong, and which repeat or contradict each other."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.errors import LoopError, Refusal
from ..base.records import NamedTuple
from ..model.lesson import Lesson, Lessons
from ..model.resolve import resolve
from ..skills.home import MARKS, Home
from ..storage import marks, writing
from ..storage.changes import Changes
from ..storage.marks import Mark

_OPPOSITES = {marks.HELPED: marks.WRONG, marks.SAME: marks.CONFLICT}


class Marked(NamedTuple):
    kind: str
    ids: tuple[str, ...]
    written: bool  # false if that day had it already


def mark(home: Home, wanted: Sequence[tuple[str, Sequence[str]]], day: date) -> list[Marked]:
    """Save each (kind, ids), or refuse them all."""
    writing.require_skill(home)
    refs = [ref.lower() for _, ids in wanted for ref in ids]
    with writing.exclusive(home, roles=[MARKS], only=refs) as [memory]:
        for problem in memory.unreadable:
            raise LoopError(str(problem))
        lessons, changes = resolve(memory), Changes(memory)
        known = {_subject(lessons, one) for one in memory.marks if one.date == day}
        asked, results = set(), []
        for kind, ids in wanted:
            entries = [lessons.entry(ref) for ref in ids]
            new = Mark(day, kind, tuple(sorted(entry.key for entry in entries)))
            subject = _subject(lessons, new)
            if len(subject[1]) < len(ids) and (kind != marks.SAME or len(set(new.keys)) == 1):
                raise Refusal(f"--{kind} takes two lessons, and {' and '.join(ids)} are one")
            asked.add(subject)
            results.append(Marked(kind, tuple(entry.id for entry in entries), subject not in known))
            if subject not in known:
                known.add(subject)
                changes.mark(new, local=any(lesson.is_local for lesson in subject[1]))
        for kind, about in asked:
            if (_OPPOSITES.get(kind), about) in asked:
                named = " and ".join(sorted(lesson.wording.id for lesson in about))
                raise Refusal(f"{named} cannot be both --{kind} and --{_OPPOSITES[kind]}; pick one")
        writing.write(changes)
        if changes.contents:
            marks.fold(home.file(MARKS), day)
        return results


def _subject(lessons: Lessons, mark: Mark) -> tuple[str, frozenset[Lesson]]:
    entries = filter(None, map(lessons.stored, mark.keys))
    return mark.kind, frozenset(lessons.by_key[entry.key] for entry in entries)
