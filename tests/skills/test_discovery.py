import pytest

from tests.support import append, make_skill, read, recalled, run


@pytest.mark.parametrize(
    "verb", ["recall", "audit", "consolidate", "review", "tidy", "archive", "wire", "check"]
)
def test_a_bare_name_finds_a_skill_anywhere_in_the_repository(repo, work, monkeypatch, verb):
    make_skill(work / "tools/agents/pdf", description="Fills forms. Use when a PDF has fields.")
    (work / "src").mkdir()
    monkeypatch.chdir(work / "src")
    append("pdf", "Found.")
    path = str(work / "tools/agents/pdf")
    by_name, by_path = (run(verb, one).stdout.replace(path, "pdf") for one in ("pdf", path))
    assert by_name == by_path


def test_namesakes_are_refused_but_a_worktree_inside_the_clone_is_none(repo, work, skill):
    make_skill(work)
    repo.commit()
    repo.git("worktree", "add", "-q", work / ".claude/worktrees/fix")
    append("webhooks", "Here.")
    assert "Here." in read(skill / "learnings.md")
    make_skill(work / "old/webhooks")
    assert "2 skills are called webhooks" in run("recall", "webhooks", code=2).stderr


def test_an_installed_skill_comes_first(repo, home, skill):
    personal = make_skill(home / ".claude/skills/webhooks")
    append("webhooks", "Personal.")
    assert recalled(personal) == ["Personal."]


@pytest.mark.parametrize("character", ["\n", "\r", "\u2028", "\x1b"])
def test_a_name_forges_no_line(work, character):
    skill = make_skill(work / f"a{character}forged", wired=False)
    said = run("wire", work).stdout + run("wire", skill, "--apply").stdout
    append(skill, "Kept.")
    said += run("wire", work, "--remove").stdout + read(skill / "learnings.md")
    assert f"{character}forged" not in said
    assert "a\ufffdforged" in said
