"""Decide what an import adds to a home, and to which file. Nothing is written here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...base import git
from ...base.errors import LoopError, Refusal
from ...model.lesson import Lessons
from ...skills.home import ARCHIVE, RAW
from ...storage.changes import Changes
from ...storage.editing import as_text
from ...storage.entry import Entry, plain
from ...storage.lesson_file import parse
from ...storage.memory import RAW_WARNING
from .. import tidy
from . import wording
from .conversion import convert
from .sources import Found, Reader
from .vocabulary import reverses

MAX_LESSONS = 20_000
RAW_FILL = 120  # when not everything fits, so that agents can still append


class Arrival(NamedTuple):
    entry: Entry  # once planned, with the file and line that it will have
    lines: Sequence[str]
    source: Found
    dated_by: str  # "text", "git" or "today"


def plan(
    lessons: Lessons, reader: Reader, texts: dict[Path, str], section: str, today: date
) -> tuple[Changes, list[Arrival], list[Found]]:
    """The changes, what they add, and what is skipped. `section` is where no heading gives one."""
    memory, changes = lessons.memory, Changes(lessons.memory)
    for problem in memory.damage:  # it may hide what the home has, or what a person erased
        raise LoopError(str(problem))
    ours = {file.path.resolve(): file for file in memory.files if changes.is_ours(file)}
    found, own = list[Found](), None
    for path, text in texts.items():
        if not (file := ours.get(path.resolve())):
            found += islice(reader.read(path, text), MAX_LESSONS + 1)
        elif file.path == memory.home.file(RAW):
            others, (after, renamed) = convert(own := file, lessons, reader, section, today)
            memory.files[memory.files.index(own)] = after
            found += others
        else:
            raise Refusal(f"{path}: this home has it already; only its {RAW} can be converted")
        if len(found) > MAX_LESSONS:
            raise LoopError(f"{path}: one import takes at most {MAX_LESSONS:,} lessons")
    arrivals, skipped = _sift(_dated(found, section, today), lessons)
    _house(arrivals, changes)
    if own and after.document.text != own.document.text:
        new = {at.line: entry for entry, _, at, _ in arrivals if at.file == own.path}
        renamed += [(old, new[old.line]) for old in own.entries if old.line in new]
        changes.decisions += tidy.renames(renamed, today)
        changes.contents[own.path] = changes.results.get(RAW, after).document.text.encode()
    stored = {entry.identity: entry for file in changes.results.values() for entry in file.entries}
    arrivals = [arrival._replace(entry=stored[arrival.entry.identity]) for arrival in arrivals]
    return changes, arrivals, skipped + [place for place in found if place.reason]


def _dated(found: list[Found], section: str, today: date) -> Iterator[Arrival]:
    committed = cache(git.line_dates)
    for source in (place for place in found if not place.reason):
        draft = source.drafts[0]
        blamed = None if draft.day else committed(source.file).get(source.line)
        lines = wording.bullet(draft, draft.day or min(blamed or today, today))
        entries = parse(source.file, as_text((draft.section or section,), lines)).entries
        if len(entries) != 1:
            raise Refusal(f"{source.file}:{source.line}: this would not read back; reword it")
        fallback = "git" if blamed else "today"
        yield Arrival(entries[0], lines, source, "text" if draft.day else fallback)


def _sift(read: Iterator[Arrival], lessons: Lessons) -> tuple[list[Arrival], list[Found]]:
    """The lessons whose words the home has never had, on any day, and the others as skipped."""
    entries = lessons.memory.entries() + lessons.memory.kept
    known = {plain(entry.text): entry for entry in entries if not reverses(entry.heading)}
    known |= {plain(entry.words): entry for entry in entries}
    for entry in entries:  # 0.2.0 stored a line of an index and its note as one entry
        joined, label, note = entry.text.rpartition(" - Note: ")
        pieces = joined.split(" - ") if ".md" in note else []
        for at in range(1, min(len(pieces), 3) + 1):
            line, text = " - ".join(pieces[:at]) + label + note, " - ".join(pieces[at:])
            known[plain(line)] = known[plain(text)] = entry
    new: dict[object, Arrival] = {}
    skipped = []
    for arrival in read:
        entry, source = arrival.entry, arrival.source
        bare, _, topic = entry.text.partition(f" {wording.UNDER}")
        texts = [entry.text, bare, f"{topic}: {bare}"]
        texts += [" ".join(" ".join(draft.lines).split()) for draft in source.drafts]
        same = [known[text] for text in map(plain, texts) if text in known]
        if lessons.forgotten.has_entry(entry) or any(map(lessons.is_forgotten, texts)):
            skipped.append(source._replace(reason="a person erased it with `review --forget`"))
        elif any(map(lessons.was_moved, texts)):
            skipped.append(source._replace(reason="a person moved it to another home"))
        elif same:
            lesson = lessons.by_key.get(same[0].key, same[0])
            skipped.append(source._replace(reason=f"already there, as {lesson.id}"))
        elif new.setdefault((entry.date, plain(entry.text)), arrival) is not arrival:
            skipped.append(source._replace(reason="a repeat of a lesson above"))
    return list(new.values()), skipped


def _house(arrivals: list[Arrival], changes: Changes) -> None:
    """The newest go to the raw file, and the rest to the archive."""
    held = len({entry.identity for entry in changes.memory.entries(RAW) if changes.is_ours(entry)})
    room = len(arrivals) if held + len(arrivals) < RAW_WARNING else max(RAW_FILL - held, 0)
    by_age = sorted((arrival.entry for arrival in arrivals), key=lambda entry: str(entry.date))
    archived = set(by_age[: len(arrivals) - room])
    for entry, lines, *_ in arrivals:
        changes.add(ARCHIVE if entry in archived else RAW, entry.place, lines)
    changes.render()
