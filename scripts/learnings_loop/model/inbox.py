"""What awaits a person in each home."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date

from .lesson import UNSETTLED, Lesson, Lessons
from .proposals import KINDS, Proposal


class Inbox:
    def __init__(
        self, lessons: Lessons, proposals: list[Proposal], since: date | None = None
    ) -> None:
        """With `since`, it holds only the proposals about which there is news from that day on."""
        self.lessons, self.home = lessons, lessons.memory.home
        self.proposals = [
            proposal
            for proposal in proposals
            if since is None or any(_has_news(lesson, since) for lesson in proposal.lessons)
        ]
        self._about: dict[Lesson, list[Proposal]] = {}
        for proposal in self.proposals:
            for lesson in proposal.lessons:
                self._about.setdefault(lesson, []).append(proposal)
        awaiting = {lesson for proposal in proposals for lesson in proposal.lessons}
        self.hidden = len(awaiting) - len(self._about)  # how many lessons `since` left out

    def about(self, lesson: Lesson) -> list[Proposal]:
        return self._about.get(lesson, [])

    def items(self) -> Iterator[tuple[Proposal, list[Lesson]]]:
        """Each proposal that has a lesson which no more urgent one has, with those lessons."""
        listed: set[Lesson] = set()
        for proposal in self.proposals:
            if fresh := [lesson for lesson in proposal.lessons if lesson not in listed]:
                listed.update(fresh)
                yield proposal, fresh


def _has_news(lesson: Lesson, since: date) -> bool:
    """Tell whether it is unsettled, or has a sighting, mark or challenge from `since` on."""
    days = [*lesson.days, *(mark.date for mark in lesson.marks)]
    days += [challenge.date for challenge in lesson.challenges]
    return lesson.state == UNSETTLED or any(day >= since for day in days)


def by_urgency(inboxes: Iterable[Inbox]) -> list[tuple[Inbox, Proposal, list[Lesson]]]:
    """The items of a whole library: by kind, and then by home."""
    rows = [(inbox, *item) for inbox in inboxes for item in inbox.items()]
    return sorted(rows, key=lambda row: KINDS.index(row[1].kind))
