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
        self._older_approvals: dict[str, Decision] = {}  # by the id of the line that each wrote
        for decision in decisions:
            if decision.action == RENAME and decision.entries:
                old = decision.entries[0]
                self._renames.setdefault(old[:ID_LENGTH], []).append((old, decision.lesson))
            elif decision.action == APPROVE and _has_line_id(decision):
                self._older_approvals[decision.lesson[:ID_LENGTH]] = decision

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
        """The entries that a person or an agent may mean by `ref`, in a command, mark or link.

        Those are its `meanings`, and one more. Older approvals gave a line an id of its own. Once
        an undo has taken that line away, its id means the entry that it was made from.
        """
        found, approval = self.meanings(ref), self._older_approvals.get(ref[:ID_LENGTH])
        if found or not approval:
            return found
        behind = [entry for key in approval.entries for entry in self.meanings(key)]
        return sorted(behind, key=lambda entry: entry.text not in approval.added)[:1]

    def likeliest(self, ref: str) -> Entry | None:
        """The entry that a mark or a link most likely means by `ref`, if it is still here."""
        return next(iter(self.mentioned(ref)), None)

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
        yield from self._older_approvals


def _has_line_id(approval: Decision) -> bool:
    """Tell whether its line had an id of its own, and not that of an entry behind it."""
    others = (key for key in approval.entries if key != approval.lesson)
    return not any(key.startswith(approval.lesson) for key in others)


def _agree(first: str, second: str) -> bool:
    """Tell whether two keys are the same, or one is the other's id."""
    return first.startswith(second) or second.startswith(first)
