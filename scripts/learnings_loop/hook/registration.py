"""Our entries in a client's hook settings. Pure functions of parsed JSON."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..base.jsonl import Record, field, string
from ..base.text import quoted
from .moment import AFTER_TOOL, BEFORE_TOOL, EXPANSION, PROMPT, START, SUBAGENT_START
from .state import LAUNCHER

CLAUDE, CODEX = "Claude Code", "Codex"
# Each event with its matcher.
CAPTURE = {CLAUDE: {"SessionEnd": ""}, CODEX: {"Stop": "", "SessionEnd": ""}}
DELIVERY = {
    CLAUDE: {
        START: "",
        SUBAGENT_START: "",
        EXPANSION: "",
        BEFORE_TOOL: "Skill",
        AFTER_TOOL: "Skill",
    },
    CODEX: {START: "", SUBAGENT_START: "", PROMPT: "", AFTER_TOOL: "Bash"},
}
# `python missing.py` exits 2, and to a client that means "block this".
_IF_THERE = (
    "import os,sys;__file__=sys.argv[1];"
    "os.path.isfile(__file__) and exec(open(__file__,'rb').read())"
)
_FLAGS = ("-I", "-S", "-c")  # -I keeps the project's own files from standing in for a module
_SECONDS, _CODEX_CLOSING_SECONDS = 5, 3  # the most that its SessionEnd allows


class Registered(NamedTuple):
    event: str
    position: tuple[int, int]  # of the group, and of the handler in it
    matcher: str
    handler: Record


def groups(client: str, events: dict[str, str], python: str, launcher: str) -> dict[str, Record]:
    """Codex has no `args`. It gets plain words, which every shell takes alike."""
    run: Record = {"command": python, "args": [*_FLAGS, _IF_THERE, launcher]}
    if client == CODEX:
        run = {"command": " ".join([_word(python), *_FLAGS, f'"{_IF_THERE}"', _word(launcher)])}
    wanted = {}
    for event, matcher in events.items():
        is_short = client == CODEX and event in CAPTURE[CODEX]
        seconds = _CODEX_CLOSING_SECONDS if is_short else _SECONDS
        hooks = [{"type": "command", **run, "timeout": seconds}]
        wanted[event] = {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}
    return wanted


def _word(path: str) -> str:
    needs_double = sys.platform == "win32" or path.startswith("${")
    return f'"{path}"' if needs_double and quoted(path) != path else quoted(path)


def words(handler: Record) -> list[str]:
    """The program and the arguments that a handler runs."""
    if isinstance(arguments := handler.get("args"), list):
        return [string(handler, "command"), *map(str, arguments)]
    try:
        return shlex.split(string(handler, "command"))
    except ValueError:
        return [string(handler, "command")]


def _is_ours(handler: Any) -> bool:
    run = (handler.get("command"), handler.get("args")) if isinstance(handler, dict) else ()
    return re.search(rf"[/\\]{LAUNCHER}\b", str(run)) is not None


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def ours(settings: Record) -> Iterator[Registered]:
    for event, present in field(settings, "hooks").items():
        for i, group in enumerate(present if isinstance(present, list) else ()):
            for j, handler in enumerate(_handlers(group)):
                if _is_ours(handler):
                    yield Registered(event, (i, j), string(group, "matcher"), handler)


def registered(settings: Record, wanted: dict[str, Record]) -> Record:
    """`settings` with exactly the `wanted` groups of ours."""
    old, hooks = settings.get("hooks", {}), {}
    for event in {**old, **wanted}:
        present = _with_ours(old.get(event, []), wanted.get(event))
        if present or old.get(event) == []:
            hooks[event] = present
    if hooks == old:
        return settings
    return {
        key: value for key, value in {**settings, "hooks": hooks}.items() if value or key != "hooks"
    }


def _with_ours(present: list[Any], group_of_ours: Record | None) -> list[Any]:
    """Ours stays in its place, or goes last: Codex ties its trust to each hook's position."""
    result = []
    for group in present:
        if not any(map(_is_ours, _handlers(group))):
            result.append(group)
        elif others := [handler for handler in _handlers(group) if not _is_ours(handler)]:
            result.append({**group, "hooks": others})
        elif group_of_ours:
            result.append(group_of_ours)
            group_of_ours = None
    return [*result, group_of_ours] if group_of_ours else result
