"""Cut a text into lessons, by the units that were named or by its shape, never by its words.

By shape, a heading is one lesson if it stands over prose, over one set of fields ("Mistake:",
"Rule:") or over subheadings that serve as fields. Elsewhere an item, a row or a paragraph is one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest

from ...base.markdown import CODE
from ...storage import sections
from . import dating
from .outline import HEADER, ITEM, LONGEST_HEADING, PARAGRAPH, ROW, RULE, Block, Blocks, parts
from .vocabulary import is_bold, is_long, label, phrase, words

UNITS = ("h1", "h2", "h3", "h4", "h5", "h6", ITEM, ROW, PARAGRAPH, "file")
Cut = tuple[Blocks, Blocks]  # one lesson, and the headings above it with the outermost first


class Cutter:
    """Cuts one text or, with `under`, the sections whose heading is that, or else holds it."""

    def __init__(self, blocks: Blocks, under: str) -> None:
        self.blocks, self.under = blocks, f" {phrase(under)} " if under else ""
        said = {block: f" {phrase(block.text)} " for block in blocks if block.level}
        holding = {heading for heading in said if under and self.under in said[heading]}
        self.chosen = {heading for heading in holding if said[heading] == self.under} or holding
        tops = {heading for heading in said if heading.level == 1}
        self.titles = self.chosen | tops if len(tops) == 1 else self.chosen  # of all that is cut
        self.uses = Counter(heading.text for heading in said)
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
        is_wanted = not self.under or not self.chosen.isdisjoint(above)
        if is_wanted:
            yield from self._before_headings(blocks, above, units)
        siblings = parts(blocks)
        guesses = [self._is_lesson(heading, body) for heading, body in siblings if not units]
        is_usual = sum(guesses) > len(guesses) / 2
        for heading, body in siblings:
            is_named = f"h{heading.level}" in units or "file" in units
            is_lesson = is_named if units else self._is_lesson(heading, body, is_usual=is_usual)
            if is_lesson and (is_wanted or heading in self.chosen):
                yield [heading, *body], above
            else:
                yield from self._cut(body, [*above, heading], units)

    def _is_lesson(self, heading: Block, body: Blocks, *, is_usual: bool = False) -> bool:
        """Tell whether a heading stands over one lesson. `is_usual`: most of those beside it do."""
        is_sentence = is_long(heading.text) and not _ends_in_colon(heading.text)
        names = [_name(block) for block in body if block.kind in (ITEM, PARAGRAPH, ROW)]
        opening = names[0] if names else ""
        prose = [block.whole for block in body if block.kind == PARAGRAPH]
        if len(prose) < len(names):  # "These matter:" above a list is part of the list
            prose = [text for text in prose if not _ends_in_colon(text)]
        below = [subheading.text for subheading, _ in parts(body)]
        if heading in self.titles or sections.of_heading(heading.text):  # only as a note's title
            return is_sentence and not below and len(prose) == len(names) and not opening
        if below:  # subheadings that are fields come again, or are short under a sentence
            fields = [self.uses[sub] > 1 or (is_sentence and not is_long(sub)) for sub in below]
            return sum(fields) > len(below) / 2 and len(prose) > len(names) / 4
        if sum(map(is_long, names)) > 1 and is_long(opening):
            return False  # each paragraph or item has a title or a date of its own
        if len(self.fields.intersection(names)) > 1:  # fields that start again are many lessons
            return opening not in self.fields.intersection(names[1:])
        if is_sentence:  # it needs less prose than a topic does, or only a few labels
            return is_usual or len(prose) >= len(names) / 4 or (len(names) < 5 and all(names))
        return len(prose) > len(names) / 2

    def _before_headings(self, blocks: Blocks, above: Blocks, units: Sequence[str]) -> list[Cut]:
        """The lessons before the first heading. Plain prose above a list only introduces it."""
        loose = list(takewhile(lambda block: not block.level, blocks))
        listed = [0, *(block.line for block in blocks if block.level or block.kind in (ITEM, ROW))]
        cuts: list[Cut] = []
        lesson, lead_in = Blocks(), Blocks()  # `lesson` is the one that may take the next block
        for block, below in zip_longest(loose, loose[1:]):
            if below and PARAGRAPH not in units and self._leads_in(block, below):
                lesson, lead_in = [], [block]
            elif lesson and not units and self._goes_on(lesson, block):
                lesson.append(block)
            else:
                lead_in = [] if block.kind == PARAGRAPH else lead_in
                is_prose = block.kind == PARAGRAPH and (block.line > listed[-1] or _name(block))
                is_unit = block.kind in (units or (ITEM, ROW)) or (is_prose and not units)
                lesson = [block] if is_unit and words(block.whole) else []
                if lesson:
                    cuts.append((lesson, above + lead_in))
        return cuts

    def _leads_in(self, block: Block, below: Block) -> bool:
        """Tell whether a line, such as "Never do these:", is the heading of the list below it."""
        is_line = block.kind == PARAGRAPH and not block.more and len(block.text) <= LONGEST_HEADING
        is_topic = dating.is_day(block.text) or (is_bold(block.text) and not is_long(block.text))
        is_heading = is_line and (is_topic or _ends_in_colon(block.text))
        is_field = _name(block) in self.fields or _name(below) in self.fields
        return is_heading and below.kind in (ITEM, ROW, HEADER) and not is_field

    def _goes_on(self, lesson: Blocks, block: Block) -> bool:
        """Tell whether `block` is a field, code or more prose of the lesson before it."""
        first, opening, name = lesson[0], _name(lesson[0]), _name(block)
        if name in self.fields:
            return name != opening and (first.kind == PARAGRAPH or opening in self.fields)
        if block.kind == PARAGRAPH and label(block.text)[0]:  # only with no blank line between
            return block.line == lesson[-1].end + 1
        if block.kind == PARAGRAPH:  # it explains a title, but is no part of a list's last item
            return not name and (is_bold(first.text) if first.kind == ITEM else bool(opening))
        is_titled = first.kind == PARAGRAPH and (is_long(opening) or opening in self.fields)
        return block.kind == CODE or (is_titled and block.kind != RULE)


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _name(block: Block) -> str:
    """The label or the bold words that open an item or a paragraph, or all of a dated one."""
    bold = block.text[2:].partition("**")[0] if block.text.startswith("**") else ""
    name = block.text if dating.leading(block.text) else label(block.text)[0] or bold
    return phrase(name) if block.kind in (ITEM, PARAGRAPH) else ""
