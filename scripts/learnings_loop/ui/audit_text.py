"""How the totals of an audit read, the same in the report and on the page."""

from collections import Counter

from ..base.text import count
from ..loop.audit import OK, ORPHAN, WARN, Audit
from ..skills.home import CONSOLIDATED, RAW


def total(results: list[Audit], unwired: int) -> list[str]:
    statuses = Counter(result.status for result in results)
    raw, approved = (sum(r.memory.count(role) for r in results) for role in (RAW, CONSOLIDATED))
    return [
        f"The loop: {sum(r.unreviewed for r in results)} unreviewed, "
        f"{sum(r.helped for r in results)} helped, "
        f"{count(sum(r.relapses for r in results), 'relapse')}",
        f"{count(len(results), 'skill')}: {statuses[OK]} ok, {statuses[WARN]} warn, "
        f"{statuses[ORPHAN]} orphan; {raw} raw and {approved} consolidated lessons; "
        f"{unwired} with no loop",
    ]
