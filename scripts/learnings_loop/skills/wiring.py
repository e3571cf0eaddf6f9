"""Plan what wiring changes in one home."""

from __future__ import annotations

import os
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from ..base import files, locations, markdown
from ..base.errors import UnreadableFile
from ..base.locks import locked
from ..base.records import NamedTuple
from . import addendum
from .home import CONSOLIDATED, REVIEWS, Home

ROUTERS = ("router-*", "*-router", "*-routing")


class Edit(NamedTuple):
    """A file's text before and after. None stands for no file."""

    path: Path
    before: str | None
    after: str | None


class Change(NamedTuple):
    """An edit as a function of the text, so that it is applied to the file as it is by then."""

    path: Path
    apply: Callable[[str | None], str | None]

    def preview(self) -> Edit:
        before = files.read(self.path) if self.path.exists() else None
        return Edit(self.path, before, self.apply(before))

    def is_needed(self) -> bool:
        edit = self.preview()
        return edit.before != edit.after

    def make(self) -> None:
        with locked(self.path):
            _, before, after = self.preview()
            if after is None:
                self.path.unlink(missing_ok=True)
            elif after != before:
                files.write(self.path, after)


def is_toolkit(skill: Home) -> bool:
    return (skill.folder / "scripts" / "learnings_loop").is_dir()


def is_wired(skill: Home) -> bool:
    return addendum.is_in(files.read(skill.manifest))


def reason_to_skip(skill: Home) -> str | None:
    """Why a skill that was found, not named, stays unwired."""
    if is_toolkit(skill):
        return "this toolkit"
    if any(fnmatch(skill.name.lower(), pattern) for pattern in ROUTERS):
        return "a router"
    if skill.is_installed:
        place = "in a plugin cache" if skill.is_plugin else "in an installer's folder"
        return f"{place}, which an update erases"
    return None


def seed_text(home: Home) -> str:
    return locations.asset("learnings.template.md").replace("{name}", home.name)


def seeds(home: Home) -> list[Change]:
    """The missing files that a review writes. Once git has them, `commit -a` takes it whole."""
    planned = [
        Change(home.file(CONSOLIDATED), lambda text: text or seed_text(home)),
        Change(home.file(REVIEWS), lambda text: text or ""),
    ]
    return [change for change in planned if not os.path.lexists(change.path)]


def wire(skill: Home, block: str) -> Change:
    """Add the addendum `block` to SKILL.md, or put it in place of an older one."""
    manifest = skill.manifest
    if not os.path.realpath(manifest).lower().endswith(".md"):
        raise UnreadableFile(manifest, 1, "links to a file that is not Markdown; remove the link")
    return Change(manifest, lambda text: with_addendum(manifest, block, text or ""))


def unwire(skill: Home) -> Change:
    return Change(skill.manifest, lambda text: without_addendum(skill.manifest, text or ""))


def with_addendum(path: Path, block: str, text: str) -> str:
    document = markdown.scan(text)
    if section := addendum.find(document):
        return addendum.replace(document, section, block)
    wired = addendum.add(document, block)
    if not addendum.is_in(wired):
        message = "a code fence or comment opens here and never closes; close it"
        raise UnreadableFile(path, (document.unclosed or 0) + 1, message)
    return wired


def without_addendum(path: Path, text: str) -> str:
    document = markdown.scan(text)
    section = addendum.find(document)
    if section and not section.ours and _has_text(document, section):
        message = "none of this section's text is the addendum's; delete it by hand"
        raise UnreadableFile(path, section.start + 1, message)
    return addendum.remove(document, section) if section else text


def _has_text(document: markdown.Document, section: addendum.Section) -> bool:
    kinds = (kind for kind in document.kinds[section.end :] if kind != markdown.BLANK)
    return next(kinds, markdown.HEADING) != markdown.HEADING
