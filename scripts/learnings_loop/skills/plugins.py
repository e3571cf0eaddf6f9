"""The plugins that the clients have installed, and the skills in them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ..base import files, jsonl, locations
from ..base.errors import UnreadableFile
from ..base.jsonl import Record, field, objects, string
from ..base.records import TYPE_CHECKING, NamedTuple
from .home import MANIFEST, Home

if TYPE_CHECKING:
    from .frontmatter import Frontmatter

_MANIFESTS = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json")
_DEEPEST = 6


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
    return next(filter(None, (string(_json(root / file), "name") for file in _MANIFESTS)), "")


def below(root: Path, *, hidden: bool = False) -> Iterator[Path]:
    """The folders from `root` down that have a SKILL.md, the shallowest first.

    Clients skip hidden folders, but a plugin's manifest can name one.
    """
    folders = [(root, 0)]
    for folder, depth in folders:  # grows, breadth first
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            continue
        if MANIFEST.lower() in map(str.lower, names):
            yield folder
        for name in names:
            is_skipped = name in ("node_modules", ".git") or (name.startswith(".") and not hidden)
            if depth < _DEEPEST and not is_skipped and os.path.isdir(folder / name):
                folders.append((folder / name, depth + 1))


def head(file: Path) -> Frontmatter:
    """The frontmatter of a skill or of an agent's definition. An unreadable file has none."""
    from . import frontmatter  # slow to import, and most of the hook's lookups never need it

    return frontmatter.parse(_text(file))


def declares(file: Path, key: str, value: str) -> bool:
    """Tell whether the frontmatter of `file` gives `key` this value."""
    return value in _text(file) and head(file).text(key) == value


def _skill_in(root: Path, name: str) -> Home | None:
    for folder in chain(below(root / "skills"), below(root, hidden=True)):
        # A cached plugin's own folder is named after its version.
        names = (root.parent.name, name_of(root)) if folder == root else (folder.name,)
        skill = Home.at(folder)
        if name in names or declares(skill.manifest, "name", name):
            return skill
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
    return jsonl.loads(_text(path).removeprefix(files.BOM)) or {}


def _text(path: Path) -> str:
    try:
        return files.read(path)
    except UnreadableFile:
        return ""
