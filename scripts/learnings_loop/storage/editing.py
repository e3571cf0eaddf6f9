"""Add and remove whole bullets in the text of a learnings file. Other bytes stay as they are."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..base.errors import Refusal
from ..base.markdown import BLANK, HEADING
from .blocks import Block
from .entry import short_hash
from .lesson_file import LessonFile
from .unread import CONFLICT_MARKERS, CUT_SHORT, UNCLOSED

Titles = tuple[str, ...]  # a place, by its headings
Additions = Mapping[Titles, Sequence[Sequence[str]]]  # blocks of lines, by place

# Where a new bullet goes among those of its place.
AT_END = "at the end"
# Two branches that archive one bullet add it at the same line, so git cannot keep it twice.
SORTED = "sorted"
# At a gap that its hash picks. Branches then seldom add at the same line, which is a conflict.
SCATTERED = "scattered"


def refuse_if_conflicted(file: LessonFile) -> None:
    for problem in file.problems:
        if problem.code == CONFLICT_MARKERS:
            raise Refusal(str(problem))


def refuse_if_damaged(file: LessonFile) -> None:
    """Moving blocks around an open fence or comment would change which lessons it hides."""
    for problem in file.problems:
        if problem.code in (CONFLICT_MARKERS, UNCLOSED, CUT_SHORT):
            raise Refusal(str(problem))


def folded(titles: Titles) -> Titles:
    """The titles in lower case, by which two places are compared."""
    return tuple(title.lower() for title in titles)


def insert(file: LessonFile, additions: Additions, order: str = AT_END) -> str:
    """The text with each block in its place, whose headings are added if they are missing."""
    document, outline = file.document, _Outline(file)
    at: dict[int, list[str]] = {}  # the new lines that go before each old one
    for titles in sorted(additions, key=lambda titles: (folded(titles) not in outline.own, titles)):
        blocks = [list(block) for block in additions[titles]]
        if order == SORTED:
            blocks.sort()
        if folded(titles) in outline.own:
            bullets = outline.bullets.get(folded(titles), [])
            if last := _put_among(file, bullets, blocks, at, order):
                end = outline.last_line(outline.own[folded(titles)][1])
                _extend(at.setdefault(end, []), last, in_list=end in outline.lists)
        else:
            number, headings = outline.open(titles)
            at.setdefault(number, []).extend(headings)
            _extend(at[number], blocks, in_list=False)
    pieces = [document.bom]
    for number, line in enumerate([*document.lines, ""]):
        if new := at.get(number):
            if number and document.lines[number - 1][-1] not in "\r\n":
                pieces.append(document.newline)
            if not new[0] and (not number or document.kinds[number - 1] == BLANK):
                del new[0]
            if line and document.kinds[number] == HEADING and number not in outline.lists:
                new.append("")
            pieces += [added + document.newline for added in new]
        pieces.append(line)
    return "".join(pieces)


class _Outline:
    """Where each place's own lines are, and where its subheadings end."""

    def __init__(self, file: LessonFile) -> None:
        self.kinds = file.document.kinds
        starts = [i for i, place in file.places.items() if place.titles]
        ends = [*starts, len(self.kinds)]
        self.own: dict[Titles, tuple[int, int]] = {(): (0, ends[0])}
        self.tree: dict[Titles, tuple[int, int]] = {}  # the heading's level, and its last line
        following = dict(zip(file.places, [*file.places, len(self.kinds)][1:]))
        for start in starts:  # the title ends a place too, where two files were joined
            place, end = file.places[start], following[start]
            titles = folded(place.titles)
            self.own.setdefault(titles, (start, end))
            self.tree.setdefault(titles, (place.level, end))
            for depth in range(1, len(titles)):
                if self.tree.get(titles[:depth], (0, 0))[1] == start:
                    self.tree[titles[:depth]] = self.tree[titles[:depth]][0], end
        self.tree[()] = min([2, *(file.places[i].level for i in starts)]) - 1, ends[-1]
        self.bullets: dict[Titles, list[Block]] = {}
        for block in file.blocks:
            if block.is_bullet:
                self.bullets.setdefault(folded(block.place.titles), []).append(block)
        self.lists = {block.end for block in file.blocks if block.is_bullet}

    def last_line(self, end: int) -> int:
        """`end`, moved up past any blank lines."""
        while end and self.kinds[end - 1] == BLANK:
            end -= 1
        return end

    def open(self, titles: Titles) -> tuple[int, list[str]]:
        """Where a new place goes, and the headings that it still lacks."""
        known = max(n for n in range(len(titles) + 1) if folded(titles[:n]) in self.tree)
        level, end = self.tree[folded(titles[:known])]
        lines = []
        for depth in range(known, len(titles)):
            level = min(level + 1, 6)
            lines += ["", f"{'#' * level} {titles[depth]}"]
            self.tree[folded(titles[: depth + 1])] = level, end
        # What goes under the last heading must come before a new top one.
        return (end if end == len(self.kinds) else self.last_line(end)), lines


def _put_among(
    file: LessonFile,
    bullets: list[Block],
    blocks: list[list[str]],
    at: dict[int, list[str]],
    order: str,
) -> list[list[str]]:
    """Add to `at` the blocks that go before one of `bullets`, and return those that go last."""
    lines = file.document.lines
    starts = [bullet.start for bullet in bullets if not lines[bullet.start][0].isspace()]
    last = []
    gap = 0
    for block in blocks:
        if order == SCATTERED:
            gap = int(short_hash(block[0]), 16) % (len(starts) + 1)
        elif order == SORTED:
            while gap < len(starts) and lines[starts[gap]] <= block[0]:
                gap += 1
        else:
            gap = len(starts)
        if gap < len(starts):
            at.setdefault(starts[gap], []).extend(block)
        else:
            last.append(block)
    return last


def _extend(lines: list[str], blocks: Iterable[list[str]], *, in_list: bool) -> None:
    for block in blocks:
        is_bullet = block[0].startswith(("- ", "* ", "+ "))
        lines += block if in_list and is_bullet else ["", *block]
        in_list = is_bullet


def outdented(lines: list[str]) -> list[str]:
    """A block moved to the margin, where it cannot nest under a new neighbour."""
    indent = len(lines[0]) - len(lines[0].lstrip())
    return [line if line[:indent].strip(" \t") else line[indent:] for line in lines]


def remove(file: LessonFile, spans: Iterable[tuple[int, int]]) -> str:
    """The text without those lines, and without a blank line that they leave doubled."""
    document = file.document
    gone = {number for start, end in spans for number in range(start, end)}
    kept, previous = [], HEADING
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds)):
        if number not in gone and not (kind == previous == BLANK and number - 1 in gone):
            kept.append(line)
            previous = kind
    return document.bom + "".join(kept)


def as_text(place: Titles, lines: Sequence[str]) -> str:
    """Lines under their headings, as a text that reads the same by itself."""
    headings = [f"{'#' * min(level, 6)} {title}" for level, title in enumerate(place, 2)]
    return "\n".join([*headings, *lines])
