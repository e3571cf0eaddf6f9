"""Add one lesson to a skill's raw history."""

from __future__ import annotations

import os
from datetime import date

from ..base import dates, files
from ..base.errors import LoopError, Refusal
from ..base.records import NamedTuple
from ..base.text import quoted
from ..model.lesson import LIVE, REJECTED, Lesson, Lessons
from ..model.resolve import resolve
from ..skills.home import ARCHIVE, LOCAL, RAW, Home
from ..storage import marks, sections, wording, writing
from ..storage.changes import Changes
from ..storage.entry import SEEN_AGAIN, Entry, Link, Tags, key_of, plain, render, split_date
from ..storage.marks import Mark
from ..storage.memory import RAW_CAP, read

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
    linked: Entry | None  # the earlier entry that it now has a link to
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


def append(home: Home, request: Request, today: date) -> Appended:
    """Save the entry, unless that day has its text already."""
    _require_home(home, request)
    request, redacted = checked(request, today)
    with writing.exclusive(home, roles=[LOCAL if request.local else RAW]) as [memory]:
        changes = Changes(memory)
        result = _added(changes, request, today)
        writing.write(changes)
    return result._replace(redacted=redacted)


def rehearse(home: Home, request: Request, today: date) -> Appended:
    """What `append` would return or raise, with no lock taken and nothing written."""
    _require_home(home, request)
    request, redacted = checked(request, today)
    return _added(Changes(read(home)), request, today)._replace(redacted=redacted)


def _require_home(home: Home, request: Request) -> None:
    if not request.anywhere or (
        set(os.listdir(home.folder)) - {files.STAGING} and not home.stored()
    ):
        writing.require_skill(home)


def _added(changes: Changes, request: Request, today: date) -> Appended:
    memory = changes.memory
    home = memory.home
    text, day = request.text or "", dates.recent(request.date, today)
    role, link = LOCAL if request.local else RAW, request.link
    for problem in memory.unreadable:
        if problem.file == home.file(role):
            raise LoopError(str(problem))
    lessons = resolve(memory)
    section, target = request.section, None
    if link:
        target = _target(lessons, link, local=request.local)
        link, section = Link(link.kind, lessons.handle(target)), section or target.section
        text = text or _repeat_of(target, lessons.by_key[target.key])
    total = memory.count(role)
    for entry in memory.entries(*([LOCAL] if request.local else [RAW, ARCHIVE])):
        is_same = entry.date == day and plain(entry.words) == plain(text)
        if (
            is_same
            and entry.key in lessons.by_key
            and not (entry.is_wordless and entry.tags.link != link)
        ):
            if link and target and target.key != entry.key and entry.tags.link != link:
                mark = Mark(day, marks.OF_LINK[link.kind], (entry.key, target.key))
                changes.mark(mark, local=request.local)
            return Appended(entry, entry.id, False, target, (), total, lessons)
    if len({e.identity for e in memory.entries(role) if changes.is_ours(e)}) >= RAW_CAP:
        raise AtCap(_at_cap(home, total, local=request.local))
    body = text + str(Tags(link, request.auto))
    if key_of(day, body) in lessons.forgotten:
        raise Refusal("a person erased this very entry with `review --forget`; leave it out")
    changes.add(role, (section or sections.KNOWLEDGE,), [render(day, body)])
    changes.render()
    saved = next(e for e in changes.results[role].entries if e.identity == (day, "", body))
    return Appended(saved, saved.id, True, target, (), total + 1, lessons)


def closest(result: Appended) -> list[tuple[Lesson, str]]:
    """The live lessons closest to a new entry, best first, each with any reason for a conflict."""
    entry, lessons = result.entry, result.lessons
    known = {lessons.by_key.get(one.key) for one in (entry, result.linked) if one}
    faces = [
        lesson.wording
        for lesson in lessons
        if lesson.state in LIVE and lesson not in known
        if not (lesson.is_auto or lesson.is_withheld or lesson.wording.is_wordless)
    ]
    if not faces or entry.is_wordless:
        return []
    from ..matching.similarity import RELATED_SCORE, TELLING_OVERLAP, Index

    index, new = Index([*(face.words for face in faces), entry.text]), len(faces)
    ranking = sorted(((index.score(at, new), at) for at in range(new)), reverse=True)
    return [
        (
            lessons.by_key[faces[at].key],
            _conflict(faces[at], entry) if index.overlap(at, new) >= TELLING_OVERLAP else "",
        )
        for score, at in ranking[:CLOSEST]
        if score >= RELATED_SCORE
    ]


def _conflict(earlier: Entry, later: Entry) -> str:
    from ..matching.verdict import CONFLICT, compare

    verdict = compare(earlier.words, later.text)
    return verdict.reason if verdict.kind == CONFLICT else ""


def _unwrap(text: str, day: date) -> tuple[str, str | None]:
    """Agents take "append one dated bullet" literally, so accept a whole bullet as the text."""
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


def _target(lessons: Lessons, link: Link, *, local: bool) -> Entry:
    target = lessons.entry(link.target)
    if lessons.by_key[target.key].is_local and not local:
        raise Refusal(f"{target.id} is a local note, which other machines lack; add --local")
    return target


def _repeat_of(target: Entry, lesson: Lesson) -> str:
    """The words for a bare confirmation: the lesson's own, where they may be written today."""
    try:
        return SEEN_AGAIN if lesson.state == REJECTED else wording.as_lesson(target.words).text
    except Refusal:
        return SEEN_AGAIN


def _at_cap(home: Home, count: int, *, local: bool) -> str:
    folder = quoted(str(home.folder))
    room = (
        "by deleting old notes from it"
        if local
        else f"with `learnings review {folder}`, then `learnings archive {folder} --apply`"
    )
    return (
        f"{home.file(LOCAL if local else RAW)}: not saved: {count} lessons is the cap of "
        f"{RAW_CAP}. Do not retry. Give the user the lesson; they can free room {room}."
    )
