"""The plugins that the clients have installed, and the skills in them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..base import files, jsonl, locations
from ..base.errors import UnreadableFile
from ..base.jsonl import Record, field, objects, string
from ..base.records import NamedTuple
from . import frontmatter
from .home import MANIFEST, Home

_MANIFESTS = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json")
_DEEPEST = 6


class Plugin(NamedTuple):
    name: str  # its manifest's, which is the one that a client puts before a skill's
    entry: str  # its marketplace's name for it
    copies: tuple[Path, ...]  # the one that the client loads comes first


def named(name: str) -> list[Home]:
    """The skills of either client's plugins that are called `PLUGIN:NAME`, or just `NAME`."""
    found = [
        *skills(name, installed(locations.claude())),
        *skills(name, installed(locations.codex())),
    ]
    return list({skill.store: skill for skill in reversed(found)}.values())[::-1]


def skills(name: str, plugins: list[Plugin]) -> list[Home]:
    prefix, _, bare = name.rpartition(":")
    found = []
    for plugin in plugins:
        if prefix in ("", plugin.name, plugin.entry):
            copies = [
                Home.at(folder)
                for root in plugin.copies
                for folder in [one for one in below(root) if _is_called(one, bare, root)][:1]
            ]
            # Lessons that were saved through the cached copy are the same skill's.
            kept = (one for one in copies if any(p.parent == one.store for _, p in one.stored()))
            found += [next(kept, copies[0])] if copies else []
    return found


def installed(client: Path, project: Path | None = None) -> list[Plugin]:
    """The plugins in one client's folder, each in the version that it loads in `project`."""
    registry = field(_json(client / "plugins/installed_plugins.json"), "plugins")
    markets = _json(client / "plugins/known_marketplaces.json")
    found = []
    for cache in sorted(client.glob("plugins/cache/*/*")):
        installs = objects(registry.get(f"{cache.name}@{cache.parent.name}"))
        if version := _current(cache, installs, project or Path.cwd()):
            copies = (*_in_place(field(markets, cache.parent.name), cache.name), version)
            found.append(Plugin(name_of(copies[0]) or cache.name, cache.name, copies))
    clones = ((name_of(folder), folder) for folder in sorted(client.glob("skills/*")))
    return found + [Plugin(name, folder.name, (folder,)) for name, folder in clones if name]


def name_of(root: Path) -> str:
    """The name in a plugin's manifest. It is empty for any other folder."""
    return next(filter(None, (string(_json(root / file), "name") for file in _MANIFESTS)), "")


def below(root: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """The folders with a SKILL.md that a client finds from `root`."""
    try:
        names = sorted(os.listdir(root), key=lambda name: (name != "skills", name))
    except OSError:
        return
    if MANIFEST.lower() in map(str.lower, names):
        yield root
        names = [name for name in names if name == "skills"]
    for name in names if depth else ():
        if name != "node_modules" and name != ".git" and os.path.isdir(root / name):
            yield from below(root / name, depth - 1)


def head(file: Path) -> frontmatter.Frontmatter:
    """The frontmatter of a skill or of an agent's definition. An unreadable file has none."""
    return frontmatter.parse(_text(file))


def declares(file: Path, name: str) -> bool:
    """Tell whether the frontmatter of `file` gives this name."""
    text = _text(file)
    return name in text and frontmatter.parse(text).text("name") == name


def _is_called(folder: Path, name: str, root: Path) -> bool:
    if folder != root:
        return folder.name == name or declares(Home.at(folder).manifest, name)
    # A cached plugin's own folder is named after its version.
    return name in (root.parent.name, name_of(root)) or declares(Home.at(root).manifest, name)


def _current(cache: Path, installs: list[Record], project: Path) -> Path | None:
    """The version installed for this project, else for the user, else the newest."""
    ranks = {
        Path(string(install, "installPath")).name: 1 + ("projectPath" in install)
        for install in sorted(installs, key=lambda install: "projectPath" in install)
        if project.is_relative_to(string(install, "projectPath") or project)
    }
    live = (v for v in cache.glob("*") if v.is_dir() and not (v / ".orphaned_at").exists())
    return max(live, key=lambda v: (ranks.get(v.name, 0), v.stat().st_mtime, v.name), default=None)


def _in_place(market: Record, entry: str) -> list[Path]:
    """Claude Code caches a plugin from a local marketplace too, but loads it from where it is."""
    if string(field(market, "source"), "source") not in ("directory", "file"):
        return []
    root = Path(string(market, "installLocation"))
    listing = _json(root / ".claude-plugin/marketplace.json")
    sources = [
        string(p, "source") for p in objects(listing.get("plugins")) if p.get("name") == entry
    ]
    base = root / string(field(listing, "metadata"), "pluginRoot")
    places = ((root if source.startswith(".") else base) / source for source in sources if source)
    return [place for place in places if place.is_dir()]


def _json(path: Path) -> Record:
    return jsonl.loads(_text(path).removeprefix(files.BOM)) or {}


def _text(path: Path) -> str:
    try:
        return files.read(path)
    except UnreadableFile:
        return ""
