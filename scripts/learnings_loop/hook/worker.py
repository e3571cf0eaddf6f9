"""What the detached worker does when a run ends or, in Codex, when a turn does."""

from pathlib import Path

from ..base.errors import LoopError
from ..base.jsonl import Record, string
from ..clients.transcripts import events
from ..clients.transcripts.runs import open_run
from . import attempts, candidates, state


def run(event: Record) -> None:
    with state.updating() as counters:
        counters["last_run"] = state.now()
    try:
        _capture(event)
    except (LoopError, OSError) as error:
        state.log(str(error))


def _capture(event: Record) -> None:
    path = string(event, "transcript_path")
    if not path:
        raise LoopError("the event names no transcript, as with a run that is not saved")
    transcript = open_run(Path(path))
    if transcript.is_subagent:
        return
    skills: dict[str, str] = {}
    corrections = refusals = 0
    for one in transcript.events():
        corrections += one.kind == events.CORRECTION
        refusals += one.kind == events.REFUSAL and bool(attempts.parse(one))
        if one.kind == events.SKILL:
            skills[one.folder] = one.skill
    facts = {
        "ts": state.now(),
        "runtime": transcript.runtime,
        "skills_used": list(dict.fromkeys(skills.values())),
        "transcript_path": path,
        "corrections": corrections,
        **({"refusals": refusals} if refusals else {}),
    }
    record = candidates.update(string(event, "session_id") or transcript.id, lambda _: facts)
    with state.updating() as counters:
        counters["last_success"] = state.now()
    if state.load(state.SETTINGS).get("reflect"):
        from . import reflection

        reflection.reflect(
            transcript, record, list(skills), ended=event.get("hook_event_name") != "Stop"
        )
