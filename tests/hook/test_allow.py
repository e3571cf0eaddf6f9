import json
import os
import shutil

import pytest

from tests.support import ROOT, read, report, run, snapshot, write

RULES = ".codex/rules/learnings-loop.rules"


def fixes():
    checks = report("hook", "--status")["checks"]
    return {
        (check["client"], check["question"]): check["fix"] for check in checks if not check["ok"]
    }


def test_rules_are_added_only_on_request_and_only_ours_are_removed(hook, home, on_path):
    command = on_path(home / "bin")
    mine = {"permissions": {"allow": ["Bash(ls *)", "Bash(learnings recall *)"]}}
    write(hook.settings, json.dumps(mine))
    run("hook", "--codex")
    assert json.loads(read(hook.settings))["permissions"] == mine["permissions"]
    assert "--allow" in fixes()["Claude Code", "can save"]
    assert "--allow" in fixes()["Codex", "can save"]
    before = snapshot(home)
    assert "learnings mark *" in run("hook", "--allow", "--dry-run").stdout
    assert snapshot(home) == before

    said = run("hook", "--allow").stdout
    assert said.index("Bash(learnings append *)") < said.index("write: ")
    assert "Nothing to change" in run("hook").stdout
    settings = json.loads(read(hook.settings))
    assert settings["sandbox"] == {"excludedCommands": ["learnings append *", "learnings mark *"]}
    assert f'paths=["{command}"]' in read(home / RULES)
    assert list(fixes()) == [("Codex", "trusted")]

    write(hook.settings, json.dumps({**settings, "model": "x"}))
    run("hook", "--uninstall")
    assert json.loads(read(hook.settings)) == {**mine, "model": "x"}
    assert not (home / RULES).exists()


def test_a_rule_that_a_person_took_out_stays_out(hook, home, on_path):
    on_path(home / "bin")
    run("hook", "--allow", "--codex")
    (home / RULES).unlink()
    run("hook")
    assert not (home / RULES).exists()
    run("hook", "--no-allow")
    assert list(json.loads(read(hook.settings))) == ["hooks"]


@pytest.mark.parametrize(
    "case", ["none", "inside", "link", "code", "temporary", "earlier", "other"]
)
def test_a_command_that_an_agent_could_edit_is_refused(case, home, work, on_path, monkeypatch):
    if case in ("inside", "temporary"):
        on_path(work / ".venv/bin" if case == "inside" else work.with_name("tmp"))
    elif case == "code":
        shutil.copytree(ROOT / "scripts", work / "scripts")
        on_path(home / "bin", script=work / "scripts/learnings.py")
    elif case != "none":
        command = on_path(home / "bin")
        if case == "link":
            command.symlink_to(command.rename(work / "learnings"))
        elif case == "earlier":
            monkeypatch.setenv("PATH", "node_modules/.bin", prepend=os.pathsep)
        else:
            write(command, "#!/bin/sh\n")
    before = snapshot(home)
    reason = {"none": "on the PATH", "earlier": "put its own", "other": "not this version"}
    assert reason.get(case, "could edit it") in run("hook", "--allow", code=1).stderr
    assert snapshot(home) == before


def test_the_home_is_no_workspace(home, on_path, monkeypatch):
    on_path(home / ".local/bin")
    monkeypatch.chdir(home)
    assert report("hook", "--allow")["rules"]


def test_status_names_the_setting_that_stands_in_the_way(hook, home, work, on_path):
    on_path(home / "bin")
    assert fixes()["Claude Code", "delivers"] == "run `learnings hook`"
    write(hook.settings, '{"permissions": {"allow": ["Bash(learnings:*)"]}}')
    run("hook")
    assert fixes() == {}
    local = work / ".claude/settings.local.json"
    for settings, question, fix in (
        ({"disableAllHooks": True}, "trusted", f"remove `disableAllHooks` from {local}"),
        ({"sandbox": {"enabled": True}}, "can save", "its sandbox denies the write"),
        ({"permissions": {"ask": ["Bash(learnings mark *)"]}}, "can save", "`permissions.ask`"),
    ):
        write(local, json.dumps(settings))
        assert fix in fixes()["Claude Code", question]
    run("hook", "--no-recall")
    assert "--recall" in fixes()["Claude Code", "delivers"]
