"""Build the inbox of each home, with what git knows of the paths that lessons cite."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from ..model.inbox import Inbox
from ..model.lesson import LIVE
from ..model.proposals import propose
from ..model.resolve import resolve
from ..storage.memory import Memory


def gather(memories: Iterable[Memory], today: date) -> list[Inbox]:
    """The one step that asks git, and it asks for all skills at once."""
    from .stale import gone

    every = [resolve(memory) for memory in memories]
    live = [
        [one for one in lessons if one.state in LIVE and not (one.is_local or one.is_archived)]
        for lessons in every
    ]
    folders = [lessons.memory.home.folder for lessons in every]
    lost = gone({f: [one.wording.words for one in found] for f, found in zip(folders, live)})
    inboxes = []
    for lessons, folder, found in zip(every, folders, live):
        stale = {}
        for lesson in found:
            if path := lost.get((folder, lesson.wording.words)):
                fate = f"renamed to {path.renamed_to}" if path.renamed_to else "removed"
                stale[lesson] = f"it cites {path.path}, which commit {path.commit} {fate}"
        inboxes.append(Inbox(lessons, propose(lessons, today, stale)))
    return inboxes
