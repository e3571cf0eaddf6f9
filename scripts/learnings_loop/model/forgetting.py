"""Carry out `review --forget`: erase a lesson's words from every file, and keep them out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..base.text import quoted
from ..skills.home import REVIEWS
from ..storage.decision import FORGET, MOVE, RENAME
from ..storage.entry import Entry, fingerprint, plain
from ..storage.wording import shown
from .forgotten import find_forgotten
from .lesson import Lesson, Lessons
from .outcome import Outcome

_SEARCHED = 40  # characters of a line, which git looks for


def forget(outcome: Outcome, lesson: Lesson, others: Iterable[Outcome]) -> str:
    """What to tell the person. `others` are the homes that the lesson may have been moved from."""
    erased = _erase(outcome, lesson, lesson.entries)
    for other in others:
        moves = (decision for decision in other.memory.decisions if decision.action == MOVE)
        if any(set(lesson.keys).intersection(move.entries) for move in moves):
            left = (other.lessons.by_key.get(key) for key in lesson.keys)
            entries = [entry for twin in set(left) if twin for entry in twin.entries]
            _erase(other, lesson, [*lesson.entries, *entries])
    for entry in lesson.entries:
        if entry.role != REVIEWS and not entry.is_wordless:
            written = outcome.lines_of(entry)[0].rstrip()  # it may wrap, or be spaced oddly
            outcome.erased_texts += [entry.text[:_SEARCHED], written[-_SEARCHED:]]
    outcome.erased_texts.append(lesson.wording.text[:_SEARCHED])

    said = [f"forgot {lesson.id}: its words are gone from every learnings file"]
    for path in dict.fromkeys(entry.file for entry in erased if not outcome.is_ours(entry)):
        said.append(f"except {path}, which came with the skill; they are hidden there")
        if not outcome.home.is_plugin:
            said.append(f"`learnings tidy {quoted(outcome.home.argument)} --apply` erases them")
    for other_lesson in outcome.lessons:
        has_words = plain(lesson.wording.text) in plain(other_lesson.words)
        if has_words and other_lesson.wording not in erased:
            said.append(f"{other_lesson.id} is another lesson, and has the same words in it")
    return "\n  ".join(said)


def _erase(outcome: Outcome, lesson: Lesson, entries: Sequence[Entry]) -> list[Entry]:
    """Record that `entries` are forgotten, and remove and return all that this takes with it."""
    keys, words = traces(outcome.lessons, entries)
    renames = (decision for decision in lesson.decisions if decision.action == RENAME)
    keys |= {lesson.id, *(key for rename in renames for key in rename.entries)}
    outcome.record(FORGET, keys, words=tuple(sorted(words)))
    memory = outcome.memory
    stored = memory.entries() + memory.kept
    forgotten = find_forgotten(memory.decisions + outcome.decisions, stored)
    erased = list(filter(forgotten.has_entry, memory.entries()))
    outcome.remove(erased)
    outcome.drop_copies(forgotten)
    return erased


def traces(lessons: Lessons, entries: Sequence[Entry]) -> tuple[set[str], set[str]]:
    """The keys and fingerprints by which `entries` are known, less any that others have too."""
    keys = {key for entry in entries for key in entry.keys}
    words = {
        fingerprint(text)
        for entry in entries
        if not entry.is_wordless
        for text in {entry.text, entry.words, shown(entry.words)}
    }
    leaving = {entry.key for entry in entries}
    for staying in (entry for lesson in lessons for entry in lesson.entries):
        if staying.key not in leaving:
            keys.difference_update(staying.keys)
            words.discard(fingerprint(staying.text))
    return keys, words
