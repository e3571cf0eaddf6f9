"""The monthly check of the homes that have lessons or an addendum."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from ..base import files, paths
from ..base.errors import Finding, UnreadableFile
from ..base.records import NamedTuple
from ..model import proposals
from ..model.lesson import UNREVIEWED, UNSETTLED, Lessons
from ..model.resolve import resolve
from ..skills import addendum, installers, instructions, phrases, stores
from ..skills.home import ARCHIVE, CONSOLIDATED, MANIFEST, PROJECT, RAW, SKILL
from ..storage.decision import ARRIVED, MOVE
from ..storage.entry import MAX_LENGTH
from ..storage.memory import CONSOLIDATED_CAP, RAW_CAP, RAW_WARNING, Memory
from ..storage.wording import shown
from . import audit_files, audit_git
from .audit_files import FORGOTTEN, HIDDEN, SECRET

SILENT_DAYS = 60
OK, WARN, ORPHAN = "ok", "warn", "orphan"
_WORST_FIRST = (
    *(SECRET, HIDDEN, FORGOTTEN, "not-ignored", "unreadable", "conflict-markers", "bad-json"),
    *("bad-decision", "unclosed", "vanished", "half-moved", "cap", ORPHAN, "ignored", "unread"),
)
_FAIL_NOTHING = ("old-addendum", "no-addendum", "not-installed", *audit_git.NOTES)


class Audit(NamedTuple):
    lessons: Lessons
    addendum: bool
    findings: list[Finding]
    notes: list[Finding]  # cues for a person, which fail nothing
    relapses: int

    @property
    def memory(self) -> Memory:
        return self.lessons.memory

    @property
    def oldest(self) -> date | None:
        entries = self.memory.entries(RAW, CONSOLIDATED)
        return min((entry.date for entry in entries if entry.date), default=None)

    @property
    def unreviewed(self) -> int:
        return sum(lesson.state == UNREVIEWED and not lesson.is_local for lesson in self.lessons)

    @property
    def helped(self) -> int:
        return sum(bool(lesson.helped) for lesson in self.lessons)

    @property
    def status(self) -> str:
        if any(finding.code == ORPHAN for finding in self.findings):
            return ORPHAN
        return WARN if self.findings else OK


def severity(finding: Finding) -> int:
    """A key that sorts the worst first: a credential, then what leaks or loses, then form."""
    if finding.code == SECRET and finding.message.startswith("a secret"):
        return -1
    return _WORST_FIRST.index(finding.code) if finding.code in _WORST_FIRST else len(_WORST_FIRST)


def is_leak(finding: Finding) -> bool:
    return severity(finding) < _WORST_FIRST.index("unreadable")


def remedy(result: Audit, finding: Finding) -> list[str]:
    """The arguments of a command that mends a finding from any folder, if one can."""
    home, code = result.memory.home, finding.code
    folder, file = os.path.abspath(home.folder), os.path.abspath(finding.file)
    if code in (SECRET, HIDDEN, FORGOTTEN, "off-form", "repeated-heading", "replaceable"):
        return ["tidy", folder, "--apply"]
    if code in ("no-section", "unknown-heading"):
        in_file = (entry for entry in result.memory.entries() if entry.file == finding.file)
        loose = [entry for entry in in_file if not entry.section]
        if loose and all(entry.date for entry in loose):
            return ["tidy", folder, "--section", "domain", "--apply"]
    if code in ("unread", "not-a-bullet") and finding.file == home.file(RAW):
        return ["import", file, "--into", folder, "--apply"]
    if code == "old-addendum":
        return ["wire", folder, "--refresh", "--apply"]
    if code in (ORPHAN, audit_git.NO_DRIVER, "no-addendum") and home.takes_lessons:
        return ["wire", folder, "--apply"]
    return []


def audit(memories: Sequence[Memory], today: date) -> list[Audit]:
    """One result for each home that has an addendum or a learnings file, or has lost one."""
    from_git = audit_git.check(memories)
    results = (_audit(memory, from_git[memory.home], today) for memory in memories)
    return [result for result in results if result]


def _audit(memory: Memory, from_git: list[Finding], today: date) -> Audit | None:
    """One home's result, or None if it has no loop."""
    home, found = memory.home, [*memory.problems, *from_git]
    try:
        file = instructions.wired_file(home.repository) if home.kind == PROJECT else home.manifest
        text = files.read(file) if file else ""
    except UnreadableFile as error:
        is_wired = False
        found.append(error.finding)
    else:
        is_wired = addendum.is_in(text)
        if memory.paths and not is_wired:
            found += _unwired(memory)
        elif file and is_wired and not phrases.has_recall(text) and not home.is_installed:
            message = "an old addendum, with no `recall`; run `learnings wire --refresh`"
            found.append(Finding(file, 1, "old-addendum", message))
    findings = [finding for finding in found if finding.code not in _FAIL_NOTHING]
    if not (is_wired or memory.paths or findings):
        return None
    lessons = resolve(memory)
    findings = sorted({*findings, *_caps(memory), *audit_files.check(lessons, today)})
    moves = (move for move in lessons.decisions if move.action == MOVE and not move.is_shipped)
    if departures := [move for move in moves if move.kind != ARRIVED]:
        from . import audit_moves

        findings += dict.fromkeys(audit_moves.check(lessons, departures))
    notes = [*_notes(lessons, today), *(note for note in found if note.code in _FAIL_NOTHING)]
    return Audit(lessons, is_wired, findings, notes, proposals.relapses(lessons, today))


def _unwired(memory: Memory) -> Iterator[Finding]:
    """What keeps agents from finding the lessons of a home that has no addendum."""
    home = memory.home
    if home.kind == PROJECT:
        message = "only the hook delivers the project's lessons; run `learnings wire project`"
        yield Finding(home.repository / instructions.AGENTS, 1, "no-addendum", message)
    elif not home.takes_lessons:
        yield _without_skill(home.folder, memory.paths[0][1])
    elif home.kind == SKILL and home.store == home.folder:
        message = "no Learnings Loop addendum to tell agents of the lessons; run `learnings wire`"
        yield Finding(home.manifest, 1, ORPHAN, message)


def _without_skill(folder: Path, file: Path) -> Finding:
    served = [Path(paths.real(skill)) for skill in stores.served_by(folder)]
    if any(map(installers.is_listed, served)):
        return Finding(file, 1, "not-installed", "the lock file lists its skill, which is not here")
    if served:
        message = "no skill uses this store; if the skill was renamed, give the store its new name"
        return Finding(file, 1, ORPHAN, message)
    return Finding(
        file, 1, ORPHAN, f"no {MANIFEST} beside it; move this file to its skill's folder"
    )


def _caps(memory: Memory) -> Iterator[Finding]:
    raw = [entry for entry in memory.entries(RAW) if not memory.home.is_shipped(entry.file)]
    if (count := len({entry.key for entry in raw})) >= RAW_CAP:
        message = f"{count} raw lessons; the cap of {RAW_CAP} stops appends, so review and archive"
        yield Finding(raw[-1].file, raw[-1].line, "cap", message)
    if (count := memory.count(CONSOLIDATED)) > CONSOLIDATED_CAP:
        last = memory.entries(CONSOLIDATED)[-1]
        message = f"{count} approved lessons, over the cap of {CONSOLIDATED_CAP}; retire some"
        yield Finding(last.file, last.line, "cap", message)


def _notes(lessons: Lessons, today: date) -> Iterator[Finding]:
    """What its owner may want to know, and what fails nothing."""
    memory = lessons.memory
    path, raw = memory.home.store / RAW, memory.entries(RAW)
    days = [entry.date for entry in memory.entries(RAW, ARCHIVE) if entry.date]
    days += [day for lesson in lessons for day in lesson.helped]
    for lesson in lessons:
        if lesson.state == UNSETTLED:
            message = (
                f"{lesson.id} is unsettled and reaches no agent: {shown(lesson.disagreement)}; "
                "decide in `learnings review`"
            )
            yield Finding(lesson.wording.file, lesson.wording.line, UNSETTLED, message)
    if strays := memory.home.strays():
        _, stray = strays[0]
        threat = "an update" if memory.home.is_shipped(stray) else "the removal of its folder"
        message = f"{threat} will take this; if it is yours, `learnings tidy SKILL` moves it"
        yield Finding(stray, 1, "replaceable", message)
    if not lessons.all and not memory.problems:
        yield Finding(path, 1, "silent", "no lesson yet")
    elif days and (today - max(days)).days > SILENT_DAYS:
        yield Finding(path, 1, "silent", f"no lesson or mark since {max(days)}")
    if RAW_WARNING <= len(raw) < RAW_CAP:
        yield Finding(path, 1, "near-cap", f"{len(raw)} of {RAW_CAP} raw lessons; review soon")
    waiting = (
        lesson
        for lesson in lessons
        if lesson.state == UNREVIEWED and not lesson.is_archived and not lesson.is_local
    )
    if old := [lesson for lesson in waiting if proposals.is_old(lesson, today)]:
        message = f"{len(old)} not seen, used or reviewed in {proposals.AGE_OUT_DAYS} days"
        yield Finding(path, old[0].wording.line, "old-single", message)
    if long := [entry for entry in raw if len(entry.text) > MAX_LENGTH]:
        yield Finding(path, long[0].line, "long", f"{len(long)} over {MAX_LENGTH} characters")
