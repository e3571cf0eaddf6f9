"""What can be observed of the hook: that it is in place, and that each client has run it."""

from __future__ import annotations

import shutil
from pathlib import Path

from ..base import files, locations
from ..base.jsonl import Record
from ..clients import registration, settings
from ..clients.hook_event import CLIENTS, CODEX
from ..skills import plugins
from . import installer, own_files, switches

_PLUGIN = "learnings-loop"


def installed(client: str) -> dict[str, str]:
    """The events for which the client's settings run our launcher, each with its Python."""
    return registration.ours(settings.read(settings.path(client)))


def in_plugin(client: str) -> dict[str, str]:
    """The same for our plugin, if the client has it."""
    hooks = ".codex-plugin/hooks.json" if client == CODEX else ".claude-plugin/hooks.json"
    for plugin in plugins.installed(settings.path(client).parent):
        is_clone = plugin.copies[0].parent.name == "skills"  # whose hooks Codex does not load
        if plugin.name == _PLUGIN and not (is_clone and client == CODEX):
            return registration.ours(settings.read(plugin.copies[0] / hooks))
    return {}


def unresolved() -> list[str]:
    """What the registered commands need and do not find."""
    sources = [*map(installed, CLIENTS), *map(in_plugin, CLIENTS)]
    pythons = sorted({python for events in sources for python in events.values()})
    problems = [f"{python} is missing" for python in pythons if not shutil.which(python)]
    if any(map(installed, CLIENTS)):
        toolkit = switches.toolkit()
        if not toolkit:
            problems.append(f"{own_files.path(own_files.SETTINGS)} is missing or damaged")
        elif not Path(toolkit, "learnings_loop").is_dir():
            problems.append(f"the toolkit is no longer at {toolkit}")
        if files.read(own_files.path(own_files.LAUNCHER)) != locations.asset(own_files.LAUNCHER):
            problems.append("the launcher is missing, or from another release")
    if switches.stored().has_exclusions:
        problems.append("the rules that 0.2.0 added still take commands out of the sandbox")
    return problems


def checks() -> list[Record]:
    """Whether each client has the hook for every event, and whether it has ever run it."""
    chosen = switches.stored()
    found = []
    for client in CLIENTS:
        present = {*installed(client), *in_plugin(client)}
        if present or client in installer.clients(chosen):
            is_complete = present.issuperset(registration.events(client, delivers=chosen.recall))
            found.append(_check(client, "registered", is_complete, "run `learnings hook`"))
        if present:
            has_run = own_files.last_seen(client) is not None
            found.append(_check(client, "ran", has_run, registration.LIKELY_FIXES[client]))
    return found


def _check(client: str, question: str, ok: bool, fix: str) -> Record:
    return {"client": client, "question": question, "ok": ok, "fix": "" if ok else fix}
