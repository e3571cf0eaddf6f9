"""Gather a skill's entries into lessons: by wording, by link, and by what a person approved."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from ..matching import verdict
from ..matching.similarity import RELATED_SCORE, Index
from ..matching.verdict import Verdict
from ..skills.skill import CONSOLIDATED, LOCAL, RAW
from . import decisions
from .entry import CONFIRMS, CONFLICTS, SEEN_AGAIN, SUPERSEDES, Entry
from .memory import Memory, is_in

_NEIGHBOURS = 5  # each wording is compared with this many earlier ones, so work stays linear
# Among this many wordings, the weights of words are sure enough for a fainter likeness to count.
_MANY, _FAINT_SCORE = 20, 0.12


class Group(NamedTuple):
    """The sightings of one lesson, oldest first."""

    entries: tuple[Entry, ...]

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(entry.id for entry in self.entries)

    @property
    def approved(self) -> list[Entry]:
        return [entry for entry in self.entries if is_in(entry, CONSOLIDATED)]

    @property
    def sightings(self) -> list[Entry]:
        return [entry for entry in self.entries if not is_in(entry, CONSOLIDATED)]

    @property
    def days(self) -> list[date]:
        return sorted({entry.date for entry in self.sightings if entry.date})

    @property
    def is_current(self) -> bool:
        """Tell whether any of it is outside the archive."""
        return any(is_in(e, RAW) or is_in(e, CONSOLIDATED) or is_in(e, LOCAL) for e in self.entries)

    @property
    def face(self) -> Entry:
        """The entry that speaks for the lesson: the approved one, else a person's first wording."""
        worded = (e for e in self.entries if not e.marks.auto and not _confirms(e))
        return (self.approved or [next(worded, self.entries[0])])[-1]


class Pair(NamedTuple):
    earlier: Group
    later: Group
    score: float
    verdict: Verdict


class Grouping(NamedTuple):
    groups: list[Group]
    conflicts: list[Pair]
    related: list[Pair]  # best first
    superseded: list[tuple[Entry, Entry | None]]  # with the entry that replaced it, if known


def _confirms(entry: Entry) -> bool:
    return entry.marks.link is not None and entry.marks.link.kind == CONFIRMS


def by_age(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda e: (e.date or date.min, is_in(e, CONSOLIDATED), e.line))


class _Sets:
    """Disjoint sets of ids. Wording cannot join two sets that are known to disagree."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.members = {one: [one] for one in ids}
        self.opposed: dict[str, set[str]] = {}

    def oppose(self, a: str, b: str) -> None:
        self.opposed.setdefault(a, set()).add(b)
        self.opposed.setdefault(b, set()).add(a)

    def join(self, a: str, b: str, *, by_wording: bool = False) -> None:
        small, large = sorted((self.members[a], self.members[b]), key=len)
        if self.members[a] is self.members[b]:
            return
        rivals = (rival for one in small for rival in self.opposed.get(one, ()))
        if by_wording and any(self.members[rival] is large for rival in rivals):
            return
        large += small
        self.members.update(dict.fromkeys(small, large))


def gather(memory: Memory, *, local: bool = False) -> Grouping:
    """One machine's notes take part only if `local` is set."""
    # A kept question quotes both sides of its conflict, and must not be taken for either.
    questions = {d.lesson for d in memory.decisions if d.action == decisions.QUESTION}
    # An approved lesson that a plugin ships cannot be deleted, only recorded as retired.
    retired = {d.lesson for d in memory.decisions if d.action == decisions.RETIRE}
    entries = by_age(
        entry
        for entry in memory.by_id.values()
        if (local or not is_in(entry, LOCAL))
        and not (entry.id in retired and entry.file.parent != memory.skill.store)
    )
    sets = _Sets(entry.id for entry in entries)
    links = [
        (entry.marks.link.kind, target, entry)
        for entry in entries
        if entry.marks.link
        and (target := memory.get(entry.marks.link.target))
        and target.id in sets.members
    ]
    for kind, target, entry in links:
        if kind == CONFIRMS:
            sets.join(target.id, entry.id)
        else:
            sets.oppose(target.id, entry.id)
    for decision in memory.decisions:
        undone = decision.lesson in retired and not memory.get(decision.lesson)
        if decision.action == decisions.APPROVE and not undone:
            ids = map(memory.current_id, (decision.lesson, *decision.entries))
            present = [one for one in ids if one in sets.members]
            for other in present[1:]:
                sets.join(present[0], other)
    compared = _compare_wordings([e for e in entries if e.id not in questions], sets)
    replacements = [
        (old, new)
        for kind, old, new in links
        if kind == SUPERSEDES and not _is_overruled(memory, sets.members[old.id], new)
    ]
    superseded = _superseded(entries, sets, replacements)
    gone = {entry.id for entry, _ in superseded}
    members: dict[int, list[Entry]] = {}
    for entry in entries:
        if entry.id not in gone:
            members.setdefault(id(sets.members[entry.id]), []).append(entry)
    groups = {key: Group(tuple(group)) for key, group in members.items()}

    declared = [
        (a, b, 1.0, Verdict(verdict.CONFLICT, "marked by the agent"))
        for kind, a, b in links
        if kind == CONFLICTS
    ]
    pairs: dict[frozenset[int], Pair] = {}
    for a, b, score, judged in sorted(
        declared + compared, key=lambda row: (not row[3].reason, -row[2])
    ):
        keys = id(sets.members[a.id]), id(sets.members[b.id])
        if keys[0] != keys[1] and keys[0] in groups and keys[1] in groups:
            pairs.setdefault(frozenset(keys), Pair(groups[keys[0]], groups[keys[1]], score, judged))
    conflicts = [pair for pair in pairs.values() if pair.verdict.reason]
    related = [pair for pair in pairs.values() if not pair.verdict.reason]
    return Grouping(list(groups.values()), conflicts, _ranked(related, conflicts), superseded)


def _ranked(related: list[Pair], conflicts: list[Pair]) -> list[Pair]:
    """Likeliest rewordings first. `related` comes by falling score."""
    contested = {id(side) for pair in conflicts for side in pair[:2]}
    best = {id(side): pair.score for pair in reversed(related) for side in pair[:2]}

    def likelihood(pair: Pair) -> float:
        sides = id(pair.earlier), id(pair.later)
        # A rewording is the closest match of at least one of its sides.
        weight = (pair.score / min(best[side] for side in sides)) ** 2 if pair.score else 0
        weight *= 0.3 if pair.verdict.kind == verdict.LOOKALIKE else 1
        # Whatever resembles one side of a conflict resembles the other, and would show twice.
        return pair.score * weight * (1 if contested.isdisjoint(sides) else 0.5)

    return sorted(related, key=likelihood, reverse=True)


def _compare_wordings(
    entries: list[Entry], sets: _Sets
) -> list[tuple[Entry, Entry, float, Verdict]]:
    """Join near-duplicates, and return the other close pairs."""
    wordings: dict[str, list[Entry]] = {}
    for entry in entries:
        if not (_confirms(entry) and entry.text in ("", SEEN_AGAIN)):
            wordings.setdefault(entry.text, []).append(entry)
    firsts = [copies[0] for copies in wordings.values()]
    compared = []
    index = Index(list(wordings))
    for at, close in enumerate(index.earlier_neighbours(_NEIGHBOURS)):
        for rank, (score, position) in enumerate(close):
            earlier, later = firsts[position], firsts[at]
            # The words of a lesson that was logged very often are too common to score.
            if score < RELATED_SCORE and (rank or index.overlap(at, position) < 0.6):
                if score >= _FAINT_SCORE and len(firsts) >= _MANY:
                    compared.append((earlier, later, score, Verdict(verdict.RELATED)))
                continue
            judged = verdict.compare(earlier.text, later.text)
            if rank and judged.reason == verdict.CORRECTION:
                continue  # a correction is about one lesson: the closest
            compared.append((earlier, later, score, judged))
            if judged.kind == verdict.CONFLICT:
                sets.oppose(earlier.id, later.id)
    for copies in wordings.values():
        for copy in copies[1:]:
            sets.join(copies[0].id, copy.id, by_wording=True)
    for earlier, later, _, judged in compared:
        if judged.kind == verdict.SAME:
            sets.join(earlier.id, later.id, by_wording=True)
    return compared


def _is_overruled(memory: Memory, old: list[str], new: Entry) -> bool:
    """Tell whether a person kept an approved lesson by turning down its replacement."""
    approved = {one for one in old if is_in(memory.by_id[one], CONSOLIDATED)}
    overruled = False
    for decision in memory.decisions if approved else ():
        ids = set(map(memory.current_id, decision.entries))
        if new.id in ids:
            rejected = decision.action == decisions.REJECT and decision.kind == "entry"
            dismissed = decision.action == decisions.DISMISS and not approved.isdisjoint(ids)
            overruled = decision.action != decisions.APPROVE and (
                overruled or rejected or dismissed
            )
    return overruled


def _superseded(
    entries: list[Entry], sets: _Sets, links: list[tuple[Entry, Entry]]
) -> list[tuple[Entry, Entry | None]]:
    """A replaced entry takes its repeats with it, unless they came after the replacement."""
    by_id = {entry.id: entry for entry in entries}
    found: dict[str, Entry | None] = {e.id: None for e in entries if e.tagged_superseded}
    for old, new in links:
        for entry in map(by_id.__getitem__, sets.members[old.id]):
            when, replaced = entry.date or date.min, new.date or date.min
            revives = entry.marks.link and entry.marks.link.kind == SUPERSEDES and when >= replaced
            earlier = (when <= replaced or is_in(entry, CONSOLIDATED)) and not revives
            if entry is old or (earlier and entry.text != new.text):
                found[entry.id] = new
    return [(by_id[entry_id], new) for entry_id, new in found.items()]
