import pytest

from learnings_loop.skills import clones
from learnings_loop.skills.home import Home
from tests.support import append, make_skill, read, recalled, report, run


@pytest.mark.parametrize("name", ["project", "personal"])
def test_a_reserved_home_goes_through_the_loop(repo, work, home, monkeypatch, name):
    (work / "src").mkdir()
    monkeypatch.chdir(work / "src")
    assert recalled(name) == []
    entry = append(name, "Run the linter first.")
    append(name, "Only on this laptop.", "--local")
    run("mark", name, "--helped", entry)
    run("review", name, "--approve", entry)
    for verb in ("audit", "consolidate", "tidy", "archive"):
        run(verb, name)
    folder = (work if name == "project" else home) / ".agents/learnings" / name
    assert "Run the linter first." in read(folder / "learnings.consolidated.md")
    assert recalled(name) == recalled(folder) == ["Run the linter first.", "Only on this laptop."]
    assert (Home.at(folder).kind, Home.at(folder).argument) == (name, name)
    assert "laptop" not in repo.git("show", repo.commit())


def test_outside_a_repository_there_is_no_project(work):
    (work / ".git").mkdir()
    assert "not in a git repository" in run("recall", "project", code=2).stderr


def test_a_folder_of_a_reserved_name_is_written_as_a_path(repo, work):
    make_skill(work / "project")
    append("./project", "The skill's.")
    append("project", "The repository's.")
    assert recalled("./project") == ["The skill's."]
    assert recalled("project") == ["The repository's."]


def test_the_root_includes_the_project_once(repo, work):
    append("project", "Run the linter first.")
    assert [row["name"] for row in report("audit", ".", "project")["skills"]] == ["project"]


def test_a_link_cannot_lead_the_project_into_another_home(repo, work):
    append("personal", "Mine.")
    (work / ".agents/learnings").mkdir(parents=True)
    (work / ".agents/learnings/project").symlink_to(Home.personal().folder)
    append("project", "Theirs.")
    assert recalled("personal") == ["Mine."]


def test_a_side_branch_is_any_but_the_default(repo, work):
    repo.commit()
    assert not clones.is_on_side_branch(work)
    repo.git("checkout", "-qb", "trunk")
    repo.git("pack-refs", "--all")
    assert clones.is_on_side_branch(work)
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert not clones.is_on_side_branch(work)
    repo.git("checkout", "-q", "--detach")
    assert clones.is_on_side_branch(work)
