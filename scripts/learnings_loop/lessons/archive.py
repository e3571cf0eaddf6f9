"""Move raw entries that need no more review to the archive, word for word."""

from __future__ import annotations

from collections import Counter
from datetime import date
from typing import NamedTuple

from ..base.errors import Refusal
from ..skills.skill import ARCHIVE, RAW
from . import editing, proposals
from .entry import Entry
from .file import parse
from .memory import Memory
from .proposals import Standing


class Move(NamedTuple):
    """Write `archive` first. A kill then leaves entries in both files, where they count once."""

    reasons: list[tuple[Entry, str]]
    archive: str
    raw: str


def plan(memory: Memory, today: date, before: date | None = None) -> Move:
    raw, archive = memory.writable(RAW), memory.writable(ARCHIVE)
    editing.refuse_if_damaged(raw)
    reasons = _reasons(memory, today)
    moving = [
        (entry, reasons.get(entry.id, f"before {before}"))
        for entry in raw.entries
        if entry.id in reasons or (before and entry.date and entry.date < before)
    ]
    there = Counter((entry.id, entry.place) for entry in archive.entries)
    by_place: dict[str | None, list[str]] = {}
    for entry, _ in moving:
        there[entry.id, entry.place] -= 1
        if there[entry.id, entry.place] < 0:
            lines = editing.outdented(raw.lines_of(entry.line - 1, entry.end))
            by_place.setdefault(entry.place, []).extend(lines)
    for place, lines in by_place.items():
        archive = editing.add(archive, place, lines, f"{memory.skill.name}: archived lessons")
    rest = parse(raw.path, editing.remove(raw, [entry for entry, _ in moving]))
    kept = {entry.id for entry in archive.entries + rest.entries}
    for entry in raw.entries:
        if entry.id not in kept:
            raise Refusal(
                f"{raw.path}:{entry.line}: this entry would not read the same after the move; "
                "mend its indentation"
            )
    return Move(moving, archive.document.text, rest.document.text)


def _reasons(memory: Memory, today: date) -> dict[str, str]:
    standing = Standing(memory)
    found = standing.proposals(today)
    reasons = {one: "aged out" for p in found if p.kind == proposals.AGE_OUT for one in p.ids}
    waiting = {one for p in found if p.kind == proposals.RELAPSE for one in p.ids}
    for group in standing.live:
        if group.approved:
            reasons.update(dict.fromkeys(group.ids - waiting, "promoted"))
    reasons.update(dict.fromkeys(standing.promoted, "promoted"))
    reasons.update(dict.fromkeys(standing.rejected, "rejected"))
    reasons.update((entry.id, "superseded") for entry, _ in standing.grouping.superseded)
    return reasons | {entry.id: "archived already" for entry in memory.archived}
