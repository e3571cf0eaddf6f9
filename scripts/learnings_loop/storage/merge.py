"""Three-way merge of learnings files, block by block.

Git's line merge conflicts whenever two branches append to one section, and its union
merge can put a lesson under the wrong heading. Here each bullet or paragraph is known
by its content and its heading. What either side added stays, what either side removed
goes, and a block that both sides edited is kept in both forms.
"""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from ..base import markdown
from ..base.errors import Refusal
from ..skills.home import ARCHIVE, RAW
from . import editing
from .blocks import Block, places_in_use
from .editing import AT_END, SORTED, Titles, folded
from .entry import Entry, spelling
from .lesson_file import LessonFile, parse
from .memory import role_of

Key = tuple[Titles, str]


def merge(path: Path, base: str, ours: str, theirs: str) -> str:
    """The merged text of the file at `path`, or a refusal if that would lose an entry."""
    if ours in (base, theirs) or theirs == base:
        return theirs if ours == base else ours
    if path.suffix == ".jsonl":
        return _merge_lines(base, ours, theirs)
    old, mine, other = (
        parse(path, text, role_of(path.name) or RAW) for text in (base, ours, theirs)
    )
    for file in (mine, other):
        editing.refuse_if_damaged(file)
    text = _with_additions(_without_removals(old, mine, other), old, mine, other)
    added = (_sayings(mine) | _sayings(other)) - _sayings(old)
    kept_by_both = _sayings(mine) & _sayings(other)
    if not _sayings(parse(path, text)) >= added | kept_by_both:
        raise Refusal(f"{path}: an entry would not read the same once merged; merge it by hand")
    return text


def _merge_lines(base: str, ours: str, theirs: str) -> str:
    """The merged decisions, which are a set. A line is only ever removed to erase words from it."""
    old, mine, other = (
        dict.fromkeys(line.rstrip("\r\n") for line in markdown.split_lines(text))
        for text in (base, ours, theirs)
    )
    removed = old.keys() - other.keys()
    kept = [line for line in markdown.split_lines(ours) if line.rstrip("\r\n") not in removed]
    added = [line for line in other if line not in old and line not in mine]
    return markdown.add_lines("".join(kept), added)


def resolve(path: Path, working: str, base: str, ours: str, theirs: str) -> str:
    """Merge for a file where git left markers, unless that would lose an edit made since."""
    known = {line.strip() for text in (base, ours, theirs) for line in text.splitlines()}
    for number, line in enumerate(working.splitlines(), 1):
        if (
            line.strip() not in known
            and line.strip()
            and not line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||"))
        ):
            raise Refusal(
                f"{path}:{number}: edited since git stopped; finish by hand, then `git add` it"
            )
    return merge(path, base, ours, theirs)


def _saying(entry: Entry) -> object:
    """What an entry says, in a form that a formatter leaves the same."""
    return entry.date, entry.heading, spelling(entry.body)


def _sayings(file: LessonFile) -> set[object]:
    return set(map(_saying, file.entries))


def _keys(file: LessonFile) -> list[tuple[Key, Block]]:
    def key(block: Block) -> Key:
        lines = file.lines_of(block.start, block.end)
        return folded(block.place.titles), "\n".join(line.rstrip() for line in lines)

    return [(key(block), block) for block in file.blocks]


def _counts(file: LessonFile) -> Counter[Key]:
    return Counter(key for key, _ in _keys(file))


def _without_removals(old: LessonFile, mine: LessonFile, other: LessonFile) -> LessonFile:
    """Our file without the blocks and headings that the other side removed."""
    before, ours = _counts(old), _counts(mine)
    removed = (before - _counts(other)) - (before - ours)
    spans = []
    for key, block in reversed(_keys(mine)):
        if removed[key] > 0:
            removed[key] -= 1
            spans.append((block.start, block.end))
    file = parse(mine.path, editing.remove(mine, spans), mine.role)
    # A heading that the other side removed goes too, unless this side put something under it.
    dropped = _titles(old) - _titles(other) - places_in_use(file.blocks)
    headings = [(i, i + 1) for i, place in file.places.items() if place.titles in dropped]
    return parse(mine.path, editing.remove(file, headings), mine.role)


def _titles(file: LessonFile) -> set[Titles]:
    return {place.titles for place in file.places.values() if place.titles}


def _with_additions(file: LessonFile, old: LessonFile, mine: LessonFile, other: LessonFile) -> str:
    """The text of `file` with the blocks that only the other side added."""
    before = _counts(old)
    added = (_counts(other) - before) - (_counts(mine) - before)
    # An entry that both sides added, or that one respelled while the other archived it.
    settled = _sayings(file) | (_sayings(old) - _sayings(mine))
    skipped = {entry.line - 1 for entry in other.entries if _saying(entry) in settled}
    additions: dict[Titles, list[list[str]]] = {}
    for key, block in _keys(other):
        if added[key] > 0 and block.start not in skipped:
            added[key] -= 1
            lines = editing.outdented(other.lines_of(block.start, block.end))
            additions.setdefault(block.place.titles, []).append(lines)
    return editing.insert(file, additions, SORTED if file.role == ARCHIVE else AT_END)
