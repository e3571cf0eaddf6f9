"""Bring in lessons that are kept in other files, such as tasks/lessons.md, or in JSON lines.

Previews unless given --apply. The lessons arrive unreviewed and redacted, and none arrives twice.
A source is never changed, except the home's own learnings.md, which is converted.
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from ..base import files
from ..base.errors import Finding, LoopError
from ..base.text import count
from ..loop.importing import intake
from ..loop.importing.cutting import UNITS
from ..loop.importing.outline import ITEM, PARAGRAPH, ROW
from ..loop.importing.sources import STDIN, Found, Reader
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, RAW, Home
from ..storage import sections, writing
from ..storage.lesson_file import MAX_LINES
from ..ui import options, output

MAX_FILES, MAX_BYTES = 2_000, 4 * files.MEGABYTE
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt", ".jsonl")
_OTHER_FOLDERS = (".git", "node_modules", ".venv", files.STAGING)
_OTHER_FILES = ("skill.md", "readme.md", ARCHIVE, CONSOLIDATED, LOCAL)
_DATED = {"text": "from the text", "git": "from git", "today": "today"}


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
    reader = Reader(args.unit, args.under, args.field, {path.resolve() for path in texts})
    with writing.opened(home, write=args.apply) as memory:
        result = intake.plan(resolve(memory), reader, texts, section, date.today())
        if args.apply:
            writing.write(result.changes)
    skipped = sorted(passed_over + result.skipped, key=lambda place: place[:2])
    for source in (arrival.source for arrival in result.arrivals):
        if doubt := source.drafts[0].doubt:
            output.warn_all(
                [Finding(source.file, source.line, "bad-date", doubt)], "date not used: "
            )
    units = {unit: number for unit, number in reader.counts.items() if number}
    if args.json:
        entries = [
            {
                **output.entry_json(entry),
                "source": {"file": at.file, "line": at.line},
                "dated_by": by,
            }
            for entry, _, at, by in result.arrivals
        ]
        places = [dict(zip(("file", "line", "end", "reason"), place)) for place in skipped]
        facts = {"units": units, "redacted": list(reader.redacted), "converted": result.converted}
        output.as_json({"entries": entries, "skipped": places, **facts, "applied": args.apply})
        return 0
    for entry, _, source, dated_by in result.arrivals:
        output.say(output.entry_line(entry, 160))
        place = f"{entry.section}, archived" if entry.role == ARCHIVE else entry.section
        output.say(
            f"  {output.path(source.file)}:{source.line}; {place}; dated {_DATED[dated_by]}", "dim"
        )
    for file, line, end, reason, *_ in skipped:
        lines = f"{line}-{end}" if end > line else line
        output.say(f"skipped {output.path(file)}:{lines}: {reason}", "yellow")
    done = "imported" if args.apply else "to import"
    output.say(f"{count(len(result.arrivals), 'lesson')} {done}, {len(skipped)} skipped.")
    output.say("\n".join(_advice(result, reader, home, applied=args.apply)))
    return 0


def _load(names: list[str]) -> tuple[dict[Path, str], list[Found]]:
    """The text of each file, by its name, and the files in a folder that are passed over."""
    texts: dict[Path, str] = {}
    seen, passed_over, size, lines = set(), [], 0, 0
    for path in (Path(os.path.expanduser(name)) for name in names):
        if path != STDIN and not path.exists():
            raise LoopError(f"{path}: no such file or folder; check the path")
        for file in _walk(path) if path.is_dir() else [path]:
            is_other = file.name.lower() in _OTHER_FILES or file.suffix.lower() == ".jsonl"
            is_other = is_other or file.stem.lower().endswith("template") or file.is_symlink()
            if file != path and is_other:
                passed_over.append(Found(file, 1, 1, "passed over; name the file to read it"))
            elif file.resolve() not in seen:
                seen.add(file.resolve())
                data = (
                    sys.stdin.buffer.read(MAX_BYTES + 1)
                    if file == STDIN
                    else files.read_bytes(file)
                )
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


def _advice(result: intake.Intake, reader: Reader, home: Home, *, applied: bool) -> Iterator[str]:
    if archived := sum(arrival.entry.role == ARCHIVE for arrival in result.arrivals):
        yield f"No room under the cap for {archived}: a query finds them in {ARCHIVE}."
    if kinds := ", ".join(reader.redacted).lower():
        yield f"Masked: {kinds}. The source or git may still hold a secret; rotate it."
    if result.converted:
        yield f"{RAW} {'is' if applied else 'will be'} converted, keeping what is skipped."
    if applied:
        yield f"Decide on them: {output.invocation()} review {output.quoted(home.argument)}"
        return
    for index in reader.indexes:
        folder = output.quoted(index.parent)
        yield f"{output.path(index)} is an index. For its notes, import {folder}"
    names = {unit: f"{unit}s" if unit in (ITEM, ROW, PARAGRAPH) else unit for unit in UNITS}
    if cuts := [f"as {names[unit]}: {n}" for unit, n in reader.counts.items() if n]:
        yield f"--unit cuts it another way, {'; '.join(cuts)}."
    yield "Nothing was written; add --apply."
