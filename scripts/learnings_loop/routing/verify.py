"""Check that log lines, trailers, receipts and gates agree. Nothing they name is executed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import files, git, jsonl
from ..base.errors import Finding, UnreadableFile
from ..base.jsonl import Record
from . import history, log, receipts
from .log import Lesson, normal_key

Problem = tuple[str, str]  # a code and a message


class Verified(NamedTuple):
    receipts: int
    problems: list[Finding]


def verify(path: Path, ref: str, today: date) -> Verified:
    lessons, root = log.read(path, today).lessons, history.root_for(path)
    source = root / receipts.RECEIPTS
    records, problems = jsonl.parse(source, files.read(source))
    if not records:
        message = "no receipts, and an empty set cannot pass; close a lesson with a gate"
        problems.append(Finding(source, 1, "no-receipts", message))
    by_key: dict[str, Lesson] = {}
    for lesson in lessons:
        if (first := by_key.setdefault(normal_key(lesson.key), lesson)) is not lesson:
            message = f"duplicate of the key on line {first.line}"
            problems.append(Finding(path, lesson.line, "duplicate", message))
    seen: dict[str, int] = {}
    with history.objects(root) as objects:
        checker = _Checker(root, ref, objects)
        for line, receipt in records:
            key = normal_key(str(receipt.get("lesson_ref")))
            found = list(checker.problems(receipt, key, by_key.get(key)))
            if seen.setdefault(key, line) != line:
                found.append(
                    ("duplicate", f"duplicate of the receipt on line {seen[key]}; keep one")
                )
            label = receipt.get("lesson_ref")
            problems += [Finding(source, line, code, f"{label}: {text}") for code, text in found]
    for key, lesson in by_key.items():
        if key not in seen and not lesson.deferred and (lesson.closed or lesson.result):
            state = "closed" if lesson.closed else f"'{lesson.result}'"
            message = f"{lesson.key}: {state} with no receipt; run `lesson close KEY -- COMMAND`"
            problems.append(Finding(path, lesson.line, "no-receipt", message))
    return Verified(len(records), problems)


def is_proven(path: Path, lesson: Lesson, today: date) -> bool:
    """Tell whether one lesson is closed by a receipt that verifies."""
    prefix = normal_key(lesson.key) + ":"
    problems = verify(path, "HEAD", today).problems
    return lesson.closed and not any(normal_key(p.message).startswith(prefix) for p in problems)


class _Checker:
    def __init__(self, root: Path, ref: str, objects: history.Objects) -> None:
        self.root, self.ref, self.objects = root, ref, objects
        tip = history.commit_of(root, ref)
        self.reachable = set(git.ask(root, "rev-list", tip, "--").split())
        self.carriers = history.carriers(root, tip)
        self.shallow = git.ask(root, "rev-parse", "--is-shallow-repository") == "true"

    def problems(self, receipt: Record, key: str, lesson: Lesson | None) -> Iterator[Problem]:
        if not _is_integer(receipt.get("schema_version"), receipts.SCHEMA_VERSION):
            yield "schema", "schema_version is not 1"
        commit = receipt.get("fix_commit")
        if lesson is None:
            yield "lesson-ref", "lesson_ref is the key of no line in the log"
        elif not lesson.closed:
            yield "not-closed", f"its log line is not closed (result: {lesson.result or 'none'})"
        if lesson and lesson.fix and not str(commit).lower().startswith(lesson.fix):
            yield "fix-commit", f"fix_commit is not the {lesson.fix} of log line {lesson.line}"
        if isinstance(commit, str) and re.fullmatch(r"[0-9a-fA-F]{40}", commit):
            yield from self._commit(commit.lower(), key)
            yield from self._artifacts(commit.lower(), receipt)
        else:
            yield "fix-commit", "fix_commit is not 40 hex digits"
        yield from self._gate(receipt)

    def _commit(self, commit: str, key: str) -> Iterator[Problem]:
        carriers = self.carriers.get(key, [])
        if commit not in self.reachable:
            if self.shallow:
                cause = "this is a shallow clone, so run `git fetch --unshallow`"
            elif carriers:
                cause = f"probably squashed or rebased into {carriers[0][:9]}; close it again"
            else:
                cause = "squashed, or never merged; add the trailer to a commit and close it again"
            message = f"fix_commit {commit[:9]} is not reachable from {self.ref}: {cause}"
            yield "unreachable", message
        elif commit not in carriers:
            message = f"{commit[:9]} has no {history.TRAILER} trailer for it in its last block"
            yield "trailer", message

    def _artifacts(self, commit: str, receipt: Record) -> Iterator[Problem]:
        names = receipt.get("artifacts")
        if not isinstance(names, list) or not names:
            yield "artifacts", "artifacts is not a list of at least one path"
        elif not all(map(receipts.is_inside, names)):
            yield "artifacts", "artifacts holds a path that leaves the repository or is not plain"
        elif len(set(names)) < len(names):
            yield "artifacts", "artifacts holds a duplicate path"
        elif self.objects.exists(commit):
            digests = {name: self.objects.digest(commit, name) for name in names}
            # The format leaves open whether JSON escapes the letters of a non-ASCII path.
            valid = [receipts.artifact_digest(digests, escaped=form) for form in (True, False)]
            if missing := [name for name, digest in digests.items() if digest is None]:
                listing = ", ".join(missing)
                yield "artifacts", f"artifacts: not a regular file in that commit: {listing}"
            elif receipt.get("artifact_digest") not in valid:
                yield "artifact-digest", "artifact_digest does not match the committed files"

    def _gate(self, receipt: Record) -> Iterator[Problem]:
        name = str(receipt.get("gate_path"))
        plain = receipts.is_inside(receipt.get("gate_path"))
        if not plain or not receipts.stays_inside(self.root, name):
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
        is_argv = isinstance(command, list) and set(map(type, command)) == {str}
        checks = {
            f"{key} differs from the receipt's": gate.get(key) == receipt.get(key)
            for key in ("fix_commit", "artifact_digest")
        } | {
            "schema_version is not 1": _is_integer(gate.get("schema_version"), 1),
            "command is not a non-empty array of strings": is_argv,
            "exit_code is not 0, so it failed or is pending": _is_integer(gate.get("exit_code"), 0),
            "result is not 'passed'": gate.get("result", "passed") == "passed",
        }
        yield from (("gate", f"the gate's {fault}") for fault, holds in checks.items() if not holds)


def _is_integer(value: object, wanted: int) -> bool:
    return type(value) is int and value == wanted  # JSON's true and false are not 1 and 0
