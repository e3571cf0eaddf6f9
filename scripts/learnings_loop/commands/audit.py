"""Check every wired home: caps, form, stored secrets, wiring and git, and whether the loop pays.

Exit 1 unless every home is ok. Notes fail nothing.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import date
from pathlib import Path

from ..base.errors import Finding
from ..base.text import count
from ..loop.audit import OK, Audit, audit, severity
from ..loop.audit_git import GIT_SKIPPED, NO_DRIVER
from ..loop.period import COUNTS, Period, measure
from ..skills.home import CONSOLIDATED, RAW
from ..storage.memory import CONSOLIDATED_CAP, RAW_CAP, read
from ..ui import audit_text, options, output
from ..ui.notices import notices

# Over a library, these notes are only counted. Any other is always printed.
_COMMON_NOTES = {
    "silent": "no lesson or mark in the last 60 days",
    "near-cap": "close to the cap",
    "old-single": "lessons that nobody has seen, used or reviewed in 90 days",
    "long": "lessons over 240 characters",
    "uncommitted": "uncommitted learnings files",
    "replaceable": "lessons in a folder that an update would replace",
    "old-addendum": "an old addendum; run `learnings wire --refresh`",
}
_MOST_LISTED = 10
_SUMMARY_CHARACTERS = 300_000  # GitHub drops a step's summary of over 1 MiB


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_changed(parser)
    options.add_audit(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    today = date.today()
    homes = options.chosen_homes(args.paths, args.changed)
    results = audit([read(home) for home in homes], today)
    unwired = len(homes) - len(results)
    per_home = [result.lessons for result in results]
    period = measure(per_home, args.since) if args.since else None
    told = notices(per_home, today, args.paths)
    closing = [f"note: {line}" for line in told] + audit_text.total(results, unwired)
    if period:
        closing += _period_lines(period, whole=args.notes)
    if args.html:
        from ..ui import page

        page.write(results, unwired, args)
    if args.json:
        report = {"skills": list(map(_home_json, results)), "unwired": unwired, "notices": told}
        if period:
            report["period"] = {name: period.totals[name] for name in COUNTS if name != "retired"}
        output.as_json(report)
    elif args.format == "github":
        _for_github(results, closing)
    elif args.html:
        output.say("\n".join([*_clone_notes(results), *closing]))
    else:
        for result in results:
            output.say(_row(result), "" if result.status == OK else "yellow")
        details = _details(results, every_note=args.notes or len(results) == 1)
        output.say("\n".join(["", *details, "", *closing] if details else ["", *closing]))
    return int(any(result.status != OK for result in results))


def _row(result: Audit) -> str:
    memory = result.memory
    return (
        f"{memory.home.name}  raw={memory.count(RAW)}/{RAW_CAP}  "
        f"consolidated={memory.count(CONSOLIDATED)}/{CONSOLIDATED_CAP}  "
        f"oldest={result.oldest or 'none'}  addendum={'yes' if result.addendum else 'no'}  "
        f"status={result.status}"
    )


def _findings(results: list[Audit]) -> list[Finding]:
    return sorted((finding for result in results for finding in result.findings), key=severity)


def _clone_notes(results: list[Audit]) -> list[str]:
    notes = (note for result in results for note in result.notes)
    return [f"note: {note.message}" for note in notes if note.code in (GIT_SKIPPED, NO_DRIVER)]


def _details(results: list[Audit], *, every_note: bool) -> list[str]:
    """The findings, worst first, and then the notes."""
    lines = [output.finding_line(finding) for finding in _findings(results)] + _clone_notes(results)
    homes_with: Counter[str] = Counter()
    for result in results:
        counted = {note.code for note in result.notes if not every_note} & _COMMON_NOTES.keys()
        homes_with.update(counted)
        told_elsewhere = (*counted, GIT_SKIPPED, NO_DRIVER)
        named = [note for note in result.notes if note.code not in told_elsewhere]
        lines += [f"note: {result.memory.home.name}: {note.message}" for note in named]
    for code, number in sorted(homes_with.items()):
        lines.append(f"note: {count(number, audit_text.noun(results))} with {_COMMON_NOTES[code]}")
    return [*lines, "note: --notes names them"] if homes_with else lines


def _period_lines(period: Period, *, whole: bool) -> list[str]:
    lines = ["", *audit_text.period_counts(period)]
    for title, items in audit_text.period_lists(period).items():
        if len(items) > _MOST_LISTED and not whole:
            rest = f"and {len(items) - _MOST_LISTED} more; --notes lists them"
            items = [*items[:_MOST_LISTED], rest]
        lines += [f"{title}:", *(f"  {item}" for item in items or ["none"])]
    if period.never_helped:
        lines.append("To drop a lesson that does not help: learnings review HOME --retire ID")
    return lines


def _home_json(result: Audit) -> dict[str, object]:
    memory = result.memory
    return {
        "name": memory.home.name,
        "path": memory.home.folder,
        "raw": memory.count(RAW),
        "consolidated": memory.count(CONSOLIDATED),
        "unreviewed": result.unreviewed,
        "helped": result.helped,
        "relapses": result.relapses,
        "oldest": result.oldest,
        "addendum": result.addendum,
        "status": result.status,
        "findings": list(map(output.finding_json, result.findings)),
        "notes": list(map(output.finding_json, result.notes)),
    }


def _for_github(results: list[Audit], closing: list[str]) -> None:
    """GitHub shows ten annotations a step, so the worst come first and its summary has them all."""
    top = os.environ.get("GITHUB_WORKSPACE") or os.curdir
    for finding in _findings(results):
        file = _escaped(Path(os.path.relpath(finding.file, top)).as_posix(), "%\r\n:,")
        message = _escaped(output.without_secrets(finding.message), "%\r\n")
        title = f"learnings {finding.code}"
        output.say(f"::error file={file},line={finding.line},title={title}::{message}")
    # The runner takes `##[` anywhere in a line for a command, and the period quotes lessons.
    output.say("\n".join([*_clone_notes(results), *closing]).replace("##[", "## ["))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = [*closing, "", *_details(results, every_note=True), "", *map(_row, results)]
        block = "".join(f"    {output.harmless(line)}\n" for line in lines)  # code stays text
        if len(block) > _SUMMARY_CHARACTERS:
            block = block[:_SUMMARY_CHARACTERS]
            block += "\n\nCut at GitHub's limit; run `learnings audit`.\n"
        with open(summary, "a", encoding="utf-8") as out:
            out.write(f"\n## Learnings audit\n\n{block}\n")


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(sign):02X}" if sign in special else sign for sign in text)
