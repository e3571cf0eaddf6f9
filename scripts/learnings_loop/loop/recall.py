"""What `recall` prints: the best lessons or the closest to a query, within a budget."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..base.text import quoted
from ..model.lesson import Lessons
from .recall_lines import footer, full_opening, warnings
from .selection import (
    PARTS,
    Item,
    Selection,
    characters,
    newest_first,
    opponents,
    visible,
    with_opponents,
)

# With no --budget, in characters. Unreviewed lessons get what is left of BUDGET, or their least.
APPROVED_BUDGET, BUDGET, LEAST_FOR_UNREVIEWED = 24_000, 8_000, 1_600
_RELEVANT = 0.04  # the least score against a query


class Recalled(NamedTuple):
    items: list[Item]
    lines: list[str]  # one for each item, then what was left out, any warning, and the footer
    left_out: int
    notice: str  # how to find those left out; it is among the lines, if the budget allows


def recall(
    per_home: Sequence[Lessons],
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
    named, words = _split_query(per_home, query)
    if query:
        ranked = with_opponents([*named, *_matching(visible(per_home), words)])
    else:
        ranked = with_opponents(item for item in visible(per_home) if not item.lesson.is_archived)
    if approved_only:
        ranked = [item for item in ranked if item.is_approved]
    limit = sys.maxsize if budget is None else budget
    problems = warnings(per_home)
    homes = [lessons.memory.home for lessons in per_home]
    has_unreviewed = not all(item.is_approved for item in ranked)
    teaching = footer(command, homes, has_unreviewed=has_unreviewed) if ranked else []
    closing = _first_that_fits(limit // 2, problems + teaching, problems)
    opening = partial(full_opening, names_home=len(per_home) > 1, gives_reasons=not approved_only)

    def choose(*notice: str) -> Selection:
        chosen, used = Selection(opening, characters), characters(*notice, *closing)
        if budget is None:
            chosen.take(named, limit)  # what is asked for by its id comes at any length
            _fill(chosen, ranked, APPROVED_BUDGET, LEAST_FOR_UNREVIEWED, is_query=bool(query))
            chosen.take(ranked, BUDGET - used)
        else:
            share = (budget - used) // PARTS
            if not query:
                _fill(chosen, ranked, budget - used - share, share, is_query=False)
            chosen.take(ranked, budget - used)
        return chosen

    search = f" Find one by its words or id: {command} recall {quoted(path)} WORDS"
    chosen = choose()
    if not chosen.left_out(ranked):
        return Recalled(ranked, chosen.lines(ranked) + closing, 0, "")
    chosen = choose(f"{len(ranked)} left out.{search}")
    if not chosen.used:  # a tiny budget is better spent on a lesson than on the command
        chosen = choose(f"{len(ranked)} left out.")
    left_out = len(chosen.left_out(ranked))
    notice = f"{left_out} left out."
    told = _first_that_fits(limit - chosen.used - characters(*closing), [notice + search], [notice])
    served = [item for item in ranked if item in chosen]
    return Recalled(served, chosen.lines(ranked) + told + closing, left_out, notice + search)


def _first_that_fits(room: int, *choices: list[str]) -> list[str]:
    return next((lines for lines in choices if characters(*lines) <= room), [])


def _split_query(per_home: Sequence[Lessons], query: str) -> tuple[list[Item], str]:
    """The visible lessons that the query names by id, and the rest of its words."""
    named, words = [], []
    for word in query.split():
        meant = []
        for lessons in per_home:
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


def _fill(
    chosen: Selection, ranked: list[Item], for_approved: int, for_others: int, *, is_query: bool
) -> None:
    """Fill the room for approved lessons, and then that for unreviewed ones.

    Without a query, the latter goes to those that dispute an approved lesson, then to the newest.
    """
    approved = [item for item in ranked if item.is_approved]
    others = [item for item in ranked if not item.is_approved]
    if not is_query:
        chosen.take(newest_first(approved), for_approved // PARTS)
        others = newest_first(others)
        others.sort(key=lambda item: not any(side.is_approved for side in opponents(item)))
    chosen.take(approved, for_approved)
    chosen.take(others, chosen.used + for_others)
