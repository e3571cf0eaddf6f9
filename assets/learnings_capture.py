#!/usr/bin/env python3
"""The hook that Claude Code and Codex run. `learnings hook` copies it to ~/.agents/hooks/.

It reads the event, hands it to a detached copy of itself, and exits 0 whatever happens:
a client gives a closing hook about a second, and other exit codes can block a prompt.
The work is done by the toolkit that learnings-capture.json, beside this file, names.
"""

import json
import os
import sys
import threading
import time

FOLDER = os.path.dirname(os.path.abspath(__file__))
GUARD = "LEARNINGS_LOOP_REFLECTING"
MAX_PAYLOAD = 1024 * 1024
MAX_LOG = 64 * 1024
STDIN_SECONDS = 0.5
RECALL_EVENTS = ("PostToolUse", "UserPromptExpansion")


def read_event() -> dict[str, object]:
    """Stop at the end of the object, since a client may leave stdin open."""
    events: list[object] = []

    def read() -> None:
        data = b""
        while len(data) <= MAX_PAYLOAD and (chunk := os.read(0, MAX_PAYLOAD)):
            data += chunk
            try:
                return events.append(json.loads(data)) if len(data) <= MAX_PAYLOAD else None
            except (ValueError, RecursionError):
                continue

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(STDIN_SECONDS)
    if not events or not isinstance(events[0], dict):
        raise ValueError("no JSON object of at most 1 MB came on stdin")
    return events[0]


def detach(event: dict[str, object]) -> None:
    import subprocess

    # The rest of the event can hold what was said, and arguments are visible to other users.
    facts = {key: event.get(key) for key in ("session_id", "transcript_path", "hook_event_name")}
    subprocess.Popen(
        [sys.executable, os.path.abspath(__file__), "--work", json.dumps(facts)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )


def hand_to_toolkit(module: str, event: dict[str, object]) -> None:
    import importlib

    with open(os.path.join(FOLDER, "learnings-capture.json"), encoding="utf-8") as file:
        scripts = json.load(file)["toolkit"]
    if not os.path.isdir(os.path.join(scripts, "learnings_loop")):
        raise ValueError(
            "the toolkit has moved or is gone; run `learnings hook` from its new place"
        )
    sys.path.insert(0, scripts)
    importlib.import_module(f"learnings_loop.capture.{module}").run(event)


def log(error: Exception) -> None:
    """The redactor may be out of reach here, so only this file's own messages are kept."""
    path = os.path.join(FOLDER, "learnings-capture.log")
    full = os.path.exists(path) and os.path.getsize(path) > MAX_LOG
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if full else os.O_APPEND), 0o600)
    message = (
        str(error) if type(error) is ValueError else f"the hook failed: {type(error).__name__}"
    )
    os.write(handle, f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {message}\n".encode())


def main() -> None:
    if os.environ.get(GUARD):
        return
    if sys.argv[1:2] == ["--work"]:
        hand_to_toolkit("worker", json.loads(sys.argv[2]))
    elif (event := read_event()).get("hook_event_name") in RECALL_EVENTS:
        hand_to_toolkit("context", event)
    else:
        detach(event)


if __name__ == "__main__":
    try:
        main()
        sys.stdout.flush()
    except Exception as failure:
        log(failure)
    finally:
        os._exit(0)
