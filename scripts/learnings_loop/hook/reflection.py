"""Ask a model what a run taught, and treat its reply as untrusted."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import date
from pathlib import Path

from ..base.errors import LoopError
from ..base.jsonl import Record, field, string
from ..base.locks import locked
from ..clients.transcripts import events
from ..clients.transcripts.runs import Run
from ..loop.append import Request, append
from ..matching import verdict
from ..model.lesson import APPROVED, REJECTED, UNREVIEWED, Lesson, Lessons
from ..model.resolve import resolve
from ..skills import wiring
from ..skills.home import LOCAL, Home
from ..storage import sections
from ..storage.entry import CONFIRMS, Link, plain
from ..storage.memory import read
from ..storage.wording import shown, shown_lines
from . import activity, candidates, model_call, own_files

MOST_LESSONS = 3  # for one run, however often it is resumed
MOST_SKILLS = 5
MOST_KNOWN = 30  # existing lessons shown for each skill
TURNS_BETWEEN_CALLS = 10  # while a run goes on: Codex reports every turn, and may report no end
TURN_CHARACTERS = 1500
TOTAL_CHARACTERS = 20_000
_SPEAKERS = {events.PROMPT: "user", events.ASSISTANT: "assistant"}

Turns = list[dict[str, str]]


def reflect(run: Run, session: str, folders: list[str], *, ended: bool) -> None:
    """Save a model's drafts for the wired skills among `folders`."""
    skills = {}
    for folder in map(Path, folders):
        with suppress(LoopError, ValueError):
            if folder.is_absolute() and wiring.is_wired(skill := Home.at(folder)):
                skills[skill.name] = skill
    if not skills:
        return
    try:
        # A lock of its own, in a folder of its own, so that candidates are recorded meanwhile.
        with locked(
            own_files.path("learnings-reflection") / "lock", wait=model_call.TIMEOUT_SECONDS
        ):
            _reflect(run, session, list(skills.values())[-MOST_SKILLS:], ended)
    except LoopError as error:
        raise LoopError(f"no reflection, so the run stays a candidate: {error}") from error


def _reflect(run: Run, session: str, skills: list[Home], ended: bool) -> None:
    done = field(candidates.stored().get(session, {}), "reflected")
    saved: list[str] = done.get("lessons", [])
    talk = [event for event in run.events() if event.kind in _SPEAKERS]
    unread = talk[done.get("turns", 0) :]
    is_too_soon = done and not ended and len(unread) < TURNS_BETWEEN_CALLS
    if not unread or is_too_soon or len(saved) >= MOST_LESSONS:
        return
    turns = _latest(unread)
    homes = {skill.name: resolve(read(skill)) for skill in skills}
    drafts = model_call.drafts(_prompt(homes, turns))
    period = run.period()
    for draft in drafts:
        lessons = homes.get(string(draft, "skill"))
        if lessons is None or len(saved) >= MOST_LESSONS:
            continue
        own = [lesson for lesson in lessons if _is_own(lesson, lessons, period)]
        repeated = _repeated(draft, own + _known(lessons))
        # Neither its own lesson nor one that it was shown is a new sighting.
        if not (repeated and (repeated in own or _is_quoted(repeated, turns))):
            saved += _save(lessons.memory.home, draft, repeated)
    candidates.update(session, {"reflected": {"turns": len(talk), "lessons": saved}})


def _latest(unread: list[events.Event]) -> Turns:
    """As many of the latest turns as fit, redacted."""
    turns: Turns = []
    room = TOTAL_CHARACTERS
    for event in reversed(unread):
        text = shown_lines(event.text[: 8 * TURN_CHARACTERS])[:TURN_CHARACTERS]
        turn = {"speaker": _SPEAKERS[event.kind], "text": text}
        room -= len(json.dumps(turn, ensure_ascii=False))
        if room < 0:
            break
        turns.insert(0, turn)
    return turns


def _known(lessons: Lessons) -> list[Lesson]:
    """The lessons that may leave the machine: what an agent may see, and a model's own drafts."""
    shared = [
        lesson
        for lesson in lessons
        if lesson.wording.role != LOCAL and not lesson.is_withheld
        if lesson.is_visible or (lesson.is_auto and lesson.state == UNREVIEWED)
    ]
    shared.sort(key=lambda lesson: (lesson.state == APPROVED, lesson.last_used or date.min))
    return shared[-MOST_KNOWN:]


def _prompt(homes: dict[str, Lessons], turns: Turns) -> str:
    """The conversation may quote a rejected lesson or a local note, so those are cut from it."""
    listing: dict[str, list[dict[str, str]]] = {}
    private: set[str] = set()
    for name, lessons in homes.items():
        listing[name] = [
            {"id": lesson.id, "text": shown(lesson.words)[:300]} for lesson in _known(lessons)
        ]
        for lesson in lessons:
            if lesson.state == REJECTED or lesson.is_local:
                worded = (entry for entry in lesson.entries if not entry.is_wordless)
                private.update(plain(shown(entry.words)) for entry in worded)
    if quotes := "|".join(map(re.escape, sorted(filter(None, private), key=len, reverse=True))):
        turns = [
            {**turn, "text": re.sub(quotes, "[withheld]", turn["text"], flags=re.I)}
            for turn in turns
        ]
    return json.dumps({"skills": listing, "conversation": turns}, ensure_ascii=False)


def _is_own(lesson: Lesson, lessons: Lessons, period: tuple[date, date]) -> bool:
    """An entry does not name its run, so any that was seen while the run lasted may be its own."""
    first, last = period
    alike = [lesson, *(lessons.by_key[key] for key in lesson.same_as)]
    return any(first <= day <= last for other in alike for day in other.days)


def _says(text: str, lesson: Lesson) -> bool:
    return bool(text) and verdict.compare(lesson.words, text[:2000]).kind == verdict.SAME


def _repeated(draft: Record, lessons: list[Lesson]) -> Lesson | None:
    """The lesson that the draft says it confirms, or else one that says the same."""
    named = (lesson for lesson in lessons if lesson.id == draft.get("confirms"))
    same = (lesson for lesson in lessons if _says(string(draft, "text"), lesson))
    return next(named, None) or next(same, None)


def _is_quoted(lesson: Lesson, turns: Turns) -> bool:
    """Tell whether anyone said it to the letter, or the agent said the same in other words."""
    if any(plain(lesson.words).lower() in turn["text"].lower() for turn in turns):
        return True
    spoken = "\n".join(turn["text"] for turn in turns if turn["speaker"] == "assistant")
    return any(_says(sentence, lesson) for sentence in re.split(r"[.!?:]\s|[\n。]", spoken))


def _save(skill: Home, draft: Record, repeated: Lesson | None) -> list[str]:
    """The id of the entry that was written, if one was."""
    text = string(draft, "text")
    try:
        if repeated:
            request = Request(text or None, link=Link(CONFIRMS, repeated.key), auto=True)
        else:
            request = Request(text, sections.choose(string(draft, "section")), auto=True)
        result = append(skill, request, date.today())
    except LoopError as error:
        activity.log(f"a reflected lesson for {skill.name} was refused: {error}")
        return []
    return [result.entry.id] if result.written else []
