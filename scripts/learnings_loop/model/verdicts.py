"""Approve, reject, retire and dismiss, in one home. Raw history is never touched.

Each function adds its changes to an `Outcome`, and returns what to tell the person.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from ..base.errors import Refusal
from ..base.text import quoted
from ..skills.home import REVIEWS, Home
from ..storage import marks, sections, wording
from ..storage.decision import APPROVE, DISMISS, REJECT, RETIRE
from ..storage.entry import Entry, Tags, plain, short_hash, wording_hash
from ..storage.wording import shown
from . import proposals as kinds
from .choices import Choice
from .lesson import APPROVED, REJECTED, RETIRED, UNREVIEWED, UNSETTLED, Lesson, age_of
from .outcome import Outcome


def approved_tags(lessons: Sequence[Lesson], today: date) -> Tags:
    """The tag of one line for these lessons: the oldest's id, how often seen, and since when."""
    days = {day for lesson in lessons for day in lesson.days}
    lines = [lesson.wording for lesson in lessons if lesson.wording.tags.since]
    last_counted = max((line.date or date.min for line in lines), default=date.max)
    carried = sum(line.tags.seen for line in lines) + sum(day > last_counted for day in days)
    starts = [*days, *(line.tags.since for line in lines)]
    starts += [lesson.wording.date for lesson in lessons if not lesson.sightings]
    oldest = min(lessons, key=lambda lesson: age_of(lesson.entries[0]))
    return Tags(
        seen=max(len(days), carried, 1),
        since=min(filter(None, starts), default=today),
        id=oldest.id,
    )


def joint_wording(lessons: Sequence[Lesson]) -> Entry:
    """The wording that several lessons keep: an approved one, else the first not by a model."""
    return min(lessons, key=lambda lesson: (not lesson.lines, lesson.is_auto)).wording


def approve(outcome: Outcome, choice: Choice, decided: set[Lesson]) -> str:
    """Make the lessons one approved line. `decided`, all that this call decides on, may grow."""
    request, lessons = choice.request, choice.lessons
    _refuse_local(outcome.home, lessons)
    source = joint_wording(lessons)
    if request.text is None:
        _refuse_to_join_conflict(choice)
        text, joined = shown(source.words), lessons
    else:
        text = wording.as_lesson(request.text).text
        if outcome.lessons.is_forgotten(text):
            raise Refusal("a person erased those words with `review --forget`; use others")
        joined = _with_those_words(outcome, choice, text, decided)
        lessons += joined
    section = request.section or source.section or _any_section(lessons, source)
    if _is_approved_as(lessons, text, section):
        return _keep_approved(outcome, choice)

    tags = approved_tags(lessons, outcome.today)
    entries = [entry for lesson in lessons for entry in lesson.entries]
    outcome.record(
        APPROVE,
        [tags.id, *(entry.key for entry in entries)],
        lesson=tags.id,
        added=outcome.put_in(section, text, tags),
        removed=outcome.take_out(entries),
        replaces=_replaced_by_deciding_on(lessons),
        answers=_answers(choice),
    )
    outcome.growth += 1 - sum(lesson.state == APPROVED for lesson in lessons)
    said = [f"approved {tags.id} under {section}: {text}{tags._replace(id='')}"]
    for lesson in joined:
        if lesson.wording is not source:
            said.append(f"joined to it: {lesson.id} {shown(lesson.words)}")
    said += _retire_superseded(outcome, lessons, tags.id, decided)
    return "\n  ".join([*said, *_wrong_marks_note(choice)])


def _any_section(lessons: Sequence[Lesson], source: Entry) -> str:
    found = (entry.section for lesson in lessons for entry in lesson.entries)
    return next(filter(None, found), sections.suggested(source.heading))


def _is_approved_as(lessons: Sequence[Lesson], text: str, section: str) -> bool:
    """Tell whether the one lesson has that line already, with every sighting counted."""
    lesson = lessons[0]
    if len(lessons) > 1 or lesson.state != APPROVED or lesson.new_sightings:
        return False
    return (plain(text), section) == (plain(shown(lesson.words)), lesson.section)


def _keep_approved(outcome: Outcome, choice: Choice) -> str:
    """Approving it again leaves its line alone, and answers a dispute or its being idle."""
    [lesson] = choice.lessons
    is_idle = any(proposal.kind == kinds.IDLE for proposal in choice.inbox.about(lesson))
    if not lesson.is_disputed and not is_idle:
        return f"{lesson.id} is approved already"
    outcome.record(
        APPROVE,
        lesson.keys,
        lesson=lesson.wording.key,
        replaces=_replaced_by_deciding_on([lesson]),
        answers=_answers(choice),
    )
    said = f"kept {lesson.id} approved: {shown(lesson.words)}"
    return "\n  ".join([said, *_wrong_marks_note(choice)])


def _with_those_words(
    outcome: Outcome, choice: Choice, text: str, decided: set[Lesson]
) -> tuple[Lesson, ...]:
    """Any other lesson that has the new wording. Identical text is one lesson, so it joins."""
    other = outcome.lessons.by_words.get(plain(text))
    if other is None or other in choice.lessons:
        return ()
    if other in decided:
        raise Refusal(f"the new wording is that of {other.id}, which this call decides too")
    decided.add(other)
    return (other,)


def _retire_superseded(
    outcome: Outcome, lessons: Sequence[Lesson], new_id: str, decided: set[Lesson]
) -> Iterator[str]:
    """To approve an entry that supersedes an approved lesson is to retire that lesson."""
    newly_approved = (lesson for lesson in lessons if lesson.state != APPROVED)
    challenges = [challenge for lesson in newly_approved for challenge in lesson.challenges]
    for challenge in challenges:
        old = outcome.lessons.by_key[challenge.other]
        if challenge.kind == marks.SUPERSEDES and old.state == APPROVED and old not in decided:
            decided.add(old)
            _close(outcome, RETIRE, [old], to=f"lesson {new_id}", about=(new_id,))
            yield f"it replaces {old.id}, now retired: {shown(old.words)}"


def ask(outcome: Outcome, choice: Choice) -> str:
    """Keep a conflict under Open Questions. Both of its sides stay as they are."""
    request = choice.request
    _refuse_local(outcome.home, choice.lessons)
    if request.text is None:
        sides = (f'"{shown(lesson.words)}" ({lesson.last_seen})' for lesson in choice.lessons)
        text = f"Which holds: {' or '.join(sides)}?"
    else:
        text = wording.as_lesson(request.text).text
    section = request.section or sections.QUESTIONS
    tags = Tags(seen=1, since=outcome.today, id=short_hash(str(outcome.today), section, text))
    outcome.record(
        APPROVE,
        [tags.id],
        lesson=tags.id,
        added=outcome.put_in(section, text, tags),
        about=tuple(key for lesson in choice.lessons for key in lesson.keys),
        answers=request.ids,
    )
    outcome.growth += 1
    return f"kept as {tags.id} under {section}: {text}"


def reject(outcome: Outcome, choice: Choice) -> str:
    lessons = choice.lessons
    if all(lesson.state == REJECTED and not choice.inbox.about(lesson) for lesson in lessons):
        return f"{lessons[0].id} is rejected already"
    only_one = lessons[0].key if len(lessons) == 1 and len(lessons[0].keys) > 1 else ""
    _close(outcome, REJECT, lessons, lesson=only_one, answers=_answers(choice))
    return f"rejected {' '.join(lesson.id for lesson in lessons)}"


def retire(outcome: Outcome, choice: Choice) -> str:
    request, lesson = choice.request, choice.lessons[0]
    to = wording.prepare(request.to).text if request.to else ""
    evidence, last = request.evidence, lesson.verdict
    if last and last.action == RETIRE and to in ("", last.to):  # it went where it went before
        to, evidence = last.to, evidence or last.evidence
        if lesson.state == RETIRED and evidence == last.evidence and not choice.inbox.about(lesson):
            return f"{lesson.id} is retired already"
    _close(outcome, RETIRE, choice.lessons, to=to, evidence=evidence, answers=_answers(choice))
    said = f"retired {lesson.id} to {to}" if to else f"retired {lesson.id}"
    return f"{said}; its text stays in {REVIEWS}" if lesson.lines else said


def dismiss(outcome: Outcome, choice: Choice) -> str:
    for lesson in choice.lessons:
        if lesson.state == UNSETTLED:
            raise Refusal(f"{lesson.id} is unsettled, so retire, approve or reject it")
    lesson = choice.lessons[0]
    proposals = {proposal.id: proposal for proposal in choice.proposals}.values()
    if not proposals:
        return f"nothing is proposed about {lesson.id}"
    for proposal in proposals:
        keys = (key for member in proposal.lessons for key in member.keys)
        outcome.record(DISMISS, keys, kind=proposal.kind, answers=(*proposal.tokens, proposal.id))
    # Dismissing the lesson itself also takes it out of the inbox.
    if outcome.lessons.matching(choice.request.ids[0]) and lesson.state == UNREVIEWED:
        if not any(proposal.kind in (kinds.NEW, kinds.AGE_OUT) for proposal in proposals):
            kind = kinds.AGE_OUT if kinds.is_old(lesson, outcome.today) else kinds.NEW
            outcome.record(DISMISS, lesson.keys, kind=kind)
    what = ", ".join(f"{proposal.kind} {proposal.id}" for proposal in proposals)
    disputes = [proposal.why for proposal in proposals if proposal.kind == kinds.DISPUTED]
    return "\n  this answers: ".join([f"dismissed {what}; no lesson changes", *disputes])


def _close(outcome: Outcome, action: str, lessons: Sequence[Lesson], **fields: Any) -> None:
    """Record a rejection or a retirement, and take the lessons' lines out."""
    entries = [entry for lesson in lessons for entry in lesson.entries]
    worded = [entry for entry in entries if not entry.is_wordless]
    outcome.record(
        action,
        (entry.key for entry in entries),
        removed=outcome.take_out(entries),
        replaces=_replaced_by_deciding_on(lessons),
        words=tuple(sorted({wording_hash(entry.words) for entry in worded})),
        **fields,
    )
    outcome.growth -= sum(lesson.state == APPROVED for lesson in lessons)


def _replaced_by_deciding_on(lessons: Sequence[Lesson]) -> tuple[str, ...]:
    decisions = (decision for lesson in lessons for decision in lesson.decisions)
    return tuple(sorted({decision.id for decision in decisions if decision.action != DISMISS}))


def _answers(choice: Choice) -> tuple[str, ...]:
    """The evidence that the person has weighed, so that it does not come back as news."""
    request, inbox = choice.request, choice.inbox
    found = {proposal.id for proposal in choice.proposals} & set(request.ids)  # for `--undo ID`
    for lesson in choice.lessons:
        if _answers_wrong_marks(choice, lesson):
            found.update(mark.name for mark in lesson.wrong)
        if lesson.state == APPROVED and request.action == APPROVE:
            found.update(challenge.token for challenge in lesson.challenges if challenge.token)
        repeats = [inbox.lessons.by_key[key] for key in lesson.same_as]
        for proposal in inbox.about(lesson):
            if proposal.kind in (kinds.PROMOTE, kinds.RELAPSE, kinds.RELATED):
                repeats += proposal.lessons
        for other in repeats:
            if other not in choice.lessons and not other.is_local:
                found.update(entry.key for entry in other.new_sightings)
    return tuple(sorted(found))


def _answers_wrong_marks(choice: Choice, lesson: Lesson) -> bool:
    """False where the marks may have come after the person chose to approve the lesson."""
    is_first_approval = choice.request.action == APPROVE and lesson.state != APPROVED
    return not (choice.may_be_stale and is_first_approval)


def _wrong_marks_note(choice: Choice) -> Iterator[str]:
    for lesson in choice.lessons:
        if not lesson.wrong:
            continue
        marked = f"{lesson.id} was marked wrong on {lesson.wrong[-1].date}"
        if _answers_wrong_marks(choice, lesson):
            yield f"{marked}, which this answers"
        else:
            yield f"{marked}. The plan may be older than that, so it stays disputed"


def _refuse_local(home: Home, lessons: Sequence[Lesson]) -> None:
    if note := next((lesson for lesson in lessons if lesson.is_local), None):
        section = (note.section or sections.KNOWLEDGE).split()[0].lower()
        raise Refusal(
            f"{note.id} is a local note, and approved lessons are committed. To share it first:\n"
            f"  learnings append {quoted(home.argument)} --section {section} "
            f"--text {quoted(shown(note.words))}"
        )


def _refuse_to_join_conflict(choice: Choice) -> None:
    for proposal in choice.inbox.about(choice.lessons[0]):
        is_pair = proposal.kind in (kinds.CONFLICT, kinds.DISPUTED) and len(proposal.lessons) > 1
        if is_pair and all(lesson in choice.lessons for lesson in proposal.lessons):
            raise Refusal(
                f"{' and '.join(lesson.id for lesson in proposal.lessons)} conflict, so neither "
                "wording can stand for both; approve one, or say what holds in new words"
            )
