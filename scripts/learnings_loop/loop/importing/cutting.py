"""Cut a text into lessons, by the units that were named or by its shape, never by its words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ...base.markdown import CODE
from ...storage import sections
from . import dating
from .outline import HEADER, ITEM, LONGEST_HEADING, PARAGRAPH, ROW, RULE, Block, Blocks
from .vocabulary import is_bold, is_long, label, phrase, words

UNITS = ("h1", "h2", "h3", "h4", "h5", "h6", ITEM, ROW, PARAGRAPH, "file")
Cut = tuple[Blocks, Blocks]  # one lesson, and the headings above it with the outermost first


class Cutter:
    """Cuts one text. With `under`, it takes only the headings that are, or else hold, that."""

    def __init__(self, blocks: Blocks, under: str) -> None:
        self.blocks, self.under = blocks, under
        said = {block.line: f" {phrase(block.text)} " for block in blocks if block.level and under}
        exact = {line for line in said if said[line] == f" {phrase(under)} "}
        self.chosen = exact or {line for line in said if f" {phrase(under)} " in said[line]}
        self.repeats = Counter(block.text for block in blocks if block.level)
        tops = {block.line for block in blocks if block.level == 1}
        self.titles = self.chosen | tops if len(tops) == 1 else self.chosen
        # Labels that keep following one another, as "Mistake" and "Rule" do, are fields.
        names = [_name(block) for block in blocks if block.level or block.kind in (ITEM, PARAGRAPH)]
        pairs = Counter(pair for pair in zip(names, names[1:]) if all(pair) and pair[0] != pair[1])
        self.fields = {name for pair, times in pairs.items() if times > 1 for name in pair}

    def cut(self, units: Sequence[str]) -> list[Cut]:
        """The lessons, in order. With no `units`, the shape decides."""
        if "file" in units and self.blocks and not self.under:
            return [(self.blocks, [])]
        return list(self._cut(self.blocks, [], units))

    def _cut(self, blocks: Blocks, above: Blocks, units: Sequence[str]) -> Iterator[Cut]:
        loose, parts = _split(blocks)
        is_taken = not self.under or any(heading.line in self.chosen for heading in above)
        if is_taken:
            followed = [block.line for block in blocks if block.level or block.kind in (ITEM, ROW)]
            yield from self._loose(loose, above, units, max(followed, default=0))
        verdicts = [self._is_lesson(part, is_usual=False) for part in parts if not units]
        is_usual = sum(verdicts) > len(verdicts) / 2
        for part in parts:
            heading = part[0]
            is_named = f"h{heading.level}" in units or "file" in units
            is_lesson = is_named if units else self._is_lesson(part, is_usual=is_usual)
            if is_lesson and (is_taken or heading.line in self.chosen):
                yield part, above
            else:
                yield from self._cut(part[1:], [*above, heading], units)

    def _is_lesson(self, part: Blocks, *, is_usual: bool) -> bool:
        """Tell whether a heading stands over prose or fields. `is_usual`: most beside it do."""
        heading, *rest = part
        is_sentence = is_long(heading.text) and not heading.ends_in_colon
        body = [block for block in rest if block.kind in (ITEM, PARAGRAPH, ROW)]
        prose = [block for block in body if block.kind == PARAGRAPH]
        if prose != body:  # "These matter:" above a list is part of the list
            prose = [block for block in prose if not block.ends_in_colon]
        names = [_name(block) for block in body]
        below = [subpart[0].text for subpart in _split(rest)[1]]
        if heading.line in self.titles or sections.of_heading(heading.text):
            return is_sentence and prose == body and not below and not any(names[:1])
        if below:  # a lesson's subheadings are its fields, so they come again or are short
            fields = [self.repeats[sub] > 1 or (is_sentence and not is_long(sub)) for sub in below]
            return sum(fields) > len(fields) / 2 and len(prose) > len(body) / 4
        if sum(map(is_long, names)) > 1 and is_long(names[0]):
            return False  # each paragraph or item has a title or a date of its own
        if len(self.fields.intersection(names)) > 1:  # fields that start again are many lessons
            return is_sentence or names[0] not in self.fields.intersection(names[1:])
        if is_sentence:
            is_record = len(body) < 5 and all(names)  # a few fields that occur only here
            return is_usual or is_record or len(prose) >= len(body) / 4
        return len(prose) > len(body) / 2 or (is_usual and bool(prose))

    def _loose(self, blocks: Blocks, above: Blocks, units: Sequence[str], start: int) -> list[Cut]:
        """Items, rows and paragraphs. Plain prose before line `start` is only an introduction."""
        cuts: list[Cut] = []
        lead_in: Blocks = []
        is_open = False  # whether the last lesson may take the next block
        for block, below in zip(blocks, blocks[1:] + blocks[-1:]):
            if PARAGRAPH not in units and self._leads_in(block, below):
                lead_in, is_open = [block], False
            elif is_open and self._goes_on(cuts[-1][0], block):
                cuts[-1][0].append(block)
            else:
                lead_in = [] if block.kind == PARAGRAPH else lead_in
                is_prose = block.kind == PARAGRAPH and (block.line > start or _name(block))
                is_wanted = block.kind in (units or (ITEM, ROW)) or (is_prose and not units)
                is_open = False
                if is_wanted and words(block.whole):
                    cuts.append(([block], above + lead_in))
                    is_open = not units
        return cuts

    def _leads_in(self, block: Block, below: Block) -> bool:
        """Tell whether a line, such as "Never do these:", is the heading of the list below it."""
        text = block.text
        is_label = dating.is_day(text) or (is_bold(text) and not is_long(text))
        is_line = block.kind == PARAGRAPH and not block.more and len(text) <= LONGEST_HEADING
        is_over_list = below.kind in (ITEM, ROW, HEADER)
        is_field = _name(block) in self.fields or _name(below) in self.fields
        return is_line and is_over_list and not is_field and (is_label or block.ends_in_colon)

    def _goes_on(self, lesson: Blocks, block: Block) -> bool:
        """Tell whether `block` is a field, code or more prose of the lesson before it."""
        first, opening, name = lesson[0], _name(lesson[0]), _name(block)
        if name in self.fields:
            return name != opening and (first.kind == PARAGRAPH or opening in self.fields)
        if block.kind == PARAGRAPH and label(block.text)[0]:
            return block.line == lesson[-1].end + 1
        if block.kind == PARAGRAPH:  # it explains a title, but is no part of a list's last item
            return not name and (is_bold(first.text) if first.kind == ITEM else bool(opening))
        is_titled = first.kind == PARAGRAPH and (is_long(opening) or opening in self.fields)
        return block.kind == CODE or (is_titled and block.kind != RULE)


def _split(blocks: Blocks) -> tuple[Blocks, list[Blocks]]:
    """What comes before the first heading, and each outermost heading with all under it."""
    parts: list[Blocks] = [[]]
    level = 6
    for block in blocks:
        if 0 < block.level <= level:
            level = block.level
            parts.append([])
        parts[-1].append(block)
    return parts[0], parts[1:]


def _name(block: Block) -> str:
    """The label or the bold words that open an item or a paragraph, or all of a dated one."""
    bold = block.text[2:].partition("**")[0] if block.text.startswith("**") else ""
    name = block.text if dating.leading(block.text) else label(block.text)[0] or bold
    return phrase(name) if block.kind in (ITEM, PARAGRAPH) else ""
