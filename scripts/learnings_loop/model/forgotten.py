"""The one answer to "was this forgotten?", for stored entries and for new text alike."""

from __future__ import annotations

from collections.abc import Sequence, Set
from pathlib import Path

from ..base.records import NamedTuple
from ..skills.home import ARCHIVE, LOCAL, RAW, REVIEWS
from ..storage.decision import APPROVE, FORGET, Decision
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
    if not erasures:
        return erased
    keys = set(erased.keys)
    line_words: set[str] = set()
    for approval in (decision for decision in decisions if decision.action == APPROVE):
        if not erased.keys.isdisjoint(approval.entries + approval.about):
            line_words.update(fingerprint(line.text) for line in lines_in(approval.added))
            if approval.is_question:  # it quotes both sides, however it was edited since
                keys.add(approval.lesson)
    # An approval may have joined it to another lesson, under that lesson's words. Those stay.
    for entry in entries if line_words else ():
        if entry.role in (RAW, ARCHIVE, LOCAL) and not erased.has_entry(entry):
            line_words.discard(fingerprint(entry.text))
    return Forgotten(frozenset(keys), erased.words | line_words)


def lines_in(text: str) -> list[Entry]:
    """The approved lines in a text that a decision keeps."""
    return parse(Path(REVIEWS), text, REVIEWS).entries
