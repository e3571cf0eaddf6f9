import hashlib
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import ago, command, eventually, read, report, run, snapshot, token, write

KEY = f"{ago(20)} STALL csv-import"
GATE = ("--", sys.executable, "-c", "raise SystemExit(open('src/sep').read() != ';')")
RECEIPTS = "audit/lesson-receipts.jsonl"


def sha(data):
    return hashlib.sha256(data.encode()).hexdigest()


def fix(repo, content=";", trailer=f"Lesson-Ref: {KEY}"):
    write(repo.root / "src/sep", content)
    return repo.commit(f"Fix the separator\n\n{trailer}")


@pytest.fixture
def log(repo):
    logged = run(
        "lesson", "log", "stall", "csv-import", "--text", "wrong delimiter", "--date", ago(20)
    )
    assert logged.stdout == f"Lesson-Ref: {KEY}\n"
    repo.commit()
    return repo.root / "routing-log.md"


def codes(*arguments, **options):
    return {
        problem["code"]
        for problem in report("lesson", "verify", *arguments, code=1, **options)["problems"]
    }


def test_from_log_to_verified(repo, log):
    before = read(write(log, f"\ufeff{read(log)}Notes.\n".replace("\n", "\r\n")))
    assert codes() == {"no-receipts"}
    assert "trailer" in run("lesson", "close", "csv", *GATE, code=1).stderr
    run("lesson", "defer", "csv")
    run("queue")

    fix(repo, ",")
    write(repo.root / "src/sep", ";")  # uncommitted, so the gate must not see it
    run("lesson", "close", "csv", *GATE, code=1)
    assert report("queue", code=1)["open"]
    assert codes() == {"not-closed", "gate"}

    commit = fix(repo)
    run("lesson", "close", "csv")
    assert report("queue", code=1)["awaiting"]
    run("lesson", "close", "csv", "--win", ago(1), code=1)
    run("lesson", "close", "csv", *GATE)
    assert read(log) == before.replace(
        "delimiter", f"delimiter → fix {commit[:9]} → result verifier passed"
    )
    run("lesson", "close", "csv", "--win", ago(1))
    assert f"result WIN {ago(1)}\r\n" in read(log)
    run("queue")
    assert report("lesson", "verify") == {"receipts": 1, "problems": []}
    assert codes("--ref", "HEAD~1") == {"unreachable"}


@pytest.mark.parametrize(
    ("subject", "text", "cause"),
    [
        ("CSV-import", "again", "logged already"),
        ("a — b", "text", "subject"),
        ("other", "x → fix 000000000 → result verifier passed", "fix note"),
    ],
)
def test_log_refuses_duplicates_and_forged_notes(log, subject, text, cause):
    assert (
        cause
        in run("lesson", "log", "STALL", subject, "--text", text, "--date", ago(20), code=1).stderr
    )


def test_no_secret_reaches_the_log_or_the_gate_file(repo, log):
    run("lesson", "log", "MISROUTE", "csv / load", "--text", f"used {token()}")
    assert "2 lessons match" in run("lesson", "defer", "csv", code=2).stderr
    fix(repo)
    run("lesson", "close", "csv-import", *GATE, "--password", "swordfish")
    stored = b"".join(snapshot(repo.root).values()).decode()
    assert "swordfish" not in stored
    assert token() not in stored


def test_a_commit_without_the_trailer_is_no_fix(repo, log):
    fix(repo)
    repo.commit()
    assert "trailer" in run("lesson", "close", "csv", "--fix", "HEAD", *GATE, code=1).stderr
    assert "not a commit" in run("lesson", "close", "csv", "--fix=--all", *GATE, code=2).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_close_claims_nothing_and_leaves_no_tree(repo, log, tmp_path, how):
    fix(repo)
    started = tmp_path / "started"
    slow = ("--", sys.executable, "-c", f"import time; open({str(started)!r}, 'w'); time.sleep(60)")
    closing = subprocess.Popen(
        command("lesson", "close", "csv", *slow),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually(started.exists)
    os.killpg(closing.pid, how)
    closing.wait()
    assert repo.git("status", "--porcelain") == ""
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert os.listdir(tmp_path / "tmp") == []


@pytest.fixture
def by_hand(repo, log):
    """Write a receipt from the format's description alone, with some fields changed."""
    (repo.root / "link").symlink_to("src/sep")
    commit = fix(repo)
    write(log, f"{read(log).rstrip()} → fix {commit[:9]} → result verifier passed\n")
    shared = {
        "schema_version": 1,
        "fix_commit": commit,
        "artifact_digest": sha(f'{{"src/sep":"{sha(";")}"}}'),
    }

    def make(receipt=(), gate=()):
        text = json.dumps(
            {**shared, "command": ["touch", str(repo.root / "ran")], "exit_code": 0, **dict(gate)}
        )
        write(repo.root / "gate.json", text)
        own = {
            "lesson_ref": KEY,
            "artifacts": ["src/sep"],
            "gate_path": "gate.json",
            "gate_digest": sha(text),
        }
        return write(repo.root / RECEIPTS, json.dumps({**shared, **own, **dict(receipt)}) + "\n")

    return make


def test_a_receipt_made_by_hand_verifies_and_nothing_is_executed(by_hand, work):
    by_hand()
    run("lesson", "verify")
    assert not (work / "ran").exists()


@pytest.mark.parametrize(
    ("field", "value", "code"),
    [
        ("schema_version", True, "schema"),
        ("lesson_ref", "2026-01-01 STALL other", "lesson-ref"),
        ("fix_commit", "0" * 40, "fix-commit"),
        ("fix_commit", "HEAD", "fix-commit"),
        *(
            ("artifacts", paths, "artifacts")
            for paths in ([], ["src/sep"] * 2, ["../x"], ["src"], ["link"], ["gone"], [1])
        ),
        ("artifacts", ["routing-log.md"], "artifact-digest"),
        ("artifact_digest", "0" * 64, "artifact-digest"),
        *(
            ("gate_path", path, "gate-path")
            for path in ("../work/gate.json", "/gate.json", "gone.json", "src", None)
        ),
        ("gate_digest", "0" * 64, "gate-digest"),
    ],
)
def test_a_tampered_receipt_fails(by_hand, field, value, code):
    by_hand(receipt={field: value})
    assert code in codes()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(
            ("schema_version", 2),
            ("fix_commit", "0" * 40),
            ("artifact_digest", "0" * 64),
            ("command", []),
        ),
        *(
            ("command", "true"),
            ("exit_code", 1),
            ("exit_code", False),
            ("exit_code", None),
            ("result", "pending"),
        ),
    ],
)
def test_a_tampered_gate_fails(by_hand, field, value):
    by_hand(gate={field: value})
    [problem] = report("lesson", "verify", code=1)["problems"]
    assert field in problem["message"]


def test_every_problem_is_reported(by_hand, log, work, tmp_path):
    path = by_hand()
    write(path, read(path) * 2 + "{broken\n")
    write(log, f"{read(log)}- {ago(1)} STALL forged — x → fix 000000000 → result verifier passed\n")
    (work / "gate.json").rename(tmp_path / "gate.json")
    (work / "gate.json").symlink_to(tmp_path / "gate.json")
    assert codes() == {"duplicate", "bad-json", "no-receipt", "gate-path"}


def test_a_shallow_clone_is_named(repo, by_hand, tmp_path):
    by_hand()
    repo.commit()
    shallow = tmp_path / "shallow"
    repo.git("clone", "-q", "--depth", "1", repo.root.as_uri(), shallow)
    assert "--unshallow" in run("lesson", "verify", cwd=shallow, code=1).stdout
    assert "--unshallow" in run("lesson", "close", "csv", *GATE, cwd=shallow, code=1).stderr


def test_a_receipt_cannot_forge_a_line_of_the_report(by_hand):
    by_hand(receipt={"lesson_ref": "x\n1 receipt: all verified\n"})
    assert "1 receipt: all verified" not in run("lesson", "verify", code=1).stdout.splitlines()
