"""The signs that some program installed a skill, and will replace its folder at an update.

A sign can be planted. So it decides only whether lessons go to a store, never where that is.
Every function takes real paths.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base import locations, paths

_PROJECT_LOCK, _HOME_LOCK = "skills-lock.json", ".skill-lock.json"
_GH_KEYS = (b"github-tree-sha", b"github-repo", b"local-path")
_FRONTMATTER_BYTES = 16 * 1024


def plugin_key(skill: Path) -> tuple[str, ...]:
    """For `plugins/cache/MARKET/PLUGIN/VERSION/REST`, those names without the version."""
    moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    moved_cache = Path(paths.real(Path(moved, "cache"))).parts if moved else None
    parts = skill.parts
    for end in range(2, len(parts) - 2):
        if parts[end - 2 : end] == ("plugins", "cache") or parts[:end] == moved_cache:
            return (*parts[end : end + 2], *parts[end + 3 :])
    return ()


def has_sign(skill: Path) -> bool:
    """Tell whether this very folder is from `gh skill` or Gemini, or is one that Codex bundles."""
    parts = skill.parts
    # Gemini's installer leaves no record, so every skill in its folders counts.
    in_gemini = parts[-3:-1] == (".gemini", "skills") or parts[-5:-3] == (".gemini", "extensions")
    return in_gemini or parts[-3:-1] == ("skills", ".system") or _is_from_gh(skill)


def is_listed(skill: Path) -> bool:
    """Tell whether `npx skills` has installed a skill of this name here. It may be a namesake."""
    library = skill.parent
    if is_personal(library):
        return _folder_name(skill.name) in _sources(_home_lock()) or _is_linked(skill.name)
    project = lock_folder(library)
    source = _sources(project / _PROJECT_LOCK).get(_folder_name(skill.name)) if project else None
    if project is None or source is None:
        return False
    is_the_source = source and skill.is_relative_to(os.path.realpath(project / source))
    is_in_client_folder = skill.relative_to(project).as_posix().startswith(".")
    return is_in_client_folder or not is_the_source


@paths.remembered
def lock_folder(library: Path) -> Path | None:
    """The nearest folder with a project's lock file, up to the top of the repository."""
    if os.path.exists(library / _PROJECT_LOCK):
        return library
    if paths.is_topmost(library) or library in (paths.root_of(library), locations.home()):
        return None
    return lock_folder(library.parent)


def personal_libraries() -> list[Path]:
    clients = (locations.claude(), locations.agents(), locations.codex())
    return [client / "skills" for client in clients]


@paths.remembered
def is_personal(library: Path) -> bool:
    """Tell whether it is `~/.CLIENT/skills` or `~/.config/CLIENT/skills`, even a moved one."""
    if str(library) in map(paths.real, personal_libraries()):
        return True
    if library.name != "skills" or paths.root_of(library) == library.parent:
        return False
    home = paths.real(locations.home())
    clients = (library.parent, library.parent.parent)
    return any(client.name.startswith(".") and str(client.parent) == home for client in clients)


@paths.remembered
def is_below_personal(folder: Path) -> bool:
    """Tell whether `folder` is a client's library in the user's home, or lies in one."""
    return is_personal(folder) or (folder != folder.parent and is_below_personal(folder.parent))


def _home_lock() -> Path:
    state = os.environ.get("XDG_STATE_HOME")
    moved = Path(state, "skills", _HOME_LOCK) if state else None
    return moved if moved and os.path.exists(moved) else locations.agents() / _HOME_LOCK


@paths.remembered
def _sources(lock: Path) -> dict[str, str]:
    """Where each skill of a lock file came from, by the name of its folder.

    The file is searched and not parsed, so that one with conflict markers still protects lessons.
    """
    from ..base import files

    text = files.read_if_possible(lock).replace('"skills"', "", 1)
    sources = {}
    for name, fields in re.findall(r'"([^"\n]{1,200})"\s*:\s*\{([^{}]*)', text):
        source = re.search(r'"source"\s*:\s*"([^"\0]*)"', fields)
        sources[_folder_name(name)] = source[1] if source else ""
    return sources


def _folder_name(name: str) -> str:
    """What the installer makes of a skill's name."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-")


def _is_linked(name: str) -> bool:
    """Tell whether `skills add --global` linked it: of a local source it leaves no other trace."""
    link, target = locations.claude() / "skills" / name, locations.agents() / "skills" / name
    return os.path.islink(link) and os.readlink(link) == os.path.relpath(target, link.parent)


def _is_from_gh(skill: Path) -> bool:
    manifest = f"{skill}/SKILL.md"
    if not os.path.isfile(manifest):
        return False
    try:
        with open(manifest, "rb", buffering=0) as file:
            head = file.read(_FRONTMATTER_BYTES)
    except OSError:
        return False
    metadata = head.partition(b"\n---")[0].partition(b"\nmetadata:")[2].translate(None, b"\"'")
    return b"---" in head[:8] and any(key + b":" in metadata for key in _GH_KEYS)
