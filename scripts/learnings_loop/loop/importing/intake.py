"""Decide what an import adds to a home, and to which file. Nothing is written here."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...base import git
from ...base.errors import LoopError, Refusal
from ...base.text import squeezed
from ...model.lesson import Lessons
from ...skills.home import ARCHIVE, RAW
from ...storage.changes import Changes
from ...storage.editing import as_text
from ...storage.entry import Entry, plain
from ...storage.lesson_file import parse
from ...storage.memory import RAW_WARNING
from .. import tidy
from . import vocabulary, wording
from .conversion import convert
from .sources import Found, Reader

MAX_LESSONS = 20_000
RAW_FILL = 120  # when not everything fits, so that agents can still append
Plan = tuple[Changes, list["Arrival"], list[Found]]  # also what it adds, and what it skips


class Arrival(NamedTuple):
    entry: Entry  # once planned, with the file and line that it will have
    lines: Sequence[str]
    source: Found
    dated_by: str  # "text", "git" or "today"


def plan(lessons: Lessons, reader: Reader, texts: dict[Path, str]) -> Plan:
    memory, changes = lessons.memory, Changes(lessons.memory)
    ours = {file.path.resolve(): file for file in memory.files if changes.is_ours(file)}
    own = ours.get(memory.home.file(RAW).resolve())
    found, converted = list[Found](), None
    for path, text in texts.items():
        if path.resolve() not in ours:
            found += islice(reader.read(path, text), MAX_LESSONS + 1)
        elif own and ours[path.resolve()] is own:
            unread, (converted, renamed) = convert(own, lessons, reader)
            memory.files[memory.files.index(own)] = converted
            found += unread
        else:
            raise Refusal(f"{path}: this home has it already; only its {RAW} can be converted")
        if len(found) > MAX_LESSONS:
            raise LoopError(f"{path}: one import takes at most {MAX_LESSONS:,} lessons")
    new, skipped = _sifted(_dated(found, reader), lessons)
    arrivals = _housed(new, changes)
    if own and converted and converted.document.text != own.document.text:
        by_line = {source.line: entry for entry, _, source, _ in new if source.file == own.path}
        renamed += [(old, by_line[old.line]) for old in own.entries if old.line in by_line]
        changes.decisions += tidy.renames(renamed, reader.today)
        changes.contents[own.path] = changes.results.get(RAW, converted).document.text.encode()
    return changes, arrivals, skipped + [place for place in found if place.reason]


def _dated(found: list[Found], reader: Reader) -> Iterator[Arrival]:
    """Each lesson as an entry, with the date of its text, or else of its commit, or else today."""
    committed = cache(git.line_dates)
    for source in (place for place in found if not place.reason):
        draft = source.drafts[0]
        blamed = None if draft.day else committed(source.file).get(source.line)
        lines = wording.bullet(draft, draft.day or min(blamed or reader.today, reader.today))
        entries = parse(source.file, as_text((draft.section or reader.section,), lines)).entries
        if len(entries) != 1:
            raise Refusal(f"{source.file}:{source.line}: this would not read back; reword it")
        fallback = "git" if blamed else "today"
        yield Arrival(entries[0], lines, source, "text" if draft.day else fallback)


def _sifted(read: Iterator[Arrival], lessons: Lessons) -> tuple[list[Arrival], list[Found]]:
    """The lessons whose words the home has never had, on any day, and the others as skipped."""
    entries = lessons.memory.entries() + lessons.memory.kept
    known = {plain(text): entry for entry in entries for text in _stored_texts(entry)}
    new: dict[object, Arrival] = {}
    skipped = []
    for arrival in read:
        entry, source = arrival.entry, arrival.source
        bare, _, topic = entry.text.partition(f" {wording.UNDER}")
        texts = [entry.text, bare, f"{topic}: {bare}"]
        texts += [squeezed(*draft.lines) for draft in source.drafts]
        same = [known[text] for text in map(plain, texts) if text in known]
        if lessons.forgotten.has_entry(entry) or any(map(lessons.is_forgotten, texts)):
            skipped.append(source._replace(reason="a person erased it with `review --forget`"))
        elif any(map(lessons.was_moved, texts)):
            skipped.append(source._replace(reason="a person moved it to another home"))
        elif same:
            lesson = lessons.by_key.get(same[0].key, same[0])
            skipped.append(source._replace(reason=f"already there, as {lesson.id}"))
        elif (entry.date, plain(entry.text)) in new:
            skipped.append(source._replace(reason="a repeat of a lesson above"))
        else:
            new[entry.date, plain(entry.text)] = arrival
    return list(new.values()), skipped


def _stored_texts(entry: Entry) -> list[str]:
    """The texts that `entry` stands for. 0.2.0 stored an index's line and its note as one."""
    texts = [entry.words] if vocabulary.reverses(entry.heading) else [entry.words, entry.text]
    joined, label, file_name = entry.text.rpartition(" - Note: ")
    pieces = joined.split(" - ") if ".md" in file_name else []
    for at in range(1, min(len(pieces), 3) + 1):  # the line may have dashes of its own
        texts += [" - ".join(pieces[:at]) + label + file_name, " - ".join(pieces[at:])]
    return texts


def _housed(arrivals: list[Arrival], changes: Changes) -> list[Arrival]:
    """The arrivals once added: the newest to the raw file, and the rest to the archive."""
    held = len({entry.identity for entry in changes.memory.entries(RAW) if changes.is_ours(entry)})
    room = len(arrivals) if held + len(arrivals) < RAW_WARNING else max(RAW_FILL - held, 0)
    by_age = sorted((arrival.entry for arrival in arrivals), key=lambda entry: str(entry.date))
    archived = set(by_age[: len(arrivals) - room])
    for entry, lines, *_ in arrivals:
        changes.add(ARCHIVE if entry in archived else RAW, entry.place, lines)
    changes.render()
    stored = {entry.identity: entry for file in changes.results.values() for entry in file.entries}
    return [arrival._replace(entry=stored[arrival.entry.identity]) for arrival in arrivals]
