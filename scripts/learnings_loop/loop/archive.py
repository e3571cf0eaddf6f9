"""Make room: move raw entries that need no more review to the archive, word for word."""

from __future__ import annotations

from datetime import date

from ..base.errors import LoopError
from ..model.lesson import APPROVED, UNREVIEWED, Lessons
from ..model.proposals import AGE_OUT, DISPUTED, PROMOTE, RELAPSE, propose
from ..skills.home import ARCHIVE, CONSOLIDATED, RAW
from ..storage import editing
from ..storage.changes import Changes, as_text
from ..storage.entry import Entry
from ..storage.lesson_file import parse
from ..storage.wording import shown_lines
from .tidy import renames


def plan(
    lessons: Lessons, today: date, before: date | None = None
) -> tuple[Changes, list[tuple[Entry, str]]]:
    """The changes, and each entry that moves with the reason."""
    memory, changes = lessons.memory, Changes(lessons.memory)
    for problem in memory.problems:  # what was not read could change what is settled
        if problem.code in ("unreadable", "bad-json", "bad-decision"):
            raise LoopError(str(problem))
    for file in memory.files:
        if file.role in (RAW, CONSOLIDATED) and changes.is_ours(file):
            editing.refuse_if_damaged(file)
    reasons = _reasons(lessons, today)
    there = {entry.identity for entry in memory.entries(ARCHIVE) if changes.is_ours(entry)}
    moving, renamed = [], []
    for entry in memory.entries(RAW):
        why = "archived already" if entry.identity in there else reasons.get(entry.key)
        if not why and before and entry.date and entry.date < before:
            why = f"before {before}"
        if why and changes.is_ours(entry) and entry.key in lessons.by_key:
            moving.append((entry, why))
    for entry, _ in moving:
        lines, copy = changes.lines_of(entry), entry
        # A second file must not get a secret, which a merge could then bring back.
        if (masked := shown_lines(text := as_text(entry.place, lines))) != text:
            [copy] = parse(entry.file, masked).entries or [entry]
            lines = masked.split("\n")[len(entry.place) :]
            renamed.append((entry, copy))
        if copy.identity not in there:
            there.add(copy.identity)
            changes.add(ARCHIVE, copy.place, lines)
    changes.remove(entry for entry, _ in moving)
    changes.decisions += renames(renamed, today)
    return changes, moving


def _reasons(lessons: Lessons, today: date) -> dict[str, str]:
    found = propose(lessons, today)
    aged = {proposal.lessons[0] for proposal in found if proposal.kind == AGE_OUT}
    waiting = {one for p in found if p.kind in (RELAPSE, DISPUTED, PROMOTE) for one in p.lessons}
    reasons = {}
    for lesson in lessons:
        if lesson.state != UNREVIEWED or lesson in aged:
            why = {APPROVED: "promoted", UNREVIEWED: "aged out"}.get(lesson.state, lesson.state)
            news = {entry.key for entry in lesson.unseen} if lesson in waiting else set()
            reasons.update(dict.fromkeys(set(lesson.keys) - news, why))
    return reasons
