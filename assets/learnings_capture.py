#!/usr/bin/env python3
"""The hook that Claude Code and Codex run. `learnings hook` copies it to ~/.agents/hooks/.

It reads the event, hands it to the toolkit, and exits 0 whatever happens, since other codes can
block a prompt. The toolkit is the one that learnings-capture.json names, or in a plugin the one
around it.
"""

import _thread
import gc
import json
import os
import re
import sys
import time

FOLDER = os.path.dirname(os.path.abspath(__file__))
IN_PLUGIN = os.path.basename(FOLDER) == "assets"
GUARD = "LEARNINGS_LOOP_REFLECTING"
MAX_PAYLOAD = 1024 * 1024
MAX_LOG = 64 * 1024
STDIN_SECONDS = 0.5


def parse(data: bytes) -> dict[str, object]:
    """The JSON object in `data`. It is empty for anything else."""
    try:
        value = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def read_event() -> dict[str, object]:
    """Stop at the end of the object, and never wait long: a client may leave stdin open."""
    event: dict[str, object] = {}

    def give_up() -> None:
        time.sleep(STDIN_SECONDS)
        if not event:
            os._exit(0)

    _thread.start_new_thread(give_up, ())  # `threading` is slow to import
    data = b""
    while not event:
        chunk = os.read(0, MAX_PAYLOAD)
        data += chunk
        if not chunk or len(data) > MAX_PAYLOAD:
            raise ValueError("no JSON object of at most 1 MB came on stdin")
        event = parse(data)
    return event


def may_concern_us(event: dict[str, object]) -> bool:
    """Codex runs the hook for every prompt and shell command, and few of them load a skill."""
    if event.get("hook_event_name") == "UserPromptSubmit":
        names = re.findall(r"\$([\w:-]+)", str(event.get("prompt")))
        variables = {name for name in os.environ if name.isupper()}
        return any(not name.isdigit() and name not in variables for name in names)
    if event.get("tool_name", "Skill") != "Skill":
        return "skill.md" in str(event.get("tool_input")).lower()
    return True


def find_toolkit() -> None:
    if IN_PLUGIN:
        scripts = os.path.join(os.path.dirname(FOLDER), "scripts")
    else:
        with open(os.path.join(FOLDER, "learnings-capture.json"), "rb") as file:
            scripts = str(parse(file.read()).get("toolkit"))
    if not os.path.isabs(scripts) or not os.path.isdir(os.path.join(scripts, "learnings_loop")):
        raise ValueError(
            "the toolkit has moved or is gone; run `learnings hook` from its new place"
        )
    sys.path.insert(0, scripts)


def log(error: Exception) -> None:
    """The redactor may be out of reach here, so only this file's own messages are kept."""
    home = os.environ.get("HOME") or os.path.expanduser("~")
    folder = os.path.join(home, ".agents", "hooks") if IN_PLUGIN else FOLDER
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, "learnings-capture.log")
    is_full = os.path.exists(path) and os.path.getsize(path) > MAX_LOG
    flags = os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if is_full else os.O_APPEND)
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    message = error if type(error) is ValueError else f"the hook failed: {type(error).__name__}"
    os.write(os.open(path, flags, 0o600), f"{now} {message}\n".encode())


def main() -> None:
    if os.environ.get(GUARD):
        return
    if sys.argv[1:2] == ["--work"]:
        find_toolkit()
        from learnings_loop.hook import worker

        worker.run(parse(os.fsencode(sys.argv[2])))
    elif may_concern_us(event := read_event()):
        gc.disable()  # this process is short, and collecting would only slow its imports
        find_toolkit()
        from learnings_loop.hook import dispatch

        dispatch.run(event, "plugin" if IN_PLUGIN else "hook")


if __name__ == "__main__":
    try:
        main()
        sys.stdout.flush()
    except Exception as failure:
        log(failure)
    finally:
        os._exit(0)
