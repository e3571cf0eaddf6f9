"""Give a model the approved lessons of the project, the person and each skill that it loads."""

from __future__ import annotations

import sys
from pathlib import Path

from ..base import locations, paths
from ..base.text import quoted
from ..clients.hook_event import CLAUDE, CODEX, START, SUBAGENT_START, HookEvent
from ..skills.home import Home
from . import own_files
from .run_record import LOADED, SERVED, RunRecord


def context(event: HookEvent, copy: str) -> str:
    """The text to add for this event. An agent gets each home once, and again after compaction.

    `copy` tells the plugin from the installed hook. Where both run, only one answers.
    """
    record = RunRecord(event)
    if event.is_compaction and not record.claim_compaction(copy):
        return ""
    skills = []
    if event.kind != START or event.is_compaction:
        from . import loads

        skills = loads.loaded(event, record)
    for skill in skills:
        record.claim(LOADED, str(skill.folder))
    homes = {paths.real(home.folder): home for home in (*_opening_homes(event), *skills)}
    with_files = {folder: home for folder, home in homes.items() if home.stored()}
    if not with_files or not own_files.options().recall:
        return ""
    from ..loop import briefing  # most of the toolkit, which an empty home can do without

    due = []
    for folder, home in with_files.items():
        told = briefing.of(home)
        if not told.is_empty and (record.claim(SERVED, folder) or event.is_compaction):
            due.append(told)
    return briefing.text(due, _command(event))


def _opening_homes(event: HookEvent) -> list[Home]:
    """The project and the person, if a context begins here."""
    if event.kind not in (START, SUBAGENT_START):
        return []
    if event.kind == SUBAGENT_START and event.client == CODEX:
        from ..clients.transcripts.codex import forked_from

        if event.transcript.is_file() and forked_from(event.transcript):
            return []  # it has its parent's history, with the lessons in it
    if paths.root_of(event.workspace):
        return [Home.project(event.workspace), Home.personal()]
    return [Home.personal()]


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
