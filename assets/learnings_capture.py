#!/usr/bin/env python3
"""The hook that Claude Code and Codex run. `learnings hook` copies it to ~/.agents/hooks/.

It reads the event, hands it to the toolkit, and exits 0 whatever happens, since other codes can
block a prompt. A client gives a closing hook about a second, so those events go to a detached
copy. The toolkit is the one that learnings-capture.json names, or in a plugin the one around it.

Codex runs this for every prompt and shell call. `json` and `threading` would double that cost,
so it uses the C modules beneath them.
"""

import _json
import _thread
import os
import sys
import time

FILE = os.path.abspath(__file__)
FOLDER = os.path.dirname(FILE)
IN_PLUGIN = os.path.basename(FOLDER) == "assets"
GUARD = "LEARNINGS_LOOP_REFLECTING"
MAX_PAYLOAD = 1024 * 1024
MAX_LOG = 64 * 1024
STDIN_SECONDS = 0.5
CLOSING_EVENTS = ("SessionEnd", "Stop", None)


class Defaults:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def parse(data: bytes) -> dict[str, object]:
    """The JSON object in `data`. It is empty for anything else."""
    try:
        scan = _json.make_scanner(Defaults)  # type: ignore[arg-type]
        value = scan(data.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)[0]
    except Exception:  # which one depends on Python's version
        return {}
    return value if isinstance(value, dict) else {}


def read_event() -> dict[str, object]:
    """Stop at the end of the object, since a client may leave stdin open."""
    event: dict[str, object] = {}
    reading = _thread.allocate_lock()

    def read() -> None:
        data = b""
        try:
            while not event and (chunk := os.read(0, MAX_PAYLOAD)):
                data += chunk
                if len(data) > MAX_PAYLOAD:
                    break
                if data.rstrip().endswith(b"}"):
                    event.update(parse(data))
        finally:
            reading.release()

    reading.acquire()
    _thread.start_new_thread(read, ())
    if not reading.acquire(timeout=STDIN_SECONDS) or not event:
        raise ValueError("no JSON object of at most 1 MB came on stdin")
    return event


def detach(event: dict[str, object]) -> None:
    # The rest of the event can hold what was said, and arguments are visible to other users.
    facts = ",".join(
        f'"{key}":{_json.encode_basestring_ascii(value)}'
        for key in ("session_id", "transcript_path", "hook_event_name")
        if isinstance(value := event.get(key), str)
    )
    worker = [sys.executable, "-I", FILE, "--work", f"{{{facts}}}"]
    if sys.platform == "linux":  # spares importing subprocess
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
        try:
            os.posix_spawn(worker[0], worker, os.environ, file_actions=quiet, setsid=True)
            return
        except NotImplementedError:  # a Python built for old systems, as conda's is, lacks setsid
            pass
    import subprocess

    subprocess.Popen(
        worker,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )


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
        find_toolkit()
        from learnings_loop.hook import worker

        worker.run(parse(os.fsencode(sys.argv[2])))
    elif (event := read_event()).get("hook_event_name") in CLOSING_EVENTS:
        detach(event)
    else:
        find_toolkit()
        from learnings_loop.hook import context

        context.run(event, "plugin" if IN_PLUGIN else "hook")


if __name__ == "__main__":
    try:
        main()
        sys.stdout.flush()
    except Exception as failure:
        log(failure)
    finally:
        os._exit(0)
