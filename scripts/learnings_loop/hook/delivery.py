"""Give a model the approved lessons of the project, the person and each skill that it loads."""

from __future__ import annotations

import sys
from pathlib import Path

from ..base import locations, paths
from ..base.text import quoted
from ..clients.hook_event import CLAUDE, CODEX, START, SUBAGENT_START, HookEvent
from ..skills.home import PROJECT, Home
from . import state
from .run_record import LOADED, SERVED, RunRecord

_LEAST_SHARE = 1500  # bytes that the project's lessons leave for each other home
_GAP = "\n\n"


def context(event: HookEvent, copy: str) -> str:
    """The text to add for this event. An agent gets each home once, and again after compaction.

    `copy` tells the plugin from the installed hook. Where both run, only one answers.
    """
    record = RunRecord(event)
    if event.is_compaction and not record.claim_compaction(copy):
        return ""
    skills = _skills(event, record)
    for skill in skills:
        record.claim(LOADED, str(skill.folder))
    homes = {paths.real(home.folder): home for home in (*_opening_homes(event), *skills)}
    with_files = {folder: home for folder, home in homes.items() if home.stored()}
    if not with_files or not state.options().recall:
        return ""
    from ..loop.recall import for_hook  # most of the toolkit, which an empty home can do without

    command, texts = _command(event), {}
    for folder, home in with_files.items():
        text = for_hook(home, command)
        if text and (record.claim(SERVED, folder) or event.is_compaction):
            texts[home] = text
    return _GAP.join(_fitted(texts, command))


def _opening_homes(event: HookEvent) -> list[Home]:
    """The project and the person, if a context begins here."""
    if event.kind not in (START, SUBAGENT_START):
        return []
    if event.kind == SUBAGENT_START and event.client == CODEX:
        from ..clients import codex_skills

        if codex_skills.is_forked(event):
            return []
    if paths.root_of(event.workspace):
        return [Home.project(event.workspace), Home.personal()]
    return [Home.personal()]


def _skills(event: HookEvent, record: RunRecord) -> list[Home]:
    if event.kind == START and not event.is_compaction:
        return []
    from . import loads

    return loads.loaded(event, record)


def _command(event: HookEvent) -> str:
    """How the agent runs the toolkit. Codex uses a login shell, whose PATH may not be ours."""
    from shutil import which

    installed = which("learnings")
    if installed and event.client == CLAUDE:
        return "learnings"  # as its permission rules spell it
    in_wheel = locations.toolkit() == locations.package()
    script = locations.package() if in_wheel else locations.package().with_name("learnings.py")
    words = [Path(installed).absolute()] if installed else [Path(sys.executable), script]
    return " ".join(quoted(word.as_posix()) for word in words)


def _fitted(texts: dict[Home, str], command: str) -> list[str]:
    """The texts in their order, with fewer lessons where together they pass a client's limit.

    The project has the first claim on the room. The others share the rest evenly, and the
    shortest go first, so that what they leave passes to the longer ones.
    """
    from ..loop.recall import HOOK_BYTES, for_hook

    room, fitted = HOOK_BYTES + len(_GAP), dict(texts)
    waiting = sorted(texts, key=lambda home: (home.kind != PROJECT, _size(texts[home])))
    while waiting:
        share = room // len(waiting)
        home = waiting.pop(0)
        if home.kind == PROJECT:
            kept_back = sum(min(_size(texts[other]), _LEAST_SHARE) for other in waiting)
            share = max(share, room - kept_back)
        if _size(texts[home]) > share:
            fitted[home] = for_hook(home, command, share - len(_GAP))
        room -= _size(fitted[home])
    return [text for text in fitted.values() if text]


def _size(text: str) -> int:
    return len((text + _GAP).encode(errors="replace"))
