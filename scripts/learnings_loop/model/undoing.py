"""Take decisions back. An undo is itself a decision, so it merges like one."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base import paths
from ..base.errors import Refusal
from ..skills.home import CONSOLIDATED, REVIEWS
from ..storage import moves, sections
from ..storage.decision import ARRIVED, DISMISS, FORGET, MOVE, UNDO, VERDICTS, Decision
from ..storage.entry import is_id
from ..storage.lesson_file import parse
from . import moving
from .decide import Decided
from .forgotten import lines_in
from .lesson import Lesson, Lessons, unknown
from .outcome import Outcome, outcomes_for

Found = list[tuple[Lessons, Decision]]


def last_call(per_home: Sequence[Lessons], ref: str | None, call: int | None = None) -> Found:
    """The decisions of the last command, or of `call`; or, given an id, the last on that lesson."""
    if ref and not is_id(ref):
        raise Refusal(unknown(ref, ""))
    found = [
        (lessons, decision)
        for lessons in per_home
        for decision in _decisions_on(lessons, ref)
        if decision.action in (*VERDICTS, DISMISS, MOVE, FORGET) and call in (None, decision.call)
        if not decision.is_shipped
    ]
    if not found:
        raise Refusal(f"there is no decision{f' on {ref}' if ref else ''} to undo")
    was_moved = any(decision.action == MOVE for _, decision in found)
    if ref and not was_moved and len({lessons for lessons, _ in found}) > 1:
        raise Refusal(f"{ref} is in several skills; name one")
    latest = max(decision.call for _, decision in found)
    last = [(lessons, decision) for lessons, decision in found if decision.call == latest]
    if any(decision.action == FORGET for _, decision in last):
        raise Refusal("the last decision was --forget, which cannot be undone; name an earlier ID")
    homes = {lessons for lessons, _ in last}
    replaced = {name for home in homes for later in home.decisions for name in later.replaces}
    if call and any(decision.id in replaced for _, decision in last):
        raise Refusal("someone has decided on that lesson since")
    return last


def _decisions_on(lessons: Lessons, ref: str | None) -> list[Decision]:
    """Those that name the lesson or proposal with that id, even if it has left. With none, all."""
    if not ref:
        return lessons.decisions
    lesson = lessons.find(ref) if lessons.matching(ref) else None

    def is_about_it(decision: Decision) -> bool:
        if lesson is None:
            return any(key.startswith(ref) for key in decision.entries + decision.about)
        return decision in lesson.decisions or lesson in map(lessons.of_stored, decision.about)

    return [
        decision
        for decision in lessons.decisions
        if ref in decision.answers or is_about_it(decision)
    ]


def undo(per_home: Sequence[Lessons], last: Found, today: date, now: int) -> Decided:
    """The changes that take `last` back. `per_home` includes the other home of any move."""
    outcomes = outcomes_for(per_home, today, now)
    by_store = {paths.real(home.store): outcome for home, outcome in outcomes.items()}
    going = {decision.id for _, decision in last}
    moved_back = set()  # both homes of a move hold a decision on it
    said = []
    for lessons, decision in last:
        holder = outcome = outcomes[lessons.memory.home]
        if decision.action == MOVE:
            other = by_store[paths.real(moves.partner(outcome.home, decision.to).store)]
            holder, origin = (outcome, other) if decision.kind == ARRIVED else (other, outcome)
            if (origin.home, decision.entries) in moved_back:
                continue
            moved_back.add((origin.home, decision.entries))
            moving.move_back(holder, origin, decision)
        else:
            _take_back(outcome, decision, going)
        found = _lessons_of(holder.lessons, decision)
        what = found[0].id if found else "of a lesson that is not here"
        said.append((outcome.home, f"undid {decision.action} {what}, of {decision.date}"))
    gainers_first = sorted(outcomes.values(), key=lambda outcome: outcome.scrub is not None)
    return Decided(gainers_first, said, [])


def _lessons_of(lessons: Lessons, decision: Decision) -> list[Lesson]:
    found = map(lessons.of_stored, (decision.lesson, *decision.entries))
    return list(dict.fromkeys(filter(None, found)))


def _take_back(outcome: Outcome, decision: Decision, going: set[str]) -> None:
    """The line that it wrote leaves the approved file, and those that it removed return."""
    lessons = _lessons_of(outcome.lessons, decision)
    is_first_approval = decision.added and not (decision.removed or decision.replaces)
    if is_first_approval and not decision.is_question:
        if lessons and not any(lesson.sightings for lesson in lessons):
            raise Refusal(
                f"the raw entry of {lessons[0].id} is gone, so an undo would leave nothing of it; "
                "reject or retire it"
            )
    lines = [line for lesson in lessons for line in lesson.entries if line.role == CONSOLIDATED]
    others = (verdict for lesson in lessons for verdict in lesson.verdicts)
    written_by_others = {
        (line.date, line.text)
        for verdict in others
        if verdict.id not in going
        for line in lines_in(verdict.added)
    }
    # A person may have edited its line since, so that is any line which no other approval wrote.
    own = [line for line in lines if (line.date, line.text) not in written_by_others]
    leaving = own if decision.added else []
    staying = {line.identity for line in lines if line not in leaving}
    section = next(filter(None, (lesson.section for lesson in lessons)), sections.KNOWLEDGE)
    for text in decision.removed:
        copy = parse(outcome.home.file(CONSOLIDATED), text, REVIEWS)
        for line in copy.entries:
            if line.identity not in staying and not outcome.lessons.forgotten.has_entry(line):
                restored = copy.lines_of(line.line - 1, line.end)
                outcome.add(CONSOLIDATED, line.place or (section,), restored)
    removed = outcome.take_out(leaving)
    outcome.record(UNDO, decision.entries, replaces=(decision.id,), removed=removed)
