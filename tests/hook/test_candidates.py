import json
import subprocess

import pytest

from tests.loop.test_outbox import hold, plant, sweep
from tests.support import (
    eventually,
    read,
    recalled,
    report,
    run,
    token,
    write,
)
from tests.transcripts.builder import bash, codex_call, loads, rollout, transcript, user


@pytest.fixture(autouse=True)
def installed(home):
    run("hook")


def waiting():
    return [record["session_id"] for record in report("candidates")["candidates"]]


def test_one_private_record_a_run_with_no_text(hook, skill, work):
    path = transcript(work / "t.jsonl", user("Ship it"), loads(skill), user("No, use uv here"))
    for _ in range(2):
        hook.work(path, event="Stop")
    stored = hook.folder / "learning-candidates.jsonl"
    record = json.loads(read(stored))
    assert record.pop("ts")
    assert record == {
        "schema_version": 2,
        "session_id": "run-1",
        "runtime": "claude",
        "turns": 2,
        "skills_used": ["webhooks"],
        "transcript_path": str(path),
    }
    assert stored.stat().st_mode & 0o777 == 0o600


def test_the_hook_returns_while_stdin_stays_open(hook, work):
    path = transcript(work / "t.jsonl", user("Hello"))
    for payload in ("", json.dumps({"session_id": "open", "transcript_path": str(path)})):
        with subprocess.Popen(hook.words(), stdin=subprocess.PIPE, text=True) as process:
            process.stdin.write(payload)
            process.stdin.flush()
            assert process.wait(20) == 0
    eventually(lambda: report("hook", "--status")["last_success"])
    assert waiting() == ["open"]


def test_failures_are_logged_apart_from_successes(hook, work):
    for path, reason in (
        (work / "gone", "missing"),
        (write(work / "odd", '{"a":1}'), "unknown format"),
        (None, "no transcript"),
    ):
        hook.work(path)
        status = report("hook", "--status")
        assert reason in status["last_error"]
        assert (bool(status["last_run"]), status["last_success"]) == (True, None)
    hook.fire(padding="x" * 2**20)
    assert "1 MB" in report("hook", "--status")["last_error"]


def test_a_dismissal_lasts_until_more_is_typed_and_a_run_expires_with_its_transcript(hook, work):
    path = transcript(work / "a.jsonl", user("Use uv here"))
    hook.work(path, "first")
    hook.work(transcript(work / "b.jsonl", user("Hello")), "second")
    assert waiting() == ["second", "first"]
    run("candidates", "dismiss", "fir")
    hook.work(path, "first")
    (work / "b.jsonl").unlink()
    assert waiting() == []
    hook.work(transcript(path, user("Use uv here"), user("And the lock file?")), "first")
    assert waiting() == ["first"]


def test_show_prints_the_digest_of_one_run_with_or_without_the_hook(hook, home, work):
    path = transcript(home / ".claude/projects/p/past.jsonl", user("Use uv"), cwd=str(work))
    hook.work(path, "noted")
    for name in ("note", "past"):
        assert report("candidates", "show", name)["runs"] == report("mine", "history")["runs"] != []


def test_a_save_that_waits_is_listed_until_it_is_dismissed(skill, work):
    hold(skill, "Embed fonts.")
    hold(skill, "Flatten forms.")
    sweep()
    plant(work, version=9)
    ids = {row["text"]: row["id"] for row in report("candidates")["waiting"]}
    assert set(ids) == {"Embed fonts.", "Flatten forms.", None}
    for words in (["list"], ["show", ids["Embed fonts."]], ["dismiss", ids["Embed fonts."][:8]]):
        assert "for webhooks: Embed fonts." in run("candidates", *words).stdout
    run("candidates", "dismiss", ids[None])
    run("tidy", skill, "--apply")
    assert (recalled(skill), report("candidates")["waiting"]) == (["Flatten forms."], [])


def stored_by_0_2(hook, **runs):
    common = {"ts": "2026-03-02T10:00:00Z", "corrections": 1, "schema_version": 1}
    lines = (json.dumps({**common, "session_id": name, **runs[name]}, default=str) for name in runs)
    write(hook.folder / "learning-candidates.jsonl", "\n".join(lines) + "\n")


def test_dismissals_of_0_2_hold(hook, work):
    path = {"transcript_path": transcript(work / "t.jsonl", user("Hi"))}
    stored_by_0_2(
        hook,
        refused={**path, "refusals": 1, "dismissed_at": 1, "dismissed_refusals": 0},
        done={**path, "refusals": 1, "dismissed_at": 1, "dismissed_refusals": 1},
        corrected={**path, "dismissed_at": 0},
        quiet={**path, "dismissed_at": 1},
    )
    assert waiting() == ["refused", "corrected"]


SAVE = f"learnings append webhooks --section mistakes --text 'Sign with {token()}.'"


@pytest.mark.parametrize(
    "records",
    [
        bash(SAVE, "Exit code 1\nnot saved"),
        bash(SAVE, None),
        codex_call({"cmd": SAVE}, "approval was refused"),
        codex_call(f"await tools.exec_command({json.dumps({'cmd': SAVE})})", "Script failed"),
    ],
)
def test_a_save_that_0_2_noted_as_refused_can_still_be_read(hook, work, records):
    is_codex = "payload" in records[0]
    path = rollout(work, "a", *records) if is_codex else transcript(work / "t.jsonl", *records)
    stored_by_0_2(hook, old={"transcript_path": path, "refusals": 1})
    hook.work(path, "old")
    assert "1 refused save" in run("candidates").stdout
    assert "--text 'Sign with [REDACTED-TOKEN].'" in run("candidates", "show", "old").stdout
