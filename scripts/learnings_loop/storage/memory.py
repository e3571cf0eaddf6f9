"""Everything that one skill has stored, as it is stored."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base import files
from ..base.errors import Finding, LoopError, UnreadableFile
from ..skills.home import ARCHIVE, CONSOLIDATED, LESSON_FILES, LOCAL, RAW, REVIEWS, Home
from . import marks
from .decision import Decision
from .entry import ID_LENGTH, Entry, render
from .lesson_file import LessonFile, parse
from .marks import Mark

RAW_CAP, RAW_WARNING, CONSOLIDATED_CAP = 150, 135, 60


class Memory:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.paths: list[tuple[str, Path]] = []  # each with its role
        self.files: list[LessonFile] = []
        self.kept: list[Entry] = []  # consolidated lines that decisions hold
        self.decisions: list[Decision] = []
        self.quoted: dict[Path, list[tuple[int, str]]] = {}  # every text in them, by line
        self.marks: set[Mark] = set()
        self.was_interrupted = False  # reading it finished a change that a kill had cut short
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
    home: Home, only: Iterable[str] | None = None, pending: Mapping[Path, bytes] | None = None
) -> Memory:
    """A file that cannot be read becomes a problem, not a failure.

    With `only`, the archive and its rejections are read just for what bears on the other files
    and on those ids and texts. `pending` stands in for the content of some files.
    """
    memory = Memory(home)
    if os.access(f"{home.store}/{files.STAGING}", os.F_OK):
        from . import journal

        with suppress(LoopError, OSError):  # as in a sandbox; the files lose nothing meanwhile
            memory.was_interrupted = journal.finish(home.store)
    memory.paths = home.stored()
    later: dict[str, dict[Path, bytes]] = {ARCHIVE: {}, REVIEWS: {}}
    # Entries go from the raw file to the archive, so reading in that order misses none.
    for role, path in sorted(memory.paths, key=lambda stored: stored[0] == ARCHIVE):
        with _noting(memory):
            if role not in (*LESSON_FILES, REVIEWS):
                memory.marks |= marks.load(path)
                continue
            _check_link(memory, role, path)
            data = pending[path] if pending and path in pending else files.read_bytes(path)
            if role in later:
                later[role][path] = data
            else:
                _add_file(memory, parse(path, files.decode(path, data), role))
    if only is not None and later[ARCHIVE]:
        _add_bearing(memory, later[ARCHIVE], later[REVIEWS], only)
    for path, data in later[ARCHIVE].items() if only is None else ():
        with _noting(memory):
            _add_file(memory, parse(path, files.decode(path, data), ARCHIVE))
    for path, data in later[REVIEWS].items():
        with _noting(memory):
            _add_decisions(memory, path, data)
    return memory


def role_of(name: str) -> str | None:
    """The role that a file's name gives it, such as RAW for `learnings-team.md`."""
    name = name.lower()
    if not name.startswith("learnings") or not name.endswith((".md", ".jsonl")):
        return None
    roles = (role for role in (CONSOLIDATED, ARCHIVE, LOCAL) if role.split(".")[1] in name)
    return REVIEWS if name.endswith(".jsonl") else next(roles, RAW)


@contextmanager
def _noting(memory: Memory) -> Iterator[None]:
    try:
        yield
    except UnreadableFile as error:
        memory.problems.append(error.finding)


def _add_file(memory: Memory, file: LessonFile) -> None:
    memory.files.append(file)
    memory.problems += file.problems


def _add_bearing(
    memory: Memory, archives: dict[Path, bytes], decided: dict[Path, bytes], only: Iterable[str]
) -> None:
    """Add part of each archive, and cut `decided` down to match."""
    from . import partial

    named = {*only, *(key for mark in memory.marks for key in mark.keys)}
    named.update(*map(partial.ids_decided, decided.values()))
    for path, data in archives.items():
        with _noting(memory):
            text = partial.bearing(files.decode(path, data), memory.entries(), named)
            memory.files.append(parse(path, text, ARCHIVE))
    ids = {entry.id for entry in memory.entries()} | {one[:ID_LENGTH] for one in named}
    decided.update({path: partial.without_rejections(data, ids) for path, data in decided.items()})


def _add_decisions(memory: Memory, path: Path, data: bytes) -> None:
    from . import decision_file  # needs json, which a skill with no decisions never loads

    decisions, problems, memory.quoted[path] = decision_file.load(path, data)
    memory.decisions += decisions
    memory.problems += problems
    texts = {text for one in decisions for text in (one.added, *one.removed) if text}
    held = {entry.identity for entry in memory.entries(CONSOLIDATED)}
    lines = {render(entry.date, entry.body) for entry in memory.entries(CONSOLIDATED)}
    gone = (text for text in sorted(texts) if text.partition("\n")[2] not in lines)
    kept = (entry for text in gone for entry in parse(path, text, REVIEWS).entries)
    memory.kept += [entry for entry in kept if entry.identity not in held]


def _check_link(memory: Memory, role: str, path: Path) -> None:
    """One file in two roles would approve what is appended, or delete what is archived."""
    other = None
    with suppress(OSError):
        status = os.lstat(path)
        if is_link := stat.S_ISLNK(status.st_mode):
            if not path.exists():
                raise UnreadableFile(path, 1, "links to a file that is missing; mend the link")
            other = role_of(os.path.basename(os.path.realpath(path)))
        if other is None and role != RAW and (is_link or status.st_nlink > 1):
            twins = (r for r, p in memory.paths if r != role and os.path.samefile(p, path))
            other = next(twins, None)
    if other not in (None, role):
        raise UnreadableFile(path, 1, f"links to a file in the role of {other}; remove the link")
