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

from learnings_loop.clients.transcripts.runs import open_run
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
IN_PROJECT, PERSONAL = "Run the linter before a commit.", "Answer in short sentences."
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
        if client == "claude":
            self.claude(prompt, *flags)
        else:
            self.codex(*flags, prompt)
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
            answer = next(row for row in map(json.loads, server.stdout) if row.get("id") == 2)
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
    approve(skill, text)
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


def approve(home, text):
    run("review", home, "--approve", append(home, text, days=3))


def candidate(turns):
    return eventually(
        lambda: [row for row in report("candidates")["candidates"] if row["turns"] == turns]
    )


def test_claude_code_captures_and_recalls_by_tool_and_by_slash_command(offline, csv_import):
    csv_import(".claude")
    offline(*command("hook", "--recall"))
    offline.claude("Import data.csv please", "--session-id", SESSION)
    offline.claude("No, that's wrong: the delimiter is a semicolon.", "--resume", SESSION)
    [record] = candidate(turns=2)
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
    eventually(lambda: len(report("candidates")["candidates"]) == 2)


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
    assert len(list(home.glob(".claude/projects/*/*.jsonl"))) == len(candidate(turns=1)) == 1
    assert REFLECTED["text"] not in recalled(skill)


def test_a_fork_in_claude_code_keeps_the_times_of_what_it_copies(offline, home):
    """Reflection dates a fork by them, and the digest knows the copies by them."""
    offline.claude("Hello", "--session-id", SESSION)
    offline.claude("Go on", "--resume", SESSION, "--fork-session")
    transcripts = map(open_run, home.glob(".claude/projects/*/*.jsonl"))
    first, fork = (next(transcript.events()) for transcript in transcripts)
    assert first == fork
    assert first.day


def test_codex_captures_and_reflects(offline, csv_import):
    skill = csv_import(".agents")
    offline.install("--codex", "--reflect")
    offline.codex("Load the sheet with $csv-import")
    offline.codex("resume", "--last", "No, that's wrong: the delimiter is a semicolon.")
    [record] = candidate(turns=2)
    assert (record["runtime"], record["skills_used"]) == ("codex", ["csv-import"])
    eventually(lambda: candidate(2)[0].get("reflected", {}).get("turns") == 2, 60)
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
@pytest.mark.parametrize("setup", ["hook", "plugin", "plugin and hook"])
def test_a_lesson_arrives_once_and_again_after_compaction(client, setup, offline, work, request):
    taught(work / LIBRARY[client] / "csv-import", wired=setup == "hook")
    approve("project", IN_PROJECT)
    if "plugin" in setup:
        offline.add_plugin(request.getfixturevalue("clone"), "learnings-loop@learnings-loop")
    if setup != "plugin":
        offline(*command("hook"))
    if client == "codex":
        assert IN_PROJECT not in offline.ask(client, "Hello"), "it has no trust yet"
    assert offline.unmet() == [("Claude Code", "ran"), ("Codex", "ran")]
    offline.trust()

    idle = offline.ask(client, "Hello")
    assert offline.unmet() == [("Codex" if client == "claude" else "Claude Code", "ran")]
    assert (idle.count(APPROVED), idle.count(IN_PROJECT)) == (0, 1)
    loaded, later = offline.ask(client, LOAD[client]), compacted(offline, client)
    assert "Do it." in loaded
    assert "Do it." not in later
    for sent in (loaded, later):
        assert (sent.count(APPROVED), sent.count(IN_PROJECT)) == (1, 1)
        assert "1 unreviewed lesson" in sent
    assert UNREVIEWED not in read(offline.log)


@pytest.mark.parametrize("client", CLIENTS)
def test_the_first_request_has_the_addendum_and_the_projects_approved_lessons(
    client, offline, work, monkeypatch
):
    run("wire", "project", "--apply")
    approve("project", IN_PROJECT)
    approve("personal", PERSONAL)
    append("project", UNREVIEWED)
    offline.install()
    monkeypatch.chdir(write(work / "web/index.html", "Hello").parent)
    offline.ask(client, "Hello")
    [first] = offline.requests(tools=True)
    addendum = max(read(work / "AGENTS.md").splitlines(), key=len)
    assert first.count(json.dumps(addendum)[1:-1]) == first.count(IN_PROJECT) == 1
    assert first.index(IN_PROJECT) < first.index(PERSONAL)
    assert UNREVIEWED not in first
    offline.environment["LEARNINGS_OFF"] = "1"
    assert IN_PROJECT not in offline.ask(client, "Hello")


@pytest.mark.parametrize("client", CLIENTS)
def test_a_sub_agent_gets_the_lessons_of_a_skill_that_it_loads(client, offline, work):
    taught(work / LIBRARY[client] / "csv-import", body="Check the delimiter.\n", wired=False)
    approve("project", IN_PROJECT)
    load = step("Skill", skill="csv-import")
    if client == "codex":
        load = shell(client, "cat .agents/skills/csv-import/SKILL.md")
    offline.play(Delegate=delegate(client, "Count-rows"), **{"Count-rows": [load]})
    offline.install()
    assert APPROVED not in offline.ask(client, "Delegate it")
    [sent] = [body for body in offline.requests(tools=True) if "Check the delimiter" in body]
    assert (sent.count(APPROVED), sent.count(IN_PROJECT)) == (1, 1)
    assert UNREVIEWED not in read(offline.log)


def test_a_sub_agent_that_codex_forks_has_everything_once(offline, work):
    taught(work / ".agents/skills/csv-import")
    approve("project", IN_PROJECT)
    offline.play(Delegate=delegate("codex", "Count-rows", fork_context=True), **{"Count-rows": []})
    offline.install()
    offline.codex("Delegate it with $csv-import")
    sent = offline.requests(tools=True)
    assert [(body.count(APPROVED), body.count(IN_PROJECT)) for body in sent] == [(1, 1)] * 4


@pytest.mark.parametrize("prompt", ["Import data.csv", "/csv-import", "Delegate it"])
def test_forked_and_preloaded_runs_get_them(prompt, offline, work):
    head = "" if prompt == "Delegate it" else "context: fork\n"
    taught(work / ".claude/skills/csv-import", head=head, body="Check the delimiter.\n")
    agent = "---\nname: loader\ndescription: Loads.\nskills:\n  - csv-import\n---\nLoad.\n"
    write(work / ".claude/agents/loader.md", agent)
    offline.play(Delegate=delegate("claude", "Count the rows", "loader"))
    offline.install()
    offline.claude(prompt)
    sent = offline.requests(tools=True)
    assert [body.count(APPROVED) for body in sent] == [
        int("Check the del" in body) for body in sent
    ]
    assert any(APPROVED in body for body in sent)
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
    approve(forms, "Flatten before signing.")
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
    [left_out] = re.findall(r"(\d+) approved lessons left out", sent)
    assert 0 < sum(text[:20] in sent for _, text in rows) == 60 - int(left_out)
    assert "tokens truncated" not in sent


def test_a_clone_among_the_skills_delivers_with_no_further_step(offline, clone, home, work):
    offline("git", "clone", clone, home / ".claude/skills/learnings-loop")
    taught(work / ".claude/skills/csv-import")
    assert offline.ask("claude", LOAD["claude"]).count(APPROVED) == 1
    assert "Claude Code" not in dict(offline.unmet())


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
    closed = "sandbox_workspace_write.exclude_slash_tmp = true"  # where this test's home lies
    write(
        home / ".codex/config.toml", f'sandbox_mode = "workspace-write"\n{closed}\n{CODEX_CONFIG}'
    )
    return offline


def saving(home, text):
    return shlex.join(["learnings", "append", str(home), "--section", "domain", "--text", text])


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(("start", "has_consent"), [(".", True), ("web", True), ("web", False)])
def test_what_a_sandbox_held_reaches_its_home(
    client, start, has_consent, sandboxed, repo, home, work, monkeypatch
):
    in_workspace = make_skill(work / LIBRARY[client] / "deploy")
    loaded = taught(home / LIBRARY[client] / "csv-import")
    [lesson] = report("recall", loaded, "--approved")["entries"]
    texts = {
        loaded: 'Run `make "all"` before $(date) or `id`.',
        in_workspace: "It's $HOME, never '${HOME}' or <(cat x).",
        "project": 'Quote `$1` as "$1" in bin/*.',
    }
    scripts = [saving(*pair) for pair in (*texts.items(), ("personal", PERSONAL))]
    scripts.append(f"learnings mark {loaded} --helped {lesson['id']}")
    sandboxed.play(Finish=[shell(client, script) for script in scripts])
    sandboxed.install("--allow" if has_consent else "--no-allow")
    write(work / "web/index.html", "Hello")
    monkeypatch.chdir(work / start)
    if client == "codex":
        sandboxed.codex("Finish up with $csv-import")
    else:  # without --allow, this flag stands for a person who says yes at the prompt
        answers = [] if has_consent else ["--allowedTools", "Bash(learnings *)"]
        sandboxed("claude", "-p", "/csv-import Finish up", *answers)
    assert not list(work.rglob(".learnings-outbox"))

    if not has_consent:
        assert not any(text in recalled(name) for name, text in texts.items())
        for name in texts:
            run("tidy", name, "--apply")
    assert [text in recalled(name) for name, text in texts.items()] == [True] * 3
    assert report("recall", loaded, "--approved")["entries"][0]["helped"] == 1
    assert (recalled("personal"), report("hook", "--status")["waiting"]) == ([], 1)


def test_a_save_outlives_the_work_tree_of_a_sub_agent(sandboxed, repo, work):
    skill = make_skill(work / ".claude/skills/deploy")
    repo.commit()
    [start] = delegate("claude", "Count-rows")
    start["input"]["isolation"] = "worktree"
    save = shell("claude", saving(".claude/skills/deploy", APPROVED))
    sandboxed.play(Delegate=[start], **{"Count-rows": [save]})
    sandboxed.install("--allow")
    sandboxed.claude("Delegate it")
    assert (recalled(skill), list(work.glob(".claude/worktrees/*"))) == ([APPROVED], [])


@pytest.mark.parametrize("client", CLIENTS)
def test_consent_takes_no_command_out_of_the_sandbox(client, sandboxed, work):
    skill = taught(work / LIBRARY[client] / "csv-import")
    unreviewed = append(skill, "Sheets may have two header rows.")
    scripts = [
        f"{saving(skill, 'Lint each sheet first.')} && touch {skill}/stray",
        f"learnings review {skill} --approve {unreviewed}",
    ]
    sandboxed.play(Finish=[shell(client, script) for script in scripts])
    sandboxed.install("--allow")
    sandboxed.ask(client, "Finish up")
    assert "two header rows" not in read(skill / "learnings.consolidated.md")
    assert not (skill / "stray").exists()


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
