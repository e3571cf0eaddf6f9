"""The audit as one self-contained page. Every stored text is redacted, then escaped."""

import base64
import hashlib
import html
from collections import Counter
from datetime import date
from pathlib import Path
from string import Template

from ..base import files, homes
from ..base.errors import Refusal
from ..lessons import proposals
from ..lessons.audit import OK, Audit
from ..lessons.entry import Entry
from ..lessons.memory import CONSOLIDATED_CAP, RAW_CAP
from ..lessons.proposals import Proposal, Standing
from ..redaction import clean
from . import output, proposal_text

_MONTHS = 18
_MAX_BYTES = 256 * files.MEGABYTE
_GENERATOR = '<meta name="generator" content="learnings-loop">'


def write(path: Path, results: list[Audit], summary: str, today: date) -> None:
    old = files.read(path, _MAX_BYTES)
    if old and _GENERATOR not in old and path.suffix != ".html":
        raise Refusal(f"{path} exists and is not an HTML page; name another file")
    rows = [(result, Standing(result.memory).proposals(today)) for result in results]
    found = sorted(
        ((r, p) for r, ps in rows for p in ps), key=lambda row: proposals.KINDS.index(row[1].kind)
    )
    urgent = [
        _proposal(r, p)
        for r, p in found
        if p.kind not in (proposals.AGE_OUT, proposals.PROMOTE_OUT)
    ]
    stable = [_proposal(r, p) for r, p in found if p.kind == proposals.PROMOTE_OUT]
    aged = [
        _age_outs(r, old_ones)
        for r, ps in rows
        if (old_ones := [p for p in ps if p.kind == proposals.AGE_OUT])
    ]
    faulty = [_findings(result) for result in results if result.findings]
    script, style = homes.asset("audit.js"), homes.asset("audit.css")
    page = Template(homes.asset("audit.html")).substitute(
        today=today,
        summary=_text(summary),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        decisions=_group("Proposals", urgent, is_open=True)
        + _group("Skills with findings", faulty, is_open=len(faulty) <= 5)
        or '<p class="muted">Nothing needs a decision.</p>',
        rows="".join(_row(result, ps) for result, ps in rows),
        months=_months(results, today),
        later=_group("Stable lessons to promote out", stable)
        + _group("Skills with lessons to age out", aged)
        or '<p class="muted">Nothing is waiting.</p>',
    )
    files.write(path, page, limit=_MAX_BYTES)


def _text(value: object) -> str:
    return html.escape(output.harmless(str(value)))


def _group(title: str, cards: list[str], *, is_open: bool = False) -> str:
    if not cards:
        return ""
    return (
        f'<details class="group"{" open" * is_open}><summary>{title} <span class="count">'
        f"{len(cards)}</span></summary>{''.join(cards)}</details>"
    )


def _card(result: Audit, tag: str, note: str, items: list[str], *command: object) -> str:
    line = " ".join([output.invocation(), *map(output.quoted, command)])
    return (
        f'<article data-item><h3><span class="tag {tag}">{tag}</span>'
        f" {_text(result.memory.skill.name)}</h3>"
        f'<p class="muted">{_text(note)}</p><ul>'
        f"{''.join(f'<li>{item}</li>' for item in items)}</ul>"
        f'<p class="command"><code>{_text(line)}</code><button type="button">'
        "Copy</button></p></article>"
    )


def _entry(entry: Entry) -> str:
    auto = " (auto)" * entry.marks.auto
    return (
        f'<span class="id">{entry.id} · {entry.date or "undated"}{auto}</span>'
        f" {_text(clean(entry.text))}"
    )


def _proposal(result: Audit, proposal: Proposal) -> str:
    entries = [_entry(entry) for entry in proposal_text.shown_entries(proposal)]
    command = ("review", result.memory.skill.folder, "--approve", proposal.id)
    return _card(result, proposal.kind, proposal_text.why(proposal), entries, *command)


def _age_outs(result: Audit, found: list[Proposal]) -> str:
    entries = [_entry(proposal.merged.face) for proposal in found]
    command = (
        "review",
        result.memory.skill.folder,
        "--approve",
        *(proposal.id for proposal in found),
    )
    return _card(result, proposals.AGE_OUT, proposal_text.why(found[0]), entries, *command)


def _findings(result: Audit) -> str:
    items = [
        f'<span class="id">{_text(f.file.name)}:{f.line}</span>'
        f" {_text(output.without_secrets(f.message))}"
        for f in result.findings
    ]
    verb = "tidy" if any(f.code in ("off-form", "secret") for f in result.findings) else "audit"
    return _card(
        result,
        result.status,
        output.count(len(items), "finding"),
        items,
        verb,
        result.memory.skill.folder,
    )


def _row(result: Audit, found: list[Proposal]) -> str:
    memory = result.memory
    waiting = sum(proposal.kind != proposals.AGE_OUT for proposal in found)
    latest = max((entry.date for entry in memory.raw if entry.date), default="")
    status = f'<span class="tag {result.status}">{result.status}</span>'
    return (
        f'<tr data-item><th scope="row">{_text(memory.skill.name)}</th>'
        f'<td data-value="{int(result.status != OK)}">{status}</td>'
        f"{_fill(len(memory.raw), RAW_CAP)}{_fill(len(memory.consolidated), CONSOLIDATED_CAP)}"
        f'<td data-value="{waiting}">{waiting or "–"}</td><td>{latest or "–"}</td></tr>'
    )


def _fill(count: int, cap: int) -> str:
    bar = (
        f'<span class="bar{" full" * (count >= 0.9 * cap)}">'
        f'<i style="width:{min(100, 100 * count / cap):.1f}%"></i></span>'
    )
    return f'<td data-value="{count}">{bar}{count}<span class="muted">/{cap}</span></td>'


def _months(results: list[Audit], today: date) -> str:
    counts = Counter(
        entry.date.year * 12 + entry.date.month - 1
        for result in results
        for entry in {e.id: e for e in result.memory.raw + result.memory.archived}.values()
        if entry.date
    )
    last = today.year * 12 + today.month - 1
    first = min(max(min(counts, default=last), last - _MONTHS + 1), last - 5)
    bars = [(f"{date(m // 12, m % 12 + 1, 1):%b %Y}", counts[m]) for m in range(first, last + 1)]
    if earlier := sum(count for month, count in counts.items() if month < first):
        bars.insert(0, ("Earlier", earlier))
    top = max(1, *(count for _, count in bars))
    return "".join(
        f'<li><b>{count}</b><i style="height:{120 * count / top:.0f}px"></i><span>'
        f"{label}</span></li>"
        for label, count in bars
    )
