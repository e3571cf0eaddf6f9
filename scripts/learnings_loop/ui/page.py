"""The audit as one self-contained page, on which choices add up to a plan.

Every stored text is redacted, then escaped. Local notes stay off it, since a page gets shared.
"""

from __future__ import annotations

import base64
import hashlib
import html
import os
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from string import Template

from ..base import files, locations
from ..base.errors import Finding, Refusal
from ..loop import plan
from ..loop.audit import OK, Audit, audit, is_leak, remedy, severity
from ..loop.gather import gather
from ..model import proposals
from ..model.inbox import Inbox, by_urgency
from ..model.lesson import APPROVED, LIVE, RETIRED, Lesson
from ..model.proposals import Proposal
from ..skills import discovery
from ..skills.home import ARCHIVE, CONSOLIDATED, RAW, Home
from ..storage.memory import CONSOLIDATED_CAP, RAW_CAP, read
from ..storage.wording import shown
from . import output, proposal_text
from .audit_text import total

_MONTHS = 18
_MAX_BYTES = 256 * files.MEGABYTE
_GENERATOR = b'<meta name="generator" content="learnings-loop">'
_GROUPS = {
    proposals.RELAPSE: "Relapses",
    proposals.DISPUTED: "Disputed",
    proposals.CONFLICT: "Conflicts",
    proposals.PROMOTE: "Promotions",
    proposals.PROMOTE_OUT: "Ready to become a check or a reference",
    proposals.RELATED: "Related lessons",
    proposals.STALE: "Stale lessons",
    proposals.NEW: "New lessons",
    proposals.AGE_OUT: "Age-outs",
}
_MOST_OPEN = 30


def write_for(homes: Sequence[Home], paths: Sequence[str], target: str) -> None:
    results = audit(map(read, homes), date.today())
    write(results, len(homes) - len(results), paths, target)


def write(results: list[Audit], unwired: int, paths: Sequence[str], target: str) -> None:
    path, today = Path(target), date.today()
    old = files.read_bytes(path, _MAX_BYTES)
    if old and _GENERATOR not in old[:1000]:
        raise Refusal(f"{path} exists, and is not a page that this made; name another file")
    root = Path(os.path.commonpath([os.path.abspath(discovery.resolve(one)) for one in paths]))
    inboxes = gather((result.memory for result in results), today)
    cards: dict[str, list[str]] = {kind: [] for kind in proposals.KINDS}
    for inbox, proposal, _ in by_urgency(inboxes):
        if not any(lesson.is_local for lesson in proposal.lessons):
            cards[proposal.kind].append(_proposal(inbox, proposal, root))
    findings = [(result, finding) for result in results for finding in result.findings]
    findings.sort(key=lambda row: severity(row[1]))
    script = locations.asset("audit.js")
    page = Template(locations.asset("audit.html")).substitute(
        today=today,
        summary="<br>".join(map(_text, total(results, unwired))),
        command=_text(f"{output.invocation()} review {output.quoted(root)} --from"),
        known=plan.KNOWN,
        leaks=_group("Fix these first", [_finding(*r) for r in findings if is_leak(r[1])], True),
        inbox="".join(_group(_GROUPS[k], c, len(c) <= _MOST_OPEN) for k, c in cards.items())
        or '<p class="muted">Nothing needs a decision.</p>',
        rows="".join(_row(result, inbox, root) for result, inbox in zip(results, inboxes)),
        findings=_group("Findings", [_finding(*r) for r in findings if not is_leak(r[1])])
        + _group("Notes", [_finding(r, note) for r in results for note in r.notes])
        or '<p class="muted">Nothing to report.</p>',
        months=_months(results, today),
        style=locations.asset("audit.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    files.write(path, page, limit=_MAX_BYTES)
    output.warn(f"wrote {output.path(path)}")


def _text(value: object) -> str:
    return html.escape(output.harmless(str(value)))


def _group(title: str, cards: list[str], is_open: bool | None = None) -> str:
    is_open = len(cards) <= 5 if is_open is None else is_open
    return bool(cards) * (
        f'<details class="group"{" open" * is_open}><summary>{title} <span class="count">'
        f"{len(cards)}</span></summary>{''.join(cards)}</details>"
    )


def _card(tag: str, home: Home, note: str, body: str) -> str:
    return (
        f'<article data-item><h3><span class="tag {tag}">{tag}</span> <span data-find>'
        f'{_text(home.name)}</span> <span class="muted">{_text(note)}</span></h3>{body}</article>'
    )


def _lesson(inbox: Inbox, lesson: Lesson, root: Path, pieces: proposal_text.Pieces) -> str:
    text = "".join(f"<mark>{_text(t)}</mark>" if odd else _text(t) for t, odd in pieces)
    return (
        f'<li class="lesson" data-ref="{_text(plan.reference(inbox, lesson, root))}" '
        f'data-version="{plan.version(lesson)}" '
        f'data-state="{lesson.state}"{" data-open" * bool(inbox.about(lesson))}>'
        f'<p class="text" data-find>{text}</p><p class="muted facts">'
        f'<span class="tag {lesson.state}">{lesson.state}</span> '
        f"<code data-find>{lesson.wording.id}</code> {_text(proposal_text.facts(lesson))}</p></li>"
    )


def _proposal(inbox: Inbox, proposal: Proposal, root: Path) -> str:
    pairs = zip(proposal.lessons, proposal_text.texts(proposal))
    items = "".join(_lesson(inbox, lesson, root, pieces) for lesson, pieces in pairs)
    return _card(proposal.kind, inbox.home, shown(proposal.why), f"<ul>{items}</ul>")


def _finding(result: Audit, finding: Finding) -> str:
    body = f"<p>{_text(output.without_secrets(finding.message))}</p>"
    if words := remedy(result, finding):
        line = " ".join([output.invocation(), *map(output.quoted, words)])
        body += f'<p class="command"><code>{_text(line)}</code><button>Copy</button></p>'
    place = f"{output.path(Path(finding.file.name))}:{finding.line}"
    return _card(finding.code, result.memory.home, place, body)


def _row(result: Audit, inbox: Inbox, root: Path) -> str:
    memory = result.memory
    listed = [one for one in inbox.lessons if one.state in (*LIVE, RETIRED) and not one.is_local]
    listed.sort(key=lambda lesson: (lesson.state != APPROVED, lesson.state == RETIRED))
    items = "".join(
        _lesson(inbox, one, root, [(shown(one.wording.words), False)]) for one in listed
    )
    cells = [
        (int(result.status != OK), f'<span class="tag {result.status}">{result.status}</span>'),
        (memory.count(RAW), _fill(memory.count(RAW), RAW_CAP)),
        (memory.count(CONSOLIDATED), _fill(memory.count(CONSOLIDATED), CONSOLIDATED_CAP)),
        *((number, str(number)) for number in (result.unreviewed, result.helped, result.relapses)),
    ]
    labels = ("", "raw", "approved", "unreviewed", "helped", "relapses")
    return (
        '<tbody data-item><tr><th scope="row"><button aria-expanded="false" data-find>'
        f"{_text(memory.home.name)}</button></th>"
        + "".join(
            f'<td data-label="{a}" data-value="{v}">{c}</td>' for a, (v, c) in zip(labels, cells)
        )
        + f'</tr><tr hidden><td colspan="7"><ul>{items or "<li>No lesson yet.</li>"}</ul></td></tr>'
        "</tbody>"
    )


def _fill(count: int, cap: int) -> str:
    return (
        f'<span class="bar{" full" * (count >= 0.9 * cap)}">'
        f'<i style="width:{min(100, 100 * count / cap):.1f}%"></i></span>'
        f'{count}<span class="muted">/{cap}</span>'
    )


def _months(results: list[Audit], today: date) -> str:
    counts = Counter(
        entry.date.year * 12 + entry.date.month - 1
        for result in results
        for entry in {e.identity: e for e in result.memory.entries(RAW, ARCHIVE)}.values()
        if entry.date
    )
    last = today.year * 12 + today.month - 1
    first = min(max(min(counts, default=last), last - _MONTHS + 1), last - 5)
    bars = [(f"{date(m // 12, m % 12 + 1, 1):%b %Y}", counts[m]) for m in range(first, last + 1)]
    if earlier := sum(count for month, count in counts.items() if month < first):
        bars.insert(0, ("Earlier", earlier))
    top = max(1, *(count for _, count in bars))
    return "".join(
        f'<li><b>{count}</b><i style="height:{120 * count / top:.0f}px"></i>'
        f"<span>{label}</span></li>"
        for label, count in bars
    )
