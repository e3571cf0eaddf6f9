"""The blocks that make one lesson, and the reasons why some make none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base.markdown import CODE, COMMENT, HEADING
from . import cues, dating
from .outline import HEADER, ITEM, PARAGRAPH, ROW, RULE, Block, cells

PREAMBLE, TEMPLATE, METADATA = "a preamble", "a template or placeholder", "metadata"
ABOUT, WORK = "about the file itself", "a log of work, outside its learnings"
IDLE, STRAY = "a heading that belongs to no lesson", "code outside any lesson"
Above = tuple[Block, ...]  # the headings above something, outermost first


class Unit(NamedTuple):
    blocks: Sequence[Block]
    above: Above = ()
    reason: str = ""  # why it is skipped, if it is

    @property
    def line(self) -> int:
        return self.blocks[0].lines[0].number

    @property
    def end(self) -> int:
        return self.blocks[-1].lines[-1].number


def skipped(blocks: Sequence[Block], reason: str) -> Iterator[Unit]:
    for block in blocks:
        if block.kind != RULE or cues.words(block.text):
            yield Unit([block], (), {COMMENT: "a comment", RULE: "markup"}.get(block.kind, reason))


def lesson(blocks: Sequence[Block], above: Above) -> Iterator[Unit]:
    """These blocks as one lesson, without a footer that only happens to come after it."""
    end = len(blocks)
    while end and is_footer(blocks[end - 1]):
        end -= 1
    if end:
        yield Unit(blocks[:end], above, _fault(blocks[:end]))
    yield from skipped(blocks[end:], TEMPLATE)


def is_footer(block: Block) -> bool:
    if block.kind != PARAGRAPH:
        return block.kind in (RULE, COMMENT)
    text = block.whole
    is_aside = len(text) > 2 and text[0] in "*_" and text[1] != text[0] == text[-1]
    return (is_aside and cues.speaks_of_lessons(text)) or cues.says_nothing_yet(text)


def _fault(blocks: Sequence[Block]) -> str:
    """Why these blocks are no lesson after all: nothing is filled in, or only metadata is."""
    title = blocks[0].text if blocks[0].kind == HEADING else ""
    values = []
    for block in blocks:
        if block.kind == ROW:
            values += cells(block.text)
        elif block.kind not in (HEADING, HEADER, RULE, COMMENT):
            is_prose = block.kind in (ITEM, PARAGRAPH) and (
                len(blocks) > 1 or cues.role(block.label)
            )
            values += [cues.label(block.text)[1] if is_prose else block.text]
            values += [line.text for line in block.lines[1:] if line.text or block.kind == CODE]
    filled = (v for v in values if not (cues.is_placeholder(v) or dating.is_day(v) or v.isdigit()))
    is_said = cues.is_claim(title) and not cues.is_placeholder(title)
    if any(map(cues.is_unfilled, [title, *values[:2]])):
        return TEMPLATE
    if not is_said and not any(filled):
        return TEMPLATE if values else IDLE
    stamps = (b.kind == PARAGRAPH and cues.role(b.label) in cues.STAMPS for b in blocks)
    return METADATA if all(stamps) else ""
