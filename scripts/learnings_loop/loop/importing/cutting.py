"""Cut a text into lessons, by the units that were named or by its shape, never by its words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base.markdown import CODE
from ...storage import sections
from . import dating
from .outline import HEADER, ITEM, LONGEST_HEADING, PARAGRAPH, ROW, RULE, Block, parts
from .vocabulary import is_bold, label, phrase, words

UNITS = ("h1", "h2", "h3", "h4", "h5", "h6", ITEM, ROW, PARAGRAPH, "file")


class Cut(NamedTuple):
    """One lesson."""

    blocks: list[Block]
    above: tuple[Block, ...] = ()  # headings, and a line that leads into a list; outermost first


class Cutter:
    """Cuts one text. With `under`, it takes only the headings that are, or else hold, that."""

    def __init__(self, blocks: list[Block], under: str) -> None:
        self.blocks, self.under = blocks, phrase(under)
        titles = {block.line: phrase(block.text) for block in blocks if block.level}
        self.times = Counter(titles.values())
        near = {line for line in titles if under and f" {self.under} " in f" {titles[line]} "}
        self.chosen = {line for line in near if titles[line] == self.under} or near
        tops = [block.line for block in blocks if block.level == 1]
        self.overall = self.chosen | set(tops if len(tops) == 1 else ())  # titles of whole lists
        names = [_name(block) for block in blocks if block.level or block.kind in (ITEM, PARAGRAPH)]
        pairs = Counter(pair for pair in zip(names, names[1:]) if all(pair) and len(set(pair)) > 1)
        # Labels that keep following one another are fields. Other labels are titles.
        self.fields = {name for pair, times in pairs.items() if times > 1 for name in pair}

    def cut(self, units: Sequence[str]) -> list[Cut]:
        """The lessons, in order. With no `units`, the shape decides."""
        if "file" in units and self.blocks and not self.under:
            return [Cut(self.blocks)]
        return list(self._cut(self.blocks, (), units))

    def _cut(
        self, blocks: list[Block], above: tuple[Block, ...], units: Sequence[str]
    ) -> Iterator[Cut]:
        votes = [self._is_lesson(p, False) for p in parts(blocks) if p[0].level and not units]
        is_usual = 2 * sum(votes) > len(votes)
        for part in parts(blocks):
            first, *rest = part
            is_taken = not self.under or any(block.line in self.chosen for block in (*above, first))
            is_named = f"h{first.level}" in units or "file" in units
            if (
                first.level
                and is_taken
                and (is_named if units else self._is_lesson(part, is_usual))
            ):
                yield Cut(part, above)
            elif first.level:
                yield from self._cut(rest, (*above, first), units)
            elif is_taken:
                is_prose = not any(block.level or block.kind in (ITEM, ROW) for block in blocks)
                yield from self._loose(part, above, units, is_prose)

    def _is_lesson(self, part: list[Block], is_usual: bool) -> bool:
        """Tell whether a heading stands over prose or fields. `is_usual`: most beside it do."""
        heading, *rest = part
        is_sentence = is_long(heading.text) and not heading.leads_in
        body = [block for block in rest if block.kind in (ITEM, PARAGRAPH, ROW)]
        prose = [block for block in body if block.kind == PARAGRAPH and not block.leads_in]
        names = [_name(block) for block in body]
        if heading.line in self.overall or sections.of_heading(heading.text):
            is_prose = prose == body and not any(block.level for block in rest)
            return is_sentence and is_prose and not any(names[:1])
        if titles := [phrase(first.text) for first, *_ in parts(rest) if first.level]:
            # A lesson's subheadings are its fields, so they come again or are short.
            fields = [t for t in titles if self.times[t] > 1 or (is_sentence and not is_long(t))]
            return 2 * len(fields) > len(titles) and 4 * len(prose) > len(body)
        if sum(map(is_long, names)) > 1 and is_long(names[0]):
            return False  # each paragraph or item has a title or a date of its own
        if len(self.fields.intersection(names)) > 1:
            return is_sentence or names[0] not in self.fields.intersection(names[1:])
        if not is_sentence:
            return 2 * len(prose) > len(body) or (is_usual and bool(prose))
        is_told = 3 * sum(len(b.whole) for b in prose) >= sum(len(b.whole) for b in body)
        return is_told or is_usual or (len(body) < 5 and all(names))

    def _loose(
        self, blocks: list[Block], above: tuple[Block, ...], units: Sequence[str], is_prose: bool
    ) -> list[Cut]:
        """The lessons without a heading: items, rows and titled paragraphs, or else paragraphs."""
        cuts: list[Cut] = []
        led, is_open = above, False
        for block, below in zip(blocks, [*blocks[1:], blocks[-1]]):
            guessed = (ITEM, ROW, PARAGRAPH) if is_prose or _name(block) else (ITEM, ROW)
            if PARAGRAPH not in units and self._leads_in(block, below):
                led, is_open = (*above, block), False
            elif is_open and block.kind != RULE and self._goes_on(cuts[-1].blocks, block):
                cuts[-1].blocks.append(block)
            else:
                led, is_open = above if block.kind == PARAGRAPH else led, False
                if block.kind in (units or guessed) and words(block.whole):
                    cuts.append(Cut([block], led))
                    is_open = not units
        return cuts

    def _leads_in(self, block: Block, below: Block) -> bool:
        """Tell whether a line, such as "Never do these:", is the heading of the list below it."""
        text = block.whole
        is_label = block.leads_in or dating.is_day(text) or (is_bold(text) and not is_long(text))
        is_line = block.kind == PARAGRAPH and len(block.lines) == 1 and len(text) <= LONGEST_HEADING
        is_field = not self.fields.isdisjoint([_name(block), _name(below)])
        return is_line and is_label and not is_field and below.kind in (ITEM, ROW, HEADER)

    def _goes_on(self, lesson: list[Block], block: Block) -> bool:
        """Tell whether `block` is a field, code or more prose of the lesson before it."""
        first, name, opening = lesson[0], _name(block), _name(lesson[0])
        if name in self.fields:
            return name != opening and (first.kind == PARAGRAPH or opening in self.fields)
        if block.kind == PARAGRAPH and label(block.text)[0]:
            return block.line == lesson[-1].end + 1
        if block.kind == PARAGRAPH:
            return not name and (first.kind == ITEM or bool(opening))
        is_titled = first.kind == PARAGRAPH and (is_long(opening) or opening in self.fields)
        return block.kind == CODE or is_titled


def is_long(title: str) -> bool:
    """A few words name a topic or a field. More of them say something."""
    return len(words(title)) + sum(sign >= "\u2e80" for sign in title) // 2 > 3


def _name(block: Block) -> str:
    """The label or the bold words that open an item or a paragraph, or all of a dated one."""
    bold = block.text[2:].partition("**")[0] if block.text.startswith("**") else ""
    name = block.text if dating.leading(block.text) else label(block.text)[0] or bold
    return phrase(name) if block.kind in (ITEM, PARAGRAPH) else ""
