"""The one answer to "was this forgotten?", for stored entries and for new text alike."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from pathlib import Path

from ..base.records import NamedTuple
from ..skills.home import ARCHIVE, LOCAL, RAW, REVIEWS
from ..storage.decision import APPROVE, FORGET, Decision, in_force
from ..storage.entry import Entry, fingerprint, fingerprints
from ..storage.lesson_file import parse


class Forgotten(NamedTuple):
    keys: Set[str]
    words: Set[str]  # fingerprints, which hold on any day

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
    erased = Forgotten(
        frozenset(key for erasure in erasures for key in erasure.entries),
        frozenset(words for erasure in erasures for words in erasure.words),
    )
    approvals = [
        decision
        for decision in decisions
        if decision.action == APPROVE
        and not erased.keys.isdisjoint(decision.entries + decision.about)
    ]
    if not approvals:
        return erased
    # A question quotes both of its sides, however it was edited since.
    questions = {approval.lesson for approval in approvals if approval.is_question}
    # An approval may have joined it to another lesson, under words that are still that lesson's.
    sightings = [entry for entry in entries if entry.role in (RAW, ARCHIVE, LOCAL)]
    staying = {fingerprint(entry.text) for entry in sightings if not erased.has_entry(entry)}
    staying |= _words_approved(other for other in in_force(decisions) if other not in approvals)
    return Forgotten(erased.keys | questions, erased.words | (_words_approved(approvals) - staying))


def _words_approved(decisions: Iterable[Decision]) -> set[str]:
    """The fingerprints of the lines that these decisions wrote."""
    copies = (decision.added for decision in decisions if decision.added)
    return {fingerprint(line.text) for copy in copies for line in lines_in(copy)}


def lines_in(text: str) -> list[Entry]:
    """The approved lines in a text that a decision keeps."""
    return parse(Path(REVIEWS), text, REVIEWS).entries
