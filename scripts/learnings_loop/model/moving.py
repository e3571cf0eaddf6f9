"""Move a lesson to another home, with its entries, decisions and marks, and move it back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from ..base import paths
from ..base.errors import Refusal
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, RAW, REVIEWS
from ..storage import marks
from ..storage.decision import ARRIVED, DAMAGED, MOVE, UNDO, Decision
from ..storage.editing import as_text
from ..storage.entry import Entry, fingerprint, plain
from ..storage.memory import RAW_CAP
from ..storage.moves import path_between
from ..storage.wording import shown, shown_lines
from .forgotten import Forgotten, lines_in
from .lesson import APPROVED, MOVED, SUPERSEDED, UNREVIEWED, Lesson, Lessons
from .outcome import Outcome


def move(source: Outcome, target: Outcome, lesson: Lesson, decided: set[Lesson]) -> str:
    """What to tell the person. What the lesson superseded goes too, or it would come back."""
    if source is target:
        raise Refusal(f"{lesson.id} is in {target.home.name} already")
    said = f"moved {lesson.id} to {target.home.name}, with its history and marks"
    _move_one(source, target, lesson)
    going = [lesson]
    while going:
        for old in _superseded_by(going.pop(), source.lessons):
            if old not in decided:
                decided.add(old)
                going.append(old)
                _move_one(source, target, old)
                said += f"\n  and {old.id}, which it superseded"
    return said


def _superseded_by(lesson: Lesson, lessons: Lessons) -> Iterator[Lesson]:
    links = (entry.tags.link for entry in lesson.entries)
    targets = [link.target for link in links if link and link.kind == marks.SUPERSEDES]
    targets += [mark.keys[1] for mark in lesson.marks if mark.kind == marks.SUPERSEDES]
    for old in map(lessons.of_stored, targets):
        if old and old.state == SUPERSEDED:
            yield old


def _move_one(source: Outcome, target: Outcome, lesson: Lesson) -> None:
    """Copy the lesson's records to `target`, take them out of `source`, and record that in both."""
    had = _keys_there(target, lesson)
    entries = [entry for entry in lesson.entries if entry.role != REVIEWS]
    # An unreviewed lesson is in the archive for want of room, which its new home may have.
    archived = [entry.key for entry in entries if entry.role == ARCHIVE]
    if lesson.state != UNREVIEWED or target.room < len(entries):
        archived = []
    _copy_entries(source, target, entries, dict.fromkeys(archived, RAW))
    _copy_records(source, target, lesson, lesson.decisions)
    source.remove(entries)
    if lesson.state == APPROVED and not any(target.lessons.by_key[key].lines for key in had):
        target.growth += 1
    if lesson.state == APPROVED:
        source.growth -= 1
    source.drop_copies(Forgotten(frozenset(lesson.keys), frozenset()))
    worded = [entry for entry in entries if not entry.is_wordless]
    words = tuple(sorted({fingerprint(entry.words) for entry in worded}))
    shared = {"about": had, "words": words, "archived": tuple(archived)}
    back, onwards = path_between(target.home, source.home), path_between(source.home, target.home)
    target.record(MOVE, lesson.keys, kind=ARRIVED, to=back, **shared)
    source.record(MOVE, lesson.keys, to=onwards, removed=_copies(source, target, entries), **shared)


def _copies(source: Outcome, target: Outcome, entries: list[Entry]) -> tuple[str, ...]:
    """The texts that the old home keeps, if git could discard the new home's and has no others."""
    if paths.root_of(source.home.store) or not paths.root_of(target.home.store):
        return ()
    shared = (entry for entry in entries if entry.role != LOCAL)
    return tuple(as_text(entry.place, source.lines_of(entry)) for entry in shared)


def _keys_there(target: Outcome, lesson: Lesson) -> tuple[str, ...]:
    """The keys of the same words in the target, or a refusal if it has decided otherwise."""
    name = target.home.name
    for entry in lesson.entries:
        if target.lessons.forgotten.has_entry(entry):
            raise Refusal(f"a person erased the words of {lesson.id} from {name} with --forget")
    twins = (target.lessons.by_words.get(plain(entry.words)) for entry in lesson.entries)
    keys: tuple[str, ...] = ()
    for twin in dict.fromkeys(twins):
        if twin and twin.state != MOVED:
            is_reworded = twin.state == APPROVED and plain(twin.words) != plain(lesson.words)
            if twin.verdicts and (twin.state != lesson.state or is_reworded):
                words = f' as "{shown(twin.words)}"' if is_reworded else ""
                raise Refusal(f"{name} has this as {twin.id}, {twin.state}{words}; decide on that")
            keys += twin.keys
    return keys


def move_back(holder: Outcome, origin: Outcome, move: Decision) -> None:
    """Undo a move. What the holder had of the lesson beforehand stays there."""
    found = filter(None, map(holder.lessons.of_stored, move.entries))
    lessons = list(dict.fromkeys(found))
    if not lessons and holder.half_of(move):
        raise Refusal(f"the lesson is no longer in {holder.home.name}; undo that first")
    if move.removed and not holder.half_of(move):  # git has discarded the other half
        _restore(origin, move.removed)
        lessons = []
    staying = set(move.about)
    for lesson in lessons:
        entries = [
            entry
            for entry in lesson.entries
            if entry.role != REVIEWS and (entry.key in move.entries or entry.key not in staying)
        ]
        # Both homes still have the decisions from before the move.
        later = [made for made in lesson.decisions if not staying or made.call > move.call]
        _copy_entries(holder, origin, entries, dict.fromkeys(move.archived, ARCHIVE))
        _copy_records(holder, origin, lesson, later)
        holder.remove(entry for entry in entries if entry.key not in staying)
        holder.drop_copies(Forgotten(frozenset(lesson.keys) - staying, frozenset()))
    for outcome in (holder, origin):
        if half := outcome.half_of(move):
            outcome.record(UNDO, move.entries, kind=MOVE, replaces=(half.id,))


def _restore(origin: Outcome, copies: Iterable[str]) -> None:
    """Put back the entries and the approved line of which a move kept copies."""
    for copy in copies:
        [entry] = lines_in(copy)
        role = CONSOLIDATED if entry.tags.since else RAW
        origin.add(role, entry.place, copy.split("\n")[entry.line - 1 :])


def _copy_entries(
    source: Outcome, target: Outcome, entries: list[Entry], new_roles: dict[str, str]
) -> None:
    """Add to `target` the entries that it lacks. `new_roles` changes some raw ones' file."""
    for entry in entries:
        role = new_roles.get(entry.key, entry.role) if entry.role in (RAW, ARCHIVE) else entry.role
        if (entry.identity, role) in target.held:
            continue
        target.held.add((entry.identity, role))
        lines = source.lines_of(entry)
        text = "\n".join([*entry.place, *lines])
        if shown_lines(text) != text:
            raise Refusal(
                f"{entry.file}:{entry.line}: this holds a secret or hidden text, which a move "
                "would copy; run `learnings tidy` first"
            )
        if role == RAW:
            if target.room < 1:
                name = target.home.name
                raise Refusal(f"{name} is at its cap of {RAW_CAP}; archive there first")
            target.room -= 1
        target.add(role, entry.place, lines)


def _copy_records(
    source: Outcome, target: Outcome, lesson: Lesson, decisions: Collection[Decision]
) -> None:
    """Add to `target` the decisions and marks that it lacks. The source's copies mean nothing."""
    for decision in decisions:
        is_about_place = decision.action == MOVE or decision.kind == MOVE
        if not is_about_place and decision not in target.held and decision.action != DAMAGED:
            target.held.add(decision)
            added, *removed = map(shown_lines, (decision.added, *decision.removed))
            target.decisions.append(decision._replace(added=added, removed=tuple(removed)))
    for mark in lesson.marks:
        if mark not in target.memory.marks:
            named = map(source.lessons.ids.stored, mark.keys)
            target.mark(mark, local=any(entry and entry.role == LOCAL for entry in named))
