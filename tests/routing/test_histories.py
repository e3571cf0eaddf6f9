"""Receipts in the histories that teams have: merged, squashed, rebased, and with submodules."""

import json
import shlex

import pytest

from tests.support import Repo, ago, read, report, run, write

KEY = f"{ago(20)} STALL csv-import"
TRAILER = f"Lesson-Ref: {KEY}"
GATE = ("--", "grep", "-q", ";", "sep")
GITHUB = (
    f"Mend the import (#7)\n\n* Fix the separator\n\n{TRAILER}\n\n* Close it\n\n---------\n\n"
    "Co-authored-by: Test <test@example.invalid>"
)


def log_and_fix(repo):
    """On a branch, in one commit, so that the fix changes the log too."""
    repo.commit("Start")
    repo.git("checkout", "-qb", "topic")
    run("lesson", "log", "STALL", "csv-import", "--text", "wrong delimiter", "--date", ago(20))
    write(repo.root / "sep", ";")
    return repo.commit(f"Fix the separator\n\n{TRAILER}")


def close_on_a_branch(repo):
    commit = log_and_fix(repo)
    run("lesson", "close", "csv", *GATE)
    repo.commit("Close it")
    repo.git("checkout", "-q", "main")
    write(repo.root / "other", "Main moves on.")
    repo.commit()
    return commit


def merge(repo):
    repo.git("merge", "-q", "--no-ff", "topic")


def squash(repo):
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-q")  # git's own message, which indents those that it joins


def squash_on_github(repo):
    repo.git("merge", "-q", "--squash", "topic")
    repo.commit(GITHUB)


def rebase(repo):
    repo.git("rebase", "-q", "main", "topic")
    repo.git("checkout", "-qB", "main")


@pytest.fixture(params=["sha1", "sha256"])
def any_repo(request, work, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", request.param)
    repo = Repo(work)
    assert repo.git("rev-parse", "--show-object-format") == request.param
    return repo


@pytest.fixture
def fresh_clone(monkeypatch):
    """Move to a clone that holds nothing but what the current branch reaches."""

    def enter(repo):
        folder = repo.root.with_name(f"{repo.root.name}-clone")
        repo.git("clone", "-q", "--single-branch", repo.root.as_uri(), folder)
        monkeypatch.chdir(folder)
        return Repo(folder)

    return enter


@pytest.mark.parametrize("land", [merge, squash, squash_on_github, rebase])
def test_a_receipt_holds_however_its_branch_lands(any_repo, fresh_clone, land):
    repo = any_repo
    commit = close_on_a_branch(repo)
    land(repo)
    write(repo.root / "sep", "Later work may change the file.")
    repo.commit()
    clone = fresh_clone(repo)
    clone.git("cat-file", "-e", commit, code=int(land is not merge))
    assert report("lesson", "verify") == {"receipts": 1, "problems": []}
    run("lesson", "close", "csv", "--win", ago(1))
    run("queue")


def test_a_tampered_squash_fails_until_it_is_closed_again(any_repo, fresh_clone):
    repo = any_repo
    close_on_a_branch(repo)
    repo.git("merge", "-q", "--squash", "topic")
    write(repo.root / "sep", ";,")
    squashed = repo.commit(GITHUB)
    write(repo.root / "sep", ";")  # the right bytes, in a commit that does not name the lesson
    repo.commit()
    clone = fresh_clone(repo)
    [problem] = report("lesson", "verify", code=1)["problems"]
    assert f"into {squashed[:9]}, whose artifacts differ" in problem["message"]
    run("lesson", "close", "csv", "--win", ago(1), code=1)

    advice = shlex.split(problem["message"].split("`")[1])
    assert squashed[:9] in run(*advice[1:-2], *GATE).stdout
    clone.commit()
    fresh_clone(clone)
    run("lesson", "verify")


def test_a_squash_that_drops_the_trailer_fails(repo):
    close_on_a_branch(repo)
    repo.git("merge", "-q", "--squash", "topic")
    repo.commit(f"Mend the import\n\n{TRAILER}-2")
    assert "squashed without its trailer" in run("lesson", "verify", code=1).stdout


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (f"* Fix\n\n  {TRAILER}\n  Signed-off-by: Test\n\n* More", 0),
        (f"* Fix\r\n\r\n{TRAILER.lower()}\r\n* More\r\n", 0),
        (f"* {TRAILER}\n  * More", 0),
        (f"{TRAILER}\n\nThe next message of an interactive rebase.", 0),
        (TRAILER.replace(" csv", "\n  csv"), 0),
        (f"This is not yet the fix for {TRAILER}", 1),
        (f"> {TRAILER}", 1),
        (f"{TRAILER}\n  of another kind", 1),
    ],
)
def test_close_finds_a_trailer_on_a_line_of_its_own(repo, body, code):
    log_and_fix(repo)
    repo.git("commit", "-q", "--amend", "--cleanup=verbatim", "-m", f"Squashed\n\n{body}")
    run("lesson", "close", "csv", code=code)


def test_a_commit_that_only_records_the_closing_is_not_the_fix(repo):
    commit = log_and_fix(repo)
    run("lesson", "close", "csv", *GATE)
    repo.commit(f"Close it\n\n{TRAILER}")
    assert commit[:9] in run("lesson", "close", "csv", *GATE).stdout
    assert json.loads(read(repo.root / "audit/lesson-receipts.jsonl"))["artifacts"] == ["sep"]


def test_the_gate_sees_submodules_as_the_fix_pins_them(repo, tmp_path, fresh_clone):
    local = ("-c", "protocol.file.allow=always", "submodule", "-q")
    inner, outer = Repo(tmp_path / "inner"), Repo(tmp_path / "outer")
    write(inner.root / "sep", ";")
    inner.commit()
    outer.git(*local, "add", inner.root, "in ner")
    outer.commit()
    repo.git(*local, "add", outer.root, "vendor")
    repo.git(*local, "update", "--init", "--recursive")
    log_and_fix(repo)
    write(repo.root / "vendor/in ner/sep", ",")
    Repo(repo.root / "vendor/in ner").commit("Not pinned")
    gate = (*GATE[:-1], "vendor/in ner/sep")
    run("lesson", "close", "csv", *gate)

    clone = fresh_clone(repo)
    assert "git submodule update" in run("lesson", "close", "csv", *gate, code=2).stderr
    assert clone.git("status", "--porcelain") == ""
    run("lesson", "close", "csv", *GATE)  # this gate does without it


def test_what_release_0_1_0_wrote_still_verifies(repo, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2026-03-03T10:00:00Z")
    text = "# Routing log\n\n- 2026-03-02 STALL csv / import — slow"
    write(repo.root / "routing-log.md", f"{text}\n")
    write(repo.root / "é.md", "Sniff.\n")
    repo.commit("Fix\n\nlesson-ref: 2026-03-02 STALL csv /\n  import")
    write(repo.root / "routing-log.md", f"{text} → fix 2af6a050c → result verifier passed\n")
    write(repo.root / "audit/lesson-receipts.jsonl", RECEIPT_0_1_0)
    write(repo.root / "audit/gates/2026-03-02-56dd01e499.json", GATE_0_1_0)
    assert run("lesson", "verify").stdout == "1 receipt: all verified\n"


RECEIPT_0_1_0 = """\
{"schema_version": 1, "fix_commit": "2af6a050c5065dcd82b8dc454f3996e5a5e19ba7", \
"artifact_digest": "30c65b612572fa820a61853bd6b05753bec48ecf8505f881b63b1497bf4d0504", \
"lesson_ref": "2026-03-02 STALL csv / import", "artifacts": ["routing-log.md", "\\u00e9.md"], \
"gate_path": "audit/gates/2026-03-02-56dd01e499.json", \
"gate_digest": "08034b66b5eb17105eec96f65c482dc3d3b1002ee6acaa43f842379c1bd53201"}
"""
GATE_0_1_0 = """{
  "schema_version": 1,
  "fix_commit": "2af6a050c5065dcd82b8dc454f3996e5a5e19ba7",
  "artifact_digest": "30c65b612572fa820a61853bd6b05753bec48ecf8505f881b63b1497bf4d0504",
  "command": [
    "true"
  ],
  "exit_code": 0,
  "result": "passed"
}
"""
