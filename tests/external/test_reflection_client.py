"""What the real client sends for a reflection.

Run these in a network namespace with nothing but loopback, with CLIENT_BIN naming the folder that
holds `claude`.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from learnings_loop.base import locations
from learnings_loop.hook import model_call
from tests.support import eventually, make_skill, read, write

pytestmark = pytest.mark.external

PORT = 8766


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


@pytest.fixture
def script(home, repo, tmp_path, monkeypatch):
    """The mock's script, with this process's environment cleared and pointed at the mock."""
    links = subprocess.check_output(["ip", "-o", "link"], text=True).splitlines()
    assert [link.split()[1] for link in links if "state DOWN" not in link] == ["lo:"], "not offline"
    monkeypatch.setenv("PATH", os.environ["CLIENT_BIN"], prepend=os.pathsep)
    for name in set(os.environ) - {"PATH", "HOME", "TMPDIR", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{PORT}")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    script, server = write(tmp_path / "script", "{}"), Path(__file__).with_name("mock_model.py")
    with subprocess.Popen([sys.executable, server, str(PORT), script, tmp_path / "log"]) as mock:
        try:
            eventually(is_listening)
            yield script
        finally:
            mock.kill()


def client(*arguments):
    subprocess.run(arguments, stdin=subprocess.DEVNULL, check=True, timeout=120)


def test_nothing_of_the_user_s_leaves_with_the_prompt(script, home, tmp_path, monkeypatch):
    planted = {
        ".claude/CLAUDE.md": "PLANTED-instructions",
        ".claude/rules/one.md": "PLANTED-rule",
        ".claude/output-styles/mine.md": "---\nname: mine\n---\nPLANTED-style",
        ".claude/agents/mine.md": "---\nname: mine\ndescription: d\n"
        "initialPrompt: PLANTED-agent\n---\nx",
        "memory/MEMORY.md": "PLANTED-memory",
        "../CLAUDE.md": "PLANTED-above",
    }
    for name, text in planted.items():
        write(home / name, text)
    make_skill(home / ".claude/skills/mine", "PLANTED-skill")
    settings = {
        "outputStyle": "mine",
        "agent": "mine",
        "language": "PLANTED-language",
        "autoMemoryDirectory": str(home / "memory"),
        "hooks": {
            "SessionStart": [{"hooks": [{"type": "command", "command": "echo PLANTED-hook"}]}]
        },
        # The provider and the key are known from here alone, so the call proves that they pass.
        "apiKeyHelper": "echo dummy",
        "env": {
            "ANTHROPIC_BASE_URL": os.environ["ANTHROPIC_BASE_URL"],
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "0",
        },
    }
    write(home / ".claude/settings.json", json.dumps(settings))
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name)
    prompt = f"See @{write(tmp_path / 'private.txt', 'PLANTED-file')}"

    client("claude", "-p", prompt, "--no-session-persistence")
    for marker in (
        "instructions",
        "rule",
        "style",
        "agent",
        "memory",
        "above",
        "language",
        "hook",
        "file",
    ):
        assert f"PLANTED-{marker}" in read(tmp_path / "log"), "a plain call does send it"
    write(tmp_path / "log", "")

    assert model_call.ask(shutil.which("claude"), prompt) == "OK"
    [request] = [json.loads(line)["body"] for line in read(tmp_path / "log").splitlines()]
    assert ("PLANTED" in json.dumps(request), request["tools"]) == (False, [])
    said = [message["content"] for message in request["messages"]] + [request["system"]]
    texts = [
        t for one in said for t in ([one] if isinstance(one, str) else [b["text"] for b in one])
    ]
    own = ("x-anthropic-billing-header:", "You are a Claude agent", "Today's date is")
    assert [text for text in texts if not (text.startswith(own) and len(text) < 120)] == [
        *(prompt, locations.asset("reflection.md"))
    ]
    assert not list(home.glob(".claude/projects/*/*.jsonl"))
