"""Answer an event that may be our business: deliver lessons, or collect what a turn left."""

from __future__ import annotations

import json
import os
import sys

from ..clients.hook_event import CODEX, END, STOP, SUBAGENT_STOP, HookEvent
from . import own_files


def run(payload: dict[str, object], copy: str = "hook") -> None:
    """Answer the event for the "hook" or the "plugin"."""
    event = HookEvent(payload)
    own_files.note_seen(event.client)
    if os.path.isdir(event.cwd):  # what `project` means in a command depends on where the agent is
        os.chdir(event.cwd)
    try:
        if event.kind in (STOP, SUBAGENT_STOP, END):
            _collect_saves(event)
        else:
            from . import delivery

            if context := delivery.context(event, copy):
                print(event.answer(context), flush=True)
    finally:
        # Codex's SessionEnd can come a minute late, or never, so each of its turns counts.
        may_be_over = event.kind == END or (event.kind == STOP and event.client == CODEX)
        if may_be_over and copy == "hook":
            _start_worker(payload)


def _collect_saves(event: HookEvent) -> None:
    """Most turns leave nothing waiting, and can do without the code that files."""
    from ..storage.outbox_search import of_run, queue

    outboxes = of_run(event.start, event.cwd)
    queued = os.listdir(queue()) if queue().is_dir() else []
    if outboxes or any(name.endswith(".json") for name in queued):
        from . import collecting

        collecting.collect(event, outboxes)


def _start_worker(payload: dict[str, object]) -> None:
    """Reading a transcript can take longer than a client waits, so a detached process does it."""
    import subprocess

    # The rest of the event can hold what was said, and arguments are visible to other users.
    facts = {key: payload.get(key) for key in ("session_id", "transcript_path", "hook_event_name")}
    launcher = own_files.path(own_files.LAUNCHER)
    subprocess.Popen(
        [sys.executable, "-I", "-S", launcher, "--work", json.dumps(facts)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
