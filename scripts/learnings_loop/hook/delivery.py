"""Give a model the approved lessons of the project, the person and each skill that it loads."""

from __future__ import annotations

import sys
from pathlib import Path

from ..base import locations, paths
from ..base.text import quoted
from ..clients.hook_event import CLAUDE, CODEX, START, SUBAGENT_START, HookEvent
from ..skills.home import Home


def context(event: HookEvent, copy: str) -> str:
    """The text to add for this event. An agent gets each home once, and again after compaction.

    `copy` tells the plugin from the installed hook. Where both run, only one answers.
    """
    homes = [home for home in _opening_homes(event) if home.stored()]
    if homes and _has_parents_history(event):
        homes = []
    if event.kind != START or event.is_compaction:
        from . import loads

        homes += [skill for skill in loads.loaded(event) if skill.stored()]
    return _briefing(homes, event, copy) if homes else ""


def _opening_homes(event: HookEvent) -> list[Home]:
    """The project and the person, if a context begins here."""
    if event.kind not in (START, SUBAGENT_START):
        return []
    if paths.root_of(workspace := event.workspace):
        return [Home.project(workspace), Home.personal()]
    return [Home.personal()]


def _has_parents_history(event: HookEvent) -> bool:
    """Tell whether this is a fork in Codex, which starts with the lessons that its parent got."""
    if event.kind != SUBAGENT_START or event.client != CODEX:
        return False
    from ..clients.transcripts.codex import forked_from

    return event.transcript.is_file() and bool(forked_from(event.transcript))


def _briefing(homes: list[Home], event: HookEvent, copy: str) -> str:
    """The lessons of those homes that are due. Only this needs most of the toolkit."""
    from ..loop import briefing
    from . import switches
    from .run_record import SERVED, RunRecord

    record = RunRecord(event)
    if not switches.stored().recall or (event.is_compaction and not record.claim_compaction(copy)):
        return ""
    due = []
    for folder, home in {paths.real(home.folder): home for home in homes}.items():
        told = briefing.of(home)
        if not told.is_empty and (record.claim(SERVED, folder) or event.is_compaction):
            due.append(told)
    return briefing.text(due, _command(event))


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
