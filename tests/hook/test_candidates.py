import json
import subprocess

import pytest

from tests.support import (
    eventually,
    read,
    recalled,
    report,
    run,
    token,
    write,
)
from tests.transcripts.builder import assistant, loads, transcript, user


@pytest.fixture(autouse=True)
def installed(home):
    run("hook")


def waiting():
    return [record["session_id"] for record in report("candidates")["candidates"]]


def test_one_private_record_a_run_with_no_text(hook, skill, work):
    path = transcript(work / "t.jsonl", user("Ship it"), loads(skill), user("No, use uv here"))
    for _ in range(5):
        hook.work(path, event="Stop")
    stored = hook.folder / "learning-candidates.jsonl"
    record = json.loads(read(stored))
    assert record.pop("ts")
    assert record == {
        "schema_version": 1,
        "session_id": "run-1",
        "runtime": "claude",
        "corrections": 1,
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


def test_corrections_come_first_and_dismissal_and_expiry_clear_them(hook, work):
    corrected = transcript(work / "a.jsonl", user("No, use uv here"))
    hook.work(corrected, "corrected")
    hook.work(transcript(work / "b.jsonl", user("Hello")), "quiet")
    assert waiting() == ["corrected", "quiet"]
    run("candidates", "dismiss", "corr")
    hook.work(corrected, "corrected")
    (work / "b.jsonl").unlink()
    assert waiting() == []
    hook.work(
        transcript(corrected, user("No, use uv here"), user("You forgot the lock file")),
        "corrected",
    )
    assert waiting() == ["corrected"]


def test_show_gives_a_command_that_is_safe_to_paste(hook, skill, work):
    said = (
        f"No, it's $(touch ran) `touch ran`\x1b\nwith {token()}. Really. I mean it. " + "word " * 80
    )
    hook.work(transcript(work / "t.jsonl", loads(skill), assistant("Done"), user(said)))
    [row] = report("candidates", "show", "run")["corrections"]
    assert token() not in str(row)
    subprocess.run(row["command"], shell=True, check=True)
    assert recalled(skill) == ["No, it's $(touch ran) `touch ran` with [REDACTED-TOKEN]. Really."]
    assert not (work / "ran").exists()
