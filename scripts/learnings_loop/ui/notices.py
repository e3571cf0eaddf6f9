"""What an owner should hear about, in both `review` and `audit`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from ..base.text import count
from ..instincts import store
from ..loop import briefing
from ..model.lesson import Lessons
from ..skills import discovery
from ..storage import outbox_search
from ..storage.wording import shown

_MOST_SAVES = 5


def notices(per_home: Sequence[Lessons], today: date, paths: Sequence[str]) -> list[str]:
    """One line for each thing that needs a person, and is not in the inbox. `paths` are PATHs."""
    lines = [
        f"{lessons.memory.home.name}: the hook has no room for "
        f"{count(len(left_out), 'approved lesson')}, which only `recall` gives; retire some"
        for lessons in per_home
        if (left_out := briefing.left_out(lessons))
    ]
    if ready := store.ready(today):
        names = ", ".join(shown(instinct.id) for instinct in ready)
        lines.append(
            f"{count(len(ready), 'instinct')} confident enough to consider: {names}; "
            "`learnings instinct promote ID` approves one as a lesson"
        )
    starts = [Path.cwd(), *map(discovery.resolve, paths)]
    if outbox_search.queue().is_dir() or outbox_search.in_workspaces(*starts):
        lines += _waiting_saves(paths)
    return lines


def _waiting_saves(paths: Sequence[str]) -> Iterator[str]:
    from ..loop import filing  # it brings in every writer, which an audit does not need
    from . import saves

    if waiting := filing.waiting_for(paths):
        yield (
            f"{count(len(waiting), 'save')} waiting in the outbox; `learnings candidates` lists "
            "them, and `learnings tidy PATH --apply` files them"
        )
        shared = [record for record in waiting if record.save and not record.save.local]
        yield from (f"waiting: {saves.line(record)}" for record in shared[:_MOST_SAVES])
