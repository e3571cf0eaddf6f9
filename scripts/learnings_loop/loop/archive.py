"""Make room: move raw entries that need no more review to the archive, word for word."""

from __future__ import annotations

from datetime import date

from ..base.errors import LoopError
from ..model.lesson import APPROVED, UNREVIEWED, UNSETTLED, Lessons
from ..model.proposals import AGE_OUT, DISPUTED, PROMOTE, RELAPSE, propose
from ..skills.home import ARCHIVE, CONSOLIDATED, RAW
from ..storage import editing
from ..storage.changes import Changes
from ..storage.editing import as_text
from ..storage.entry import Entry
from ..storage.lesson_file import parse
from ..storage.wording import shown_lines
from .folding import folded
from .tidy import renames


def plan(
    lessons: Lessons, today: date, before: date | None = None
) -> tuple[Changes, list[tuple[Entry, str]]]:
    """The changes, and each entry that moves with the reason."""
    memory, changes = lessons.memory, Changes(lessons.memory)
    if memory.damage:  # what was not read could change what is settled
        raise LoopError(str(memory.damage[0]))
    for file in memory.files:
        if file.role in (RAW, CONSOLIDATED) and changes.is_ours(file):
            editing.refuse_if_damaged(file)
    archived = {entry.key for entry in memory.entries(ARCHIVE) if changes.is_ours(entry)}
    reasons = {**_reasons(lessons, today), **dict.fromkeys(archived, "archived already")}
    moving, renamed = [], []
    for entry in memory.entries(RAW):
        why = reasons.get(entry.key)
        if not why and before and entry.date and entry.date < before:
            why = f"before {before}"
        if not why or not changes.is_ours(entry) or entry.key not in lessons.by_key:
            continue
        moving.append((entry, why))
        lines, copy = changes.lines_of(entry), entry
        # A second file must not get a secret, which a merge could then bring back.
        text = as_text(entry.place, lines)
        if (masked := shown_lines(text)) != text:
            [copy] = parse(entry.file, masked).entries or [entry]
            lines = masked.split("\n")[len(entry.place) :]
            renamed.append((entry, copy))
        if copy.key not in archived:
            archived.add(copy.key)
            changes.add(ARCHIVE, copy.place, lines)
    changes.remove(entry for entry, _ in moving)
    changes.decisions += renames(renamed, today)
    changes.contents.update(folded(memory.home))
    return changes, moving


def _reasons(lessons: Lessons, today: date) -> dict[str, str]:
    """Why each entry that needs no more review can go, by its key."""
    proposals = propose(lessons, today)
    aged = {proposal.lessons[0] for proposal in proposals if proposal.kind == AGE_OUT}
    urgent = (proposal for proposal in proposals if proposal.kind in (RELAPSE, DISPUTED, PROMOTE))
    in_review = {lesson for proposal in urgent for lesson in proposal.lessons}
    reasons = {}
    for lesson in lessons:
        if lesson.state not in (UNREVIEWED, UNSETTLED) or lesson in aged:
            why = {APPROVED: "promoted", UNREVIEWED: "aged out"}.get(lesson.state, lesson.state)
            news = {entry.key for entry in lesson.new_sightings} if lesson in in_review else set()
            reasons.update(dict.fromkeys(set(lesson.keys) - news, why))
    return reasons
