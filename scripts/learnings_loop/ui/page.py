"""The audit as one self-contained page, on which choices add up to a plan.

Every stored text is redacted, then escaped. Local notes stay off it, since a page gets shared.
"""

from __future__ import annotations

import base64
import hashlib
import html
import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from string import Template

from ..base import files, locations
from ..base.errors import Finding, Refusal
from ..loop import period
from ..loop.audit import OK, Audit, is_leak, remedy, severity
from ..loop.gather import gather
from ..model import proposals
from ..model.inbox import Inbox, by_urgency
from ..model.lesson import APPROVED, RETIRED, UNREVIEWED, UNSETTLED, Lesson
from ..skills import discovery
from ..skills.home import CONSOLIDATED, RAW, Home
from ..storage.memory import CONSOLIDATED_CAP, RAW_CAP
from ..storage.wording import shown
from . import audit_text, output, page_data, proposal_text
from .notices import notices

_MAX_BYTES = 256 * files.MEGABYTE
_GENERATOR = b'<meta name="generator" content="learnings-loop">'
_MOST_OPEN_CARDS, _MOST_OPEN_LINES = 30, 5  # a longer group starts closed
_DEFAULT_WEEKS, _MOST_WEEKS, _TALLEST_BAR = 13, 104, 28
_LISTED = (UNSETTLED, APPROVED, UNREVIEWED, RETIRED)  # the states under a home, in this order
_TITLES = {
    proposals.UNSETTLED: "Unsettled: the records disagree",
    proposals.RELAPSE: "Relapses",
    proposals.DISPUTED: "Disputed",
    proposals.CONFLICT: "Conflicts",
    proposals.PROMOTE: "Promotions",
    proposals.PROMOTE_OUT: "Ready to become a check or a reference",
    proposals.RELATED: "Related lessons",
    proposals.STALE: "Stale lessons",
    proposals.IDLE: "Idle lessons",
    proposals.NEW: "New lessons",
    proposals.AGE_OUT: "Age-outs",
}


def write(results: list[Audit], unwired: int, args: Namespace) -> None:
    """`args` has the `html`, `paths`, `changed` and `since` that the person gave."""
    target, today = Path(args.html), date.today()
    old = files.read_bytes(target, _MAX_BYTES)
    if old and _GENERATOR not in old[:1000]:
        raise Refusal(f"{target} exists, and is not a page that this made; name another file")
    folders = [os.path.abspath(discovery.resolve(path)) for path in args.paths]
    shared = [folder for folder in folders if Path(folder) != Home.personal().folder]
    root = Path(os.path.commonpath(shared or folders))  # a plan can name `personal` from anywhere
    inboxes = gather((result.memory for result in results), today)
    per_home = [inbox.lessons for inbox in inboxes]
    since = args.since or period.monday(today) - timedelta(weeks=_DEFAULT_WEEKS - 1)
    measured = period.measure(per_home, since)
    told = notices(per_home, today, args.paths)
    cards = _cards(inboxes)
    findings = [(result, finding) for result in results for finding in result.findings]
    findings.sort(key=lambda row: severity(row[1]))
    leaks = [_finding(result, finding) for result, finding in findings if is_leak(finding)]
    others = [_finding(result, finding) for result, finding in findings if not is_leak(finding)]
    notes = [_finding(result, note) for result in results for note in result.notes]
    script = locations.asset("audit.js")
    page = Template(locations.asset("audit.html")).substitute(
        today=today,
        summary="<br>".join(map(_text, audit_text.total(results, unwired))),
        notices="".join(f'<p class="notice">{_text(line)}</p>' for line in told),
        card_count=sum(map(len, cards.values())),
        inbox=_groups(cards, _MOST_OPEN_CARDS) or '<p class="muted">Nothing needs a decision.</p>',
        finding_count=len(findings),
        leaks=_groups({"Fix these first": leaks}, len(leaks)),
        findings=_groups({"To mend": others}, _MOST_OPEN_CARDS)
        or f'<p class="muted">{"Nothing else" if leaks else "Nothing"} to mend.</p>',
        notes=_groups({"Notes": notes}, _MOST_OPEN_LINES),
        rows="".join(map(_home_row, results, inboxes)),
        since=since,
        weeks=_weeks(measured, today),
        own_account=audit_text.OWN_ACCOUNT,
        uses=_uses(measured),
        review=_command("review", root),
        rewrite=_rewrite_command(folders, args),
        data=page_data.as_script(inboxes, root),
        style=locations.asset("audit.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    files.write(target, page, limit=_MAX_BYTES)
    output.warn(f"wrote {output.path(target)}")


def _text(value: object) -> str:
    return html.escape(output.harmless(str(value)))


def _command(*words: object) -> str:
    return _text(" ".join([output.invocation(), *map(output.quoted, words)]))


def _rewrite_command(folders: list[str], args: Namespace) -> str:
    given = {"--changed": args.changed, "--since": args.since}
    flags = [f"{flag}={value}" for flag, value in given.items() if value is not None]
    return _command("audit", *folders, *flags, "--html", os.path.abspath(args.html))


def _groups(groups: dict[str, list[str]], most_open: int) -> str:
    """A folding section for each title that has any items."""
    return "".join(
        f'<details class="group"{" open" if len(items) <= most_open else ""}><summary>{title} '
        f'<span class="count">{len(items)}</span></summary>{"".join(items)}</details>'
        for title, items in groups.items()
        if items
    )


def _card(kind: str, home: Home, note: str, body: str) -> str:
    return (
        f'<article data-item data-kind="{kind}"><h3><span class="tag {kind}">{kind}</span> '
        f'<span data-find>{_text(home.name)}</span> <span class="muted">{_text(note)}</span></h3>'
        f"{body}</article>"
    )


def _cards(inboxes: Iterable[Inbox]) -> dict[str, list[str]]:
    """A card for each proposal, under the title of its kind, most urgent first."""
    cards: dict[str, list[str]] = {}
    for inbox, proposal, _ in by_urgency(inboxes):
        if not any(lesson.is_local for lesson in proposal.lessons):
            pairs = zip(proposal.lessons, proposal_text.texts(proposal))
            rows = "".join(_lesson(inbox.home, lesson, pieces) for lesson, pieces in pairs)
            card = _card(proposal.kind, inbox.home, shown(proposal.why), f"<ul>{rows}</ul>")
            cards.setdefault(_TITLES[proposal.kind], []).append(card)
    return cards


def _lesson(home: Home, lesson: Lesson, pieces: proposal_text.Pieces) -> str:
    parts = (f"<mark>{_text(text)}</mark>" if differs else _text(text) for text, differs in pieces)
    return (
        f'<li class="lesson" data-key="{page_data.home_key(home)} {lesson.id}">'
        f'<p class="text" data-find>{"".join(parts)}</p><p class="muted facts">'
        f'<span class="tag {lesson.state}">{lesson.state}</span> '
        f"<code data-find>{lesson.id}</code> {_text(proposal_text.facts(lesson))}</p></li>"
    )


def _finding(result: Audit, finding: Finding) -> str:
    body = f"<p>{_text(output.without_secrets(finding.message))}</p>"
    if words := remedy(result, finding):
        body += f'<p class="command"><code>{_command(*words)}</code><button>Copy</button></p>'
    place = f"{output.path(Path(finding.file.name))}:{finding.line}"
    return _card(finding.code, result.memory.home, place, body)


def _home_row(result: Audit, inbox: Inbox) -> str:
    """A home's counts, and under them a hidden row with its lessons."""
    listed = [lesson for lesson in inbox.lessons if lesson.state in _LISTED and not lesson.is_local]
    listed.sort(key=lambda lesson: _LISTED.index(lesson.state))
    rows = "".join(_lesson(inbox.home, lesson, [(shown(lesson.words), False)]) for lesson in listed)
    status = f'<span class="tag {result.status}">{result.status}</span>'
    return (
        '<tbody data-item><tr><th scope="row"><button aria-expanded="false" data-find>'
        f"{_text(inbox.home.name)}</button></th>"
        f'<td data-value="{int(result.status != OK)}">{status}</td>'
        + _cell("raw", result.memory.count(RAW), RAW_CAP)
        + _cell("approved", result.memory.count(CONSOLIDATED), CONSOLIDATED_CAP)
        + _cell("unreviewed", result.unreviewed)
        + _cell("helped", result.helped)
        + _cell("relapses", result.relapses)
        + f'</tr><tr hidden><td colspan="7"><ul>{rows or "<li>No lesson yet.</li>"}</ul></td></tr>'
        "</tbody>"
    )


def _cell(label: str, count: int, cap: int | None = None) -> str:
    meter = f'<meter value="{count}" max="{cap}" high="{0.9 * cap}"></meter>' if cap else ""
    limit = f'<span class="muted">/{cap}</span>' if cap else ""
    return f'<td data-label="{label}" data-value="{count}">{meter}{count}{limit}</td>'


def _weeks(measured: period.Period, today: date) -> str:
    """A row of bars for each count, with its total. Each row has a scale of its own."""
    last = period.monday(today)
    span = min(_MOST_WEEKS, (last - period.monday(measured.since)).days // 7 + 1)
    mondays = [last - timedelta(weeks=back) for back in reversed(range(span))]
    labels = ["Week of", *(f"{monday:%b} {monday.day}" for monday in mondays)]
    heads = "".join(f'<span role="columnheader">{label}</span>' for label in labels)
    rows = [f'<div role="row">{heads}</div>']
    for name in period.COUNTS:
        counts = [measured.weeks.get(monday, Counter())[name] for monday in mondays]
        scale = _TALLEST_BAR / max([1, *counts])
        bars = "".join(
            f'<span role="cell">{count or ""}<i style="height:{count * scale:.1f}px"></i></span>'
            for count in counts
        )
        total = f'<span role="rowheader"><b>{measured.totals[name]}</b> {name}</span>'
        rows.append(f'<div role="row" data-count="{name}">{total}{bars}</div>')
    return "".join(rows)


def _uses(measured: period.Period) -> str:
    lists = {
        title: [
            f'<p class="use" data-item><span data-find>{_text(line)}</span></p>' for line in lines
        ]
        for title, lines in audit_text.period_lists(measured).items()
    }
    return _groups(lists, _MOST_OPEN_LINES)
