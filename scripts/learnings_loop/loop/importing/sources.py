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

from ...base import dates, jsonl, markdown
from ...base.errors import LoopError
from ...base.text import visible
from ...redaction import redact
from ...skills import frontmatter
from ...storage import sections
from ...storage.entry import split_date
from . import dating, wording
from .cutting import UNITS, Cutter, is_long
from .outline import HEADER, ITEM, ROW, Block, blocks_of, lines_of
from .vocabulary import is_generic, names_file, reverses, section, words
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
        if is_json or self.keys or file == STDIN:
            return self._json_lines(file, text)
        return self._markdown(file, self._clean(text))

    def _clean(self, text: str) -> str:
        text = re.sub(r"\x1b\[[\d;]{0,40}m", "", text)  # the colours of a log saved from a terminal
        text, kinds = redact(visible(text, keep="\r\n\t"))
        self.redacted.update(kinds)
        return text

    def _json_lines(self, file: Path, text: str) -> Iterator[Found]:
        records, problems = jsonl.parse(file, text)
        if problems or not records:
            raise LoopError(str(problems[0]) if problems else f"{file}: it holds no JSON line")
        key, *others = self.keys or ["text"]
        for number, record in records:
            try:
                if not (said := jsonl.string(record, key).strip()):
                    raise LoopError(f"no text in '{key}'; give --field one of: {', '.join(record)}")
                spelled, bare = split_date(said[2:]) if said.startswith("- [") else (None, said)
                said = bare if spelled else said  # a whole bullet was given as the text
                spelled, named = record.get("date") or spelled, record.get("section")
                day = dates.recent(str(spelled), date.today()) if spelled else None
                chosen = sections.choose(str(named)) if named else None
            except LoopError as error:
                raise LoopError(f"{file}:{number}: {error}") from error
            said += "".join(f"\n- {name}: {record[name]}" for name in others if record.get(name))
            draft = Draft(self._clean(said).splitlines() or [""], day, chosen)
            yield Found(file, number, number, "", [draft])

    def _markdown(self, file: Path, text: str) -> Iterator[Found]:
        front = frontmatter.parse(text)
        if not (front.body.strip() and any(map(str.islower, front.fields))):
            front = frontmatter.Frontmatter({}, text, 1, [], [], [])  # a lesson between two rules
        blocks = blocks_of(lines_of(front.body, front.body_line))
        cutter = Cutter(blocks, self.under)
        cuts = cutter.cut(self.units or (["file"] if _is_note(front, blocks) else []))
        if front.fields and len(cuts) != 1:
            yield Found(file, 1, front.body_line - 1, "frontmatter")
        head = markdown.split_lines(text)[: front.body_line - 1]
        title, more = wording.from_frontmatter(front, head, blocks) if len(cuts) == 1 else ("", [])
        tops = [b for b in blocks if b.level == 1 and not dating.leading(b.text)][:1]
        pairs = zip(blocks, blocks[1:])  # a table's header goes into each of its rows
        used = {head.line for head, row in pairs if head.kind == HEADER and row.kind == ROW}
        for lesson, above in cuts:
            above = [b for b in above if not (b in tops and names_file(b.text, file.name))]
            used |= {block.line for block in lesson + above}
            # 0.2.0 left out a list's lead-in if it was given a unit, or took it for a preamble.
            bare = [b for b in above if b.level or (reverses(b.text) and not self.units)]
            ways = [above] if bare == above else [above, bare]
            drafts = [wording.draft(lesson, way, file.name, title, more) for way in ways]
            link = wording.LINK.match(lesson[0].text.lstrip("*"))
            is_read = link and (file.parent / link[2]).resolve() in self.paths
            reason = "it links to a note that is read too" if is_read else ""
            yield Found(file, lesson[0].line, lesson[-1].end, reason, drafts)
        said = (block for block in blocks if block.line in used or _says_something(block))
        for is_used, group in groupby(said, lambda block: block.line in used):
            if not is_used and (unused := list(group)):
                yield Found(file, unused[0].line, unused[-1].end, "outside every lesson")
        self.counts.update({unit: len(cutter.cut([unit])) for unit in UNITS})


def _says_something(block: Block) -> bool:
    is_bare_heading = block.level and (is_generic(block.text) or section(block.text)[1])
    return bool(words(block.whole)) and not is_bare_heading


def _is_note(front: frontmatter.Frontmatter, blocks: list[Block]) -> bool:
    """Tell whether frontmatter describes one lesson, and not a list or a series of them."""
    listed = sum(block.kind in (ITEM, ROW) for block in blocks)
    is_list = 2 * listed > len(blocks) and not front.text("type")
    is_series = sum(block.level > 1 and is_long(block.text) for block in blocks) > 1
    is_described = any(map(front.text, ("title", "name", "description", "type")))
    return is_described and not is_list and not is_series
