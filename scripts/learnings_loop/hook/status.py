"""What can be observed of the hook: that it is in place, and that each client has run it."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from ..base import files, locations
from ..base.jsonl import string
from ..clients import registration, settings
from ..clients.hook_event import CLIENTS, CODEX
from ..skills import plugins
from . import installer, state

REGISTERED, RAN = "registered", "ran"
_PLUGIN = "learnings-loop"


class Check(NamedTuple):
    client: str
    question: str  # REGISTERED or RAN
    fix: str  # empty for a yes


def installed(client: str) -> dict[str, list[str]]:
    """The events for which the client's settings run our launcher, each with its command."""
    return registration.ours(settings.read(settings.path(client)))


def in_plugin(client: str) -> dict[str, list[str]]:
    """The same for our plugin, if the client has it."""
    for plugin in plugins.installed(settings.folder(client)):
        is_clone = plugin.copies[0].parent.name == "skills"  # whose hooks Codex does not load
        if plugin.name == _PLUGIN and not (is_clone and client == CODEX):
            return registration.ours(
                settings.read(plugin.copies[0] / settings.plugin_hooks(client))
            )
    return {}


def unresolved() -> list[str]:
    """What the registered commands need and do not find."""
    commands = [
        words
        for client in CLIENTS
        for words in (*installed(client).values(), *in_plugin(client).values())
    ]
    paths = {word for words in commands for word in words if os.path.isabs(word)}
    programs = {words[0] for words in commands} - paths
    problems = [f"{path} is missing" for path in sorted(paths) if not os.path.exists(path)]
    problems += [
        f"{name} is not on the PATH" for name in sorted(programs) if not shutil.which(name)
    ]
    if any(map(installed, CLIENTS)):
        toolkit = Path(string(state.load(state.SETTINGS), "toolkit"))
        if not (toolkit / "learnings_loop").is_dir():
            problems.append(f"the toolkit is no longer at {toolkit}")
        if files.read(state.path(state.LAUNCHER)) not in ("", locations.asset(state.LAUNCHER)):
            problems.append("the launcher is from another release")
    if state.options().has_exclusions:
        problems.append("the rules that 0.2.0 added still take commands out of the sandbox")
    return problems


def checks() -> list[Check]:
    found, chosen = [], state.options()
    for client in CLIENTS:
        present = {*installed(client), *in_plugin(client)}
        if present or client in installer.clients(chosen):
            is_complete = present.issuperset(registration.matchers(client, delivers=chosen.recall))
            found.append(Check(client, REGISTERED, "" if is_complete else "run `learnings hook`"))
        if present:
            fix = "" if state.last_seen(client) else registration.LIKELY_FIXES[client]
            found.append(Check(client, RAN, fix))
    return found
