"""Read feedback memories: what an agent was told to do differently, and why."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..base import files, git, jsonl, locations, markdown, paths
from ..base.errors import Finding, LoopError, UnreadableFile
from ..base.text import squeezed
from ..redaction import clean
from ..skills import frontmatter

_INDEX = "memory.md"
_MEMORY_SETTING = "autoMemoryDirectory"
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
    """The memories in a file or folder. If a folder has none, those of its project."""
    if not place.exists():
        raise LoopError(f"{place}: no such folder; name a project or a folder of memories")
    if place.is_file():
        return _distinct([place], problems)
    is_root = any((place / sign).exists() for sign in (".claude", ".git"))
    if not is_root and (is_named or paths.root_of(place) is None):
        if memories := _distinct(place.rglob(_PAGES), problems):
            return memories
    return _distinct(_project_files(place, problems), problems)


def _project_files(place: Path, problems: list[Finding]) -> Iterator[Path]:
    """The files that may hold memories of `place`, in any worktree of its repository."""
    root = paths.root_of(place)
    for folder in {place.resolve(), *(git.worktrees(root) if root else ())}:
        yield from folder.glob(f".claude/agent-memory*/**/{_PAGES}")
        yield from (folder / "MEMORY.md", folder / ".claude/MEMORY.md")
        for memory in _auto_memories(folder, problems):
            yield from (*memory.glob(_PAGES), *memory.glob(f"*/{_PAGES}"))


def _auto_memories(folder: Path, problems: list[Finding]) -> Iterator[Path]:
    """Where Claude Code keeps the memories of `folder`: its usual place, and one that is set."""
    key = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    pattern = key if len(key) <= 200 else f"{key[:200]}-*"  # the client cuts it, and adds a hash
    yield from locations.claude().glob(f"projects/{pattern}/memory")
    settings = (folder / ".claude/settings.local.json", folder / ".claude/settings.json")
    for path in (*settings, locations.claude() / "settings.json"):
        record = jsonl.loads(files.read_bytes(path).strip() or "{}")
        if record is None:
            problems.append(Finding(path, 1, "bad-json", "not JSON, so it names no memory folder"))
            continue
        chosen = os.path.expanduser(jsonl.string(record, _MEMORY_SETTING))
        if os.path.isabs(chosen):
            yield Path(chosen)
            return


def _distinct(found: Iterable[Path], problems: list[Finding]) -> list[Feedback]:
    """The memories in these files. Copies count once, since a copy is no recurrence."""
    pages = sorted(filter(os.path.isfile, set(found)))
    known = {path.name for path in pages}
    distinct: dict[str, Feedback] = {}
    for path in pages:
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
    return Feedback(source, **{field: squeezed(text) for field, text in texts.items()})
