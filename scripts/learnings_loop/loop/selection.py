"""Fit lessons into a given room. Each is taken whole or left out, and never shortened."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from ..base.records import NamedTuple
from ..model.lesson import APPROVED, Lesson, Lessons
from ..storage import sections
from ..storage.wording import shown

# When not all fit, the newest lessons keep one part in five, or they could never earn a mark.
PARTS = 5
_MOST_OPPONENTS = 2  # that a disputed lesson brings along


class Item(NamedTuple):
    """A lesson that an agent may see, with all the lessons of its home."""

    lessons: Lessons
    lesson: Lesson

    @property
    def key(self) -> tuple[object, str]:
        """Two homes can hold the same entry, so the home is part of what names it."""
        return self.lessons.memory.home, self.lesson.key

    @property
    def is_approved(self) -> bool:
        return self.lesson.state == APPROVED


def is_off() -> bool:
    """Tell whether this run is to get no lessons, so that it can be compared with one that does."""
    return os.environ.get("LEARNINGS_OFF", "") not in ("", "0")


def visible(per_home: Iterable[Lessons]) -> list[Item]:
    """The lessons of these homes that an agent may see, the best first."""
    items = (Item(lessons, lesson) for lessons in per_home for lesson in lessons)
    return best_first(item for item in items if item.lesson.is_visible)


def opponents(item: Item) -> list[Item]:
    """The visible lessons that it contradicts or claims to replace, or that do so to it."""
    if not item.lesson.challenges:
        return []
    keys = {challenge.other for challenge in item.lesson.challenges}
    others = (Item(item.lessons, item.lessons.by_key[key]) for key in keys)
    return best_first(other for other in others if other.lesson.is_visible)[:_MOST_OPPONENTS]


def best_first(items: Iterable[Item]) -> list[Item]:
    """Approved lessons first, then those with the most evidence, then the last used."""

    def merit(item: Item) -> tuple[object, ...]:
        lesson = item.lesson
        sightings = max(len(lesson.days), lesson.wording.tags.seen, 1)
        evidence = sightings + len(lesson.helped) - len(lesson.wrong)
        is_warning = item.is_approved and lesson.section == sections.MISTAKES
        return item.is_approved, evidence, is_warning, lesson.last_used or date.min, lesson.id

    return sorted(items, key=merit, reverse=True)


def newest_first(items: Iterable[Item]) -> list[Item]:
    """Approved lessons by when a person approved them, and the others by when they were seen."""

    def recency(item: Item) -> tuple[object, ...]:
        lesson = item.lesson
        seen = lesson.last_seen or date.min
        if not item.is_approved:
            return seen, 0, seen, lesson.id
        moment = lesson.verdict.call if lesson.verdict else 0
        return lesson.decided_on or seen, moment, seen, lesson.id

    return sorted(items, key=recency, reverse=True)


def characters(*lines: str) -> int:
    """The room that lines take, with their line ends."""
    return sum(len(line) + 1 for line in lines)


def utf8_bytes(*lines: str) -> int:
    """The same, for a room that is counted in bytes."""
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)


class Selection:
    """The lessons that have been taken so far, and the room that their lines use."""

    def __init__(self, opening: Callable[[Item], str], size: Callable[[str], int]) -> None:
        self._opening, self._size = opening, size
        self._taken: dict[tuple[object, str], str] = {}
        self.used = 0

    def __contains__(self, item: Item) -> bool:
        return item.key in self._taken

    def take(self, items: Iterable[Item], limit: int) -> None:
        """Take each item in turn, unless that would bring `used` past `limit`."""
        for item in items:
            if item in self or self._is_too_long(item, limit - self.used):
                continue
            group = [member for member in _inseparable(item) if member not in self]
            lines = {member.key: self._line(member, shown(member.lesson.words)) for member in group}
            size = sum(map(self._size, lines.values()))
            if self.used + size <= limit:
                self._taken.update(lines)
                self.used += size

    def _is_too_long(self, item: Item, room: int) -> bool:
        """Judge the words as they are stored, since the redactor is slow."""
        words = item.lesson.words
        return len(words) > room or self._size(self._line(item, words)) > room

    def _line(self, item: Item, words: str) -> str:
        return f"{self._opening(item)} {words}"

    def lines(self, items: Sequence[Item]) -> list[str]:
        return [self._taken[item.key] for item in items if item in self]

    def left_out(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if item not in self]


def _inseparable(item: Item) -> list[Item]:
    """One side of a dispute alone would mislead. But an approved lesson waits only for another."""
    others = opponents(item)
    if item.is_approved:
        others = [other for other in others if other.is_approved]
    return [item, *others]


def with_opponents(items: Iterable[Item]) -> list[Item]:
    """The items in their order, each once, and each followed by the other side of its dispute."""
    listed = {member.key: member for item in items for member in (item, *opponents(item))}
    return list(listed.values())
