"""At the end of a turn, take the saves that a sandbox held, and with consent file them.

The hook runs outside the sandbox, and an agent can write any record. So a run's saves are filed
only in the homes that it was working with.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path

from ..base import locations, paths
from ..clients.hook_event import SUBAGENT_STOP, HookEvent, clone_of
from ..loop import filing
from ..skills.home import PERSONAL, PROJECT, Home
from . import switches
from .run_record import LOADED, RunRecord

_SECONDS = 1.5  # of the 3 that Codex waits; what is left is filed at the next turn's end


def collect(event: HookEvent, outboxes: list[Path]) -> None:
    filing.sweep(outboxes)
    # A sub-agent's work tree may be about to go. Its saves then belong to the main one.
    if event.kind != SUBAGENT_STOP and switches.stored().allow:
        first = paths.root_of(event.start) or event.workspace
        workspaces = list(dict.fromkeys((first, event.workspace)))
        may_file_in = _may_file_in(workspaces, event)
        deadline = time.monotonic() + _SECONDS

        def is_wanted(record: filing.Waiting) -> bool:
            # A run in one repository must not file what was held in another.
            is_due = record.is_from(workspaces) and time.monotonic() < deadline
            return bool(is_due and record.home and may_file_in(record.home))

        filing.file_waiting(is_wanted, date.today())


def _may_file_in(workspaces: list[Path], event: HookEvent) -> Callable[[Home], bool]:
    """A test that passes the run's project, its workspace's skills, and the skills it loaded."""
    users_home = Path(paths.real(locations.home()))
    # A run that starts in the user's home does not own every skill below it.
    own_folders = [folder for folder in workspaces if not users_home.is_relative_to(folder)]

    def is_the_workspaces(home: Home) -> bool:
        if home.kind == PROJECT:
            return clone_of(home.repository) == clone_of(event.start)
        return any(map(Path(paths.real(home.folder)).is_relative_to, own_folders))

    @cache
    def stores_of_loaded_skills() -> set[str]:
        from . import loads

        # With recall off, no event tells of a load.
        folders = RunRecord(event).claimed(LOADED, by_any_agent=True)
        folders += loads.in_transcript(event, with_subagents=True)
        return {paths.real(Home.at(Path(folder)).store) for folder in folders}

    def is_wanted(home: Home) -> bool:
        written = [home, *_linked_homes(home)]
        if any(target.kind == PERSONAL for target in written):
            return False
        if is_the_workspaces(home):  # where an agent could have made the links itself
            return all(map(is_the_workspaces, written))
        return paths.real(home.store) in stores_of_loaded_skills()

    return is_wanted


def _linked_homes(home: Home) -> list[Home]:
    """The homes to which a file of this one is a link, and so to which a save may really go."""
    links = (path for _, path in home.stored() if path.is_symlink())
    return [Home.at(Path(os.path.realpath(link)).parent) for link in links]
