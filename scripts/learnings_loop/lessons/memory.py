"""Everything that one skill has stored, as it is stored."""

from __future__ import annotations

import os
import stat
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ..base import files
from ..base.errors import Finding, LoopError, UnreadableFile
from ..skills.skill import ARCHIVE, CONSOLIDATED, LESSON_FILES, LOCAL, RAW, REVIEWS, Skill
from . import marks
from .decision import DISMISS, REJECT, Decision
from .entry import ID_LENGTH, Entry, plain
from .file import LessonFile, parse
from .marks import Mark

RAW_CAP, RAW_WARNING, CONSOLIDATED_CAP = 150, 135, 60


class Memory:
    def __init__(self, skill: Skill) -> None:
        self.skill = skill
        self.paths: list[tuple[str, Path]] = []  # each with its role
        self.files: list[LessonFile] = []
        self.kept: list[Entry] = []  # consolidated lines that decisions hold
        self.decisions: list[Decision] = []
        self.quoted: dict[Path, list[tuple[int, str]]] = {}  # every text in them, by line
        self.marks: set[Mark] = set()
        self.problems: list[Finding] = []

    def entries(self, *roles: str) -> list[Entry]:
        return [
            e for file in self.files if file.role in (roles or LESSON_FILES) for e in file.entries
        ]

    def count(self, role: str) -> int:
        """An entry that a merge left twice counts once."""
        return len({entry.identity for entry in self.entries(role)})

    @property
    def unreadable(self) -> list[Finding]:
        return [problem for problem in self.problems if problem.code == "unreadable"]

    @property
    def filters(self) -> list[str]:
        return [rule for f in self.files if f.role in (CONSOLIDATED, RAW) for rule in f.filters]


def read(
    skill: Skill, only: Iterable[str] | None = None, pending: Mapping[Path, bytes] | None = None
) -> Memory:
    """A file that cannot be read becomes a problem, not a failure.

    With `only`, the archive is read just for what bears on the other files and on those ids
    and texts, and cannot be written back. `pending` stands in for the content of some files.
    """
    if os.access(f"{skill.store}/{files.STAGING}", os.F_OK):
        from ..base import journal

        with suppress(LoopError, OSError):  # as in a sandbox; the files lose nothing meanwhile
            journal.finish(skill.store)
    memory = Memory(skill)
    memory.paths = skill.stored()
    # Entries go from the raw file to the archive, so reading in that order misses none.
    for role, path in sorted(memory.paths, key=lambda stored: stored[0] == ARCHIVE):
        try:
            _load(memory, role, path, only, (pending or {}).get(path))
        except UnreadableFile as error:
            memory.problems.append(error.finding)
    return memory


def role_of(name: str) -> str | None:
    """The role that a file's name gives it, such as RAW for `learnings-team.md`."""
    name = name.lower()
    if not name.startswith("learnings") or not name.endswith((".md", ".jsonl")):
        return None
    roles = (role for role in (CONSOLIDATED, ARCHIVE, LOCAL) if role.split(".")[1] in name)
    return REVIEWS if name.endswith(".jsonl") else next(roles, RAW)


def _load(
    memory: Memory, role: str, path: Path, only: Iterable[str] | None, data: bytes | None
) -> None:
    if role not in (*LESSON_FILES, REVIEWS):
        memory.marks |= marks.load(path)
        return
    _check_link(memory, role, path)
    data = files.read_bytes(path) if data is None else data
    if role == REVIEWS:
        from . import reviews  # needs json, which a skill with no decisions never loads

        decisions, problems, memory.quoted[path] = reviews.load(path, data)
        memory.decisions += decisions
        memory.problems += problems
        texts = {text for one in decisions for text in (one.added, *one.removed) if text}
        held = {(e.key, e.identity) for e in memory.entries(CONSOLIDATED)}
        kept = (e for text in sorted(texts) for e in parse(path, text, REVIEWS).entries)
        memory.kept += [entry for entry in kept if (entry.key, entry.identity) not in held]
        return
    text = files.decode(path, data)
    is_partial = role == ARCHIVE and only is not None
    file = parse(path, _bearing(text, memory, only or ()) if is_partial else text, role)
    memory.files.append(file)
    memory.problems += [] if is_partial else file.problems


def _check_link(memory: Memory, role: str, path: Path) -> None:
    """One file in two roles would approve what is appended, or delete what is archived."""
    other = None
    with suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            other = role_of(os.path.basename(os.path.realpath(path)))
        elif status.st_nlink > 1 and role != RAW:
            twins = (r for r, p in memory.paths if r != role and os.path.samefile(p, path))
            other = next(twins, None)
    if other not in (None, role):
        raise UnreadableFile(path, 1, f"links to a file in the role of {other}; remove the link")


def _bearing(archive: str, memory: Memory, only: Iterable[str]) -> str:
    """The archive without the plain one-line entries that nothing else repeats or names."""
    entries = memory.entries() + memory.kept
    named = [
        *only,
        *(e.key for e in entries),
        *(e.tags.link.target for e in entries if e.tags.link),
    ]
    named += [key for mark in memory.marks for key in mark.keys]
    for decision in memory.decisions:
        if decision.action not in (REJECT, DISMISS):
            named += [*decision.entries, *decision.about, decision.lesson]
    ids = {one[:ID_LENGTH] for one in named}
    texts = {plain(text) for text in (*only, *(entry.text for entry in entries))}
    texts |= {text.rpartition(": ")[2] for text in texts}  # a heading may have been folded in
    lines = archive.split("\n")
    kept = []
    for line, following in zip(lines, [*lines[1:], "- "]):
        body = line[15:].rstrip("\r")
        if (
            line.startswith("- [")
            and line[13:15] == "] "
            and following.startswith("- ")
            and not body.endswith((")", " ", "-->"))
            and not body.startswith(("[", " "))
            and "  " not in body
            and body.isprintable()
            and plain(body) not in texts
            and f"{zlib.crc32(f'{line[3:13]}{chr(10)}{body}'.encode()) >> 4:07x}" not in ids
        ):
            continue
        kept.append(line)
    return "\n".join(kept)
