"""Take decisions back. An undo is itself a decision, so it merges like one."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.errors import Refusal
from ..skills.home import CONSOLIDATED
from ..storage import sections
from ..storage.decision import APPROVE, ARRIVED, DISMISS, FORGET, MOVE, UNDO, VERDICTS, Decision
from ..storage.entry import is_id
from ..storage.lesson_file import parse
from . import moving
from .decide import Decided, finished, rulings_for
from .lesson import Lesson, Lessons, unknown
from .verdicts import Ruling


def last_call(
    every: Sequence[Lessons], ref: str | None, call: int | None = None
) -> list[tuple[Lessons, Decision]]:
    """The decisions of the last command, or of `call`; or, given an id, the last on that lesson."""
    if ref and not is_id(ref):
        raise Refusal(unknown(ref, ""))
    found = [
        (lessons, decision)
        for lessons in every
        for decision in (_decisions_on(lessons, ref) if ref else lessons.decisions)
        if decision.action in (*VERDICTS, DISMISS, MOVE, FORGET) and call in (None, decision.call)
    ]
    if not found:
        raise Refusal(f"there is no decision{f' on {ref}' if ref else ''} to undo")
    if ref and len({lessons for lessons, d in found if d.action != MOVE}) > 1:
        if not any(decision.action == MOVE for _, decision in found):
            raise Refusal(f"{ref} is in several skills; name one")
    latest = max(decision.call for _, decision in found)
    last = [(lessons, decision) for lessons, decision in found if decision.call == latest]
    if any(decision.action == FORGET for _, decision in last):
        raise Refusal("the last decision was --forget, which cannot be undone; name an earlier ID")
    for lessons, decision in last if call else ():
        if any(decision.id in other.replaces for other in lessons.decisions):
            raise Refusal("someone has decided on that lesson since")
    return last


def _decisions_on(lessons: Lessons, ref: str) -> list[Decision]:
    refs = {ref}
    if lessons.meanings(ref):
        refs |= {one for entry in lessons.find(ref).entries for one in (entry.key, entry.id)}
    return [
        decision
        for decision in lessons.decisions
        for named in [(*decision.entries, *decision.about)]
        if not refs.isdisjoint(named)
        or ref in decision.answers
        or any(k.startswith(ref) for k in named)
    ]


def undo(
    every: Sequence[Lessons], last: Sequence[tuple[Lessons, Decision]], today: date, now: int
) -> Decided:
    """`every` includes the other skill of any move."""
    rulings = rulings_for(every, today, now)
    said = []
    going = {decision.id for _, decision in last}
    moves = set()
    for lessons, decision in last:
        home = lessons.memory.home
        if decision.action != MOVE:
            _take_back(rulings[home], decision, going)
        elif decision.entries in moves:
            continue
        else:
            moves.add(decision.entries)
            other = moving.partner(home, decision)
            there = next(r for s, r in rulings.items() if s.folder.samefile(other.folder))
            pair = (rulings[home], there)
            _move_back(*(pair if decision.kind == ARRIVED else pair[::-1]), decision)
        found = [one for each in every for one in _lessons_of(each, decision)][:1]
        what = (found[0].sightings or [found[0].wording])[0].id if found else "of an erased lesson"
        said.append((home, f"undid {decision.action} {what}, of {decision.date}"))
    return finished(rulings.values(), said)


def _lessons_of(lessons: Lessons, decision: Decision) -> list[Lesson]:
    entries = filter(None, map(lessons.stored, decision.entries))
    return list(dict.fromkeys(lessons.by_key[entry.key] for entry in entries))


def _take_back(ruling: Ruling, decision: Decision, going: set[str]) -> None:
    """The line that it wrote leaves the consolidated file, and those that it removed return."""
    lessons = _lessons_of(ruling.lessons, decision)
    entries = [entry for lesson in lessons for entry in lesson.entries]
    path = ruling.memory.home.file(CONSOLIDATED)
    restored = [parse(path, text) for text in decision.removed]
    keys = {entry.key for file in restored for entry in file.entries}
    others = [d for one in lessons for d in one.standing if d.id not in going]
    wrote = decision.action == APPROVE and (decision.added or decision.version == 1)
    line = ruling.lessons.stored(decision.lesson) if wrote else None
    is_shared = any(other.lesson == decision.lesson for other in others)
    own = [e for e in entries if line and e.key == line.key and (e.key in keys or not is_shared)]
    staying = {e.key for e in entries if e.role == CONSOLIDATED and e not in own}
    section = next((entry.section for entry in entries if entry.section), sections.KNOWLEDGE)
    for file in restored:
        for entry in file.entries:
            if entry.key not in staying:
                lines = file.lines_of(entry.line - 1, entry.end)
                ruling.add(CONSOLIDATED, entry.place or (section,), lines)
    ruling.record(UNDO, decision.entries, replaces=(decision.id,), removed=ruling.take_out(own))


def _move_back(holder: Ruling, origin: Ruling, decision: Decision) -> None:
    lessons = _lessons_of(holder.lessons, decision)
    if not lessons:
        raise Refusal(f"the lesson is no longer in {holder.memory.home.name}; undo that first")
    for lesson in lessons:
        moving.carry(holder, origin, lesson, decision)
    for ruling in (holder, origin):
        twins = (d for d in ruling.lessons.decisions if d.action == MOVE)
        ids = tuple(d.id for d in twins if (d.call, d.entries) == (decision.call, decision.entries))
        ruling.record(UNDO, decision.entries, kind=MOVE, replaces=ids)
