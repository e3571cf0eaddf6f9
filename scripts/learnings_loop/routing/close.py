"""Close a routing lesson: find its fix, run the gate, record the evidence, mark the line."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base.errors import Refusal
from ..base.locks import locked
from . import edits, gate, history, log, receipts, verify


class Closed(NamedTuple):
    key: str
    commit: str
    result: str
    exit_code: int | None


def close(
    path: Path,
    part: str,
    command: Sequence[str],
    today: date,
    *,
    fix: str | None = None,
    win: date | None = None,
) -> Closed:
    lesson, root = log.find(log.read(path, today), part), history.root_for(path)
    if win and not lesson.day <= win <= today:
        raise Refusal(f"invalid date {win}: a win falls between its lesson and today")
    success = f"WIN {win}" if win else log.PASSED
    if not command and (win or lesson.closed):
        if not (win and lesson.fix and verify.is_proven(path, lesson, today)):
            state = "has no passed gate to win on" if win else "is closed already"
            raise Refusal(f"{lesson.key} {state}; to run a gate, add `-- COMMAND`")
        edits.mark(path, lesson.key, lesson.fix, success, today)
        return Closed(lesson.key, lesson.fix, success, None)
    commit = _fix_commit(root, lesson.key, fix)
    if not command:
        edits.mark(path, lesson.key, commit, log.PENDING, today)
        return Closed(lesson.key, commit, log.PENDING, None)
    with history.objects(root) as objects:
        names = filter(receipts.is_inside, history.changed_files(root, commit))
        digests = {name: objects.digest(commit, name) for name in names}
    if not digests:
        raise Refusal(
            f"{commit[:9]} adds or changes no regular file, so a receipt has nothing to cover"
        )
    exit_code = gate.run(root, commit, command)
    result = log.FAILED if exit_code else success
    with locked(path):
        # While the receipt changes, the line must not claim the result of an earlier one.
        edits.mark(path, lesson.key, commit, log.PENDING, today)
        receipts.record(root, lesson.key, commit, digests, command, exit_code)
        edits.mark(path, lesson.key, commit, result, today)
    return Closed(lesson.key, commit, result, exit_code)


def _fix_commit(root: Path, key: str, revision: str | None) -> str:
    tip = history.commit_of(root, revision or "HEAD")
    commits = history.carriers(root, tip).get(log.normal_key(key), [])
    if not commits or (revision and tip not in commits):
        where = f"{revision} does not end" if revision else "no commit on this branch ends"
        raise Refusal(
            f"{where} with the trailer `{history.TRAILER}: {key}`; add it to the fix commit"
        )
    return tip if revision else commits[0]
