"""One isolated `claude -p` call, and the limits that keep such calls from running away."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from datetime import date
from pathlib import Path

from ..base import jsonl, locations
from ..base.errors import LoopError
from ..clients import settings
from ..clients.hook_event import CLAUDE
from . import GUARD, activity

DAILY_CAP = 20
FAILURES_TO_PAUSE = 3
PAUSE_SECONDS = 24 * 3600
TIMEOUT_SECONDS = 120

# `--tools ""` alone leaves MCP tools and hooks on, and lets `@/path` in the prompt attach a file.
_ISOLATION = (
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    *("--setting-sources", ""),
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


def drafts(prompt: str) -> list[jsonl.Record]:
    """The lessons that a model draws from `prompt`, or a LoopError that says why there are none."""
    program = shutil.which("claude")
    if program is None:
        raise LoopError("no `claude` on the PATH, and Codex has no tool-free mode")
    with activity.updating() as counters:
        calls = counters.get("calls", 0) if counters.get("day") == str(date.today()) else 0
        if is_paused(counters):
            raise LoopError("paused for a day after failures; `learnings hook --reflect` resumes")
        if calls >= DAILY_CAP:
            raise LoopError(f"the daily cap of {DAILY_CAP} calls is used up")
        # A call counts as a failure until it has worked, so one that is killed counts too.
        failures = counters.get("failures", 0) + 1
        counters.update(day=str(date.today()), calls=calls + 1, failures=failures)
        if failures >= FAILURES_TO_PAUSE:
            counters["paused_until"] = time.time() + PAUSE_SECONDS
    reply = ask(program, prompt)
    answer = jsonl.loads(reply[reply.find("{") : reply.rfind("}") + 1]) or {}
    if not isinstance(answer.get("lessons"), list):
        raise LoopError("the reply was not the JSON that was asked for")
    resume()
    return jsonl.objects(answer["lessons"])[:20]


def resume() -> None:
    """Forget the failures so far, and end any pause."""
    if activity.counters().get("failures"):
        with activity.updating() as counters:
            counters.update(failures=0, paused_until=0)


def ask(program: str, prompt: str, timeout: float = TIMEOUT_SECONDS) -> str:
    """The model's reply to `prompt`."""
    users = settings.read(settings.path(CLAUDE))  # they choose the provider, so damage stops this
    sign_in = {key: users[key] for key in _SIGN_IN if key in users}
    theirs = {name: str(value) for name, value in jsonl.field(users, "env").items()}
    environment = {**os.environ, **theirs, **_ENVIRONMENT}
    environment.pop("CLAUDECODE", None)  # it marks a nested session, which may refuse to start
    with tempfile.TemporaryDirectory() as private, tempfile.TemporaryDirectory() as empty:
        file = Path(private, "settings.json")  # other users can see a command's arguments
        file.write_text(json.dumps({**sign_in, "disableAllHooks": True}), "utf-8")
        command = [program, "-p", *_ISOLATION, "--settings", str(file), "--model", "haiku"]
        command += ["--output-format", "json", "--system-prompt", locations.asset("reflection.md")]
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
