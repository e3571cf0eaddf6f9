"""Everything that one home has stored, in today's formats."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base import files
from ..base.errors import Finding, LoopError, UnreadableFile
from ..skills import clones
from ..skills.home import (
    ARCHIVE,
    CONSOLIDATED,
    LESSON_FILES,
    LOCAL,
    RAW,
    REVIEWS,
    Home,
    leads_astray,
)
from . import marks
from .decision import ARRIVED, VERDICTS, Decision, in_force
from .entry import Entry, render
from .lesson_file import LessonFile, parse
from .marks import Mark

RAW_CAP, RAW_WARNING, CONSOLIDATED_CAP = 150, 135, 60


class Memory:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.paths: list[tuple[str, Path]] = []  # each with its role
        self.files: list[LessonFile] = []
        self.decisions: list[Decision] = []  # as stored, so a merge may have left one twice
        self.kept: list[Entry] = []  # once approved lines, of which only a decision has a copy
        self.quoted: dict[Path, list[tuple[int, str]]] = {}  # the decisions' texts, by line
        self.marks: set[Mark] = set()
        self.was_interrupted = False  # reading it finished a change that a kill had cut short
        self.problems: list[Finding] = []

    def entries(self, *roles: str) -> list[Entry]:
        """The entries in the files of those roles, or in all."""
        wanted = roles or LESSON_FILES
        return [entry for file in self.files if file.role in wanted for entry in file.entries]

    def with_entry(self, entry: Entry) -> Memory:
        """What the home would hold with one more entry, as far as `resolve` can tell."""
        after = Memory(self.home)
        vars(after).update(vars(self), kept=[*self.kept, entry])
        return after

    def count(self, role: str) -> int:
        """How many entries a role has. One that a merge left twice counts once."""
        return len({entry.key for entry in self.entries(role)})

    @property
    def unreadable(self) -> list[Finding]:
        return [problem for problem in self.problems if problem.code == "unreadable"]

    @property
    def damage(self) -> list[Finding]:
        """The problems that may hide a lesson's state: a whole file, or a decision's line."""
        codes = ("unreadable", "bad-decision", "bad-json")
        return [problem for problem in self.problems if problem.code in codes]

    @property
    def filters(self) -> list[str]:
        """The bullets under Filter Override."""
        shared = (file for file in self.files if file.role in (CONSOLIDATED, RAW))
        return [rule for file in shared for rule in file.filters]


def read(home: Home, pending: Mapping[Path, bytes] | None = None) -> Memory:
    """What the home holds. A file that cannot be read becomes a problem, not a failure.

    `pending` stands in for the content of some files, to preview a change.
    """
    memory = Memory(home)
    if os.access(f"{home.store}/{files.STAGING}", os.F_OK):
        from . import journal

        with suppress(LoopError, OSError):  # as in a sandbox; the files lose nothing meanwhile
            memory.was_interrupted = journal.finish(home.store)
    memory.paths = home.stored()
    decision_files = {}
    # Entries go from the raw file to the archive, so reading in that order misses none.
    for role, path in sorted(memory.paths, key=lambda stored: stored[0] == ARCHIVE):
        with _noting(memory):
            if role not in (*LESSON_FILES, REVIEWS):
                memory.marks |= marks.load(path)
                continue
            _check_link(memory, role, path)
            data = pending[path] if pending and path in pending else files.read_bytes(path)
            if not data:
                _refuse_if_left_out(path)
            if role == REVIEWS:
                decision_files[path] = data
            else:
                memory.files.append(parse(path, files.decode(path, data), role))
                memory.problems += memory.files[-1].problems
    for path, data in decision_files.items():
        with _noting(memory):
            _add_decisions(memory, path, data)
    if any(decision.kind == ARRIVED for decision in memory.decisions):
        _add_decisions_left_behind(memory)
    _tell_twins_apart([*(file.entries for file in memory.files), memory.kept])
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
    """Turn a file that cannot be read into one of the memory's problems."""
    try:
        yield
    except UnreadableFile as error:
        memory.problems.append(error.finding)


def _add_decisions(memory: Memory, path: Path, data: bytes) -> None:
    """Add a file's decisions, and the former approved lines of which they keep copies."""
    if not data:
        return
    from . import decision_file  # needs json, which a home with no decisions never loads

    decisions, problems, memory.quoted[path] = decision_file.load(path, data, memory.entries())
    if memory.home.is_shipped(path):
        decisions = [decision._replace(is_shipped=True) for decision in decisions]
    memory.decisions += decisions
    memory.problems += problems
    verdicts = (decision for decision in in_force(decisions) if decision.action in VERDICTS)
    copies = ((verdict.added, *verdict.removed) for verdict in verdicts)
    texts = {text for copy in copies for text in copy if text}
    in_file = {render(line.date, line.body) for line in memory.entries(CONSOLIDATED)}
    gone = (text for text in sorted(texts) if text.rpartition("\n")[2] not in in_file)
    memory.kept += [line for text in gone for line in parse(path, text, REVIEWS).entries]


def _add_decisions_left_behind(memory: Memory) -> None:
    from .moves import left_behind

    keys = {key for entry in memory.entries() for key in entry.keys}
    own = {decision.id for decision in memory.decisions}
    theirs = left_behind(memory.home, memory.decisions, keys)
    memory.decisions += [decision for decision in theirs if decision.id not in own]


def _tell_twins_apart(lists: list[list[Entry]]) -> None:
    """One line under two headings, such as Staging and Production, is two entries.

    Only there does a heading go into an entry's key.
    """
    if not any(entry.heading for entries in lists for entry in entries):
        return
    headings: dict[str, set[str]] = {}
    for entries in lists:
        for entry in entries:
            headings.setdefault(entry.key, set()).add(entry.heading)
    for entries in lists:
        for position, entry in enumerate(entries):
            if entry.aliases and len(headings[entry.key]) > 1:
                older, with_heading = entry.aliases
                entries[position] = entry._replace(key=with_heading, aliases=(older, entry.key))


def _refuse_if_left_out(path: Path) -> None:
    """A new file in its place would make the next commit delete every lesson that git has."""
    if not os.access(path, os.F_OK) and clones.is_left_out(path.parent):
        advice = "run `git sparse-checkout add .agents/learnings` at the repository's root"
        raise UnreadableFile(path, 1, f"the sparse checkout leaves it out; {advice}")


def _check_link(memory: Memory, role: str, path: Path) -> None:
    """Refuse a file in two roles: it would approve what is appended, or delete what is archived."""
    if os.path.islink(path) and not path.exists():
        raise UnreadableFile(path, 1, "links to a file that is missing; mend the link")
    if leads_astray(role, path):
        message = f"links to a file that is not another home's {role}; remove the link"
        raise UnreadableFile(path, 1, message)
    with suppress(OSError):
        if role != RAW and os.stat(path).st_nlink > 1:  # a hard link
            for other, file in memory.paths:
                if other != role and os.path.samefile(file, path):
                    raise UnreadableFile(path, 1, f"is also {other}; remove the link")
