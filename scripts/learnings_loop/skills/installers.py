"""Where lessons go when an update would replace the skill's folder whole.

What marks a folder as installed can be planted. So a mark decides only whether lessons go to a
store, and the store's path follows from the folder's own.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..base import files, locations, paths
from ..base.errors import LoopError

STORES = Path(".agents", "learnings")
_BY_NAME, _BY_PATH = "installed", "by-path"
_PROJECT_LOCK, _HOME_LOCK = "skills-lock.json", ".skill-lock.json"
_GH_KEYS = (b"github-tree-sha", b"github-repo", b"local-path")
_FRONTMATTER_BYTES = 16 * 1024


def plugin_store(real: Path) -> Path | None:
    """For `plugins/cache/MARKET/PLUGIN/VERSION/REST`, a store keyed without the version."""
    parts = real.parts
    for i in range(len(parts) - 4):
        if parts[i : i + 2] == ("plugins", "cache"):
            return locations.home().joinpath(STORES, *parts[i + 2 : i + 4], *parts[i + 5 :])
    return None


def installed_store(real: Path) -> Path | None:
    """The store of a skill from `npx skills`, `gh skill` or Gemini's installer.

    It is keyed by name, since one installer may keep a copy for each client. One that exists
    stays in use when the installer's record goes.
    """
    library = real.parent
    if _is_personal(library):
        store = locations.home() / STORES / _BY_NAME / real.name
        is_listed = _lists(_home_lock(), real.name) or _is_linked_as_installed(real.name)
    elif project := _project_of(library):
        store = _within(project, _BY_NAME, real.name) or in_home(real)
        is_listed = _lists(project / _PROJECT_LOCK, real.name)
    elif _in_gemini(real) or _from_gh(real):
        root = paths.root_of(library)
        inside = root and _within(root, _BY_PATH, *real.relative_to(root).parts)
        return inside or in_home(real)
    else:
        return None
    return (
        store if is_listed or _in_gemini(real) or os.path.isdir(store) or _from_gh(real) else None
    )


def project_store(root: Path, name: str) -> Path:
    """A store in the repository, unless a link would lead it out or a worktree take it away."""
    store = root / STORES / name
    if not _within(root, name):
        return in_home(store)
    from . import clones

    place = clones.place_of(store)
    if place and place.in_main and not store.is_dir() and place.in_main[0].is_dir():
        return place.in_main[0]
    return store


def in_home(real: Path) -> Path:
    """The last resort, for what has no safe place nearer to its folder."""
    return locations.home().joinpath(STORES, _BY_PATH, real.drive.strip(":\\"), *real.parts[1:])


def served_by(store: Path) -> list[Path]:
    """The folders whose store this could be, if it is one."""
    parts = Path(os.path.abspath(store)).parts
    for i in range(len(parts) - 3):
        if parts[i : i + 2] == STORES.parts:
            base, kind, rest = Path(*parts[:i]), parts[i + 2], parts[i + 3 :]
            if kind == _BY_PATH:
                return [base.joinpath(*rest), Path(parts[0], *rest)]
            if kind == _BY_NAME:
                clients: list[str | Path] = [
                    *sorted(base.glob(".*/skills")),
                    *_personal_libraries(),
                ]
                return [Path(library, *rest) for library in clients]
    return []


def _personal_libraries() -> list[str]:
    return [
        f"{client}/skills" for client in (locations.agents(), locations.claude(), locations.codex())
    ]


def _is_among(folder: Path, others: Sequence[str | Path]) -> bool:
    present = [other for other in others if os.path.isdir(other)]
    return os.path.isdir(folder) and any(os.path.samefile(folder, other) for other in present)


@paths.remembered
def _is_personal(library: Path) -> bool:
    """`~/.CLIENT/skills` or `~/.config/CLIENT/skills`, wherever a link or a variable puts it."""
    if _is_among(library, _personal_libraries()):
        return True
    if library.name != "skills" or os.path.exists(library.parent / ".git"):
        return False
    clients = (one for one in (library.parent, library.parent.parent) if one.name.startswith("."))
    return any(_is_among(client.parent, [locations.home()]) for client in clients)


@paths.remembered
def _project_of(library: Path) -> Path | None:
    """For `PROJECT/.CLIENT/skills`. A plain `skills` folder is its author's, unless so linked."""
    above = library.parent
    if library.name == "skills" and above.name.startswith("."):
        return above.parent
    if os.path.exists(f"{above}/{_PROJECT_LOCK}"):
        if _is_among(library, [above / ".agents/skills", above / ".claude/skills"]):
            return above
    return None


def _within(project: Path, *key: str) -> Path | None:
    """A store in the project, unless a link leads it elsewhere. `.agents` may link to a sibling."""
    agents = Path(os.path.realpath(project / STORES.parent))
    store = agents.joinpath(STORES.name, *key)
    return store if agents.parent == project and os.path.realpath(store) == str(store) else None


def _home_lock() -> Path:
    state = os.environ.get("XDG_STATE_HOME")
    moved = Path(state, "skills", _HOME_LOCK) if state else None
    return moved if moved and os.path.exists(moved) else locations.agents() / _HOME_LOCK


def _lists(lock: Path, name: str) -> bool:
    """Tell whether a lock has a key that the installer would turn into the folder's name.

    It is searched and not parsed, so that one with conflict markers still protects lessons.
    """
    try:
        pieces = files.read_bytes(lock).lower().split(b'"')
    except LoopError:
        return False
    wanted = _letters(os.fsencode(name.lower()))
    keys = [
        key
        for key, after in zip(pieces, pieces[1:])
        if b"{" in after and after.translate(None, b" \t\r\n").startswith(b":{")
    ]
    if b"skills" in keys:
        keys.remove(b"skills")
    return any(_letters(key) == wanted for key in keys)


def _letters(name: bytes) -> list[bytes]:
    kept = (c if c < 128 and (chr(c).isalnum() or c in b"._") else 32 for c in name)
    return bytes(kept).strip(b". ").split()


def _is_linked_as_installed(name: str) -> bool:
    """`skills add --global` records no local source. Its relative link is the only trace."""
    link, target = locations.claude() / "skills" / name, locations.agents() / "skills" / name
    return os.path.islink(link) and os.readlink(link) == os.path.relpath(target, link.parent)


def _in_gemini(real: Path) -> bool:
    """Its installer leaves no record, so every skill in its folders counts."""
    parts = real.parts
    return parts[-3:-1] == (".gemini", "skills") or parts[-5:-3] == (".gemini", "extensions")


def _from_gh(real: Path) -> bool:
    manifest = f"{real}/SKILL.md"
    if not os.path.isfile(manifest):
        return False
    try:
        with open(manifest, "rb", buffering=0) as file:
            head = file.read(_FRONTMATTER_BYTES)
    except OSError:
        return False
    metadata = head.partition(b"\n---")[0].partition(b"\nmetadata:")[2].translate(None, b"\"'")
    return b"---" in head[:8] and any(key + b":" in metadata for key in _GH_KEYS)
