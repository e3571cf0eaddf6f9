"""The changes that one call to `review` makes in one home, as they are gathered."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from ..base.errors import Refusal
from ..skills.home import CONSOLIDATED, RAW, Home
from ..storage import decision_file
from ..storage.changes import Changes
from ..storage.decision import MOVE, Decision
from ..storage.editing import as_text
from ..storage.entry import Entry, Tags, render
from ..storage.memory import RAW_CAP
from ..storage.wording import shown_lines
from .forgotten import Forgotten, lines_in
from .lesson import Lessons


class Outcome(Changes):
    def __init__(self, lessons: Lessons, today: date, call: int) -> None:
        super().__init__(lessons.memory)
        self.lessons, self.home = lessons, lessons.memory.home
        self.today, self.call = today, call
        self.growth = 0  # of the number of approved lessons
        self.room = RAW_CAP - self.memory.count(RAW)  # for raw entries that are moved in
        self.erased_texts: list[str] = []  # for a search of git's history
        self._unkept_keys: set[str] = set()
        self._unkept_words: set[str] = set()

    @cached_property
    def held(self) -> set[object]:
        """Each entry and each decision that the home has, so that a move copies none twice."""
        entries = {(entry.identity, entry.role) for entry in self.memory.entries()}
        return {*entries, *self.memory.decisions}

    @cached_property
    def _moves(self) -> dict[object, Decision]:
        moves = (decision for decision in self.lessons.decisions if decision.action == MOVE)
        return {(move.call, move.entries): move for move in moves}

    def half_of(self, move: Decision) -> Decision | None:
        """This home's record of a move, of which each of the two homes has one."""
        return self._moves.get((move.call, move.entries))

    def record(self, action: str, keys: Iterable[str], **fields: Any) -> None:
        """Add a decision about the entries with those keys."""
        decision = Decision(action, tuple(sorted(set(keys))), self.today, self.call, **fields)
        self.decisions.append(decision_file.signed(decision))

    def put_in(self, section: str, text: str, tags: Tags) -> str:
        """Add an approved line, and return the copy for its decision to keep."""
        line = render(self.today, f"{text}{tags}")
        copy = as_text((section,), [line])
        if [entry.body for entry in lines_in(copy)] != [f"{text}{tags}"]:
            raise Refusal("the text would not read back as it was typed; reword its start")
        self.add(CONSOLIDATED, (section,), [line])
        return copy

    def take_out(self, entries: Iterable[Entry]) -> tuple[str, ...]:
        """Remove the approved lines among `entries`, and return copies for a decision to keep."""
        lines = [entry for entry in entries if entry.role == CONSOLIDATED and self.is_ours(entry)]
        self.remove(lines)
        copies = (as_text(entry.place, self.lines_of(entry)) for entry in lines)
        return tuple(dict.fromkeys(map(shown_lines, copies)))

    def drop_copies(self, gone: Forgotten) -> None:
        """Erase the copies that this home's decisions keep of lines that must leave it."""
        self._unkept_keys |= gone.keys
        self._unkept_words |= gone.words
        self.scrub = Forgotten(self._unkept_keys, self._unkept_words).without_lines


def outcomes_for(per_home: Sequence[Lessons], today: date, now: int) -> dict[Home, Outcome]:
    """An empty outcome for each home, or a refusal if some of its decisions cannot be read."""
    for lessons in per_home:
        if damage := lessons.memory.damage:
            raise Refusal(str(damage[0]))
    # A teammate's clock may be ahead, and these decisions must still sort after theirs.
    earlier = (decision for lessons in per_home for decision in lessons.memory.decisions)
    call = max([now, *(decision.call + 1 for decision in earlier)])
    return {lessons.memory.home: Outcome(lessons, today, call) for lessons in per_home}
