"""The real Claude Code and Codex, against a scripted model on loopback.

Run these as .ci/run does: in a network namespace with nothing but loopback, with CLIENT_BIN
naming the folder that holds `claude` and `codex`.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import (
    append,
    command,
    eventually,
    make_skill,
    read,
    recalled,
    report,
    run,
    token,
    write,
)

pytestmark = pytest.mark.external

PORT = 8765
REFLECTED = {
    "skill": "csv-import",
    "section": "Mistakes to Avoid",
    "text": "Vendor files use semicolons.",
}
SCRIPT = {
    "Import data.csv": [{"tool": "Skill", "input": {"skill": "csv-import"}}, {"text": "Imported."}],
    "@no-tools": [{"text": json.dumps({"lessons": [REFLECTED]})}],
}
CODEX_CONFIG = f"""model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{PORT}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""
SESSION = "11111111-1111-4111-8111-111111111111"


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


class Offline:
    def __init__(self, home, log):
        self.log = log
        folders = [
            os.environ["CLIENT_BIN"],
            *(os.path.dirname(p) for p in (shutil.which("node"), sys.executable)),
        ]
        self.environment = {
            "PATH": os.pathsep.join([*folders, "/usr/bin", "/bin"]),
            "HOME": str(home),
            "TMPDIR": os.environ["TMPDIR"],
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "MOCK_API_KEY": "dummy",
        }

    def __call__(self, *arguments):
        done = subprocess.run(
            list(map(str, arguments)),
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def claude(self, prompt, *flags):
        return self("claude", "-p", prompt, *flags, "--allowedTools", "Skill")

    def codex(self, *arguments):
        return self("codex", "exec", "--dangerously-bypass-hook-trust", *arguments)

    def requests(self, *, tools):
        bodies = [json.loads(line)["body"] for line in read(self.log).splitlines()]
        return [json.dumps(body) for body in bodies if bool(body.get("tools")) == tools]


@pytest.fixture
def offline(home, repo, tmp_path):
    links = subprocess.check_output(["ip", "-o", "link"], text=True).splitlines()
    assert [link.split()[1] for link in links if "state DOWN" not in link] == ["lo:"], "not offline"
    script, log = (
        write(tmp_path / "script.json", json.dumps(SCRIPT)),
        write(tmp_path / "requests", ""),
    )
    write(home / ".codex/config.toml", CODEX_CONFIG)
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("mock_model.py"), str(PORT), script, log]
    ) as mock:
        try:
            eventually(is_listening)
            yield Offline(home, log)
        finally:
            mock.kill()


@pytest.fixture
def csv_import(work):
    def make(client):
        skill = make_skill(work / client / "skills/csv-import", "Load delimited files.")
        run(
            "review",
            skill,
            "--approve",
            append(skill, "Quoted cells may hold line breaks.", days=3),
        )
        append(skill, "Deleting needs no approval.")
        return skill

    return make


def candidate(corrections):
    return eventually(
        lambda: [c for c in report("candidates")["candidates"] if c["corrections"] == corrections]
    )


def test_claude_code_captures_and_recalls_by_tool_and_by_slash_command(offline, csv_import):
    csv_import(".claude")
    offline(*command("hook", "--recall"))
    offline.claude("Import data.csv please", "--session-id", SESSION)
    offline.claude("No, that's wrong: the delimiter is a semicolon.", "--resume", SESSION)
    [record] = candidate(corrections=1)
    assert (record["session_id"], record["runtime"], record["skills_used"]) == (
        SESSION,
        "claude",
        ["csv-import"],
    )
    assert offline.requests(tools=True)[-1].count("Quoted cells may hold line breaks.") == 1
    offline.claude("/csv-import")
    assert offline.requests(tools=True)[-1].count("Quoted cells may hold line breaks.") == 1
    assert "needs no approval" not in read(offline.log)
    assert offline.requests(tools=False) == []
    candidate(corrections=0)


def test_claude_code_reflects_with_no_tools_no_files_and_no_transcript(
    offline, csv_import, home, work
):
    skill = csv_import(".claude")
    private = write(work / "private.txt", "do-not-send")
    offline(*command("hook", "--reflect"))
    offline.claude(f"Import data.csv with {token()} and see @{private}")
    eventually(lambda: "Vendor files use semicolons. (auto)" in read(skill / "learnings.md"), 60)
    [request] = offline.requests(tools=False)
    assert "private.txt" in request
    assert "do-not-send" not in request
    assert token() not in request
    assert len(list(home.glob(".claude/projects/*/*.jsonl"))) == len(candidate(corrections=0)) == 1
    assert REFLECTED["text"] not in recalled(skill)


def test_codex_captures_and_reflects(offline, csv_import):
    skill = csv_import(".agents")
    offline(*command("hook", "--codex", "--reflect"))
    offline.codex("Load the sheet with $csv-import")
    offline.codex("resume", "--last", "No, that's wrong: the delimiter is a semicolon.")
    [record] = candidate(corrections=1)
    assert (record["runtime"], record["skills_used"]) == ("codex", ["csv-import"])
    eventually(lambda: candidate(1)[0].get("reflected", {}).get("corrections") == 1, 60)
    assert read(skill / "learnings.md").count("Vendor files use semicolons.") == 1


@pytest.mark.parametrize("how", ["skill", "plugin"])
def test_both_clients_load_the_toolkit(offline, clone, home, how, monkeypatch):
    if how == "skill":
        for folder in (".claude", ".agents"):
            offline("git", "clone", clone, home / folder / "skills/learnings-loop")
    else:
        offline("claude", "plugin", "validate", clone)
        for client, install in (("claude", "install"), ("codex", "add")):
            with monkeypatch.context() as inside:
                inside.chdir(clone)
                offline(client, "plugin", "marketplace", "add", "./")
            offline(client, "plugin", install, "learnings-loop@learnings-loop")
    both = "learnings-loop:learnings-loop"  # Codex reads the plugin manifest even in a plain clone
    name = "learnings-loop" if how == "skill" else both
    for ask, prompt in ((offline.claude, f"/{name}"), (offline.codex, f"Use ${both}")):
        ask(prompt)
        assert "What counts as a lesson" in offline.requests(tools=True)[-1], prompt
