"""Which skills an event has put into a model's context."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ..base.errors import LoopError
from ..clients import claude_skills
from ..clients.hook_event import AFTER_TOOL, CODEX, EXPANSION, PROMPT, SUBAGENT_START, HookEvent
from ..skills.home import Home
from .run_record import LOADED, RunRecord

_LONGEST_TRANSCRIPT = 32 * 1024 * 1024  # more cannot be parsed within the hook's timeout


def loaded(event: HookEvent, record: RunRecord) -> list[Home]:
    """The skills that this event loads or, after compaction, all that the agent had loaded."""
    if event.is_compaction:
        # A run that was forked has its parent's history, under an id with no record.
        folders = record.claimed(LOADED) or in_transcript(event, with_subagents=False)
        return [Home.at(Path(folder)) for folder in folders]
    if event.client == CODEX:
        from ..clients.codex_skills import mentioned, printed

        return mentioned(event) if event.kind == PROMPT else printed(event)
    if event.kind == SUBAGENT_START:
        forks = record.take_fork(event.text("agent_type").rpartition(":")[2])
        return [*(Home.at(Path(folder)) for folder in forks), *claude_skills.preloaded(event)]
    skill = claude_skills.called(event)
    if skill is None or event.text("tool_response", "status") == "forked":
        return []
    if event.kind != AFTER_TOOL and (agent_type := claude_skills.fork_agent(skill)):
        record.expect_fork(agent_type.rpartition(":")[2], skill.folder)
        return []
    return [skill] if event.kind in (AFTER_TOOL, EXPANSION) else []


def in_transcript(event: HookEvent, *, with_subagents: bool) -> list[str]:
    """The folders of the skills that the run's transcript shows it to have used."""
    from ..clients.transcripts import events, runs

    with suppress(LoopError, OSError):
        if event.transcript.stat().st_size <= _LONGEST_TRANSCRIPT:
            steps = runs.open_run(event.transcript).events()
            uses = (step for step in steps if step.kind == events.SKILL and step.folder)
            return [use.folder for use in uses if with_subagents or not use.agent]
    return []
