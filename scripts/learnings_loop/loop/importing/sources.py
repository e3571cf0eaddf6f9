"""Read Markdown and JSON lines into drafts. Text is redacted before anything else looks at it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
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
from ...storage.entry import Entry, split_date
from . import dating, outline, wording
from .cutting import UNITS, Cut, Cutter, is_long
from .outline import HEADER, ITEM, ROW, RULE, Block
from .vocabulary import is_generic, only_names_a_file
from .wording import Draft

MAX_LESSONS = 20_000
STDIN = Path("-")


class Found(NamedTuple):
    """Some lines of a source: a lesson, or what is skipped for a reason."""

    file: Path
    line: int
    end: int
    reason: str = ""
    drafts: Sequence[Draft] = ()  # its wording, and then another that it may be known by
    was: Entry | None = None  # in the home's own file, before it had a date and a section


class Reader:
    def __init__(
        self, units: Sequence[str], under: str, keys: Sequence[str], paths: set[Path]
    ) -> None:
        self.units, self.under, self.keys, self.paths = units, under, keys, paths
        self.redacted: dict[str, None] = {}  # the kinds
        self.counts: Counter[str] = Counter()  # how many lessons each unit would give
        self.indexes: dict[Path, None] = {}  # files that list notes which are not read
        self.lessons = 0

    def read(self, file: Path, text: str) -> Iterator[Found]:
        is_json = file.suffix.lower() in (".jsonl", ".json") or re.match(r'\W*{\s*"', text)
        read = self._json_lines if is_json or self.keys or file == STDIN else self._markdown
        for found in read(file, text):
            self.lessons += not found.reason
            if self.lessons > MAX_LESSONS:
                raise LoopError(f"{file}: one import takes at most {MAX_LESSONS:,} lessons")
            yield found

    def _clean(self, text: str) -> str:
        text = re.sub(r"\x1b\[[\d;]{0,40}m", "", text)  # the colours of a log saved from a terminal
        text, kinds = redact(visible(text, keep="\r\n\t"))
        self.redacted.update(dict.fromkeys(kinds))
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
                spelled, section = record.get("date") or spelled, record.get("section")
                day = dates.recent(str(spelled), date.today()) if spelled else None
                section = sections.choose(str(section)) if section else None
            except LoopError as error:
                raise LoopError(f"{file}:{number}: {error}") from error
            said += "".join(f"\n- {name}: {record[name]}" for name in others if record.get(name))
            draft = Draft(self._clean(said).splitlines() or [""], day, section)
            yield Found(file, number, number, "", [draft])

    def _markdown(self, file: Path, text: str) -> Iterator[Found]:
        text = self._clean(text)
        front = frontmatter.parse(text)
        if not (front.body.strip() and any(map(str.islower, front.fields))):
            front = frontmatter.Frontmatter({}, text, 1, [], [], [])  # a lesson between two rules
        blocks = list(outline.blocks_of(outline.lines_of(front.body, front.body_line)))
        cutter = Cutter(blocks, self.under)
        self.counts.update({unit: len(cutter.cut([unit])) for unit in UNITS})
        cuts = cutter.cut(self.units or (["file"] if _is_note(front, blocks) else []))
        title, more = "", list[str]()
        if front.fields and len(cuts) == 1:
            head = markdown.split_lines(text)[: front.body_line - 1]
            title, more = wording.from_frontmatter(front, head, blocks[0])
        elif front.fields:
            yield Found(file, 1, front.body_line - 1, "frontmatter")
        top = next((block for block in blocks if block.level), None)
        is_title = top and top.level == 1 and not dating.leading(top.text)
        if top and is_title and only_names_a_file(top.text, file.name):
            cuts = [Cut(lesson, tuple(b for b in above if b is not top)) for lesson, above in cuts]
        for lesson, above in cuts:
            ways = (above, [block for block in above if block.level])
            drafts = [wording.draft(lesson, way, file.name, title, more) for way in ways]
            link = re.match(r"\**\[.{1,300}?\]\(([^()#:]{1,200}\.md)[#)]", lesson[0].text)
            is_read = link and (file.parent / link[1]).resolve() in self.paths
            if link and not is_read:
                self.indexes[file] = None
            reason = "it links to a note that is read too" if is_read else ""
            yield Found(file, lesson[0].line, lesson[-1].end, reason, drafts)
        used = {block.line for lesson, above in cuts for block in (*lesson, *above)}
        said = (block for block in blocks if block.line in used or _says_something(block))
        for is_used, (first, *rest) in groupby(said, lambda block: block.line in used):
            if not is_used:
                reason = f"outside every {' and '.join(self.units) or 'lesson'}"
                yield Found(file, first.line, [first, *rest][-1].end, reason)


def _says_something(block: Block) -> bool:
    return not is_generic(block.text) if block.level else block.kind not in (RULE, HEADER)


def _is_note(front: frontmatter.Frontmatter, blocks: list[Block]) -> bool:
    """Tell whether frontmatter describes one lesson, and not a list or a series of them."""
    listed = sum(block.kind in (ITEM, ROW) for block in blocks)
    is_list = 2 * listed > len(blocks) and not front.text("type")
    is_series = sum(block.level > 1 and is_long(block.text) for block in blocks) > 1
    is_described = any(map(front.text, ("title", "name", "description", "type")))
    return is_described and not is_list and not is_series
