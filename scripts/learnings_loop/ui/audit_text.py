"""How the totals and the period of an audit read, the same in the report and on the page."""

from __future__ import annotations

from collections import Counter

from ..base.text import count
from ..loop.audit import OK, ORPHAN, WARN, Audit
from ..loop.period import Period, Use
from ..skills.home import CONSOLIDATED, RAW, SKILL
from ..storage.wording import shown

OWN_ACCOUNT = "Marks are the agents' own account of what helped or was wrong, not a measurement."


def noun(results: list[Audit]) -> str:
    return "skill" if all(result.memory.home.kind == SKILL for result in results) else "home"


def total(results: list[Audit], unwired: int) -> list[str]:
    statuses = Counter(result.status for result in results)
    raw = sum(result.memory.count(RAW) for result in results)
    approved = sum(result.memory.count(CONSOLIDATED) for result in results)
    health = f"{statuses[OK]} ok, {statuses[WARN]} warn, {statuses[ORPHAN]} orphan"
    homes = f"{count(len(results), noun(results))}: {health}; "
    homes += f"{raw} raw and {approved} consolidated lessons"
    return [
        f"The loop: {sum(result.unreviewed for result in results)} unreviewed, "
        f"{sum(result.helped for result in results)} helped, "
        f"{count(sum(result.relapses for result in results), 'relapse')}",
        f"{homes}; {unwired} with no loop",
    ]


def period_counts(period: Period) -> list[str]:
    totals = period.totals
    return [
        f"Since {period.since}:",
        f"  Lessons: {totals['added']} added, {totals['approved']} approved, "
        f"{totals['rejected']} rejected, {totals['retired']} retired",
        f"  Marks: {totals['helped']} helped, {totals['wrong']} wrong",
        f"  Relapses: {totals['relapses']} (times that an approved lesson's mistake came back)",
        f"  {OWN_ACCOUNT}",
    ]


def period_lists(period: Period) -> dict[str, list[str]]:
    """The lines under each title. A list may be empty."""
    return {
        "Helped most": [_line(use, f"helped {use.helped}x") for use in period.helped_most],
        "Approved, and never helped": [
            _line(use, f"approved on {use.lesson.decided_on or 'an unknown day'}")
            for use in period.never_helped
        ],
        "Characters that each home adds to a run": [
            f"{cost.home.name}: {cost.recall:,} by recall, {cost.hook:,} by the hook"
            for cost in period.costs
            if cost.recall or cost.hook
        ],
    }


def _line(use: Use, fact: str) -> str:
    return f"{use.home.name} {use.lesson.id} ({fact}) {shown(use.lesson.words)}"
