"""Carry out one call to `review`: find the skills, lock them, decide, and write."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..model import choices, forgetting, moving, undoing
from ..model.choices import Request
from ..model.decide import Decided, decide
from ..model.resolve import resolve
from ..skills.home import Home
from ..storage import writing
from ..storage.decision import FORGET, MOVE
from ..storage.memory import read
from . import plan
from .gather import gather


class Done(NamedTuple):
    said: list[tuple[Home, str]]
    call: int | None  # of the decisions that were saved, if any were


def apply(
    homes: Sequence[Home],
    requests: Sequence[Request],
    today: date,
    to: Home | None = None,
    command: str = "learnings",
    current: Sequence[str] = (),
) -> Done:
    """Each request is checked against the files as they are once the lock is ours.

    `current` are the proposals that the person was shown, which must all still be open.
    """
    owners = _owners(homes, requests, today)
    if to:
        writing.require_skill(to)
        to = next((home for home in owners if os.path.samefile(home.folder, to.folder)), to)
    involved = [*owners, *([to] if to else [])]
    for home in {home for home, request in zip(owners, requests) if request.action == FORGET}:
        moves = (decision for decision in read(home).decisions if decision.action == MOVE)
        partners = (moving.partner(home, decision) for decision in moves)
        involved += [partner for partner in partners if partner.manifest.is_file()]
    with writing.exclusive(*_distinct(involved)) as memories:
        inboxes = {inbox.home: inbox for inbox in gather(memories, today)}
        if set(current) - {p.id for inbox in inboxes.values() for p in inbox.proposals}:
            raise Refusal("it changed while you were reading; here it is as it stands")
        found = [choices.choose(inboxes[s], r, command) for s, r in zip(owners, requests)]
        every = [inbox.lessons for inbox in inboxes.values()]
        return _saved(decide(every, found, today, _now(), to))


def _owners(homes: Sequence[Home], requests: Sequence[Request], today: date) -> list[Home]:
    if len(homes) == 1:
        return [homes[0]] * len(requests)
    every = [resolve(read(home)) for home in homes]
    refs = [ref for request in requests for ref in request.ids]
    are_entries = all(any(lessons.meanings(ref) for lessons in every) for ref in refs)
    proposed = [] if are_entries else gather((lessons.memory for lessons in every), today)
    owners = [{choices.owner(every, proposed, ref) for ref in one.ids} for one in requests]
    if any(len(found) > 1 for found in owners):
        raise Refusal("those entries are in different skills; --move one of them first")
    return [found.pop() for found in owners]


def apply_plan(homes: Sequence[Home], root: Path, source: str, text: str, today: date) -> Done:
    lines, known = plan.parse(source, text), plan.known_in(text)
    wanted = {line.home for line in lines}
    named = [home for home in homes if plan.name_of(home, root) in wanted]
    with writing.exclusive(*named) as memories:
        inboxes = gather(memories, today)
        found = plan.choices(source, lines, {plan.name_of(i.home, root): i for i in inboxes}, known)
        every = list(dict.fromkeys(choice.inbox.lessons for choice in found))
        return _saved(decide(every, found, today, _now()))


def undo(homes: Sequence[Home], ref: str | None, today: date, call: int | None = None) -> Done:
    """The last call, the last decision on `ref`, or else `call`."""
    before = [resolve(read(home)) for home in homes]
    if any(lessons.memory.was_interrupted for lessons in before):  # it may have been this undo
        raise Refusal("an interrupted command has just been finished; look again before you undo")
    last = undoing.last_call(before, ref, call)
    involved = [lessons.memory.home for lessons, _ in last]
    for lessons, decision in last:
        if decision.action == MOVE:
            involved.append(moving.partner(lessons.memory.home, decision))
            writing.require_skill(involved[-1])
    with writing.exclusive(*_distinct(involved)) as memories:
        every = [resolve(memory) for memory in memories]
        ids = {decision.id for _, decision in last}
        mine = [lessons for lessons in every if lessons.memory.home in homes]
        current = undoing.last_call(mine, ref, call)
        if {decision.id for _, decision in current} != ids:
            raise Refusal("someone decided just now; look again before you undo")
        return _saved(undoing.undo(every, current, today, _now()))


def _distinct(homes: Sequence[Home]) -> list[Home]:
    """Each under the first of its names."""
    return list({os.path.realpath(home.folder): home for home in reversed(homes)}.values())[::-1]


def _now() -> int:
    return time.time_ns() // 1_000_000


def _saved(decided: Decided) -> Done:
    writing.write(*decided.rulings)
    history = [
        (ruling.memory.home, forgetting.still_in_git(ruling.memory.home, ruling.forgotten))
        for ruling in decided.rulings
        if ruling.forgotten
    ]
    calls = (ruling.call for ruling in decided.rulings if ruling.decisions)
    return Done(decided.said + history, next(calls, None))
