import json
import sys

import pytest

from tests.support import ROOT, read, report, run, snapshot, write

CODEX_RULES = ".codex/rules/learnings-loop.rules"
RULES = [f"Bash(learnings {verb} *)" for verb in ("append", "mark", "recall")]


def test_rules_are_added_only_on_request_and_only_ours_are_removed(hook, home):
    mine = {"permissions": {"allow": ["Bash(ls *)", "Bash(learnings recall *)"]}}
    write(hook.settings, json.dumps(mine))
    run("hook", "--codex")
    assert json.loads(read(hook.settings))["permissions"] == mine["permissions"]
    before = snapshot(home)
    assert "learnings mark *" in run("hook", "--allow", "--dry-run").stdout
    assert snapshot(home) == before
    assert not report("hook", "--status")["allow"]

    said = run("hook", "--allow").stdout
    assert said.index(RULES[0]) < said.index("write: ")
    assert "`learnings` is not on the PATH" in said
    assert "Nothing to change" in run("hook").stdout
    assert "Nothing to change" in run("hook", "--allow").stdout
    assert report("hook", "--status")["allow"]
    settings = json.loads(read(hook.settings))
    assert set(settings) == {"permissions", "hooks"}
    assert sorted(settings["permissions"]["allow"]) == sorted(["Bash(ls *)", *RULES])
    assert not (home / ".codex/rules").exists()

    write(hook.settings, json.dumps({**settings, "model": "x"}))
    run("hook", "--uninstall")
    assert json.loads(read(hook.settings)) == {**mine, "model": "x"}


def test_a_rule_that_a_person_took_out_stays_out(hook):
    run("hook", "--allow")
    write(hook.settings, read(hook.settings).replace(f'"{RULES[0]}",', ""))
    run("hook")
    assert json.loads(read(hook.settings))["permissions"]["allow"] == RULES[1:]
    run("hook", "--no-allow")
    assert list(json.loads(read(hook.settings))) == ["hooks"]
    assert not report("hook", "--status")["allow"]


@pytest.mark.parametrize("text", ['{"permissions": []}', '{"permissions": {"allow": "Bash"}}'])
def test_permissions_of_another_shape_are_refused(text, hook, home):
    write(hook.settings, text)
    before = snapshot(home)
    assert "`permissions.allow` is not a list" in run("hook", "--allow", code=1).stderr
    assert snapshot(home) == before


@pytest.fixture
def users_settings(home):
    """Set up the home as 0.2.0's `hook --allow` left it, and give the settings from before that."""
    for name, text in json.loads(read(ROOT / "tests/stored/hook-0.2.0.json")).items():
        write(home / name, text.replace("@HOME@", str(home)).replace("@PYTHON@", sys.executable))
    return json.loads(read(home / ".claude/settings.json.before-learnings"))


@pytest.mark.parametrize("flag", ["--recall", "--allow", "--no-allow", "--no-codex", "--uninstall"])
def test_any_run_closes_the_way_out_that_0_2_0_made(flag, users_settings, hook, home):
    before = snapshot(home)
    assert "out of the sandbox" in run("hook", "--status", code=1).stdout
    run("hook", flag, "--dry-run")
    assert snapshot(home) == before
    run("hook", flag)
    settings = json.loads(read(hook.settings))
    assert settings["sandbox"] == users_settings["sandbox"]
    assert not (home / CODEX_RULES).exists()
    keeps_consent = flag not in ("--no-allow", "--uninstall")
    assert report("hook", "--status")["allow"] == keeps_consent
    assert (RULES[0] in settings["permissions"]["allow"]) == keeps_consent
    run("hook", "--uninstall")
    assert json.loads(read(hook.settings)) == users_settings


def test_an_upgrade_keeps_codexs_trust_and_what_the_user_added(users_settings, hook, home):
    trusted = read(home / ".codex/hooks.json")
    own_rule = 'prefix_rule(pattern=["make"], decision="allow")\r\n'
    write(home / CODEX_RULES, read(home / CODEX_RULES).replace("\n", "\r\n") + own_rule)
    run("hook")
    assert read(home / ".codex/hooks.json") == trusted
    assert read(home / CODEX_RULES) == own_rule
    write(hook.settings, read(hook.settings).replace("docker *", "learnings append *"))
    assert "Nothing to change" in run("hook").stdout


def test_the_users_own_rule_for_our_command_stays_pinned_to_its_path(users_settings, home):
    own_rule = 'prefix_rule(pattern=["learnings", "audit"], decision="allow")\n'
    pin = read(home / CODEX_RULES).splitlines(keepends=True)[-1]
    write(home / CODEX_RULES, read(home / CODEX_RULES) + own_rule)
    run("hook")
    assert read(home / CODEX_RULES) == pin + own_rule


def test_settings_that_cannot_be_written_are_cleaned_by_the_next_run(users_settings, hook):
    hook.settings.chmod(0o400)
    run("hook", code=1)
    hook.settings.chmod(0o600)
    run("hook")
    assert json.loads(read(hook.settings))["sandbox"] == users_settings["sandbox"]
