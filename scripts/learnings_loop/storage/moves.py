"""A move has a record in each of its two homes. This leads from one to the other."""

from __future__ import annotations

import os
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from ..base import files, paths
from ..base.errors import LoopError
from ..skills.home import PERSONAL, REVIEWS, Home
from . import decision_file
from .decision import ARRIVED, FORGET, MOVE, VERDICTS, Decision, in_force


def path_between(here: Home, there: Home) -> str:
    """How a decision names another home. A path to `personal` would hold the user's name."""
    if there.kind == PERSONAL:
        return PERSONAL
    path = os.path.relpath(os.path.realpath(there.folder), os.path.realpath(here.folder))
    return Path(path).as_posix() if path != PERSONAL else f"./{PERSONAL}"


def partner(home: Home, to: str) -> Home:
    """The other home of a move that `home` has recorded with this `to`."""
    if to == PERSONAL:
        return Home.personal()
    return Home.at(Path(os.path.normpath(Path(os.path.realpath(home.folder), to))))


def left_behind(home: Home, decisions: Sequence[Decision], keys: Set[str]) -> list[Decision]:
    """What the earlier homes of the entries with these keys have decided on them.

    One branch may reject a lesson while another moves it. The merge leaves that in the old home.
    """
    found: list[Decision] = []
    root = paths.root_of(home.store)  # only homes in one repository have branches in common
    pending, visited = _origins(home, in_force(decisions)), {home}
    for origin, calls in pending:  # grows, along a chain of moves
        if origin in visited or paths.root_of(origin.store) != root:
            continue
        visited.add(origin)
        with suppress(LoopError):  # the audit of that home reports what cannot be read
            path = origin.file(REVIEWS)
            theirs = in_force(decision_file.load(path, files.read_bytes(path)).decisions)
            departures = (move for move in theirs if move.action == MOVE and move.call in calls)
            moved = keys & {key for move in departures for key in move.entries}
            about_them = [decision for decision in theirs if moved & set(decision.entries)]
            found += about_them
            pending += _origins(origin, about_them)
    return [decision for decision in found if decision.action in (*VERDICTS, FORGET)]


def _origins(home: Home, decisions: Sequence[Decision]) -> list[tuple[Home, set[int]]]:
    """Each shared home from which lessons were moved here, with the moves' calls."""
    calls: dict[str, set[int]] = {}
    for move in decisions:
        if move.kind == ARRIVED and move.to != PERSONAL and not move.is_shipped:
            calls.setdefault(move.to, set()).add(move.call)
    return [(partner(home, to), calls[to]) for to in calls]
