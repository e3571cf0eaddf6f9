"""The project's addendum, in the files that clients load when a run starts.

What the clients do, as tests/external/test_instructions.py observes it:

- Codex loads the first 32 KiB of `AGENTS.override.md`, or else of `AGENTS.md`, and no imports.
- Claude Code loads `CLAUDE.md` and `.claude/CLAUDE.md`, with their `@path` imports. Recent versions
  fall back on `AGENTS.md`, so a new `CLAUDE.md` must import that file or it would hide it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..base import files, markdown
from ..base.errors import UnreadableFile
from . import addendum, wiring
from .wiring import Change

AGENTS, OVERRIDE, CLAUDE = "AGENTS.md", "AGENTS.override.md", "CLAUDE.md"
CLAUDE_FILES = (CLAUDE, ".claude/CLAUDE.md")
CODEX_BYTES = 32 * 1024
_IMPORT_HOPS = 4
# A run that starts in a subfolder expands the import only with the user's consent.
_IMPORT = f"""@{AGENTS}

If the line above was not expanded, read the repository's `{AGENTS}` first.
"""


def wired_file(root: Path) -> Path | None:
    """The first of the repository's instruction files that has the addendum."""
    candidates = (root / name for name in (AGENTS, OVERRIDE, *CLAUDE_FILES))
    return next((path for path in candidates if addendum.is_in(files.read(path))), None)


def wire(root: Path, block: str, *, refresh: bool) -> list[Change]:
    """The changes after which each client loads the addendum, and loads it once."""
    agents, claude = _real(root, AGENTS), [_real(root, name) for name in CLAUDE_FILES]
    written = [path for path in claude if files.read(path).strip()]
    holders = [agents]
    if (root / OVERRIDE).exists():
        holders.append(_real(root, OVERRIDE))
    changes = []
    if agents in _with_imports(written):  # so a copy in Claude Code's own files is one too many
        changes = [Change(path, partial(_without_addendum, path)) for path in written]
    elif claude[0] in _with_imports([agents]) or (not written and _has_own_text(agents)):
        changes = [Change(claude[0], partial(_with_import, claude[0]))]
    else:
        wired = [path for path in written if addendum.is_in(files.read(path))]
        holders.append((wired or written or claude)[0])
    adding = [
        Change(path, partial(_with_addendum, path, block, refresh))
        for path in dict.fromkeys(holders)
    ]
    return adding + [change for change in changes if change.path not in holders]


def unwire(root: Path) -> list[Change]:
    real = dict.fromkeys(_real(root, name) for name in (AGENTS, OVERRIDE, *CLAUDE_FILES))
    return [Change(path, partial(_without_ours, path)) for path in real]


def _real(root: Path, name: str) -> Path:
    """The file that `name` is, or links to."""
    path = root / name
    # Where git cannot make a link, as on Windows, it writes a file that holds the link's target.
    if (text := files.read(path)) in (AGENTS, CLAUDE):
        path = root / text
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise UnreadableFile(path, 1, "links out of the project; make it a file of its own")
    return real


def _with_imports(start: list[Path]) -> set[Path]:
    """These files, and all that Claude Code would load through them."""
    loaded = set(start)
    for _ in range(_IMPORT_HOPS):
        loaded |= {imported for path in loaded for imported in _imports(path)}
    return loaded


def _imports(path: Path) -> Iterator[Path]:
    """The Markdown files named as `@path`, outside code and comments."""
    document = markdown.scan(files.read(path))
    for line, kind in zip(document.lines, document.kinds):
        if kind in (markdown.TEXT, markdown.HEADING) and markdown.indent_of(line) < 4:
            prose = re.sub(r"`[^`]*`", "code", line)
            for name in re.findall(r"(?<![^\s*\[])@([\w./-]+\.md)\b", prose):
                if (path.parent / name).parent.is_dir():
                    yield Path(os.path.realpath(path.parent / name))


def _has_own_text(path: Path) -> bool:
    return bool(addendum.without(files.read(path)).strip())


# A file that wiring creates starts with our first line. In one that was there, even empty, a blank
# line comes first. That is how removal knows which files to delete.


def _with_addendum(path: Path, block: str, refresh: bool, text: str | None) -> str:
    if text is None:
        return block
    document = markdown.scan(text)
    if section := addendum.find(document):
        is_kept = section.ours and not refresh
        return text if is_kept else addendum.replace(document, section, block)
    wired = wiring.with_addendum(path, block, text)
    if len(wired.encode()) > CODEX_BYTES:
        return addendum.add_at_top(document, block)
    return wired


def _with_import(path: Path, text: str | None) -> str:
    text = _without_addendum(path, text)
    if text is None:
        return _IMPORT
    return addendum.add_at_end(markdown.scan(text), _IMPORT)


def _without_addendum(path: Path, text: str | None) -> str | None:
    if text is None:
        return None
    rest = wiring.without_addendum(path, text)
    return None if not rest and text.startswith("#") else rest


def _without_ours(path: Path, text: str | None) -> str | None:
    text = _without_addendum(path, text)
    if text is None or text.splitlines() == _IMPORT.splitlines():
        return None
    document, wanted = markdown.scan(text), _IMPORT.splitlines()
    lines = [line.rstrip() for line in document.lines]
    for start in range(len(lines)):
        if lines[start : start + len(wanted)] == wanted:
            return addendum.cut(document, start, start + len(wanted))
    return text
