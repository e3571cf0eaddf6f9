"""Read Markdown and JSON lines into drafts. Text is redacted before anything else looks at it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...base import dates, jsonl, markdown
from ...base.errors import LoopError
from ...base.text import squeezed, visible
from ...redaction import redact
from ...skills.frontmatter import Frontmatter, parse
from ...storage import sections
from . import dating, vocabulary
from .cutting import UNITS, Cut, Cutter
from .outline import HEADER, ITEM, ROW, Block, Blocks, blocks_of
from .vocabulary import is_generic, is_long, label, names_file, phrase, reverses, words
from .wording import LINK, Draft, draft

STDIN = Path("-")


class Found(NamedTuple):
    """Some lines of a source: a lesson, or what is skipped for a reason."""

    file: Path
    line: int
    end: int
    reason: str = ""
    drafts: Sequence[Draft] = ()  # its wording, and then another that it may be known by


@dataclass
class Reader:
    units: Sequence[str]
    under: str
    keys: Sequence[str]  # of a JSON line's text
    section: str  # for a lesson whose headings choose none
    today: date
    paths: set[Path]  # all that this import reads
    redacted: set[str] = field(default_factory=set)  # the kinds
    counts: Counter[str] = field(default_factory=Counter)  # the lessons that each unit would give

    def read(self, file: Path, text: str) -> Iterator[Found]:
        is_json = file.suffix.lower() in (".jsonl", ".json") or re.match(r'\W*{\s*"', text)
        if not (is_json or self.keys or file == STDIN):
            yield from self._markdown(file, self._clean(text))
            return
        records, problems = jsonl.parse(file, text)
        if problems or not records:
            raise LoopError(str(problems[0]) if problems else f"{file}: it holds no JSON line")
        for number, record in records:
            try:
                yield Found(file, number, number, drafts=[self._json_line(record)])
            except LoopError as error:
                raise LoopError(f"{file}:{number}: {error}") from error

    def _clean(self, text: str) -> str:
        text = re.sub(r"\x1b\[[\d;]{0,40}m", "", text)  # the colours of a log saved from a terminal
        text, kinds = redact(visible(text, keep="\r\n\t"))
        self.redacted.update(kinds)
        return text

    def _json_line(self, record: jsonl.Record) -> Draft:
        key, *others = self.keys or ["text"]
        if not (text := jsonl.string(record, key).strip()):
            raise LoopError(f"no text in '{key}'; give --field one of: {', '.join(record)}")
        text += "".join(f"\n- {name}: {record[name]}" for name in others if record.get(name))
        given = {name.lower(): str(value) for name, value in record.items() if value}
        day = dates.recent(given["date"], self.today) if "date" in given else None
        chosen = sections.choose(given["section"]) if "section" in given else ""
        return Draft(self._clean(text).splitlines() or [""], day, chosen)

    def _markdown(self, file: Path, text: str) -> Iterator[Found]:
        front = _frontmatter(text)
        blocks = blocks_of(front.body, front.body_line)
        cutter = Cutter(blocks, self.under)
        self.counts.update({unit: len(cutter.cut([unit])) for unit in UNITS})
        cuts = cutter.cut(self.units or (["file"] if _is_note(front, blocks) else []))
        tops = [block for block in blocks if block.level == 1 and not dating.leading(block.text)]
        if tops and names_file(tops[0].text, file.name):  # the file's title goes into no lesson
            cuts = [(lesson, [head for head in above if head != tops[0]]) for lesson, above in cuts]
        title, fields = _title_and_fields(front, text, blocks[0]) if len(cuts) == 1 else ("", [])
        if front.fields and len(cuts) != 1:
            yield Found(file, 1, front.body_line - 1, "frontmatter")
        yield from (self._worded(file, cut, title, fields) for cut in cuts)
        yield from _left_over(file, blocks, cuts)

    def _worded(self, file: Path, cut: Cut, title: str, fields: list[str]) -> Found:
        lesson, above = cut
        drafts = [draft(lesson, above, file.name, title, fields)]
        # 0.2.0 left out a list's lead-in if it was given a unit, or took it for a preamble.
        if above and not above[-1].level and (self.units or not reverses(above[-1].text)):
            drafts.append(draft(lesson, above[:-1], file.name, title, fields))
        link = LINK.match(lesson[0].text.lstrip("*"))
        is_read = link and (file.parent / link[2]).resolve() in self.paths
        reason = "it links to a note that is read too" if is_read else ""
        return Found(file, lesson[0].line, lesson[-1].end, reason, drafts)


def _frontmatter(text: str) -> Frontmatter:
    """A text has none if it opens with a lesson between two rules, as the next label shows."""
    front = parse(text)
    keys = [phrase(key) for key in front.fields if key.isascii()]
    if keys and front.body.strip() and label(front.body.lstrip())[0] != keys[0]:
        return front
    return Frontmatter({}, text, 1, [], [], [])


def _is_note(front: Frontmatter, blocks: Blocks) -> bool:
    """Tell whether frontmatter describes one lesson, and not a list or a series of them."""
    listed = sum(block.kind in (ITEM, ROW) for block in blocks)
    is_list = listed > len(blocks) / 2 and not front.text("type")
    is_series = sum(block.level > 1 and is_long(block.text) for block in blocks) > 1
    is_described = any(map(front.text, ("title", "name", "description", "type")))
    return is_described and not is_list and not is_series


def _title_and_fields(front: Frontmatter, text: str, first: Block) -> tuple[str, list[str]]:
    """The title that frontmatter gives, unless the `first` block is one, and its other fields."""
    head = markdown.split_lines(text)[: front.body_line - 1]
    key = next((key for key in ("title", "description", "name") if front.text(key)), "")
    title = squeezed(front.text(key))
    lines = [line.strip() for line in head if line.strip().strip("-")]
    dated = [line for line in lines if vocabulary.field(line) in vocabulary.DATES][:1]
    if first.level != 1 or first.text == title:
        lines = [line for line in lines if words(line) != words(f"{key} {title}")]
    rest = "; ".join(line.removeprefix("- ") for line in lines if line not in dated)
    fields = [f"Metadata: {rest}".replace(":;", ":"), *dated] if rest else dated
    return "" if first.level == 1 else title, fields


def _left_over(file: Path, blocks: Blocks, cuts: list[Cut]) -> Iterator[Found]:
    """Each run of blocks that went into no lesson. A heading such as "Lessons" is left out."""
    used = {block for lesson, above in cuts for block in lesson + above}
    used |= {top for top, row in zip(blocks, blocks[1:]) if (top.kind, row.kind) == (HEADER, ROW)}
    for is_used, group in groupby(blocks, lambda block: block in used):
        run = [block for block in group if words(block.whole)]
        run = [block for block in run if not (block.level and is_generic(block.text))]
        if run and not is_used:
            yield Found(file, run[0].line, run[-1].end, "outside every lesson")
