import json
import shutil

import pytest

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


def test_codex_entries_stay_stable_so_that_trust_holds(work, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(work / "cx"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work / "cl"))
    assert "trust" in install("--codex").stdout
    hooks = json.loads(read(work / "cx/hooks.json"))
    assert (list(hooks), list(hooks["hooks"])) == (["hooks"], ["Stop", "SessionEnd"])
    hooks["hooks"]["Stop"].append({"hooks": []})
    write(work / "cx/hooks.json", json.dumps(hooks))
    install("--codex", "--reflect", "--recall")
    assert json.loads(read(work / "cx/hooks.json")) == hooks
    assert (work / "cl/settings.json").exists()


def test_the_command_survives_an_awkward_home(hook, work, monkeypatch):
    home = work / 'o\'Hara $x `y` "z" ; é'
    monkeypatch.setenv("HOME", str(home))
    install()
    assert type(hook)(home).fire(transcript_path=min(SAMPLES.glob("codex-0.144.5/*"))) == ""
    eventually(lambda: report("hook", "--status")["last_success"])


def test_a_moved_toolkit_or_deleted_launcher_never_blocks(hook, work):
    for name in ("scripts", "assets"):
        shutil.copytree(ROOT / name, work / "kit" / name)
    run("--recall", script=work / "kit/scripts/install_capture_hook.py")
    assert report("hook", "--status")["resolves"]
    shutil.rmtree(work / "kit")
    assert hook.fire("UserPromptExpansion", command_name="x") == ""
    status = report("hook", "--status", code=1)
    assert "toolkit has moved" in status["last_error"]
    assert not status["resolves"]
    (hook.folder / "learnings_capture.py").unlink()
    assert hook.fire("UserPromptExpansion", command_name="x") == ""
