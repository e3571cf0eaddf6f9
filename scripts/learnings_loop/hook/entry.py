"""Where the launcher hands over. An event that is plainly not ours gets no further."""

import _thread
import gc
import json
import os
import re
import sys
import time

from . import GUARD

_MAX_PAYLOAD = 1024 * 1024
_STDIN_SECONDS = 0.5


def main(copy: str) -> None:
    """Answer the event on stdin for the "hook" or the "plugin", or be the hook's worker."""
    if os.environ.get(GUARD):
        return
    try:
        if sys.argv[1:2] == ["--work"]:
            from . import worker

            gc.enable()  # the launcher turned it off, but a worker may run for minutes
            worker.run(json.loads(sys.argv[2]))
        elif _may_concern_us(event := _read_event()):
            from . import dispatch

            dispatch.run(event, copy)
    except Exception as error:
        from . import activity

        activity.log_failure(error)


def _read_event() -> dict[str, object]:
    """Stop at the end of the object, and never wait long: a client may leave stdin open."""
    event: dict[str, object] = {}

    def give_up() -> None:
        time.sleep(_STDIN_SECONDS)
        if not event:
            os._exit(0)

    _thread.start_new_thread(give_up, ())  # `threading` is slow to import
    data = b""
    while not event:
        chunk = os.read(0, _MAX_PAYLOAD)
        data += chunk
        if not chunk or len(data) > _MAX_PAYLOAD:
            raise OSError("no JSON object of at most 1 MB came on stdin")
        event = _parse(data)
    return event


def _parse(data: bytes) -> dict[str, object]:
    """The JSON object in `data`. It is empty for anything else."""
    try:
        value = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _may_concern_us(event: dict[str, object]) -> bool:
    """Codex runs the hook for every prompt and shell command, and few of them load a skill."""
    if event.get("hook_event_name") == "UserPromptSubmit":
        names = re.findall(r"\$([\w:-]+)", str(event.get("prompt")))
        variables = {name for name in names if name.isupper() and name in os.environ}
        return any(not name.isdigit() and name not in variables for name in names)
    if event.get("tool_name", "Skill") != "Skill":
        return "skill.md" in str(event.get("tool_input")).lower()
    return True
