"""Move a lesson to another skill, with its history."""

from __future__ import annotations

import os
from pathlib import Path

from ..base.errors import Refusal
from ..skills.home import LOCAL, MARKS, RAW, REVIEWS, Home
from ..storage.decision import ARRIVED, DAMAGED, MOVE, VERDICTS, Decision
from ..storage.entry import plain
from ..storage.memory import RAW_CAP
from ..storage.wording import shown_lines
from .lesson import APPROVED, MOVED, Lesson
from .verdicts import Ruling


def move(source: Ruling, target: Ruling, lesson: Lesson) -> str:
    here, there = source.memory.home, target.memory.home
    if os.path.samefile(here.folder, there.folder):
        raise Refusal(f"{lesson.wording.id} is in {there.name} already")
    texts = {plain(entry.words) for entry in lesson.entries}
    twins = (one for one in target.lessons if any(plain(e.words) in texts for e in one.entries))
    had: tuple[str, ...] = ()
    for twin in (one for one in twins if one.state != MOVED):
        if twin.standing and twin.state != lesson.state:
            raise Refusal(
                f"{there.name} has this as {twin.wording.id}, {twin.state}; decide on that"
            )
        had += twin.keys
    carry(source, target, lesson)
    source.record(MOVE, lesson.keys, to=_between(here, there), about=had)
    target.record(MOVE, lesson.keys, kind=ARRIVED, to=_between(there, here), about=had)
    return f"moved {lesson.wording.id} to {there.name}, with its history and marks"


def partner(home: Home, decision: Decision) -> Home:
    """The other skill of a move."""
    return Home.at(Path(os.path.normpath(Path(os.path.realpath(home.folder), decision.to))))


def _between(one: Home, other: Home) -> str:
    return Path(os.path.relpath(*(os.path.realpath(s.folder) for s in (other, one)))).as_posix()


def carry(source: Ruling, target: Ruling, lesson: Lesson, undoing: Decision | None = None) -> None:
    """Its lines, decisions and marks go to `target`, less any that were here before a move."""
    leave = set(undoing.about if undoing else ())
    skip = leave - set(undoing.entries if undoing else ())
    there = {(entry.identity, entry.role) for entry in target.memory.entries()}
    lines = [entry for entry in lesson.entries if entry.role != REVIEWS and entry.key not in skip]
    for entry in lines:
        if (entry.identity, entry.role) not in there:
            there.add((entry.identity, entry.role))
            text = "\n".join(source.lines_of(entry))
            if shown_lines(text) != text:
                raise Refusal(
                    f"{entry.file}:{entry.line}: this holds a secret or hidden text, which a move "
                    "would copy; run `learnings tidy` first"
                )
            target.add(entry.role, entry.place, source.lines_of(entry))
            target.arrivals += entry.role == RAW
    if target.memory.count(RAW) + target.arrivals > RAW_CAP:
        raise Refusal(f"{target.memory.home.name} is at its cap of {RAW_CAP}; archive there first")
    source.remove(entry for entry in lines if entry.key not in leave)
    keys = set(lesson.keys) - skip
    known = {(d.id, d.added, d.removed) for d in target.memory.decisions}
    for decision in lesson.decisions:
        if decision.action not in (MOVE, DAMAGED) and decision.kind != MOVE:
            is_theirs = undoing and leave and decision.call < undoing.call
            if (decision.id, decision.added, decision.removed) not in known and not is_theirs:
                target.decisions.append(_portable(decision, lesson))
    source.erase |= keys - leave
    folder = source.memory.home.file(MARKS)
    for mark in sorted(source.memory.marks - target.memory.marks):
        named = [source.lessons.stored(key) for key in mark.keys]
        if any(entry and entry.key in keys for entry in named):
            is_local = any(entry and entry.role == LOCAL for entry in named)
            target.mark(mark, local=is_local)
            if len(mark.keys) == 1 and not leave and (folder / mark.name).is_file():
                source.contents[folder / mark.name] = None
    source.growth -= lesson.state == APPROVED
    target.growth += lesson.state == APPROVED


def _portable(decision: Decision, lesson: Lesson) -> Decision:
    """Version 1 relies on the order of its file, which a copy does not have."""
    if decision.version > 1 or decision.action not in VERDICTS:
        return decision._replace(version=2)
    earlier = lesson.decisions[: lesson.decisions.index(decision)]
    return decision._replace(version=2, replaces=tuple(d.id for d in earlier))
