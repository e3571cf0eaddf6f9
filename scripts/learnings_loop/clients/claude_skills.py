"""Which skill Claude Code loads for a name, and which ones a sub-agent starts with."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..base import locations, paths
from ..base.jsonl import field, string
from ..skills import clones, plugins
from ..skills.home import Home
from .hook_event import HookEvent

_MOST_FOLDERS = 20_000  # searched for nested skills


def called(event: HookEvent) -> Home | None:
    """The skill that the `Skill` tool or a slash command asks for."""
    name = (
        event.text("tool_response", "commandName")
        or event.text("tool_input", "skill")
        or event.text("command_name")
    )
    return _named(name.strip().lstrip("/"), event)


def fork_agent(skill: Home) -> str:
    """The kind of sub-agent in which a skill runs, or "" if it runs where it is called."""
    if not plugins.declares(skill.manifest, "context", "fork"):
        return ""
    return plugins.head(skill.manifest).text("agent") or "general-purpose"


def preloaded(event: HookEvent) -> list[Home]:
    """The skills that a sub-agent's definition lists. A plugin's agent means its own first."""
    prefix, _, agent = event.text("agent_type").rpartition(":")
    owner = prefix.partition(":")[0]
    if owner:
        installed = plugins.installed(locations.claude(), event.start)
        folders = [plugin.copies[0] / "agents" for plugin in installed if plugin.name == owner]
    else:
        folders = [*_in_project("agents", event), locations.claude() / "agents"]
    definitions = (file for folder in folders for file in sorted(folder.rglob("*.md")))
    for definition in definitions:
        head = plugins.head(definition)
        if (head.text("name") or definition.stem) == agent:
            from ..skills.frontmatter import strings

            names = strings(head.get("skills"))
            skills = (_named(f"{owner}:{name}", event) or _named(name, event) for name in names)
            return [skill for skill in skills if skill]
    return []


def _named(name: str, event: HookEvent) -> Home | None:
    """The skill for a bare name, `PLUGIN:NAME` or `FOLDER:NAME`."""
    prefix, _, bare = name.rpartition(":")
    is_path = re.search(r"[/\\]|^\.", bare) or ".." in prefix
    if not bare or is_path or "\0" in name:
        return None
    return next(
        (skill for skill in _by_rank(prefix, bare, event) if skill.manifest.is_file()), None
    )


def _by_rank(prefix: str, name: str, event: HookEvent) -> Iterator[Home]:
    if prefix:
        yield Home.at(event.start / prefix.lstrip("/") / ".claude/skills" / name)
    else:
        yield from _in_libraries(
            name, [locations.claude() / "skills", *_in_project("skills", event)]
        )
        yield from _nested(name, event)
    installed = plugins.installed(locations.claude(), event.start)
    yield from plugins.skills(f"{prefix}:{name}", installed)


def _in_project(kind: str, event: HookEvent) -> list[Path]:
    """The project's `.claude/KIND` folders, from where the run started up to the repository's top.

    A linked work tree that has none at its top borrows the main work tree's.
    """
    root = paths.root_of(event.start)
    folders = []
    for folder in (event.start, *event.start.parents):
        folders.append(folder / ".claude" / kind)
        if (
            Path(paths.real(folder)) == root
            or folder == locations.home()
            or paths.is_topmost(folder)
        ):
            break
    if root and not folders[-1].is_dir() and (place := clones.place_of(folders[-1])):
        folders += [place.twin] if place.twin else []
    return [*folders, event.cwd / ".claude" / kind]


def _in_libraries(name: str, libraries: list[Path]) -> list[Home]:
    """The skills whose folder has this name or, with none, whose frontmatter declares it."""
    by_folder = (Home.at(library / name) for library in libraries if (library / name).is_dir())
    if found := [skill for skill in by_folder if skill.manifest.is_file()]:
        return found
    folders = (folder for library in libraries for folder in sorted(library.glob("*")))
    skills = map(Home.at, folders)
    return [skill for skill in skills if plugins.declares(skill.manifest, "name", name)]


def _nested(name: str, event: HookEvent) -> list[Home]:
    """A subfolder's skill. Of namesakes, the bare name goes to the one that the run met first."""
    found = _in_libraries(name, _nested_libraries(event.start))
    if len(found) < 2:
        return found
    from .transcripts.events import records

    with suppress(OSError):
        for record in records(event.transcript, (b"dynamic_skill",)):
            library = Path(string(field(record, "attachment"), "skillDir"))
            if met := [skill for skill in found if skill.folder.parent == library]:
                return met
    return []


def _nested_libraries(start: Path) -> list[Path]:
    """Claude Code adds a subfolder's skills once the run touches a file there."""
    libraries, folders = [], [str(start)]
    for folder in folders:  # grows, breadth first
        with suppress(OSError), os.scandir(folder) as children:
            for child in children:
                is_skipped = child.name.startswith(".") or child.name == "node_modules"
                if child.name == ".claude":
                    libraries.append(Path(child.path, "skills"))
                elif child.is_dir(follow_symlinks=False) and not is_skipped:
                    if len(folders) < _MOST_FOLDERS:
                        folders.append(child.path)
    return libraries
