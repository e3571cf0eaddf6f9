"""Add one lesson to a home's raw history."""

from __future__ import annotations

import os
from datetime import date

from ..base import dates, files
from ..base.errors import LoopError, Refusal
from ..base.records import NamedTuple
from ..base.text import quoted
from ..model.lesson import MOVED, REJECTED, UNSETTLED, Lesson, Lessons
from ..model.resolve import resolve
from ..skills import clones
from ..skills.home import ARCHIVE, LOCAL, RAW, Home
from ..storage import marks, sections, wording, writing
from ..storage.changes import Changes
from ..storage.editing import SCATTERED
from ..storage.entry import (
    SEEN_AGAIN,
    Entry,
    Link,
    Tags,
    key_of,
    plain,
    render,
    spelling,
    split_date,
)
from ..storage.marks import Mark
from ..storage.memory import RAW_CAP

CLOSEST = 3


class Request(NamedTuple):
    text: str | None
    section: str | None = None
    date: str | None = None
    link: Link | None = None
    local: bool = False
    auto: bool = False
    anywhere: bool = False  # also in a folder that has nothing yet, or only learnings files


class Appended(NamedTuple):
    entry: Entry
    id: str  # of the lesson that the entry belongs to
    written: bool
    linked: Lesson | None  # the earlier lesson that it now has a link to
    redacted: tuple[str, ...]
    total: int  # entries in that file now
    lessons: Lessons  # as they were before


class AtCap(LoopError):
    """The raw file is full."""


def checked(request: Request, today: date) -> tuple[Request, tuple[str, ...]]:
    """The request with its text as it will be stored and its date spelled out; what was redacted.

    This reads no file, and checking its result again changes nothing.
    """
    day = dates.recent(request.date, today)
    if request.text is None:
        return request._replace(date=str(day)), ()
    wording.refuse_spaced_code(request.text)
    text, dated = _unwrap(wording.one_line(request.text), day)
    if dated and request.date is None and not request.auto:  # a model may not date its text
        day = dates.recent(dated, today)
    text, redacted = wording.as_lesson(text)
    return request._replace(text=text, date=str(day)), redacted


def append(home: Home, request: Request, today: date, *, write: bool = True) -> Appended:
    """Save the entry, unless that day has its text. Without `write`, only say what would happen."""
    if not (request.anywhere and _is_bare(home)):
        writing.require_skill(home)
    request, redacted = checked(request, today)
    with writing.opened(home, write=write, roles=[LOCAL if request.local else RAW]) as memory:
        changes = Changes(memory)
        result = _added(changes, request, today)
        if write:
            writing.write(changes)
    return result._replace(redacted=redacted)


def _is_bare(home: Home) -> bool:
    """Tell whether the folder is empty, or has learnings files, with or without a SKILL.md."""
    return set(os.listdir(home.folder)) <= {files.STAGING} or bool(home.stored())


def _added(changes: Changes, request: Request, today: date) -> Appended:
    """Add the entry to `changes`, or only its link if that day has its text already."""
    memory, role = changes.memory, LOCAL if request.local else RAW
    for problem in memory.unreadable:
        if problem.file == memory.home.file(role):
            raise LoopError(str(problem))
    lessons, day = resolve(memory), dates.recent(request.date, today)
    text, section, link, linked = request.text or "", request.section, request.link, None
    if link:
        linked = _linked(lessons, link, local=request.local)
        link, section = Link(link.kind, linked.id), section or linked.section
        text = text or _words_to_repeat(linked)
    body = text + str(Tags(link, request.auto))
    if lessons.is_forgotten(text) or key_of(day, spelling(body)) in lessons.forgotten.keys:
        raise Refusal("a person erased these words with `review --forget`; leave them out")

    total = memory.count(role)
    if entry := _same_entry(lessons, role, day, text, link):
        lesson = lessons.by_key[entry.key]
        if link and linked and linked != lesson and entry.tags.link != link:
            mark = Mark(day, marks.OF_LINK[link.kind], (entry.key, linked.key))
            if mark not in memory.marks:
                changes.mark(mark, local=request.local)
        return Appended(entry, lesson.id, False, linked, (), total, lessons)

    if len({entry.key for entry in memory.entries(role) if changes.is_ours(entry)}) >= RAW_CAP:
        raise AtCap(_at_cap(memory.home, total, local=request.local))
    if clones.is_on_side_branch(memory.home.store):
        changes.raw_order = SCATTERED
    changes.add(role, (section or sections.KNOWLEDGE,), [render(day, body)])
    changes.render()
    saved = (entry for entry in changes.results[role].entries if entry.identity == (day, "", body))
    entry = next(saved)
    return Appended(entry, _lesson_id(lessons, entry), True, linked, (), total + 1, lessons)


def _same_entry(
    lessons: Lessons, role: str, day: date, text: str, link: Link | None
) -> Entry | None:
    """The entry that says this on that day already, if there is one."""
    roles = [LOCAL] if role == LOCAL else [RAW, ARCHIVE]
    for entry in lessons.memory.entries(*roles):
        if entry.date == day and entry.key in lessons.by_key and _says(entry, text):
            if not entry.is_wordless or entry.tags.link == link:
                return entry
    return None


def _says(entry: Entry, text: str) -> bool:
    if plain(entry.text) == plain(text):
        return not entry.is_reversed
    return bool(entry.heading) and plain(entry.words) == plain(text)


def _lesson_id(lessons: Lessons, new: Entry) -> str:
    """The id of the lesson that a new entry belongs to. Most begin one of their own."""
    known = (entry for lesson in lessons for entry in lesson.entries)
    if not (new.is_wordless or lessons.was_moved(new.text)):
        if not any(_says(entry, new.text) for entry in known):
            return new.id
    lesson = resolve(lessons.memory.with_entry(new)).find(new.key)
    if lesson.state == MOVED:
        raise Refusal(f"a person moved {lesson.id} to another home; save it there")
    return lesson.id


def closest(result: Appended) -> list[tuple[Lesson, str]]:
    """The lessons closest to a new entry, best first, each with any reason for a conflict."""
    entry = result.entry
    own = result.lessons.by_key.get(entry.key)
    others = [
        lesson
        for lesson in result.lessons
        if lesson.is_visible and lesson not in (own, result.linked)
    ]
    if not others or entry.is_wordless:
        return []
    from ..matching.similarity import RELATED_SCORE, TELLING_OVERLAP, Index

    index, new = Index([*(lesson.words for lesson in others), entry.text]), len(others)
    ranking = sorted(((index.score(old, new), old) for old in range(new)), reverse=True)
    found = []
    for score, old in ranking[:CLOSEST]:
        if score >= RELATED_SCORE:
            may_conflict = index.overlap(old, new) >= TELLING_OVERLAP
            found.append((others[old], _conflict(others[old], entry) if may_conflict else ""))
    return found


def _conflict(earlier: Lesson, later: Entry) -> str:
    """Why the two contradict each other, or nothing."""
    from ..matching.verdict import CONFLICT, compare

    verdict = compare(earlier.words, later.text)
    return verdict.reason if verdict.kind == CONFLICT else ""


def _unwrap(text: str, day: date) -> tuple[str, str | None]:
    """The words and any date of a text that is a whole bullet, as agents often pass."""
    is_bullet = text[:2] in ("- ", "* ", "+ ")
    rest = text[2:] if is_bullet else text
    if text[:1] in "*+" and rest.partition("] ")[2][:1].islower():  # as in "* [a] is a glob"
        return text, None
    if rest.startswith("[YYYY-MM-DD] ") and (is_bullet or not rest[13:14].islower()):
        return rest.removeprefix("[YYYY-MM-DD]").lstrip(), None
    spelled, words = split_date(rest) if is_bullet or rest[:1] == "[" else (None, text)
    if spelled and is_bullet and (rest[0] in "[*" or rest[len(spelled) :][:2] in (": ", " —")):
        return words, spelled
    if spelled and not is_bullet:
        if spelled != str(day) or words[:1].islower():
            raise Refusal(
                "the text opens with a date in brackets, which could be the lesson's date or "
                "part of its words; pass the date as --date, or reword the start"
            )
        return words, None
    return text, None


def _linked(lessons: Lessons, link: Link, *, local: bool) -> Lesson:
    lesson = lessons.find(link.target)
    if lesson.is_local and not local:
        raise Refusal(f"{lesson.id} is a local note, which other machines lack; add --local")
    return lesson


def _words_to_repeat(lesson: Lesson) -> str:
    """The text of a bare confirmation: that of the lesson's first sighting, if it may be written.

    An approved line's words are never copied, since a person may edit them.
    """
    worded = (entry for entry in lesson.sightings if not entry.is_wordless)
    first = next(worded, None)
    if first is None or lesson.state in (REJECTED, UNSETTLED):
        return SEEN_AGAIN
    try:
        return wording.as_lesson(first.words).text
    except Refusal:
        return SEEN_AGAIN


def _at_cap(home: Home, count: int, *, local: bool) -> str:
    folder = quoted(home.argument)
    room = (
        "by deleting old notes from it"
        if local
        else f"with `learnings review {folder}`, then `learnings archive {folder} --apply`"
    )
    return (
        f"{home.file(LOCAL if local else RAW)}: not saved: {count} lessons is the cap of "
        f"{RAW_CAP}. Do not retry. Tell the user, who can free room {room}."
    )
