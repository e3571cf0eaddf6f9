"""What the detached worker does when a run ends or, in Codex, when a turn does."""

from pathlib import Path

from ..base.errors import LoopError
from ..base.jsonl import Record, string
from ..clients.transcripts import events
from ..clients.transcripts.runs import open_run
from . import activity, candidates, own_files, switches


def run(event: Record) -> None:
    """Note the run as a candidate and, if that is switched on, reflect on it."""
    with activity.updating() as counters:
        counters["last_run"] = own_files.now()
    path = string(event, "transcript_path")
    if not path:
        raise LoopError("the event names no transcript, as with a run that is not saved")
    transcript = open_run(Path(path))
    if transcript.is_subagent:
        return
    turns, uses = 0, []
    for step in transcript.events():
        if step.kind == events.PROMPT:
            turns += 1
        elif step.kind == events.SKILL:
            uses.append(step)
    facts = {
        "ts": own_files.now(),
        "runtime": transcript.runtime,
        "skills_used": list(dict.fromkeys(use.skill for use in uses)),
        "transcript_path": path,
        "turns": turns,
    }
    session = string(event, "session_id") or transcript.id
    candidates.update(session, facts)
    with activity.updating() as counters:
        counters["last_success"] = own_files.now()
    if switches.stored().reflect:
        from . import reflection

        ended = event.get("hook_event_name") != "Stop"
        reflection.reflect(transcript, session, [use.folder for use in uses], ended=ended)
