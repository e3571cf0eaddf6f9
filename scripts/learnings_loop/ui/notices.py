"""What an owner should hear about, in both `review` and `audit`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.text import count
from ..instincts import store
from ..loop import briefing, filing
from ..model.lesson import Lessons
from ..storage.wording import shown
from . import saves

_MOST_SAVES = 5


def notices(every: Sequence[Lessons], today: date, paths: Sequence[str]) -> list[str]:
    """One line for each thing that needs a person, and is not in the inbox. `paths` are PATHs."""
    lines = [
        f"{lessons.memory.home.name}: the hook has no room for "
        f"{count(len(left_out), 'approved lesson')}, which only `recall` gives; retire some"
        for lessons in every
        if (left_out := briefing.left_out(lessons))
    ]
    if ready := store.ready(today):
        names = ", ".join(shown(instinct.id) for instinct in ready)
        lines.append(
            f"{count(len(ready), 'instinct')} confident enough to consider: {names}; "
            "`learnings instinct promote ID` approves one as a lesson"
        )
    if waiting := filing.waiting_for(paths):
        lines.append(
            f"{count(len(waiting), 'save')} waiting in the outbox; `learnings candidates` lists "
            "them, and `learnings tidy PATH --apply` files them"
        )
        shared = [record for record in waiting if record.save and not record.save.local]
        lines += [f"waiting: {saves.line(record)}" for record in shared[:_MOST_SAVES]]
    return lines
