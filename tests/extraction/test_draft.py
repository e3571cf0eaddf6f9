import json

import pytest

from learnings_loop.extraction.local_paths import portable
from learnings_loop.skills import frontmatter
from tests.extraction.test_mine import recorded
from tests.support import make_skill, read, report, run, snapshot, token, write

GATES = (
    "--gate",
    "general=5:any import",
    "--gate",
    "non-obvious=3:often skipped",
    "--gate",
    "steps=4:three steps",
)
STEPS = ("--step", "Read the headers.", "--step", "## Compare them.")
STAGE = (
    "ledger",
    "add",
    "Header check",
    "--context",
    "Vendor import",
    "--outcome",
    "Caught a rename",
    "--lesson",
    "Compare headers before loading",
)
FULL = {
    "inputs": ["A file"],
    "preconditions": "A backup",
    "output": "A table",
    "verification": "Counts match",
    "failure_handling": "Roll back",
    "triggers": ["header mismatch", "csv import"],
    "example": "```\n---\n",
    "anti_patterns": "Guessing",
}


def test_from_the_ledger_to_an_active_skill(work):
    run(*STAGE, "--evidence", f"Three imports with {token()}", "--confidence", "medium")
    book = write(
        work / ".ai/state/LEARNINGS.md",
        read(work / ".ai/state/LEARNINGS.md") + "Owner: data team\n",
    )
    changelog = write(work / ".ai/CHANGELOG.md", "# Changes\n")
    arguments = ("draft", "-", "--ledger", "header", "--layout", "full", *GATES, *STEPS)
    before = snapshot(work)
    assert "Closest to failing: non-obvious (3/5)" in run(*arguments, stdin=json.dumps(FULL)).stdout
    assert snapshot(work) == before
    run(*arguments, "--apply", stdin=json.dumps(FULL))
    assert "never overwrites" in run(*arguments, "--apply", stdin="{}", code=1).stderr
    skill = work / ".ai/skills/header-check"
    assert (
        "Three imports with [REDACTED-TOKEN]"
        in read(skill / "SKILL.md").partition("## Changelog")[2]
    )
    assert "- Created: .ai/skills/header-check/SKILL.md" in read(changelog)

    assert len(report("check", skill)["skills"][0]["blockers"]) == 2
    tests = (
        "--should",
        "fix this header mismatch",
        "run the CSV import",
        "--should-not",
        "tune a query",
    )
    assert "ready to be active" in run("check", skill, *tests).stdout
    failed = report(
        "check", skill, "--should", "load a sheet", "--should-not", "csv import docs", code=1
    )
    assert {finding["code"] for finding in failed["findings"]} == {"transfer", "counterexample"}

    run("ledger", "mark", "header", "--result", "Caught another")
    [entry] = report("ledger", "list")["entries"]
    assert (entry["action"], entry["destination"], entry["result"]) == (
        "PROMOTED",
        ".ai/skills/header-check/SKILL.md",
        "Caught another",
    )
    assert read(book).endswith("Owner: data team\n")


def test_a_ledger_written_by_hand(work):
    text = (
        "\ufeff# Notes\r\n\r\n## 2026-03-02 a-b\r\n- **task context:** X\r\nPossible "
        "Reusable Lesson:\r\nOn the next\r\nline\r\n\r\nProse.\r\n## 2026-03-03\r\n"
    )
    book = write(work / ".ai/state/LEARNINGS.md", text)
    assert "LEARNINGS.md:10:" in run("ledger", "list").stderr
    assert report("ledger", "list")["entries"][0]["lesson"] == "On the next line"
    run("ledger", "mark", "a-b", "--action", "rejected")
    assert read(book) == text.replace("line\r\n", "line\r\nAction: REJECTED\r\n")


def test_a_lesson_that_a_skill_owns_is_pointed_to_append(work):
    make_skill(work / ".ai/skills/csv-import", "Compare headers, then load the file.")
    assert " append " in run(*STAGE, "--evidence", "Twice").stdout
    assert not (work / ".ai/state").exists()


def test_from_a_mined_proposal(work):
    mined = run("mine", "outcomes", write(work / "o", recorded("vendor-load", 4)), "--json").stdout
    run("draft", "-", "--description", "Load vendor lists.", *GATES, *STEPS, "--apply", stdin=mined)
    text = read(work / ".claude/skills/vendor-load/SKILL.md")
    assert "Seen 4 times.\n\n- Load the vendor list 0\n" in text


@pytest.mark.parametrize("layout", ["standard", "full", "flat"])
def test_awkward_names_and_text_stay_text(work, layout):
    description = 'Say "hi": it\'s # not --- a comment'
    given = {"name": "CSV: import/export", "description": description + "\n", "seen": 2, **FULL}
    made = report(
        "draft", "-", *GATES, *STEPS, "--layout", layout, "--apply", stdin=json.dumps(given)
    )
    head = frontmatter.parse(read(work / made["path"]))
    assert (head.text("name"), head.text("description")) == ("csv-import-export", description)
    assert frontmatter.strings(head.get("triggers")) == FULL["triggers"]
    assert report("check", made["path"])["findings"] == []


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (("--seen", 1), "only once"),
        (("--gate", "general=2:only this vendor"), "only this vendor"),
        (("--description", "Send webhooks."), "covers this"),
    ],
)
def test_no_skill_created_is_a_success(work, more, reason):
    make_skill(work / ".claude/skills/hooks", "Send and verify webhooks.")
    before = snapshot(work)
    text = run(
        "draft",
        "--name",
        "a-job",
        "--description",
        "Peel logs.",
        "--seen",
        3,
        *GATES,
        *STEPS,
        *more,
        "--apply",
    ).stdout
    assert text.startswith("No skill created")
    assert reason in text
    assert snapshot(work) == before


@pytest.mark.parametrize(
    ("present", "chosen"),
    [
        (["skills/a-one/SKILL.md"], "skills"),
        (["skills/.gitkeep"], "skills"),
        (["skills/parser.py"], ".claude/skills"),
        ([".agents/skills/.gitkeep"], ".agents/skills"),
        (["skills/a-one/SKILL.md", ".claude/skills/b-two/SKILL.md"], ".claude/skills"),
        (["skills/a/SKILL.md", "skills/x/b/SKILL.md", ".claude/skills/c/SKILL.md"], "skills"),
    ],
)
def test_a_draft_goes_where_the_project_keeps_its_skills(work, repo, monkeypatch, present, chosen):
    for name in present:
        write(work / name, "")
    monkeypatch.chdir(write(work / "src/a.py", "").parent)
    made = report(
        "draft", "--name", "log-peeling", "--description", "Peel logs.", "--seen", 2, *GATES, *STEPS
    )
    assert made["path"] == str(work / chosen / "log-peeling/SKILL.md")


def test_a_skill_in_the_projects_own_library_covers_a_draft(work):
    make_skill(work / "skills/hooks", "Send and verify webhooks.")
    made = report(
        "draft", "--name", "a-job", "--description", "Send webhooks.", "--seen", 2, *GATES, *STEPS
    )
    assert "skills/hooks covers this" in made["reason"]


def test_one_error_names_all_that_is_missing():
    flags = ("--name", "--description", "--step", "--seen", "general=", "non-obvious=", "steps=")
    said = run("draft", code=1).stderr
    assert [flag for flag in flags if flag in said] == list(flags)
    said = run("draft", "--name", "a-job", *GATES[:4], *STEPS, code=2).stderr
    assert [flag for flag in flags if flag in said] == ["--description", "--seen", "steps="]
    said = run("draft", "--name", "a-job", *GATES, code=2).stderr
    assert [flag for flag in flags if flag in said] == ["--description", "--step", "--seen"]
    assert "does not name a job" in run("draft", "--name", "useful-stuff", *GATES, code=1).stderr


def test_a_draft_that_fails_a_gate_need_not_be_complete():
    said = run("draft", "--name", "a-job", *GATES, "--gate", "general=1:one vendor").stdout
    assert said.startswith("No skill created")
    assert "--step" in said


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("Run {work}/bin/load.sh in {work}.", "Run bin/load.sh in .."),
        ("Read `{home}/.aws/config`.", "Read `~/.aws/config`."),
        ("Read /Users/casey/.netrc or C:\\Users\\casey\\x.ini.", "Read ~/.netrc or ~\\x.ini."),
        ("Load {work}-old/rows.csv first.", "Load rows.csv first."),
        ("Run /mnt/nas/acme/a.sh, D:\\acme\\b.ps1 or /root/c.sh.", "Run a.sh, b.ps1 or ~/c.sh."),
        ("Use /usr/bin/env, /api/v1/users and https://example.org/usr/lib.", None),
    ],
)
def test_no_local_path_reaches_a_skill(work, home, given, written):
    text = given.format(work=work, home=home)
    fields = {"name": "a-job", "seen": 2, "description": text, "steps": text, "example": text}
    made = report("draft", "-", *GATES, stdin=json.dumps(fields))["text"]
    assert f"1. {written or given}\n" in made
    assert str(work.parent) not in made


def test_check_finds_what_a_draft_left_open(work):
    run(
        "draft",
        "--name",
        "log-peeling",
        "--description",
        "Peel logs.",
        "--seen",
        2,
        *GATES,
        *STEPS,
        "--layout",
        "full",
        "--apply",
    )
    path = work / ".ai/skills/log-peeling/SKILL.md"
    write(
        path,
        read(path).replace("## Inputs", "## Stuff").replace("name: log-peeling", "name: Other"),
    )
    assert {f["code"] for f in report("check", path, code=1)["findings"]} == {
        "placeholder",
        "section",
        "frontmatter",
    }


def test_check_on_a_library(work):
    make_skill(
        work / "a-one",
        "Bake bread.",
        body="This requires `b-two`. See [x](../gone/SKILL.md) and `old-way`.\n",
    )
    make_skill(work / "b-two", "Mend nets.", head="requires: [a-one]\n", body="line\n" * 500)
    make_skill(work / "old-way", '"Deprecated: use another."')
    for name, other in (("csv-load", "sheet-load"), ("sheet-load", "csv-load")):
        make_skill(
            work / name,
            "Import rows with schema checks.",
            body=f"See also [it](../{other}/SKILL.md).\n",
        )
    write(work / "bad/SKILL.md", b"\xff")
    found = sorted(finding["code"] for finding in report("check", work, code=1)["findings"])
    assert found == ["cycle", "deprecated", "missing", "overlap", "oversized", "unreadable"]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("D:/work/acme/rows.csv", "rows.csv"),
        ("/media/disk/acme/rows.csv", "rows.csv"),
        ("file:///mnt/nas/acme/rows.csv", "rows.csv"),
        ("file:///Users/casey/notes.md", "~/notes.md"),
        (r"\\nas01\acme\rows.csv", "rows.csv"),
        ("PATH=/usr/bin:/mnt/acme/tools", "PATH=/usr/bin:tools"),
        ("https://example.com/mnt/rows.csv", "https://example.com/mnt/rows.csv"),
    ],
)
def test_a_local_path_stays_out_however_it_is_spelled(typed, written, work):
    assert portable(f"Load {typed} first.", work) == f"Load {written} first."
