"""Register the launcher with the clients, keeping every setting that is not ours."""

from __future__ import annotations

import json
import os
import re
import shlex
import stat
import sys
from pathlib import Path
from typing import Any, NamedTuple

from ..base import files, homes, markdown
from ..base.errors import Refusal
from ..base.jsonl import Record, field, objects, string
from ..base.locks import locked
from . import state

BACKUP_SUFFIX = ".before-learnings"


class Edit(NamedTuple):
    path: Path
    before: str
    after: str | None  # None deletes the file


def client_files() -> dict[str, Path]:
    return {"Claude Code": homes.claude() / "settings.json", "Codex": homes.codex() / "hooks.json"}


def _command() -> str:
    # `python missing.py` exits 2, and to a client that means "block this".
    return (
        shlex.join([Path(sys.executable).as_posix(), state.path(state.LAUNCHER).as_posix()])
        + " || exit 0"
    )


def _group(timeout: int, matcher: str = "") -> Record:
    handler = {"type": "command", "command": _command(), "timeout": timeout}
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}


def plan_install(*, codex: bool, reflect: bool, recall: bool) -> list[Edit]:
    """Options live in our own file: a changed command would cost Codex's trust in the hook."""
    claude_file, codex_file = client_files().values()
    wanted = {"SessionEnd": _group(5)}
    if recall:
        wanted |= {"PostToolUse": _group(5, "Skill"), "UserPromptExpansion": _group(5)}
    settings = {
        "schema_version": 1,
        "toolkit": str(homes.package().parent),
        "reflect": reflect,
        "recall": recall,
    }
    edits = [
        _own(state.LAUNCHER, homes.asset(state.LAUNCHER)),
        _own(state.SETTINGS, json.dumps(settings, indent=2) + "\n"),
        _register(claude_file, wanted),
    ]
    if codex:  # three seconds is the most that its SessionEnd allows
        edits.append(_register(codex_file, {"Stop": _group(3), "SessionEnd": _group(3)}))
    return [edit for edit in edits if edit.after != edit.before]


def plan_uninstall() -> list[Edit]:
    ours = [path for path in client_files().values() if state.LAUNCHER in files.read(path)]
    own = [
        _own(name, None) for name in (state.LAUNCHER, state.SETTINGS) if state.path(name).exists()
    ]
    return [
        edit
        for edit in [*(_register(path, {}) for path in ours), *own]
        if edit.after != edit.before
    ]


def apply(edit: Edit) -> Path | None:
    """Make one change, and return the backup if it was to a client's file."""
    backup = None
    with locked(edit.path):
        if files.read(edit.path) != edit.before:
            raise Refusal(f"{edit.path} changed just now; run this again")
        if edit.before and edit.path in client_files().values():
            backup = edit.path.with_name(edit.path.name + BACKUP_SUFFIX)
            files.write(backup, edit.before, stat.S_IMODE(edit.path.stat().st_mode) | 0o200)
        if edit.after is None:
            edit.path.unlink()
        else:
            files.write(edit.path, edit.after)
    return backup


def _own(name: str, text: str | None) -> Edit:
    return Edit(state.path(name), files.read(state.path(name)), text)


def _load(path: Path, text: str) -> Record:
    try:
        settings = json.loads(text.removeprefix(files.BOM).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise Refusal(
            f"{path}:{error.lineno}: invalid JSON ({error.msg}); mend it. Nothing was changed"
        ) from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(
        isinstance(groups, list) for groups in hooks.values()
    ):
        raise Refusal(f"{path}: `hooks` is not an object of lists; mend it. Nothing was changed")
    return dict(settings)


def _is_ours(handler: Any) -> bool:
    return (
        isinstance(handler, dict)
        and re.search(rf"[/\\]{state.LAUNCHER}\b", string(handler, "command")) is not None
    )


def _register(path: Path, wanted: dict[str, Record]) -> Edit:
    before = files.read(path)
    settings = _load(path, before)
    old, hooks = settings.get("hooks", {}), {}
    for event in {**old, **wanted}:
        groups = _with_ours(old.get(event, []), wanted.get(event))
        if groups or old.get(event) == []:
            hooks[event] = groups
    if hooks == old:
        return Edit(path, before, before)
    settings["hooks"] = hooks
    if not hooks:
        del settings["hooks"]
    indent = re.search(r"\n([ \t]+)\S", before)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    bom = files.BOM if before.startswith(files.BOM) else ""
    text = text.encode(errors="backslashreplace").decode()  # a lone surrogate stays an escape
    return Edit(path, before, bom + text.replace("\n", markdown.newline_of(before)))


def _with_ours(groups: list[Any], ours: Record | None) -> list[Any]:
    """Ours stays in its place, or goes last: Codex ties its trust to each hook's position."""
    result = []
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(handlers, list) or not any(map(_is_ours, handlers)):
            result.append(group)
        elif others := [handler for handler in handlers if not _is_ours(handler)]:
            result.append({**group, "hooks": others})
        elif ours:
            result.append(ours)
            ours = None
    return [*result, ours] if ours else result


def registered(path: Path) -> dict[str, str]:
    """Our command for each event that a client's file has it on."""
    hooks = field(_load(path, files.read(path)), "hooks")
    return {
        event: handler["command"]
        for event, groups in hooks.items()
        for group in objects(groups)
        for handler in objects(group.get("hooks"))
        if _is_ours(handler)
    }


def broken(commands: list[str]) -> list[str]:
    """What the registered commands need and no longer find."""
    needed = {
        word for command in commands for word in shlex.split(command)[:2] if os.path.isabs(word)
    }
    problems = [f"{path} is missing" for path in sorted(needed) if not os.path.exists(path)]
    toolkit = Path(string(state.load(state.SETTINGS), "toolkit"))
    if commands and not (toolkit / "learnings_loop").is_dir():
        problems.append(f"the toolkit is no longer at {toolkit}")
    return problems
