"""Which lessons are worth a person's time, and why."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from ..base.records import NamedTuple
from ..base.text import count
from ..storage import marks, sections
from ..storage.decision import DISMISS, MOVE, VERDICTS, in_force
from ..storage.entry import Entry, short_hash
from . import lesson as states
from .comparing import compare
from .lesson import APPROVED, LIVE, REJECTED, RETIRED, SUPERSEDED_BY, UNREVIEWED, Lesson, Lessons

UNSETTLED, RELAPSE, DISPUTED, CONFLICT = "unsettled", "relapse", "disputed", "conflict"
PROMOTE, PROMOTE_OUT, RELATED = "promote", "promote-out", "related"
STALE, IDLE, NEW, AGE_OUT = "stale", "idle", "new", "age-out"
KINDS = (  # most urgent first
    *(UNSETTLED, RELAPSE, DISPUTED, CONFLICT, PROMOTE, PROMOTE_OUT),
    *(RELATED, STALE, IDLE, NEW, AGE_OUT),
)

AGE_OUT_DAYS = 90
IDLE_DAYS = 180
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
    comparison, dismissals = compare(shared), _Dismissals(lessons)
    found = [
        Proposal(UNSETTLED, (lesson,), lesson.disagreement)
        for lesson in lessons
        if lesson.state == states.UNSETTLED
    ]
    conflicts = [Proposal(CONFLICT, pair[:2], pair[2]) for pair in comparison.conflicts]
    found += dismissals.open([*_disputes(lessons), *conflicts])

    contested = _lessons_in(found) | {lesson for lesson in shared if lesson.is_disputed}
    for cluster in comparison.clusters:
        repeats = dismissals.open(list(_repeats(cluster, contested)))
        contested |= _lessons_in(repeats, RELAPSE)
        found += repeats
        for lesson in cluster:
            if lesson.state == APPROVED and lesson not in contested:
                found += dismissals.open(list(_outgrown(lessons, lesson, cluster, today)))

    why = "perhaps one lesson in other words"
    found += dismissals.open([Proposal(RELATED, close, why) for close in comparison.related])
    lost = (stale or {}).items()
    found += dismissals.open([Proposal(STALE, (lesson,), why) for lesson, why in lost])

    busy = contested | _lessons_in(found, PROMOTE) | _lessons_in(found, PROMOTE_OUT)
    for lesson in shared:
        if lesson not in busy:
            found += _awaiting(lesson, today, dismissals)
    return sorted(found, key=lambda proposal: KINDS.index(proposal.kind))


def _lessons_in(proposals: list[Proposal], kind: str | None = None) -> set[Lesson]:
    chosen = (proposal for proposal in proposals if kind in (None, proposal.kind))
    return {lesson for proposal in chosen for lesson in proposal.lessons}


def relapses(lessons: Lessons, today: date) -> int:
    """How many relapses are open. Wordings are compared only if there could be one."""
    watched = [lesson.decided_on or date.min for lesson in lessons if _can_relapse(lesson)]
    days = (entry.date for lesson in lessons for entry in lesson.new_sightings)
    if not watched or not any(day and day >= min(watched) for day in days):
        return 0
    return sum(proposal.kind == RELAPSE for proposal in propose(lessons, today))


def is_old(lesson: Lesson, today: date) -> bool:
    return lesson.last_used is not None and (today - lesson.last_used).days > AGE_OUT_DAYS


def evidence(*lessons: Lesson) -> str:
    """A phrase such as "seen 3x since 2026-03-02, helped on 2 days"."""
    days = {day for lesson in lessons for day in lesson.days}
    helped = {day for lesson in lessons for day in lesson.helped}
    seen = max(len(days), *(lesson.wording.tags.seen for lesson in lessons))
    starts = (*days, *(lesson.wording.tags.since or lesson.last_seen for lesson in lessons))
    since = min(filter(None, starts), default=None)
    if seen > 1:
        facts = [f"seen {seen}x since {since}"]
    else:
        facts = [f"seen on {since}" if since else "undated"]
    if helped:
        facts.append(f"helped on {count(len(helped), 'day')}")
    if all(lesson.is_auto for lesson in lessons):
        facts.append("drafted by a model")
    return ", ".join(facts)


class _Dismissals:
    """A dismissal holds until there is evidence that it does not name."""

    def __init__(self, lessons: Lessons) -> None:
        # By a proposal's kind and an entry's key: each dismissal's day, and all that it names.
        self._found: dict[tuple[str, str], list[tuple[date, set[str]]]] = {}
        for decision in lessons.decisions:
            if decision.action == DISMISS or decision.is_question:
                kind = CONFLICT if decision.is_question else decision.kind
                keys = set(lessons.ids.stored_keys(decision.entries + decision.about))
                named = {*keys, *decision.entries, *decision.about, *decision.answers}
                for key in named:
                    self._found.setdefault((kind, key), []).append((decision.date, named))

    def open(self, proposals: list[Proposal]) -> list[Proposal]:
        """Those of the proposals that no dismissal covers."""
        return [proposal for proposal in proposals if not self.covers(proposal)]

    def covers(self, proposal: Proposal) -> bool:
        lessons = proposal.lessons
        facts = [entry.key for lesson in lessons for entry in lesson.sightings or [lesson.wording]]
        if proposal.kind == DISPUTED:
            facts += proposal.tokens
        for day, named in self._found.get((proposal.kind, facts[0]), ()):
            helped_since = {later for lesson in lessons for later in lesson.helped if later > day}
            is_due_again = proposal.kind == PROMOTE and len(helped_since) >= PROMOTE_DAYS
            if named.issuperset(facts) and not is_due_again:
                return True
        return False


def _disputes(lessons: Lessons) -> Iterator[Proposal]:
    """What agents have objected to: a lesson that is marked wrong, or a challenged pair."""
    position = {lesson.key: index for index, lesson in enumerate(lessons)}
    for lesson in lessons:
        if lesson.wrong and lesson.state in LIVE and not lesson.is_local:
            days = sorted({str(mark.date) for mark in lesson.wrong})
            why = f"marked wrong on {', '.join(days[-3:])}"
            yield Proposal(DISPUTED, (lesson,), why, tuple(mark.name for mark in lesson.wrong))
        links = [challenge for challenge in lesson.challenges if challenge.token]
        for key in dict.fromkeys(link.other for link in links):
            other = lessons.by_key[key]
            kinds = {link.kind for link in links if link.other == key}
            tokens = tuple(link.token for link in links if link.other == key)
            pair = lesson, other
            if (lesson.is_local or other.is_local) and APPROVED not in (lesson.state, other.state):
                continue
            if SUPERSEDED_BY in kinds and lesson.state == APPROVED:
                yield Proposal(DISPUTED, pair, "a later entry says that it replaces this", tokens)
            elif marks.SUPERSEDES in kinds and other.state == APPROVED:
                continue  # it is proposed from the other side
            elif position[lesson.key] < position[key]:
                yield Proposal(CONFLICT, pair, "marked by an agent", tokens)


def _can_relapse(lesson: Lesson) -> bool:
    is_mistake = lesson.state == APPROVED and lesson.section == sections.MISTAKES
    return is_mistake or lesson.state == RETIRED


def _seen_since_verdict(lesson: Lesson, repeats: Sequence[Lesson]) -> list[Lesson]:
    """Which of `lesson` and its unreviewed repeats were seen after the verdict on it."""
    # A relapse happens after the verdict. Against a rejection, any further sighting counts.
    day = lesson.decided_on if lesson.decided_on and lesson.state != REJECTED else date.min
    answered = {key for verdict in lesson.verdicts for key in verdict.answers}

    def is_news(entry: Entry) -> bool:
        if entry.date is None or not answered.isdisjoint(entry.keys):
            return False
        # On the day itself, only a verdict's record tells a new sighting from its evidence.
        return entry.date > day or (entry.date == day and bool(lesson.verdicts))

    return [member for member in (lesson, *repeats) if any(map(is_news, member.new_sightings))]


def _repeats(cluster: list[Lesson], contested: set[Lesson]) -> Iterator[Proposal]:
    """What it means that the lessons of a cluster say the same: a relapse, or time to approve."""
    waiting = [lesson for lesson in cluster if lesson.state == UNREVIEWED]
    for lesson in cluster:
        if not lesson.decided_on or not (_can_relapse(lesson) or lesson.state == REJECTED):
            continue
        if again := _seen_since_verdict(lesson, waiting):
            together = tuple(dict.fromkeys((lesson, *again)))
            if lesson.state == REJECTED:
                why = f"rejected on {lesson.decided_on}, and seen again"
                yield Proposal(PROMOTE, together, why)
            else:
                yield Proposal(RELAPSE, together, _why_relapse(lesson))
            waiting = [other for other in waiting if other not in again]
    approved = [lesson for lesson in cluster if lesson.state == APPROVED]
    if waiting and not approved and _is_proven(waiting):
        why = evidence(*waiting)
        if not contested.isdisjoint(waiting):
            why += "; another lesson contradicts it"
        yield Proposal(PROMOTE, tuple(waiting), why)
    elif len(approved + waiting) > 1:
        yield Proposal(RELATED, (*approved, *waiting), "marked as repeats, or nearly identical")


def _is_proven(waiting: list[Lesson]) -> bool:
    if any(lesson.wrong for lesson in waiting):
        return False
    days = {day for lesson in waiting for day in lesson.days}
    helped = {day for lesson in waiting for day in lesson.helped}
    # A model's draft is held back from recall and can earn no help, so it is reviewed at once.
    return max(len(days), len(helped)) >= PROMOTE_DAYS or all(member.is_auto for member in waiting)


def _why_relapse(lesson: Lesson) -> str:
    if lesson.state == APPROVED:
        return (
            "an approved mistake happened again; encode it at a stronger layer: "
            "a type, a lint, a helper or a runtime check"
        )
    went = f" to {lesson.verdict.to}" if lesson.verdict and lesson.verdict.to else ""
    return f"retired{went} on {lesson.decided_on}, and it happened again"


def _outgrown(
    lessons: Lessons, lesson: Lesson, cluster: list[Lesson], today: date
) -> Iterator[Proposal]:
    """The proposal to retire an approved lesson that has done its work, if it has."""
    approved_on = lesson.decided_on
    if not approved_on:
        return
    sides = (lessons.of_stored(key) for verdict in lesson.verdicts for key in verdict.about)
    if any(side and side.state not in (*LIVE, states.UNSETTLED) for side in sides):
        yield Proposal(PROMOTE_OUT, (lesson,), "the conflict behind this question is settled")
    elif (today - approved_on).days >= STABLE_DAYS and lesson.section != sections.QUESTIONS:
        advice = "since its approval; make it a check or a reference, then retire it"
        helped = sum(day >= approved_on for day in lesson.helped)
        waiting = [other for other in cluster if other.state == UNREVIEWED]
        if helped >= PROMOTE_OUT_DAYS:
            yield Proposal(PROMOTE_OUT, (lesson,), f"helped on {helped} days {advice}")
        elif _can_relapse(lesson) and _seen_since_verdict(lesson, waiting):
            yield Proposal(PROMOTE_OUT, (lesson,), f"happened again {advice}")


def _awaiting(lesson: Lesson, today: date, dismissals: _Dismissals) -> Iterator[Proposal]:
    """The proposal for a lesson about which there is no news, if it needs one."""
    if lesson.state == APPROVED:
        last = last_active(lesson)
        if last and (today - last).days >= IDLE_DAYS:
            yield Proposal(IDLE, (lesson,), f"no help, sighting or decision since {last}")
    elif lesson.state == UNREVIEWED and is_old(lesson, today):
        why = f"not seen or used for over {AGE_OUT_DAYS} days"
        yield from dismissals.open([Proposal(AGE_OUT, (lesson,), why)])
    elif lesson.state == UNREVIEWED:
        put_off = (Proposal(kind, (lesson,), "") for kind in (PROMOTE, AGE_OUT, NEW))
        if not any(map(dismissals.covers, put_off)):
            yield Proposal(NEW, (lesson,), "not reviewed yet")


def last_active(lesson: Lesson) -> date | None:
    """The day of its last help, sighting or decision."""
    decided = [
        decision.date
        for decision in in_force(lesson.decisions)
        if decision.action in (*VERDICTS, DISMISS, MOVE)
    ]
    return max(filter(None, (lesson.last_used, lesson.decided_on, *decided)), default=None)
