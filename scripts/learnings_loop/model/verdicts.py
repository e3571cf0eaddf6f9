"""Approve, reject, retire and dismiss, in one skill. Raw history is never touched."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from ..base.errors import Refusal
from ..base.text import quoted
from ..skills.home import CONSOLIDATED, REVIEWS
from ..storage import decision_file, marks, sections, wording
from ..storage.changes import Changes, as_text
from ..storage.decision import APPROVE, DISMISS, REJECT, RETIRE, Decision
from ..storage.entry import Entry, Tags, plain, render
from ..storage.lesson_file import parse
from ..storage.wording import shown
from . import proposals as kinds
from .choices import Choice
from .lesson import APPROVED, REJECTED, RETIRED, UNREVIEWED, Lesson, Lessons


class Ruling(Changes):
    """The changes of one call to `review` in one skill."""

    def __init__(self, lessons: Lessons, today: date, call: int) -> None:
        super().__init__(lessons.memory)
        self.lessons, self.today, self.call = lessons, today, call
        self.growth = 0  # of the number of approved lessons
        self.arrivals = 0  # raw entries that are moved in
        self.erase: set[str] = set()  # the keys of lines that decisions must stop keeping
        self.forgotten: list[str] = []

    def record(self, action: str, keys: Iterable[str], **fields: Any) -> None:
        decision = Decision(action, tuple(sorted(set(keys))), self.today, self.call, **fields)
        self.decisions.append(decision_file.signed(decision))

    def take_out(self, entries: Iterable[Entry]) -> tuple[str, ...]:
        """Remove those that are consolidated lines, and give their text for a decision to keep."""
        lines = [entry for entry in entries if entry.role == CONSOLIDATED]
        self.remove(lines)
        texts = (as_text(entry.place, self.lines_of(entry)) for entry in lines)
        return tuple(dict.fromkeys(map(wording.shown_lines, texts)))

    def put_in(self, section: str, body: str) -> tuple[str, str]:
        """Add a consolidated line. Give its key, and its text to keep."""
        line = render(self.today, body)
        text = as_text((section,), [line])
        [new] = parse(self.memory.home.file(CONSOLIDATED), text).entries
        if new.body != body:
            raise Refusal("the text would not read back as it was typed; reword its start")
        self.add(CONSOLIDATED, (section,), [line])
        return new.key, text


def approved_body(lessons: Sequence[Lesson], text: str, today: date) -> str:
    """The approved form: the text, how often it was seen, and since when."""
    days = {day for lesson in lessons for day in lesson.days}
    lines = [lesson.wording for lesson in lessons if lesson.wordings and lesson.wording.tags.since]
    last = max((line.date or date.min for line in lines), default=date.max)
    carried = sum(line.tags.seen for line in lines) + sum(day > last for day in days)
    own = [lesson.wording.date for lesson in lessons if not lesson.sightings]
    since = min(filter(None, (*days, *own, *(line.tags.since for line in lines))), default=today)
    return text + str(Tags(seen=max(len(days), carried, 1), since=since))


def speaker(lessons: Sequence[Lesson]) -> Entry:
    """The wording that several lessons keep: the approved one, else the oldest."""
    return min(lessons, key=lambda one: (not one.wordings, one.is_auto)).wording


def approve(ruling: Ruling, choice: Choice, decided: set[Lesson]) -> str:
    request, lessons = choice.request, choice.lessons
    _refuse_local(ruling, lessons)
    if request.text is None:
        _refuse_rivals(choice)
    face = speaker(lessons)
    text = shown(face.words) if request.text is None else wording.as_lesson(request.text).text
    lessons += _twins(ruling, choice, text, decided) if request.text is not None else ()
    found = (request.section, face.section, *(e.section for one in lessons for e in one.entries))
    section = next(filter(None, found), sections.suggested(face.heading))
    entries = [entry for lesson in lessons for entry in lesson.entries]
    answers = _answers(choice)
    first = lessons[0]
    is_same = len(lessons) == 1 and len(first.wordings) == 1 and not first.unseen
    if is_same and (plain(text), section) == (plain(shown(face.words)), face.section):
        if not first.is_disputed:
            return f"{face.id} is approved already"
        key, added, said = face.key, "", f"kept {face.id} approved: {text}"
    else:
        body = approved_body(lessons, text, ruling.today)
        key, added = ruling.put_in(section, body)
        said = f"approved {key[:7]} under {section}: {body}"
    old = [entry for entry in entries if added or entry.key != key]
    ruling.record(
        APPROVE,
        {entry.key for entry in entries} | {key},
        lesson=key,
        added=added,
        removed=ruling.take_out(old),
        replaces=_known(lessons),
        answers=answers,
    )
    ruling.growth += 1 - sum(lesson.state == APPROVED for lesson in lessons)
    for lesson in lessons[0 if request.text is None else len(choice.lessons) :]:
        if lesson.wording is not face:
            said += f"\n  joined to it: {lesson.wording.id} {shown(lesson.wording.words)}"
    return said + "".join(_retire_replaced(ruling, lessons, key, decided))


def _twins(ruling: Ruling, choice: Choice, text: str, decided: set[Lesson]) -> tuple[Lesson, ...]:
    """Identical text is one lesson, so a new wording also decides on any that already has it."""
    others = (lesson for lesson in ruling.lessons if lesson not in choice.lessons)
    twins = tuple(one for one in others if any(plain(e.words) == plain(text) for e in one.entries))
    for twin in decided.intersection(twins):
        raise Refusal(f"the new wording is that of {twin.wording.id}, which this call decides too")
    decided.update(twins)
    return twins


def _retire_replaced(
    ruling: Ruling, lessons: Sequence[Lesson], key: str, decided: set[Lesson]
) -> Iterable[str]:
    """To approve an entry that supersedes an approved lesson is to replace that lesson."""
    for rival in (r for one in lessons if one.state != APPROVED for r in one.rivals):
        old = rival.lesson
        if rival.kind == marks.SUPERSEDES and old.state == APPROVED and old not in decided:
            decided.add(old)
            _close(ruling, RETIRE, [old], to=f"lesson {key[:7]}", about=(key,))
            yield f"\n  it replaces {old.wording.id}, now retired: {shown(old.wording.words)}"


def ask(ruling: Ruling, choice: Choice) -> str:
    """Keep a conflict under Open Questions. Both of its sides stay as they are."""
    _refuse_local(ruling, choice.lessons)
    sides = " or ".join(f'"{shown(one.wording.words)}" ({one.last_seen})' for one in choice.lessons)
    given = choice.request.text
    text = f"Which holds: {sides}?" if given is None else wording.as_lesson(given).text
    section = choice.request.section or sections.QUESTIONS
    key, added = ruling.put_in(section, text)
    about = tuple(key for lesson in choice.lessons for key in lesson.keys)
    ruling.record(APPROVE, [key], lesson=key, added=added, about=about, answers=choice.request.ids)
    ruling.growth += 1
    return f"kept as {key[:7]} under {section}: {text}"


def reject(ruling: Ruling, choice: Choice) -> str:
    face = choice.lessons[0].wording
    if all(
        lesson.state == REJECTED and not choice.inbox.about(lesson) for lesson in choice.lessons
    ):
        return f"{face.id} is rejected already"
    _close(ruling, REJECT, choice.lessons, answers=_answers(choice))
    return f"rejected {' '.join(lesson.wording.id for lesson in choice.lessons)}"


def retire(ruling: Ruling, choice: Choice) -> str:
    request, first = choice.request, choice.lessons[0]
    to = wording.prepare(request.to).text if request.to else ""
    last = first.verdict
    if first.state == RETIRED and last and not choice.inbox.about(first):
        if to in ("", last.to) and request.evidence in ("", last.evidence):
            return f"{first.wording.id} is retired already"
    evidence = request.evidence or (last.evidence if last and to in ("", last.to) else "")
    to = to or (last.to if last else "")
    _close(ruling, RETIRE, choice.lessons, to=to, evidence=evidence, answers=_answers(choice))
    kept = f"; its text stays in {REVIEWS}" if first.wordings else ""
    return f"retired {first.wording.id}{f' to {to}' if to else ''}{kept}"


def dismiss(ruling: Ruling, choice: Choice) -> str:
    first = choice.lessons[0]
    if any(lesson.is_split for lesson in choice.lessons):
        raise Refusal(f"two decisions on {first.wording.id} disagree; approve, reject or retire it")
    if not choice.proposals:
        return f"nothing is proposed about {first.wording.id}"
    found = {proposal.id: proposal for proposal in choice.proposals}.values()
    for proposal in found:
        keys = (key for lesson in proposal.lessons for key in lesson.keys)
        ruling.record(DISMISS, keys, kind=proposal.kind, answers=(*proposal.tokens, proposal.id))
    # Dismissing the lesson itself also takes it out of the inbox.
    if choice.inbox.lessons.meanings(choice.request.ids[0]) and first.state == UNREVIEWED:
        if not any(proposal.kind in (kinds.NEW, kinds.AGE_OUT) for proposal in found):
            is_old = kinds.is_old(first, ruling.today)
            ruling.record(DISMISS, first.keys, kind=kinds.AGE_OUT if is_old else kinds.NEW)
    what = ", ".join(f"{proposal.kind} {proposal.id}" for proposal in found)
    return f"dismissed {what}; no lesson changes"


def _close(ruling: Ruling, action: str, lessons: Sequence[Lesson], **fields: Any) -> None:
    entries = [entry for lesson in lessons for entry in lesson.entries]
    removed = ruling.take_out(entries)
    keys = (entry.key for entry in entries)
    ruling.record(action, keys, removed=removed, replaces=_known(lessons), **fields)
    ruling.growth -= sum(lesson.state == APPROVED for lesson in lessons)


def _known(lessons: Sequence[Lesson]) -> tuple[str, ...]:
    return tuple(sorted({d.id for one in lessons for d in one.decisions if d.action != DISMISS}))


def _answers(choice: Choice) -> tuple[str, ...]:
    """The evidence that the person has weighed, so that it does not come back as news."""
    found = {p.id for p in choice.proposals if p.id in choice.request.ids}  # for `--undo ID`
    for lesson in choice.lessons:
        found |= {mark.name for mark in lesson.wrong}
        if lesson.state == APPROVED and choice.request.action == APPROVE:
            found |= {rival.token for rival in lesson.rivals if rival.token}
        repeats = [repeat.lesson for repeat in lesson.repeats]
        for proposal in choice.inbox.about(lesson):
            if proposal.kind in (kinds.PROMOTE, kinds.RELAPSE, kinds.RELATED):
                repeats += proposal.lessons
        others = (one for one in repeats if one not in choice.lessons and not one.is_local)
        found |= {entry.key for one in others for entry in one.unseen}
    return tuple(sorted(found))


def _refuse_local(ruling: Ruling, lessons: Sequence[Lesson]) -> None:
    for note in (lesson.wording for lesson in lessons if lesson.is_local):
        section = (note.section or sections.KNOWLEDGE).split()[0].lower()
        raise Refusal(
            f"{note.id} is a local note, and approved lessons are committed. To share it first:\n"
            f"  learnings append {quoted(str(ruling.memory.home.folder))} --section {section} "
            f"--text {quoted(shown(note.words))}"
        )


def _refuse_rivals(choice: Choice) -> None:
    for proposal in choice.inbox.about(choice.lessons[0]) if len(choice.lessons) > 1 else ():
        if proposal.kind in (kinds.CONFLICT, kinds.DISPUTED) and len(proposal.lessons) > 1:
            if all(lesson in choice.lessons for lesson in proposal.lessons):
                raise Refusal(
                    f"{' and '.join(one.id for one in proposal.lessons)} conflict, so neither "
                    "wording can stand for both; approve one, or say what holds in new words"
                )
