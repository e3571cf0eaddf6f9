"""Build the inbox of each home, with what git knows of the paths that lessons cite."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from ..model.inbox import Inbox
from ..model.lesson import LIVE, Lesson, Lessons
from ..model.proposals import propose
from ..model.resolve import resolve
from ..storage.memory import Memory
from .stale import gone


def gather(memories: Iterable[Memory], today: date, since: date | None = None) -> list[Inbox]:
    """An inbox for each memory. Git is asked once, for all of them."""
    per_home = [resolve(memory) for memory in memories]
    cited = {
        lessons.memory.home.folder: [lesson.words for lesson in _in_use(lessons)]
        for lessons in per_home
    }
    lost = gone(cited)
    inboxes = []
    for lessons in per_home:
        stale = {}
        for lesson in _in_use(lessons):
            if path := lost.get((lessons.memory.home.folder, lesson.words)):
                fate = f"renamed to {path.renamed_to}" if path.renamed_to else "removed"
                stale[lesson] = f"it cites {path.path}, which commit {path.commit} {fate}"
        inboxes.append(Inbox(lessons, propose(lessons, today, stale), since))
    return inboxes


def _in_use(lessons: Lessons) -> list[Lesson]:
    live = (lesson for lesson in lessons if lesson.state in LIVE)
    return [lesson for lesson in live if not lesson.is_local and not lesson.is_archived]
