"""One isolated `claude -p` call, and the limits that keep such calls from running away."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from datetime import date
from pathlib import Path

from ..base import files, jsonl, locations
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
    *("--settings", '{"disableAllHooks":true}', "--setting-sources", ""),
)
_WITHHELD = ("ATTACHMENTS", "CLAUDE_MDS", "AUTO_MEMORY", "ENVIRONMENT_INFO")
_ENVIRONMENT = {GUARD: "1", **{f"CLAUDE_CODE_DISABLE_{name}": "1" for name in _WITHHELD}}
# Settings can add an output style, an agent or a language to the prompt, and can turn CLAUDE.md
# back on. So none is loaded, and only those that choose the provider and sign in are passed on.
_SIGN_IN = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    *("proxyAuthHelper", "forceLoginMethod", "forceLoginOrgUUID", "modelOverrides"),
)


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
    """The model's reply to `prompt`, or a LoopError that says why there is none."""
    command = [program, "-p", *_ISOLATION, "--model", "haiku", "--output-format", "json"]
    command += ["--system-prompt", instructions]
    settings = _settings()
    theirs = {name: str(value) for name, value in jsonl.field(settings, "env").items()}
    environment = {**os.environ, **theirs, **_ENVIRONMENT}
    environment.pop("CLAUDECODE", None)  # it marks a nested session, which may refuse to start
    with tempfile.TemporaryDirectory() as private, tempfile.TemporaryDirectory() as empty:
        if sign_in := {key: settings[key] for key in _SIGN_IN if key in settings}:
            file = Path(private, "settings.json")  # other users can see a command's arguments
            file.write_text(json.dumps({**sign_in, "disableAllHooks": True}), "utf-8")
            command[command.index("--settings") + 1] = str(file)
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


def _settings() -> jsonl.Record:
    """The user's settings. They choose the provider, so damaged ones stop the call."""
    path = locations.claude() / "settings.json"
    settings = jsonl.loads(files.read(path).removeprefix(files.BOM).strip() or "{}")
    if settings is None:
        raise LoopError(f"{path}: not a JSON object; mend it")
    return settings


def count_outcome(*, worked: bool) -> None:
    with state.updating() as counters:
        counters["failures"] = 0 if worked else counters.get("failures", 0) + 1
        if counters["failures"] >= FAILURES_TO_PAUSE:
            counters["paused_until"] = time.time() + PAUSE_SECONDS
