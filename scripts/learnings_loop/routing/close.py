"""Close an incident: find its fix, run the gate, record the evidence, mark the line."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import git, lookup
from ..base.errors import Refusal
from ..base.locks import locked
from . import commits, edits, log, receipts, runner, verify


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
    """Close the incident that `part` names. With no `command`, its fix is marked pending."""
    incident, root = log.find(log.read(path, today), part), commits.root_for(path)
    if win and not incident.day <= win <= today:
        raise Refusal(f"invalid date {win}: a win falls between its lesson and today")
    success = f"WIN {win}" if win else log.PASSED
    if not command and (win or incident.closed):
        if not (win and incident.fix and verify.is_proven(path, incident, today)):
            state = "has no passed gate to win on" if win else "is closed already"
            raise Refusal(f"{incident.key} {state}; to run a gate, add `-- COMMAND`")
        edits.mark(path, incident.key, incident.fix, success, today)
        return Closed(incident.key, incident.fix, success, None)
    commit, artifacts = _fix(root, path, incident.key, fix)
    if not command:
        edits.mark(path, incident.key, commit, log.PENDING, today)
        return Closed(incident.key, commit, log.PENDING, None)
    if not artifacts:
        raise Refusal(f"{commit[: git.SHORT]} changes no regular file, which a receipt needs")
    with commits.digester(root) as digest:
        digests = {name: digest(blob) for name, blob in artifacts.items()}
    exit_code = runner.run(root, commit, command)
    result = log.FAILED if exit_code else success
    with locked(path):
        # While the receipt changes, the line must not claim the result of an earlier one.
        edits.mark(path, incident.key, commit, log.PENDING, today)
        receipts.record(root, incident.key, commit, digests, command, exit_code)
        edits.mark(path, incident.key, commit, result, today)
    return Closed(incident.key, commit, result, exit_code)


def _fix(root: Path, path: Path, key: str, revision: str | None) -> tuple[str, dict[str, str]]:
    """The newest commit that names the incident, and the files that it changed, with their ids.

    The log and the receipts count only if no such commit changes anything else. Closing changes
    them too, so they would differ after a squash.
    """
    tip = commits.commit_of(root, revision or "HEAD")
    named = commits.fixes(root, tip).get(lookup.normal(key), [])
    steps = [step for step in named if not revision or step.commit == tip]
    if not steps:
        where = f"{revision} does not have" if revision else "no commit on this branch has"
        advice = "run `git fetch --unshallow`, or " if git.is_shallow(root) else ""
        raise Refusal(
            f"{where} the trailer `{commits.TRAILER}: {key}`; {advice}add it to the fix commit"
        )
    changed = [
        (commit, {name: blob for name, blob in files.items() if receipts.is_plain_path(name)})
        for commit, files in commits.changed_files(root, steps).items()
    ]
    log_file = Path(os.path.realpath(path))
    for commit, files in changed:
        mended = [
            name for name in files if root / name != log_file and not receipts.is_record(name)
        ]
        if mended:
            return commit, {name: files[name] for name in mended}
    return changed[0]
