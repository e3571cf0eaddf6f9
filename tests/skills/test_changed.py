import pytest

from learnings_loop.base.errors import LoopError
from learnings_loop.skills.changed import changed
from learnings_loop.skills.home import Home
from tests.support import Repo, make_skill, write


def library(root, *names):
    folders = [make_skill(root / "skills" / name) for name in names]
    return [Home(folder, root / "stores" / folder.name) for folder in folders]


def names(skills, ref=None):
    return [skill.name for skill in changed(skills, ref)]


def test_every_kind_of_change_since_the_merge_base_counts(repo):
    touched = ["committed", "staged", "unstaged", "new é", "stored", "from", "to"]
    skills = library(repo.root, *touched, "commit", "on-main", "ignored")
    write(repo.root / "skills/from/a.md", "Moves.\n")
    write(repo.root / ".gitignore", "*.log\n")
    repo.commit()
    repo.git("branch", "topic")
    write(repo.root / "skills/on-main/a.md", "x")
    repo.commit()
    repo.git("checkout", "-q", "topic")
    assert names(skills) == []
    write(repo.root / "skills/committed/deep/a.md", "x")
    repo.git("mv", "skills/from/a.md", "skills/to/a.md")
    repo.commit()
    write(repo.root / "skills/staged/a.md", "x")
    repo.git("add", "-A")
    for name in ("unstaged/SKILL.md", "new é/a.md", "../stores/stored/a.md", "ignored/a.log"):
        write(repo.root / "skills" / name, "x")
    assert names(skills) == names(skills, "main") == touched
    assert names(skills, "HEAD") == touched[1:5]


def test_the_default_branch_is_the_remote_one(repo, tmp_path):
    library(repo.root, "a", "b")
    repo.commit()
    repo.git("branch", "-m", "trunk")
    with pytest.raises(LoopError, match="no origin/HEAD, main or master"):
        names(library(repo.root, "a"))
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    write(clone.root / "skills/b/a.md", "x")
    clone.commit()
    assert names(library(clone.root, "a", "b")) == ["b"]


def test_a_linked_skill_is_judged_in_its_own_repository(repo, tmp_path):
    other = Repo(tmp_path / "other")
    skills = library(repo.root, "own")
    for skill in library(other.root, "edited", "quiet"):
        (repo.root / "skills" / skill.name).symlink_to(skill.folder)
        skills.append(Home.at(repo.root / "skills" / skill.name))
    other.commit()
    repo.commit()
    repo.git("tag", "v1")
    write(other.root / "skills/edited/a.md", "x")
    assert names(skills, "v1") == ["edited"]


@pytest.mark.parametrize("ref", ["nope", "--output=x", "-", "^main", "main..main", "HEAD:skills"])
def test_a_bad_ref_is_named(repo, ref):
    skills = library(repo.root, "a")
    repo.commit()
    with pytest.raises(LoopError, match="is not a branch or commit"):
        changed(skills, ref)


def test_no_repository_and_no_shared_history(work):
    skills = library(work, "a")
    with pytest.raises(LoopError, match="not in a git repository"):
        changed(skills, None)
    repo = Repo(work)
    repo.commit()
    repo.git("checkout", "-q", "--orphan", "apart")
    repo.commit("Another start")
    with pytest.raises(LoopError, match="shares no commit with main"):
        changed(skills, "main")
