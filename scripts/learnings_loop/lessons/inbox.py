"""What awaits a person in each skill."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date

from .lesson import LIVE, Lesson, Lessons
from .memory import Memory
from .model import resolve
from .proposals import KINDS, Proposal, propose


class Inbox:
    def __init__(self, lessons: Lessons, proposals: list[Proposal]) -> None:
        self.lessons, self.proposals, self.skill = lessons, proposals, lessons.memory.skill
        self._about: dict[Lesson, list[Proposal]] = {}
        for proposal in proposals:
            for lesson in proposal.lessons:
                self._about.setdefault(lesson, []).append(proposal)

    def about(self, lesson: Lesson) -> list[Proposal]:
        return self._about.get(lesson, [])

    def items(self) -> Iterator[tuple[Proposal, list[Lesson]]]:
        """Each proposal that has a lesson which no more urgent one has, with those lessons."""
        listed: set[Lesson] = set()
        for proposal in self.proposals:
            if fresh := [lesson for lesson in proposal.lessons if lesson not in listed]:
                listed.update(fresh)
                yield proposal, fresh


def gather(memories: Iterable[Memory], today: date) -> list[Inbox]:
    """The one step that asks git, and it asks for all skills at once."""
    from .stale import gone

    every = [resolve(memory) for memory in memories]
    live = [
        [one for one in lessons if one.state in LIVE and not (one.is_local or one.is_archived)]
        for lessons in every
    ]
    folders = [lessons.memory.skill.folder for lessons in every]
    lost = gone({f: [one.face.words for one in found] for f, found in zip(folders, live)})
    inboxes = []
    for lessons, folder, found in zip(every, folders, live):
        stale = {}
        for lesson in found:
            if path := lost.get((folder, lesson.face.words)):
                fate = f"renamed to {path.renamed_to}" if path.renamed_to else "removed"
                stale[lesson] = f"it cites {path.path}, which commit {path.commit} {fate}"
        inboxes.append(Inbox(lessons, propose(lessons, today, stale)))
    return inboxes


def by_urgency(inboxes: Iterable[Inbox]) -> list[tuple[Inbox, Proposal, list[Lesson]]]:
    """The items of a whole library: by kind, and then by skill."""
    rows = [(inbox, *item) for inbox in inboxes for item in inbox.items()]
    return sorted(rows, key=lambda row: KINDS.index(row[1].kind))
