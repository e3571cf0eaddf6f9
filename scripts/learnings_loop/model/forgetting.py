"""Erase a lesson's words from every file, and say what git still holds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ..base import git, paths
from ..skills.home import CONSOLIDATED, REVIEWS, Home
from ..storage.decision import APPROVE, FORGET, MOVE
from ..storage.entry import Entry, fingerprint, plain
from ..storage.lesson_file import parse
from .lesson import Lesson, Lessons
from .verdicts import Ruling

_SEARCHED = 40  # characters of a line, which git looks for
# A lesson may have been imported from notes, or pasted into a SKILL.md.
_TEXT_FILES = [f":(top,glob,icase)**/{name}" for name in ("learnings*", "*.md", "*.txt")]


def forget(ruling: Ruling, lesson: Lesson, others: Iterable[Ruling]) -> str:
    """`others` are the skills that it may have been moved from."""
    refs = {ref for entry in lesson.entries for ref in (entry.key, entry.id)}
    erased = _erase(ruling, refs)
    for other in others:
        if any(d.action == MOVE and refs.intersection(d.entries) for d in other.memory.decisions):
            _erase(other, refs)
    for entry in lesson.entries:
        if entry.role != REVIEWS and not entry.is_wordless:
            written = ruling.lines_of(entry)[0].rstrip()  # it may wrap, or be spaced oddly
            ruling.forgotten += [entry.text[:_SEARCHED], written[-_SEARCHED:]]
    ruling.forgotten = ruling.forgotten or [lesson.wording.text[:_SEARCHED]]
    said = f"forgot {lesson.wording.id}: its words are gone from every learnings file"
    for path in dict.fromkeys(entry.file for entry in erased if not ruling.is_ours(entry)):
        said += f"\n  except {path}, which the plugin ships; it is hidden there"
    for rest in ruling.lessons:
        if (
            rest.wording.key not in ruling.erase
            and plain(lesson.wording.text) in rest.wording.words
        ):
            said += f"\n  {rest.wording.id} is another lesson, and has the same words in it"
    return said


def _erase(ruling: Ruling, refs: set[str]) -> list[Entry]:
    """Those entries, their earlier wordings, and the open questions that quote them."""
    lessons = ruling.lessons
    approvals = [d for d in ruling.memory.decisions if d.action == APPROVE]
    made = (d.lesson for d in approvals if not refs.isdisjoint((*d.entries, *d.about)))
    lines = (lessons.by_key[entry.key] for entry in map(lessons.stored, made) if entry)
    named = [lessons.by_key[key] for key in refs if key in lessons.by_key]
    found = dict.fromkeys((*named, *(lesson for lesson in lines if not lesson.sightings)))
    entries = [entry for lesson in found for entry in lesson.entries]
    keys = {entry.key for entry in entries} | {ref for ref in refs if len(ref) > 7}
    ruling.remove(entries)
    ruling.erase |= keys
    words = {fingerprint(entry.text) for entry in entries if not entry.is_wordless}
    ruling.record(FORGET, keys, about=tuple(sorted(words)))
    return entries


def without(lessons: Lessons, keys: Collection[str], text: str) -> str:
    """A text that a decision keeps, or nothing if it is the line of one of those entries."""
    found = parse(lessons.memory.home.file(CONSOLIDATED), text).entries
    twins = (lessons.stored(entry.key) or entry for entry in found)
    return "" if any(entry.key in keys for entry in twins) else text


def still_in_git(home: Home, texts: Sequence[str]) -> str:
    if paths.root_of(home.store) is None:
        return "It is in no git repository, so no history holds the words."
    commits: dict[str, None] = {}
    try:
        for text in list(dict.fromkeys(texts))[:20]:
            search = ("log", "--all", "--format=%h", f"-S{text}", "--", *_TEXT_FILES)
            commits.update(dict.fromkeys(git.ask(home.store, *search).split()))
    except git.GitError:
        return "Git's history may still hold the words."
    if not commits:
        return "No commit in git's history holds the words as they were last written."
    return (
        f"Git's history still holds the words, in {' '.join(list(commits)[:10])}, and so does "
        "every clone. To remove them there, rewrite that history, as with `git filter-repo`."
    )
