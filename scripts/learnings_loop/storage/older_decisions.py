"""Translate the decisions of earlier releases as they are read. Their lines are never rewritten."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..skills.home import CONSOLIDATED
from .decision import APPROVE, DISMISS, FORGET, RENAME, RETIRE, VERDICTS, Decision
from .editing import as_text
from .entry import CONFIRMS, ID_LENGTH, Entry, fingerprints, plain, render, short_hash

QUESTION = "question"  # the action with which version 1 kept a conflict under Open Questions


def translated(
    first_version: list[Decision], second_version: list[Decision], entries: Sequence[Entry]
) -> list[Decision]:
    """All those decisions as this release would have written them."""
    renames = {
        decision.entries[0][:ID_LENGTH]: decision.lesson[:ID_LENGTH]
        for decision in (*first_version, *second_version)
        if decision.action == RENAME and decision.entries
    }
    old = _with_rewordings_joined(_with_ids(first_version))
    decisions = _with_replaces(old, entries, renames) + second_version
    lines = {
        key[:ID_LENGTH]: entry
        for entry in entries
        if entry.role == CONSOLIDATED
        for key in entry.keys
    }
    for position, decision in enumerate(decisions):
        # Only version 1 gave an approval a kind. It kept no copy of the line that it wrote.
        if decision.action == APPROVE and decision.kind and not decision.added:
            if line := lines.get(decision.lesson) or lines.get(_latest(decision.lesson, renames)):
                added = as_text(line.place, [render(line.date or decision.date, line.body)])
                decisions[position] = decision._replace(added=added)
        elif decision.action == FORGET and decision.about:
            decisions[position] = _with_words(decision, entries)
    return decisions


def _latest(old_id: str, renames: dict[str, str]) -> str:
    """The id after every rename."""
    for _ in renames:
        if old_id not in renames:
            break
        old_id = renames[old_id]
    return old_id


def _with_ids(decisions: list[Decision]) -> list[Decision]:
    """Version 1's decisions with the ids by which later ones name them, and today's actions."""
    repeats: Counter[str] = Counter()
    named = []
    for decision in decisions:
        name = short_hash(str(decision.date), decision.action, *decision.entries)
        repeats[name] += 1
        decision = decision._replace(id=f"{name}.{repeats[name]}")
        if decision.action == QUESTION:
            sides = decision.entries
            decision = decision._replace(action=APPROVE, entries=(decision.lesson,), about=sides)
        elif decision.action == DISMISS and decision.kind == "conflict":
            decision = decision._replace(answers=decision.entries)
        named.append(decision)
    return named


def _with_rewordings_joined(decisions: list[Decision]) -> list[Decision]:
    """Version 1 wrote one rewording as a retirement of the old line, and then an approval."""
    joined: list[Decision] = []
    for decision in decisions:
        while joined and decision.action == APPROVE:
            last = joined[-1]
            is_of_line_alone = last.action == RETIRE and last.entries == (last.lesson,)
            if not is_of_line_alone or last.lesson not in decision.entries:
                break
            decision = decision._replace(removed=joined.pop().removed + decision.removed)
        joined.append(decision)
    return joined


def _with_replaces(
    decisions: list[Decision], entries: Sequence[Entry], renames: dict[str, str]
) -> list[Decision]:
    """In version 1, a verdict replaced every earlier one on the same words."""
    if not decisions:
        return []
    words = {key[:ID_LENGTH]: plain(entry.text) for entry in entries for key in entry.keys}
    approved_as: dict[str, tuple[str, ...]] = {}  # a line's id -> the entries behind it
    verdicts_on: dict[str, list[str]] = {}
    result = []
    for decision in sorted(decisions, key=lambda decision: decision.call):
        if decision.action in VERDICTS:
            # It may name a line alone, and not the entries and earlier lines behind that.
            behind = (approved_as.get(_latest(ref, renames), ()) for ref in decision.entries)
            decision = decision._replace(
                entries=tuple(sorted(set(decision.entries).union(*behind)))
            )
            if decision.action == APPROVE:
                approved_as[_latest(decision.lesson, renames)] = decision.entries
            ids = [_latest(ref, renames) for ref in (*decision.entries, decision.lesson) if ref]
            replaced = set()
            for subject in {words.get(entry_id, entry_id) for entry_id in ids}:
                replaced.update(verdicts_on.setdefault(subject, []))
                verdicts_on[subject].append(decision.id)
            decision = decision._replace(replaces=tuple(sorted(replaced)))
        result.append(decision)
    return result


def _with_words(forget: Decision, entries: Sequence[Entry]) -> Decision:
    """Release 0.2.0 let forgotten words be saved anew. Those are a lesson, and stay one."""
    erased_ids = {key[:ID_LENGTH] for key in forget.entries}
    words = set(forget.about)
    for entry in entries:
        link = entry.tags.link
        is_copy = link and link.kind == CONFIRMS and link.target[:ID_LENGTH] in erased_ids
        if not is_copy and set(forget.entries).isdisjoint(entry.keys):
            words.difference_update(fingerprints(entry.text))
    return forget._replace(about=(), words=tuple(sorted(words)))
