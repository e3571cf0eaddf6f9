"""What awaits a person in each skill."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .lesson import Lesson, Lessons
from .proposals import KINDS, Proposal


class Inbox:
    def __init__(self, lessons: Lessons, proposals: list[Proposal]) -> None:
        self.lessons, self.proposals, self.home = lessons, proposals, lessons.memory.home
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


def by_urgency(inboxes: Iterable[Inbox]) -> list[tuple[Inbox, Proposal, list[Lesson]]]:
    """The items of a whole library: by kind, and then by skill."""
    rows = [(inbox, *item) for inbox in inboxes for item in inbox.items()]
    return sorted(rows, key=lambda row: KINDS.index(row[1].kind))
