"""Our entries in a client's hook settings. Pure functions of parsed JSON."""

from __future__ import annotations

import re
import shlex
import sys
from contextlib import suppress
from typing import Any

from ..base.jsonl import Record, field, objects, string
from ..base.text import quoted
from . import hook_event as on
from .hook_event import CLAUDE, CODEX

# Claude Code removes a sub-agent's work tree before the turn ends.
_ENDINGS = {CLAUDE: (on.END, on.STOP, on.SUBAGENT_STOP), CODEX: (on.STOP, on.END)}
_DELIVERY = {
    CLAUDE: (on.START, on.SUBAGENT_START, on.EXPANSION, on.BEFORE_TOOL, on.AFTER_TOOL),
    CODEX: (on.START, on.SUBAGENT_START, on.PROMPT, on.AFTER_TOOL),
}
_LOADING_TOOL = {CLAUDE: "Skill", CODEX: "Bash"}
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


def events(client: str, *, delivers: bool) -> tuple[str, ...]:
    """The events to register."""
    return _ENDINGS[client] + _DELIVERY[client] if delivers else _ENDINGS[client]


def groups(client: str, python: str, launcher: str, *, delivers: bool) -> dict[str, Record]:
    """Our group of hooks for each event."""
    run: Record = {"command": python, "args": [*_FLAGS, _RUN_IF_THERE, launcher]}
    if client == CODEX:
        run = {"command": _shell_command(python, launcher)}
    wanted = {}
    for event in events(client, delivers=delivers):
        is_short = client == CODEX and event in _ENDINGS[CODEX]
        seconds = _CODEX_ENDING_SECONDS if is_short else _SECONDS
        is_for_tool = event in (on.BEFORE_TOOL, on.AFTER_TOOL)
        matcher = {"matcher": _LOADING_TOOL[client]} if is_for_tool else {}
        wanted[event] = {**matcher, "hooks": [{"type": "command", **run, "timeout": seconds}]}
    return wanted


def _shell_command(python: str, launcher: str) -> str:
    """Codex has no `args`. On Windows it uses PowerShell, which runs a quoted word after `&`."""
    command = " ".join([_word(python), *_FLAGS, f'"{_RUN_IF_THERE}"', _word(launcher)])
    return f"& {command}" if sys.platform == "win32" and command.startswith('"') else command


def _word(path: str) -> str:
    return f'"{path}"' if sys.platform == "win32" and quoted(path) != path else quoted(path)


def ours(settings: Record) -> dict[str, str]:
    """The events that run our launcher, each with the Python that runs it."""
    return {
        event: _program(handler)
        for event, present in field(settings, "hooks").items()
        for group in objects(present)
        for handler in objects(group.get("hooks"))
        if _is_ours(handler)
    }


def _program(handler: Record) -> str:
    command = string(handler, "command")
    if "args" not in handler:  # it is for a shell
        with suppress(ValueError):
            return shlex.split(command.removeprefix("& "))[0]
    return command


def _is_ours(handler: Record) -> bool:
    run = (handler.get("command"), handler.get("args"))
    return re.search(r"[/\\]learnings_capture\.py\b", str(run)) is not None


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
        handlers = objects(group.get("hooks")) if isinstance(group, dict) else []
        others = [handler for handler in handlers if not _is_ours(handler)]
        if others == handlers:
            result.append(group)
        elif others:
            result.append({**group, "hooks": others})
        elif our_group:
            result.append(our_group)
            our_group = None
    return [*result, our_group] if our_group else result
