"""What a sandbox, a permission prompt or the cap refused to save, and is still unsaved."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from ..base.errors import LoopError
from ..lessons.memory import Memory
from ..skills import discovery
from ..skills.skill import Skill
from ..transcripts import events, shell
from ..transcripts.runs import Run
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
    stores: dict[str, Memory] = {}
    for attempt in refused:
        if attempt.skill not in stores:
            stores[attempt.skill] = Memory(Skill.at(Path(attempt.skill)))
        left = []
        for part in _parts(attempt):
            if saved.get(_subject(part), date.min) < part.day and _is_wanted(
                part, stores[part.skill]
            ):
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
    return os.path.realpath(part.skill), part.text.rstrip(".") or part.link, part.marks


def _is_wanted(part: Attempt, memory: Memory) -> bool:
    later = (e for e in memory.by_id.values() if (e.date or date.min) >= part.day)
    return not any(entry.text == part.text for entry in later)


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
                skill = Skill.at(discovery.resolve(choice))
                if skill.manifest.is_file():
                    return os.path.abspath(skill.folder)
    finally:
        os.chdir(here)
    return None
