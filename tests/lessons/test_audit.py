import pytest

from tests.support import ago, lessons, make_skill, report, run, token, unrelated, write


def findings(path):
    return [(f["code"], f["line"]) for f in report("audit", path, code=1)["skills"][0]["findings"]]


def test_one_line_a_skill_then_a_total(skill, work):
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


def test_github_annotations_escape_their_values(work):
    write(make_skill(work / "a,b") / "learnings.md", "## Open Questions\n- Undated.\n")
    first = run("audit", work, "--format", "github", code=1).stdout.splitlines()[0]
    assert first.startswith("::error file=a%2Cb/learnings.md,line=2,title=learnings undated::")
