"""Which skills Codex loads: those that a prompt mentions, and those that the model prints."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base import locations, paths
from ..skills import manifests
from ..skills.home import MANIFEST
from .hook_event import HookEvent

_MENTION = r"\$([\w:-]+)"
_LINK = r"\[\$([\w:-]+)\]\s*\((?:skill://)?([^)\n]{1,1024})\)"
_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "type", "get-content")
_WORD = r"""'[^']*'|"[^"]*"|\S+"""
_LONGEST_SCRIPT = 100_000


def mentioned(event: HookEvent) -> list[Path]:
    """The skills for each `$name` and `[$name](path)`. Of namesakes, Codex loads none."""
    prompt = event.text("prompt")
    links = dict(re.findall(_LINK, prompt)) if "[$" in prompt else {}
    files = (event.cwd / path.strip() for path in links.values())
    found = [file.parent for file in files if file.name == MANIFEST and file.is_file()]
    names = [name for name in re.findall(_MENTION, prompt, re.ASCII) if name not in links]
    for folders in _folders_by_name(names, event).values():
        if len(folders) == 1:
            found += folders
    return found


def _folders_by_name(names: list[str], event: HookEvent) -> dict[str, list[Path]]:
    """The folders that go by each name: the one in the frontmatter, after its plugin's."""
    from ..skills import plugins

    libraries = _libraries(event.start)
    found = [(library, file) for library in libraries for file in manifests.below(library)]
    if any(":" in name for name in names):
        roots = (plugin.copies[0] for plugin in plugins.installed(locations.codex()))
        found += [(root, file) for root in roots for file in manifests.below(root, hidden=True)]
    known: dict[str, dict[str, Path]] = {name: {} for name in names}
    own_names = {name.rpartition(":")[2] for name in names}
    for root, file in found:
        folder = file.parent
        name = manifests.name_among(own_names, file, default=folder.name)
        if not name:
            continue
        enclosing = (above for above in file.parents if above.is_relative_to(root))
        if plugin := next(filter(None, map(plugins.name_of, enclosing)), ""):
            name = f"{plugin}:{name}"
        if name in known:
            known[name].setdefault(paths.real(folder), folder)
    return {name: list(folders.values()) for name, folders in known.items()}


def _libraries(start: Path) -> list[Path]:
    """From where the run started up to the repository's top, if there is one; then the user's."""
    start = Path(paths.real(start))
    top = paths.root_of(start) or start
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(top)]
    clients = [folder / name for folder in folders for name in (".agents", ".codex")]
    libraries = [client / "skills" for client in (*clients, locations.agents(), locations.codex())]
    return [*libraries, locations.codex() / "skills/.system"]


def printed(event: HookEvent) -> list[Path]:
    """The skills whose SKILL.md a shell command printed. Codex has no tool for loading one."""
    folders = folders_printed(event.text("tool_input", "command"), str(event.cwd))
    return [folder for folder in map(Path, folders) if manifests.of(folder).is_file()]


def folders_printed(script: str, cwd: str) -> list[str]:
    """The folder of each SKILL.md that a script gives to `cat`, `sed` or the like."""
    if MANIFEST.lower() not in script.lower() or "\0" in script:
        return []
    files = []
    for command in re.split(r"[;&|()\n]", script[:_LONGEST_SCRIPT].replace(os.sep, "/")):
        before_redirection = re.findall(_WORD, command.partition(">")[0])
        program, *words = [word.strip("'\"") for word in before_redirection] or [""]
        edits = any(word.startswith(("-i", "--in-place")) for word in words)
        if program == "cd" and words:
            cwd = _path(words[0], cwd)
        elif os.path.basename(program).lower() in _READERS and not edits:
            files += [os.path.split(_path(word, cwd)) for word in words]
    return [folder or "." for folder, name in files if name.lower() == MANIFEST.lower()]


def _path(word: str, cwd: str) -> str:
    """The path that a shell in `cwd` takes this word for."""
    first, _, rest = word.partition("/")
    path = f"{locations.home()}/{rest}" if first in ("~", "$HOME") else os.path.join(cwd, word)
    return os.path.normpath(path)
