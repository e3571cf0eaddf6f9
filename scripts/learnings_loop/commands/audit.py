"""Check every wired skill: caps, form, stored secrets, wiring and git, and whether the loop works.

Exit 1 unless every skill is ok. Notes fail nothing.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import date
from pathlib import Path

from ..base.errors import Finding
from ..base.text import count
from ..loop.audit import GIT_SKIPPED, NO_DRIVER, OK, WARN, Audit, audit, severity
from ..skills.home import CONSOLIDATED, RAW
from ..storage.memory import CONSOLIDATED_CAP, RAW_CAP, read
from ..ui import options, output
from ..ui.audit_text import total

NOTES = {
    "silent": "no lesson or mark in the last 60 days",
    "near-cap": "close to the cap",
    "old-single": "lessons that nobody has seen, used or reviewed in 90 days",
    "long": "lessons over 240 characters",
    "uncommitted": "uncommitted learnings files",
    "old-addendum": "an old addendum; run `learnings wire --refresh`",
}
_SUMMARY_CHARACTERS = 300_000  # GitHub drops a step's summary of over 1 MiB


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_changed(parser)
    options.add_audit(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    homes = options.chosen_homes(args.paths, args.changed)
    results = audit(map(read, homes), date.today())
    unwired = len(homes) - len(results)
    if args.html:
        from ..ui import page

        page.write(results, unwired, args.paths, args.html)
    if args.json:
        output.as_json({"skills": list(map(_as_json, results)), "unwired": unwired})
    elif args.format == "github":
        _for_github(results, unwired)
    elif args.html:
        output.say("\n".join([*_git_notes(results), *total(results, unwired)]))
    else:
        for line in _report(results, unwired, every_note=args.notes or len(results) == 1):
            output.say(line, "yellow" if f"status={WARN}" in line or "=orphan" in line else "")
    return int(any(result.status != OK for result in results))


def _as_json(result: Audit) -> dict[str, object]:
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


def _findings(results: list[Audit]) -> list[Finding]:
    return sorted((finding for result in results for finding in result.findings), key=severity)


def _git_notes(results: list[Audit]) -> list[str]:
    notes = (note for result in results for note in result.notes)
    return [f"note: {note.message}" for note in notes if note.code in (GIT_SKIPPED, NO_DRIVER)]


def _report(results: list[Audit], unwired: int, *, every_note: bool) -> list[str]:
    rows = [
        f"{r.memory.home.name}  raw={r.memory.count(RAW)}/{RAW_CAP}  "
        f"consolidated={r.memory.count(CONSOLIDATED)}/{CONSOLIDATED_CAP}  "
        f"oldest={r.oldest or 'none'}  addendum={'yes' if r.addendum else 'no'}  status={r.status}"
        for r in results
    ]
    lines = [output.finding_line(finding) for finding in _findings(results)] + _git_notes(results)
    notes = [(r.memory.home.name, note) for r in results for note in r.notes if note.code in NOTES]
    if every_note:
        lines += [f"note: {name}: {note.message}" for name, note in notes]
    elif notes:
        codes = Counter(
            code for r in results for code in {n.code for n in r.notes} if code in NOTES
        )
        lines += [f"note: {count(n, 'skill')} with {NOTES[c]}" for c, n in sorted(codes.items())]
        lines.append("note: --notes names them")
    return [*rows, "", *lines, *[""] * bool(lines), *total(results, unwired)]


def _for_github(results: list[Audit], unwired: int) -> None:
    """GitHub shows ten annotations a step, so the worst come first and its summary has them all."""
    top = os.environ.get("GITHUB_WORKSPACE") or os.curdir
    for finding in _findings(results):
        file = _escaped(Path(os.path.relpath(finding.file, top)).as_posix(), "%\r\n:,")
        message = _escaped(output.without_secrets(finding.message), "%\r\n")
        output.say(
            f"::error file={file},line={finding.line},title=learnings {finding.code}::{message}"
        )
    output.say("\n".join([*_git_notes(results), *total(results, unwired)]))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = _report(results, unwired, every_note=True)
        lines = [*lines[-2:], *lines[len(results) : -2], *lines[: len(results)]]
        block = "".join(f"    {output.harmless(line)}\n" for line in lines)  # code stays text
        if len(block) > _SUMMARY_CHARACTERS:
            block = (
                block[:_SUMMARY_CHARACTERS] + "\n\nCut at GitHub's limit; run `learnings audit`.\n"
            )
        with open(summary, "a", encoding="utf-8") as out:
            out.write(f"\n## Learnings audit\n\n{block}\n")


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in text)
