"""Where the launcher hands over an event that may be our business."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from ..base.errors import LoopError
from ..clients.hook_event import END, STOP, SUBAGENT_STOP, HookEvent
from . import state

HOOK, PLUGIN = "hook", "plugin"  # the two copies of the launcher that a client may run


def run(payload: dict[str, object], copy: str = HOOK) -> None:
    event = HookEvent(payload)
    state.note_seen(event.client)
    with suppress(OSError):  # `project`, in a command for the agent, depends on where that is
        os.chdir(event.cwd)
    if event.may_end_run and copy == HOOK:
        _start_worker(event)
    try:
        if event.kind in (STOP, SUBAGENT_STOP, END):
            from . import filing

            filing.collect(event)
        else:
            from . import delivery

            if context := delivery.context(event, copy):
                print(event.answer(context))
    except (LoopError, OSError) as error:
        state.log(str(error))


def _start_worker(event: HookEvent) -> None:
    """Reading a transcript can take longer than a client waits, so a detached process does it."""
    import subprocess

    # The rest of the event can hold what was said, and arguments are visible to other users.
    facts = {key: event.text(key) for key in ("session_id", "transcript_path", "hook_event_name")}
    subprocess.Popen(
        [sys.executable, "-I", state.path(state.LAUNCHER), "--work", json.dumps(facts)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
