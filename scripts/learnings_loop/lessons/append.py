"""Add one lesson to a skill's raw history."""

from __future__ import annotations

import os
from datetime import date, timedelta
from typing import NamedTuple

from ..base import dates, files
from ..base.errors import LoopError, Refusal
from ..matching import similarity
from ..skills.skill import LOCAL, MANIFEST, RAW, Skill
from . import editing, sections, wording
from .entry import SEEN_AGAIN, Entry, Link, Marks, identify, render, split_date, split_marks
from .memory import RAW_CAP, Memory, exclusive, is_in

CLOSEST = 3


class Request(NamedTuple):
    text: str | None
    section: str | None = None
    date: str | None = None
    link: Link | None = None
    local: bool = False
    auto: bool = False


class Appended(NamedTuple):
    entry: Entry
    written: bool
    redacted: tuple[str, ...]
    total: int  # lessons in that file now
    memory: Memory  # as it was before


def append(skill: Skill, request: Request, today: date) -> Appended:
    _require_skill(skill)
    text, spelled, link, kinds = "", request.date, request.link, tuple[str, ...]()
    if request.text is not None:
        text, in_text, marks = _unwrap(wording.one_line(request.text))
        if not request.auto:  # a model's text may not date itself or supersede a lesson
            spelled, link = spelled or in_text, link or marks.link
        text, kinds = wording.prepare(text)
    day = _date(spelled, today)
    name = LOCAL if request.local else RAW
    with exclusive(skill) as memory:
        file = memory.writable(name)
        editing.refuse_if_conflicted(file)
        section = request.section
        if link:
            target = _target(memory, link, local=request.local)
            link, section = Link(link.kind, target.id), section or target.section
            text = text or _repeat_of(target)
        body = text + str(Marks(link, request.auto))
        stored = memory.local if request.local else memory.raw
        earlier = stored if request.local else stored + memory.archived
        for entry in earlier:
            if entry.date == day and entry.text == text and link in (None, entry.marks.link):
                return Appended(entry, False, kinds, len(stored), memory)
        if len(file.entries) >= RAW_CAP:
            raise LoopError(_at_cap(skill, len(file.entries), local=request.local))
        title = f"{skill.name}: {'local notes' if request.local else 'lessons'}"
        after = editing.add(file, section or sections.KNOWLEDGE, [render(day, body)], title)
        saved = next((e for e in after.entries if e.id == identify(day, body)), None)
        if saved is None:
            raise Refusal("the text would not read back as it was written; reword its ending")
        files.write(file.path, after.document.text)
        return Appended(saved, True, kinds, len(after.entries), memory)


def closest(memory: Memory, entry: Entry) -> list[tuple[Entry, str]]:
    """The earlier lessons closest to `entry`, best first, each with any reason for a conflict."""
    linked = (entry.id, entry.marks.link.target if entry.marks.link else "")
    # One of each wording, the approved one if there is one.
    earlier = list({e.text: e for e in memory.by_id.values() if e.id not in linked}.values())
    earlier = [e for e in earlier if (e.date, e.text) != (entry.date, entry.text)]
    ranking = similarity.rank(entry.text, [e.text for e in earlier])
    close = [earlier[i] for score, i in ranking[:CLOSEST] if score >= similarity.RELATED_SCORE]
    if not close:
        return []
    from ..matching.verdict import compare  # most appends never pay for loading the guards

    return [(other, compare(other.text, entry.text).reason) for other in close]


def _require_skill(skill: Skill) -> None:
    occupied = set(os.listdir(skill.folder)) - {files.STAGING}
    if occupied and not skill.manifest.exists() and not skill.stored():
        raise Refusal(
            f"{os.path.abspath(skill.folder)}: this is not a skill: it has no {MANIFEST} and "
            "no learnings file. Name the skill's folder."
        )


def _unwrap(text: str) -> tuple[str, str | None, Marks]:
    """Agents take "append one dated bullet" literally, so accept a whole bullet as the text."""
    spelled = None
    while True:
        bare = text[1:].lstrip() if text[:2] in ("- ", "* ", "+ ", "-") else text
        bare = bare.removeprefix("[YYYY-MM-DD]").lstrip()
        if bare[:1] in "[*" or bare[10:12] in (": ", " —"):
            found, bare = split_date(bare)
            spelled = spelled or found
        if bare == text:
            break
        text = bare
    text, marks = split_marks(text)
    return text, spelled, marks


def _date(spelled: str | None, today: date) -> date:
    try:
        day = today if spelled is None else dates.parse(spelled.strip())
    except ValueError as error:
        raise Refusal(str(error)) from error
    if day > today + timedelta(days=1):  # one day's grace for time zones
        raise Refusal(f"invalid date {day}: it is in the future; leave the date out to use today")
    return day


def _target(memory: Memory, link: Link, *, local: bool) -> Entry:
    target = memory.get(link.target.lower())
    if target is None:
        raise Refusal(
            f"{memory.skill.name} has no lesson {link.target}; `learnings recall` shows ids"
        )
    if is_in(target, LOCAL) and not local:
        raise Refusal(f"{target.id} is a local note, which other machines lack; add --local")
    return target


def _repeat_of(target: Entry) -> str:
    """The words for a bare confirmation: the lesson's own, where they meet today's rules."""
    try:
        return wording.prepare(target.text).text
    except Refusal:
        return SEEN_AGAIN


def _at_cap(skill: Skill, count: int, *, local: bool) -> str:
    import shlex

    folder = shlex.quote(str(skill.folder))
    room = (
        "by deleting old notes from it"
        if local
        else f"with `learnings review {folder}`, then `learnings archive {folder} --apply`"
    )
    return (
        f"{skill.file(LOCAL if local else RAW)}: not saved: {count} lessons is the cap of "
        f"{RAW_CAP}. Do not retry. Give the user the lesson; they can free room {room}."
    )
