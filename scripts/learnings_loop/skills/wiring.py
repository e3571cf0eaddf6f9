"""Plan what wiring changes in one skill."""

from __future__ import annotations

import os
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from ..base import files, locations, markdown
from ..base.errors import UnreadableFile
from ..base.records import NamedTuple
from . import addendum, invocation
from .home import CONSOLIDATED, Home

ROUTERS = ("router-*", "*-router", "*-routing")


class Change(NamedTuple):
    """An edit as a function of the text, so that it is applied to the file as it is by then."""

    path: Path
    apply: Callable[[str], str]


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
    if skill.store != skill.folder:
        place = "in a plugin cache" if skill.is_plugin else "in an installer's folder"
        return f"{place}, which an update erases"
    return None


def seed_text(skill: Home) -> str:
    return locations.asset("learnings.template.md").replace("{name}", skill.name)


def wire(skill: Home, command: str) -> list[Change]:
    """Add the addendum or bring it up to date, and seed the consolidated file."""
    _check_link(skill)
    block = invocation.addendum_with(command)

    def with_addendum(text: str) -> str:
        document = markdown.scan(text)
        if section := addendum.find(document):
            return addendum.replace(document, section, block)
        wired = addendum.add(document, block)
        if not addendum.is_in(wired):
            message = "a code fence or comment opens here and never closes; close it"
            raise UnreadableFile(skill.manifest, (document.unclosed or 0) + 1, message)
        return wired

    seeding = (
        []
        if CONSOLIDATED in dict(skill.stored())
        else [Change(skill.file(CONSOLIDATED), lambda text: text or seed_text(skill))]
    )
    return [Change(skill.manifest, with_addendum), *seeding]


def _check_link(skill: Home) -> None:
    if not os.path.realpath(skill.manifest).lower().endswith(".md"):
        raise UnreadableFile(
            skill.manifest, 1, "links to a file that is not Markdown; remove the link"
        )


def unwire(skill: Home) -> list[Change]:
    def without_addendum(text: str) -> str:
        document = markdown.scan(text)
        section = addendum.find(document)
        if section and not section.ours and _has_text(document, section):
            message = "none of this section's text is the addendum's; delete it by hand"
            raise UnreadableFile(skill.manifest, section.start + 1, message)
        return addendum.remove(document, section) if section else text

    return [Change(skill.manifest, without_addendum)]


def _has_text(document: markdown.Document, section: addendum.Section) -> bool:
    kinds = (kind for kind in document.kinds[section.end :] if kind != markdown.BLANK)
    return next(kinds, markdown.HEADING) != markdown.HEADING
