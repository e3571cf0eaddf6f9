"""Read Markdown and JSON lines into drafts. Text is redacted before anything else looks at it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...base import dates, jsonl
from ...base.errors import LoopError
from ...base.text import visible
from ...redaction import redact
from ...skills import frontmatter
from ...storage import sections
from . import wording
from .cutting import UNITS, Cutter
from .dating import leading
from .outline import HEADER, ITEM, ROW, Blocks, blocks_of, lines_of
from .vocabulary import is_generic, is_long, names_file, reverses, words
from .wording import Draft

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
        day = dates.recent(str(record["date"]), date.today()) if record.get("date") else None
        chosen = sections.choose(str(record["section"])) if record.get("section") else None
        return Draft(self._clean(text).splitlines() or [""], day, chosen)

    def _markdown(self, file: Path, text: str) -> Iterator[Found]:
        front = frontmatter.parse(text)
        if not (front.body.strip() and any(map(str.islower, front.fields))):
            front = frontmatter.Frontmatter({}, text, 1, [], [], [])  # a lesson between two rules
        blocks = blocks_of(lines_of(front.body, front.body_line))
        cutter = Cutter(blocks, self.under)
        self.counts.update({unit: len(cutter.cut([unit])) for unit in UNITS})
        cuts = cutter.cut(self.units or (["file"] if _is_note(front, blocks) else []))

        title, fields = "", list[str]()
        if len(cuts) == 1:
            title, fields = wording.from_frontmatter(front, text, blocks[0])
        elif front.fields:
            yield Found(file, 1, front.body_line - 1, "frontmatter")
        tops = [block for block in blocks if block.level == 1 and not leading(block.text)]
        file_title = tops[0] if tops and names_file(tops[0].text, file.name) else None
        pairs = zip(blocks, blocks[1:])  # a table's header goes into each of its rows
        used = {id(head) for head, row in pairs if head.kind == HEADER and row.kind == ROW}
        for lesson, headings in cuts:
            above = [heading for heading in headings if heading is not file_title]
            used.update(map(id, lesson + above))  # not lines, which two blocks can share
            drafts = [wording.draft(lesson, above, file.name, title, fields)]
            # 0.2.0 left out a list's lead-in if it was given a unit, or took it for a preamble.
            if above and not above[-1].level and (self.units or not reverses(above[-1].text)):
                drafts.append(wording.draft(lesson, above[:-1], file.name, title, fields))
            link = wording.LINK.match(lesson[0].text.lstrip("*"))
            is_read = link and (file.parent / link[2]).resolve() in self.paths
            reason = "it links to a note that is read too" if is_read else ""
            yield Found(file, lesson[0].line, lesson[-1].end, reason, drafts)
        yield from _left_over(file, blocks, used)


def _left_over(file: Path, blocks: Blocks, used: set[int]) -> Iterator[Found]:
    """Each run of blocks whose `id` is not in `used`. A heading such as "Lessons" is left out."""
    for is_used, group in groupby(blocks, lambda block: id(block) in used):
        run = [block for block in group if words(block.whole)]
        run = [block for block in run if not (block.level and is_generic(block.text))]
        if run and not is_used:
            yield Found(file, run[0].line, run[-1].end, "outside every lesson")


def _is_note(front: frontmatter.Frontmatter, blocks: Blocks) -> bool:
    """Tell whether frontmatter describes one lesson, and not a list or a series of them."""
    listed = sum(block.kind in (ITEM, ROW) for block in blocks)
    is_list = listed > len(blocks) / 2 and not front.text("type")
    is_series = sum(block.level > 1 and is_long(block.text) for block in blocks) > 1
    is_described = any(map(front.text, ("title", "name", "description", "type")))
    return is_described and not is_list and not is_series
