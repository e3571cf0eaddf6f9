"""Our entries in a client's hook settings. Pure functions of parsed JSON."""

from __future__ import annotations

import re
import shlex
import sys
from typing import Any

from ..base.jsonl import Record, field, string
from ..base.text import quoted
from . import hook_event as events
from .hook_event import CLAUDE, CODEX

# Each event with its matcher. Claude Code removes a sub-agent's work tree before the turn ends.
ENDINGS = {
    CLAUDE: {events.END: "", events.STOP: "", events.SUBAGENT_STOP: ""},
    CODEX: {events.STOP: "", events.END: ""},
}
DELIVERY = {
    CLAUDE: {
        events.START: "",
        events.SUBAGENT_START: "",
        events.EXPANSION: "",
        events.BEFORE_TOOL: "Skill",
        events.AFTER_TOOL: "Skill",
    },
    CODEX: {
        events.START: "",
        events.SUBAGENT_START: "",
        events.PROMPT: "",
        events.AFTER_TOOL: "Bash",
    },
}
# What most often keeps a client from running hooks that are registered.
LIKELY_FIXES = {
    CLAUDE: "start `claude`, in version 2.1.139 or later, and trust the folder. If that does not "
    "help, look for `disableAllHooks` or `allowManagedHooksOnly` in its settings",
    CODEX: "start `codex` and trust the hooks; until then `codex exec` skips them without a word. "
    "If that does not help, see `/hooks`, and look for `hooks = false` in its config.toml",
}

# Codex trusts an entry as it is, so a change to any of these makes every user accept it again.
# `python missing.py` exits 2, and to a client that means "block this".
_RUN_IF_THERE = (
    "import os,sys;__file__=sys.argv[1];"
    "os.path.isfile(__file__) and exec(open(__file__,'rb').read())"
)
_FLAGS = ("-I", "-S", "-c")  # -I keeps the project's own files from standing in for a module
_SECONDS, _CODEX_ENDING_SECONDS = 5, 3  # the most that its SessionEnd allows


def matchers(client: str, *, delivers: bool) -> dict[str, str]:
    """The events to register, each with its matcher."""
    return {**ENDINGS[client], **DELIVERY[client]} if delivers else ENDINGS[client]


def groups(client: str, python: str, launcher: str, *, delivers: bool) -> dict[str, Record]:
    """Our group of hooks for each event."""
    run: Record = {"command": python, "args": [*_FLAGS, _RUN_IF_THERE, launcher]}
    if client == CODEX:
        run = {"command": _shell_command(python, launcher)}
    wanted = {}
    for event, matcher in matchers(client, delivers=delivers).items():
        is_short = client == CODEX and event in ENDINGS[CODEX]
        seconds = _CODEX_ENDING_SECONDS if is_short else _SECONDS
        hooks = [{"type": "command", **run, "timeout": seconds}]
        wanted[event] = {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}
    return wanted


def _shell_command(python: str, launcher: str) -> str:
    """Codex has no `args`. On Windows it uses PowerShell, which runs a quoted word after `&`."""
    command = " ".join([_word(python), *_FLAGS, f'"{_RUN_IF_THERE}"', _word(launcher)])
    return f"& {command}" if sys.platform == "win32" and command.startswith('"') else command


def _word(path: str) -> str:
    needs_double = sys.platform == "win32" or path.startswith("${")
    return f'"{path}"' if needs_double and quoted(path) != path else quoted(path)


def ours(settings: Record) -> dict[str, list[str]]:
    """The events that run our launcher, each with the words of its command."""
    return {
        event: _words(handler)
        for event, present in field(settings, "hooks").items()
        for group in present
        for handler in _handlers(group)
        if _is_ours(handler)
    }


def _words(handler: Record) -> list[str]:
    command, arguments = string(handler, "command"), handler.get("args")
    if isinstance(arguments, list):
        return [command, *map(str, arguments)]
    try:
        return shlex.split(command.removeprefix("& "))
    except ValueError:
        return [command]


def _is_ours(handler: Any) -> bool:
    run = (handler.get("command"), handler.get("args")) if isinstance(handler, dict) else ()
    return re.search(r"[/\\]learnings_capture\.py\b", str(run)) is not None


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def registered(settings: Record, wanted: dict[str, Record]) -> Record:
    """`settings` with exactly the `wanted` groups of ours. What held only ours goes with them."""
    old, hooks = settings.get("hooks", {}), {}
    for event in {**old, **wanted}:
        present = _with_ours(old.get(event, []), wanted.get(event))
        if present or old.get(event) == []:
            hooks[event] = present
    changed = {**settings, "hooks": hooks}
    if not hooks:
        del changed["hooks"]
    return settings if hooks == old else changed


def _with_ours(present: list[Any], our_group: Record | None) -> list[Any]:
    """Ours stays in its place, or goes last: Codex ties its trust to each hook's position."""
    result = []
    for group in present:
        if not any(map(_is_ours, _handlers(group))):
            result.append(group)
        elif others := [handler for handler in _handlers(group) if not _is_ours(handler)]:
            result.append({**group, "hooks": others})
        elif our_group:
            result.append(our_group)
            our_group = None
    return [*result, our_group] if our_group else result
