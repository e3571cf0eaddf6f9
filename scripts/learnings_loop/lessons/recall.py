"""Choose the lessons to put in front of an agent, within a budget."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ..matching import similarity
from ..redaction import clean
from ..skills.skill import CONSOLIDATED, LOCAL
from . import sections
from .entry import Entry
from .groups import Group
from .memory import Memory, is_in
from .proposals import Standing

BUDGET = 2000
_RELEVANT = 0.04


class Item(NamedTuple):
    skill: str
    entry: Entry
    seen: int
    rivals: tuple[Entry, ...]  # the other sides of its open conflicts

    @property
    def approved(self) -> bool:
        return is_in(self.entry, CONSOLIDATED)


class Recalled(NamedTuple):
    items: list[Item]
    lines: list[str]  # one an item, then a count of what was left out
    left_out: int


def recall(
    memories: Sequence[Memory],
    query: str = "",
    budget: int = BUDGET,
    *,
    approved_only: bool = False,
) -> Recalled:
    """The best lessons whose lines, with their line ends and the closing count, fit `budget`."""
    everything = [item for memory in memories for item in _items(memory, approved_only)]
    by_key = {(item.skill, item.entry.id): item for item in everything}
    ranked = sorted(everything, key=_priority, reverse=True)
    if query:
        ranking = similarity.rank(query, [item.entry.text for item in ranked])
        ranked = [
            ranked[i]
            for score, i in sorted(ranking, key=lambda r: (-r[0], r[1]))
            if score >= _RELEVANT
        ]
    chosen: dict[Item, str] = {}
    room = budget - len(_left_out(len(everything))) - 1
    for item in ranked:
        # The sides of a conflict come together or not at all: one alone would mislead.
        sides = [item, *(by_key[key] for r in item.rivals if (key := (item.skill, r.id)) in by_key)]
        new = [side for side in sides if side not in chosen]
        if sum(len(side.entry.text) // 2 for side in new) > room:
            continue  # spares the redactor what cannot fit
        lines = {side: _line(side, len(memories) > 1, approved_only) for side in new}
        if (size := sum(len(line) + 1 for line in lines.values())) <= room:
            chosen.update(lines)
            room -= size
    left_out = sum(item not in chosen for item in ranked)
    closing = [_left_out(left_out)] if left_out else []
    return Recalled(list(chosen), [*chosen.values(), *closing], left_out)


def _items(memory: Memory, approved_only: bool) -> list[Item]:
    standing = Standing(memory, local=True)
    faces = {group: face for group in standing.live if (face := _face(standing, group))}
    rivals: dict[Group, list[Entry]] = {}
    for a, b in standing.disputes():
        if a in faces and b in faces:
            rivals.setdefault(a, []).append(faces[b])
            rivals.setdefault(b, []).append(faces[a])
    return [
        Item(memory.skill.name, one, max(one.marks.seen, len(group.days)), against)
        for group, face in faces.items()
        if group.approved or not approved_only
        for against in [tuple(rivals.get(group, ()))]
        # Two branches may each approve a wording of one lesson.
        for one in {entry.text: entry for entry in group.approved or [face]}.values()
    ]


def _face(standing: Standing, group: Group) -> Entry | None:
    """What a model wrote alone is held back until a person approves it."""
    vouched = [entry for entry in standing.undecided(group) if not entry.marks.auto]
    if group.approved or (vouched and not group.face.marks.auto):
        return group.face
    return vouched[0] if vouched and not vouched[0].marks.link else None


def _priority(item: Item) -> tuple[bool, bool, int, date]:
    mistake = item.entry.section == sections.MISTAKES
    return item.approved, mistake and item.approved, item.seen, item.entry.date or date.min


def _line(item: Item, name_skill: bool, approved_only: bool) -> str:
    entry = item.entry
    notes = [item.skill] if name_skill else []
    notes += [sections.LABELS[entry.section]] if entry.section in sections.LABELS else []
    notes += [] if item.approved else ["local, unreviewed" if is_in(entry, LOCAL) else "unreviewed"]
    if item.rivals:
        others = " ".join(rival.id for rival in item.rivals)
        notes.append("disputed" if approved_only else f"conflicts with {others}")
    label = f" ({', '.join(notes)})" if notes else ""
    return f"{entry.id} [{entry.date or 'undated'}]{label} {clean(entry.text)}"


def _left_out(count: int) -> str:
    return f"{count} left out; raise --budget or add a query."
