"""Which entries are one lesson, and which verdicts stand on it.

Entries are one lesson when they have identical text, when a line's tag has the other's id, or
when a standing verdict names them as one lesson. Marks, links and similar wording are
evidence, and join nothing. Nothing here depends on the order of lines, or of merges.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from ..base.records import NamedTuple
from ..base.text import visible
from ..storage.decision import ARRIVED, MOVE, REJECT, RENAME, VERDICTS, Decision
from ..storage.entry import Entry, plain, wording_hash
from .ids import Ids


class Group(NamedTuple):
    """All the records of one lesson. Each list is oldest first."""

    entries: list[Entry]
    decisions: list[Decision]  # all that name one of the entries, undone ones too
    standing: list[Decision]  # the verdicts that nothing has undone or replaced
    judged: set[str]  # the keys that some verdict names, unless it was undone


class Sets:
    """Disjoint sets of keys."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def root(self, key: str) -> str:
        """The key that stands for the whole set."""
        while (parent := self._parents.get(key, key)) != key:
            grandparent = self._parents.get(parent, parent)
            self._parents[key] = grandparent
            key = grandparent
        return key

    def join(self, keys: Iterable[str]) -> None:
        roots = {self.root(key) for key in keys}
        self._parents.update(dict.fromkeys(roots, min(roots, default="")))


def group(
    entries: Sequence[Entry], decisions: Sequence[Decision], undone: set[str], ids: Ids
) -> list[Group]:
    """One group for each lesson, oldest first. `undone` has the ids of the undone decisions."""
    sets = Sets()
    _join_identical_texts(sets, entries)
    _join_by_id(sets, entries, decisions, ids)
    named = {decision.id: _named_keys(decision, ids) for decision in decisions}
    verdicts = [
        decision
        for decision in decisions
        if decision.action in VERDICTS and decision.id not in undone
    ]
    judged = {key for verdict in verdicts for key in named[verdict.id]}
    unjudged = [entry for entry in entries if entry.key not in judged]
    edited = _whose_entries_changed(verdicts, decisions, entries)
    for verdict, same in _in_the_same_words(edited, unjudged):
        named[verdict.id].update(entry.key for entry in same)
        judged.update(entry.key for entry in same if (entry.date or date.min) <= verdict.date)
    standing = _standing(verdicts, named, sets)
    for verdict, keys in standing:
        # To turn several lessons down is not to call them the same. That names no `lesson`.
        if verdict.action != REJECT or verdict.lesson:
            sets.join(keys)

    groups: dict[str, Group] = {}
    for entry in entries:
        root = sets.root(entry.key)
        if root not in groups:
            groups[root] = Group([], [], [], set())
        groups[root].entries.append(entry)
    for decision in decisions:
        for root in {sets.root(key) for key in named[decision.id]}:
            groups[root].decisions.append(decision)
    for verdict, keys in standing:
        for root in {sets.root(key) for key in keys}:
            groups[root].standing.append(verdict)
    for key in judged:
        groups[sets.root(key)].judged.add(key)
    return list(groups.values())


def _named_keys(decision: Decision, ids: Ids) -> set[str]:
    refs = filter(None, (*decision.entries, decision.lesson))
    return set(ids.stored_keys(refs, decision.date))


def _whose_entries_changed(
    verdicts: Sequence[Decision], decisions: Sequence[Decision], entries: Sequence[Entry]
) -> list[Decision]:
    """The rejections and retirements of which an entry is gone, though no move took it away.

    An edit of its date, or of a heading that gives the date, has given it another key.
    """
    here = {entry.key for entry in entries}
    moved_at = {
        key: move.call
        for move in decisions
        if MOVE in (move.action, move.kind) and move.kind != ARRIVED
        for key in move.entries
    }
    return [
        verdict
        for verdict in verdicts
        if verdict.words
        if any(key not in here and moved_at.get(key, 0) < verdict.call for key in verdict.entries)
    ]


def _in_the_same_words(
    verdicts: Sequence[Decision], entries: Sequence[Entry]
) -> Iterator[tuple[Decision, list[Entry]]]:
    """Each of the verdicts, with the entries that say what it turned down."""
    if not verdicts:
        return
    by_hash: dict[str, list[Entry]] = {}
    for entry in entries:
        texts = {entry.words} if entry.is_reversed else {entry.words, entry.text}
        for text in texts:
            by_hash.setdefault(wording_hash(text), []).append(entry)
    for verdict in verdicts:
        yield verdict, [entry for words in verdict.words for entry in by_hash.get(words, ())]


def _standing(
    verdicts: Sequence[Decision], named: dict[str, set[str]], sets: Sets
) -> list[tuple[Decision, list[str]]]:
    """Each verdict that stands, with the keys on which it does.

    A verdict stands until another names it as replaced. That holds text by text: of two lessons
    that were rejected together, one can be approved later, and the other stays rejected.
    """
    replaced: dict[str, set[str]] = {}  # for each text, the ids of the verdicts replaced on it
    for verdict in verdicts:
        for key in named[verdict.id]:
            replaced.setdefault(sets.root(key), set()).update(verdict.replaces)
    standing = []
    for verdict in verdicts:
        roots = (sets.root(key) for key in named[verdict.id])
        if keys := [root for root in roots if verdict.id not in replaced.get(root, ())]:
            standing.append((verdict, keys))
    return standing


def _join_identical_texts(sets: Sets, entries: Sequence[Entry]) -> None:
    """Join the entries that have the same words, on whichever days."""
    by_text: dict[str, list[Entry]] = {}
    for entry in entries:
        if not entry.is_wordless:
            by_text.setdefault(plain(visible(entry.words)), []).append(entry)
    # A heading that a person adds above an entry does not part it from its other sightings.
    # It does if it reverses the text, or if the text lies under two, as Staging and Production.
    under_headings: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.heading and not entry.is_wordless and not entry.is_reversed:
            under_headings.setdefault(plain(visible(entry.text)), []).append(entry)
    for text, found in under_headings.items():
        if len({entry.heading for entry in found}) == 1:
            by_text.setdefault(text, []).extend(found)
    for found in by_text.values():
        if len(found) > 1:
            sets.join(entry.key for entry in found)


def _join_by_id(
    sets: Sets, entries: Sequence[Entry], decisions: Sequence[Decision], ids: Ids
) -> None:
    """Join each bare confirmation, tagged line and renamed entry to the one that it names."""
    for entry in entries:
        if entry.tags.link and entry.is_wordless:
            if confirmed := ids.likeliest(entry.tags.link.target):
                sets.join((entry.key, confirmed.key))
        elif entry.is_tagged_line:  # it joins the oldest other entry with that id
            others = (other for other in ids.meanings(entry.key) if other.key != entry.key)
            sets.join((entry.key, next(others, entry).key))
    for decision in decisions:
        if decision.action == RENAME:  # a merge may have brought the old spelling back
            sets.join(_named_keys(decision, ids))
