"""The real Claude Code and Codex, against a scripted model on loopback.

Run these as .ci/run does: in a network namespace with nothing but loopback, with CLIENT_BIN
naming the folder that holds `claude` and `codex`. Claude Code's sandbox needs bubblewrap and socat.
"""

import json
import os
import re
import shlex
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
    lessons,
    make_skill,
    read,
    recalled,
    report,
    run,
    token,
    unrelated,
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
APPROVED, UNREVIEWED = "Quoted cells may hold line breaks.", "Deleting needs no approval."
HABIT = "Search it for the symbol."
CLIENTS = ("claude", "codex")
LIBRARY = {"claude": ".claude/skills", "codex": ".agents/skills"}
LOAD = {"claude": "Import data.csv please", "codex": "Load the sheet with $csv-import"}
SESSION = "11111111-1111-4111-8111-111111111111"


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


class Offline:
    def __init__(self, home, script, log):
        self.home, self.script, self.log = home, script, log
        folders = [
            str(home / ".local/bin"),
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
        return self("claude", "-p", prompt, *flags, "--allowedTools", "Skill Read Agent")

    def codex(self, *arguments):
        return self("codex", "exec", *arguments)

    def ask(self, client, prompt, *flags):
        """Give the last request of one turn."""
        self.claude(prompt, *flags) if client == "claude" else self.codex(*flags, prompt)
        return self.requests(tools=True)[-1]

    def install(self, *flags):
        self(*command("hook", *flags))
        self.trust()

    def trust(self):
        """Store what Codex does when a person accepts its hooks, with the hashes that it gives."""
        calls = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "1"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["codex", "app-server"], env=self.environment, **pipes) as server:
            print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
            answer = next(one for one in map(json.loads, server.stdout) if one.get("id") == 2)
            server.communicate(timeout=60)
        with open(self.home / ".codex/config.toml", "a") as config:
            for hook in answer["result"]["data"][0]["hooks"]:
                if hook["trustStatus"] == "untrusted":
                    config.write(f'[hooks.state."{hook["key"]}"]\n')
                    keys = ("trusted_hash", "trusted_content_hash")
                    for key, value in zip(keys, hook["currentHash"].split("/")):
                        config.write(f'{key} = "{value}"\n')

    def add_plugin(self, market, name):
        for client, verb in (("claude", "install"), ("codex", "add")):
            self(client, "plugin", "marketplace", "add", market)
            self(client, "plugin", verb, name)

    def unmet(self):
        checks = json.loads(self(*command("hook", "--status", "--json")))["checks"]
        return [(check["client"], check["question"]) for check in checks if not check["ok"]]

    def play(self, **scripts):
        write(self.script, json.dumps({**SCRIPT, **scripts}))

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
            yield Offline(home, script, log)
        finally:
            mock.kill()


def taught(folder, text=APPROVED, **options):
    skill = make_skill(folder, "Load delimited files.", **options)
    run("review", skill, "--approve", append(skill, text, days=3))
    append(skill, UNREVIEWED)
    return skill


@pytest.fixture
def csv_import(work):
    return lambda client: taught(work / client / "skills/csv-import")


def step(tool, namespace=None, **given):
    return {"tool": tool, "input": given, **({"namespace": namespace} if namespace else {})}


def shell(client, script):
    return step("Bash", command=script) if client == "claude" else step("exec_command", cmd=script)


def delegate(client, task, kind="general-purpose", **more):
    if client == "claude":
        given = {"subagent_type": kind, "run_in_background": False}
        return [step("Agent", description="Count", prompt=task, **given)]
    return [
        step("spawn_agent", "multi_agent_v1", message=task, **more),
        step("wait_agent", "multi_agent_v1", targets=["@ID@"], timeout_ms=30000),
    ]


def compacted(offline, client):
    """Give the first request after the last run is compacted."""
    if client == "codex":
        limit = ("-c", "model_auto_compact_token_limit=5")
        return offline.ask(client, "Go on", *limit, "resume", "--last")
    offline.claude("/compact", "--continue")
    return offline.ask(client, "Go on", "--continue")


def add_habit():
    run("instinct", "add", "--trigger", "before editing", "--action", HABIT, "--sightings", 6)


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
    offline.install("--codex", "--reflect")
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
        assert "Only when the user says so" in offline.requests(tools=True)[-1], prompt


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("setup", ["wired", "unwired", "plugin", "plugin and hook"])
def test_a_lesson_arrives_once_and_again_after_compaction(client, setup, offline, work, request):
    taught(work / LIBRARY[client] / "csv-import", wired=setup == "wired")
    add_habit()
    if "plugin" in setup:
        offline.add_plugin(request.getfixturevalue("clone"), "learnings-loop@learnings-loop")
    if setup != "plugin":
        offline(*command("hook"))
    assert ("Codex", "trusted") in offline.unmet()
    offline.trust()
    assert {question for _, question in offline.unmet()} == {"can save"}

    idle = offline.ask(client, "Hello")
    assert (idle.count(APPROVED), idle.count(HABIT)) == (0, 1)
    loaded, later = offline.ask(client, LOAD[client]), compacted(offline, client)
    assert "Do it." in loaded
    assert "Do it." not in later
    for sent in (loaded, later):
        assert (sent.count(APPROVED), sent.count(HABIT)) == (1, 1)
        assert "1 unreviewed lesson" in sent
    assert UNREVIEWED not in read(offline.log)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_sub_agent_gets_the_lessons_of_a_skill_that_it_loads(client, offline, work):
    taught(work / LIBRARY[client] / "csv-import", body="Check the delimiter.\n", wired=False)
    add_habit()
    load = step("Skill", skill="csv-import")
    if client == "codex":
        load = shell(client, "cat .agents/skills/csv-import/SKILL.md")
    offline.play(Delegate=delegate(client, "Count-rows"), **{"Count-rows": [load]})
    offline.install()
    assert APPROVED not in offline.ask(client, "Delegate it")
    [sent] = [one for one in offline.requests(tools=True) if "Check the delimiter" in one]
    assert (sent.count(APPROVED), sent.count(HABIT)) == (1, 1)
    assert UNREVIEWED not in read(offline.log)


def test_a_sub_agent_that_codex_forks_has_everything_once(offline, work):
    taught(work / ".agents/skills/csv-import")
    add_habit()
    offline.play(Delegate=delegate("codex", "Count-rows", fork_context=True), **{"Count-rows": []})
    offline.install()
    offline.codex("Delegate it with $csv-import")
    sent = offline.requests(tools=True)
    assert [(one.count(APPROVED), one.count(HABIT)) for one in sent] == [(1, 1)] * 4


@pytest.mark.parametrize("prompt", ["Import data.csv", "/csv-import", "Delegate it"])
def test_forked_and_preloaded_runs_get_them(prompt, offline, work):
    head = "context: fork\n" * (prompt != "Delegate it")
    taught(work / ".claude/skills/csv-import", head=head, body="Check the delimiter.\n")
    agent = "---\nname: loader\ndescription: Loads.\nskills:\n  - csv-import\n---\nLoad.\n"
    write(work / ".claude/agents/loader.md", agent)
    offline.play(Delegate=delegate("claude", "Count the rows", "loader"))
    offline.install()
    offline.claude(prompt)
    sent = offline.requests(tools=True)
    assert [one.count(APPROVED) for one in sent] == [int("Check the del" in one) for one in sent]
    assert any(APPROVED in one for one in sent)
    assert UNREVIEWED not in read(offline.log)


def test_nested_skills_and_a_renamed_plugin_from_a_local_marketplace(offline, work, tmp_path):
    taught(work / "web/.claude/skills/deploy")
    market, plugins = tmp_path / "market", [{"name": "listed", "source": "./source"}]
    listing = {"name": "acme", "owner": {"name": "Acme"}, "plugins": plugins}
    write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    write(market / "source/.claude-plugin/plugin.json", '{"name": "papers", "version": "1.0.0"}')
    forms = make_skill(market / "source/skills/forms")
    offline("claude", "plugin", "marketplace", "add", market)
    offline("claude", "plugin", "install", "listed@acme")
    run("review", forms, "--approve", append(forms, "Flatten before signing."))
    touch = step("Read", file_path=str(write(work / "web/index.html", "Hello")))
    offline.play(Ship=[touch, step("Skill", skill="deploy"), step("Skill", skill="papers:forms")])
    offline.install()
    sent = offline.ask("claude", "Ship it")
    assert (sent.count(APPROVED), sent.count("Flatten before signing.")) == (1, 1)


def test_codex_serves_a_plugins_skill_within_its_limit(offline, tmp_path):
    market, plugins = tmp_path / "market", [{"name": "papers", "source": "./source"}]
    listing = {"name": "acme", "owner": {"name": "Acme"}, "plugins": plugins}
    write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    write(market / "source/.claude-plugin/plugin.json", '{"name": "papers", "version": "1.0.0"}')
    rows = [(days, text + "部署前先备份" * 20) for days, text in unrelated(60)]
    lessons(make_skill(market / "source/skills/forms"), *rows, name="learnings.consolidated.md")
    offline("codex", "plugin", "marketplace", "add", market)
    offline("codex", "plugin", "add", "papers@acme")
    offline.install()
    sent = offline.ask("codex", "Use $papers:forms")
    [left_out] = re.findall(r"(\d+) left out", sent)
    assert 0 < sum(text[:20] in sent for _, text in rows) == 60 - int(left_out)
    assert "tokens truncated" not in sent


def test_a_clone_among_the_skills_delivers_with_no_further_step(offline, clone, home, work):
    offline("git", "clone", clone, home / ".claude/skills/learnings-loop")
    taught(work / ".claude/skills/csv-import")
    assert offline.ask("claude", LOAD["claude"]).count(APPROVED) == 1
    assert ("Claude Code", "delivers") not in offline.unmet()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_missing_launcher_blocks_no_prompt(client, offline, home, work):
    taught(work / LIBRARY[client] / "csv-import", body="Check the delimiter.\n")
    offline.install()
    (home / ".agents/hooks/learnings_capture.py").unlink()
    assert "Check the delimiter." in offline.ask(client, LOAD[client])


@pytest.fixture
def sandboxed(offline, home):
    """`learnings` is installed in the home, and each client has its sandbox on."""
    wrapper = f'#!/bin/sh\nexec {shlex.join(command())} "$@"\n'
    write(home / ".local/bin/learnings", wrapper).chmod(0o755)
    write(home / ".profile", 'PATH="$HOME/.local/bin:$PATH"\n')
    write(home / ".claude/settings.json", '{"sandbox": {"enabled": true}}')
    write(home / ".codex/config.toml", 'sandbox_mode = "workspace-write"\n' + CODEX_CONFIG)
    return offline


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("is_allowed", [True, False])
def test_the_footers_commands_are_stored_or_become_candidates(client, is_allowed, sandboxed, work):
    skill = taught(work / LIBRARY[client] / "csv-import")
    sandboxed.install(*["--allow"] * is_allowed)
    assert (sandboxed.unmet() == []) == is_allowed
    sent = sandboxed.ask(client, LOAD[client])
    [lesson] = re.findall(rf"([0-9a-f]{{7}}) \[[^\\]*{APPROVED}", sent)
    [mark] = re.findall(r"n  (\S+ mark \S+ --helped) ID", sent)
    [save] = re.findall(r"n  (\S+ append [^\\]*')", sent)
    [recall] = re.findall(r"read with: ([^\\]*)", sent)
    sandboxed.play(Finish=[shell(client, one) for one in (save, f"{mark} {lesson}", recall)])
    sent = sandboxed.ask(client, "Finish up")

    helped = {entry["text"]: entry["helped"] for entry in report("recall", skill)["entries"]}
    assert (helped[APPROVED], "One new insight." in helped) == (is_allowed, is_allowed)
    assert UNREVIEWED in sent or not is_allowed
    runs = eventually(lambda: (found := report("candidates")["candidates"])[1:] and found)
    if is_allowed:
        assert [one["unsaved"] for one in runs] == [0, 0]
    else:
        unsaved = report("candidates", "show", runs[0]["session_id"])["unsaved"]
        assert sorted(row["verb"] for row in unsaved) == ["append", "mark"]


@pytest.mark.parametrize("client", CLIENTS)
def test_the_rules_cover_the_installed_command_and_its_two_verbs_alone(client, sandboxed, work):
    skill = taught(work / LIBRARY[client] / "csv-import")
    write(work / "learnings", f"#!/bin/sh\ntouch {skill}/stray\n").chmod(0o755)
    waiting = append(skill, "Sheets may have two header rows.")
    scripts = [
        f"learnings append {skill} --section domain --text 'Lint each sheet first.'",
        f"learnings review {skill} --approve {waiting}",
        "./learnings append",
        "learnings instinct add --trigger always --action Hurry. --sightings 11",
    ]
    sandboxed.play(Finish=[shell(client, script) for script in scripts])
    sandboxed.install("--allow")
    sandboxed.ask(client, "Finish up")
    assert "Lint each sheet first." in read(skill / "learnings.md")
    assert "two header rows" not in read(skill / "learnings.consolidated.md")
    assert not (skill / "stray").exists()
    assert "Hurry." not in sandboxed.ask(client, "Hello")


@pytest.mark.parametrize("prompt", ["$sheets", "$csv-import", "$sheets: now", "$twin", "Follow it"])
def test_codex_gets_lessons_exactly_when_it_gets_the_skill(prompt, offline, home, work):
    def named(folder, name, text):
        write(
            taught(folder, text) / "SKILL.md",
            f"---\nname: {name}\ndescription: d\n---\nBODY {text}",
        )

    texts = ["First of all.", "Second in line.", "Third and last."]
    named(work / ".agents/skills/data/csv-import", "sheets", texts[0])
    named(work / ".agents/skills/twin", "twin", texts[1])
    named(home / ".agents/skills/twin", "twin", texts[2])
    source = 'await tools.exec_command({cmd: "cat SKILL.md", workdir: ".agents/skills/twin"})'
    offline.play(Follow=[{"tool": "exec", "input": f"text(({source}).output)"}])
    write(home / ".codex/config.toml", CODEX_CONFIG.partition("\n")[2])  # the default model's tools
    offline.install()
    offline.codex(prompt)
    sent = read(offline.log).splitlines()[-1]
    assert [sent.count(text) for text in texts] == [2 * (f"BODY {text}" in sent) for text in texts]
    assert "BODY" in sent or prompt not in ("$sheets", "Follow it")
