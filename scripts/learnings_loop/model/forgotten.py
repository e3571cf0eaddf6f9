"""The one answer to "was this forgotten?", for stored entries and for new text alike."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..base.records import NamedTuple
from ..skills.home import ARCHIVE, LOCAL, RAW, REVIEWS
from ..storage.decision import APPROVE, FORGET, Decision
from ..storage.entry import Entry, fingerprint, fingerprints
from ..storage.lesson_file import parse


class Forgotten(NamedTuple):
    keys: frozenset[str]
    words: frozenset[str]  # fingerprints, which hold on any day

    def has_words(self, text: str) -> bool:
        return bool(self.words) and not self.words.isdisjoint(fingerprints(text))

    def has_entry(self, entry: Entry) -> bool:
        return not self.keys.isdisjoint(entry.keys) or self.has_words(entry.text)

    def without_lines(self, text: str) -> str:
        """A text that a decision keeps, or nothing if it is a forgotten line."""
        return "" if any(map(self.has_entry, lines_in(text))) else text


def find_forgotten(decisions: Sequence[Decision], entries: Sequence[Entry]) -> Forgotten:
    """What the decisions erase, and each line that an approval made of it, on any branch."""
    erasures = [decision for decision in decisions if decision.action == FORGET]
    named = Forgotten(
        frozenset(key for erasure in erasures for key in erasure.entries),
        frozenset(words for erasure in erasures for words in erasure.words),
    )
    if not erasures:
        return named
    approvals = [
        decision
        for decision in decisions
        if decision.action == APPROVE
        if not named.keys.isdisjoint(decision.entries + decision.about)
    ]
    questions = {approval.lesson for approval in approvals if approval.is_question}
    made = {fingerprint(line.text) for approval in approvals for line in lines_in(approval.added)}
    # An approval may have joined it to another lesson, under that lesson's words. Those stay.
    sightings = (entry for entry in entries if entry.role in (RAW, ARCHIVE, LOCAL))
    made -= {fingerprint(entry.text) for entry in sightings if made and not named.has_entry(entry)}
    return Forgotten(named.keys | questions, named.words | made)


def lines_in(text: str) -> list[Entry]:
    """The approved lines in a text that a decision keeps."""
    return parse(Path(REVIEWS), text, REVIEWS).entries
