"""The audit as one self-contained page, on which choices add up to a plan.

Every stored text is redacted, and reaches the page as JSON that its script only ever sets as text.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from string import Template

from ..base import files, homes
from ..base.errors import Finding, Refusal
from ..lessons import plan, proposals
from ..lessons.audit import Audit, audit, severity
from ..lessons.inbox import Inbox, gather
from ..lessons.lesson import LIVE, RETIRED, Lesson
from ..lessons.memory import CONSOLIDATED_CAP, RAW_CAP, read
from ..lessons.wording import shown
from ..skills import discovery
from ..skills.skill import ARCHIVE, CONSOLIDATED, RAW, Skill
from . import output, proposal_text
from .audit import total

_MAX_BYTES = 256 * files.MEGABYTE
_GENERATOR = b'<meta name="generator" content="learnings-loop">'
_TIDY = ("tidy", "{skill}", "--apply")
_MENDS = {
    **dict.fromkeys(("secret", "hidden", "forgotten", "off-form", "repeated-heading"), _TIDY),
    **dict.fromkeys(("no-section", "unknown-heading"), (*_TIDY, "--section", "domain")),
    **dict.fromkeys(
        ("unread", "not-a-bullet"), ("import", "{file}", "--into", "{skill}", "--apply")
    ),
    "orphan": ("wire", "{skill}", "--apply"),
    "no-driver": ("wire", "{skill}", "--apply"),
    "old-addendum": ("wire", "{skill}", "--refresh", "--apply"),
}


def write_for(skills: Sequence[Skill], paths: Sequence[str], target: str) -> None:
    results = audit(map(read, skills), date.today())
    write(results, len(skills) - len(results), paths, target)


def write(results: list[Audit], unwired: int, paths: Sequence[str], target: str) -> None:
    path, today = Path(target), date.today()
    old = files.read_bytes(path, _MAX_BYTES)
    if old and _GENERATOR not in old[:1000]:
        raise Refusal(f"{path} exists, and is not a page that this made; name another file")
    root = Path(os.path.commonpath([os.path.abspath(discovery.resolve(one)) for one in paths]))
    inboxes = gather((result.memory for result in results), today)
    days = (e.date for r in results for e in r.memory.entries(RAW, ARCHIVE) if e.date)
    data = {
        "today": today,
        "summary": total(results, unwired),
        "command": f"{output.invocation()} review {output.quoted(root)} --from",
        "kinds": proposals.KINDS,
        "caps": [RAW_CAP, CONSOLIDATED_CAP],
        "months": sorted(Counter(f"{day:%Y-%m}" for day in days).items()),
        "skills": [_skill(result, inbox, root) for result, inbox in zip(results, inboxes)],
    }
    script = homes.asset("audit.js")
    page = Template(homes.asset("audit.html")).substitute(
        today=today,
        style=homes.asset("audit.css"),
        data=json.dumps(data, default=str, ensure_ascii=False).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    files.write(path, page, limit=_MAX_BYTES)
    output.warn(f"wrote {output.path(path)}")


def _skill(result: Audit, inbox: Inbox, root: Path) -> dict[str, object]:
    """Local notes stay off a page that may be shared, and so do rejected lessons."""
    memory = result.memory
    items = [p for p, _ in inbox.items() if not any(lesson.is_local for lesson in p.lessons)]
    wanted = {lesson for proposal in items for lesson in proposal.lessons}
    listed = [
        lesson
        for lesson in inbox.lessons
        if lesson in wanted or (lesson.state in (*LIVE, RETIRED) and not lesson.is_local)
    ]
    position = {lesson: i for i, lesson in enumerate(listed)}
    return {
        "name": memory.skill.name,
        "status": result.status,
        "raw": memory.count(RAW),
        "approved": memory.count(CONSOLIDATED),
        "unreviewed": result.unreviewed,
        "helped": result.helped,
        "relapses": result.relapses,
        "lessons": [_lesson(inbox, lesson, root) for lesson in listed],
        "proposals": [
            {
                "kind": proposal.kind,
                "why": shown(proposal.why),
                "lessons": [position[lesson] for lesson in proposal.lessons],
                "texts": proposal_text.texts(proposal) if len(proposal.lessons) > 1 else None,
            }
            for proposal in items
        ],
        "findings": [_finding(result, one) for one in sorted(result.findings, key=severity)],
        "notes": [_finding(result, note) for note in result.notes],
    }


def _lesson(inbox: Inbox, lesson: Lesson, root: Path) -> dict[str, object]:
    return {
        "id": lesson.face.id,
        "ref": plan.reference(inbox, lesson, root),
        "text": shown(lesson.face.words),
        "state": lesson.state,
        "facts": proposal_text.facts(lesson),
        "open": bool(inbox.about(lesson)),
    }


def _finding(result: Audit, finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code,
        "severity": severity(finding),
        "where": f"{output.path(Path(finding.file.name))}:{finding.line}",
        "message": output.harmless(output.without_secrets(finding.message)),
        "command": _mend(result, finding),
    }


def _mend(result: Audit, finding: Finding) -> str:
    """A command that mends the finding from any folder, where there is one."""
    skill, words = result.memory.skill, _MENDS.get(finding.code, ())
    holds = (e for e in result.memory.entries() if e.file == finding.file and e.section is None)
    if finding.code in ("no-section", "unknown-heading"):
        words = words if (found := list(holds)) and all(entry.date for entry in found) else ()
    elif (finding.code == "orphan" and not skill.manifest.exists()) or (
        words[:1] == ("import",) and finding.file != skill.file(RAW)
    ):
        words = ()
    places = {"{skill}": skill.folder, "{file}": finding.file}
    filled = (output.quoted(os.path.abspath(places[w])) if w in places else w for w in words)
    return " ".join([output.invocation(), *filled]) if words else ""
