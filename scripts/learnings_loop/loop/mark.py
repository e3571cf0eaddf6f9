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
from ..storage.memory import read

_OPPOSITES = {marks.HELPED: marks.WRONG, marks.SAME: marks.CONFLICT}


class Marked(NamedTuple):
    kind: str
    ids: tuple[str, ...]
    written: bool  # false if that day had it already


Wanted = Sequence[tuple[str, Sequence[str]]]  # each kind of mark, with its one or two ids


def mark(home: Home, wanted: Wanted, day: date) -> list[Marked]:
    """Save all the marks, or refuse them all."""
    writing.require_skill(home)
    with writing.exclusive(home, roles=[MARKS]) as [memory]:
        changes = Changes(memory)
        results = _added(changes, wanted, day)
        writing.write(changes)
        if changes.contents:
            marks.fold(home.file(MARKS), day)
    return results


def rehearse(home: Home, wanted: Wanted, day: date) -> list[Marked]:
    """What `mark` would return or raise, with no lock taken and nothing written."""
    writing.require_skill(home)
    return _added(Changes(read(home)), wanted, day)


def _added(changes: Changes, wanted: Wanted, day: date) -> list[Marked]:
    memory = changes.memory
    for problem in memory.unreadable:
        raise LoopError(str(problem))
    lessons = resolve(memory)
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
    return results


def _subject(lessons: Lessons, mark: Mark) -> tuple[str, frozenset[Lesson]]:
    entries = filter(None, map(lessons.stored, mark.keys))
    return mark.kind, frozenset(lessons.by_key[entry.key] for entry in entries)
