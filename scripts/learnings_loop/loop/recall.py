"""What an agent is told of a home's lessons: by `recall` when it asks, and by the hook unasked."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..base import paths
from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..base.text import count, quoted
from ..model.lesson import Lesson, Lessons
from ..model.resolve import resolve
from ..skills.home import PERSONAL, PROJECT, SKILL, Home
from ..storage.memory import read
from . import selection
from .recall_lines import compact_line, footer, full_line, warnings
from .selection import Item, Selection, best_first, newest_first, opponents, with_opponents

# With no --budget, in characters. Unreviewed lessons get what is left of BUDGET, or their least.
APPROVED_BUDGET, BUDGET, LEAST_FOR_UNREVIEWED = 24_000, 8_000, 1_600
# Claude Code takes 10,000 characters. Codex takes 2,500 tokens, which it counts as four bytes each.
HOOK_BYTES = 9_800
_LEAST_SHARE = 1_500  # of those, what the project's lessons leave for each other home
_GAP = "\n\n"  # between two homes
# When not all fit, the newest lessons keep one part in five, or they could never earn a mark.
_PARTS = 5
_RELEVANT = 0.04  # the least score against a query


class Recalled(NamedTuple):
    items: list[Item]
    lines: list[str]  # one for each item, then what was left out, any warning, and the footer
    left_out: int
    notice: str  # how to find those left out; it is among the lines, if the budget allows


def is_off() -> bool:
    """Tell whether this run is to get no lessons, so that it can be compared with one that does."""
    return os.environ.get("LEARNINGS_OFF", "") not in ("", "0")


def recall(
    every: Sequence[Lessons],
    query: str = "",
    budget: int | None = None,
    *,
    approved_only: bool = False,
    command: str = "learnings",
    path: str = "PATH",
) -> Recalled:
    """The best lessons, or those closest to `query`. All the lines together fit a given `budget`.

    `command` runs the toolkit and `path` names these homes, in the commands that are suggested.
    """
    named, words = _split_query(every, query)
    found = best_first(item for lessons in every for item in selection.visible(lessons))
    if query:
        ranked = with_opponents([*named, *_matching(found, words)])
    else:
        ranked = with_opponents(item for item in found if not item.lesson.is_archived)
    if approved_only:
        ranked = [item for item in ranked if item.is_approved]
    closing = _closing(every, command, budget, has_lessons=bool(ranked))
    line = partial(full_line, names_home=len(every) > 1, gives_reasons=not approved_only)

    def choose(other_lines: list[str]) -> Selection:
        chosen = Selection(line, selection.characters)
        if budget is None:
            chosen.take(named, sys.maxsize)  # what is asked for by its id comes at any length
            _fill_by_default(chosen, ranked, BUDGET - _size(other_lines), is_query=bool(query))
        else:
            _fill_budget(chosen, ranked, budget - _size(other_lines), is_query=bool(query))
        return chosen

    chosen = choose(closing)
    if all(item in chosen for item in ranked):
        return Recalled(ranked, chosen.lines(ranked) + closing, 0, "")

    search = f" Find one by its words or id: {command} recall {quoted(path)} WORDS"
    chosen = choose([f"{len(ranked)} left out.{search}", *closing])
    if not chosen.used:  # a tiny budget is better spent on a lesson than on the command
        chosen = choose([f"{len(ranked)} left out.", *closing])
    served = [item for item in ranked if item in chosen]
    left_out = len(ranked) - len(served)
    notice = f"{left_out} left out."
    spare = sys.maxsize if budget is None else budget - chosen.used - _size(closing)
    fitting = [text for text in (notice + search, notice) if len(text) < spare]
    return Recalled(served, chosen.lines(served) + fitting[:1] + closing, left_out, notice + search)


def _closing(
    every: Sequence[Lessons], command: str, budget: int | None, *, has_lessons: bool
) -> list[str]:
    """The warnings and the footer, as far as they leave half of a given budget for lessons."""
    room = sys.maxsize if budget is None else budget // 2
    lines = warnings(every)
    teaching = footer(command, every[0].memory.home if len(every) == 1 else None)
    if has_lessons and _size(lines + teaching) <= room:
        return lines + teaching
    return lines if _size(lines) <= room else []


def _split_query(every: Sequence[Lessons], query: str) -> tuple[list[Item], str]:
    """The visible lessons that the query names by id, and the rest of its words."""
    named, words = [], []
    for word in query.split():
        meant = []
        for lessons in every:
            with suppress(Refusal):
                meant.append(Item(lessons, lessons.find(word)))
        named += [item for item in meant if item.lesson.is_visible]
        if not meant:
            words.append(word)
    return named, " ".join(words)


def _matching(items: list[Item], words: str) -> list[Item]:
    """The items that have something to do with `words`, the closest first. Ties keep order."""
    if not words:
        return []
    from ..matching.similarity import rank

    scored = rank(words, [item.lesson.words for item in items])
    scored.sort(key=lambda pair: (-pair[0], pair[1]))
    return [items[position] for score, position in scored if score >= _RELEVANT]


def _fill_by_default(chosen: Selection, ranked: list[Item], room: int, *, is_query: bool) -> None:
    approved = [item for item in ranked if item.is_approved]
    unreviewed = [item for item in ranked if not item.is_approved]
    if not is_query:
        chosen.take(newest_first(approved), APPROVED_BUDGET // _PARTS)
    chosen.take(approved, APPROVED_BUDGET)
    least = chosen.used + LEAST_FOR_UNREVIEWED
    if not is_query:
        chosen.take(_most_pressing(unreviewed), least)
    chosen.take(unreviewed, max(room, least))


def _fill_budget(chosen: Selection, ranked: list[Item], room: int, *, is_query: bool) -> None:
    if not is_query:
        share = room // _PARTS
        chosen.take(_most_pressing([item for item in ranked if not item.is_approved]), share)
        chosen.take(newest_first(item for item in ranked if item.is_approved), chosen.used + share)
        chosen.take([item for item in ranked if item.is_approved], room)
    chosen.take(ranked, room)


def _most_pressing(unreviewed: list[Item]) -> list[Item]:
    """Those that dispute an approved lesson, and then the newest."""
    disputing = [item for item in unreviewed if any(side.is_approved for side in opponents(item))]
    return newest_first(disputing) + newest_first(unreviewed)


def _size(lines: Sequence[str]) -> int:
    return sum(map(selection.characters, lines))


def for_hook(home: Home, command: str, room_bytes: int = HOOK_BYTES) -> str:
    """The text to add to a run: approved lessons alone, in at most `room_bytes` of UTF-8.

    It is empty if there is nothing to say, or no room to say even how to get the lessons.
    """
    return "" if is_off() else _hook_text(resolve(read(home)), command, room_bytes)


def joined_for_hook(texts: dict[Home, str], command: str) -> str:
    """Several homes' texts as one, with fewer lessons where together they pass HOOK_BYTES."""
    return _GAP.join(text for text in _shared(texts, command).values() if text)


def _shared(texts: dict[Home, str], command: str) -> dict[Home, str]:
    """Each text, written again if it is longer than its share of the room.

    The project has the first claim. The others share the rest evenly, and the shortest go
    first, so that what they leave passes to the longer ones.
    """

    def size(text: str) -> int:
        return len((text + _GAP).encode(errors="replace"))

    room, fitted = HOOK_BYTES + len(_GAP), dict(texts)
    waiting = sorted(texts, key=lambda home: (home.kind != PROJECT, size(texts[home])))
    while waiting:
        share = room // len(waiting)
        home = waiting.pop(0)
        if home.kind == PROJECT:
            kept_back = sum(min(size(texts[other]), _LEAST_SHARE) for other in waiting)
            share = max(share, room - kept_back)
        if size(texts[home]) > share:
            fitted[home] = _hook_text(resolve(read(home)), command, share - len(_GAP))
        room -= size(fitted[home])
    return fitted


def left_out_of_hook(lessons: Lessons, command: str = "learnings") -> list[Lesson]:
    """The approved lessons that the hook has no room for.

    A skill is counted alone. The project and `personal` arrive together, and share the room.
    """
    home = lessons.memory.home
    approved = [item.lesson for item in selection.visible(lessons) if item.is_approved]
    words = _bytes([lesson.words for lesson in approved])
    if not approved or (home.kind == SKILL and words + 40 * len(approved) < HOOK_BYTES // 2):
        return []  # as for most skills, and known without the redactor
    texts = {home: _hook_text(lessons, command, HOOK_BYTES)}
    if home.kind == PROJECT or (home.kind == PERSONAL and paths.root_of(Path.cwd())):
        other = Home.personal() if home.kind == PROJECT else Home.project(Path.cwd())
        texts[other] = _hook_text(resolve(read(other)), command, HOOK_BYTES)
    fitted = _shared({key: text for key, text in texts.items() if text}, command)
    given = {line.partition(" ")[0] for line in fitted.get(home, "").split("\n")}
    return [lesson for lesson in approved if lesson.id not in given]


def characters(lessons: Lessons) -> tuple[int, int]:
    """How many characters a home adds to a run: by a plain `recall`, and by the hook."""
    printed = recall([lessons], path=lessons.memory.home.argument).lines
    return _size(printed), len(_hook_text(lessons, "learnings", HOOK_BYTES))


def _hook_text(lessons: Lessons, command: str, room: int) -> str:
    home = lessons.memory.home
    current = [item for item in selection.visible(lessons) if not item.lesson.is_archived]
    approved = best_first(item for item in current if item.is_approved)
    waiting = len(current) - len(approved)
    problems = warnings([lessons])
    if not current and not problems:
        return ""

    subject = {
        SKILL: f"the {home.name} skill",
        PROJECT: "this project",
        PERSONAL: "all of this user's projects",
    }[home.kind]
    read_all = f"{command} recall {quoted(home.argument)}"
    opening, closing = list(problems), []
    if approved:
        opening.append(f"Lessons that a person approved for {subject}:")
    elif not problems:
        opening.append(f"There is no approved lesson yet for {subject}.")
    if waiting:
        closing.append(f"{count(waiting, 'unreviewed lesson')}; read with: {read_all}")
    teaching = footer(command, home)
    if current and _bytes(teaching) <= room // 2:  # a small room is for lessons
        closing += teaching

    chosen = _fill_hook(approved, room - _bytes(opening + closing))
    if any(item not in chosen for item in approved):
        needed = _size([full_line(item) for item in approved])
        flags = "--approved" if needed <= APPROVED_BUDGET else f"--approved --budget {2 * needed}"
        rest = f" left out here. Before you start, run: {read_all} {flags}"
        longest = count(len(approved), "approved lesson") + rest
        chosen = _fill_hook(approved, room - _bytes([longest, *opening, *closing]))
        missing = sum(item not in chosen for item in approved)
        opening.insert(0, count(missing, "approved lesson") + rest)
    lines = opening + chosen.lines(approved) + closing
    while _bytes(lines) > room and lines:  # no lesson fits, and the first lines matter most
        lines.pop()
    return "\n".join(lines)


def _fill_hook(approved: list[Item], room: int) -> Selection:
    chosen = Selection(compact_line, selection.utf8_bytes)
    newest = newest_first(approved)
    chosen.take(newest[:1], room // 2)  # it alone may be longer than the share of the newest
    chosen.take(newest, room // _PARTS)
    chosen.take(approved, room)
    return chosen


def _bytes(lines: Sequence[str]) -> int:
    return sum(map(selection.utf8_bytes, lines))
