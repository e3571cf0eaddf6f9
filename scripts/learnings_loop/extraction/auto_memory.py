"""Where Claude Code keeps a project's memories."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..base import files, git, jsonl, locations, paths
from ..base.errors import Finding, UnreadableFile

_LONGEST_KEY = 200  # the client cuts a longer one, and adds a hash


def work_folders(place: Path, problems: list[Finding]) -> list[Path]:
    """`place`, the folders above it in its repository, and that repository's work trees."""
    place, root = Path(os.path.realpath(place)), paths.root_of(place)
    if root is None:
        return [place]
    found = [place, *(folder for folder in place.parents if folder.is_relative_to(root))]
    try:
        listing = git.ask(root, "worktree", "list", "--porcelain")
        found += map(Path, re.findall(r"(?m)^worktree (.*)", listing))
    except git.GitError as error:
        problems.append(Finding(root, 1, "git", f"other work trees were skipped: {error}"))
    return list(dict.fromkeys(found))


def folders(work: list[Path], problems: list[Finding]) -> Iterator[Path]:
    """The memory folders of `work` and its subfolders, and any that a setting names."""
    stores = sorted((locations.claude() / "projects").glob("*/memory"))
    for folder in work:
        yield from (store for store in stores if _is_within(store.parent.name, folder))
    personal = _folder_setting(locations.claude() / "settings.json", problems)
    chosen = [
        _folder_setting(folder / ".claude/settings.local.json", problems)
        or _folder_setting(folder / ".claude/settings.json", problems)
        for folder in work
    ]
    yield from filter(None, chosen if any(chosen) else [personal])


def _is_within(key: str, folder: Path) -> bool:
    """Tell whether `key`, a path with dashes for its slashes, is `folder` or lies inside it.

    `/a/b/c` and `/a/b-c` have one key, so only a subfolder that exists counts.
    """
    own = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    if key == own or (len(own) > _LONGEST_KEY and key.startswith(own[:_LONGEST_KEY] + "-")):
        return True
    if not key.startswith(own + "-") or not os.access(folder, os.R_OK):
        return False
    below = (child for child in folder.iterdir() if os.path.isdir(child))
    return any(_is_within(key, child) for child in below if not os.path.exists(child / ".git"))


def _folder_setting(path: Path, problems: list[Finding]) -> Path | None:
    try:
        text = files.read(path).removeprefix(files.BOM)
    except UnreadableFile as error:
        problems.append(error.finding)
        return None
    settings = jsonl.loads(text)
    if settings is None and "autoMemoryDirectory" in text:
        problems.append(Finding(path, 1, "bad-json", "not JSON, so its memory folder was skipped"))
    value = jsonl.string(settings or {}, "autoMemoryDirectory")
    folder = locations.home() / value[2:] if value.startswith(("~/", "~\\")) else Path(value)
    return folder if folder.is_absolute() and "\0" not in value else None
