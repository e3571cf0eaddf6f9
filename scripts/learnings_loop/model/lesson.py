"""Entries that are one insight, with their marks and one state. Derived, never stored."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import cached_property

from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, RAW
from ..storage.decision import FORGET, VERDICTS, Decision
from ..storage.entry import CONFIRMS, ID_LENGTH, Entry, fingerprint, is_id
from ..storage.marks import Mark
from ..storage.memory import Memory

UNREVIEWED, APPROVED, REJECTED, RETIRED = "unreviewed", "approved", "rejected", "retired"
SUPERSEDED = "superseded"  # by a later entry, while it was unreviewed
MOVED = "moved"  # to another skill; a merge brought its line back
LIVE = (UNREVIEWED, APPROVED)
SUPERSEDED_BY = "superseded by"  # a rival's kind, beside a mark's CONFLICT and SUPERSEDES


class Rival(NamedTuple):
    kind: str
    lesson: Lesson
    token: str  # names the mark or the linking entry, for a decision that answers it


class Challenge(NamedTuple):
    kind: str
    other: str  # the key of the other lesson
    other_id: str


class Lesson:
    id: str  # as every verb shows it

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries  # oldest first
        self.state = UNREVIEWED
        self.wordings: list[Entry] = []  # its approved lines; two branches may each write one
        self.decisions: list[Decision] = []  # all that name it, undone ones too, oldest first
        self.standing: list[Decision] = []  # the verdicts that give it its state
        self.decided_on: date | None = None
        self.unseen: list[Entry] = []  # sightings that its verdicts do not name
        self.is_split = False  # opposite verdicts met in a merge
        self.is_withheld = False  # by a local note, or for want of a decision that cannot be read
        self.helped: set[date] = set()
        self.wrong: list[Mark] = []  # those that no decision has answered
        self.repeats: list[Rival] = []  # lessons that a link or a mark calls the same
        self.rivals: list[Rival] = []  # challenges that no decision has answered

    @property
    def wording(self) -> Entry:
        """The entry that speaks for it: the approved one, else the first that a person may see."""
        if self.wordings or len(self.entries) == 1:
            return (self.wordings or self.entries)[-1]
        return min(
            self.entries,
            key=lambda e: (e.is_wordless, e.role == LOCAL, e.tags.auto, _ORDER.get(e.role, 2)),
        )

    @property
    def key(self) -> str:
        return self.wording.key

    @property
    def words(self) -> str:
        return self.wording.words

    @property
    def section(self) -> str | None:
        return self.wording.section

    @property
    def is_visible(self) -> bool:
        """Tell whether an agent may be shown it."""
        if self.state != UNREVIEWED:
            return self.state == APPROVED
        return not (self.is_auto or self.is_withheld or self.wording.is_wordless)

    @property
    def challenges(self) -> tuple[Challenge, ...]:
        return tuple(Challenge(r.kind, r.lesson.key, r.lesson.id) for r in self.rivals)

    @property
    def same_as(self) -> tuple[str, ...]:
        return tuple(repeat.lesson.key for repeat in self.repeats)

    @cached_property
    def sightings(self) -> list[Entry]:
        """One machine's notes are no evidence for a lesson that everyone shares."""
        shared = [entry for entry in self.entries if entry.role in (RAW, ARCHIVE)]
        return shared or [entry for entry in self.entries if entry.role == LOCAL]

    @cached_property
    def days(self) -> set[date]:
        """When it was seen, in its own words or in those of a lesson that is linked to it."""
        others = (repeat.lesson for repeat in self.repeats)
        linked = (one for one in others if not one.is_local and one.state != REJECTED)
        return {e.date for one in (self, *linked) for e in one.sightings if e.date}

    @cached_property
    def last_seen(self) -> date | None:
        """Approval does not make a fact new, so an approved line's own date comes last."""
        return max(self.days, default=None) or self.wording.tags.since or self.wording.date

    @cached_property
    def last_used(self) -> date | None:
        return max(filter(None, (self.last_seen, *self.helped)), default=None)

    @property
    def is_disputed(self) -> bool:
        return bool(self.rivals or self.wrong or self.is_split)

    @property
    def is_local(self) -> bool:
        return all(entry.role == LOCAL for entry in self.entries)

    @property
    def is_auto(self) -> bool:
        """Tell whether only a model's draft, or a confirmation that copies it, has its words."""
        own = (e for e in self.sightings if not (e.tags.link and e.tags.link.kind == CONFIRMS))
        drafted = not self.wordings and any(entry.tags.auto for entry in self.entries)
        return drafted and all(entry.tags.auto for entry in own)

    @property
    def is_archived(self) -> bool:
        return not self.wordings and not any(e.role in _CURRENT for e in self.entries)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(sorted({entry.key for entry in self.entries}))

    @property
    def verdict(self) -> Decision | None:
        return next((d for d in reversed(self.standing) if d.action in VERDICTS), None)


_CURRENT = (RAW, LOCAL, CONSOLIDATED)
_ORDER = {RAW: 0, ARCHIVE: 0, CONSOLIDATED: 1}


class Lessons:
    """One skill's lessons, and the ways to find one."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.all: list[Lesson] = []  # oldest first
        self.decisions: list[Decision] = []  # those that count, oldest first
        self.forgotten: set[str] = set()  # keys
        self.by_key: dict[str, Lesson] = {}
        self.by_id: dict[str, list[Entry]] = {}  # oldest first
        self.renamed: dict[str, dict[str, str]] = {}  # by the old id: each old key, and its new one

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self.all)

    @cached_property
    def _erased(self) -> set[str]:
        return {one for d in self.decisions if d.action == FORGET for one in d.about}

    def is_forgotten(self, text: str) -> bool:
        return bool(self._erased) and fingerprint(text) in self._erased

    def meanings(self, ref: str) -> list[Entry]:
        """The entries that an id or a key may mean, following the renames that `tidy` made."""
        for _ in range(len(self.renamed) + 1):
            found = [e for e in self.by_id.get(ref[:ID_LENGTH], ()) if e.key.startswith(ref)]
            renames = self.renamed.get(ref[:ID_LENGTH], {}).items()
            later = [new for old, new in renames if old.startswith(ref) or ref.startswith(old)]
            if found or not later:
                return found
            if len(later) > 1:
                return [entry for new in later for entry in self.by_id.get(new[:ID_LENGTH], ())]
            ref = later[0]
        return []

    def stored(self, ref: str) -> Entry | None:
        """What a stored id means. It was stored before any later entry came to share it."""
        found = self.meanings(ref)
        return found[0] if found else None

    def entry(self, ref: str) -> Entry:
        """What a typed id means, or a refusal."""
        found = {e.key: e for e in self.meanings(ref.lower()) if e.key in self.by_key}
        if len(found) > 1:
            choices = "".join(f"\n  {key} [{e.date}]{self._hint(e)}" for key, e in found.items())
            raise Refusal(f"{len(found)} entries have the id {ref}; use a longer one:{choices}")
        if not found:
            raise Refusal(unknown(ref, self.memory.home.name))
        return next(iter(found.values()))

    def _hint(self, entry: Entry) -> str:
        from ..storage.wording import shown

        return "" if self.by_key[entry.key].state == REJECTED else f" {shown(entry.words)[:70]}"

    def find(self, ref: str) -> Lesson:
        return self.by_key[self.entry(ref).key]

    def handle(self, entry: Entry) -> str:
        """The shortest id that means this entry alone."""
        if len(self.by_id.get(entry.id, ())) < 2:
            return entry.id
        return entry.id if len({e.key for e in self.meanings(entry.id)}) < 2 else entry.key


def unknown(ref: str, where: str) -> str:
    if not is_id(ref.lower()):
        return f"{ref[:40]!r} is not an id: that is 7 hex digits, as `append` and `recall` print"
    return f"{where} has no lesson {ref}; `learnings recall` shows the ids"
