"""Decide what an import adds to a skill, and to which file. Nothing is written here."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ...base.errors import Finding, LoopError, Refusal
from ...model.lesson import REJECTED, Lessons
from ...skills.home import ARCHIVE, RAW
from ...storage import sections
from ...storage.changes import Changes, as_text
from ...storage.editing import Titles
from ...storage.entry import Entry, plain
from ...storage.lesson_file import parse
from ...storage.memory import RAW_WARNING
from ...storage.wording import shown
from .. import tidy
from . import conversion, cues, wording
from .conversion import Conversion
from .sources import Skipped, Sources, expand

RAW_FILL = 120  # when not everything fits, so that agents can still append


class Arrival(NamedTuple):
    entry: Entry
    lines: Sequence[str]
    file: Path  # its source
    line: int
    dated_by: str
    was: Entry | None = None  # in the skill's own file, before it had a date and a section


class Intake(NamedTuple):
    changes: Changes
    arrivals: list[Arrival]  # each entry with the file and line that it will have
    skipped: list[Skipped]
    warnings: list[Finding]
    redacted: list[str]  # the kinds
    converted: bool


def plan(
    lessons: Lessons,
    paths: Sequence[str],
    today: date,
    section: str | None = None,
    unit: str | None = None,
) -> Intake:
    """`section` is for lessons whose headings choose none, and `unit` overrides the guess."""
    memory, changes, sources = lessons.memory, Changes(lessons.memory), Sources(today, unit)
    for problem in memory.unreadable:
        raise LoopError(str(problem))
    named, passed = expand(paths)
    own = _read(named, lessons, sources)
    section = section or sections.KNOWLEDGE
    arrivals = [*_moved(own, sources, section)] if own else []
    arrivals += _new(sources, lessons, section, own.dissolved if own else ())
    converted = False
    if own:
        texts = [as_text(one.entry.place, one.lines) for one in arrivals if one.was]
        texts += [line for one in sources.found for line in (one.draft.first, *one.draft.rest)]
        after, renamed = conversion.remainder(own, "\n".join(texts))
        renamed += [(one.was, one.entry) for one in arrivals if one.was]
        changes.decisions += tidy.renames(renamed, today)
        converted = after.document.text != own.file.document.text
        memory.files[memory.files.index(own.file)] = after
    arrivals = list({one.entry.identity: one for one in arrivals}.values())
    _house(arrivals, changes)
    changes.render()
    if own and converted and RAW not in changes.results:
        changes.contents[own.file.path] = after.document.text.encode()
    stored = {e.identity: e for file in changes.results.values() for e in file.entries}
    arrivals = [
        one._replace(entry=stored[one.entry.identity])
        for one in arrivals
        if not one.was or not (_is_unspoken(one.was, lessons) or (one.was.date and one.was.section))
    ]
    order = {file: at for at, file in enumerate(named)}
    skipped = sorted(_hushed(sources.skipped, lessons), key=lambda one: (order[one.file], one.line))
    return Intake(
        changes, arrivals, passed + skipped, sources.warnings, [*sources.redacted], converted
    )


def _read(named: list[Path], lessons: Lessons, sources: Sources) -> Conversion | None:
    """Read each file. The skill's own learnings.md is taken apart for conversion."""
    memory, own = lessons.memory, None
    for at, path in enumerate(named):
        roles = [role for role, stored in memory.paths if os.path.samefile(stored, path)]
        if not roles:
            sources.add(path)
            continue
        if roles != [RAW]:
            raise Refusal(f"{path}: this skill has it already; only its {RAW} can be converted")
        file = next((f for f in memory.files if f.path == memory.home.file(RAW)), None)
        if file is None or not os.path.samefile(file.path, path):
            sources.add(path)  # it is its publisher's, and an update would undo any change
        elif not own:
            named[at], own = file.path, conversion.take_apart(file, lessons, sources)
    return own


def _entry(place: Titles, lines: Sequence[str], source: Path, line: int) -> Entry:
    entries = parse(source, as_text(place, lines)).entries
    if len(entries) != 1:
        raise Refusal(f"{source}:{line}: this would not read back as one lesson; reword it")
    return entries[0]


def _moved(own: Conversion, sources: Sources, otherwise: str) -> Iterator[Arrival]:
    for was in own.moving:
        day, dated_by = sources.date_of(was.file, was.line, was.date)
        chosen, is_all = cues.section(was.heading)
        is_said = cues.is_generic(was.heading) and not any(map(str.isdigit, was.heading))
        is_said |= is_all and not cues.reverses(was.heading)
        place = (was.section or chosen or otherwise, *[shown(was.heading)] * (not is_said))
        lines = conversion.moved(own, was, day)
        entry = _entry(place, lines, was.file, was.line)
        yield Arrival(entry, lines, was.file, was.line, dated_by, was)


def _new(
    sources: Sources, lessons: Lessons, otherwise: str, leaving: Iterable[Entry]
) -> Iterator[Arrival]:
    """The drafts that the skill does not have yet, in any state and on any day."""
    gone = {(entry.file, entry.line) for entry in leaving}
    known: dict[str, str] = {}
    for entry in lessons.memory.entries() + lessons.memory.kept:
        if (entry.file, entry.line) not in gone:
            texts = [entry.words] if cues.reverses(entry.heading) else [entry.words, entry.text]
            known.update(dict.fromkeys(map(plain, texts), f"already there, as {entry.id}"))
    seen: set[tuple[date, str]] = set()
    for file, unit, draft in sources.found:
        day, dated_by = sources.date_of(file, unit.line, draft.day)
        lines = wording.lines_of(draft, day)
        entry = _entry((draft.section or otherwise,), lines, file, unit.line)
        bare, _, topic = entry.text.partition(f" {wording.UNDER}")
        texts = [entry.text, bare, f"{topic}: {bare}"]
        reason = next(filter(None, (known.get(plain(text)) for text in texts)), "")
        if entry.key in lessons.forgotten or any(map(lessons.is_forgotten, texts)):
            reason = "a person erased it with `review --forget`"
        elif not reason and (day, plain(entry.text)) in seen:
            reason = "a repeat of a lesson above"
        seen.add((day, plain(entry.text)))
        if reason:
            sources.skipped.append(Skipped(file, unit.line, unit.end, reason))
        else:
            yield Arrival(entry, lines, file, unit.line, dated_by)


def _house(arrivals: Sequence[Arrival], changes: Changes) -> None:
    """The newest go to the raw file, and the rest to the archive."""
    held = len({e.identity for e in changes.memory.entries(RAW) if changes.is_ours(e)})
    room = len(arrivals) if held + len(arrivals) < RAW_WARNING else max(RAW_FILL - held, 0)
    by_age = sorted(range(len(arrivals)), key=lambda at: (arrivals[at].entry.date, at))
    archived = set(by_age[: len(arrivals) - room])
    for at, one in enumerate(arrivals):
        changes.add(ARCHIVE if at in archived else RAW, one.entry.place, one.lines)


def _is_unspoken(entry: Entry, lessons: Lessons) -> bool:
    lesson = lessons.by_key.get(entry.key)
    return lesson is None or lesson.state == REJECTED


def _hushed(skipped: Iterable[Skipped], lessons: Lessons) -> Iterator[Skipped]:
    """Skipped text is not quoted if it shares a run of words with a rejected lesson."""
    entries = lessons.memory.entries() + lessons.memory.kept
    runs = {run for e in entries if _is_unspoken(e, lessons) for run in _runs(e.text)}
    for one in skipped:
        yield one if runs.isdisjoint(_runs(one.text[:300])) else one._replace(text="")


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = cues.words(text).split()
    return zip(words, words[1:]) if words[1:] else iter([tuple(words)])
