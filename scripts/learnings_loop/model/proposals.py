"""What is worth a person's time, and why. The one caller of matching's verdicts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from ..base.records import NamedTuple
from ..storage import marks, sections
from ..storage.decision import APPROVE, DISMISS
from ..storage.entry import Entry, short_hash
from .lesson import APPROVED, LIVE, REJECTED, RETIRED, SUPERSEDED_BY, UNREVIEWED, Lesson, Lessons
from .resolve import Sets

RELAPSE, DISPUTED, CONFLICT, PROMOTE = "relapse", "disputed", "conflict", "promote"
PROMOTE_OUT, RELATED, STALE, NEW, AGE_OUT = "promote-out", "related", "stale", "new", "age-out"
KINDS = (RELAPSE, DISPUTED, CONFLICT, PROMOTE, PROMOTE_OUT, RELATED, STALE, NEW, AGE_OUT)

AGE_OUT_DAYS = 90
STABLE_DAYS = 21  # three weekly cycles
PROMOTE_DAYS, PROMOTE_OUT_DAYS = 2, 5  # of evidence


class Proposal(NamedTuple):
    kind: str
    lessons: tuple[Lesson, ...]  # first the one that it is about
    why: str
    tokens: tuple[str, ...] = ()  # the marks and links behind it

    @property
    def entries(self) -> list[Entry]:
        """Each lesson's own wording, then its sightings."""
        found = (entry for lesson in self.lessons for entry in (lesson.wording, *lesson.sightings))
        return list({entry.identity: entry for entry in found}.values())

    @property
    def id(self) -> str:
        """New evidence gives a new id, so nobody approves what they have not seen."""
        return short_hash(self.kind, *sorted(entry.key for entry in self.entries), *self.tokens)

    @property
    def is_routine(self) -> bool:
        """Tell whether it only says that a lesson awaits review, so that reports leave it out."""
        return self.kind == NEW or (self.kind == AGE_OUT and self.lessons[0].is_archived)


def propose(
    lessons: Lessons, today: date, stale: Mapping[Lesson, str] | None = None
) -> list[Proposal]:
    """Every open proposal, most urgent first. `stale` says which lessons cite a lost path."""
    shared = [lesson for lesson in lessons if not lesson.is_local]
    clusters, conflicts, related = _compare(shared)
    dismissed = _Dismissals(lessons)
    found = [*_challenges(lessons), *conflicts]
    found = [proposal for proposal in found if not dismissed.covers(proposal)]
    contested = {lesson for proposal in found for lesson in proposal.lessons}
    contested |= {lesson for lesson in shared if lesson.is_disputed}
    for cluster in clusters:
        for proposal in _repeats(cluster, contested):
            if not dismissed.covers(proposal):
                found.append(proposal)
                contested.update(proposal.lessons if proposal.kind == RELAPSE else ())
        for lesson in cluster:
            found += _outgrown(lessons, lesson, cluster, today, contested)
    found += related
    found += [Proposal(STALE, (lesson,), why) for lesson, why in (stale or {}).items()]
    found = [proposal for proposal in found if not dismissed.covers(proposal)]
    busy = contested | {one for p in found if p.kind == PROMOTE for one in p.lessons}
    for lesson in shared:
        if lesson.state == UNREVIEWED and lesson not in busy:
            proposal = _waiting(lesson, today)
            put_off = (PROMOTE, AGE_OUT, NEW) if proposal.kind == NEW else (AGE_OUT,)
            if not any(dismissed.covers(proposal._replace(kind=kind)) for kind in put_off):
                found.append(proposal)
    return sorted(found, key=lambda proposal: KINDS.index(proposal.kind))


def relapses(lessons: Lessons, today: date) -> int:
    """Counted without comparing wordings where no lesson could have relapsed."""
    watched = [lesson.decided_on or date.min for lesson in lessons if _can_relapse(lesson)]
    days = (entry.date for lesson in lessons for entry in lesson.unseen)
    if not watched or not any(day and day >= min(watched) for day in days):
        return 0
    return sum(proposal.kind == RELAPSE for proposal in propose(lessons, today))


def is_old(lesson: Lesson, today: date) -> bool:
    return lesson.last_used is not None and (today - lesson.last_used).days > AGE_OUT_DAYS


def evidence(*lessons: Lesson) -> str:
    days = {day for lesson in lessons for day in lesson.days}
    helped = {day for lesson in lessons for day in lesson.helped}
    seen = max(len(days), *(lesson.wording.tags.seen for lesson in lessons))
    starts = (*days, *(one.wording.tags.since or one.last_seen for one in lessons))
    since = min(filter(None, starts), default=None)
    facts = [
        f"seen {seen}x since {since}" if seen > 1 else f"seen on {since}" if since else "undated"
    ]
    facts += [f"helped on {len(helped)} day{'s' * (len(helped) > 1)}"] if helped else []
    return ", ".join(facts + ["drafted by a model"] * all(one.is_auto for one in lessons))


class _Dismissals:
    def __init__(self, lessons: Lessons) -> None:
        self._by_key: dict[tuple[str, str], list[tuple[date, set[str]]]] = {}
        for decision in lessons.decisions:
            is_question = decision.action == APPROVE and bool(decision.about)
            if decision.action == DISMISS or is_question:
                refs = (*decision.entries, *decision.about)
                seen = {entry.key for entry in map(lessons.stored, refs) if entry}
                for key in seen:
                    kind = CONFLICT if is_question else decision.kind
                    self._by_key.setdefault((kind, key), []).append(
                        (decision.date, {*seen, *decision.answers})
                    )

    def covers(self, proposal: Proposal) -> bool:
        """A dismissal holds until there is evidence that it does not name."""
        keys = [e.key for one in proposal.lessons for e in one.sightings or [one.wording]]
        tokens = proposal.tokens if proposal.kind == DISPUTED else ()
        known = self._by_key.get((proposal.kind, keys[0]), ())
        helped = {day for one in proposal.lessons for day in one.helped if proposal.kind == PROMOTE}
        return any(
            seen.issuperset((*keys, *tokens)) and sum(day > when for day in helped) < PROMOTE_DAYS
            for when, seen in known
        )


def _compare(shared: list[Lesson]) -> tuple[list[list[Lesson]], list[Proposal], list[Proposal]]:
    """Clusters of repeats, by link or by wording; then conflicts and related lessons."""
    sets = Sets()
    conflicts: list[Proposal] = []
    related: list[Proposal] = []
    for lesson in shared:
        opposed = {rival.lesson for rival in lesson.rivals}
        for repeat in lesson.repeats:
            if repeat.lesson not in opposed and not repeat.lesson.is_local:
                sets.join((lesson.wording.key, repeat.lesson.wording.key))
    # Rejected ones take part and are never shown: a correction of one is about no other lesson.
    worded = [
        lesson
        for lesson in shared
        if lesson.state in (*LIVE, RETIRED, REJECTED) and not lesson.wording.is_wordless
        if not any(decision.about for decision in lesson.standing if decision.action == APPROVE)
    ]
    if len(worded) > 1:
        from ..matching.clusters import Wording, match

        at = {lesson: i for i, lesson in enumerate(worded)}
        apart = {(at[a], at[r.lesson]) for a in worded for r in a.rivals if r.lesson in at}
        matches = match(
            [
                Wording(
                    one.wording.words,
                    frozenset(one.days),
                    one.state in LIVE and not one.is_archived,
                )
                for one in worded
            ],
            apart,
        )
        for same in matches.same:
            sets.join(worded[i].wording.key for i in same if worded[i].state != REJECTED)
        for a, b, reason in matches.conflicts:
            if (a, b) not in apart and worded[a].state in LIVE and worded[b].state in LIVE:
                conflicts.append(Proposal(CONFLICT, (worded[a], worded[b]), reason))
        for close in matches.related:
            members = tuple(worded[i] for i in close if worded[i].state in LIVE)
            is_open = any(lesson.state == UNREVIEWED for lesson in members)
            if is_open and len({sets.root(lesson.wording.key) for lesson in members}) > 1:
                related.append(Proposal(RELATED, members, "perhaps one lesson in other words"))
    clusters: dict[str, list[Lesson]] = {}
    for lesson in shared:
        clusters.setdefault(sets.root(lesson.wording.key), []).append(lesson)
    return list(clusters.values()), conflicts, related


def _challenges(lessons: Lessons) -> Iterator[Proposal]:
    position = {lesson: i for i, lesson in enumerate(lessons)}
    for lesson in lessons:
        if lesson.is_split:
            actions = " and ".join(sorted({f"{d.action} ({d.date})" for d in lesson.standing}))
            why = f"two decisions disagree, as after a merge: {actions}"
            yield Proposal(DISPUTED, (lesson,), why, tuple(d.id for d in lesson.standing))
        elif lesson.wrong and not lesson.is_local:
            why = f"marked wrong on {', '.join(sorted({str(m.date) for m in lesson.wrong})[-3:])}"
            yield Proposal(DISPUTED, (lesson,), why, tuple(mark.name for mark in lesson.wrong))
        for other in dict.fromkeys(rival.lesson for rival in lesson.rivals):
            links = [rival for rival in lesson.rivals if rival.lesson is other and rival.token]
            kinds, tokens = {rival.kind for rival in links}, tuple(rival.token for rival in links)
            pair = lesson, other
            if any(one.is_local for one in pair) and all(one.state != APPROVED for one in pair):
                continue
            if SUPERSEDED_BY in kinds and lesson.state == APPROVED:
                yield Proposal(DISPUTED, pair, "a later entry says that it replaces this", tokens)
            elif marks.SUPERSEDES in kinds and other.state == APPROVED:
                continue
            elif links and position[lesson] < position[other]:
                yield Proposal(CONFLICT, pair, "marked by an agent", tokens)


def _can_relapse(lesson: Lesson) -> bool:
    is_mistake = lesson.state == APPROVED and lesson.wording.section == sections.MISTAKES
    return is_mistake or lesson.state == RETIRED


def _since_verdict(lesson: Lesson, others: Sequence[Lesson]) -> list[Lesson]:
    """Which of `lesson` and its unreviewed repeats were seen after the verdict on it."""
    # A relapse happens after the verdict. Against a rejection, any further sighting counts.
    day = lesson.decided_on if lesson.decided_on and lesson.state != REJECTED else date.min
    answered = {key for decision in lesson.standing for key in decision.answers}

    def is_new(entry: Entry) -> bool:
        # On the day itself, only a decision's record tells a new sighting from its evidence.
        on_time = entry.date and (entry.date > day or (entry.date == day and lesson.standing))
        return bool(on_time) and entry.key not in answered

    return [one for one in (lesson, *others) if any(map(is_new, one.unseen))]


def _repeats(cluster: list[Lesson], contested: set[Lesson]) -> Iterator[Proposal]:
    waiting = [lesson for lesson in cluster if lesson.state == UNREVIEWED and not lesson.is_split]
    for lesson in cluster:
        again = _since_verdict(lesson, waiting) if lesson.decided_on else []
        together = (lesson, *(one for one in again if one is not lesson))
        if again and _can_relapse(lesson):
            yield Proposal(RELAPSE, together, _relapse(lesson))
        elif again and lesson.state == REJECTED:
            yield Proposal(PROMOTE, together, f"rejected on {lesson.decided_on}, and seen again")
        else:
            continue
        waiting = [one for one in waiting if one not in again]
    approved = [lesson for lesson in cluster if lesson.state == APPROVED]
    days = {day for lesson in waiting for day in lesson.days}
    helped = {day for lesson in waiting for day in lesson.helped}
    # A model's lesson is held back from recall, so it gets its review at once.
    is_due = max(len(days), len(helped)) >= PROMOTE_DAYS or all(one.is_auto for one in waiting)
    if waiting and not approved and is_due and not any(lesson.wrong for lesson in waiting):
        against = "; another lesson contradicts it" * (not contested.isdisjoint(waiting))
        yield Proposal(PROMOTE, tuple(waiting), evidence(*waiting) + against)
    elif len(approved + waiting) > 1:
        yield Proposal(RELATED, (*approved, *waiting), "marked as repeats, or nearly identical")


def _relapse(lesson: Lesson) -> str:
    if lesson.state == APPROVED:
        return (
            "an approved mistake happened again; encode it at a stronger layer: "
            "a type, a lint, a helper or a runtime check"
        )
    went = f" to {lesson.verdict.to}" if lesson.verdict and lesson.verdict.to else ""
    return f"retired{went} on {lesson.decided_on}, and it happened again"


def _outgrown(
    lessons: Lessons, lesson: Lesson, cluster: list[Lesson], today: date, contested: set[Lesson]
) -> Iterator[Proposal]:
    if lesson.state != APPROVED or not lesson.decided_on or lesson in contested:
        return
    about = [entry for d in lesson.standing for entry in map(lessons.stored, d.about) if entry]
    if any(lessons.by_key[entry.key].state not in LIVE for entry in about):
        yield Proposal(PROMOTE_OUT, (lesson,), "the conflict behind this question is settled")
    elif (
        today - lesson.decided_on
    ).days >= STABLE_DAYS and lesson.wording.section != sections.QUESTIONS:
        helped = sum(day >= lesson.decided_on for day in lesson.helped)
        waiting = [one for one in cluster if one.state == UNREVIEWED]
        if helped >= PROMOTE_OUT_DAYS or (_can_relapse(lesson) and _since_verdict(lesson, waiting)):
            proof = f"helped on {helped} days" if helped >= PROMOTE_OUT_DAYS else "happened again"
            why = f"{proof} since its approval; make it a check or a reference, then retire it"
            yield Proposal(PROMOTE_OUT, (lesson,), why)


def _waiting(lesson: Lesson, today: date) -> Proposal:
    if is_old(lesson, today):
        return Proposal(AGE_OUT, (lesson,), f"not seen or used for over {AGE_OUT_DAYS} days")
    return Proposal(NEW, (lesson,), "not reviewed yet")
