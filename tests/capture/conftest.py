import json
import subprocess
import sys

import pytest

from tests.support import read


class Hook:
    """The installed hook, as a client and its worker run it."""

    def __init__(self, home):
        self.settings = home / ".claude/settings.json"
        self.folder = home / ".agents/hooks"

    def command(self, event="SessionEnd"):
        return json.loads(read(self.settings))["hooks"][event][-1]["hooks"][0]["command"]

    def fire(self, event="SessionEnd", **payload):
        data = json.dumps({"hook_event_name": event, "session_id": "run-1", **payload}, default=str)
        return subprocess.check_output(self.command(event), shell=True, input=data, text=True)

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
