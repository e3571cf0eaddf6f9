"""Lessons that keep helping or relapsing, and so deserve a place outside a skill's memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from ..base.errors import Finding
from ..matching.verdict import CONFLICT, compare
from ..matching.words import keywords, stem
from ..model import proposals
from ..model.lesson import LIVE, Lesson
from ..model.resolve import resolve
from ..skills import names
from ..skills.home import LOCAL, Home
from ..storage.memory import read
from ..storage.wording import shown
from . import subjects, vocabulary

REFERENCE, RULE = "reference", "rule"
LEAST_LESSONS, LEAST_SKILLS = 3, 2
_ONE_LESSON, _ONE_SUBJECT = 0.45, 0.07  # mean similarities


class Held(NamedTuple):
    """A lesson, and the skill that holds it."""

    skill: Home
    lesson: Lesson
    id: str
    text: str  # redacted
    relapsed: bool

    @property
    def evidence(self) -> str:
        facts = [self.lesson.state, proposals.evidence(self.lesson), *["relapsed"] * self.relapsed]
        return f"{self.text} ({self.skill.name} {self.id}: {', '.join(facts)})"


class Theme(NamedTuple):
    name: str
    route: str  # REFERENCE or RULE
    owner: str | None  # the skill that would get the page
    skills: list[str]
    seen: int
    keywords: list[str]
    ids: list[str]
    evidence: list[str]


def gather(skills: Sequence[Home], today: date, problems: list[Finding]) -> list[Held]:
    """The shared lessons that nobody has turned down or challenged."""
    found = []
    for skill in skills:
        lessons = resolve(read(skill))
        problems += lessons.memory.unreadable
        pending = proposals.propose(lessons, today) if proposals.relapses(lessons, today) else []
        relapsed = {one.lessons[0] for one in pending if one.kind == proposals.RELAPSE}
        for one in lessons:
            is_private = one.wording.role == LOCAL or one.wording.is_wordless or one.is_withheld
            is_doubted = one.is_disputed or one.is_auto
            if (one.state in LIVE or one in relapsed) and not is_private and not is_doubted:
                text = shown(one.wording.words)
                found.append(Held(skill, one, lessons.handle(one.wording), text, one in relapsed))
    return found


def propose(held: Sequence[Held]) -> list[Theme]:
    """Rules first. A lesson that belongs in a rule is not also asked into a page."""
    if not _is_proven(held):
        return []
    themes: list[Theme] = []
    by_skill: dict[Home, list[Held]] = {}
    for group in subjects.groups([one.text for one in held], _ONE_LESSON, _conflict):
        same = [held[at] for at in group]
        if not _is_proven(same):
            continue
        if len({one.skill.name for one in same}) >= LEAST_SKILLS:  # a copy is no second skill
            words = subjects.common_words([one.text for one in same])
            themes.append(_theme(RULE, same, words))
        else:
            best = max(same, key=lambda one: (one.relapsed, len(one.lesson.helped)))
            by_skill.setdefault(best.skill, []).append(best)
    themes += [theme for own in by_skill.values() for theme in _pages(own)]
    return sorted(themes, key=lambda theme: (theme.route != RULE, -theme.seen, theme.name))


def _conflict(a: str, b: str) -> bool:
    return a != b and compare(a, b).kind == CONFLICT


def _is_proven(held: Sequence[Held]) -> bool:
    helped = {day for one in held for day in one.lesson.helped}
    return len(helped) >= proposals.PROMOTE_DAYS or any(one.relapsed for one in held)


def _pages(own: list[Held]) -> Iterator[Theme]:
    """A subject is a telling word that most of a group share. The skill's own name comes last."""
    title = keywords(own[0].skill.name)
    for group in subjects.groups([one.text for one in own], _ONE_SUBJECT):
        least = max(LEAST_LESSONS, len(group) // 2 + 1)
        shared = subjects.common_words([own[at].text for at in group], least)
        if words := [word for word in shared if not vocabulary.is_common(word)]:
            words.sort(key=lambda word: stem(word) in title)
            yield _theme(REFERENCE, [own[at] for at in group], words)


def _theme(route: str, held: list[Held], words: list[str]) -> Theme:
    return Theme(
        name=names.slug(" ".join(words[: 2 if route == REFERENCE else 3])),
        route=route,
        owner=str(held[0].skill.folder) if route == REFERENCE else None,
        skills=list(dict.fromkeys(one.skill.name for one in held)),
        seen=len(held),
        keywords=words,
        ids=[one.id for one in held],
        evidence=[one.evidence for one in held],
    )
