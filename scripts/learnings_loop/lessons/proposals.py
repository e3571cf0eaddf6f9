"""What a person should decide about a skill's lessons, given what they decided before."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..skills.skill import CONSOLIDATED, RAW
from . import decisions, sections
from .entry import Entry, short_hash
from .groups import Group, Pair, by_age, gather
from .memory import AGE_OUT_DAYS, Memory, is_in

RELAPSE, PROMOTE, CONFLICT = "relapse", "promote", "conflict"
RELATED, PROMOTE_OUT, AGE_OUT = "related", "promote-out", "age-out"
KINDS = (RELAPSE, PROMOTE, CONFLICT, RELATED, PROMOTE_OUT, AGE_OUT)  # most urgent first
SUPERSEDED = "superseded"  # the reason of a conflict whose answer is to replace an approved lesson
SETTLED = "settled"  # the reason to retire an open question that has had its answer

STABLE_DAYS = 21  # three weekly cycles
MOST_RELATED = 15
# One day's lessons come from one task, so they share its words without repeating each other.
SAME_DAY_SCORE = 0.35


class Proposal(NamedTuple):
    kind: str
    sides: tuple[Group, ...]
    reason: str = ""

    @property
    def entries(self) -> list[Entry]:
        return [entry for side in self.sides for entry in side.entries]

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(sorted(entry.id for entry in self.entries))

    @property
    def id(self) -> str:
        """New evidence gives a new id, so nobody approves what they have not seen."""
        return short_hash(self.kind, *self.ids)

    @property
    def merged(self) -> Group:
        return Group(tuple(by_age(self.entries)))


class Standing:
    """A skill's lessons and the decisions about them, from which the proposals follow."""

    def __init__(self, memory: Memory, *, local: bool = False) -> None:
        self.memory = memory
        self.grouping = gather(memory, local=local)
        self.promoted: set[str] = set()
        self.rejected: set[str] = set()
        self._dismissed: dict[tuple[str, str], list[set[str]]] = {}
        for decision in memory.decisions:
            ids = set(map(memory.current_id, decision.entries))
            if decision.action == decisions.APPROVE:
                self.promoted |= ids
                self.rejected -= ids
            elif decision.action == decisions.RETIRE:
                self.promoted |= ids
            elif decision.action == decisions.REJECT:
                self.rejected |= ids
            elif decision.action in (decisions.DISMISS, decisions.QUESTION):
                for one in ids:
                    self._dismissed.setdefault((decision.kind, one), []).append(ids)
        self.live = [group for group in self.grouping.groups if self.is_live(group)]

    def undecided(self, group: Group) -> list[Entry]:
        return [
            e for e in group.sightings if e.id not in self.promoted and e.id not in self.rejected
        ]

    def is_live(self, group: Group) -> bool:
        """Tell whether the lesson is approved or still open, and not all in the archive."""
        return bool(group.approved) or Group(tuple(self.undecided(group))).is_current

    def is_dismissed(self, proposal: Proposal) -> bool:
        ids = {entry.id for entry in proposal.merged.sightings or proposal.entries}
        if proposal.kind in (CONFLICT, RELATED):
            ids |= {side.face.id for side in proposal.sides if not side.sightings}
        return any(ids <= seen for seen in self._dismissed.get((proposal.kind, min(ids)), ()))

    def conflicts(self) -> list[Proposal]:
        """The conflicts that nobody has settled."""
        return self._pairs(CONFLICT, self.grouping.conflicts)

    def disputes(self) -> list[tuple[Group, Group]]:
        """The sides of each conflict that is unsettled, or kept as an open question."""
        kept = [
            set(decision.entries)
            for decision in self.memory.decisions
            if decision.action == decisions.QUESTION and self.memory.get(decision.lesson)
        ]
        return [(p.sides[0], p.sides[1]) for p in self.conflicts()] + [
            (pair.earlier, pair.later)
            for pair in self.grouping.conflicts
            if any(ids & pair.earlier.ids and ids & pair.later.ids for ids in kept)
        ]

    def proposals(self, today: date) -> list[Proposal]:
        contested = {one for a, b in self.disputes() for one in a.ids | b.ids}
        found = [*self.conflicts(), *self._replacements(), *self._settled_questions()]
        for group in self.live:
            found += self._about(group, today, contested=bool(group.ids & contested))
        close = [p for p in self.grouping.related if _is_worth_a_look(p)]
        found += self._pairs(RELATED, close)[:MOST_RELATED]
        wanted = (proposal for proposal in found if not self.is_dismissed(proposal))
        return sorted(wanted, key=lambda proposal: KINDS.index(proposal.kind))

    def _pairs(self, kind: str, pairs: list[Pair]) -> list[Proposal]:
        def stands(group: Group) -> bool:  # an archived lesson that comes back is news
            return self.is_live(group) or (kind == RELATED and bool(self.undecided(group)))

        found = (
            Proposal(kind, (pair.earlier, pair.later), pair.verdict.reason)
            for pair in pairs
            if stands(pair.earlier) and self.is_live(pair.later)
        )
        return [proposal for proposal in found if not self.is_dismissed(proposal)]

    def _replacements(self) -> Iterator[Proposal]:
        for old, new in self.grouping.superseded:
            if is_in(old, CONSOLIDATED):
                newer = [group for group in self.live if new and new.id in group.ids]
                yield Proposal(CONFLICT, (Group((old,)), *newer), SUPERSEDED)

    def _settled_questions(self) -> Iterator[Proposal]:
        live = {one: group for group in self.live for one in group.ids}
        for decision in self.memory.decisions:
            if decision.action == decisions.QUESTION and decision.lesson in live:
                if not all(self.memory.current_id(one) in live for one in decision.entries):
                    yield Proposal(PROMOTE_OUT, (live[decision.lesson],), SETTLED)

    def _about(self, group: Group, today: date, *, contested: bool) -> Iterator[Proposal]:
        days = group.days
        if not group.approved:
            # A model's lesson is held back from recall, so it gets its review at once.
            if len(days) > 1 or (days and all(entry.marks.auto for entry in group.entries)):
                yield Proposal(PROMOTE, (group,), "contested" if contested else "")
            elif days and (today - days[0]).days > AGE_OUT_DAYS and not contested:
                if any(is_in(entry, RAW) for entry in group.entries):
                    yield Proposal(AGE_OUT, (group,))
            return
        lesson = group.face
        relapse = Proposal(RELAPSE, (group,))
        if self._relapsed(group) and not self.is_dismissed(relapse):
            yield relapse
        elif lesson.date and (today - lesson.date).days >= STABLE_DAYS and not contested:
            if lesson.section != sections.QUESTIONS:
                yield Proposal(PROMOTE_OUT, (group,))

    def _relapsed(self, group: Group) -> bool:
        lesson = group.face
        if lesson.section != sections.MISTAKES or not lesson.date:
            return False
        # On the day of approval, only the record tells new sightings from the evidence.
        evidence = [e.date for e in group.sightings if e.id in self.promoted and e.date]
        return any(
            entry.date > lesson.date or (evidence and max(evidence) < entry.date == lesson.date)
            for entry in self.undecided(group)
            if entry.date
        )


def _is_worth_a_look(pair: Pair) -> bool:
    if pair.earlier.approved and pair.later.approved:
        return pair.score >= SAME_DAY_SCORE
    return pair.score >= SAME_DAY_SCORE or pair.earlier.days != pair.later.days
