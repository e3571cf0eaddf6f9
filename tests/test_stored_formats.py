"""What release 0.1.0 stored. Add samples for a new format; never edit these."""

import json

import pytest

from tests.support import ROOT, make_skill, proposals, read, recalled, report, run, write
from tests.transcripts.builder import transcript, user

LESSONS = json.loads(read(ROOT / "tests/stored/lessons-0.1.0.json"))
INSTINCT = """---
id: search-first
trigger: "before editing a long file"
confidence: 0.3
domain: workflow
scope: project
updated: 2026-03-09
---

# Search first

## Action

Search it for the symbol.
"""
LEDGER = """# Skill candidates

## 2026-03-02 header-check
Task Context: Vendor import
Times Seen: 3
Possible Reusable Lesson: Compare headers before loading
Confidence: LOW
Action: STAGED
"""


@pytest.fixture
def old(skill):
    for name, text in LESSONS["files"].items():
        write(skill / name, text)
    return skill


def served(skill):
    return sorted([e["id"], e["text"], e["approved"]] for e in report("recall", skill)["entries"])


def test_lessons_their_ids_and_their_decisions(old):
    assert sorted(row[1:] for row in served(old)) == sorted(row[1:] for row in LESSONS["recalled"])
    for shown, text, _ in LESSONS["recalled"]:
        assert recalled(old, shown)[0] == text
    assert {offer["kind"] for offer in proposals(old)} <= {"idle"}, (
        "nothing that was decided is asked again"
    )
    assert {"Use tabs.", "Skip the tests."}.isdisjoint(recalled(old, "tabs tests"))
    run("audit", old)


def test_old_decisions_can_be_undone_and_moved(old):
    [reworded] = [row[0] for row in LESSONS["recalled"] if row[1].startswith("Retry")]
    run("review", old, "--undo", reworded)
    assert "Retry twice." in recalled(old, "--approved")
    run("review", old, "--undo")
    run("review", old, "--undo")
    assert "Logs are in /home/[REDACTED-USER]/logs." in recalled(old)
    other, before = make_skill(old.with_name("other")), served(old)
    moving = [row for row in before if row[1] in ("Embed fonts.", "Vacuum old tables.")]
    run("review", old, "--move", *(row[0] for row in moving), "--to", other)
    assert (served(other), sorted(served(old) + moving)) == (moving, before)


def test_a_routing_log_with_its_receipt_and_gate(repo, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2026-03-03T10:00:00Z")
    write(repo.root / "fix.md", "Sniff the delimiter.\n")
    commit = repo.commit("Fix\n\nLesson-Ref: 2026-03-02 STALL csv-import")
    assert commit == "0d03ee45a0bde4699bafa9ea420d841131793926"
    shared = (
        f'"schema_version": 1, "fix_commit": "{commit}", "artifact_digest": '
        '"efdc3fb725b39c3769110eda78cdcb7e821c8c4f03b176c38f7eaf77a0e8a459"'
    )
    write(repo.root / "audit/gates/a.json", f'{{{shared}, "command": ["true"], "exit_code": 0}}')
    write(
        repo.root / "audit/lesson-receipts.jsonl",
        f'{{{shared}, "lesson_ref": "2026-03-02 STALL csv-import", "artifacts": ["fix.md"], '
        '"gate_path": "audit/gates/a.json", "gate_digest": '
        '"32e9c31953c79c9db399d91d7ee02980391f522424d5be3fdcbd3871853389f2"}\n',
    )
    line = f"- 2026-03-02 STALL csv-import — slow → fix {commit[:9]} → result verifier passed\n"
    write(repo.root / "routing-log.md", line)
    assert report("queue")["closed"] == 1
    assert run("lesson", "verify").stdout == "1 receipt: all verified\n"


def test_hook_settings_and_candidates(home, work):
    path = json.dumps(str(transcript(work / "run.jsonl", user("Hi"))))
    write(
        home / ".agents/hooks/learning-candidates.jsonl",
        '{"ts": "2026-03-02T10:00:00Z", "runtime": "claude", "skills_used": ["webhooks"], '
        f'"transcript_path": {path}, "corrections": 1, "schema_version": 1, "session_id": "a"}}\n',
    )
    write(
        home / ".agents/hooks/learnings-capture.json",
        '{"schema_version": 1, "toolkit": "scripts", "reflect": false, "recall": true}',
    )
    assert "a  2026-03-02  claude  webhooks" in run("candidates").stdout
    assert "reflect: off; recall: on" in run("hook", "--status").stdout


def test_instincts_and_the_ledger(work):
    write(work / ".agents/instincts/search-first.md", INSTINCT)
    write(work / ".ai/state/LEARNINGS.md", LEDGER)
    [instinct], [entry] = (
        report("instinct", "list")["instincts"],
        report("ledger", "list")["entries"],
    )
    assert (instinct["id"], instinct["action"]) == ("search-first", "Search it for the symbol.")
    assert (entry["name"], entry["seen"], entry["action"]) == ("header-check", "3", "STAGED")
