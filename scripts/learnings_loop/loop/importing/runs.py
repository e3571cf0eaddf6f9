"""Lessons that have no heading of their own: items, rows, paragraphs and runs of fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...base.markdown import CODE, COMMENT, HEADING
from . import cues, dating, units
from .outline import HEADER, ITEM, PARAGRAPH, PROSE, ROW, RULE, Block
from .shape import Shape
from .units import Above, Unit

_INTRODUCTION = 300  # characters; a longer paragraph has something of its own to say


def loose(shape: Shape, blocks: Sequence[Block], above: Above) -> Iterator[Unit]:
    run: list[Block] = []
    under = above
    items = [shape.is_field(block) for block in blocks if block.kind == ITEM]
    # In a list of lessons, a few may open with a label such as "Note:".
    is_list = shape.is_log or (not any(items[:1]) and sum(items) < 3)
    for at, block in enumerate(blocks):
        below = next((b for b in blocks[at + 1 : at + 3] if b.kind != HEADER), block)
        heads = block.kind == PARAGRAPH and below.kind in (ITEM, ROW)
        heads = heads and not shape.is_field(block) and not shape.is_field(below)
        is_next = run and run[0].kind == ITEM and (heads or (is_list and block.kind == ITEM))
        if run and not is_next and _continues(shape, run, block):
            run.append(block)
            continue
        yield from units.lesson(run, under)
        run = []
        if block.kind == HEADER and below.kind == ROW:
            continue
        if block.kind not in PROSE:
            yield from units.skipped([block], units.STRAY if block.kind == CODE else units.TEMPLATE)
        elif heads and _names_list(block):
            under = (*above, block._replace(kind=HEADING))
        elif heads and not shape.is_lead(block) and cues.speaks_of_lessons(block.whole):
            yield from units.skipped([block], units.PREAMBLE)
        elif len(under) < 9 and (inner := _days_items(block)):
            yield from loose(shape, inner[1:], (*under, inner[0]._replace(kind=HEADING)))
        else:
            run, under = [block], above if block.kind == PARAGRAPH else under
    yield from units.lesson(run, under)


def _continues(shape: Shape, run: list[Block], block: Block) -> bool:
    """Tell whether `block` belongs to the lesson that `run` has begun."""
    first = run[0]
    is_titled = first.kind == PARAGRAPH and (shape.is_lead(first) or shape.is_field(first))
    if block.kind == RULE or first.kind == ROW:
        return False
    if block.kind in (HEADER, ROW, CODE, COMMENT):
        return is_titled or block.kind in (CODE, COMMENT)
    if dating.leading(block.text) or shape.is_lead(block) or units.is_footer(block):
        return False
    if shape.is_field(block):
        is_head = shape.is_field(first) or cues.is_bold(first.text) or is_dated(first)
        return (is_head or PARAGRAPH in (first.kind, block.kind)) and block.label != first.label
    if first.kind == ITEM:
        return block.kind == PARAGRAPH
    return is_titled or run[-1].kind == CODE or run[-1].leads_in


def _names_list(block: Block) -> bool:
    """Tell whether a line does a heading's job for the list below it."""
    if len(block.lines) > 1 or len(block.text) > cues.LONGEST_HEADING:
        return False
    if cues.is_bold(block.text):
        return not cues.is_claim(dating.without(block.text, dating.find(block.text)))
    return block.leads_in or dating.is_day(block.text)


def _days_items(block: Block) -> list[Block]:
    """An item that is only a date, and the lessons that are nested in it."""
    inner = block.inner() if block.kind == ITEM and dating.is_day(block.text) else []
    return inner if len(inner) > 1 and len(inner[0].lines) == 1 else []


def is_dated(block: Block) -> bool:
    text = cues.label(block.text)[1] if block.kind == ITEM else block.text.lstrip("| ")
    is_stamp = cues.role(block.label) == cues.METADATA
    return block.kind in PROSE and not is_stamp and bool(dating.leading(text))


def preamble(shape: Shape, blocks: Sequence[Block]) -> int:
    """How many of these blocks only introduce the lessons that come after them."""
    is_followed = shape.has_headings or _is_tagline(shape, blocks)
    is_followed |= any(
        b.kind in (ITEM, ROW) or shape.is_lead(b) or cues.role(b.label) in cues.CONTENT
        for b in blocks
    )
    instructs = False  # the list that has begun says how to keep the file
    for at, block in enumerate(blocks):
        below = blocks[at + 1 : at + 4]
        if is_dated(block) or block.kind == ROW:
            return at - (at > 0 and blocks[at - 1].kind == HEADER)
        if block.kind == ITEM:
            opens = not instructs and not _is_aside(shape, block)
        elif block.kind != PARAGRAPH:
            opens = instructs = False
        elif block.leads_in and below and cues.role(block.label) not in cues.CONTENT:
            explains = cues.role(block.label) or "format" in cues.words(block.text).split()
            explains = explains or cues.speaks_of_lessons(block.whole)
            instructs = shape.has_headings and bool(
                explains or cues.speaks_of_lessons(below[0].whole)
            )
            opens = not instructs and not explains
        else:
            opens = _opens_lesson(shape, block, below, is_followed=is_followed)
        if opens:
            return at
    return len(blocks)


def _is_aside(shape: Shape, item: Block) -> bool:
    """Tell whether an item at the top is metadata, a link to a heading, or an instruction."""
    is_plain = shape.has_headings and not item.name and not item.text.startswith("*")
    instructs = is_plain and cues.speaks_of_lessons(item.whole)
    return instructs or cues.role(item.label) == cues.METADATA or "](#" in item.text


def _opens_lesson(shape: Shape, block: Block, below: Sequence[Block], *, is_followed: bool) -> bool:
    role, is_about = cues.role(block.label), cues.speaks_of_lessons(block.whole)
    if role:
        is_record = role == cues.DATE and any(cues.role(b.label) in cues.CONTENT for b in below)
        return is_record or role in (cues.ADVICE, cues.STORY)
    if shape.is_lead(block):
        return not (shape.has_headings and (is_about or block.label))
    if is_about or block.text.startswith(">"):
        return False
    return not is_followed or len(block.whole) > _INTRODUCTION


def _is_tagline(shape: Shape, blocks: Sequence[Block]) -> bool:
    """Tell whether a title has one sentence under it, which describes lessons yet to come."""
    prose = [block.whole for block in blocks[:8] if block.kind in PROSE]
    is_ruled_off = any(block.kind == RULE for block in blocks[1:2])
    is_titled = shape.top.heading is not None and (shape.is_collection or is_ruled_off)
    return is_titled and len(prose) == 1 and not cues.advises(prose[0])
