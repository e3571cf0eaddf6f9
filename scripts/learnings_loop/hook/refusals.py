"""What a sandbox, a permission prompt or the cap refused to save, and is still unsaved."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from ..base import dates
from ..base.errors import LoopError, Refusal
from ..clients.transcripts import events, shell
from ..clients.transcripts.runs import Run
from ..model.lesson import REJECTED, Lessons
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import Home
from ..storage.entry import plain
from ..storage.memory import read
from . import attempts
from .attempts import Attempt


def unsaved(run: Run) -> list[Attempt]:
    """Each once, with its skill as an absolute path."""
    used: dict[str, str] = {}
    tried: list[tuple[Attempt, bool]] = []
    for event in run.events():
        if event.kind == events.SKILL:
            used[event.folder] = event.skill
        elif event.kind == events.REFUSAL or (event.kind == events.SAVE and event.succeeded):
            tried += [(attempt, event.succeeded) for attempt in attempts.parse(event)]
    places = {(attempt.skill, attempt.cwd) for attempt, _ in tried}
    folders = {place: _folder(*place, used) for place in places}
    saved: dict[object, date] = {}
    refused: list[Attempt] = []
    for attempt, succeeded in sorted(tried, key=lambda pair: pair[0].day):
        if folder := folders[attempt.skill, attempt.cwd]:
            located = attempt._replace(skill=folder, cwd="")
            if succeeded:
                saved.update((_subject(part), part.day) for part in _parts(located))
            else:
                refused.append(located)
    return list(_remaining(refused, saved))


def _remaining(refused: Iterable[Attempt], saved: dict[object, date]) -> Iterator[Attempt]:
    """One run is one sighting, so a retry on a later day is not offered again."""
    stores: dict[str, Lessons] = {}
    for attempt in refused:
        if attempt.skill not in stores:
            stores[attempt.skill] = resolve(read(Home.at(Path(attempt.skill))))
        left = []
        for part in _parts(attempt):
            is_new = saved.get(_subject(part), date.min) < part.day
            if is_new and _is_wanted(part, stores[part.skill]):
                left.append(part)
                saved[_subject(part)] = date.max
        if left:
            yield attempt._replace(marks=tuple(mark for part in left for mark in part.marks))


def _parts(attempt: Attempt) -> list[Attempt]:
    """Each mark of a command may have been saved on its own."""
    if attempt.verb == attempts.APPEND:
        return [attempt]
    return [attempt._replace(marks=(mark,)) for mark in attempt.marks]


def _subject(part: Attempt) -> object:
    return os.path.realpath(part.skill), plain(part.text) or part.link, part.marks


def _is_wanted(part: Attempt, lessons: Lessons) -> bool:
    """Tell whether the skill would take it, and has not had it since."""
    try:
        dates.recent(str(part.day), date.today())
        return _lacks_mark(part, lessons) if part.marks else _lacks_entry(part, lessons)
    except Refusal:  # it names no lesson
        return False


def _lacks_mark(part: Attempt, lessons: Lessons) -> bool:
    [(kind, ids)] = part.marks
    about = set(map(lessons.find, ids))
    return len(about) == len(ids) and not any(
        {lessons.by_key[entry.key] for entry in filter(None, map(lessons.stored, m.keys))} == about
        for m in lessons.memory.marks
        if m.kind == kind and m.date >= part.day
    )


def _lacks_entry(part: Attempt, lessons: Lessons) -> bool:
    """Words that a person has rejected or erased are not echoed."""
    target = lessons.find(part.link.target) if part.link else None
    same = [lesson for lesson in lessons if part.has_words_of(lesson)] if part.text else [target]
    for lesson in filter(None, same):
        seen = (entry.date for entry in lesson.sightings)
        if (part.text and lesson.state == REJECTED) or any(d and d >= part.day for d in seen):
            return False
    return not lessons.is_forgotten(part.text)


def _folder(typed: str, cwd: str, used: dict[str, str]) -> str | None:
    """The skill that an argument meant where it was typed, if there is one."""
    if shell.is_unknown(typed) and len(used) == 1:
        typed = next(iter(used))
    path = os.path.normpath(os.path.join(cwd, os.path.expanduser(typed)))
    loaded = [folder for folder, name in used.items() if name == typed.rpartition(":")[2]]
    choices = [path, *loaded[-1:], typed]
    if not os.path.isdir(cwd):  # a worktree that is gone; its repository has the same skill
        choices.append(os.path.basename(path))
    here = os.getcwd()
    try:
        os.chdir(next(filter(os.path.isdir, (cwd, *map(str, Path(cwd).parents), here))))
        for choice in choices:
            with suppress(LoopError, OSError, ValueError):
                skill = Home.at(discovery.resolve(choice))
                if skill.manifest.is_file():
                    return os.path.abspath(skill.folder)
    finally:
        os.chdir(here)
    return None
