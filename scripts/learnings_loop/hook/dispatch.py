"""Where the launcher hands over an event that may be our business."""

from __future__ import annotations

import os
from contextlib import suppress

from ..base.errors import LoopError
from ..clients.hook_event import END, STOP, SUBAGENT_STOP, HookEvent
from . import state


def run(payload: dict[str, object], copy: str = "hook") -> bool:
    """Answer the event for the "hook" or the "plugin". Tell whether the run may be over."""
    event = HookEvent(payload)
    state.note_seen(event.client)
    with suppress(OSError):  # what `project` means in a command depends on where the agent is
        os.chdir(event.cwd)
    try:
        if event.kind in (STOP, SUBAGENT_STOP, END):
            _collect_saves(event)
        else:
            from . import delivery

            if context := delivery.context(event, copy):
                print(event.answer(context))
    except (LoopError, OSError) as error:
        state.log(str(error))
    return event.may_end_run


def _collect_saves(event: HookEvent) -> None:
    """Most turns leave nothing waiting, and can do without the code that files."""
    from ..storage.outbox_search import of_run, queue

    outboxes = of_run(event.start, event.cwd)
    if outboxes or any(queue().glob("*.json")):
        from . import filing

        filing.collect(event, outboxes)
