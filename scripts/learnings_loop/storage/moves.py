"""A move has a record in each of its two homes. This leads from one to the other."""

from __future__ import annotations

import os
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..skills.home import PERSONAL, REVIEWS, Home
from . import decision_file
from .decision import ARRIVED, FORGET, MOVE, UNDO, VERDICTS, Decision, in_force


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
    found = []
    pending, visited = _origins(home, decisions, keys), {home}
    for origin, arrived in pending:  # grows, along a chain of moves
        if origin in visited:
            continue
        visited.add(origin)
        with suppress(LoopError):  # the audit of that home reports what cannot be read
            path = origin.file(REVIEWS)
            theirs = decision_file.load(path, files.read_bytes(path)).decisions
            found += [decision for decision in theirs if _bears_on(decision, arrived)]
            pending += _origins(origin, theirs, arrived)
    return found


def _origins(
    home: Home, decisions: Sequence[Decision], keys: Set[str]
) -> list[tuple[Home, set[str]]]:
    """Each home from which some of the keys were moved here, with those keys."""
    by_path: dict[str, set[str]] = {}
    for move in in_force(decisions):
        if move.kind == ARRIVED and not move.is_shipped:
            by_path.setdefault(move.to, set()).update(keys & set(move.entries))
    return [(partner(home, to), arrived) for to, arrived in by_path.items() if arrived]


def _bears_on(decision: Decision, keys: Set[str]) -> bool:
    is_about_state = decision.action in (*VERDICTS, FORGET, UNDO) and decision.kind != MOVE
    return is_about_state and not keys.isdisjoint(decision.entries)
