"""What a skill's lessons are. Every verb asks `resolve`, and none works it out for itself.

Only identical text or a decision makes two entries one lesson. Links and marks are evidence.
No state depends on the order of lines, so none depends on the order of merges.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date

from ..base.text import visible
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, RAW, REVIEWS
from ..storage import marks
from ..storage.decision import (
    APPROVE,
    ARRIVED,
    DAMAGED,
    FORGET,
    MOVE,
    REJECT,
    RENAME,
    RETIRE,
    UNDO,
    VERDICTS,
    Decision,
)
from ..storage.entry import ID_LENGTH, SUPERSEDES, Entry, plain
from ..storage.memory import Memory
from .lesson import (
    APPROVED,
    LIVE,
    MOVED,
    REJECTED,
    RETIRED,
    SUPERSEDED,
    SUPERSEDED_BY,
    UNREVIEWED,
    Lesson,
    Lessons,
    Rival,
)

_RAW_ROLES = (ARCHIVE, RAW, LOCAL)
_ROLES = (*_RAW_ROLES, CONSOLIDATED, REVIEWS)


class Sets:
    """Disjoint sets of names."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def root(self, name: str) -> str:
        while (parent := self._parents.get(name, name)) != name:
            self._parents[name] = name = self._parents.get(parent, parent)
        return name

    def join(self, names: Iterable[str]) -> None:
        roots = {self.root(name) for name in names}
        self._parents.update(dict.fromkeys(roots, min(roots, default="")))


def resolve(memory: Memory) -> Lessons:
    lessons = Lessons(memory)
    copies = sorted(memory.decisions, key=lambda d: (d.call, d.id, d.added, d.removed, d.version))
    every = list({d.id: d for d in copies}.values())  # a merge may keep a line twice
    undone = {one for d in every if d.action == UNDO for one in d.replaces}
    lessons.decisions = [d for d in every if d.id not in undone]
    for rename in (d for d in every if d.action == RENAME and d.entries):
        old = rename.entries[0]
        lessons.renamed.setdefault(old[:ID_LENGTH], {})[old] = rename.lesson
    lessons.forgotten = _forgotten(memory, every)
    entries = sorted(
        (e for e in memory.entries() + memory.kept if e.key not in lessons.forgotten),
        key=lambda e: (e.date or date.min, _ROLES.index(e.role), e.line),
    )
    for entry in entries:
        lessons.by_id.setdefault(entry.id, []).append(entry)
    named = {d.id: list(_keys(lessons, (*d.entries, d.lesson), d.date)) for d in every}
    sets = _identical(lessons, entries)
    standing = _standing(lessons.decisions, named, sets)
    joined: dict[str, str] = {}  # a verdict makes one lesson of the texts on which it stands
    for key, found in standing.items():
        sets.join((key, *(joined.setdefault(d.id, key) for d in found if d.action != REJECT)))
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(sets.root(entry.key), []).append(entry)
    lessons.all = [Lesson(group) for group in groups.values()]
    lessons.by_key = {entry.key: lesson for lesson in lessons for entry in lesson.entries}
    for decision in every:
        for lesson in {lessons.by_key[key] for key in named[decision.id]}:
            lesson.decisions.append(decision)
    for key, found in standing.items():
        lessons.by_key[key].standing += [d for d in found if d not in lessons.by_key[key].standing]
    for lesson in lessons:
        _settle(lesson, undone, named)
    if any(problem.file.suffix == ".jsonl" for problem in memory.unreadable):
        for lesson in lessons:  # any of them may have been rejected
            lesson.is_withheld = True
    _weigh(lessons, entries)
    for lesson in lessons:
        lesson.id = lessons.handle(lesson.wording)
    return lessons


def _keys(lessons: Lessons, refs: Iterable[str], by: date) -> Iterator[str]:
    for ref in filter(None, refs):
        entry = lessons.stored(ref)
        # A bare id cannot mean an entry that was written after it was stored.
        if entry and (len(ref) > ID_LENGTH or ((entry.date or by) - by).days <= 1):
            yield entry.key


def _forgotten(memory: Memory, decisions: list[Decision]) -> set[str]:
    """What was forgotten, and any line that another branch made of it and of nothing else."""
    keys = {key for d in decisions if d.action == FORGET for key in d.entries}
    if not keys:
        return keys
    approvals = [decision for decision in decisions if decision.action == APPROVE]
    made = {d.lesson for d in approvals if not keys.isdisjoint(d.entries + d.about)}
    made -= {d.lesson for d in approvals if keys.isdisjoint(d.entries + d.about)}
    staying = {plain(e.words) for e in memory.entries(*_RAW_ROLES) if e.key not in keys}
    return keys | made - {
        e.key for e in memory.entries() + memory.kept if plain(e.words) in staying
    }


def _identical(lessons: Lessons, entries: list[Entry]) -> Sets:
    sets = Sets()
    first: dict[str, str] = {}
    for entry in entries:
        if entry.tags.link and entry.is_wordless:
            twin = lessons.stored(entry.tags.link.target)
            key = twin.key if twin else entry.key
        else:
            key = first.setdefault(plain(visible(entry.words)), entry.key)
        if key != entry.key:
            sets.join((key, entry.key))
    for renames in lessons.renamed.values():  # a merge may bring the old spelling back
        for pair in renames.items():
            sets.join(_keys(lessons, pair, date.max))
    return sets


def _standing(
    decisions: list[Decision], named: dict[str, list[str]], sets: Sets
) -> dict[str, list[Decision]]:
    """For each text, the verdicts that no other verdict on it replaces."""
    verdicts: dict[str, list[Decision]] = {}
    for decision in decisions:
        if decision.action in VERDICTS:
            for root in {sets.root(key) for key in named[decision.id]}:
                verdicts.setdefault(root, []).append(decision)
    return {
        root: [old for old in found if not any(_replaces(new, old, found) for new in found)]
        for root, found in verdicts.items()
    }


def _replaces(new: Decision, old: Decision, verdicts: list[Decision]) -> bool:
    if old.id in new.replaces:
        return True
    if new.version == old.version == 1:  # it could not reject what it knew to be approved
        return new.call > old.call and (new.action, old.action) != (REJECT, APPROVE)
    # An older branch's first approval tells whoever retired the lesson nothing new.
    is_first = not any(other.id in old.replaces for other in verdicts)
    knew = new.version == 1 or any(d.action == APPROVE and d.id in new.replaces for d in verdicts)
    is_outranked = (new.action, old.action) == (RETIRE, APPROVE) and old.date <= new.date
    return is_outranked and is_first and (knew or bool(new.removed))


def _settle(lesson: Lesson, undone: set[str], named: dict[str, list[str]]) -> None:
    """Give a lesson the state that its verdicts and the consolidated file give it."""
    if not lesson.decisions and all(e.role in _RAW_ROLES for e in lesson.entries):  # as most are
        lesson.unseen = lesson.sightings
        if any(entry.tagged_superseded for entry in lesson.entries):
            lesson.state = SUPERSEDED
        return
    counted = [d for d in lesson.decisions if d.id not in undone]
    seen = {key for d in counted if d.action in VERDICTS for key in named[d.id]}
    lesson.standing.sort(key=lambda d: (d.call, d.id))
    lesson.unseen = [entry for entry in lesson.sightings if entry.key not in seen]
    lesson.is_withheld = any(d.action == DAMAGED for d in counted)
    written = tuple(
        d.lesson for d in lesson.decisions if d.action == APPROVE and (d.added or d.version == 1)
    )
    pasted = [
        entry
        for entry in lesson.entries
        if entry.role == CONSOLIDATED and not entry.tagged_superseded
        if entry.key not in seen and not entry.key.startswith(written)
    ]
    lines = {
        d.id: line for d in lesson.standing if (line := _line_of(d, lesson, counted, named[d.id]))
    }
    against = [d for d in lesson.standing if d.action != APPROVE]
    if lines and all(d.version == 1 for d in lesson.standing):  # its line outranked a rejection
        against = []
    moves = [d for d in counted if d.action == MOVE]
    if moves and moves[-1].kind != ARRIVED and set(lesson.keys) <= set(named[moves[-1].id]):
        lesson.state = MOVED
    elif pasted or (lines and not against):
        lesson.state = APPROVED
        found = {plain(entry.words): entry for entry in (*lines.values(), *pasted)}
        lesson.wordings = sorted(found.values(), key=lesson.entries.index)
        days = [d.date for d in lesson.standing if d.id in lines] + [e.date for e in pasted]
        lesson.decided_on = max(filter(None, days), default=None)
    elif lines:
        lesson.is_split = True
    elif lesson.standing:  # with no verdict against it, a person deleted its line by hand
        last = (against or lesson.standing)[-1]
        lesson.state, lesson.decided_on = REJECTED if last.action == REJECT else RETIRED, last.date
    elif all(entry.role == REVIEWS or entry.key.startswith(written) for entry in lesson.entries):
        lesson.state = SUPERSEDED  # a wording that was taken back
    elif any(entry.tagged_superseded for entry in lesson.entries):
        lesson.state = SUPERSEDED


def _line_of(
    verdict: Decision, lesson: Lesson, counted: list[Decision], keys: list[str]
) -> Entry | None:
    """An approval's line. A merge may have dropped it, for a decision that it had not seen."""
    if verdict.action != APPROVE or not keys:
        return None
    copies = [entry for entry in lesson.entries if entry.key == keys[-1]]
    if in_file := [entry for entry in copies if entry.role == CONSOLIDATED]:
        return in_file[0]
    others = (d for d in counted if d is not verdict and d.id not in verdict.replaces)
    dropped = [text for d in others for text in d.removed] if verdict.version > 1 else []
    return next((e for e in copies if any(e.body in text for text in dropped)), None)


def _weigh(lessons: Lessons, entries: list[Entry]) -> None:
    """Attach the marks and links to their lessons."""
    answers = [one for decision in lessons.decisions for one in decision.answers]
    answered = {*answers, *_keys(lessons, answers, date.max)}
    pairs = [
        (entry.date or date.min, marks.OF_LINK[link.kind], entry.key, entry, other)
        for entry in entries
        if (link := entry.tags.link) and (other := lessons.stored(link.target))
    ]
    found = {key: lessons.stored(key) for key in {k for m in lessons.memory.marks for k in m.keys}}
    for mark in lessons.memory.marks:
        one, other = found[mark.keys[0]], found[mark.keys[-1]]
        if one and mark.kind == marks.HELPED:
            lessons.by_key[one.key].helped.add(mark.date)
        elif one and mark.kind == marks.WRONG:
            lesson = lessons.by_key[one.key]
            if mark.name not in answered and lesson.state in LIVE:
                lesson.wrong = sorted([*lesson.wrong, mark])
        elif one and other:
            pairs.append((mark.date, mark.kind, mark.name, one, other))
    pairs.sort(key=lambda pair: pair[:3])
    pairs = [p for p in pairs if lessons.by_key[p[3].key] is not lessons.by_key[p[4].key]]
    _supersede(lessons, [p for p in pairs if p[1] != marks.SAME and p[2] not in answered])
    for _, kind, token, one, other in pairs:
        a, b = lessons.by_key[one.key], lessons.by_key[other.key]
        if kind == marks.SAME:
            a.repeats.append(Rival(kind, b, token))
            b.repeats.append(Rival(kind, a, token))
        elif token not in answered and (kind != SUPERSEDES or not b.is_withheld):
            _oppose(kind, a, b, token)
    for question in (d for d in lessons.decisions if d.action == APPROVE and d.about):
        asked, sides = (
            dict.fromkeys(lessons.by_key[key] for key in _keys(lessons, refs, question.date))
            for refs in (question.entries, question.about)
        )
        if len(sides) == 2 and any(lesson.state == APPROVED for lesson in asked):
            first, second = sides
            _oppose(marks.CONFLICT, first, second, "")


def _oppose(kind: str, a: Lesson, b: Lesson, token: str) -> None:
    if a.state in LIVE and b.state in LIVE:
        a.rivals.append(Rival(kind, b, token))
        b.rivals.append(Rival(SUPERSEDED_BY if kind == SUPERSEDES else kind, a, token))


def _supersede(lessons: Lessons, pairs: list[tuple[date, str, str, Entry, Entry]]) -> None:
    """A later entry may replace an unreviewed lesson that has not been seen or used since.

    One that challenges an approved lesson stays, as does a ring: a person has to settle those.
    """
    sides = [(lessons.by_key[one.key], lessons.by_key[other.key]) for *_, one, other in pairs]
    staying = {one for one, other in sides if other.state == APPROVED}
    beaten: dict[Lesson, tuple[Lesson, Entry]] = {}
    for (day, kind, _, new, old), (winner, loser) in zip(pairs, sides):
        is_open = loser.state == UNREVIEWED and not loser.is_split and loser not in staying
        if kind == SUPERSEDES and is_open and winner.state != REJECTED and not new.tags.auto:
            days = [entry.date for entry in loser.sightings if entry.date and entry.key != old.key]
            is_later = day == date.min or (old.date or day) <= day
            if is_later and all(d < day for d in days) and all(d <= day for d in loser.helped):
                beaten[loser] = winner, new
    for loser, (winner, new) in beaten.items():
        passed = {loser}
        while winner in beaten and winner not in passed:
            passed.add(winner)
            winner = beaten[winner][0]
        if winner is loser:
            continue
        if new.role == LOCAL and not loser.is_local:
            loser.is_withheld = True  # the others still have it, and it still needs its review
        else:
            loser.state, loser.wrong = SUPERSEDED, []
