"""Which skills Codex loads: those that a prompt mentions, and those that the model prints."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base import locations, paths
from ..skills import plugins
from ..skills.home import MANIFEST, Home
from .hook_event import HookEvent

_MENTION = r"\$([\w:-]+)"
_LINK = r"\[\$([\w:-]+)\]\s*\((?:skill://)?([^)\n]{1,1024})\)"
_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "type", "get-content")
_WORD = r"""'[^']*'|"[^"]*"|\S+"""
_LONGEST_SCRIPT = 100_000


def mentioned(event: HookEvent) -> list[Home]:
    """The skills for each `$name` and `[$name](path)`. Of namesakes, Codex loads none."""
    prompt = event.text("prompt")
    links = dict(re.findall(_LINK, prompt))
    files = (event.cwd / path.strip() for path in links.values())
    found = [Home.at(file.parent) for file in files if file.name == MANIFEST and file.is_file()]
    mentions = dict.fromkeys(re.findall(_MENTION, prompt, re.ASCII))
    if names := [name for name in mentions if name not in links]:
        known = _skills_by_name(names, event)
        found += [Home.at(known[name][0]) for name in names if len(known[name]) == 1]
    return found


def _skills_by_name(names: list[str], event: HookEvent) -> dict[str, list[Path]]:
    """The folders that go by each name: the one in the frontmatter, after its plugin's."""
    libraries = _libraries(event.start)
    found = [(library, folder) for library in libraries for folder in plugins.below(library)]
    if any(":" in name for name in names):
        roots = (plugin.copies[0] for plugin in plugins.installed(locations.codex()))
        found += [(root, folder) for root in roots for folder in plugins.below(root, hidden=True)]
    known: dict[str, dict[str, Path]] = {name: {} for name in names}
    own_names = {name.rpartition(":")[2] for name in names}
    for root, folder in found:
        name = plugins.head(Home.at(folder).manifest).text("name") or folder.name
        if name not in own_names:
            continue
        enclosing = (above for above in (folder, *folder.parents) if above.is_relative_to(root))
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


def printed(event: HookEvent) -> list[Home]:
    """The skills whose SKILL.md a shell command printed. Codex has no tool for loading one."""
    folders = folders_printed(event.text("tool_input", "command"), str(event.cwd))
    skills = (Home.at(Path(folder)) for folder in folders)
    return [skill for skill in skills if skill.manifest.is_file()]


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
