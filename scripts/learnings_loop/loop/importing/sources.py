"""Read files and folders into drafts, following a memory index to its notes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...base import files, markdown
from ...base.errors import Finding, LoopError
from ...base.text import visible
from ...redaction import redact
from ...skills import frontmatter
from ...skills.home import ARCHIVE, CONSOLIDATED, LOCAL, MANIFEST, REVIEWS
from ...storage.lesson_file import MAX_LINES
from . import cues, dating, reader, wording
from .outline import ITEM, PARAGRAPH, Block, Line, Part, outline
from .units import METADATA, Unit
from .wording import Draft, Piece

MAX_FILES, MAX_BYTES, MAX_LESSONS = 2_000, 4 * files.MEGABYTE, 20_000
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")
_PASSED_OVER = (MANIFEST.lower(), "readme.md", ARCHIVE, CONSOLIDATED, LOCAL, REVIEWS)
_LINK = re.compile(
    r"\[((?:[^\[\]]|\[[^\[\]]{0,80}\]){1,300})\]\(([^()#:]{1,300}\.md)(?:#[^()]{0,200})?\)"
)
_TITLES = ("title", "description", "name")


class Found(NamedTuple):
    file: Path
    unit: Unit
    draft: Draft


class Skipped(NamedTuple):
    file: Path
    line: int
    end: int
    reason: str
    text: str = ""  # how it begins


class Sources:
    """What has been read so far. Every text is redacted before anything else looks at it."""

    def __init__(self, today: date, unit: str | None) -> None:
        self.today, self.unit = today, unit
        self.found: list[Found] = []
        self.skipped: list[Skipped] = []
        self.warnings: list[Finding] = []
        self.redacted: dict[str, None] = {}  # the kinds
        self._seen: set[str] = set()
        self._bytes = self._lines = self._written = 0
        self._committed: dict[Path, dict[int, date]] = {}

    def add(self, file: Path, text: str | None = None) -> None:
        """Read a file, unless it was read already. `text` stands in for its content."""
        if os.path.realpath(file) in self._seen:
            return
        root, head, fields = self._outline(file, text)
        is_one = _describes_one(fields, root, file)
        units = reader.read(root, file.name, self.unit, is_one=is_one)
        lessons = sum(not unit.reason for unit in units)
        if len(self.found) + lessons > MAX_LESSONS:
            raise _too_much(file, f"{MAX_LESSONS:,} lessons")
        if head and lessons == 0 and fields.text("description") and is_one:
            units.insert(0, Unit([head]))
        elif head and lessons != 1:
            units.insert(0, Unit([head], (), METADATA))
        for unit in units:
            if unit.reason:
                self.skip(Skipped(file, unit.line, unit.end, unit.reason, unit.blocks[0].text))
                continue
            said = _said(head, fields, root) if head and lessons < 2 else ()
            draft = wording.draft(
                unit, self.today, () if unit.blocks == [head] else said, file.name
            )
            self._written += len(draft.first) + sum(map(len, draft.rest))
            if self._written > files.MAX_BYTES:  # headings are repeated in each lesson below them
                raise _too_much(file, f"what fits in {files.MAX_BYTES // files.MEGABYTE} MB")
            self.found.append(Found(file, unit, self._with_note(file, unit, draft)))
            self.warnings += [Finding(file, unit.line, "bad-date", why) for why in draft.doubts]

    def skip(self, one: Skipped) -> None:
        """Neighbours that are skipped for one reason are listed as one."""
        last = self.skipped[-1] if self.skipped else None
        is_next = last and not (self.found and self.found[-1].unit.line > last.line)
        if last and is_next and (last.file, last.reason) == (one.file, one.reason):
            self.skipped[-1] = last._replace(end=one.end)
        else:
            self.skipped.append(one)

    def date_of(self, file: Path, line: int, day: date | None) -> tuple[date, str]:
        """The day for the text at a line, and where that day comes from."""
        if day:
            return day, dating.TEXT
        if file not in self._committed:
            self._committed[file] = dating.committed(file)
        day = self._committed[file].get(line)
        return (min(day, self.today), dating.GIT) if day else (self.today, dating.TODAY)

    def _outline(
        self, file: Path, text: str | None = None
    ) -> tuple[Part, Block | None, frontmatter.Frontmatter]:
        """The file's body, and its frontmatter as written and as read."""
        self._seen.add(os.path.realpath(file))
        text = files.read(file, MAX_BYTES) if text is None else text
        self._bytes += len(text.encode())
        self._lines += max(text.count("\n"), text.count("\r"))
        if self._bytes > MAX_BYTES or self._lines > MAX_LINES:
            raise _too_much(file, f"{MAX_BYTES // files.MEGABYTE} MB or {MAX_LINES:,} lines")
        text = re.sub(r"\x1b\[[\d;]{0,40}m", "", text)  # the colours of a log saved from a terminal
        text, kinds = redact(visible(text, keep="\r\n\t"))
        self.redacted.update(dict.fromkeys(kinds))
        fields = frontmatter.parse(text)
        lines = markdown.split_lines(text)[: fields.body_line - 1]
        is_record = any(cues.role(name) == cues.ADVICE for name in fields.fields)
        if not lines or markdown.scan("".join(lines)).kinds[0] != markdown.CODE or is_record:
            return outline(text), None, frontmatter.parse("")
        head = [Line(n, line.strip(), markdown.TEXT) for n, line in enumerate(lines, 1)]
        head = [line for line in head if line.text.strip("-")]
        return outline(fields.body, fields.body_line), Block(PARAGRAPH, head, head[0].text), fields

    def _with_note(self, index: Path, unit: Unit, draft: Draft) -> Draft:
        """A line of an index and the note that it links to are one lesson."""
        first = unit.blocks[0]
        link = _LINK.match(first.text.lstrip("*")) if first.kind == ITEM else None
        if not link or cues.is_generic(Path(link[2]).name):
            return draft
        note = index.parent / unquote(link[2]).replace("\0", "")
        folder, real = os.path.realpath(index.parent), os.path.realpath(note)
        if not real.startswith(folder + os.sep) or Path(real).name.lower() in _PASSED_OVER:
            reason = "the note that it links to, which is outside its folder or is no note"
            self.skipped.append(Skipped(index, unit.line, unit.line, reason))
            return draft
        rest = list(draft.rest)
        if os.path.isfile(real) and real not in self._seen:
            root, head, fields = self._outline(note)
            if blocks := root.everything() or [*filter(None, [head])]:
                said = _said(head, fields, root) if head and blocks != [head] else ()
                whole = wording.draft(Unit(blocks), self.today, said, note.name)
                rest[:0] = [f"- {whole.first}", *whole.rest]
                draft = draft._replace(day=draft.day or whole.day)
        rest += [f"- Note: {link[0].partition('](')[2][:-1]}"] * (link[1] != link[2])
        return draft._replace(first=draft.first.replace(link[0], link[1], 1), rest=rest)


def expand(paths: Sequence[str]) -> tuple[list[Path], list[Skipped]]:
    """The files that `paths` name, an index before its notes, and those that are passed over."""
    named, skipped = [], []
    for path in (Path(os.path.expanduser(one)) for one in paths):
        if not path.exists():
            raise LoopError(f"{path}: no such file or folder; check the path")
        for file in _walk(path) if path.is_dir() else [path]:
            if path.is_dir() and (reason := _why_not(file)):
                skipped.append(Skipped(file, 1, 1, reason))
            else:
                named.append(file)
            if len(named) + len(skipped) > MAX_FILES:
                raise _too_much(path, f"{MAX_FILES:,} files")
    return sorted(named, key=lambda file: file.stem.lower() not in ("memory", "index")), skipped


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for here, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(set(folders) - {".git", "node_modules", ".venv", files.STAGING})
        yield from (Path(here, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES))


def _why_not(file: Path) -> str:
    if file.is_symlink():
        return "a link; name it to read it"
    is_other = file.name.lower() in _PASSED_OVER or "template" in cues.words(file.stem).split()[-1:]
    return "not a file of lessons, by its name; name it to read it" * is_other


def _describes_one(fields: frontmatter.Frontmatter, root: Part, file: Path) -> bool:
    """Tell whether frontmatter presents the file as one lesson, and not as a collection."""
    if fields.text("type") in ("feedback", "user", "project", "reference"):
        return not cues.is_generic(file.name) or not root.parts
    title = fields.text("title") or next((p.title for p in root.parts if p.level == 1), "")
    is_described = any(map(fields.text, (*_TITLES, "date")))
    is_collection = cues.is_generic(file.name) or (bool(title) and cues.names_collection(title))
    return is_described and not is_collection


def _said(head: Block, fields: frontmatter.Frontmatter, root: Part) -> list[Piece]:
    """Frontmatter as pieces: a title where the text has none, the dates, and the rest as one."""
    has_title = not root.blocks and root.parts[:1] and root.parts[0].level == 1
    key = next((key for key in _TITLES if fields.text(key)), "")
    title = " ".join(fields.text(key).split())
    lines = [line.text for line in head.lines]
    dated = [line for line in lines if cues.role(cues.label(line)[0]) == cues.DATE]
    if not has_title or root.parts[0].title == title:
        lines = [line for line in lines if cues.words(line) != cues.words(f"{key} {title}")]
    rest = "; ".join(line.removeprefix("- ") for line in lines if line not in dated[:1])
    pieces = [Piece(f"Metadata: {rest}".replace(":;", ":"))] * bool(rest)
    return [Piece("" if has_title else title), *pieces, *map(Piece, dated[:1])]


def _too_much(path: Path, limit: str) -> LoopError:
    return LoopError(f"{path}: one import takes at most {limit}; import less at a time")
