"""Carry out one call to `review`: find the homes, lock them, decide, and write."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from ..base import paths
from ..base.errors import LoopError, Refusal
from ..base.records import NamedTuple
from ..model import choices, undoing
from ..model.choices import Request
from ..model.decide import Decided, decide
from ..model.resolve import resolve
from ..skills import discovery
from ..skills.home import PERSONAL, PROJECT, Home
from ..storage import moves, writing
from ..storage.decision import FORGET, MOVE, RETIRE
from ..storage.memory import read
from . import plan, repository_checks
from .gather import gather


class Done(NamedTuple):
    said: list[tuple[Home, str]]
    call: int | None  # of the decisions that were saved, if any were
    created: Sequence[Path] = ()  # the shared files that did not exist before


def destination(root: Path, name: str) -> Home:
    """The home that a move names: as a plan does, as any command would, or as a neighbour."""
    if name == PROJECT and paths.root_of(root):  # a plan may be applied from any folder
        return Home.project(root)
    near = () if name in (PROJECT, PERSONAL) else (root, Path(), root.parent)
    folders = (start / name for start in near)
    folder = next((path for path in folders if Home.at(path).manifest.is_file()), None)
    home = Home.at(folder or discovery.resolve(name))
    writing.require_skill(home)
    return home


def apply(
    homes: Sequence[Home],
    requests: Sequence[Request],
    today: date,
    to: Home | None = None,
    command: str = "learnings",
    current: Sequence[str] = (),
) -> Done:
    """Carry out all the requests or none, checked against the files once the lock is ours.

    `to` is where a move goes. `current` are the ids of the proposals that the person was shown,
    which must all still be open.
    """
    owners = _owners(homes, requests, today)
    involved = list(owners)
    for home, request in zip(owners, requests):
        if request.action == RETIRE and request.to:
            repository_checks.refuse_missing_path(home, request.to)
    involved += _partners({home for home, asked in zip(owners, requests) if asked.action == FORGET})
    if to:
        writing.require_skill(to)
        involved.append(to)
    by_store = _by_store(involved)
    with writing.exclusive(*by_store.values()) as memories:
        inboxes = {inbox.home: inbox for inbox in gather(memories, today)}
        still_open = {proposal.id for inbox in inboxes.values() for proposal in inbox.proposals}
        if not still_open.issuperset(current):
            raise Refusal("it changed while you were reading; here it is as it stands")
        target = by_store[_store(to)] if to else None
        chosen = [
            choices.choose(inboxes[home], request, command)._replace(destination=target)
            for home, request in zip(owners, requests)
        ]
        decided = decide([inbox.lessons for inbox in inboxes.values()], chosen, today, _now())
        if decided.refusals:
            raise decided.refusals[0][1]
        return _saved(decided)


def _owners(homes: Sequence[Home], requests: Sequence[Request], today: date) -> list[Home]:
    """The home of each request."""
    if len(homes) == 1:
        return [homes[0]] * len(requests)
    per_home = [resolve(read(home)) for home in homes]
    refs = [ref for request in requests for ref in request.ids]
    are_lessons = all(any(lessons.matching(ref) for lessons in per_home) for ref in refs)
    proposed = [] if are_lessons else gather((lessons.memory for lessons in per_home), today)
    owners = [
        {choices.owner(per_home, proposed, ref) for ref in request.ids} for request in requests
    ]
    if any(len(found) > 1 for found in owners):
        raise Refusal("those entries are in different skills; --move one of them first")
    return [found.pop() for found in owners]


def _partners(homes: set[Home]) -> list[Home]:
    """Those homes and every one that a chain of moves links to them, which may keep their words."""
    found, pending = _by_store(homes), list(homes)
    while pending:
        home = pending.pop()
        paths_to = {move.to for move in read(home).decisions if move.action == MOVE}
        for to in sorted(paths_to):
            partner = moves.partner(home, to)
            if partner.takes_lessons and _store(partner) not in found:
                found[_store(partner)] = partner
                pending.append(partner)
    return list(found.values())


def apply_plan(homes: Sequence[Home], root: Path, source: str, text: str, today: date) -> Done:
    """Carry out every line of a plan, or name all the bad ones. `source` is the plan's file."""
    parsed = plan.parse(text)
    wanted = {line.home for line in parsed.lines}
    homes = [*homes, Home.personal()]  # no PATH holds both it and a repository
    named = {name: home for home in homes if (name := plan.name_of(home, root)) in wanted}
    targets, refusals = _destinations(root, parsed.lines)
    by_store = _by_store([*named.values(), *targets.values()])
    with writing.exclusive(*by_store.values()) as memories:
        inboxes = {_store(inbox.home): inbox for inbox in gather(memories, today)}
        by_name = {name: inboxes[_store(home)] for name, home in named.items()}
        found, bad_lines = plan.choices(parsed, by_name)
        moved_to = {name: by_store[_store(home)] for name, home in targets.items()}
        chosen = [
            choice._replace(destination=moved_to.get(choice.request.to))
            for choice in found
            if choice.request.action != MOVE or choice.request.to in moved_to
        ]
        changing = {choice.inbox.home for choice in chosen} | set(moved_to.values())
        per_home = [inbox.lessons for inbox in inboxes.values() if inbox.home in changing]
        decided = decide(per_home, chosen, today, _now())
        if refusals := [*refusals, *parsed.refusals, *bad_lines, *decided.refusals]:
            raise plan.refusal_of(source, refusals)
        return _saved(decided)


def _destinations(root: Path, lines: Sequence[plan.Line]) -> tuple[dict[str, Home], plan.Refusals]:
    """The homes that a plan's moves name, and the lines that name none."""
    homes: dict[str, Home] = {}
    refusals = []
    for line in lines:
        try:
            if line.to and line.to not in homes:
                homes[line.to] = destination(root, line.to)
        except LoopError as error:
            refusals.append((line.number, Refusal(str(error))))
    return homes, refusals


def undo(homes: Sequence[Home], ref: str | None, today: date, call: int | None = None) -> Done:
    """Take back the last call, the last decision on `ref`, or else `call`."""
    memories = [read(home) for home in homes]
    if any(memory.was_interrupted for memory in memories):  # it may have been this undo
        raise Refusal("an interrupted command has just been finished; look again before you undo")
    before = [resolve(memory) for memory in memories if memory.decisions]
    last = undoing.last_call(before, ref, call)
    own = {lessons.memory.home: None for lessons, _ in last}
    partners = {
        moves.partner(lessons.memory.home, decision.to)
        for lessons, decision in last
        if decision.action == MOVE
    }
    for partner in partners:
        writing.require_skill(partner)
    with writing.exclusive(*_by_store([*own, *partners]).values()) as memories:
        per_home = [resolve(memory) for memory in memories]
        deciding = [lessons for lessons in per_home if lessons.memory.home in own]
        current = undoing.last_call(deciding, ref, call)
        if {decision.id for _, decision in current} != {decision.id for _, decision in last}:
            raise Refusal("someone decided just now; look again before you undo")
        return _saved(undoing.undo(per_home, current, today, _now()))


def _store(home: Home) -> str:
    return paths.real(home.store)


def _by_store(homes: Iterable[Home]) -> dict[str, Home]:
    """Each home once, under the first of its names."""
    found: dict[str, Home] = {}
    for home in dict.fromkeys(homes):
        found.setdefault(_store(home), home)
    return found


def _now() -> int:
    return time.time_ns() // 1_000_000


def _saved(decided: Decided) -> Done:
    created = writing.write(*decided.outcomes)
    history = [
        (outcome.home, repository_checks.still_in_history(outcome.home, outcome.erased_texts))
        for outcome in decided.outcomes
        if outcome.erased_texts
    ]
    calls = (outcome.call for outcome in decided.outcomes if outcome.decisions)
    return Done(decided.said + history, next(calls, None), created)
