"""Bring in lessons that are kept in other files, such as tasks/lessons.md, or in JSON lines.

Previews unless given --apply. The lessons arrive unreviewed and redacted, and none arrives twice.
A source is never changed, except the home's own learnings.md, which is converted.
"""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..base.text import count
from ..loop.importing import intake
from ..loop.importing.cutting import UNITS
from ..loop.importing.intake import Arrival
from ..loop.importing.sources import STDIN, Found, Reader
from ..loop.importing.wording import LINK
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import ARCHIVE, RAW, Home
from ..storage import sections, writing
from ..storage.entry import MAX_LENGTH
from ..storage.lesson_file import MAX_LINES
from ..ui import options, output

MAX_FILES, MAX_BYTES = 2_000, 4 * files.MEGABYTE
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt", ".jsonl")
_OTHER_FOLDERS = (".git", "node_modules", ".venv", files.STAGING)
_OTHER_FILES = re.compile(
    r"(?i)(skill|readme|learnings\.(archive|consolidated|local))\.md|.*template\.\w+|.*\.jsonl"
)
_PLURALS = {"item": "items", "row": "rows", "paragraph": "paragraphs"}
_DATED = {"text": "by its source", "git": "from git", "today": "today"}


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="a file, a folder, or - for JSON lines on stdin")
    add("--into", metavar="HOME", required=True, help="a skill, `project` or `personal`")
    add("--section", default=sections.KNOWLEDGE, help="for lessons whose headings choose none")
    add("--unit", choices=UNITS, action="append", default=[], help="what one lesson is; repeatable")
    add("--under", metavar="HEADING", default="", help="take only the section with this heading")
    add("--field", metavar="KEY", action="append", default=[], help="the text's key in a JSON line")
    options.add_apply(parser, "save the lessons")
    options.add_json(parser)


def run(args: Namespace) -> int:
    section, home = sections.choose(args.section), Home.at(discovery.resolve(args.into))
    if not home.stored():
        writing.require_skill(home)
    texts, passed_over = _load(args.files)
    paths = {path.resolve() for path in texts}
    reader = Reader(args.unit, args.under, args.field, section, date.today(), paths)
    with writing.opened(home, write=args.apply) as memory:
        if memory.damage:  # it may hide what the home has, or what a person erased
            raise LoopError(str(memory.damage[0]))
        changes, arrivals, skipped = intake.plan(resolve(memory), reader, texts)
        if args.under and not reader.counts["file"]:
            raise LoopError(f"no Markdown heading has the words '{args.under}'; check --under")
        if args.apply:
            writing.write(changes)
    is_converted = bool(changes.contents)  # nothing else replaces a whole file
    skipped = sorted(passed_over + skipped, key=lambda place: (place.file, place.line))
    for source in (arrival.source for arrival in arrivals):
        if doubt := source.drafts[0].doubt:
            output.warn(f"date not used: {output.path(source.file)}:{source.line}: {doubt}")
    if args.json:
        status = {"converted": is_converted, "applied": args.apply}
        output.as_json(_json(arrivals, skipped, reader) | status)
        return 0
    _list(arrivals, skipped)
    done = "imported" if args.apply else "to import"
    output.say(f"{count(len(arrivals), 'lesson')} {done}, {len(skipped)} skipped.")
    _remark(arrivals, reader)
    if is_converted:
        output.say(f"{RAW} {'is' if args.apply else 'will be'} converted, keeping what is skipped.")
    if not args.apply:
        _advise(reader, {path: texts[path] for path in map(Path, args.files) if path in texts})
    elif arrivals:
        output.say(f"Decide on them: {output.invocation()} review {output.quoted(home.argument)}")
    return 0


def _load(names: list[str]) -> tuple[dict[Path, str], list[Found]]:
    """The text of each file, and the files in a folder that are passed over."""
    texts: dict[Path, str] = {}
    seen, passed_over, size, lines = set(), [], 0, 0
    for path in (Path(os.path.expanduser(name)) for name in names):
        if path != STDIN and not path.exists():
            raise LoopError(f"{path}: no such file or folder; check the path")
        for file in _walk(path) if path.is_dir() else [path]:
            if file != path and (_OTHER_FILES.fullmatch(file.name) or file.is_symlink()):
                passed_over.append(Found(file, 1, 1, "passed over; name the file to read it"))
            elif file.resolve() not in seen:
                seen.add(file.resolve())
                is_piped = file == STDIN
                data = sys.stdin.buffer.read(MAX_BYTES + 1) if is_piped else files.read_bytes(file)
                size, lines = size + len(data), lines + len(data.splitlines())
                if size > MAX_BYTES or lines > MAX_LINES or len(seen) > MAX_FILES:
                    limits = f"{MAX_FILES:,} files, 4 MB and {MAX_LINES:,} lines"
                    raise LoopError(f"{file}: one import takes at most {limits}; import less")
                texts[file] = files.decode(file, data).removeprefix(files.BOM)
    return texts, passed_over


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink() and path.name not in _OTHER_FOLDERS:
            yield from _walk(path)
        elif path.name.lower().endswith(_SUFFIXES):
            yield path


def _units(reader: Reader) -> dict[str, int]:
    """How many lessons each unit would give, if any."""
    return {unit: number for unit, number in reader.counts.items() if number}


def _json(arrivals: list[Arrival], skipped: list[Found], reader: Reader) -> dict[str, object]:
    entries = []
    for entry, _, source, dated_by in arrivals:
        origin = {"file": source.file, "line": source.line}
        entries.append(output.entry_json(entry) | {"source": origin, "dated_by": dated_by})
    return {
        "entries": entries,
        "skipped": [dict(zip(("file", "line", "end", "reason"), place)) for place in skipped],
        "units": _units(reader),
        "redacted": sorted(reader.redacted),
    }


def _list(arrivals: list[Arrival], skipped: list[Found]) -> None:
    for entry, _, source, dated_by in arrivals:
        origin = f"{output.path(source.file)}:{source.line}"
        place = f"{entry.section}, archived" if entry.role == ARCHIVE else entry.section
        output.say(output.entry_line(entry, 160))
        output.say(f"  {origin}; {place}; dated {_DATED[dated_by]}", "dim")
    for file, line, end, reason, _ in skipped:
        lines = f"{line}-{end}" if end > line else line
        output.say(f"skipped {output.path(file)}:{lines}: {reason}", "yellow")


def _remark(arrivals: list[Arrival], reader: Reader) -> None:
    """Say how many lessons are long or archived, and what was masked."""
    if long := sum(len(arrival.entry.text) > MAX_LENGTH for arrival in arrivals):
        output.say(f"Over {MAX_LENGTH} characters: {long}. They stay whole; reword them in review.")
    if archived := sum(arrival.entry.role == ARCHIVE for arrival in arrivals):
        output.say(f"No room under the cap for {archived}: a query finds them in {ARCHIVE}.")
    if kinds := ", ".join(sorted(reader.redacted)).lower():
        output.say(f"Masked: {kinds}. The source or git may still hold a secret; rotate it.")


def _advise(reader: Reader, named: dict[Path, str]) -> None:
    """End a preview with the other ways to import the files that were `named`."""
    for path, text in named.items():
        if re.search(rf"(?m)^\s*(?:[-*+]|\d+[.)]) +\**{LINK.pattern}", text):
            folder = output.quoted(path.parent)
            output.say(
                f"{output.path(path)} is an index. For its notes, import its folder: {folder}"
            )
    if counts := _units(reader):
        ways = (f"as {_PLURALS.get(unit, unit)}: {number}" for unit, number in counts.items())
        output.say("If the cut is wrong, say what one lesson is with --unit. Each unit would give:")
        output.say(f"  {'; '.join(ways)}")
    output.say("Nothing was written; add --apply.")
