"""Which skills an event has put into a model's context."""

from __future__ import annotations

from pathlib import Path

from ..clients.hook_event import AFTER_TOOL, CODEX, EXPANSION, PROMPT, SUBAGENT_START, HookEvent
from ..skills.home import Home
from .run_record import LOADED, RunRecord

_LONGEST_TRANSCRIPT = 32 * 1024 * 1024  # more cannot be parsed within the hook's timeout


def loaded(event: HookEvent) -> list[Home]:
    """The skills that this event loads or, after compaction, all that the agent had loaded.

    They are noted in the run's record.
    """
    record = RunRecord(event)
    folders = _folders(event, record)
    for folder in folders:
        record.claim(LOADED, str(folder))
    return [Home.at(folder) for folder in folders]


def _folders(event: HookEvent, record: RunRecord) -> list[Path]:
    if event.is_compaction:
        # A run that was forked has its parent's history, under an id with no record.
        folders = record.claimed(LOADED) or in_transcript(event, with_subagents=False)
        return [Path(folder) for folder in folders]
    if event.client == CODEX:
        from ..clients.codex_skills import mentioned, printed

        return mentioned(event) if event.kind == PROMPT else printed(event)
    from ..clients import claude_skills

    if event.kind == SUBAGENT_START:
        forks = record.take_fork(event.text("agent_type").rpartition(":")[2])
        return [*map(Path, forks), *claude_skills.preloaded(event)]
    folder = claude_skills.called(event)
    if folder is None or event.text("tool_response", "status") == "forked":
        return []
    if event.kind != AFTER_TOOL and (agent_type := claude_skills.fork_agent(folder)):
        record.expect_fork(agent_type.rpartition(":")[2], folder)
        return []
    return [folder] if event.kind in (AFTER_TOOL, EXPANSION) else []


def in_transcript(event: HookEvent, *, with_subagents: bool) -> list[str]:
    """The folders of the skills that the run's transcript shows it to have used."""
    from ..base.errors import LoopError
    from ..clients.transcripts import events, runs

    try:
        if event.transcript.stat().st_size > _LONGEST_TRANSCRIPT:
            return []
        steps = runs.open_run(event.transcript).events()
        uses = (step for step in steps if step.kind == events.SKILL and step.folder)
        return [use.folder for use in uses if with_subagents or not use.agent]
    except (LoopError, OSError):
        return []
