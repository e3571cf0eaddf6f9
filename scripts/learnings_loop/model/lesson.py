"""A lesson: the entries that are one insight, with their marks and one state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property

from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, RAW, REVIEWS
from ..storage import sections
from ..storage.decision import APPROVE, ARRIVED, MOVE, RETIRE, VERDICTS, Decision, in_force
from ..storage.entry import CONFIRMS, ID_LENGTH, Entry, fingerprint, is_id, plain
from ..storage.marks import Mark
from ..storage.memory import Memory
from ..storage.wording import shown
from .forgotten import Forgotten
from .ids import Ids

# The states, which `state` explains.
UNREVIEWED, APPROVED, REJECTED, RETIRED = "unreviewed", "approved", "rejected", "retired"
UNSETTLED, SUPERSEDED, MOVED = "unsettled", "superseded", "moved"
LIVE = (UNREVIEWED, APPROVED)

SUPERSEDED_BY = "superseded by"


class Challenge(NamedTuple):
    """Another lesson contradicts this one, or one of the two claims to replace the other."""

    kind: str  # `marks.CONFLICT`, `marks.SUPERSEDES` or SUPERSEDED_BY
    other: str  # the other lesson's key
    other_id: str
    token: str  # names the mark or the linking entry; empty for the sides of an open question
    date: date


class Lesson(NamedTuple):
    key: str  # what a new mark stores; `Lessons.by_key` finds the lesson by it
    id: str  # the one that every verb shows
    state: str
    wording: Entry  # the entry that speaks for it: its approved line, or else its first
    entries: tuple[Entry, ...]  # oldest first, as are all of these
    sightings: tuple[Entry, ...]  # its raw and archived entries, or else its local ones
    new_sightings: tuple[Entry, ...]  # those that no verdict names
    lines: tuple[Entry, ...]  # in the approved file; two branches may each have written one
    verdicts: tuple[Decision, ...]  # those that stand
    decisions: tuple[Decision, ...]  # all that name it, undone ones too
    disagreement: str  # why it is unsettled
    is_withheld: bool  # a decision on it cannot be read, or a local note supersedes it
    marks: tuple[Mark, ...] = ()  # all that name it, answered ones too
    helped: frozenset[date] = frozenset()
    wrong: tuple[Mark, ...] = ()  # this and the next: what no decision has answered yet
    challenges: tuple[Challenge, ...] = ()
    same_as: tuple[str, ...] = ()  # the keys of lessons that a link or a mark calls the same
    linked_sightings: tuple[Entry, ...] = ()  # theirs, which are evidence for this one too

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def is_visible(self) -> bool:
        """Tell whether an agent may be shown it. Every caller asks this, and none decides."""
        if self.state != UNREVIEWED:
            return self.state == APPROVED
        return not (self.is_auto or self.is_withheld or self.wording.is_wordless)

    @property
    def is_disputed(self) -> bool:
        """A label, not a state: it is marked wrong or challenged, and a person has yet to look."""
        return bool(self.wrong or self.challenges)

    @property
    def is_local(self) -> bool:
        return all(entry.role == LOCAL for entry in self.entries)

    @property
    def is_auto(self) -> bool:
        """Tell whether only a model's draft, or a confirmation that copies it, has its words."""
        if self.lines or not any(entry.tags.auto for entry in self.entries):
            return False
        return all(entry.tags.auto or _is_confirmation(entry) for entry in self.sightings)

    @property
    def is_archived(self) -> bool:
        return not any(entry.role in (RAW, LOCAL, CONSOLIDATED) for entry in self.entries)

    @property
    def words(self) -> str:
        return self.wording.words

    @property
    def section(self) -> str | None:
        return self.wording.section

    @property
    def keys(self) -> tuple[str, ...]:
        """The key of each entry, for a decision to name."""
        return tuple(sorted({entry.key for entry in self.entries}))

    @property
    def verdict(self) -> Decision | None:
        """The newest verdict that stands."""
        return self.verdicts[-1] if self.verdicts else None

    @property
    def decided_on(self) -> date | None:
        """The day of its verdict, or of a line that a person added by hand."""
        if self.verdict:
            return self.verdict.date
        return self.wording.date if self.lines else None

    @property
    def days(self) -> set[date]:
        """When it was seen, in its own words or in those of a lesson that is linked to it."""
        return {entry.date for entry in self.sightings + self.linked_sightings if entry.date}

    @property
    def last_seen(self) -> date | None:
        """The last of its `days`. Approval does not make a fact new, so that date comes last."""
        return max(self.days, default=None) or self.wording.tags.since or self.wording.date

    @property
    def last_used(self) -> date | None:
        """The last day on which it was seen or helped."""
        return max(filter(None, (self.last_seen, *self.helped)), default=None)

    @property
    def history(self) -> list[Decision]:
        """Each verdict that it has had. A line that a person wrote by hand is an approval too."""
        decisions = in_force(self.decisions)
        verdicts = [decision for decision in decisions if decision.action in VERDICTS]
        lines = (entry for entry in self.entries if entry.role in (CONSOLIDATED, REVIEWS))
        written = min((line.date for line in lines if line.date), default=None)
        if not written or self.state == SUPERSEDED or (verdicts and verdicts[0].date <= written):
            return verdicts
        evidence = (entry.key for entry in self.sightings if entry.date == written)
        return [Decision(APPROVE, tuple(evidence), written), *verdicts]

    def relapses(self, repeats: Iterable[Lesson]) -> set[date]:
        """The days on which it or a repeat was seen, once it was an approved mistake or retired."""
        history, days = self.history, set()
        seen = (entry for lesson in (self, *repeats) for entry in lesson.sightings)
        for sighting in (*seen, *self.linked_sightings):
            earlier = [verdict for verdict in history if _came_before(verdict, sighting)]
            last = earlier[-1].action if earlier else ""
            is_watched = last == RETIRE or (last == APPROVE and self.section == sections.MISTAKES)
            if sighting.date and is_watched:
                days.add(sighting.date)
        return days


def _came_before(verdict: Decision, sighting: Entry) -> bool:
    """Tell whether the sighting is of the verdict's day or later, and was not known to it."""
    was_known = any(key.startswith(verdict.entries + verdict.answers) for key in sighting.keys)
    return sighting.date is not None and verdict.date <= sighting.date and not was_known


def _is_confirmation(entry: Entry) -> bool:
    return entry.tags.link is not None and entry.tags.link.kind == CONFIRMS


def age_of(entry: Entry) -> tuple[object, ...]:
    """Sorts entries oldest first, whatever the order of their lines."""
    is_line = entry.role in (CONSOLIDATED, REVIEWS)
    return entry.date or date.min, is_line, _is_confirmation(entry), entry.key, _ROLES[entry.role]


_ROLES = {role: rank for rank, role in enumerate((ARCHIVE, RAW, LOCAL, CONSOLIDATED, REVIEWS))}


class Lessons:
    """One home's lessons, and the ways to find one."""

    def __init__(
        self,
        memory: Memory,
        lessons: list[Lesson],
        decisions: list[Decision],
        ids: Ids,
        forgotten: Forgotten,
    ) -> None:
        self.memory = memory
        self.all = lessons  # oldest first
        self.decisions = decisions  # those that were not undone, oldest first
        self.ids = ids
        self.forgotten = forgotten
        self.by_key = {entry.key: lesson for lesson in lessons for entry in lesson.entries}

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self.all)

    @cached_property
    def by_words(self) -> dict[str, Lesson]:
        """The lesson of each `plain` text."""
        return {plain(entry.words): lesson for lesson in self for entry in lesson.entries}

    @cached_property
    def _last_moves(self) -> dict[str, Decision]:
        moves = (decision for decision in self.decisions if decision.action == MOVE)
        return {words: move for move in moves for words in move.words}

    def is_forgotten(self, text: str) -> bool:
        return self.forgotten.has_words(text)

    def was_moved(self, text: str) -> bool:
        """Tell whether the last move of a lesson with these words took it to another home."""
        last = self._last_moves.get(fingerprint(text)) if self._last_moves else None
        return last is not None and last.kind != ARRIVED

    def of_stored(self, ref: str) -> Lesson | None:
        """The lesson that a stored key or id means, if it is still here."""
        entry = self.ids.stored(ref)
        return self.by_key[entry.key] if entry else None

    def matching(self, ref: str) -> list[Lesson]:
        """Every lesson that a typed id may mean."""
        meanings = self.ids.mentioned(ref.lower())
        return list(dict.fromkeys(self.by_key[entry.key] for entry in meanings))

    def find(self, ref: str) -> Lesson:
        """The one lesson that a typed id means, or a refusal."""
        found = self.matching(ref)
        if not found:
            raise Refusal(unknown(ref, self.memory.home.name))
        if len(found) > 1:
            choices = "".join(f"\n  {_choice(lesson)}" for lesson in found)
            raise Refusal(f"{len(found)} lessons have the id {ref}; use a longer one:{choices}")
        return found[0]

    def ids_of(self, lesson: Lesson) -> set[str]:
        """Every id by which the lesson has been shown."""
        keys = [key for entry in lesson.entries for key in entry.keys]
        keys += [ref for ref in self.ids.former_ids() if lesson in self.matching(ref)]
        return {lesson.id, *(key[:ID_LENGTH] for key in keys)}


def _choice(lesson: Lesson) -> str:
    line = f"{lesson.key} [{lesson.wording.date}]"
    return line if lesson.state == REJECTED else f"{line} {shown(lesson.words)[:70]}"


def unknown(ref: str, where: str) -> str:
    """The message for an id that means nothing in the home `where`."""
    if not is_id(ref.lower()):
        return f"{ref[:40]!r} is not an id: that is 7 hex digits, as `append` and `recall` print"
    return f"{where} has no lesson {ref}; `learnings recall` shows the ids"
