"""Cut a text into lessons, and into what is no lesson, heading by heading. Pure functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...base.markdown import HEADING
from . import cues, dating, runs, units
from .outline import HEADER, ITEM, PARAGRAPH, ROW, RULE, Block, Part
from .shape import LESSON, Shape, is_numbered
from .units import Above, Unit

UNITS = (ITEM, ROW, PARAGRAPH, "h1", "h2", "h3", "h4", "h5", "h6", "file")


def read(
    root: Part, name: str = "", unit: str | None = None, *, is_one: bool = False
) -> list[Unit]:
    """`name` is the file's, and `is_one` says that frontmatter describes it as one thing."""
    shape = Shape(root, name)
    if unit == "file" or (not unit and is_one and sum(map(is_numbered, root.walk())) < 2):
        found = units.lesson(root.everything(), ())
    else:
        found = _cut(shape, root, (), unit) if unit else _topic(shape, root, ())
    return sorted(_with_idle_headings(root, [*found]), key=lambda one: one.line)


def _with_idle_headings(root: Part, found: list[Unit]) -> list[Unit]:
    """Add the headings that say something and stay with no lesson, so that all is accounted for."""
    used = {block.lines[0] for one in found for block in one.blocks}
    used |= {block.lines[0] for one in found if not one.reason for block in one.above}
    blocks = (*root.everything(), *(block for one in found for block in one.above))
    headings = {block.lines[0]: block for block in blocks if block.kind == HEADING}
    named = {block.header for one in found if not one.reason for block in one.blocks}
    headers = (b for b in root.everything() if b.kind == HEADER and b.header not in named)
    found += [Unit([block], (), units.TEMPLATE) for block in headers if block.lines[0] not in used]
    return found + [
        Unit([block], (), units.IDLE)
        for line, block in headings.items()
        if line not in used and not (cues.is_generic(block.text) or cues.section(block.text)[1])
    ]


def _cut(shape: Shape, part: Part, above: Above, unit: str) -> Iterator[Unit]:
    """Take each block or heading of one kind, with no guessing."""
    if unit == f"h{part.level}":
        yield from units.lesson(part.everything(), above)
        return
    above = _below(shape, part, above)
    for block in part.blocks:
        if block.kind == unit:
            yield from units.lesson([block], above)
        elif (block.kind, unit) != (HEADER, ROW):
            yield from units.skipped([block], f"outside every {unit}")
    for one in part.parts:
        yield from _cut(shape, one, above, unit)


def _below(shape: Shape, part: Part, above: Above) -> Above:
    """A file's own title says nothing about one lesson, unless it warns of them all."""
    is_name = part is shape.top and shape.is_collection and not cues.reverses(part.title)
    if not part.heading or (is_name and not cues.section(part.title)[0]):
        return above
    return (*above, part.heading)


def _visit(shape: Shape, parts: Sequence[Part], above: Above) -> Iterator[Unit]:
    for part in parts:
        is_inner = part is not shape.top
        is_entry = any(word.isdigit() for word in cues.words(part.title).split())
        if is_inner and shape.is_log and (is_entry or shape.has_learnings(part)):
            yield from _log(shape, part, above)
        elif is_inner and (cues.is_about_the_file(part.title) or _introduces(part)):
            yield from _about(shape, part, above)
        elif shape.is_title(part) and not (shape.is_log and cues.section(part.title)[0]):
            yield from _titled(shape, part, above)
        else:
            yield from _topic(shape, part, above)


def _introduces(part: Part) -> bool:
    """Tell whether a heading such as "Overview" has only words about the file under it."""
    is_opening = cues.words(part.title) in ("summary", "overview", "introduction", "description")
    return is_opening and all(cues.speaks_of_lessons(block.whole) for block in part.body)


def _topic(shape: Shape, part: Part, above: Above) -> Iterator[Unit]:
    above = _below(shape, part, above)
    is_first = part.level < 2 and not dating.leading(part.title)
    start = runs.preamble(shape, part.blocks) if is_first or part.parts else 0
    yield from units.skipped(part.blocks[:start], units.PREAMBLE)
    yield from runs.loose(shape, part.blocks[start:], above)
    yield from _visit(shape, part.parts, above)


def _titled(shape: Shape, part: Part, above: Above) -> Iterator[Unit]:
    """A lesson takes in its subheadings, up to one that is plainly the next lesson."""
    own = [*filter(None, [part.heading]), *part.blocks]
    for at, one in enumerate(part.parts):
        is_whole = part is not shape.top and part.body and shape.weigh(one) == LESSON
        if dating.leading(one.title) or (is_whole and not shape.is_subheading(one)):
            yield from _visit(shape, part.parts[at:], above)
            break
        own += one.everything()
    yield from units.lesson(own, above)


def _about(shape: Shape, part: Part, above: Above) -> Iterator[Unit]:
    """People add real lessons below a file's instructions, with no heading between."""
    blocks = part.blocks
    at = next((at for at, block in enumerate(blocks) if runs.is_dated(block)), len(blocks))
    yield from units.skipped([*filter(None, [part.heading]), *blocks[:at]], units.ABOUT)
    yield from runs.loose(shape, blocks[at:], above)
    for one in part.parts:
        is_filled = shape.weigh(one) == LESSON or cues.is_claim(one.title)
        if dating.find(one.title) or (is_filled and not cues.is_sample(one.title)):
            yield from _visit(shape, [one], above)
        else:
            yield from _about(shape, one, above)


def _log(shape: Shape, part: Part, above: Above) -> Iterator[Unit]:
    """In a log of work, only what stands under a label such as "Learnings" is a lesson."""
    above, is_open = _below(shape, part, above), cues.lists_lessons(cues.words(part.title))
    run: list[Block] = []
    for block in part.blocks:
        if cues.lists_lessons(block.name):
            label, *nested = block.inner() if block.kind == ITEM else [block]
            is_bare = not block.label or not cues.label(label.whole)[1]
            yield from runs.loose(shape, nested if is_bare else [block], above)
            is_open = is_bare and not nested
            continue
        closes = block.name and (block.kind != ITEM or cues.reports_work(block.name))
        is_open = is_open and block.kind != RULE and not closes
        if is_open:
            run.append(block)
        else:
            yield from units.skipped([block], units.WORK)
    yield from runs.loose(shape, run, above)
    for one in part.parts:
        yield from _log(shape, one, above)
