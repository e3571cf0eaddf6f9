"""Check that log lines, trailers, receipts and gates agree. Nothing they name is executed."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import files, git, jsonl, lookup
from ..base.errors import Finding, UnreadableFile
from ..base.jsonl import Record
from ..base.text import squeezed
from . import commits, log, receipts
from .log import Incident

_COMMIT_ID = r"(?i)[0-9a-f]{40}|[0-9a-f]{64}"
Problem = tuple[str, str]  # a code and a message


class Verified(NamedTuple):
    receipts: int
    problems: list[Finding]


def verify(path: Path, ref: str, today: date) -> Verified:
    """Check every receipt against the log at `path` and the history of `ref`."""
    incidents, root = log.read(path, today).incidents, commits.root_for(path)
    source = root / receipts.RECEIPTS
    records, problems = jsonl.parse(source, files.read(source))
    if not records:
        message = "no receipts, and an empty set cannot pass; close a lesson with a gate"
        problems.append(Finding(source, 1, "no-receipts", message))
    by_key: dict[str, Incident] = {}
    for incident in incidents:
        first = by_key.setdefault(lookup.normal(incident.key), incident)
        if first is not incident:
            message = f"duplicate of the key on line {first.line}"
            problems.append(Finding(path, incident.line, "duplicate", message))
    seen: dict[str, int] = {}  # the line of each key's first receipt
    tip = commits.commit_of(root, ref)
    with commits.digester(root) as digest:
        checker = _Checker(root, ref, tip, digest)
        for line, receipt in records:
            key = lookup.normal(str(receipt.get("lesson_ref")))
            found = list(checker.problems(receipt, key, by_key.get(key)))
            if seen.setdefault(key, line) != line:
                found.append(("duplicate", f"duplicate of line {seen[key]}; keep one receipt"))
            label = squeezed(str(receipt.get("lesson_ref")))
            problems += [Finding(source, line, code, f"{label}: {text}") for code, text in found]
    for key, incident in by_key.items():
        if key not in seen and not incident.deferred and (incident.closed or incident.result):
            state = "closed" if incident.closed else f"'{incident.result}'"
            message = f"{incident.key}: {state} with no receipt; run `lesson close KEY -- COMMAND`"
            problems.append(Finding(path, incident.line, "no-receipt", message))
    return Verified(len(records), problems)


def is_proven(path: Path, incident: Incident, today: date) -> bool:
    """Tell whether one incident is closed by a receipt that verifies."""
    prefix = lookup.normal(incident.key) + ":"
    messages = [lookup.normal(problem.message) for problem in verify(path, "HEAD", today).problems]
    return incident.closed and not any(message.startswith(prefix) for message in messages)


class _Checker:
    """Checks receipts against one history, about which git is asked once."""

    def __init__(self, root: Path, ref: str, tip: str, digest: Callable[[str], str]) -> None:
        self.root, self.ref, self.digest = root, ref, digest
        self.reachable = set(git.ask(root, "rev-list", tip, "--").split())
        self.fixes = commits.fixes(root, tip)
        steps = {step for named in self.fixes.values() for step in named}
        self.changed = commits.changed_files(root, steps)

    def problems(self, receipt: Record, key: str, incident: Incident | None) -> Iterator[Problem]:
        """All that is wrong with one receipt. `incident` is the log's line for `key`, if any."""
        if not _is_integer(receipt.get("schema_version"), receipts.SCHEMA_VERSION):
            yield "schema", "schema_version is not 1"
        commit = receipt.get("fix_commit")
        if incident is None:
            yield "lesson-ref", "lesson_ref is the key of no line in the log"
        elif not incident.closed:
            yield "not-closed", f"its log line is not closed (result: {incident.result or 'none'})"
        if incident and incident.fix and not str(commit).lower().startswith(incident.fix):
            yield "fix-commit", f"fix_commit is not the {incident.fix} of log line {incident.line}"
        names = receipt.get("artifacts")
        if not isinstance(commit, str) or not re.fullmatch(_COMMIT_ID, commit):
            yield "fix-commit", "fix_commit is not a whole commit id, of 40 or 64 hex digits"
        elif not isinstance(names, list) or not names:
            yield "artifacts", "artifacts is not a list of at least one path"
        elif not all(map(receipts.is_plain_path, names)):
            yield "artifacts", "artifacts holds a path that leaves the repository or is not plain"
        elif len(set(names)) < len(names):
            yield "artifacts", "artifacts holds a duplicate path"
        else:
            yield from self._fix_problems(commit.lower(), key, receipt)
        yield from self._gate_problems(receipt)

    def _fix_problems(self, commit: str, key: str, receipt: Record) -> Iterator[Problem]:
        """The fix must be in the history: as itself, or squashed or rebased with the same bytes."""
        named = [step.commit for step in self.fixes.get(key, [])]
        short = commit[: git.SHORT]
        if commit in self.reachable:
            if commit not in named:
                yield "trailer", f"{short} has no {commits.TRAILER} trailer for it"
            yield from self._artifact_problems(commit, receipt)
        elif not any(self._has_artifacts(other, receipt) for other in named):
            spelled = shlex.quote(squeezed(str(receipt.get("lesson_ref"))))
            again = f"close it again: `learnings lesson close {spelled} -- COMMAND`"
            if git.is_shallow(self.root):
                cause = "this is a shallow clone, so run `git fetch --unshallow`"
            elif named:
                cause = (
                    f"it was squashed or rebased into {named[0][: git.SHORT]}, whose artifacts "
                    f"differ from those that the gate saw; {again}"
                )
            else:
                cause = (
                    "it was never merged, or squashed without its trailer; add "
                    f"{commits.TRAILER} to a commit that changes the fix's files, and {again}"
                )
            yield "unreachable", f"fix_commit {short} is not reachable from {self.ref}: {cause}"

    def _has_artifacts(self, commit: str, receipt: Record) -> bool:
        return not list(self._artifact_problems(commit, receipt))

    def _artifact_problems(self, commit: str, receipt: Record) -> Iterator[Problem]:
        """The receipt's digest must be that of its files as `commit` has them."""
        names, blobs = receipt["artifacts"], self.changed.get(commit, {})
        if not all(name in blobs for name in names):  # a receipt may cover unchanged files too
            blobs = commits.files(self.root, commit, names)
        if missing := [name for name in names if name not in blobs]:
            yield "artifacts", f"artifacts: not a regular file in that commit: {', '.join(missing)}"
            return
        digests = {name: self.digest(blobs[name]) for name in names}
        # The format leaves open whether JSON escapes the letters of a non-ASCII path.
        valid = [receipts.artifact_digest(digests, escaped=form) for form in (True, False)]
        if receipt.get("artifact_digest") not in valid:
            yield "artifact-digest", "artifact_digest does not match the committed files"

    def _gate_problems(self, receipt: Record) -> Iterator[Problem]:
        """The gate's file must be unchanged, be about the same fix, and have passed."""
        name = str(receipt.get("gate_path"))
        is_plain = receipts.is_plain_path(receipt.get("gate_path"))
        if not is_plain or not receipts.stays_inside(self.root, name):
            yield "gate-path", "gate_path leaves the repository or is not a plain path"
            return
        try:
            text = files.read(self.root / name)
        except UnreadableFile as error:
            yield "gate-path", f"gate_path {name}: {error.finding.message}"
            return
        if not text:
            yield "gate-path", f"gate_path {name} is missing or empty; commit it with the receipt"
            return
        if receipts.sha256(text.encode()) != receipt.get("gate_digest"):
            yield "gate-digest", f"gate_digest does not match: {name} has changed"
        gate = jsonl.loads(text.removeprefix(files.BOM)) or {}
        command = gate.get("command")
        for key in ("fix_commit", "artifact_digest"):
            if gate.get(key) != receipt.get(key):
                yield "gate", f"the gate's {key} differs from the receipt's"
        if not _is_integer(gate.get("schema_version"), receipts.SCHEMA_VERSION):
            yield "gate", "the gate's schema_version is not 1"
        if not isinstance(command, list) or set(map(type, command)) != {str}:
            yield "gate", "the gate's command is not a non-empty array of strings"
        if not _is_integer(gate.get("exit_code"), 0):
            yield "gate", "the gate's exit_code is not 0, so it failed or is pending"
        if gate.get("result", "passed") != "passed":
            yield "gate", "the gate's result is not 'passed'"


def _is_integer(value: object, wanted: int) -> bool:
    return type(value) is int and value == wanted  # JSON's true and false are not 1 and 0
