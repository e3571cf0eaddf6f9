import pytest

from tests.support import Repo, ago, report, run, token
from tests.transcripts.builder import assistant, bash, codex, loads, rollout, transcript, user


@pytest.fixture
def past(home, work):
    """Write a run of Claude Code's where the client keeps it."""

    def write(name, *records, cwd=work, days=0):
        path = home / f".claude/projects/any/{name}.jsonl"
        return transcript(path, *records, days=days, cwd=str(cwd))

    return write


def turns(*flags):
    return [turn for row in report("mine", "history", *flags)["runs"] for turn in row["turns"]]


def fails(command, output):
    return bash(command, f"Exit code 1\n{output}")


def test_a_run_has_its_date_its_skills_and_what_was_typed(past):
    said = "A long report. " * 20 + "I used pip."
    past("a", user("Ship it"), loads("/s/deploy"), assistant(said), user("Why not\nuv?"), days=2)
    found = report("mine", "history")
    lead = "[agent: …report. " + "A long report. " * 4 + "I used pip.]"
    assert (found["runs"], found["errors"]) == (
        [
            {
                "id": "a",
                "date": ago(2),
                "skills": ["deploy"],
                "turns": ["Ship it", f"{lead} Why not uv?"],
            }
        ],
        [],
    )
    text = run("mine", "history").stdout
    assert f"1 run from {ago(2)} to {ago(2)}, in the last 30 days of this project." in text
    assert "not fit to publish" in text


def test_only_this_project_s_runs_from_any_of_its_folders(past, repo, home, work, monkeypatch):
    commit, tree = repo.commit(), work.with_name("tree")
    repo.git("worktree", "add", "-q", tree)
    Repo(work / "vendor")
    ours = {"root": work, "below": work / "gone/src", "worktree": tree / "src"}
    others = {"sibling": f"{work}-2", "above": work.parent, "nested": work / "vendor"}
    for name, folder in {**ours, **others}.items():
        past(name, user(name), cwd=folder)
    for thread, name, head in (("a", "removed", commit), ("b", "unknown", "1" * 40)):
        said = codex("event_msg", type="user_message", message=name)
        rollout(home / ".codex/sessions", thread, said, cwd=f"{tree}-3", git={"commit_hash": head})
    for folder in (work, tree):
        monkeypatch.chdir(folder)
        assert set(turns()) == {*ours, "removed"}
    assert set(turns("--transcripts", home / ".claude")) == {*ours, *others}


def test_the_period_holds_for_each_turn_of_a_resumed_run(past, home):
    old = past("a", user("old"), days=40).read_bytes()
    path = past("a", user("new"), days=5)
    path.write_bytes(old + path.read_bytes())
    assert turns() == turns("--transcripts", home, "--days", 9) == ["new"]
    assert turns("--days", 10**9) == turns("--transcripts", home) == ["old", "new"]
    assert turns("--days", 2) == []


def test_a_secret_is_masked_before_any_cut(past):
    long = "x " * 110 + token()
    commands = [*fails("make", f"error: {long}"), *bash(long, "", failed=False)]
    for name in "abc":
        past(name, assistant(token() + " y" * 30), user("x " * 290 + token() + " z" * 9), *commands)
    text = run("mine", "history").stdout
    assert (token()[:8] in text, token()[-8:] in text, "next: x x" in text) == (False, False, True)
    assert {len(turn.partition("y] ")[2]) for turn in turns()} <= {599, 600}


@pytest.mark.parametrize(
    "paste",
    [
        "2026-03-02 10:00:01 the worker is waiting for the queue to drain\n" * 40,
        "npm WARN deprecated package is no longer supported\n" * 40,
        '  File "app.py", line 3, in main\n    start()\n' * 20,
        "```\n" + "plain words\n" * 38 + "```\n",
    ],
)
def test_a_paste_is_counted_and_the_words_around_it_stay(past, paste):
    past("a", user(f"It fails:\n{paste}\nStart the queue first."))
    assert turns() == ["It fails: [40 pasted lines] Start the queue first."]


@pytest.mark.parametrize(
    "line",
    [
        "1. Use `uv`",
        "  - no tabs",
        "2 - use pnpm",
        "[ ] ask first",
        "Wrap code in ``` fences.",
        "Never push.",
        "  an indented wish",
        "部署前请先备份数据库" * 7,
        "पहले परीक्षण चलाएँ",
    ],
)
def test_typed_lines_are_no_paste(past, line):
    past("a", user(f"{line}\n" * 6))
    assert turns()[0].count(line.strip()) == 6


def test_an_error_of_three_runs_comes_with_what_usually_followed(past, home):
    for n, fix in enumerate(["ls", "DB=1 make test", "DB=1 make test"]):
        trace = f'Traceback:\n  raise KeyError("x")\nOSError: no socket /run/{n}/db after {n} s'
        failure = fails("make test", f"{trace}\nmake: *** [test] Error 1")
        rare = fails("npm i", "error: twice a run") * 2 if n else []
        past(n, user("Test"), *failure * 2, *bash(fix, "", False), *rare, *fails("grep a", ""))
    [error] = report("mine", "history")["errors"]
    assert error.pop("message").startswith("OSError: no socket /run/")
    assert error == {"runs": 3, "next": "DB=1 make test"}


@pytest.mark.parametrize(
    ("before", "cause", "after"),
    [
        ("Starting", "   Error: port in use", "   at listen (app.js)"),
        ("  suite failed to run", "    Cannot find module 'pg'", "Suites: 1 failed, 1 total"),
        ("npm WARN missing peer", "sh: jest: not found", "Command failed with exit code 1."),
        ("Reading settings", "DATABASE_URL must be given", "make: *** [test] Error 1"),
    ],
)
def test_the_line_that_names_the_cause_stands_for_an_error(past, before, cause, after):
    for name in "abc":
        past(name, *fails("make", f"{before}\n{cause}\n{after}"))
    assert [row["message"] for row in report("mine", "history")["errors"]] == [cause.strip()]


def test_a_command_that_was_sent_with_the_failing_one_did_not_come_next(past):
    asked, failed = fails("make", "error: no compiler")
    alongside = bash("git status", None)[0]
    for name in "abc":
        past(name, asked, alongside, failed, *bash("CC=gcc make", "", failed=False))
    assert [row["next"] for row in report("mine", "history")["errors"]] == ["CC=gcc make"]


def test_a_sub_agent_s_errors_count_for_its_run(past, home):
    for name in "abc":
        past(name, user("Delegate"))
        past(f"{name}/subagents/agent-1", user("Task"), *fails("uv", "\x1b[31muv: not found"))
    assert turns() == ["Delegate"] * 3
    assert report("mine", "history")["errors"] == [
        {"message": "uv: not found", "runs": 3, "next": None}
    ]


def test_a_fork_repeats_neither_turns_nor_errors(past):
    copied = [{**row, "uuid": str(n)} for n, row in enumerate([user("Go"), *fails("a", "no")])]
    for name in "abc":
        past(name, *copied, user(name))
    assert (sorted(turns()), report("mine", "history")["errors"]) == (["Go", "a", "b", "c"], [])


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_pages_keep_to_the_budget_and_hold_everything_once(past, form):
    for name in "abc":
        typed = [user(f"<{name}{n}> " + "word " * 30 * n) for n in range(6)]
        errors = [row for word in "pqrstu" for row in fails(word * 9, f"<{word}> " + "no " * 99)]
        past(name, *typed, *errors)
    show = ("mine", "history", "--budget", 1500, *form, "--page")
    refusal = run(*show, 99, code=2).stderr
    last = int(refusal.partition("no page 99; the digest has ")[2].split()[0])
    pages = [run(*show, number).stdout for number in range(1, last + 1)]
    assert max(map(len, pages)) <= 1500
    for mark in [*"pqrstu", *(f"{name}{n}" for name in "abc" for n in range(6))]:
        assert "".join(pages).count(f"<{mark}>") == 1
    assert '"pages": ' in pages[0] if form else "add --page 2" in pages[0]
    assert len(turns()) == 18


def test_words_after_a_paste_and_a_blank_line_stay_whatever_they_look_like(past):
    past("a", user("10:00:01 INFO connecting\n" * 5 + "\n5432 is the wrong port."))
    assert turns() == ["[5 pasted lines] 5432 is the wrong port."]


def test_a_secret_that_answers_the_agents_question_is_masked(past):
    past("a", user("Connect."), assistant("Done.\nWhat is the password?\n"), user(token("", 14)))
    assert turns()[1] == "[agent: Done. What is the password?] [REDACTED-SECRET]"
