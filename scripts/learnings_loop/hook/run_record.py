"""What the hook remembers of one run: the skills that it loaded, and what it has been given.

The record is a folder of small files. Creating one is a claim that only one process wins, which
keeps the plugin and the installed hook, running side by side, from both delivering.
"""

from __future__ import annotations

import os
import time
from pathlib import Path
from zlib import crc32

from ..clients.hook_event import HookEvent
from . import own_files

LOADED, SERVED = "loaded", "served"  # kinds of claim
_KEPT_SECONDS = 30 * 24 * 3600  # as long as Claude Code keeps a run that can be resumed
_FORK_SECONDS = 600  # a call that was denied starts no fork


class RunRecord:
    def __init__(self, event: HookEvent) -> None:
        run = event.text("session_id")
        readable = "".join(filter(str.isalnum, run))[:64]
        self._folder = own_files.path(own_files.RUNS) / (readable + _key(run))
        self._agent = _key(event.text("agent_id"))  # a sub-agent has a context of its own

    def claim(self, kind: str, what: str = "") -> bool:
        """Tell whether this is the agent's first claim. If no record can be kept, every one is."""
        return self._create(f"{self._agent}-{kind}-{_key(what)}", what)

    def claimed(self, kind: str, *, by_any_agent: bool = False) -> list[str]:
        """What has been claimed, the oldest first."""
        agent = "" if by_any_agent else self._agent
        return [what for _, what in self._read(f"{agent}-{kind}-")]

    def claim_compaction(self, copy: str) -> bool:
        """A compaction has no id. Each copy counts those it saw, and the first to a number wins."""
        number = str(len(self.claimed(f"seen_by_{copy}")))
        self.claim(f"seen_by_{copy}", number)
        return self.claim("compaction", number)

    def expect_fork(self, agent_type: str, skill: Path) -> None:
        """The event that starts a fork does not name its skill, so the call before it is noted."""
        name = f"fork-{_key(agent_type)}-{_key(str(skill))}"
        if not self._create(name, str(skill)):
            (self._folder / name).touch()

    def take_fork(self, agent_type: str) -> list[str]:
        """The folder of the skill that this sub-agent was started to run, if there is one."""
        notes = self._read(f"fork-{_key(agent_type)}-", since=time.time() - _FORK_SECONDS)
        if not notes or not self.claim("fork"):
            return []
        note, folder = notes[0]
        note.unlink(missing_ok=True)
        return [folder]

    def _read(self, part: str, since: float = 0) -> list[tuple[Path, str]]:
        """The files with `part` in their names, and what each holds, the oldest first."""
        found = []
        names = os.listdir(self._folder) if self._folder.is_dir() else []
        for file in (self._folder / name for name in names if part in name):
            try:
                found.append((file.stat().st_mtime, file, os.fsdecode(file.read_bytes())))
            except FileNotFoundError:
                continue  # the other copy took it
        return [(file, what) for made, file, what in sorted(found) if what and made >= since]

    def _create(self, name: str, content: str) -> bool:
        try:
            if not self._folder.is_dir():
                self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
                _forget_old_runs(self._folder.parent)
                self._folder.mkdir(exist_ok=True)
            with open(self._folder / name, "xb") as file:
                file.write(os.fsencode(content))
        except OSError:
            return not os.path.exists(self._folder / name)
        return True


def _key(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def _forget_old_runs(runs: Path) -> None:
    for run in list(runs.iterdir()):
        if run.stat().st_mtime < time.time() - _KEPT_SECONDS:
            from shutil import rmtree

            rmtree(run, ignore_errors=True)
