"""What one command will change in one home. Nothing is written until `writing.write`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..base import files
from ..base.errors import Refusal
from ..skills.home import ARCHIVE, CONSOLIDATED, LOCAL, LOCAL_MARKS, MARKS, RAW, REVIEWS
from . import editing, marks, sections
from .decision import Decision
from .editing import AT_END, SORTED, Titles, as_text
from .entry import Entry
from .lesson_file import LessonFile, parse
from .marks import Mark
from .memory import Memory
from .unread import UNCLOSED

_TITLES = {RAW: "lessons", LOCAL: "local notes", ARCHIVE: "archived lessons"}


class Changes:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.decisions: list[Decision] = []
        self.scrub: Callable[[str], str] | None = None  # for the texts that decisions keep
        self.contents: dict[Path, bytes | None] = {}  # whole files; None deletes one
        self.results: dict[str, LessonFile] = {}  # by role, once `render` has run
        self.raw_order = AT_END  # where new bullets go in the raw file
        self._marks: dict[str, set[Mark]] = {}  # by role
        self._added: dict[str, dict[Titles, list[Sequence[str]]]] = {}
        self._removed: list[Entry] = []
        self._rendered: dict[Path, LessonFile] = {}  # so that a preview's work is not done again

    def add(self, role: str, place: Titles, lines: Sequence[str]) -> None:
        """Add one bullet, given without line ends, under the headings `place`."""
        self._added.setdefault(role, {}).setdefault(place, []).append(lines)
        self._rendered.clear()

    def remove(self, entries: Iterable[Entry]) -> None:
        """Take entries out of their files, unless a publisher ships them."""
        self._removed += [entry for entry in entries if self.is_ours(entry)]
        self._rendered.clear()

    def is_ours(self, item: Entry | LessonFile) -> bool:
        """False for what a publisher ships, which is never edited."""
        return not self.memory.home.is_shipped(item.file if isinstance(item, Entry) else item.path)

    def mark(self, mark: Mark, *, local: bool = False) -> None:
        self._marks.setdefault(LOCAL_MARKS if local else MARKS, set()).add(mark)

    def lines_of(self, entry: Entry) -> list[str]:
        """An entry as it is written, for a copy elsewhere."""
        file = next(file for file in self.memory.files if file.path == entry.file)
        return editing.outdented(file.lines_of(entry.line - 1, entry.end))

    def render(self) -> dict[Path, bytes | None]:
        """The new content of each file, those that gain lessons first."""
        contents: dict[Path, bytes | None] = {}
        # A reader between two of the writes must find each wording in a line or in a decision.
        pair = (CONSOLIDATED, REVIEWS) if CONSOLIDATED in self._added else (REVIEWS, CONSOLIDATED)
        for role in (ARCHIVE, *pair, RAW, LOCAL):
            if role == REVIEWS:
                contents.update(self._reviews())
                continue
            paths = {entry.file for entry in self._removed if entry.role == role}
            if role in self._added:
                paths.add(self.memory.home.file(role))
            for path in sorted(paths):
                if path not in self._rendered:
                    self._rendered[path] = self._edited(role, path)
                self.results[role] = self._rendered[path]
                contents[path] = self.results[role].document.text.encode()
        return {**contents, **self._mark_files(), **self.contents}

    def _mark_files(self) -> dict[Path, bytes]:
        contents = {}
        for role, new in self._marks.items():
            folder = self.memory.home.file(role)
            if role == LOCAL_MARKS and not (folder / ".gitignore").exists():
                contents[folder / ".gitignore"] = b"*\n"
            name, content = marks.small_file(new)
            contents[folder / name] = content
        return contents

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
        expected = Counter(entry.identity for entry in file.entries if entry.line not in removed)
        added = self._added.get(role, {})
        if added and path != self.memory.home.file(role):
            added = {}
        if removed:
            editing.refuse_if_damaged(file)
            spans = ((entry.line - 1, entry.end) for entry in removed.values())
            file = parse(path, editing.remove(file, spans), role)
        if added and not file.document.text.strip(files.BOM + " \t\r\n"):
            end = len(file.document.lines)
            file = parse(path, file.document.splice(end, end, self._seed(role).splitlines()), role)
        if added:
            for place, blocks in added.items():
                lines = [line for block in blocks for line in block]
                new = parse(path, as_text(place, lines)).entries
                expected.update(entry.identity for entry in new)
                if len(new) != len(blocks):
                    raise Refusal(f"{path}: the text would not read back as a lesson; reword it")
            order = {ARCHIVE: SORTED, RAW: self.raw_order}.get(role, AT_END)
            file = parse(path, editing.insert(file, added, order), role)
        if Counter(entry.identity for entry in file.entries) != expected:
            hidden = [str(problem) for problem in file.problems if problem.code == UNCLOSED]
            message = f"{path}: an entry would not read the same afterwards; mend its indentation"
            raise Refusal(hidden[0] if hidden else message)
        return file

    def _seed(self, role: str) -> str:
        """The text with which a new file starts."""
        if role == CONSOLIDATED:
            from ..skills.wiring import seed_text

            return seed_text(self.memory.home)
        return sections.skeleton(f"{self.memory.home.name}: {_TITLES[role]}")
