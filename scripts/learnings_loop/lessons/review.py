"""Carry out a person's decisions. Raw history is never touched.

Each step is ordered so that a kill loses nothing: a lesson's text goes into the record
before it leaves the consolidated file, and evidence counts as approved only once the
lesson is in that file.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ..base import files
from ..base.errors import Refusal
from ..redaction import clean
from ..skills.skill import CONSOLIDATED, REVIEWS, Skill
from ..skills.wiring import seed_text
from . import decisions, editing, proposals, sections, wording
from .decisions import Decision
from .entry import Entry, Marks, identify, is_id, render, split_marks
from .file import LessonFile, parse
from .groups import Group, by_age
from .memory import CONSOLIDATED_CAP, Memory, exclusive
from .proposals import Proposal, Standing


class Wording(NamedTuple):
    """What the reviewer changes about the lesson that they approve."""

    text: str | None = None
    section: str | None = None


def consolidated_body(group: Group, text: str, today: date) -> str:
    """The approved form: the text, how often it was seen, and since when."""
    approved = [entry.marks for entry in group.approved if entry.marks.since]
    last = max((entry.date or date.min for entry in group.approved), default=date.min)
    carried = sum(marks.seen for marks in approved) + sum(day > last for day in group.days)
    starts = [*group.days, *(marks.since for marks in approved if marks.since)]
    seen = max(len(group.days), carried if approved else 0, 1)
    return text + str(Marks(seen=seen, since=min(starts, default=today)))


class Review:
    """Decisions on one skill. Each is checked against the files as they are at that moment."""

    def __init__(self, skill: Skill, today: date) -> None:
        self.skill, self.today = skill, today

    def approve(self, ids: Sequence[str], change: Wording) -> str:
        """Approve one proposal, or merge the lessons of several entries. Say what happened."""
        with exclusive(self.skill) as memory:
            standing = _standing(memory)
            proposal = self._proposal(standing, ids[0])
            if proposal is None:
                group = self._lesson(standing, ids)
                if change.text is None:
                    _refuse_to_join_rivals(standing, group)
                return self._merge(standing, group, change, "entry")
            if proposal.kind == proposals.PROMOTE_OUT:
                return self._retire(memory, proposal.merged)
            if proposal.kind == proposals.AGE_OUT:
                self._record(Decision(decisions.REJECT, proposal.kind, proposal.ids))
                return f"aged out {proposal.merged.face.id}"
            if proposal.reason == proposals.SUPERSEDED:
                return self._replace(memory, proposal, change)
            if proposal.kind == proposals.CONFLICT:
                return self._keep_as_question(memory, proposal, change)
            return self._merge(standing, proposal.merged, change, proposal.kind)

    def reject(self, one: str) -> str:
        with exclusive(self.skill) as memory:
            standing = _standing(memory)
            proposal = self._proposal(standing, one)
            if proposal and proposal.kind != proposals.PROMOTE:
                self._record(Decision(decisions.DISMISS, proposal.kind, proposal.ids))
                return f"dismissed the {proposal.kind} proposal {one}; its lessons stay as they are"
            group = proposal.merged if proposal else self._lesson(standing, [one])
            if group.approved:
                raise Refusal(f"{one} is approved; take it out with --retire {group.face.id}")
            self._record(Decision(decisions.REJECT, "entry", tuple(sorted(group.ids))))
            return f"rejected {one}"

    def retire(self, one: str) -> str:
        with exclusive(self.skill) as memory:
            standing = _standing(memory)
            proposal, entry = self._proposal(standing, one), memory.get(one)
            group = proposal.sides[0] if proposal else _group_of(standing, entry) if entry else None
            if group is None or not group.approved:
                raise Refusal(
                    f"{one} is not an approved lesson; `learnings recall` shows their ids"
                )
            return self._retire(memory, group)

    def _proposal(self, standing: Standing, one: str) -> Proposal | None:
        return next((p for p in standing.proposals(self.today) if p.id == one), None)

    def _lesson(self, standing: Standing, ids: Sequence[str]) -> Group:
        entries: dict[str, Entry] = {}
        superseded = {entry.id for entry, _ in standing.grouping.superseded}
        for one in ids:
            entry = standing.memory.get(one)
            if entry is None:
                raise Refusal(unknown(one))
            if entry.id in superseded:
                raise Refusal(f"{one} is superseded; decide on the lesson that replaced it")
            entries.update((e.id, e) for e in _group_of(standing, entry).entries)
        return Group(tuple(by_age(entries.values())))

    def _merge(self, standing: Standing, group: Group, change: Wording, kind: str) -> str:
        """Consolidate, and name each lesson whose own wording is given up."""
        outcome = self._consolidate(standing.memory, group, change, kind)
        parts = (g for g in standing.grouping.groups if g.ids <= group.ids - {group.face.id})
        folded = [f"\n  merged into it: {g.face.id} {clean(g.face.text)}" for g in parts]
        if not folded or change.text is not None:
            return outcome
        return f"{outcome}{''.join(folded)}\n  To part them, --retire it and approve each alone."

    def _consolidate(
        self,
        memory: Memory,
        group: Group,
        change: Wording,
        kind: str,
        replacing: Sequence[Entry] = (),
    ) -> str:
        body = consolidated_body(group, _text(change, group.face.text), self.today)
        section = change.section or group.face.section
        section = section or next((e.section for e in group.entries if e.section), None)
        if section is None:
            raise Refusal(f"{group.face.id} is under no known section; name one with --section")
        lesson = self._write(memory, body, section, [*group.approved, *replacing])
        self._record(Decision(decisions.APPROVE, kind, tuple(sorted(group.ids)), lesson))
        return f"approved {lesson} under {section}: {body}"

    def _replace(self, memory: Memory, proposal: Proposal, change: Wording) -> str:
        old, *new = proposal.sides
        if not new:
            return self._retire(memory, old)
        return self._consolidate(memory, new[0], change, proposal.kind, old.entries)

    def _keep_as_question(self, memory: Memory, proposal: Proposal, change: Wording) -> str:
        first, second = (side.face for side in proposal.sides)
        question = f'Which holds: "{first.text}" ({first.date}) or "{second.text}" ({second.date})?'
        body = _text(change, question)
        lesson = self._write(memory, body, sections.QUESTIONS, [])
        self._record(Decision(decisions.QUESTION, proposal.kind, proposal.ids, lesson))
        return f"kept as {lesson} under {sections.QUESTIONS}: {body}"

    def _retire(self, memory: Memory, group: Group) -> str:
        file = self._without(memory, group.approved)
        self._record(*self._farewells(group.approved, tuple(sorted(group.ids))))
        files.write(file.path, file.document.text)
        return f"retired {group.face.id}; its text stays in {REVIEWS}"

    def _write(self, memory: Memory, body: str, section: str, old: Sequence[Entry]) -> str:
        """Put a lesson in the consolidated file in place of `old`, and return its id."""
        lesson = identify(self.today, body)
        if not old and len(memory.consolidated) >= CONSOLIDATED_CAP:
            raise Refusal(
                f"{self.skill.name} has {len(memory.consolidated)} approved lessons and the cap is "
                f"{CONSOLIDATED_CAP}; make room with --retire ID"
            )
        file = editing.add(self._without(memory, old), section, [render(self.today, body)], "")
        self._record(*self._farewells(old, ()))
        files.write(file.path, file.document.text)
        return lesson

    def _without(self, memory: Memory, old: Sequence[Entry]) -> LessonFile:
        file = memory.writable(CONSOLIDATED)
        editing.refuse_if_conflicted(file)
        text = editing.remove(file, [entry for entry in old if entry.file == file.path])
        return parse(file.path, text if text.strip(files.BOM + " \r\n") else seed_text(self.skill))

    def _farewells(self, old: Sequence[Entry], evidence: tuple[str, ...]) -> list[Decision]:
        return [
            Decision(
                decisions.RETIRE, "entry", evidence or (e.id,), e.id, clean(render(e.date, e.body))
            )
            for e in old
        ]

    def _record(self, *made: Decision) -> None:
        decisions.record(self.skill.file(REVIEWS), made, self.today)


def unknown(one: str) -> str:
    if not is_id(one):
        return f"'{one}' is not an id: that is 7 hex digits, as `append` and `consolidate` print"
    return (
        f"no lesson or open proposal has the id {one}. It may be decided already, or new evidence "
        "changed it; `learnings consolidate` shows the current ones"
    )


def _standing(memory: Memory) -> Standing:
    for problem in memory.problems:
        if problem.code in ("unreadable", "bad-decision", "bad-json"):
            raise Refusal(str(problem))
    return Standing(memory)


def _refuse_to_join_rivals(standing: Standing, group: Group) -> None:
    for a, b in standing.disputes():
        if a.ids | b.ids <= group.ids:
            raise Refusal(
                f"{a.face.id} and {b.face.id} conflict, and several ids become one lesson; "
                "approve one of them, or say what holds with --text"
            )


def _group_of(standing: Standing, entry: Entry) -> Group:
    return next((g for g in standing.grouping.groups if entry.id in g.ids), Group((entry,)))


def _text(change: Wording, default: str) -> str:
    if change.text is None:
        return clean(default)
    return wording.prepare(split_marks(wording.one_line(change.text))[0]).text
