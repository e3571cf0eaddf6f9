"""The plugins that the clients have installed, and the skills in them."""

from __future__ import annotations

import os
from itertools import chain
from pathlib import Path

from ..base import files, jsonl, locations
from ..base.jsonl import Record, field, objects, string
from ..base.records import NamedTuple
from . import manifests
from .home import Home

_PLUGIN_FILES = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json")


class Plugin(NamedTuple):
    name: str  # its manifest's, which is the one that a client puts before a skill's
    entry: str  # its marketplace's name for it
    copies: tuple[Path, ...]  # the one that the client loads comes first


def named(name: str) -> list[Home]:
    """The skills of either client's plugins that are called `PLUGIN:NAME`, or just `NAME`."""
    by_store: dict[Path, Home] = {}
    for client in (locations.claude(), locations.codex()):
        for skill in skills(name, installed(client)):
            by_store.setdefault(skill.store, skill)
    return list(by_store.values())


def skills(name: str, plugins: list[Plugin]) -> list[Home]:
    """The skill of this name in each of the plugins that has one."""
    prefix, _, bare = name.rpartition(":")
    found = []
    for plugin in plugins:
        if prefix in ("", plugin.name, plugin.entry):
            copies = [skill for root in plugin.copies if (skill := _skill_in(root, bare))]
            # Lessons that were saved through the cached copy are the same skill's.
            with_lessons = [copy for copy in copies if _has_saved_lessons(copy)]
            found += (with_lessons or copies)[:1]
    return found


def _has_saved_lessons(skill: Home) -> bool:
    return any(path.parent == skill.store for _, path in skill.stored())


def installed(client: Path, project: Path | None = None) -> list[Plugin]:
    """The plugins of the client in this folder, each in the version that it loads in `project`."""
    moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") if client == locations.claude() else None
    top = Path(moved).expanduser() if moved else client / "plugins"
    registry = field(_json(top / "installed_plugins.json"), "plugins")
    markets = _json(top / "known_marketplaces.json")
    found = []
    for cache in sorted(top.glob("cache/*/*")):
        installs = objects(registry.get(f"{cache.name}@{cache.parent.name}"))
        if version := _current(cache, installs, project or Path.cwd()):
            copies = (*_in_place(field(markets, cache.parent.name), cache.name), version)
            found.append(Plugin(name_of(copies[0]) or cache.name, cache.name, copies))
    for clone in sorted(client.glob("skills/*")):
        if name := name_of(clone):
            found.append(Plugin(name, clone.name, (clone,)))
    return found


def name_of(root: Path) -> str:
    """The name in a plugin's manifest. It is empty for any other folder."""
    return next(filter(None, (string(_json(root / file), "name") for file in _PLUGIN_FILES)), "")


def _skill_in(root: Path, name: str) -> Home | None:
    for file in chain(manifests.below(root / "skills"), manifests.below(root, hidden=True)):
        folder = file.parent
        # A cached plugin's own folder is named after its version.
        names = (root.parent.name, name_of(root)) if folder == root else (folder.name,)
        if name in names or manifests.declares(file, "name", name):
            return Home.at(folder)
    return None


def _current(cache: Path, installs: list[Record], project: Path) -> Path | None:
    """The version installed for this project, else for the user, else the newest."""
    by_project = {string(install, "projectPath"): install for install in installs}
    nearest = max((key for key in by_project if not key or project.is_relative_to(key)), default="")
    listed = Path(string(by_project.get(nearest, {}), "installPath")).name
    folders = (folder for folder in sorted(cache.glob("*"), reverse=True) if folder.is_dir())
    live = (folder for folder in folders if not (folder / ".orphaned_at").exists())
    return max(live, key=lambda path: (path.name == listed, path.stat().st_mtime), default=None)


def _in_place(market: Record, entry: str) -> list[Path]:
    """Claude Code caches a plugin from a local marketplace too, but loads it from where it is."""
    if string(field(market, "source"), "source") not in ("directory", "file"):
        return []
    root = Path(string(market, "installLocation"))
    listing = _json(root / ".claude-plugin/marketplace.json")
    listed = (plugin for plugin in objects(listing.get("plugins")) if plugin.get("name") == entry)
    sources = filter(None, (string(plugin, "source") for plugin in listed))
    base = root / string(field(listing, "metadata"), "pluginRoot")
    places = ((root if source.startswith(".") else base) / source for source in sources)
    return [place for place in places if place.is_dir()]


def _json(path: Path) -> Record:
    return jsonl.loads(files.read_if_possible(path)) or {}
