"""Which skill Claude Code loads for a name, and which ones a sub-agent starts with."""

from __future__ import annotations

import os
from pathlib import Path

from ..base import locations, paths
from ..skills import clones, manifests
from .hook_event import HookEvent

_MOST_FOLDERS = 20_000  # searched for nested skills


def called(event: HookEvent) -> Path | None:
    """The folder of the skill that the `Skill` tool or a slash command asks for."""
    name = (
        event.text("tool_response", "commandName")
        or event.text("tool_input", "skill")
        or event.text("command_name")
    )
    return _named(name.strip().lstrip("/"), event)


def fork_agent(skill: Path) -> str:
    """The kind of sub-agent in which a skill runs, or "" if it runs where it is called."""
    file = manifests.of(skill)
    if not manifests.declares(file, "context", "fork"):
        return ""
    return manifests.head(file).text("agent") or "general-purpose"


def preloaded(event: HookEvent) -> list[Path]:
    """The skills that a sub-agent's definition lists. A plugin's agent means its own first."""
    prefix, _, agent = event.text("agent_type").rpartition(":")
    owner = prefix.partition(":")[0]
    if owner:
        from ..skills import plugins

        installed = plugins.installed(locations.claude(), event.start)
        folders = [plugin.copies[0] / "agents" for plugin in installed if plugin.name == owner]
    else:
        folders = [*_in_project("agents", event), locations.claude() / "agents"]
    for folder in filter(os.path.isdir, folders):
        for definition in sorted(folder.rglob("*.md")):
            if manifests.name_among({agent}, definition, default=definition.stem):
                from ..skills.frontmatter import strings

                names = strings(manifests.head(definition).get("skills"))
                skills = (_named(f"{owner}:{name}", event) or _named(name, event) for name in names)
                return [skill for skill in skills if skill]
    return []


def _named(name: str, event: HookEvent) -> Path | None:
    """The skill for a bare name, `PLUGIN:NAME` or `FOLDER:NAME`."""
    prefix, _, bare = name.rpartition(":")
    is_path = "/" in bare or "\\" in bare or bare.startswith(".") or ".." in prefix
    if not bare or is_path or "\0" in name:
        return None
    if prefix:
        library = event.start / prefix.lstrip("/") / ".claude/skills"
        folders = _by_folder_name(bare, [library])
    else:
        libraries = [locations.claude() / "skills", *_in_project("skills", event)]
        folders = _in_libraries(bare, libraries) or _nested(bare, event)
    if folders:
        return folders[0]
    from ..skills import plugins

    installed = plugins.installed(locations.claude(), event.start)
    return next((skill.folder for skill in plugins.skills(name, installed)), None)


def _in_project(kind: str, event: HookEvent) -> list[Path]:
    """The project's `.claude/KIND` folders, from where the run started up to the repository's top.

    A linked work tree that has none at its top borrows the main work tree's.
    """
    root = paths.root_of(event.start)
    folders = []
    for folder in (event.start, *event.start.parents):
        folders.append(folder / ".claude" / kind)
        is_root = Path(paths.real(folder)) == root
        if is_root or folder == locations.home() or paths.is_topmost(folder):
            break
    if not folders[-1].is_dir() and root and (twin := clones.twin_of(folders[-1])):
        folders.append(twin)
    return list(dict.fromkeys([*folders, event.cwd / ".claude" / kind]))


def _by_folder_name(name: str, libraries: list[Path]) -> list[Path]:
    folders = (library / name for library in libraries)
    return [folder for folder in folders if manifests.of(folder).is_file()]


def _in_libraries(name: str, libraries: list[Path]) -> list[Path]:
    """The skills' folders that have this name or, with none, whose frontmatter declares it."""
    if found := _by_folder_name(name, libraries):
        return found
    folders = (folder for library in libraries for folder in sorted(library.glob("*")))
    return [folder for folder in folders if manifests.declares(manifests.of(folder), "name", name)]


def _nested(name: str, event: HookEvent) -> list[Path]:
    """A subfolder's skill. Of namesakes, the bare name goes to the one that the run met first."""
    found = _in_libraries(name, _nested_libraries(event.start))
    if len(found) < 2:
        return found
    from .transcripts.claude import libraries_met

    if event.transcript.is_file():
        for library in libraries_met(event.transcript):
            if met := [folder for folder in found if folder.parent == library]:
                return met
    return []


def _nested_libraries(start: Path) -> list[Path]:
    """Claude Code adds a subfolder's skills once the run touches a file there."""
    libraries, folders = [], [str(start)]
    for folder in folders:  # grows, breadth first
        try:
            children = list(os.scandir(folder))
        except OSError:
            continue
        for child in children:
            is_skipped = child.name.startswith(".") or child.name == "node_modules"
            if child.name == ".claude" and folder != str(start):
                libraries.append(Path(child.path, "skills"))
            elif child.is_dir(follow_symlinks=False) and not is_skipped:
                if len(folders) < _MOST_FOLDERS:
                    folders.append(child.path)
    return libraries
