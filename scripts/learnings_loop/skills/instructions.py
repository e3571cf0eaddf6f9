"""The project's addendum, in the files that clients load when a run starts.

What the clients do, as tests/external/test_instructions.py observes it:

- Codex loads the first 32 KiB of `AGENTS.override.md`, or else of `AGENTS.md`, and no imports.
- Claude Code loads `CLAUDE.md` and `.claude/CLAUDE.md`, with their `@path` imports. Recent versions
  fall back on `AGENTS.md`, so a new `CLAUDE.md` must import that file or it would hide it.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base import files, markdown
from ..base.errors import UnreadableFile
from . import addendum, wiring
from .wiring import Edit

AGENTS, OVERRIDE, CLAUDE = "AGENTS.md", "AGENTS.override.md", "CLAUDE.md"
CLAUDE_FILES = (CLAUDE, ".claude/CLAUDE.md")
CODEX_BYTES = 32 * 1024
# A run that starts in a subfolder expands the import only with the user's consent.
_IMPORT = f"""@{AGENTS}

If the line above was not expanded, read the repository's `{AGENTS}` first.
"""


def wired_file(root: Path) -> Path | None:
    """The first of the repository's instruction files that has the addendum."""
    candidates = (root / name for name in (AGENTS, OVERRIDE, *CLAUDE_FILES))
    return next((path for path in candidates if addendum.is_in(files.read(path))), None)


def wire(root: Path, block: str, *, refresh: bool) -> list[Edit]:
    """The edits after which each client loads the addendum, and loads it once."""
    for name in os.listdir(root):
        for wanted in (AGENTS, CLAUDE):
            if name.lower() == wanted.lower() and not os.path.lexists(root / wanted):
                raise UnreadableFile(root / name, 1, f"clients load only {wanted}; rename it")
    agents, claude = _real(root, AGENTS), [_real(root, name) for name in CLAUDE_FILES]
    in_use = [path for path in claude if files.read(path).strip()]
    holders = [agents, _real(root, OVERRIDE)] if (root / OVERRIDE).exists() else [agents]
    others = {}
    if any(_loads(path, agents) for path in in_use):  # a copy in those would be loaded twice
        others = {path: _without_addendum(path) for path in in_use if path not in holders}
    elif in_use and not _loads(agents, claude[0]):  # each client has a file of its own
        wired = [path for path in in_use if addendum.is_in(files.read(path))]
        holders.append((wired or in_use)[0])
    elif addendum.without(files.read(agents)).strip():  # the owner writes in AGENTS.md
        others = {claude[0]: _with_import(_without_addendum(claude[0]))}
    else:
        holders.append(claude[0])
    return wiring.edits({path: _with_addendum(path, block, refresh) for path in holders} | others)


def unwire(root: Path) -> list[Edit]:
    real = (_real(root, name) for name in (AGENTS, OVERRIDE, *CLAUDE_FILES))
    return wiring.edits({path: _without_import(_without_addendum(path)) for path in real})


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


def _loads(path: Path, other: Path) -> bool:
    """Tell whether `path` is `other`, or names it as `@other` outside code and comments."""
    document = markdown.scan(files.read(path))
    loaded = {path}
    for line, kind in zip(document.lines, document.kinds):
        if kind in (markdown.TEXT, markdown.HEADING) and markdown.indent_of(line) < 4:
            names = re.findall(r"(?<![^\s*\[])@([\w./-]+\.md)\b", re.sub(r"`[^`]*`", "code", line))
            loaded.update(Path(os.path.realpath(path.parent / name)) for name in names)
    return other in loaded


# A file that wiring creates starts with our first line. In one that was there, even empty, a blank
# line comes first. That is how removal knows which files to delete.


def _with_addendum(path: Path, block: str, refresh: bool) -> str:
    """The file's text with the addendum, at the top if Codex would not read as far as the end."""
    if not path.exists():
        return block
    document = markdown.scan(files.read(path))
    section = addendum.find(document)
    if section and section.ours and not refresh:
        return document.text
    wired = addendum.put(path, document.text, block)
    if section or len(wired.encode()) <= CODEX_BYTES:
        return wired
    frontmatter = markdown.frontmatter_span(document.lines)
    top = frontmatter[1] + 1 if frontmatter else 0
    return document.splice(top, top, [*block.splitlines(), ""])


def _without_addendum(path: Path) -> str | None:
    """The owner's text, or None if there is to be no such file."""
    rest = wiring.without_addendum(path)
    is_only_ours = not rest and files.read(path).startswith("#")
    return None if is_only_ours or not path.exists() else rest


def _with_import(text: str | None) -> str:
    return _IMPORT if text is None else addendum.add_at_end(markdown.scan(text), _IMPORT)


def _without_import(text: str | None) -> str | None:
    document, wanted = markdown.scan(text or ""), _IMPORT.splitlines()
    lines = [line.rstrip() for line in document.lines]
    for start in range(len(lines)):
        if lines[start : start + len(wanted)] == wanted:
            return None if lines == wanted else addendum.cut(document, start, start + len(wanted))
    return text
