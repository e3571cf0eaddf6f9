"""Find a lesson that several skills have each learnt. It belongs to the project instead."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..base.errors import Finding
from ..matching import clusters
from ..model import proposals
from ..model.lesson import APPROVED, Lesson
from ..model.resolve import resolve
from ..skills import names
from ..skills.home import PROJECT, SKILL, Home
from ..storage.memory import read
from ..storage.wording import shown

_SAME_LESSON = 0.45  # the mean similarity from which several wordings count as one lesson
_NAME_WORDS = 6


class SkillLesson(NamedTuple):
    skill: Home
    lesson: Lesson
    text: str  # redacted


class Move(NamedTuple):
    """One lesson to move to the project. Each list starts with the copy that should move."""

    name: str
    route: str  # always PROJECT, as is `owner`
    owner: str
    skills: list[str]
    seen: int
    ids: list[str]
    folders: list[str]  # the skill that holds each of `ids`
    evidence: list[str]


def gather(homes: Sequence[Home], problems: list[Finding]) -> list[SkillLesson]:
    """The skills' lessons that agents recall, without local notes and disputed ones."""
    found = []
    for home in homes:
        if home.kind != SKILL:
            continue
        lessons = resolve(read(home))
        problems += lessons.memory.unreadable
        for lesson in lessons:
            if lesson.is_visible and not lesson.is_local and not lesson.is_disputed:
                found.append(SkillLesson(home, lesson, shown(lesson.words)))
    return found


def propose(lessons: Sequence[SkillLesson]) -> list[Move]:
    """A move for each lesson that two skills or more hold, the most widespread first."""
    moves = []
    for group in clusters.groups([held.text for held in lessons], _SAME_LESSON):
        copies = [lessons[position] for position in group]
        if len({copy.skill.name for copy in copies}) > 1:  # a skill's own copy is no second skill
            moves.append(_move(sorted(copies, key=_strength, reverse=True)))
    return sorted(moves, key=lambda move: (-len(move.skills), move.name))


def _strength(copy: SkillLesson) -> tuple[bool, int]:
    return copy.lesson.state == APPROVED, len(copy.lesson.helped)


def _move(copies: list[SkillLesson]) -> Move:
    """The proposal to move the first of `copies`."""
    return Move(
        name=names.slug(" ".join(copies[0].text.split()[:_NAME_WORDS])),
        route=PROJECT,
        owner=PROJECT,
        skills=list(dict.fromkeys(copy.skill.name for copy in copies)),
        seen=len(copies),
        ids=[copy.lesson.id for copy in copies],
        folders=[str(copy.skill.folder) for copy in copies],
        evidence=[
            f"{text} ({skill.name} {lesson.id}: {lesson.state}, {proposals.evidence(lesson)})"
            for skill, lesson, text in copies
        ],
    )
