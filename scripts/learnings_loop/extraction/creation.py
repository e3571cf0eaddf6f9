"""Put a drafted skill in its place, and note it where the project keeps such notes."""

from __future__ import annotations

import os
from datetime import date
from pathlib import Path

from ..base import files, markdown
from ..base.errors import Refusal
from ..base.locks import locked
from ..skills import discovery, names
from . import catalog, layouts, ledger
from .drafts import Draft

_FOLDERS = {layouts.FULL: catalog.FULL_FOLDER, layouts.FLAT: catalog.FLAT_FOLDER}


def destination(root: Path, name: str, layout: str, into: str | None) -> Path:
    """A path that is free."""
    folder = Path(into) if into else root / (_FOLDERS.get(layout) or _library(root))
    path = folder / f"{name}.md" if layout == layouts.FLAT else folder / name / "SKILL.md"
    _refuse_to_overwrite(path)
    return path


def _library(root: Path) -> Path:
    """Where the project keeps most of its own skills. A link or an installed copy is not one."""

    def claim(folder: Path) -> tuple[int, bool]:
        if not folder.is_dir():
            return 0, False
        real = os.path.realpath(folder)
        own = sum(
            skill.store == skill.folder
            and Path(os.path.realpath(skill.folder)).is_relative_to(real)
            for skill in discovery.search(folder)
            if skill.folder != folder and skill.manifest.is_file()
        )
        is_free = folder.parent.name.startswith(".") or not any(folder.glob("[!.]*"))
        return own, is_free  # a `skills` folder of other things, such as code, is no library

    folders = [root / ".claude/skills", root / ".agents/skills", Path.cwd() / "skills"]
    return max([*folders, root / "skills"], key=claim)


def _refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise Refusal(f"{path} exists, and a draft never overwrites; append a lesson to it instead")


def write(path: Path, text: str) -> None:
    with locked(path):
        _refuse_to_overwrite(path)
        files.write(path, text)


def record(root: Path, draft: Draft, path: Path, idea: str | None, today: date) -> list[Path]:
    """Update the ledger and the changelog, and tell which of them the project has."""
    location, updated = Path(os.path.relpath(path, root)).as_posix(), []
    book, changelog = ledger.locate(), root / ".ai/CHANGELOG.md"
    staged = (one.name for one in ledger.parse(book, files.read(book))[0])
    if idea := idea or next((name for name in staged if names.slug(name) == draft.name), None):
        ledger.mark(book, idea, {"action": ledger.PROMOTED, "destination": location})
        updated.append(book)
    if changelog.exists():
        lines = layouts.changelog_entry(draft, location, today)
        files.edit(changelog, lambda text: markdown.add_lines(text, lines))
        updated.append(changelog)
    return updated
