"""What one command will change in one skill. Nothing is written until `store.write`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..base import files
from ..base.errors import Refusal
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, LOCAL_MARKS, MARKS, RAW, REVIEWS
from . import editing, sections
from .decision import Decision
from .editing import Titles
from .entry import Entry
from .lesson_file import UNCLOSED, LessonFile, parse
from .marks import Mark
from .memory import Memory

_TITLES = {RAW: "lessons", LOCAL: "local notes", ARCHIVE: "archived lessons"}


class Changes:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.decisions: list[Decision] = []
        self.scrub: Callable[[str], str] | None = None  # for the texts that decisions keep
        self.contents: dict[Path, bytes | None] = {}  # whole files; None deletes one
        self.results: dict[str, LessonFile] = {}  # by role, once `render` has run
        self._added: dict[str, dict[Titles, list[Sequence[str]]]] = {}
        self._removed: list[Entry] = []

    def add(self, role: str, place: Titles, lines: Sequence[str]) -> None:
        """Add one bullet, given without line ends, under the headings `place`."""
        self._added.setdefault(role, {}).setdefault(place, []).append(lines)

    def remove(self, entries: Iterable[Entry]) -> None:
        """Those that a plugin ships, or that only a decision keeps, stay where they are."""
        self._removed += [entry for entry in entries if self.is_ours(entry)]

    def is_ours(self, entry: Entry | LessonFile) -> bool:
        path = entry.file if isinstance(entry, Entry) else entry.path
        home = self.memory.home
        if path.parent == home.store or entry.role == REVIEWS:
            return True
        return entry.role == LOCAL and not (path.parent == home.folder and home.is_plugin)

    def mark(self, mark: Mark, *, local: bool = False) -> None:
        folder = self.memory.home.file(LOCAL_MARKS if local else MARKS)
        if local and not (folder / ".gitignore").exists():
            self.contents[folder / ".gitignore"] = b"*\n"
        self.contents[folder / mark.name] = b""

    def lines_of(self, entry: Entry) -> list[str]:
        """An entry as it is written, for a copy elsewhere."""
        file = next(file for file in self.memory.files if file.path == entry.file)
        return editing.outdented(file.lines_of(entry.line - 1, entry.end))

    def render(self) -> dict[Path, bytes | None]:
        """The new content of each file, those that gain lessons first."""
        home = self.memory.home
        contents: dict[Path, bytes | None] = {}
        # An approval with no line would read as a lesson that a person had deleted.
        pair = (CONSOLIDATED, REVIEWS) if CONSOLIDATED in self._added else (REVIEWS, CONSOLIDATED)
        for role in (ARCHIVE, *pair, RAW, LOCAL):
            paths = {entry.file for entry in self._removed if entry.role == role}
            if role == REVIEWS:
                contents.update(self._reviews())
                continue
            for path in sorted(paths | ({home.file(role)} if role in self._added else set())):
                self.results[role] = self._edited(role, path)
                contents[path] = self.results[role].document.text.encode()
        return {**contents, **self.contents}

    def _reviews(self) -> dict[Path, bytes]:
        if not self.decisions and not self.scrub:
            return {}
        from . import decision_file

        path = self.memory.home.file(REVIEWS)
        before = self.contents.pop(path, None) or files.read_bytes(path)
        after = decision_file.rewritten(before, self.decisions, self.scrub)
        return {path: after} if after != files.read_bytes(path) else {}

    def _edited(self, role: str, path: Path) -> LessonFile:
        """The file after its edits, or a refusal if any entry would not read back as it was."""
        known = (file for file in self.memory.files if file.path == path)
        file = next(known, None) or parse(path, files.read(path), role)
        editing.refuse_if_conflicted(file)
        removed = {entry.line: entry for entry in self._removed if entry.file == path}
        expected = Counter(e.identity for e in file.entries if e.line not in removed)
        added = self._added.get(role, {}) if path == self.memory.home.file(role) else {}
        if removed:
            editing.refuse_if_damaged(file)
            spans = ((entry.line - 1, entry.end) for entry in removed.values())
            file = parse(path, editing.remove(file, spans), role)
        if added and not file.document.text.strip(files.BOM + " \t\r\n"):
            end = len(file.document.lines)
            file = parse(path, file.document.splice(end, end, self._seed(role).splitlines()), role)
        if added:
            for place, blocks in added.items():
                new = parse(path, as_text(place, [line for one in blocks for line in one])).entries
                expected.update(entry.identity for entry in new)
                if len(new) != len(blocks):
                    raise Refusal(f"{path}: the text would not read back as a lesson; reword it")
            file = parse(path, editing.insert(file, added, in_order=role == ARCHIVE), role)
        if Counter(entry.identity for entry in file.entries) != expected:
            hidden = [str(problem) for problem in file.problems if problem.code == UNCLOSED]
            message = f"{path}: an entry would not read the same afterwards; mend its indentation"
            raise Refusal(hidden[0] if hidden else message)
        return file

    def _seed(self, role: str) -> str:
        if role == CONSOLIDATED:
            from ..skills.wiring import seed_text

            return seed_text(self.memory.home)
        return sections.skeleton(f"{self.memory.home.name}: {_TITLES[role]}")


def as_text(place: Titles, lines: Sequence[str]) -> str:
    """Lines under their headings, as a text that reads the same by itself."""
    headings = [f"{'#' * min(level, 6)} {title}" for level, title in enumerate(place, 2)]
    return "\n".join([*headings, *lines])
