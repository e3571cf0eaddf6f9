"""Record which lessons helped or were wrong, and which repeat or contradict each other."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.errors import LoopError, Refusal
from ..base.records import NamedTuple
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


Wanted = Sequence[tuple[str, Sequence[str]]]  # each kind of mark, with its one or two ids


def mark(home: Home, wanted: Wanted, day: date, *, write: bool = True) -> list[Marked]:
    """Save all the marks, or refuse them all. Without `write`, only say what would happen."""
    writing.require_skill(home)
    with writing.opened(home, write=write, roles=[MARKS]) as memory:
        changes = Changes(memory)
        results = _added(changes, wanted, day)
        if write:
            writing.write(changes)
    return results


def _added(changes: Changes, wanted: Wanted, day: date) -> list[Marked]:
    """Add to `changes` the marks that the day does not have yet."""
    if unreadable := changes.memory.unreadable:
        raise LoopError(str(unreadable[0]))
    lessons = resolve(changes.memory)
    known = {
        (old.kind, frozenset(map(lessons.of_stored, old.keys)))
        for old in changes.memory.marks
        if old.date == day
    }
    asked, results = set(), []
    for kind, ids in wanted:
        named = [lessons.find(ref) for ref in ids]
        about = frozenset(named)
        is_one_lesson = len(about) < len(named)
        if is_one_lesson and (kind != marks.SAME or len(set(ids)) == 1):
            raise Refusal(f"--{kind} takes two lessons, and {' and '.join(ids)} are one")
        asked.add((kind, about))
        is_new = (kind, about) not in known and not is_one_lesson
        results.append(Marked(kind, tuple(lesson.id for lesson in named), is_new))
        if is_new:
            known.add((kind, about))
            new = Mark(day, kind, tuple(sorted(lesson.key for lesson in named)))
            changes.mark(new, local=any(lesson.is_local for lesson in named))
    for kind, about in asked:
        if (_OPPOSITES.get(kind), about) in asked:
            which = " and ".join(sorted(lesson.id for lesson in about))
            raise Refusal(f"{which} cannot be both --{kind} and --{_OPPOSITES[kind]}; pick one")
    return results
