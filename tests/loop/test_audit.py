import shutil
from pathlib import Path

import pytest

from tests.support import (
    ROOT,
    ago,
    append,
    in_process,
    lessons,
    make_skill,
    read,
    report,
    run,
    token,
    unrelated,
    write,
)


def findings(path):
    return [(f["code"], f["line"]) for f in report("audit", path, code=1)["skills"][0]["findings"]]


def test_one_line_a_skill_then_a_total(skill, work):
    assert "old addendum" in run("audit", skill).stdout
    run("wire", skill, "--refresh", "--apply")
    lessons(skill, (200, "Old."), (100, "Older than sixty days."))
    make_skill(work / "skills/plain", wired=False)
    lines = run(work, "--audit", script="consolidate.py").stdout.splitlines()
    assert (
        lines[0]
        == f"webhooks  raw=2/150  consolidated=0/60  oldest={ago(200)}  addendum=yes  status=ok"
    )
    assert sum(line.startswith("note:") for line in lines) == 2
    assert (
        lines[-1]
        == "1 skill: 1 ok, 0 warn, 0 orphan; 2 raw and 0 consolidated lessons; 1 with no loop"
    )


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("* 2026-01-02: Off.", "off-form"),
        ("- Undated.", "undated"),
        ("- [2999-01-01] Future.", "bad-date"),
        ("## Notes", "unknown-heading"),
        ("## OPEN QUESTIONS", "repeated-heading"),
        (">>>>>>> theirs", "conflict-markers"),
    ],
)
def test_findings_have_a_file_and_a_line(skill, line, code):
    write(skill / "learnings.md", f"## Open Questions\n- [2026-01-01] Fine?\n{line}\n")
    assert findings(skill) == [(code, 3)]


def test_caps(skill):
    lessons(skill, *unrelated(150))
    lessons(skill, *unrelated(61), name="learnings.consolidated.md")
    assert findings(skill) == [("cap", 65), ("cap", 154)]


@pytest.mark.parametrize("name", ["learnings.md", "learnings.archive.md", "learnings.local.md"])
def test_a_secret_is_named_by_kind_and_never_by_value(skill, name):
    path = lessons(skill, (1, f"Use {token()} here."), name=name)
    text = run("audit", skill, code=1).stdout
    assert f"{path}:5: a secret (token); rotate it" in text
    assert token()[4:12] not in text


def test_orphans(work):
    lessons(make_skill(work / "a", body="```\n## Learnings Loop\n```\n", wired=False), (1, "A."))
    lessons(work / "b", (1, "B."))
    write(work / ".claude/rules/learnings.md", "- A rule, not a lesson.\n")
    assert [(s["name"], s["status"]) for s in report("audit", work, code=1)["skills"]] == [
        ("a", "orphan"),
        ("b", "orphan"),
    ]


def test_git_must_carry_shared_files_and_not_the_local_one(skill, repo):
    write(skill / "SKILL.md", read(ROOT / "assets/addendum.md").replace("{learnings}", "learnings"))
    lessons(skill, (1, "Shared."))
    assert [note["code"] for note in report("audit", skill)["skills"][0]["notes"]] == [
        "uncommitted"
    ]
    repo.commit()
    assert report("audit", skill)["skills"][0]["notes"] == []
    lessons(skill, (1, "Mine."), name="learnings.local.md")
    assert findings(skill) == [("not-ignored", 1)]
    write(repo.root / ".gitignore", "learnings*.md\n")
    assert findings(skill) == [("ignored", 1)]


def test_the_search_follows_links_once_and_skips_vendored_folders(skill, work):
    (work / "skills/again").symlink_to(skill)
    (work / "skills/loop").symlink_to(work)
    make_skill(work / "node_modules/x")
    make_skill(work / "env/lib/y")
    write(work / "env/pyvenv.cfg", "")
    assert [s["name"] for s in report("audit", work, skill)["skills"]] == ["webhooks"]


def test_it_counts_whether_the_loop_works(skill):
    kept, used = append(skill, "Embed fonts.", days=9), append(skill, "Pin images.", days=9)
    run("review", skill, "--approve", kept)
    run("append", skill, "--confirms", kept)
    run("mark", skill, "--helped", used)
    [row] = report("audit", skill)["skills"]
    assert (row["unreviewed"], row["helped"], row["relapses"]) == (1, 1, 1)


def test_a_folder_that_git_refuses_is_checked_without_git(skill, repo, monkeypatch):
    lessons(skill, (1, "Cite `src/gone.py`."))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    said = run("audit", skill, "--html", "page.html").stdout
    assert all(words in said for words in ("skipped", "safe.directory", "1 ok"))
    lessons(skill, (1, f"Use {token()}."))
    assert findings(skill) == [("secret", 5)]


def test_github_gets_the_worst_first_and_everything_in_the_summary(work, monkeypatch):
    write(
        make_skill(work / "a") / "learnings.md", "".join(f"* {ago(1)}: N{i}.\n" for i in range(12))
    )
    lessons(make_skill(work / "<b>z"), (1, f"Use {token()}."))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := write(work / "summary", "Before.\n")))
    assert "learnings secret" in run("audit", work, "--format", "github", code=1).stdout[:80]
    before, _, title, _, *lines = read(summary).splitlines()
    assert (before, title, sum("off-form" in line for line in lines)) == (
        "Before.",
        "## Learnings audit",
        12,
    )
    assert all(line.startswith("    ") for line in lines if line)


@pytest.mark.parametrize("verb", ["audit", "consolidate"])
def test_the_page_replaces_only_its_own_file(skill, work, verb):
    theirs = write(work / "index.html", "<html>Mine</html>")
    assert "name another file" in run(verb, skill, "--html", theirs, code=1).stderr
    assert read(theirs) == "<html>Mine</html>"
    for _ in range(2):
        run(verb, skill, "--html", "page.html")
    assert "webhooks" in read(work / "page.html")


@pytest.mark.parametrize(
    "arguments",
    [
        ["audit"],
        ["audit", "--format", "github"],
        ["consolidate", "--apply"],
        ["recall"],
        ["tidy"],
        ["archive"],
        ["review", "--plan"],
        ["review", "--approve", "0000000"],
    ],
    ids=" ".join,
)
def test_no_name_forges_a_line(work, arguments):
    make_skill(work / "lib/plain")
    skill = make_skill(work / "lib/a\nFORGED line")
    write(
        skill / "learnings.md",
        f"* {ago(200)}: Old.\n* {ago(9)}: Twice.\n* {ago(2)}: Twice.\n1. No.\n",
    )
    for path in (skill, work / "lib"):
        done = in_process([arguments[0], path, *arguments[1:]], "")
        assert done.stdout or done.stderr
        assert not [
            n for n in (done.stdout + done.stderr).splitlines() if n.strip().startswith("FORGED")
        ]


def test_github_annotations_escape_their_values(work):
    write(make_skill(work / "a,b") / "learnings.md", "## Open Questions\n- Undated.\n")
    first = run("audit", work, "--format", "github", code=1).stdout.splitlines()[0]
    assert first.startswith("::error file=a%2Cb/learnings.md,line=2,title=learnings undated::")


@pytest.mark.parametrize("verb", ["audit", "review"])
def test_a_clone_with_no_merge_driver_is_told(skill, repo, verb):
    run("wire", skill, "--apply")
    for is_missing in (False, True):
        done = run(verb, skill)
        assert ("no merge driver" in done.stdout + done.stderr) == is_missing
        repo.git("config", "merge.learnings.driver", "")


def test_lessons_that_an_update_would_erase_are_a_note_until_they_move(work):
    skill = make_skill(work / ".agents/skills/pdf")
    lessons(skill, (1, "Embed fonts."))
    write(work / "skills-lock.json", '{"skills": {"pdf": {"source": "acme/pdf"}}}')
    assert "replaceable" in run("audit", skill, "--json").stdout
    run("tidy", skill, "--apply")
    assert "replaceable" not in run("audit", skill, "--json").stdout
    assert report("audit", skill)["skills"][0]["raw"] == 1


def codes(path, kind, code=0):
    rows = report("audit", path, code=code)["skills"]
    return [(item["code"], Path(item["file"]).name) for row in rows for item in row[kind]]


@pytest.fixture
def reviewed(skill, repo):
    """A wired skill with an approved, a rejected and an unreviewed lesson, and a mark."""
    run("wire", "skills", "--refresh", "--apply")
    approved, rejected, _ = (append(skill, text) for _, text in unrelated(3))
    run("review", skill, "--approve", approved, "--reject", rejected)
    run("mark", skill, "--helped", approved)
    return skill


@pytest.mark.parametrize("name", ["learnings.reviews.jsonl", "learnings.marks"])
def test_decisions_and_marks_must_reach_teammates_too(reviewed, repo, name):
    assert ("uncommitted", name) in codes(reviewed, "notes")
    repo.commit()
    assert codes(reviewed, "notes") == []
    write(repo.root / ".gitignore", name)
    assert codes(reviewed, "findings", code=1) == [("ignored", name)]


def test_what_a_rename_leaves_behind_is_named(reviewed, repo):
    renamed = reviewed.rename(reviewed.with_name("renamed"))
    shutil.copytree(renamed / "learnings.marks", reviewed / "learnings.marks")
    lessons(repo.root / ".git/learnings/skills/webhooks", (1, "Mine."), name="learnings.local.md")
    assert ("stranded", "learnings.local.md") in codes(renamed, "notes")
    assert [code for code, _ in codes("skills", "findings", code=1)] == ["orphan"]


@pytest.mark.parametrize("then", ["nothing", "stage", "wire", "append"])
def test_committed_lessons_that_vanish_fail_it_until_that_is_committed(reviewed, repo, then):
    repo.commit()
    shutil.rmtree(reviewed)
    make_skill(reviewed, wired=then != "nothing")
    if then == "stage":
        repo.git("add", "-A")
    elif then == "wire":
        run("wire", reviewed, "--apply")
    elif then == "append":
        append(reviewed, "New.")
    assert codes("skills", "findings", code=1) == [
        ("vanished", name)
        for name in ("learnings.consolidated.md", "learnings.md", "learnings.reviews.jsonl")
    ]
    repo.commit()
    run("audit", "skills")


@pytest.mark.parametrize("action", ["--retire", "--forget", "--undo"])
def test_a_lesson_that_a_person_takes_out_has_not_vanished(skill, repo, action):
    entry = append(skill, "Sign the raw body.")
    run("review", skill, "--approve", entry)
    repo.commit()
    run("review", skill, action, entry)
    run("audit", skill)


def test_the_root_notices_that_the_projects_lessons_vanished(repo, work):
    run("wire", "project", "--apply")
    append("project", "Run the linter first.")
    repo.commit()
    shutil.rmtree(work / ".agents")
    assert codes(".", "findings", code=1) == [("vanished", "learnings.md")]


def test_each_unsettled_lesson_has_a_note(skill):
    entries = [append(skill, text) for _, text in unrelated(2)]
    run("review", skill, "--approve", *entries)
    write(skill / "learnings.consolidated.md", "")
    notes = report("audit", skill)["skills"][0]["notes"]
    named = [note["message"].split()[0] for note in notes if note["code"] == "unsettled"]
    assert sorted(named) == sorted(entries)
