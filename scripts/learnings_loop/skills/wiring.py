"""Plan what wiring changes in one home."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..base import files, locations, markdown
from ..base.errors import Refusal, UnreadableFile
from ..base.locks import locked
from ..base.records import NamedTuple
from . import addendum
from .home import CONSOLIDATED, REVIEWS, Home


class Edit(NamedTuple):
    """A file's text before and after. None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    def make(self) -> None:
        with locked(self.path):
            if text_of(self.path) not in (self.before, self.after):
                raise Refusal(f"{self.path}: changed in the meantime; run this again")
            if self.after is None:
                self.path.unlink(missing_ok=True)
            else:
                files.write(self.path, self.after)


def text_of(path: Path) -> str | None:
    return files.read(path) if path.exists() else None


def edits(wanted: Mapping[Path, str | None]) -> list[Edit]:
    """An edit for each file that does not yet have its wanted text."""
    planned = (Edit(path, text_of(path), text) for path, text in wanted.items())
    return [edit for edit in planned if edit.before != edit.after]


def add_rules(path: Path, rules: Sequence[str]) -> list[Edit]:
    """The edit, if one is needed, that adds lines to a file such as `.gitignore`."""
    text = files.read(path)
    present = text.removeprefix(files.BOM).splitlines()
    missing = [rule for rule in dict.fromkeys(rules) if rule not in present]
    if missing and os.path.basename(os.path.realpath(path)) != path.name:
        raise UnreadableFile(path, 1, "links to a file of another name; remove the link")
    return edits({path: markdown.add_lines(text, missing)}) if missing else []


def is_wired(skill: Home) -> bool:
    return addendum.is_in(files.read(skill.manifest))


def seed_text(home: Home) -> str:
    return locations.asset("learnings.template.md").replace("{name}", home.name)


def seeds(home: Home) -> list[Edit]:
    """The edits that create the files which a review writes, so that `commit -a` takes them."""
    wanted = {home.file(CONSOLIDATED): seed_text(home), home.file(REVIEWS): ""}
    return [Edit(path, None, text) for path, text in wanted.items() if not os.path.lexists(path)]


def wire(skill: Home, block: str) -> list[Edit]:
    """The edit that adds the addendum `block` to SKILL.md, or puts it in place of an older one."""
    manifest = skill.manifest
    if not os.path.realpath(manifest).lower().endswith(".md"):
        raise UnreadableFile(manifest, 1, "links to a file that is not Markdown; remove the link")
    return edits({manifest: addendum.put(manifest, files.read(manifest), block)})


def without_addendum(path: Path) -> str:
    """The file's text without the addendum, or a refusal if its owner has rewritten that."""
    text = files.read(path)
    if (section := addendum.find(markdown.scan(text))) and not section.ours:
        message = "none of this section's text is the addendum's; delete it by hand"
        raise UnreadableFile(path, section.start + 1, message)
    return addendum.without(text)
