"""One isolated `claude -p` call, and the limits that keep such calls from running away."""

import os
import shutil
import subprocess
import tempfile
import time
from datetime import date

from ..base import jsonl
from ..base.errors import LoopError
from . import state

GUARD = "LEARNINGS_LOOP_REFLECTING"  # the launcher does nothing while this is set
DAILY_CAP = 20
FAILURES_TO_PAUSE = 3
PAUSE_SECONDS = 24 * 3600
TIMEOUT_SECONDS = 120

# `--tools ""` alone leaves MCP tools and hooks on, and lets `@/path` in the prompt attach a file.
_ISOLATION = (
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    *("--settings", '{"disableAllHooks":true}'),
)
_ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", GUARD: "1"}


def is_paused(counters: jsonl.Record) -> bool:
    return bool(counters.get("paused_until", 0) > time.time())


def reserve() -> str:
    """Count one call against today's cap, and return the program to run."""
    program = shutil.which("claude")
    if program is None:
        raise LoopError("no `claude` on the PATH, and Codex has no tool-free mode")
    with state.updating() as counters:
        calls = counters.get("calls", 0) if counters.get("day") == str(date.today()) else 0
        if is_paused(counters):
            raise LoopError(
                f"paused for a day after {FAILURES_TO_PAUSE} failures; `learnings hook "
                "--reflect` resumes"
            )
        if calls >= DAILY_CAP:
            raise LoopError(f"the daily cap of {DAILY_CAP} calls is used up")
        counters.update(day=str(date.today()), calls=calls + 1)
    return program


def ask(program: str, instructions: str, prompt: str, timeout: float = TIMEOUT_SECONDS) -> str:
    command = [
        program,
        "-p",
        *_ISOLATION,
        "--model",
        "haiku",
        "--system-prompt",
        instructions,
        "--output-format",
        "json",
    ]
    # CLAUDECODE marks a nested session, which some versions refuse to start.
    environment = {k: v for k, v in os.environ.items() if k != "CLAUDECODE"} | _ENVIRONMENT
    with tempfile.TemporaryDirectory() as empty:
        try:
            done = subprocess.run(
                command,
                input=prompt.encode(errors="replace"),
                capture_output=True,
                cwd=empty,
                env=environment,
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise LoopError(f"`claude` timed out after {timeout:g} seconds") from error
    reply = jsonl.loads(done.stdout) or {}
    if done.returncode or reply.get("is_error") or not isinstance(reply.get("result"), str):
        detail = reply.get("result") or done.stderr.decode(errors="replace")
        raise LoopError(f"`claude` failed with exit {done.returncode}: {detail}")
    return str(reply["result"])


def count_outcome(*, worked: bool) -> None:
    with state.updating() as counters:
        counters["failures"] = 0 if worked else counters.get("failures", 0) + 1
        if counters["failures"] >= FAILURES_TO_PAUSE:
            counters["paused_until"] = time.time() + PAUSE_SECONDS
