"""Ask a model what a run taught, and treat its reply as untrusted."""

from __future__ import annotations

import json
import re
from collections import deque
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import jsonl, locations
from ..base.errors import LoopError
from ..base.jsonl import Record, field, objects, string
from ..base.locks import locked
from ..clients.transcripts import events
from ..clients.transcripts.runs import Run
from ..loop.append import Request, append
from ..matching import verdict
from ..model.lesson import LIVE, REJECTED, Lesson, Lessons
from ..model.resolve import resolve
from ..skills import wiring
from ..skills.home import LOCAL, Home
from ..storage import sections
from ..storage.entry import CONFIRMS, Link, plain
from ..storage.memory import read
from ..storage.wording import shown, shown_lines
from . import attempts, candidates, model, state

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


class _Trail(NamedTuple):
    """What a run has left behind, under this id or an earlier one."""

    days: set[date | None]
    attempts: list[attempts.Attempt]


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


def _wired(folders: list[str]) -> dict[str, Home]:
    skills = {}
    for folder in folders:
        with suppress(LoopError, ValueError):
            if Path(folder).is_absolute() and wiring.is_wired(skill := Home.at(Path(folder))):
                skills[skill.name] = skill
    return dict(list(skills.items())[-MOST_SKILLS:])


def _reflect(run: Run, session: str, skills: dict[str, Home]) -> None:
    done = field(candidates.update(session, lambda _: {}), "reflected")  # now that the lock is ours
    origin = run.origin()
    earlier = (field(record, "reflected") for record in candidates.stored())
    kin = [done, *(other for other in earlier if other.get("origin") == origin)]
    saved = sorted({one for other in kin for one in other.get("lessons", [])})
    excerpt = _excerpt(run, done.get("turns", 0))
    if not excerpt.turns or len(saved) >= MOST_LESSONS:
        return
    lessons = {name: resolve(read(skill)) for name, skill in skills.items()}
    drafts = _ask(_prompt(lessons, excerpt))
    trail = _trail(run) if drafts else _Trail(set(), [])
    for draft in drafts:
        name = string(draft, "skill")
        if len(saved) < MOST_LESSONS and name in skills:
            own = [lesson for lesson in lessons[name] if _is_own(lesson, trail, saved)]
            repeated = _repeated(draft, own + _known(lessons[name]))
            # Neither its own lesson nor one that it was shown is a new sighting.
            if not (repeated and (repeated in own or _is_quoted(repeated, excerpt))):
                saved += _save(lessons[name], draft, repeated)
    progress = {"turns": excerpt.length, "corrections": excerpt.corrections, "origin": origin}
    candidates.update(session, lambda _: {"reflected": {**progress, "lessons": saved}})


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
        text = shown_lines(event.text)[
            :TURN_CHARACTERS
        ]  # cut after redaction: half a key is no key
        if (room := room - len(text) - 40) < 0:
            break
        turns.append({"speaker": _SPEAKERS[event.kind], "text": text})
    return _Excerpt(turns[::-1], length, corrections)


def _known(lessons: Lessons) -> list[Lesson]:
    """What may leave the machine: never a rejected lesson or a local note."""
    live = [
        lesson
        for lesson in lessons
        if lesson.state in LIVE and lesson.wording.role != LOCAL
        if not (lesson.is_withheld or lesson.is_split or lesson.wording.is_wordless)
    ]
    live.sort(key=lambda lesson: (bool(lesson.wordings), lesson.last_used or date.min))
    return live[-MOST_KNOWN:]


def _prompt(skills: dict[str, Lessons], excerpt: _Excerpt) -> str:
    """The conversation may quote a rejected lesson or a local note, so those are cut from it."""
    listing = {
        name: [
            {"id": one.wording.id, "text": shown(one.wording.words)[:300]}
            for one in _known(lessons)
        ]
        for name, lessons in skills.items()
    }
    private = {
        plain(shown(entry.words))
        for lessons in skills.values()
        for lesson in lessons
        if lesson.state == REJECTED or lesson.is_local
        for entry in lesson.entries
        if not entry.is_wordless
    }
    quotes = "|".join(map(re.escape, sorted(filter(None, private), key=len, reverse=True)))
    turns = [
        {**turn, "text": re.sub(quotes or "(?!)", "[withheld]", turn["text"], flags=re.I)}
        for turn in excerpt.turns
    ]
    return json.dumps({"skills": listing, "conversation": turns}, ensure_ascii=False)


def _ask(prompt: str) -> list[Record]:
    program = model.reserve()
    try:
        reply = model.ask(program, locations.asset("reflection.md"), prompt)
        answer = jsonl.loads(reply[reply.find("{") : reply.rfind("}") + 1])
        if answer is None or not isinstance(answer.get("lessons"), list):
            raise LoopError("the reply was not the JSON that was asked for")
    except LoopError:
        model.count_outcome(worked=False)
        raise
    model.count_outcome(worked=True)
    return objects(answer["lessons"])[:20]


def _trail(run: Run) -> _Trail:
    trail = _Trail(set(), [])
    for event in (event for part in run.lineage() for event in part.events()):
        trail.days.add(event.day)
        if event.kind in (events.SAVE, events.REFUSAL):
            trail.attempts.extend(attempts.parse(event))
    return trail


def _is_own(lesson: Lesson, trail: _Trail, saved: list[str]) -> bool:
    """An entry does not name its run, so one from a day on which this run worked may be its own."""
    return not trail.days.isdisjoint(lesson.days) or any(
        any(entry.id in saved for entry in one.entries)
        or any(attempt.has_words_of(one) for attempt in trail.attempts)
        for one in (lesson, *(repeat.lesson for repeat in lesson.repeats))
    )


def _says(text: str, lesson: Lesson) -> bool:
    return bool(text) and verdict.compare(lesson.wording.words, text[:2000]).kind == verdict.SAME


def _repeated(draft: Record, lessons: list[Lesson]) -> Lesson | None:
    named = (lesson for lesson in lessons if lesson.wording.id == draft.get("confirms"))
    same = (lesson for lesson in lessons if _says(string(draft, "text"), lesson))
    return next(named, None) or next(same, None)


def _is_quoted(lesson: Lesson, excerpt: _Excerpt) -> bool:
    """By anyone to the letter, or by the agent in words that say the same."""
    letters = plain(lesson.wording.words).lower()
    spoken = (turn["text"] for turn in excerpt.turns if turn["speaker"] == "assistant")
    sentences = (one for text in spoken for one in re.split(r"[.!?:]\s|[\n。]", text))
    return any(letters in turn["text"].lower() for turn in excerpt.turns) or any(
        _says(sentence, lesson) for sentence in sentences
    )


def _save(lessons: Lessons, draft: Record, repeated: Lesson | None) -> list[str]:
    """The id of the entry that was written, if one was."""
    skill, text = lessons.memory.home, string(draft, "text")
    try:
        if repeated:
            request = Request(text or None, link=Link(CONFIRMS, repeated.wording.key), auto=True)
        else:
            request = Request(text, sections.choose(string(draft, "section")), auto=True)
        result = append(skill, request, date.today())
    except LoopError as error:
        state.log(f"a reflected lesson for {skill.name} was refused: {error}")
        return []
    return [result.entry.id] if result.written else []
