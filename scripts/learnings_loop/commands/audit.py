"""Check every wired skill: caps, form, stored secrets, wiring and git.

Exit 1 unless every skill is ok. Notes fail nothing.
"""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import date
from pathlib import Path

from ..base.errors import Finding
from ..lessons.audit import OK, ORPHAN, WARN, Audit, audit
from ..lessons.memory import CONSOLIDATED_CAP, RAW_CAP
from ..skills import discovery
from . import options, output

_NOTES = {
    "silent": "no lesson in the last 60 days",
    "near-cap": "close to the cap",
    "old-single": "old single sightings",
    "long": "lessons over 240 characters",
    "uncommitted": "uncommitted learnings files",
}


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_audit(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    today = date.today()
    skills = discovery.find(args.paths)
    results = audit(skills, today)
    unwired = len(skills) - len(results)
    if args.html:
        from . import audit_page

        audit_page.write(Path(args.html), results, total(results, unwired), today)
        output.warn(f"wrote {args.html}")
    if args.json:
        output.as_json({"skills": [_as_json(result) for result in results], "unwired": unwired})
    else:
        if args.format == "github":
            for finding in (finding for result in results for finding in result.findings):
                output.say(_annotation(finding))
        elif not args.html:
            _print(results, every_note=args.notes or len(results) == 1)
        output.say(total(results, unwired))
    return int(any(result.status != OK for result in results))


def _as_json(result: Audit) -> dict[str, object]:
    memory = result.memory
    return {
        "name": memory.skill.name,
        "path": memory.skill.folder,
        "raw": len(memory.raw),
        "consolidated": len(memory.consolidated),
        "oldest": result.oldest,
        "addendum": result.addendum,
        "status": result.status,
        "findings": [output.finding_json(finding) for finding in result.findings],
        "notes": [output.finding_json(note) for note in result.notes],
    }


def _print(results: list[Audit], *, every_note: bool) -> None:
    for result in results:
        memory = result.memory
        output.say(
            f"{memory.skill.name}  raw={len(memory.raw)}/{RAW_CAP}  "
            f"consolidated={len(memory.consolidated)}/{CONSOLIDATED_CAP}  "
            f"oldest={result.oldest or 'none'}  addendum={'yes' if result.addendum else 'no'}  "
            f"status={result.status}",
            "" if result.status == OK else "yellow",
        )
    lines = [str(finding) for result in results for finding in result.findings]
    if every_note:
        lines += [
            f"note: {r.memory.skill.name}: {note.message}" for r in results for note in r.notes
        ]
    else:
        codes = Counter(code for result in results for code in {note.code for note in result.notes})
        lines += [
            f"note: {output.count(n, 'skill')} with {_NOTES[code]}"
            for code, n in sorted(codes.items())
        ]
        lines += ["note: --notes names them"] if codes else []
    output.say("\n".join(["", *lines, ""]) if lines else "")


def total(results: list[Audit], unwired: int) -> str:
    statuses = Counter(result.status for result in results)
    raw = sum(len(result.memory.raw) for result in results)
    approved = sum(len(result.memory.consolidated) for result in results)
    return (
        f"{output.count(len(results), 'skill')}: {statuses[OK]} ok, {statuses[WARN]} warn, "
        f"{statuses[ORPHAN]} orphan; {raw} raw and {approved} consolidated lessons; "
        f"{unwired} with no loop"
    )


def _annotation(finding: Finding) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in text)

    file = escaped(Path(os.path.relpath(finding.file)).as_posix(), "%\r\n:,")
    message = escaped(finding.message, "%\r\n")
    return f"::error file={file},line={finding.line},title=learnings {finding.code}::{message}"
