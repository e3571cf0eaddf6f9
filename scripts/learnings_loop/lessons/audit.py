"""The monthly check of wired skills."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import files, git
from ..base.errors import Finding, UnreadableFile
from ..redaction import redact_lines
from ..redaction.spans import PERSONAL
from ..skills import addendum
from ..skills.skill import ARCHIVE, CONSOLIDATED, LESSON_FILES, LOCAL, MANIFEST, RAW, REVIEWS, Skill
from . import sections
from .entry import MAX_LENGTH, Entry
from .file import LessonFile
from .memory import AGE_OUT_DAYS, CONSOLIDATED_CAP, RAW_CAP, RAW_WARNING, Memory

SILENT_DAYS = 60
OK, WARN, ORPHAN = "ok", "warn", "orphan"


class Audit(NamedTuple):
    memory: Memory
    addendum: bool
    findings: list[Finding]
    notes: list[Finding]  # cues for a person, which fail nothing

    @property
    def oldest(self) -> date | None:
        return min(
            (e.date for e in self.memory.raw + self.memory.consolidated if e.date), default=None
        )

    @property
    def status(self) -> str:
        if any(finding.code == ORPHAN for finding in self.findings):
            return ORPHAN
        return WARN if self.findings else OK


def audit(skills: Sequence[Skill], today: date) -> list[Audit]:
    """One result for each skill that has an addendum or a learnings file."""
    results = [result for skill in skills if (result := _audit(skill, today))]
    repositories: dict[Path, list[Audit]] = {}
    for result in results:
        skill = result.memory.skill
        if skill.store == skill.folder and (root := git.root_of(skill.folder)):
            repositories.setdefault(root, []).append(result)
    for root, members in repositories.items():
        _check_repository(root, members)
    return results


def _audit(skill: Skill, today: date) -> Audit | None:
    memory = Memory(skill)
    stored = [file for name in LESSON_FILES for file in memory.files[name]]
    findings, wired = list(memory.problems), False
    try:
        wired = addendum.is_in(files.read(skill.manifest))
    except UnreadableFile as error:
        findings.append(error.finding)
    else:
        if not wired and not stored and not findings:
            return None
        if not wired and skill.store == skill.folder:
            findings.append(_orphan(skill, stored[0].path if stored else findings[0].file))
    findings += _caps(memory)
    for file in stored:
        findings += _secrets(file.path, file.document.lines)
        if file.path.name.lower() != ARCHIVE:  # it keeps entries as they were written
            findings += [*_form(file, today), *_headings(file)]
    for name, path in memory.paths:
        if name == REVIEWS and not any(problem.file == path for problem in memory.problems):
            findings += _secrets(path, files.read(path).split("\n"))
    return Audit(memory, wired, sorted(findings), list(_notes(memory, today)))


def _orphan(skill: Skill, stored: Path) -> Finding:
    if skill.manifest.exists():
        message = "no Learnings Loop addendum, so no agent uses the lessons; run `learnings wire`"
        return Finding(skill.manifest, 1, ORPHAN, message)
    return Finding(stored, 1, ORPHAN, f"no {MANIFEST} beside it; move the lessons to their skill")


def _caps(memory: Memory) -> Iterator[Finding]:
    raw = [entry for entry in memory.raw if entry.file.parent == memory.skill.store]
    if len(raw) >= RAW_CAP:
        message = (
            f"{len(raw)} raw lessons; the cap of {RAW_CAP} stops appends, so review and archive"
        )
        yield Finding(raw[-1].file, raw[-1].line, "cap", message)
    if len(approved := memory.consolidated) > CONSOLIDATED_CAP:
        message = (
            f"{len(approved)} approved lessons, over the cap of {CONSOLIDATED_CAP}; retire some"
        )
        yield Finding(approved[-1].file, approved[-1].line, "cap", message)


def _secrets(path: Path, lines: list[str]) -> Iterator[Finding]:
    for number, result in enumerate(redact_lines(lines), 1):
        if result.kinds:
            kinds = ", ".join(kind.lower() for kind in result.kinds)
            message = (
                f"personal data ({kinds}); `learnings tidy` masks it. If it is a secret, rotate it"
                if PERSONAL.issuperset(result.kinds)
                else f"a secret ({kinds}); rotate it, since git keeps it, then run `learnings tidy`"
            )
            yield Finding(path, number, "secret", message)


def _form(file: LessonFile, today: date) -> Iterator[Finding]:
    for entry in file.entries:
        if entry.date and not entry.canonical:
            message = "off-form: not `- [YYYY-MM-DD] text` on one line; run `learnings tidy`"
            yield Finding(file.path, entry.line, "off-form", message)
        if entry.date and (entry.date - today).days > 1:
            yield Finding(
                file.path, entry.line, "bad-date", f"{entry.date} is in the future; correct it"
            )
    if loose := [entry for entry in file.entries if entry.place is None]:
        message = (
            f"{len(loose)} under no section heading; `learnings tidy` moves them, given --section"
        )
        yield Finding(file.path, loose[0].line, "no-section", message)


def _headings(file: LessonFile) -> Iterator[Finding]:
    seen = set()
    for number, title in file.section_headings():
        if title in seen:
            message = f"repeated heading '{title}'; run `learnings tidy`"
            yield Finding(file.path, number + 1, "repeated-heading", message)
        seen.add(title)
    for number, place in file.places.items():
        if place.title and not place.section:
            message = (
                f"unknown heading; delete it, or rename it to one of: {', '.join(sections.ALL)}"
            )
            yield Finding(file.path, number + 1, "unknown-heading", message)


def _notes(memory: Memory, today: date) -> Iterator[Finding]:
    path = memory.skill.file(RAW)
    days = [entry.date for entry in memory.raw + memory.archived if entry.date]
    if not memory.raw and not days:
        yield Finding(path, 1, "silent", "no lesson yet")
    elif days and (today - max(days)).days > SILENT_DAYS:
        yield Finding(path, 1, "silent", f"no lesson since {max(days)}")
    if RAW_WARNING <= len(memory.raw) < RAW_CAP:
        yield Finding(
            path, 1, "near-cap", f"{len(memory.raw)} of {RAW_CAP} raw lessons; review soon"
        )
    if old := _old_singles(memory, today):
        message = f"{len(old)} over {AGE_OUT_DAYS} days old, and never confirmed or reviewed"
        yield Finding(path, old[0].line, "old-single", message)
    if long := [entry for entry in memory.raw if len(entry.text) > MAX_LENGTH]:
        yield Finding(path, long[0].line, "long", f"{len(long)} over {MAX_LENGTH} characters")


def _old_singles(memory: Memory, today: date) -> list[Entry]:
    """Only exact repeats count here. Comparing wordings is the weekly pass's job, and slow."""
    known = {one for decision in memory.decisions for one in decision.entries}
    for entry in memory.by_id.values():
        if entry.marks.link:
            known |= {entry.id, entry.marks.link.target}
    copies = Counter(entry.text for entry in memory.by_id.values())
    return [
        entry
        for entry in memory.raw
        if entry.date and (today - entry.date).days > AGE_OUT_DAYS
        if entry.id not in known and copies[entry.text] == 1
    ]


def _check_repository(root: Path, results: list[Audit]) -> None:
    """Three calls to git for a whole library."""
    watched = {}
    for result in results:
        for name in (RAW, CONSOLIDATED, LOCAL):
            path = result.memory.skill.file(name)
            watched[Path(os.path.realpath(path.parent), path.name)] = result, name, path
    ignored = git.ignored(root, list(watched))
    only = ("--", ":(glob,icase)**/learnings*.md")
    tracked = {root / name for name in git.ask(root, "ls-files", "-z", *only).split("\0")}
    status = git.ask(
        root, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uno", *only
    )
    changed = {root / line[3:] for line in status.split("\0")}
    for real, (result, name, path) in watched.items():
        if not path.exists():
            continue
        if name == LOCAL and real in tracked:
            message = "a local file is committed; run `git rm --cached` on it, and ignore it"
            result.findings.append(Finding(path, 1, "not-ignored", message))
        elif name == LOCAL and real not in ignored:
            message = "a local file that git does not ignore; run `learnings wire --apply`"
            result.findings.append(Finding(path, 1, "not-ignored", message))
        elif name != LOCAL and real in ignored:
            message = "ignored by git, so other machines never get it; remove the ignore rule"
            result.findings.append(Finding(path, 1, "ignored", message))
        elif name != LOCAL and (real in changed or real not in tracked):
            result.notes.append(Finding(path, 1, "uncommitted", f"{name} is not committed"))
