"""Which entries an id or a key means. Every one that was ever shown or stored still resolves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from ..storage.decision import APPROVE, RENAME, Decision
from ..storage.entry import ID_LENGTH, Entry


class Ids:
    def __init__(self, entries: Sequence[Entry], decisions: Iterable[Decision]) -> None:
        """`entries` are oldest first. `decisions` include the undone ones."""
        self._entries: dict[str, list[Entry]] = {}  # by the id of any of their keys
        for entry in entries:
            for short in {key[:ID_LENGTH] for key in entry.keys}:
                self._entries.setdefault(short, []).append(entry)
        self._renames: dict[str, list[tuple[str, str]]] = {}  # by the old id: old key, new key
        self._approvals: dict[str, Decision] = {}  # by the id of the line that each wrote
        for decision in decisions:
            if decision.action == RENAME and decision.entries:
                old = decision.entries[0]
                self._renames.setdefault(old[:ID_LENGTH], []).append((old, decision.lesson))
            elif decision.action == APPROVE and decision.lesson:
                self._approvals[decision.lesson[:ID_LENGTH]] = decision

    def meanings(self, ref: str, passed: tuple[str, ...] = ()) -> list[Entry]:
        """Every entry that `ref` may mean, the likeliest first. Two entries may share an id.

        `passed` are the renames that led here, so that a ring of them ends.
        """
        candidates = self._entries.get(ref[:ID_LENGTH], [])
        found = [entry for entry in candidates if entry.key.startswith(ref)]
        if not found:
            found = [entry for entry in candidates if any(_agree(ref, key) for key in entry.keys)]
        for old, new in self._renames.get(ref[:ID_LENGTH], ()):
            if _agree(ref, old) and new not in passed:
                found = found + self.meanings(new, (*passed, new))
        return found

    def mentioned(self, ref: str) -> list[Entry]:
        """The `meanings` of an id in a command, a mark or a link.

        A line with no tag has an id of its own. Once an undo has taken the line away, that id
        means the entry that it was made from.
        """
        found, approval = self.meanings(ref), self._approvals.get(ref[:ID_LENGTH])
        if found or not approval:
            return found
        if sum(key.startswith(approval.lesson) for key in approval.entries) > 1:
            return []  # the line had its lesson's id, so the whole lesson has left
        behind = [entry for key in approval.entries for entry in self.meanings(key)]
        return sorted(behind, key=lambda entry: entry.text not in approval.added)[:1]

    def stored(self, ref: str, day: date = date.max) -> Entry | None:
        """The entry that `ref` meant when a decision stored it on `day`, if it is still here."""
        for entry in self.meanings(ref):
            # A bare id cannot mean an entry that came to share it later. Time zones allow a day.
            is_later = entry.date is not None and (entry.date - day).days > 1
            if not is_later or len(ref) > ID_LENGTH or entry.key == ref:
                return entry
        return None

    def stored_keys(self, refs: Iterable[str], day: date = date.max) -> Iterator[str]:
        """Today's key for each of `refs` whose entry is still here."""
        for ref in refs:
            if entry := self.stored(ref, day):
                yield entry.key

    def former_ids(self) -> Iterator[str]:
        """The ids that may belong to no entry any more: renamed ones, and those of lines."""
        yield from self._renames
        yield from self._approvals


def _agree(first: str, second: str) -> bool:
    """Tell whether two keys are the same, or one is the other's id."""
    return first.startswith(second) or second.startswith(first)
