"""Decide what an import adds to a home, and to which file. Nothing is written here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...base.errors import LoopError, Refusal
from ...model.lesson import REJECTED, Lessons
from ...skills.home import ARCHIVE, RAW
from ...storage.changes import Changes, as_text
from ...storage.entry import Entry, plain
from ...storage.lesson_file import parse
from ...storage.memory import RAW_WARNING
from .. import tidy
from . import dating, vocabulary, wording
from .conversion import Conversion
from .sources import Found, Reader

RAW_FILL = 120  # when not everything fits, so that agents can still append


class Arrival(NamedTuple):
    entry: Entry
    lines: Sequence[str]
    source: Found
    dated_by: str  # "text", "git" or "today"


class Intake(NamedTuple):
    changes: Changes
    arrivals: list[Arrival]  # each entry with the file and line that it will have
    skipped: list[Found]
    converted: bool


def plan(
    lessons: Lessons, reader: Reader, texts: dict[Path, str], section: str, today: date
) -> Intake:
    """`section` is for lessons whose headings choose none."""
    memory, changes = lessons.memory, Changes(lessons.memory)
    for problem in memory.unreadable:
        raise LoopError(str(problem))
    ours = {file.path.resolve(): file for file in memory.files if changes.is_ours(file)}
    found, own = list[Found](), None
    for path, text in texts.items():
        if file := ours.get(path.resolve()):
            own = Conversion(file, lessons, reader)
        found += own.found if own and file else reader.read(path, text)
    read = list(_arrivals(found, own, section, today))
    entries = set(memory.entries() + memory.kept).difference(own.dissolved if own else ())
    known = {plain(entry.words): entry for entry in entries}
    known |= {plain(e.text): e for e in entries if not vocabulary.reverses(e.heading)}
    arrivals: dict[object, Arrival] = {}
    skipped = [place for place in found if place.reason]
    for arrival in read:
        said = (arrival.entry.date, arrival.entry.heading, plain(arrival.entry.body))
        reason = "a repeat of a lesson above" if said in arrivals else ""
        if not arrival.source.was and (reason := _why_not(arrival, lessons, known) or reason):
            skipped.append(arrival.source._replace(reason=reason))
        else:
            arrivals[arrival.entry.identity if arrival.source.was else said] = arrival
    if own:
        after, renamed = own.remainder([line for a in read for line in (*a.entry.place, *a.lines)])
        renamed += [(arrival.source.was, arrival.entry) for arrival in read if arrival.source.was]
        changes.decisions += tidy.renames(renamed, today)
        memory.files[memory.files.index(own.file)] = after
    _house(list(arrivals.values()), changes)
    converted = own is not None and after.document.text != own.file.document.text
    if converted and RAW not in changes.results:
        changes.contents[after.path] = after.document.text.encode()
    stored = {entry.identity: entry for file in changes.results.values() for entry in file.entries}
    shown = (arrival for arrival in arrivals.values() if _may_be_shown(arrival.source.was, lessons))
    placed = [arrival._replace(entry=stored[arrival.entry.identity]) for arrival in shown]
    return Intake(changes, placed, skipped, converted)


def _house(arrivals: list[Arrival], changes: Changes) -> None:
    """The newest go to the raw file, and the rest to the archive."""
    held = len({entry.identity for entry in changes.memory.entries(RAW) if changes.is_ours(entry)})
    room = len(arrivals) if held + len(arrivals) < RAW_WARNING else max(RAW_FILL - held, 0)
    by_age = sorted((arrival.entry for arrival in arrivals), key=lambda entry: str(entry.date))
    archived = set(by_age[: len(arrivals) - room])
    for entry, lines, *_ in arrivals:
        changes.add(ARCHIVE if entry in archived else RAW, entry.place, lines)
    changes.render()


def _arrivals(
    found: list[Found], own: Conversion | None, section: str, today: date
) -> Iterator[Arrival]:
    committed = cache(dating.committed)
    for source in (place for place in found if not place.reason):
        draft = source.drafts[0]
        blamed = None if draft.day else committed(source.file).get(source.line)
        day = draft.day or min(blamed or today, today)
        lines = own.redated(source.was, day) if own and source.was else wording.bullet(draft, day)
        text = as_text((draft.section or section, *draft.subheadings), lines)
        if len(entries := parse(source.file, text).entries) != 1:
            raise Refusal(f"{source.file}:{source.line}: this would not read back; reword it")
        undated_by = "git" if blamed else "today"
        yield Arrival(entries[0], lines, source, "text" if draft.day else undated_by)


def _why_not(arrival: Arrival, lessons: Lessons, known: dict[str, Entry]) -> str:
    """Why the home does not take a lesson: it has or had those words, on whatever day."""
    bare, _, topic = arrival.entry.text.partition(f" {wording.UNDER}")
    texts = [arrival.entry.text, bare, f"{topic}: {bare}"]
    texts += [" ".join(" ".join(draft.lines).split()) for draft in arrival.source.drafts[1:]]
    if lessons.forgotten.has_entry(arrival.entry) or any(map(lessons.is_forgotten, texts)):
        return "a person erased it with `review --forget`"
    same = next((known[plain(text)] for text in texts if plain(text) in known), None)
    return f"already there, as {same.id}" if same else ""


def _may_be_shown(was: Entry | None, lessons: Lessons) -> bool:
    return not was or (was.key in lessons.by_key and lessons.by_key[was.key].state != REJECTED)
