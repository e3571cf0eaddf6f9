"""Put a home's files in today's form, and keep every mark and decision with its lesson."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from ..model.forgotten import lines_in
from ..model.lesson import Lessons
from ..model.verdicts import approved_tags
from ..skills.home import CONSOLIDATED, REVIEWS
from ..storage.canonical import Renamed, tidy, with_tags
from ..storage.changes import Changes
from ..storage.decision import RENAME, Decision
from ..storage.entry import ID_LENGTH, Tags, render
from ..storage.lesson_file import LessonFile
from ..storage.wording import shown_lines
from .folding import folded


def plan(lessons: Lessons, today: date, section: str | None = None) -> Changes:
    """The changes. `section` is where entries under no known section go."""
    memory, changes = lessons.memory, Changes(lessons.memory)
    renamed: Renamed = []
    for file in filter(changes.is_ours, memory.files):
        forgotten = filter(lessons.forgotten.has_entry, file.entries)
        result, new_texts = tidy(file, section, forgotten)
        renamed += new_texts
        if file.role == CONSOLIDATED:
            result = _with_ids(result, lessons, renamed, today)
        if result.document.text != file.document.text:
            changes.contents[file.path] = result.document.text.encode()
    if memory.home.file(REVIEWS).exists():
        changes.scrub = lambda text: shown_lines(lessons.forgotten.without_lines(text))
        for line in memory.kept:
            masked = lines_in(shown_lines(render(line.date, line.body)))
            renamed += [(line, new) for new in masked if new.body != line.body]
    known = {decision.id for decision in memory.decisions}
    needed = _decisions([*_keys_of(renamed), *_older_keys(lessons)], today)
    changes.decisions += [decision for decision in needed if decision.id not in known]
    changes.contents.update(folded(memory.home))
    return changes


def renames(renamed: Renamed, today: date) -> list[Decision]:
    """The decisions that keep marks, links and verdicts with entries whose text has changed."""
    return _decisions(_keys_of(renamed), today)


def _keys_of(renamed: Renamed) -> list[tuple[str, str]]:
    """Each old key, today's or that of 0.2.0, with the new. A line's own id needs no record."""
    return [
        (key, new.key)
        for old, new in renamed
        for key in old.keys[:2]
        if not key.startswith(new.key)
    ]


def _decisions(keys: Iterable[tuple[str, str]], today: date) -> list[Decision]:
    """One for each old and new key. It has no time, so that two branches write the same."""
    return [
        Decision(RENAME, (old,), today, call=1, id=old + new, lesson=new)
        for old, new in dict.fromkeys(keys)
    ]


def _older_keys(lessons: Lessons) -> Iterable[tuple[str, str]]:
    """Each stored key that a formatter or a new heading would orphan, and the entry's own."""
    memory = lessons.memory
    stored = {key for mark in memory.marks for key in mark.keys}
    stored.update(entry.tags.link.target for entry in memory.entries() if entry.tags.link)
    for decision in memory.decisions:
        stored.update(decision.entries, decision.about, decision.answers, [decision.lesson])
    for entry in memory.entries():
        if entry.aliases and entry.key in lessons.by_key:
            older = entry.aliases[0]
            if not stored.isdisjoint((older, older[:ID_LENGTH])) and older != entry.key:
                yield older, entry.key


def _with_ids(file: LessonFile, lessons: Lessons, renamed: Renamed, today: date) -> LessonFile:
    """The approved file with an id on each dated line. Those that gain one join `renamed`."""
    former = {new.key: old.key for old, new in renamed}
    tags = {}
    for line in file.entries:
        lesson = lessons.by_key.get(line.key) or lessons.by_key.get(former.get(line.key, ""))
        if lesson and line.date and not line.tags.id and not line.tagged_superseded:
            evidence = line.tags if line.tags.since else approved_tags([lesson], today)
            tags[line.line] = Tags(seen=evidence.seen, since=evidence.since, id=lesson.id)
    tagged = with_tags(file, tags)
    renamed += [(old, new) for old, new in zip(file.entries, tagged.entries) if old != new]
    return tagged
