"""Carry out `review --forget`: erase lessons' words from every file, and keep them out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..base.text import quoted
from ..skills.home import REVIEWS
from ..storage.decision import FORGET, MOVE, RENAME
from ..storage.entry import Entry, fingerprint, plain
from ..storage.wording import shown
from .forgotten import find_forgotten
from .lesson import Lesson
from .outcome import Outcome

_SEARCHED = 40  # characters of a line, which git looks for


def forget(outcome: Outcome, lessons: Sequence[Lesson], others: Iterable[Outcome]) -> list[str]:
    """What to tell the person of each lesson. `others` are homes that it may have come from."""
    erased = _erase(outcome, lessons)
    for lesson in lessons:
        outcome.erased_texts += _as_written(outcome, lesson)
    for other in others:
        moves = (decision for decision in other.memory.decisions if decision.action == MOVE)
        moved = {key for move in moves for key in move.entries}
        if passed_through := [lesson for lesson in lessons if moved.intersection(lesson.keys)]:
            _erase(other, passed_through)
            other.erased_texts = outcome.erased_texts
    staying = {
        lesson.id: plain(lesson.words) for lesson in outcome.lessons if lesson.wording not in erased
    }
    return ["\n  ".join(_report(outcome, lesson, staying)) for lesson in lessons]


def _erase(outcome: Outcome, lessons: Sequence[Lesson]) -> set[Entry]:
    """Record that the lessons are forgotten in that home, and return the entries that go."""
    known_here = (outcome.lessons.by_key.get(key) for lesson in lessons for key in lesson.keys)
    going = {*lessons, *filter(None, known_here)}
    entries = [entry for lesson in going for entry in lesson.entries]
    keys = {key for entry in entries for key in entry.keys} | {lesson.id for lesson in going}
    decisions = [decision for lesson in going for decision in lesson.decisions]
    for decision in decisions:
        if decision.action == RENAME:  # a merge may bring an earlier spelling back
            keys.update(decision.entries)
    words = {
        fingerprint(text)
        for entry in entries
        if not entry.is_wordless
        for text in {entry.text, entry.words, shown(entry.words)}
    }
    # Another lesson may have the same text under another heading, and must not go too.
    staying = (lesson for lesson in outcome.lessons if lesson not in going)
    others = [entry for lesson in staying for entry in lesson.entries]
    keys -= {key for entry in others for key in entry.keys}
    words -= {fingerprint(entry.text) for entry in others}
    outcome.record(FORGET, keys, words=tuple(sorted(words)))

    memory = outcome.memory
    own = [decision for decision in memory.decisions if not decision.is_shipped]
    stored = memory.entries() + memory.kept
    forgotten = find_forgotten(own + outcome.decisions, stored)
    outcome.remove(filter(forgotten.has_entry, memory.entries()))
    outcome.drop_copies(forgotten)
    return set(filter(forgotten.has_entry, stored))


def _as_written(outcome: Outcome, lesson: Lesson) -> Iterator[str]:
    """Short pieces of the lesson's lines. A line may wrap, or be spaced oddly."""
    yield lesson.wording.text[:_SEARCHED]
    for entry in lesson.entries:
        if entry.role != REVIEWS and not entry.is_wordless:
            yield entry.text[:_SEARCHED]
            yield outcome.lines_of(entry)[0].rstrip()[-_SEARCHED:]


def _report(outcome: Outcome, lesson: Lesson, staying: dict[str, str]) -> Iterator[str]:
    """That it is forgotten, and each place where some of its words remain."""
    yield f"forgot {lesson.id}: its words are gone from every learnings file"
    in_files = [entry for entry in lesson.entries if entry.role != REVIEWS]
    for path in {entry.file for entry in in_files if not outcome.is_ours(entry)}:
        yield f"except {path}, which came with the skill; they are hidden there"
        if not outcome.home.is_plugin:
            yield f"`learnings tidy {quoted(outcome.home.argument)} --apply` erases them"
    for path in {entry.file for entry in in_files if entry.heading}:
        yield f"except the heading above it in {path}, which you may want to delete"
    words = plain(lesson.wording.text)
    for other_id, other_words in staying.items():
        if words in other_words:
            yield f"{other_id} is another lesson, and has the same words in it"
