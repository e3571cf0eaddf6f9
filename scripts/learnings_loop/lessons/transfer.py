"""Move a lesson to another skill, or erase it. Both take lines out of raw history."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from ..base.errors import Refusal
from ..skills.skill import CONSOLIDATED, LOCAL, MARKS, RAW, REVIEWS, Skill
from .decision import APPROVE, ARRIVED, DAMAGED, FORGET, MOVE, VERDICTS, Decision
from .entry import plain
from .file import parse
from .lesson import APPROVED, MOVED, Lesson, Lessons
from .memory import RAW_CAP
from .verdicts import Ruling
from .wording import shown, shown_lines


def move(source: Ruling, target: Ruling, lesson: Lesson) -> str:
    here, there = source.memory.skill, target.memory.skill
    if os.path.samefile(here.folder, there.folder):
        raise Refusal(f"{lesson.face.id} is in {there.name} already")
    texts = {plain(entry.words) for entry in lesson.entries}
    twins = (one for one in target.lessons if any(plain(e.words) in texts for e in one.entries))
    had = tuple(key for twin in twins if twin.state != MOVED for key in twin.keys)
    carry(source, target, lesson)
    source.record(MOVE, lesson.keys, to=_between(here, there), about=had)
    target.record(MOVE, lesson.keys, kind=ARRIVED, to=_between(there, here), about=had)
    return f"moved {lesson.face.id} to {there.name}, with its history and marks"


def partner(skill: Skill, decision: Decision) -> Skill:
    """The other skill of a move."""
    return Skill.at(Path(os.path.normpath(Path(os.path.realpath(skill.folder), decision.to))))


def _between(one: Skill, other: Skill) -> str:
    return Path(os.path.relpath(*(os.path.realpath(s.folder) for s in (other, one)))).as_posix()


def carry(source: Ruling, target: Ruling, lesson: Lesson, undoing: Decision | None = None) -> None:
    """Its lines, decisions and marks go to `target`, less any that were here before a move."""
    leave = set(undoing.about if undoing else ())
    skip = leave - set(undoing.entries if undoing else ())
    there = {(entry.identity, entry.role) for entry in target.memory.entries()}
    lines = [entry for entry in lesson.entries if entry.role != REVIEWS and entry.key not in skip]
    for entry in lines:
        if (entry.identity, entry.role) not in there:
            there.add((entry.identity, entry.role))
            text = "\n".join(source.lines_of(entry))
            if shown_lines(text) != text:
                raise Refusal(
                    f"{entry.file}:{entry.line}: this holds a secret or hidden text, which a move "
                    "would copy; run `learnings tidy` first"
                )
            target.add(entry.role, entry.place, source.lines_of(entry))
            target.arrivals += entry.role == RAW
    if target.memory.count(RAW) + target.arrivals > RAW_CAP:
        raise Refusal(f"{target.memory.skill.name} is at its cap of {RAW_CAP}; archive there first")
    source.remove(entry for entry in lines if entry.key not in leave)
    keys = set(lesson.keys) - skip
    known = {(d.id, d.added, d.removed) for d in target.memory.decisions}
    for decision in lesson.decisions:
        if decision.action not in (MOVE, DAMAGED) and decision.kind != MOVE:
            is_theirs = undoing and leave and decision.call < undoing.call
            if (decision.id, decision.added, decision.removed) not in known and not is_theirs:
                target.decisions.append(_portable(decision, lesson))
    source.erase |= keys - leave
    folder = source.memory.skill.file(MARKS)
    for mark in sorted(source.memory.marks - target.memory.marks):
        named = [source.lessons.stored(key) for key in mark.keys]
        if any(entry and entry.key in keys for entry in named):
            is_local = any(entry and entry.role == LOCAL for entry in named)
            target.mark(mark, local=is_local)
            if len(mark.keys) == 1 and not leave and (folder / mark.name).is_file():
                source.contents[folder / mark.name] = None
    source.growth -= lesson.state == APPROVED
    target.growth += lesson.state == APPROVED


def _portable(decision: Decision, lesson: Lesson) -> Decision:
    """Version 1 relies on the order of its file, which a copy does not have."""
    if decision.version > 1 or decision.action not in VERDICTS:
        return decision._replace(version=2)
    earlier = lesson.decisions[: lesson.decisions.index(decision)]
    return decision._replace(version=2, replaces=tuple(d.id for d in earlier))


def forget(ruling: Ruling, lesson: Lesson) -> str:
    """Erase it, with its earlier wordings and the open questions that quote it."""
    refs = {ref for entry in lesson.entries for ref in (entry.key, entry.id)}
    approvals = [d for d in ruling.memory.decisions if d.action == APPROVE]
    made = (d.lesson for d in approvals if not refs.isdisjoint((*d.entries, *d.about)))
    lines = (ruling.lessons.by_key[e.key] for e in map(ruling.lessons.stored, made) if e)
    quoting = [other for other in lines if not other.sightings]
    entries = [entry for one in (lesson, *quoting) for entry in one.entries]
    ruling.remove(entries)
    ruling.erase |= {entry.key for entry in entries}
    ruling.record(FORGET, (entry.key for entry in entries))
    ruling.forgotten += dict.fromkeys(plain(e.text) for e in lesson.entries if not e.is_wordless)
    said = f"forgot {lesson.face.id}: its words are gone from every learnings file"
    for path in dict.fromkeys(e.file for e in entries if not ruling.is_ours(e)):
        said += f"\n  except {path}, which the plugin ships; it is hidden there"
    words = plain(lesson.face.text)
    for other in ruling.lessons:
        if other is not lesson and other not in quoting and words in other.face.words:
            said += f"\n  {other.face.id} is another lesson, and has the same words in it"
    return said


def without(lessons: Lessons, keys: Collection[str], text: str) -> str:
    """A text that a decision keeps, or nothing if it is the line of one of those entries."""
    found = parse(lessons.memory.skill.file(CONSOLIDATED), text).entries
    twins = (lessons.stored(entry.key) or entry for entry in found)
    return "" if any(entry.key in keys for entry in twins) else text


def still_in_git(skill: Skill, texts: Sequence[str]) -> str:
    """What to tell a person about the commits that hold forgotten words."""
    from ..base import git

    if git.root_of(skill.store) is None:
        return "It is in no git repository, so no history holds the words."
    commits: dict[str, None] = {}
    try:
        for text in texts:
            search = ("log", "--all", "--format=%h", f"-S{shown(text)[:60]}", "--", "learnings*")
            commits.update(dict.fromkeys(git.ask(skill.store, *search).split()))
    except git.GitError:
        return "Git's history may still hold the words."
    if not commits:
        return "No commit in git's history holds the words as they were last written."
    return (
        f"Git's history still holds the words, in {' '.join(list(commits)[:10])}, and so does "
        "every clone. To remove them there, rewrite that history, as with `git filter-repo`."
    )
