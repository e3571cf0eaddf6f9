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
    """The file that a skill of this name and layout would be written to."""
    folder = Path(into) if into else root / (_FOLDERS.get(layout) or _library(root))
    return folder / f"{name}.md" if layout == layouts.FLAT else folder / name / "SKILL.md"


def _library(root: Path) -> Path:
    """The folder that holds most of the project's own skills, or the first that could."""
    folders = [root / ".claude/skills", root / ".agents/skills", Path.cwd() / "skills"]
    return max([*folders, root / "skills"], key=_claim)


def _claim(folder: Path) -> tuple[int, bool]:
    """How many of the project's skills `folder` holds and, for a tie, whether it is meant for any.

    A `skills` folder that holds other things, such as Python code, is not.
    """
    if not folder.is_dir():
        return 0, False
    skills = (skill for skill in discovery.search(folder) if skill.manifest.is_file())
    own = sum(skill.store == skill.folder and not skill.folder.is_symlink() for skill in skills)
    is_clients_folder = folder.parent.name.startswith(".")
    return own, is_clients_folder or not any(folder.glob("[!.]*"))


def refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise Refusal(f"{path} exists, and a draft never overwrites; append a lesson to it instead")


def write(path: Path, text: str) -> None:
    with locked(path):
        refuse_to_overwrite(path)
        files.write(path, text)


def record(root: Path, draft: Draft, path: Path, idea: str | None, today: date) -> list[Path]:
    """Note the new skill in the ledger and the changelog. Return the files that changed."""
    location = Path(os.path.relpath(path, root)).as_posix()
    updated = []
    book = ledger.locate()
    ideas, _ = ledger.parse(book, files.read(book))
    namesakes = (staged.name for staged in ideas if names.slug(staged.name) == draft.name)
    if idea := idea or next(namesakes, None):
        ledger.mark(book, idea, {"action": ledger.PROMOTED, "destination": location})
        updated.append(book)
    changelog = root / ".ai/CHANGELOG.md"
    if changelog.exists():
        lines = layouts.changelog_entry(draft, location, today)
        files.edit(changelog, lambda text: markdown.add_lines(text, lines))
        updated.append(changelog)
    return updated
