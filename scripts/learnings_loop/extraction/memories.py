"""Read feedback memories: what an agent was told to do differently, and why."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..base import files, markdown
from ..base.errors import Finding, LoopError, UnreadableFile
from ..base.paths import root_of
from ..redaction import clean
from ..skills import frontmatter
from . import auto_memory

_INDEX = "memory.md"
_PAGES = "*.[mM][dD]"
_LABELS = {"why": "why", "이유": "why", "how to apply": "how", "적용 방법": "how"}
_LABEL = rf"(?im)(?:^[ \t#>*-]*|\*\*)({'|'.join(_LABELS)})(?:\*\*)?[ \t]*(?::|$)(?:\*\*)?"


class Feedback(NamedTuple):
    source: str
    summary: str
    why: str
    how: str

    @property
    def point(self) -> str:
        """The text by which memories are compared."""
        return f"{self.why} {self.how}".strip() or self.summary


def read(place: Path, problems: list[Finding], *, is_named: bool) -> list[Feedback]:
    """The memories in a file or folder. A folder that has none stands for its project."""
    if not place.exists():
        raise LoopError(f"{place}: no such folder; name a project or a folder of memories")
    if place.is_file():
        return _distinct([place], problems)
    is_root = any((place / sign).exists() for sign in (".claude", ".git"))
    if not is_root and (is_named or root_of(place) is None):
        if memories := _distinct(place.rglob(_PAGES), problems):
            return memories
    return _distinct(_project_files(place, problems), problems)


def _project_files(place: Path, problems: list[Finding]) -> Iterator[Path]:
    work = auto_memory.work_folders(place, problems)
    for folder in work:
        yield from folder.glob(f".claude/agent-memory*/**/{_PAGES}")
        yield from (folder / "MEMORY.md", folder / ".claude/MEMORY.md")
    for folder in auto_memory.folders(work, problems):  # two levels: a setting may name a vast one
        yield from (*folder.glob(_PAGES), *folder.glob(f"*/{_PAGES}"))


def _distinct(found: Iterable[Path], problems: list[Finding]) -> list[Feedback]:
    """The memories in these files. Copies count once, since a copy is no recurrence."""
    paths = sorted(filter(os.path.isfile, set(found)))
    known = {path.name for path in paths}
    distinct: dict[str, Feedback] = {}
    for path in paths:
        try:
            text = files.read(path)
        except UnreadableFile as error:
            problems.append(error.finding)
            continue
        is_index = path.name.lower() == _INDEX
        memories = _read_index(path, text, known) if is_index else _read_file(path, text, problems)
        for memory in memories:
            distinct.setdefault(f"{memory.summary} {memory.why} {memory.how}".lower(), memory)
    return [memory for memory in distinct.values() if memory.point]


def _read_file(path: Path, text: str, problems: list[Finding]) -> Iterator[Feedback]:
    head = frontmatter.parse(text)
    if path.name.lower().startswith("feedback") or head.text("type").lower() == "feedback":
        problems += [Finding(path, line, "frontmatter", message) for line, message in head.warnings]
        yield _feedback(str(path), head.body, head.text("description") or head.text("name"))


def _read_index(path: Path, text: str, known: set[str]) -> Iterator[Feedback]:
    """Each bullet or subsection under a Feedback heading, unless it only points to a memory."""
    document = markdown.scan(text)
    level, in_subsection = 0, False  # `level` is that of the Feedback heading; 0 outside one
    items: list[tuple[int, list[str]]] = []
    for number, line in enumerate(document.lines):
        if heading := document.headings.get(number):
            in_subsection = bool(level) and heading.level > level
            if in_subsection:
                items.append((number, [heading.title + "\n"]))
            else:
                level = heading.level if re.search("feedback|피드백", heading.title.lower()) else 0
        elif level and document.kinds[number] == markdown.TEXT:
            is_item = re.match(r"[-*+] |\d+\. ", line) and not re.match(_LABEL, line)
            if is_item and not in_subsection:
                items.append((number, [line.partition(" ")[2]]))
            elif items:
                items[-1][1].append(line)
    for number, lines in items:
        body = "".join(lines)
        if known.isdisjoint(re.findall(r"[\w.-]+\.md", body)):
            yield _feedback(f"{path}:{number + 1}", body, "")


def _feedback(source: str, body: str, title: str) -> Feedback:
    summary, *parts = re.split(_LABEL, clean(body[:20_000].replace("\r\n", "\n")))
    texts = {"summary": summary.strip() or clean(title), "why": "", "how": ""}
    for label, text in zip(parts[0::2], parts[1::2]):
        texts[_LABELS.get(label.lower(), "summary")] = text
    return Feedback(source, **{field: " ".join(text.split()) for field, text in texts.items()})
