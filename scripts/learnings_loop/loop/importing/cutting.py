"""Cut a text into lessons, by the units that were named or by its shape, never by its words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ...base.markdown import CODE
from ...storage import sections
from . import dating
from .outline import HEADER, ITEM, LONGEST_HEADING, PARAGRAPH, ROW, RULE, Block
from .vocabulary import is_bold, label, phrase, words

UNITS = ("h1", "h2", "h3", "h4", "h5", "h6", ITEM, ROW, PARAGRAPH, "file")
Blocks = list[Block]
Cut = tuple[Blocks, Blocks]  # one lesson, and the headings above it with the outermost first


class Cutter:
    """Cuts one text. With `under`, it takes only the headings that are, or else hold, that."""

    def __init__(self, blocks: Blocks, under: str) -> None:
        self.blocks, self.under = blocks, under
        titles = {block.line: f" {phrase(block.text)} " for block in blocks if block.level}
        near = {line for line in titles if under and f" {phrase(under)} " in titles[line]}
        self.chosen = {line for line in near if titles[line].strip() == phrase(under)} or near
        self.titles = Counter(block.text for block in blocks if block.level)
        self.tops = [block.line for block in blocks if block.level == 1]
        names = [_name(block) for block in blocks if block.level or block.kind in (ITEM, PARAGRAPH)]
        pairs = Counter(pair for pair in zip(names, names[1:]) if all(pair) and pair[0] != pair[1])
        # Labels that keep following one another are fields. Other labels are titles.
        self.fields = {name for pair, times in pairs.items() if times > 1 for name in pair}

    def cut(self, units: Sequence[str]) -> list[Cut]:
        """The lessons, in order. With no `units`, the shape decides."""
        is_whole = "file" in units and self.blocks and not self.under
        return [(self.blocks, [])] if is_whole else list(self._cut(self.blocks, [], units))

    def _cut(self, blocks: Blocks, above: Blocks, units: Sequence[str]) -> Iterator[Cut]:
        parts = _parts(blocks)
        votes = [self._is_lesson(part, False) for part in parts if part[0].level and not units]
        is_usual = 2 * sum(votes) > len(votes)
        for part in parts:
            first = part[0]
            is_taken = not self.under or any(block.line in self.chosen for block in (*above, first))
            is_named = f"h{first.level}" in units or "file" in units
            if not first.level:
                yield from self._loose(part, above, units, len(parts) > 1) if is_taken else ()
            elif is_taken and (is_named if units else self._is_lesson(part, is_usual)):
                yield part, above
            else:
                yield from self._cut(part[1:], [*above, first], units)

    def _is_lesson(self, part: Blocks, is_usual: bool) -> bool:
        """Tell whether a heading stands over prose or fields. `is_usual`: most beside it do."""
        heading, *rest = part
        is_sentence = is_long(heading.text) and not _ends_in_colon(heading)
        body = [block for block in rest if block.kind in (ITEM, PARAGRAPH, ROW)]
        prose = [block for block in body if block.kind == PARAGRAPH and not _ends_in_colon(block)]
        names = [_name(block) for block in body]
        below = [first.text for first, *_ in _parts(rest) if first.level]
        is_title = self.tops == [heading.line] or heading.line in self.chosen
        if is_title or sections.of_heading(heading.text):
            return is_sentence and prose == body and not below and not any(names[:1])
        if below:  # a lesson's subheadings are its fields, so they come again or are short
            fields = [self.titles[sub] > 1 or (is_sentence and not is_long(sub)) for sub in below]
            return 2 * sum(fields) > len(below) and 4 * len(prose) > len(body)
        if sum(map(is_long, names)) > 1 and is_long(names[0]):
            return False  # each paragraph or item has a title or a date of its own
        if len(self.fields.intersection(names)) > 1:  # fields that start again are many lessons
            return is_sentence or names[0] not in self.fields.intersection(names[1:])
        if not is_sentence:
            return 2 * len(prose) > len(body) or (is_usual and bool(prose))
        told, whole = (sum(len(block.whole) for block in some) for some in (prose, body))
        is_record = len(body) < 5 and all(names)  # a few fields that occur only here
        return 3 * told >= whole or is_usual or is_record

    def _loose(self, blocks: Blocks, above: Blocks, units: Sequence[str], opens: bool) -> list[Cut]:
        """Items, rows and paragraphs. A plain one that `opens` sections or a list is no lesson."""
        opens = opens or any(block.kind in (ITEM, ROW) for block in blocks)
        cuts: list[Cut] = []
        led, is_open = above, False
        for block, below in zip(blocks, [*blocks[1:], blocks[-1]]):
            guessed = (ITEM, ROW) if opens and not _name(block) else (ITEM, ROW, PARAGRAPH)
            if PARAGRAPH not in units and self._leads_in(block, below):
                led, is_open = [*above, block], False
            elif is_open and self._goes_on(cuts[-1][0], block):
                cuts[-1][0].append(block)
            else:
                led, is_open = above if block.kind == PARAGRAPH else led, False
                if block.kind in (units or guessed) and words(block.whole):
                    cuts.append(([block], led))
                    is_open = not units
        return cuts

    def _leads_in(self, block: Block, below: Block) -> bool:
        """Tell whether a line, such as "Never do these:", is the heading of the list below it."""
        text, is_field = block.text, self.fields & {_name(block), _name(below)}
        is_label = dating.is_day(text) or (is_bold(text) and not is_long(text))
        is_line = block.kind == PARAGRAPH and not block.more and len(text) <= LONGEST_HEADING
        is_over_list = below.kind in (ITEM, ROW, HEADER) and not is_field
        return is_line and is_over_list and (is_label or _ends_in_colon(block))

    def _goes_on(self, lesson: Blocks, block: Block) -> bool:
        """Tell whether `block` is a field, code or more prose of the lesson before it."""
        first, name, opening = lesson[0], _name(block), _name(lesson[0])
        if name in self.fields:
            return name != opening and (first.kind == PARAGRAPH or opening in self.fields)
        if block.kind == PARAGRAPH and label(block.text)[0]:
            return block.line == lesson[-1].end + 1
        if block.kind == PARAGRAPH:
            return not name and (first.kind == ITEM or bool(opening))
        is_titled = first.kind == PARAGRAPH and (is_long(opening) or opening in self.fields)
        return block.kind == CODE or (is_titled and block.kind != RULE)


def is_long(title: str) -> bool:
    """A few words name a topic or a field. More of them say something."""
    return len(words(title)) + sum(sign >= "\u2e80" for sign in title) // 2 > 3


def _parts(blocks: Blocks) -> list[Blocks]:
    """Whatever comes before the first heading, then each outermost heading with all under it."""
    parts: list[Blocks] = []
    for block in blocks:
        if not parts or 0 < block.level <= (parts[-1][0].level or 6):
            parts.append([])
        parts[-1].append(block)
    return parts


def _ends_in_colon(block: Block) -> bool:
    return block.whole.rstrip("*_ ").endswith((":", "："))


def _name(block: Block) -> str:
    """The label or the bold words that open an item or a paragraph, or all of a dated one."""
    bold = block.text[2:].partition("**")[0] if block.text.startswith("**") else ""
    name = block.text if dating.leading(block.text) else label(block.text)[0] or bold
    return phrase(name) if block.kind in (ITEM, PARAGRAPH) else ""
