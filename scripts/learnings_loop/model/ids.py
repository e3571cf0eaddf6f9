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
        behind_line: dict[str, str] = {}
        for decision in decisions:
            if decision.action == RENAME and decision.entries:
                self._rename(decision.entries[0], decision.lesson)
            elif decision.action == APPROVE:
                others = [key for key in decision.entries if key != decision.lesson]
                if others and not any(key.startswith(decision.lesson) for key in others):
                    behind_line[decision.lesson] = others[0]
        # A line with no tag has an id of its own. Once it is gone, that means an entry behind it.
        for line, key in behind_line.items():
            if not self.meanings(line):
                self._rename(line, key)

    def _rename(self, old: str, new: str) -> None:
        self._renames.setdefault(old[:ID_LENGTH], []).append((old, new))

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

    def stored(self, ref: str, day: date = date.max) -> Entry | None:
        """The entry that `ref` meant when it was stored on `day`, if it is still here."""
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

    def former_keys(self) -> Iterator[str]:
        """The keys that a rename replaced."""
        return (old for renames in self._renames.values() for old, _ in renames)


def _agree(first: str, second: str) -> bool:
    """Tell whether two keys are the same, or one is the other's id."""
    return first.startswith(second) or second.startswith(first)
