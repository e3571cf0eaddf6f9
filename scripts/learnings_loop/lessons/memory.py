"""Everything that one skill has stored."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..base import files
from ..base.errors import Finding, Refusal, UnreadableFile
from ..base.locks import locked
from ..skills.skill import ARCHIVE, CONSOLIDATED, LESSON_FILES, LOCAL, RAW, REVIEWS, Skill
from .entry import Entry
from .file import LessonFile, parse

if TYPE_CHECKING:
    from .decisions import Decision

RAW_CAP, RAW_WARNING, CONSOLIDATED_CAP = 150, 135, 60
AGE_OUT_DAYS = 90


class Memory:
    """A skill's files, read once. A file that cannot be read becomes a problem, not a failure."""

    def __init__(self, skill: Skill) -> None:
        self.skill = skill
        self.files: dict[str, list[LessonFile]] = {name: [] for name in LESSON_FILES}
        self.decisions: list[Decision] = []
        self.problems: list[Finding] = []
        self.paths = skill.stored()
        for name, path in self.paths:
            try:
                self._load(name, path)
            except UnreadableFile as error:
                self.problems.append(error.finding)
        self.raw, self.consolidated, self.local, self.archived = (
            [entry for file in self.files[name] for entry in file.entries]
            for name in (RAW, CONSOLIDATED, LOCAL, ARCHIVE)
        )
        self._renamed = {
            d.entries[0]: d.lesson for d in self.decisions if d.action == "rename" and d.entries
        }
        # An entry in two files, as an interrupted `archive` leaves it, counts once.
        self.by_id = {e.id: e for e in (*self.local, *self.archived, *self.raw, *self.consolidated)}

    def _load(self, name: str, path: Path) -> None:
        if name == REVIEWS:
            from . import decisions  # needs json, which most appends never load

            found, problems = decisions.load(path)
            self.decisions += found
        else:
            self.files[name].append(parse(path, files.read(path)))
            problems = self.files[name][-1].problems
        self.problems += problems

    def current_id(self, entry_id: str) -> str:
        """The id today of an entry whose text `tidy` may have masked since."""
        for _ in self._renamed:
            if entry_id not in self._renamed:
                break
            entry_id = self._renamed[entry_id]
        return entry_id

    def get(self, entry_id: str) -> Entry | None:
        return self.by_id.get(self.current_id(entry_id))

    def writable(self, name: str) -> LessonFile:
        """The parsed file that new lines of this kind go to."""
        path = self.skill.file(name)
        check_link(self.skill, name)
        known = (file for file in self.files[name] if file.path == path)
        return next(known, None) or parse(path, files.read(path))

    @property
    def filters(self) -> list[str]:
        return [
            rule for name in (CONSOLIDATED, RAW) for f in self.files[name] for rule in f.filters
        ]


def is_in(entry: Entry, name: str) -> bool:
    return entry.file.name.lower() == name


def check_link(skill: Skill, name: str) -> None:
    """A skill from someone else could link its learnings file to any file of yours."""
    path = skill.file(name)
    target = os.path.basename(os.path.realpath(path)).lower()
    if not (target.startswith("learnings") and target.endswith(path.suffix.lower())):
        raise Refusal(
            f"{path}: links to a file that is not named learnings*{path.suffix}; remove the link"
        )


@contextmanager
def exclusive(skill: Skill) -> Iterator[Memory]:
    """The memory as it is now, with other writers kept out until the block ends."""
    names = (*LESSON_FILES, REVIEWS)
    for name in names:
        check_link(skill, name)
    with locked(*map(skill.file, names)):
        yield Memory(skill)
