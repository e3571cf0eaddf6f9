"""The monthly check of wired skills."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from ..base import files, git, paths
from ..base.errors import Finding, UnreadableFile
from ..base.records import NamedTuple
from ..base.text import hidden, quoted
from ..model import proposals
from ..model.lesson import UNREVIEWED, Lessons
from ..model.resolve import resolve
from ..redaction import redact_lines
from ..redaction.spans import PERSONAL
from ..skills import addendum, repository
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, MANIFEST, RAW, SKILL
from ..storage import sections
from ..storage.entry import MAX_LENGTH
from ..storage.lesson_file import LessonFile
from ..storage.memory import CONSOLIDATED_CAP, RAW_CAP, RAW_WARNING, Memory

SILENT_DAYS = 60
OK, WARN, ORPHAN = "ok", "warn", "orphan"
SECRET, HIDDEN, FORGOTTEN = "secret", "hidden", "forgotten"
GIT_SKIPPED, NO_DRIVER = "git-skipped", "no-driver"
_BOILERPLATE = frozenset(f"## {name}" for name in (*sections.ALL, sections.FILTER))
_WORST_FIRST = (
    *(SECRET, HIDDEN, FORGOTTEN, "not-ignored", "unreadable", "conflict-markers", "bad-json"),
    *("bad-decision", "unclosed", "replaceable", "cap", ORPHAN, "ignored", "unread"),
)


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
        return min((e.date for e in self.memory.entries(RAW, CONSOLIDATED) if e.date), default=None)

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


def driver_advice(root: Path) -> str:
    return (
        f"the clone at {quoted(str(root))} has no merge driver, so git will stop on learnings "
        "files; run `learnings wire PATH --apply` in it once"
    )


def is_leak(finding: Finding) -> bool:
    return severity(finding) < _WORST_FIRST.index("unreadable")


def remedy(result: Audit, finding: Finding) -> list[str]:
    """The arguments of a command that mends a finding from any folder, if one can."""
    home, code = result.memory.home, finding.code
    folder, file = os.path.abspath(home.folder), os.path.abspath(finding.file)
    homeless = [e for e in result.memory.entries() if e.file == finding.file and not e.section]
    if code in (SECRET, HIDDEN, FORGOTTEN, "off-form", "repeated-heading", "replaceable"):
        return ["tidy", folder, "--apply"]
    if code in ("no-section", "unknown-heading") and homeless and all(e.date for e in homeless):
        return ["tidy", folder, "--section", "domain", "--apply"]
    if code in ("unread", "not-a-bullet") and finding.file == home.file(RAW):
        return ["import", file, "--into", folder, "--apply"]
    if code in (ORPHAN, NO_DRIVER, "old-addendum") and home.manifest.exists():
        return ["wire", folder, *["--refresh"] * (code == "old-addendum"), "--apply"]
    return []


def audit(memories: Iterable[Memory], today: date) -> list[Audit]:
    """One result for each skill that has an addendum or a learnings file."""
    results = [result for memory in memories if (result := _audit(memory, today))]
    repositories: dict[Path, list[Audit]] = {}
    for result in results:
        if root := paths.root_of(result.memory.home.store):
            repositories.setdefault(root, []).append(result)
    for root, members in repositories.items():
        try:
            _check_repository(root, members)
            for _ in repository.lacks_driver([result.memory.home for result in members]):
                members[0].notes.append(Finding(root, 1, NO_DRIVER, driver_advice(root)))
        except git.GitError as error:
            message = f"skipped the checks for ignored and uncommitted files: {error}"
            members[0].notes.append(Finding(root, 1, GIT_SKIPPED, message))
    return results


def _audit(memory: Memory, today: date) -> Audit | None:
    home, findings, wired = memory.home, list(memory.problems), False
    notes: list[Finding] = []
    try:
        state = addendum.state(files.read(home.manifest))
        is_skill = home.kind == SKILL
        wired = state != addendum.ABSENT
    except UnreadableFile as error:
        findings.append(error.finding)
    else:
        if not wired and not memory.files and not findings:
            return None
        if is_skill and not wired and home.store == home.folder:
            findings.append(_orphan(memory))
        elif state == addendum.OLD and home.store == home.folder:
            message = "an old addendum, with no `recall`; run `learnings wire --refresh`"
            notes.append(Finding(home.manifest, 1, "old-addendum", message))
    lessons = resolve(memory)
    findings += _caps(memory)
    for _, path in home.strays()[:1]:
        message = "an update will replace this; if it is yours, `learnings tidy SKILL` moves it"
        notes.append(Finding(path, 1, "replaceable", message))
    for file in memory.files:
        findings += _leaks(file.path, file.document.lines)
        if file.role != ARCHIVE:  # it keeps entries as they were written
            findings += [*_form(file, today), *_headings(file)]
        for entry in file.entries if lessons.forgotten else ():
            if entry.key in lessons.forgotten and file.path == home.file(file.role):
                message = "a merge brought back a forgotten entry; run `learnings tidy`"
                findings.append(Finding(file.path, entry.line, FORGOTTEN, message))
    for path, texts in memory.quoted.items():
        for line, text in texts:
            findings += [f._replace(line=line) for f in _leaks(path, text.split("\n"))][:1]
    notes += _notes(lessons, today)
    return Audit(lessons, wired, sorted(set(findings)), notes, proposals.relapses(lessons, today))


def _orphan(memory: Memory) -> Finding:
    if memory.home.manifest.exists():
        message = "no Learnings Loop addendum to tell agents of the lessons; run `learnings wire`"
        return Finding(memory.home.manifest, 1, ORPHAN, message)
    message = f"no {MANIFEST} beside it; move the lessons to their skill"
    return Finding(memory.paths[0][1], 1, ORPHAN, message)


def _caps(memory: Memory) -> Iterator[Finding]:
    raw = memory.entries(RAW)
    raw = [e for e in raw if e.file.parent == memory.home.store] if len(raw) >= RAW_CAP else []
    if (count := len({entry.identity for entry in raw})) >= RAW_CAP:
        message = f"{count} raw lessons; the cap of {RAW_CAP} stops appends, so review and archive"
        yield Finding(raw[-1].file, raw[-1].line, "cap", message)
    if (count := memory.count(CONSOLIDATED)) > CONSOLIDATED_CAP:
        last = memory.entries(CONSOLIDATED)[-1]
        message = f"{count} approved lessons, over the cap of {CONSOLIDATED_CAP}; retire some"
        yield Finding(last.file, last.line, "cap", message)


def _leaks(path: Path, lines: list[str]) -> Iterator[Finding]:
    # Most lines of a library are blank or name a section, and only part paragraphs.
    bare = ["" if (one := line.rstrip("\r\n")) in _BOILERPLATE else one for line in lines]
    kept = [(n, line) for n, line in enumerate(bare, 1) if line or bare[n - 2]]
    for (number, line), result in zip(kept, redact_lines([line for _, line in kept])):
        if result.kinds:
            kinds = ", ".join(kind.lower() for kind in result.kinds)
            message = (
                f"personal data ({kinds}); `learnings tidy` masks it. If it is a secret, rotate it"
                if PERSONAL.issuperset(result.kinds)
                else f"a secret ({kinds}); rotate it, since git keeps it, then run `learnings tidy`"
            )
            yield Finding(path, number, SECRET, message)
        for at, what in hidden(line.replace("\t", " ")).items():
            message = f"{what} (U+{ord(line[at]):04X}) can hide words; `learnings tidy` removes it"
            yield Finding(path, number, HIDDEN, message)
            break


def _form(file: LessonFile, today: date) -> Iterator[Finding]:
    for entry in file.entries:
        if entry.date and not entry.canonical:
            message = "off-form: not `- [YYYY-MM-DD] text` on one line; run `learnings tidy`"
            yield Finding(file.path, entry.line, "off-form", message)
        if entry.date and (entry.date - today).days > 1:
            message = f"{entry.date} is in the future; correct it"
            yield Finding(file.path, entry.line, "bad-date", message)
    if loose := [entry for entry in file.entries if not entry.place]:
        message = f"{len(loose)} under no section; `learnings tidy --section NAME` moves them"
        yield Finding(file.path, loose[0].line, "no-section", message)


def _headings(file: LessonFile) -> Iterator[Finding]:
    seen = set()
    for number, title in file.section_headings():
        if title in seen:
            message = f"repeated heading '{title}'; run `learnings tidy`"
            yield Finding(file.path, number + 1, "repeated-heading", message)
        seen.add(title)
    for number, place in file.places.items():
        if place.titles and not place.section:
            message = (
                "unknown heading; `learnings tidy --section NAME` moves its lessons, or rename it "
                f"to one of: {', '.join(sections.ALL)}"
            )
            yield Finding(file.path, number + 1, "unknown-heading", message)


def _notes(lessons: Lessons, today: date) -> Iterator[Finding]:
    memory = lessons.memory
    path, raw = memory.home.store / RAW, memory.entries(RAW)
    days = [entry.date for entry in memory.entries(RAW, ARCHIVE) if entry.date]
    days += [day for lesson in lessons for day in lesson.helped]
    if not lessons.all and not memory.problems:
        yield Finding(path, 1, "silent", "no lesson yet")
    elif days and (today - max(days)).days > SILENT_DAYS:
        yield Finding(path, 1, "silent", f"no lesson or mark since {max(days)}")
    if RAW_WARNING <= len(raw) < RAW_CAP:
        yield Finding(path, 1, "near-cap", f"{len(raw)} of {RAW_CAP} raw lessons; review soon")
    waiting = (one for one in lessons if one.state == UNREVIEWED and not one.is_archived)
    if old := [one for one in waiting if proposals.is_old(one, today) and not one.is_local]:
        message = f"{len(old)} not seen, used or reviewed in {proposals.AGE_OUT_DAYS} days"
        yield Finding(path, old[0].wording.line, "old-single", message)
    if long := [entry for entry in raw if len(entry.text) > MAX_LENGTH]:
        yield Finding(path, long[0].line, "long", f"{len(long)} over {MAX_LENGTH} characters")


def _check_repository(root: Path, results: list[Audit]) -> None:
    """Three calls to git for a whole library."""
    watched = {}
    for result in results:
        store = result.memory.home.store
        real = Path(paths.real(store))
        for role, path in result.memory.paths:
            if role in (RAW, CONSOLIDATED, LOCAL) and path.parent == store:
                watched[real / path.name] = result, role, path
    ignored = git.ignored(root, list(watched))
    only = ("--", ":(glob,icase)**/learnings*.md")
    tracked = {root / name for name in git.fields(root, "ls-files", "-z", *only)}
    status = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uno")
    changed = {root / line[3:] for line in git.fields(root, *status, *only)}
    for file, (result, role, path) in watched.items():
        if role == LOCAL and file in tracked:
            message = "a local file is committed; run `git rm --cached` on it, and ignore it"
            result.findings.append(Finding(path, 1, "not-ignored", message))
        elif role == LOCAL and file not in ignored:
            message = "a local file that git does not ignore; run `learnings wire --apply`"
            result.findings.append(Finding(path, 1, "not-ignored", message))
        elif role != LOCAL and file in ignored:
            message = "ignored by git, so other machines never get it; remove the ignore rule"
            result.findings.append(Finding(path, 1, "ignored", message))
        elif role != LOCAL and (file in changed or file not in tracked):
            result.notes.append(Finding(path, 1, "uncommitted", f"{role} is not committed"))
