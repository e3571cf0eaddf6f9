import json
import shutil
import subprocess
import sys

import pytest

from learnings_loop.base.errors import Refusal
from learnings_loop.clients import registration
from learnings_loop.clients.hook_event import CLAUDE, CLIENTS, CODEX
from learnings_loop.hook import installer
from tests.support import ROOT, SAMPLES, eventually, read, report, run, snapshot, token, write

FOREIGN = {
    "env": {"API_KEY": token(), "NAME": "é"},
    "hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "other"}]}], "Stop": []},
}


def install(*flags, **options):
    return run(*flags, script="install_capture_hook.py", **options)


def test_foreign_settings_survive_install_and_uninstall(hook, home):
    original = read(write(hook.settings, json.dumps(FOREIGN, indent=4, ensure_ascii=False) + "\n"))
    hook.settings.chmod(0o600)
    before = snapshot(home)
    preview = install("--dry-run", "--recall").stdout
    assert "learnings_capture.py" in preview
    assert token() not in preview
    assert snapshot(home) == before

    install("--recall")
    backup = home / ".claude/settings.json.before-learnings"
    assert (read(backup), backup.stat().st_mode & 0o777) == (original, 0o600)
    installed = snapshot(home)
    assert "Nothing to change" in install("--recall").stdout
    assert snapshot(home) == installed
    install("--uninstall")
    assert read(hook.settings) == original
    assert not (hook.folder / "learnings_capture.py").exists()


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": {"Stop": 1}}'])
def test_invalid_settings_are_refused_before_anything_is_written(home, text):
    write(home / ".codex/hooks.json", text)
    before = snapshot(home)
    assert "hooks.json" in install("--codex", code=1).stderr
    assert snapshot(home) == before


def test_settings_that_changed_meanwhile_are_not_overwritten(hook, home):
    write(hook.settings, '{"model": "x"}')
    edits = installer.plan_install(installer.choose({"codex": True}), adds_rules=False)
    write(hook.settings, '{"model": "y"}')
    before = snapshot(home)
    with pytest.raises(Refusal, match="changed just now"):
        installer.apply(edits)
    assert snapshot(home) == before


def test_status_says_what_it_saw_and_guesses_nothing_from_settings(hook, home):
    def fixes():
        checks = report("hook", "--status")["checks"]
        return {(row["client"], row["question"]): row["fix"] for row in checks if not row["ok"]}

    assert fixes() == {(CLAUDE, "registered"): "run `learnings hook`"}
    write(hook.settings, '{"disableAllHooks": true}')
    run("hook", "--codex")
    assert list(fixes()) == [(CLAUDE, "ran"), (CODEX, "ran")]
    assert "disableAllHooks" in fixes()[CLAUDE, "ran"]
    assert "trust" in fixes()[CODEX, "ran"]
    hook.fire("SessionStart", transcript_path="run.jsonl")
    assert list(fixes()) == [(CODEX, "ran")]
    seen = report("hook", "--status")["last_seen"]
    assert f"Claude Code: ran: {seen[CLAUDE]}\n" in run("hook", "--status").stdout
    assert seen[CODEX] is None
    hook.fire("SessionStart", transcript_path=None)  # as under `codex exec --ephemeral`
    assert fixes() == {}
    write(hook.folder / "learnings_capture.py", "# An older launcher.\n")
    assert "another release" in run("hook", "--status", code=1).stdout
    write(hook.folder / "learnings-capture.json", "{")
    assert "learnings-capture.json is missing or damaged" in run("hook", "--status", code=1).stdout
    run("hook", "--uninstall")
    assert report("hook", "--status")["last_seen"] == {CLAUDE: None, CODEX: None}


def test_powershell_is_told_to_run_a_quoted_python(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    launcher = "C:/Users/me/.agents/hooks/learnings_capture.py"
    for python, opening in (
        ("C:/My Tools/py.exe", '& "C:/My Tools'),
        ("C:/py.exe", "C:/py.exe -I"),
    ):
        groups = registration.groups(CODEX, python, launcher, delivers=False)
        assert groups["Stop"]["hooks"][0]["command"].startswith(opening)
        assert registration.ours(registration.registered({}, groups))["Stop"] == python


def test_codex_entries_stay_stable_so_that_trust_holds(work, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(work / "cx"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work / "cl"))
    assert "trust" in install("--codex").stdout
    hooks = json.loads(read(work / "cx/hooks.json"))
    assert list(hooks) == ["hooks"]
    assert {"Stop", "SessionEnd", "UserPromptSubmit", "PostToolUse"} < set(hooks["hooks"])
    hooks["hooks"]["Stop"].append({"hooks": []})
    write(work / "cx/hooks.json", json.dumps(hooks))
    install("--codex", "--reflect", "--recall")
    assert json.loads(read(work / "cx/hooks.json")) == hooks
    assert (work / "cl/settings.json").exists()


def test_the_command_survives_an_awkward_home(hook, work, monkeypatch):
    home = work / 'o\'Hara $x `y` "z" ; é'
    monkeypatch.setenv("HOME", str(home))
    install("--codex")
    [group] = json.loads(read(home / ".codex/hooks.json"))["hooks"]["Stop"]
    echoed = subprocess.check_output(f"printf '%s\\n' {group['hooks'][0]['command']}", shell=True)
    assert echoed.decode().splitlines() == type(hook)(home).words()
    assert type(hook)(home).fire(transcript_path=min(SAMPLES.glob("codex-0.144.5/*"))) == ""
    eventually(lambda: report("hook", "--status")["last_success"])


def test_a_moved_toolkit_or_deleted_launcher_never_blocks(hook, work):
    for name in ("scripts", "assets"):
        shutil.copytree(ROOT / name, work / "kit" / name)
    run("--recall", script=work / "kit/scripts/install_capture_hook.py")
    assert report("hook", "--status")["resolves"]
    shutil.rmtree(work / "kit")
    assert hook.fire("UserPromptExpansion", command_name="x") == ""
    found = report("hook", "--status", code=1)
    assert "the toolkit is no longer at" in found["problems"][0]
    assert not found["resolves"]
    (hook.folder / "learnings_capture.py").unlink()
    assert hook.fire("UserPromptExpansion", command_name="x") == ""


def test_a_module_in_the_project_is_never_imported(hook, work):
    run("hook")
    write(work / "json.py", "open('ran', 'w')")
    write(work / "__future__.py", "open('ran', 'w')")
    hook.fire("SessionStart")
    assert not (work / "ran").exists()


def test_a_relative_toolkit_is_never_looked_for_in_the_project(hook, work):
    run("hook")
    write(hook.folder / "learnings-capture.json", '{"toolkit": "."}')
    write(work / "learnings_loop/__init__.py", "open('ran', 'w')")
    hook.fire("SessionStart")
    assert not (work / "ran").exists()


def test_a_rerun_keeps_the_options_the_clients_and_the_first_backup(hook, home):
    original = read(write(hook.settings, '{"model":"x","hooks":{"SessionEnd":[]}}'))
    run("hook", "--codex", "--reflect", "--no-recall")
    assert list(json.loads(read(hook.settings))["hooks"]) == ["SessionEnd", "Stop", "SubagentStop"]
    write(hook.settings, "{}")
    shutil.rmtree(home / ".codex")
    assert "reflect: on; recall: off" in run("hook").stdout
    assert report("hook", "--status")["installed"]["Codex"] == ["Stop", "SessionEnd"]
    assert "reflect: off; recall: on" in run("hook", "--no-reflect", "--recall").stdout
    assert read(home / ".claude/settings.json.before-learnings") == original
    assert not (home / ".codex/hooks.json.before-learnings").exists()


def test_codex_is_registered_if_it_is_there_unless_a_person_says_no(home):
    run("hook")
    assert not (home / ".codex").exists()
    (home / ".codex").mkdir()
    for flags, is_registered in (((), True), (("--no-codex",), False), ((), False)):
        run("hook", *flags)
        assert bool(report("hook", "--status")["installed"]["Codex"]) == is_registered


def test_an_upgrade_turns_recall_on_and_leaves_one_hook_an_event(hook, home):
    for name, text in json.loads(read(ROOT / "tests/stored/hook-0.1.0.json")).items():
        write(home / name, text.replace("@HOME@", str(home)))
    assert (
        "Claude Code: registered: no: run `learnings hook`"
        in run("hook", "--status", code=1).stdout
    )
    assert "reflect: on; recall: on" in run("hook").stdout
    for client, events in report("hook", "--status")["installed"].items():
        assert events == list(registration.events(client, delivers=True))
    assert "exit 0" not in read(hook.settings) + read(home / ".codex/hooks.json")
    run("hook", "--uninstall")
    assert read(hook.settings) == '{"model": "x"}\n'


@pytest.mark.parametrize("client", CLIENTS)
def test_the_plugin_registers_what_the_installer_does(client):
    file = ".claude-plugin/hooks.json" if client == CLAUDE else ".codex-plugin/hooks.json"
    launcher = "${CLAUDE_PLUGIN_ROOT}/assets/learnings_capture.py"
    groups = registration.groups(client, "python3", launcher, delivers=True)
    expanded = json.dumps(groups).replace(f"'{launcher}'", f'\\"{launcher}\\"')
    assert json.loads(read(ROOT / file)) == registration.registered({}, json.loads(expanded))
    manifest = json.loads(read((ROOT / file).with_name("plugin.json")))
    shared = json.loads(read(ROOT / ".claude-plugin/plugin.json"))
    assert manifest == {**shared, "hooks": f"./{file}"}
