"""Add active instincts and a loaded skill's approved lessons to the model's context, once."""

from __future__ import annotations

import json
import os
import sys
from datetime import date
from pathlib import Path

from ..base import locations
from ..base.text import count, quoted, shorten
from ..skills.home import Home
from . import loads, state
from .moment import INSTINCTS, SKILL, START, SUBAGENT_START, Moment

# Claude Code takes 10,000 characters. Codex takes 2,500 tokens, which it counts as four bytes each.
LIMIT = 9800  # bytes
COMMAND = "learnings"
_LEAST_SHARE = 1500  # of one skill: below this, its footer leaves no room for lessons
_LONGEST_INSTINCT = 400  # bytes
_PLAIN_TEXT = "A sandbox refuses to save a text with a backtick or `$(`, so word it without them."
_GAP = "\n\n"


def run(moment: Moment, copy: str) -> None:
    if not state.options().recall or loads.inherits_context(moment):
        return
    if moment.is_compaction and not moment.claim_compaction(copy):
        return

    def is_due(kind: str, what: str = "") -> bool:
        return moment.claim(kind, what) or moment.is_compaction

    parts = []
    if moment.kind in (START, SUBAGENT_START):
        parts += [text] if (text := _instincts(Path(moment.project))) and is_due(INSTINCTS) else []
    skills = {os.path.realpath(skill.folder): skill for skill in loads.loaded(moment)}
    if stored := {real: skill for real, skill in skills.items() if skill.stored()}:
        command = _command(moment)
        texts = {
            skill: text
            for real, skill in stored.items()
            if (text := _lessons(skill, command, LIMIT)) and is_due(SKILL, real)
        }
        warns = bool(texts and state.options().allowed and not moment.is_codex)
        closing = [_PLAIN_TEXT] * warns
        parts += _shared(texts, command, LIMIT - _size(*parts, *closing)) + closing
    if parts:
        added = {"hookEventName": moment.kind, "additionalContext": _GAP.join(parts)}
        print(json.dumps({"hookSpecificOutput": added}))


def installed_command() -> str | None:
    """Where `learnings` is on the PATH. `shutil.which` costs more to import than this."""
    name = COMMAND + ".exe" * (sys.platform == "win32")
    paths = (os.path.join(folder, name) for folder in os.get_exec_path())
    found = (path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK))
    return next(map(os.path.abspath, found), None)


def _command(moment: Moment) -> str:
    """Codex runs an agent's commands in a login shell, whose PATH may not be the hook's."""
    installed = installed_command()
    if moment.is_codex:
        allowed = state.options().allowed
        installed = allowed if os.path.isfile(allowed) else installed
    elif installed:
        return COMMAND
    in_wheel = locations.toolkit() == locations.package()
    script = locations.package() if in_wheel else locations.package().with_name("learnings.py")
    words = [installed] if installed else [sys.executable, str(script)]
    return " ".join(quoted(Path(word).as_posix()) for word in words)


def _size(*parts: str) -> int:
    return sum(len((part + _GAP).encode(errors="replace")) for part in parts)


def _lessons(skill: Home, command: str, room: int) -> str:
    from ..loop.recall import for_hook

    return for_hook(skill, command, room - len(_GAP))


def _shared(texts: dict[Home, str], command: str, room: int) -> list[str]:
    """Short texts stay whole and long ones share the rest. If some must go, the oldest do."""
    if _size(*texts.values()) <= room:
        return list(texts.values())
    room -= _LEAST_SHARE // 2
    kept: dict[Home, str] = {}
    for skill in reversed(texts):
        if sum(min(_size(texts[one]), _LEAST_SHARE) for one in (*kept, skill)) <= room:
            kept[skill] = texts[skill]
    for done, skill in enumerate(sorted(kept, key=lambda one: _size(texts[one]))):
        if _size(kept[skill]) > (share := room // (len(kept) - done)):
            kept[skill] = _lessons(skill, command, share)
        room -= _size(kept[skill])
    parts = [kept[skill] for skill in texts if kept.get(skill)]
    if names := [skill.name for skill in texts if not kept.get(skill)]:
        note = (
            f"The lessons of {count(len(names), 'more skill')} did not fit; "
            f"read them with `{command} recall SKILL --approved`: {', '.join(names)}"
        )
        parts.append(_cut(note, room + _LEAST_SHARE // 2 - len(_GAP)))
    return parts


def _cut(text: str, size: int) -> str:
    whole = text.encode(errors="replace")
    fits = whole[: size - len("…".encode())].decode(errors="ignore")
    return text if len(whole) <= size else shorten(text, len(fits))


def _instincts(project: Path) -> str:
    from ..instincts import store
    from ..storage.wording import shown

    found = [one for one in store.active(store.load(project)[0], date.today()) if one.action]
    words = (shown(" → ".join(filter(None, (one.trigger, one.action)))) for one in found)
    lines = [_cut(f"- {' '.join(text.split())}", _LONGEST_INSTINCT) for text in words]
    return "\n".join(["Habits that have held in earlier runs:", *lines]) if lines else ""
