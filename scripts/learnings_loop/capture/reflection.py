"""Ask a model what a run taught, and treat its reply as untrusted."""

from __future__ import annotations

import json
from collections import deque
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import homes, jsonl
from ..base.errors import LoopError
from ..base.jsonl import Record, field, objects, string
from ..base.locks import locked
from ..lessons import sections
from ..lessons.append import Request, append
from ..lessons.entry import CONFIRMS, Entry, Link
from ..lessons.memory import Memory
from ..lessons.proposals import Standing
from ..matching import verdict
from ..matching.words import keywords
from ..redaction import clean
from ..skills import wiring
from ..skills.skill import Skill
from ..transcripts import events
from ..transcripts.runs import Run
from . import candidates, model, state

MOST_LESSONS = 3  # for one run, however often it is resumed
MOST_SKILLS = 5
MOST_KNOWN = 30  # existing lessons shown for each skill
TURN_CHARACTERS = 1500
TOTAL_CHARACTERS = 20_000
_SPEAKERS = {
    events.PROMPT: "user",
    events.CORRECTION: "user (correcting)",
    events.ASSISTANT: "assistant",
}


class _Excerpt(NamedTuple):
    turns: list[dict[str, str]]
    length: int  # turns in the whole run
    corrections: int  # likewise; the run may have gone on since its candidate was recorded


def reflect(run: Run, record: Record, folders: list[str], *, ended: bool) -> None:
    """Codex reports every turn, so until the run ends only a new correction earns another call."""
    skills = _wired(folders)
    done = field(record, "reflected")
    nothing_new = not ended and done.get("corrections") == record["corrections"]
    if not skills or nothing_new or len(done.get("lessons", [])) >= MOST_LESSONS:
        return
    try:
        # A lock of its own, in a folder of its own, so that candidates are recorded meanwhile.
        with locked(state.path("learnings-reflection") / "lock", wait=model.TIMEOUT_SECONDS):
            _reflect(run, str(record["session_id"]), skills)
    except LoopError as error:
        raise LoopError(f"no reflection, so the run stays a candidate: {error}") from error


def _wired(folders: list[str]) -> dict[str, Skill]:
    skills = {}
    for folder in folders:
        with suppress(LoopError, ValueError):
            if Path(folder).is_absolute() and wiring.is_wired(skill := Skill.at(Path(folder))):
                skills[skill.name] = skill
    return dict(list(skills.items())[-MOST_SKILLS:])


def _reflect(run: Run, session: str, skills: dict[str, Skill]) -> None:
    record = candidates.update(session, lambda _: {})  # as it is now that the lock is ours
    done = field(record, "reflected")
    excerpt = _excerpt(run, done.get("turns", 0))
    if not excerpt.turns:
        return
    known = {name: _known(skill) for name, skill in skills.items()}
    listing = {
        name: [{"id": entry.id, "text": clean(entry.text)[:300]} for entry in entries]
        for name, entries in known.items()
    }
    prompt = json.dumps({"skills": listing, "conversation": excerpt.turns}, ensure_ascii=False)
    program = model.reserve()
    try:
        offered = _offered(model.ask(program, homes.asset("reflection.md"), prompt))
    except LoopError:
        model.count_outcome(worked=False)
        raise
    model.count_outcome(worked=True)
    saved: list[str] = done.get("lessons", [])
    for lesson in offered:
        name = string(lesson, "skill")
        if len(saved) < MOST_LESSONS and name in skills:
            repeated = _repeated(lesson, known[name])
            # Neither its own lesson nor one that it was shown is a new sighting.
            if not (repeated and (repeated.id in saved or _is_quoted(repeated, excerpt))):
                saved += _save(skills[name], lesson, repeated)
    progress = {"turns": excerpt.length, "lessons": saved, "corrections": excerpt.corrections}
    candidates.update(session, lambda _: {"reflected": progress})


def _excerpt(run: Run, skip: int) -> _Excerpt:
    """The latest turns that were not seen before. Tool output is never an event."""
    latest: deque[events.Event] = deque(maxlen=200)
    length = corrections = 0
    for event in run.events():
        if event.kind in _SPEAKERS:
            length += 1
            corrections += event.kind == events.CORRECTION
            if length > skip:
                latest.append(event._replace(text=event.text[: 8 * TURN_CHARACTERS]))
    turns: list[dict[str, str]] = []
    room = TOTAL_CHARACTERS
    for event in reversed(latest):
        text = clean(event.text)[:TURN_CHARACTERS]  # cut after redaction: half a key is no key
        if (room := room - len(text) - 40) < 0:
            break
        turns.append({"speaker": _SPEAKERS[event.kind], "text": text})
    return _Excerpt(turns[::-1], length, corrections)


def _known(skill: Skill) -> list[Entry]:
    faces = [group.face for group in Standing(Memory(skill)).live]
    faces.sort(key=lambda entry: (bool(entry.marks.since), entry.date or date.min))
    return faces[-MOST_KNOWN:]


def _offered(reply: str) -> list[Record]:
    answer = jsonl.loads(reply[reply.find("{") : reply.rfind("}") + 1])
    if answer is None or not isinstance(answer.get("lessons"), list):
        raise LoopError("the reply was not the JSON that was asked for")
    return objects(answer["lessons"])[:20]


def _repeated(lesson: Record, known: list[Entry]) -> Entry | None:
    text = string(lesson, "text")[:2000]
    named = (entry for entry in known if entry.id == lesson.get("confirms"))
    same = (e for e in known if text and verdict.compare(e.text, text).kind == verdict.SAME)
    return next(named, None) or next(same, None)


def _save(skill: Skill, lesson: Record, repeated: Entry | None) -> list[str]:
    """The id of the entry that was written, if one was."""
    text = string(lesson, "text")
    try:
        if repeated:
            request = Request(text or None, link=Link(CONFIRMS, repeated.id), auto=True)
        else:
            request = Request(text, sections.choose(string(lesson, "section")), auto=True)
        result = append(skill, request, date.today())
    except LoopError as error:
        state.log(f"a reflected lesson for {skill.name} was refused: {error}")
        return []
    return [result.entry.id] if result.written else []


def _is_quoted(entry: Entry, excerpt: _Excerpt) -> bool:
    words = keywords(entry.text)
    spoken = (turn for turn in excerpt.turns if turn["speaker"] == "assistant")
    return any(
        entry.text.rstrip(".").lower() in turn["text"].lower() for turn in excerpt.turns
    ) or any(len(words) > 3 and words <= keywords(turn["text"]) for turn in spoken)
