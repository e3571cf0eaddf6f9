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
from . import editing
from .file import Block, LessonFile, parse

Key = tuple[str, str]


def merge(path: Path, base: str, ours: str, theirs: str) -> str:
    if ours in (base, theirs) or theirs == base:
        return theirs if ours == base else ours
    if path.suffix == ".jsonl":
        known = set(base.splitlines()) | set(ours.splitlines())
        lines = [line.rstrip("\r\n") for line in markdown.split_lines(theirs)]
        return markdown.add_lines(ours, [line for line in lines if line not in known])
    old, mine, other = (parse(path, text) for text in (base, ours, theirs))
    for file in (mine, other):
        editing.refuse_if_damaged(file)
    return _with_additions(_without_removals(old, mine, other), old, mine, other).document.text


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


def _keys(file: LessonFile) -> list[tuple[Key, Block]]:
    def key(block: Block) -> Key:
        lines = file.lines_of(block.start, block.end)
        return (block.place.title or "").lower(), "\n".join(line.rstrip() for line in lines)

    return [(key(block), block) for block in file.blocks]


def _counts(file: LessonFile) -> Counter[Key]:
    return Counter(key for key, _ in _keys(file))


def _without_removals(old: LessonFile, mine: LessonFile, other: LessonFile) -> LessonFile:
    before, ours = _counts(old), _counts(mine)
    removed = (before - _counts(other)) - (before - ours)
    spans = []
    for key, block in reversed(_keys(mine)):
        if removed[key] > 0:
            removed[key] -= 1
            spans.append((block.start, block.end))
    file = parse(mine.path, editing.remove_spans(mine, spans))
    # A heading that the other side removed goes too, unless this side put something under it.
    dropped = _titles(old) - _titles(other) - {block.place.title for block in file.blocks}
    headings = [(i, i + 1) for i, place in file.places.items() if place.title in dropped]
    return parse(mine.path, editing.remove_spans(file, headings))


def _titles(file: LessonFile) -> set[str | None]:
    return {place.title for place in file.places.values() if place.title}


def _with_additions(
    file: LessonFile, old: LessonFile, mine: LessonFile, other: LessonFile
) -> LessonFile:
    before = _counts(old)
    added = (_counts(other) - before) - (_counts(mine) - before)
    # A lesson that both sides added, or that one respelled while the other archived it.
    ids_before, ids_now = {e.id for e in old.entries}, {e.id for e in file.entries}
    settled = (ids_now - ids_before) | (ids_before - {e.id for e in mine.entries})
    skipped = {entry.line - 1 for entry in other.entries if entry.id in settled}
    runs: list[tuple[Block, list[str]]] = []
    for key, block in _keys(other):
        if added[key] > 0 and block.start not in skipped:
            added[key] -= 1
            lines = editing.outdented(other.lines_of(block.start, block.end))
            previous = runs[-1][0] if runs else None
            if (
                previous
                and previous.is_bullet
                and block.is_bullet
                and previous.place == block.place
            ):
                runs[-1][1].extend(lines)
            else:
                runs.append((block, lines))
    for block, lines in runs:
        file = parse(file.path, editing.insert(file, block.place.title, lines))
    return file
