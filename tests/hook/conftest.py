import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.support import command, read, write


class Hook:
    """The installed hook, as a client and its worker run it."""

    def __init__(self, home):
        self.settings = home / ".claude/settings.json"
        self.folder = home / ".agents/hooks"

    def words(self, event="SessionEnd"):
        handler = json.loads(read(self.settings))["hooks"][event][-1]["hooks"][0]
        return [handler["command"], *handler["args"]]

    def fire(self, event="SessionEnd", **payload):
        data = json.dumps({"hook_event_name": event, "session_id": "run-1", **payload}, default=str)
        return subprocess.check_output(self.words(), input=data, text=True)

    def work(self, transcript, session="run-1", event="SessionEnd"):
        """Run the worker in the foreground, so that a test can assert that nothing happened."""
        facts = {"hook_event_name": event, "session_id": session, "transcript_path": transcript}
        launcher = self.folder / "learnings_capture.py"
        subprocess.run(
            [sys.executable, launcher, "--work", json.dumps(facts, default=str)], check=True
        )


@pytest.fixture
def hook(home):
    return Hook(home)


@pytest.fixture
def on_path(monkeypatch):
    """Put a `learnings` command in a folder, and that folder first on the PATH."""

    def install(folder, **script):
        wrapper = f'#!/bin/sh\nexec {shlex.join(command(**script))} "$@"\n'
        write(folder / "learnings", wrapper).chmod(0o755)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        return folder / "learnings"

    return install


@pytest.fixture(autouse=True)
def no_installed_commands(monkeypatch):
    """What this machine has on its PATH must not change what the hook does."""
    kept = [
        folder
        for folder in os.get_exec_path()
        if os.path.exists(f"{folder}/git")
        or not any(os.path.exists(f"{folder}/{name}") for name in ("codex", "learnings"))
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(kept))
