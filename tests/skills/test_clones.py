import os
import shutil

import pytest

from learnings_loop.skills import repository
from learnings_loop.skills.home import Home
from tests.support import (
    Repo,
    append,
    lessons,
    make_skill,
    read,
    recalled,
    run,
    snapshot,
    write,
)

NAME = "learnings.local.md"


@pytest.fixture
def linked(repo, skill, tmp_path):
    """The skill in a second worktree."""
    run("wire", skill, "--apply")
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "second")
    return tmp_path / "second/skills/webhooks"


@pytest.mark.parametrize(
    ("rules", "is_inside"),
    [
        ({}, False),
        ({".gitignore": f"{NAME}\r\n"}, True),
        ({".gitignore": "*.local.md\n!README.md\n"}, True),
        ({".gitignore": f"/skills/*/{NAME}\n"}, True),
        ({".git/info/exclude": f"**/{NAME}\n"}, True),
        ({".gitignore": f"/{NAME}\n# {NAME}\n{NAME}/\n {NAME}\n"}, False),
        ({".gitignore": f"{NAME}\n", "skills/.gitignore": "!*.md\n"}, False),
    ],
)
def test_git_never_sees_a_note_and_it_stays_inside_where_it_can(repo, skill, rules, is_inside):
    for name, text in rules.items():
        write(repo.root / name, text)
    repo.commit()
    run("mark", skill, "--helped", append(skill, "Private.", "--local"))
    assert repo.git("status", "--porcelain") == ""
    assert (skill / NAME).exists() == (skill / "learnings.local.marks").exists() == is_inside
    assert recalled(skill) == ["Private."]


def test_a_local_file_that_was_committed_gets_no_more_notes(repo, skill):
    repo.git("config", "index.version", "4")
    lessons(skill, (1, "Old."), name=NAME)
    repo.commit()
    run("wire", skill, "--apply")
    repo.commit()
    append(skill, "New.", "--local")
    assert repo.git("status", "--porcelain") == ""
    assert sorted(recalled(skill)) == ["New.", "Old."]


def test_notes_are_in_every_worktree_and_outlive_one(repo, skill, linked):
    append(skill, "From the first.", "--local")
    lessons(linked, (1, "By hand."), name=NAME)
    append(linked, "From the second.", "--local")
    run("tidy", linked, "--apply")
    notes = ["By hand.", "From the first.", "From the second."]
    assert sorted(recalled(linked)) == notes
    repo.git("worktree", "remove", linked.parents[1])
    assert sorted(recalled(skill)) == notes


@pytest.mark.parametrize("is_copied", [False, True])
@pytest.mark.parametrize(
    "home_name", ["project", ".claude/skills/listed", ".agents/skills/own", "vendor/pdf"]
)
def test_a_removed_worktree_takes_no_lesson_that_git_ignores(repo, work, home_name, is_copied):
    make_skill(work / ".claude/skills/listed")
    make_skill(work / ".agents/skills/own")
    write(work / "skills-lock.json", '{"skills": {"listed": {"source": "acme/skills"}}}')
    make_skill(work / "vendor/pdf")
    write(work / ".gitignore", ".agents/\nven*/\n")
    repo.commit()
    repo.git("worktree", "add", "-q", second := work.parent / "second")
    if is_copied:
        append(home_name, "Copied.")
    shutil.copytree(work / "vendor", second / "vendor")
    shutil.copytree(work / ".agents", second / ".agents")
    os.chdir(second)
    run("mark", home_name, "--helped", append(home_name, "From the worktree."))
    expected = ["Copied.", "From the worktree."] if is_copied else ["From the worktree."]
    assert sorted(recalled(home_name)) == expected
    os.chdir(work)
    repo.git("worktree", "remove", second)
    assert sorted(recalled(home_name)) == expected


def test_a_removed_worktree_takes_no_lesson_of_an_ignored_skill_that_only_it_has(repo, work):
    write(work / ".gitignore", "vendor/\n")
    repo.commit()
    repo.git("worktree", "add", "-q", second := work.parent / "second")
    append(make_skill(second / "vendor/pdf"), "Kept.")
    repo.git("worktree", "remove", second)
    assert recalled(make_skill(work / "vendor/pdf")) == ["Kept."]


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        ("work/.gitignore", "learnings*"),
        ("work/skills/webhooks/.gitignore", "learnings.md"),
        ("home/.config/git/ignore", "learnings.md"),
    ],
)
def test_a_removed_worktree_takes_no_lesson_where_git_ignores_the_files(
    repo, work, skill, file, rule
):
    write(work.parent / file, rule + "\n")
    run("wire", skill, "--apply")
    repo.commit()
    repo.git("worktree", "add", "-q", second := work.parent / "second")
    append(second / "skills/webhooks", "Kept.")
    repo.git("worktree", "remove", second)
    assert recalled(skill) == ["Kept."]


def test_the_projects_lessons_go_with_a_branch_once_git_tracks_them(repo, work, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", early := tmp_path / "early")
    append("project", "On main.")
    repo.commit()
    repo.git("worktree", "add", "-q", late := tmp_path / "late")
    os.chdir(late)
    append("project", "On the branch.")
    assert repo.git("status", "--porcelain") == ""
    os.chdir(early)
    assert recalled("project") == ["On main."]


def test_an_ordinary_append_or_mark_starts_no_git(repo, skill, home, monkeypatch):
    write(home / "bin/git", f"#!/bin/sh\n: > {home}/started\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"))
    for name in (skill, "project", "personal"):
        run("mark", name, "--helped", append(name, "Anything."))
    assert not (home / "started").exists()
    append(skill, "Private.", "--local")
    assert (home / "started").exists()


def test_a_submodule_keeps_its_notes_when_the_clone_moves(repo, tmp_path):
    make_skill(tmp_path / "library/a")
    Repo(tmp_path / "library").commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "lib")
    repo.commit()
    append(repo.root / "lib/a", "Private.", "--local")
    assert repo.git("status", "--porcelain") == ""
    moved = shutil.copytree(repo.root, tmp_path / "moved")
    assert recalled(moved / "lib/a") == ["Private."]


@pytest.mark.parametrize("plant", ["folder", "clone", "worktree", "link", "inner link"])
def test_a_planted_git_entry_steers_no_write(repo, skill, linked, tmp_path, home, plant):
    planted = make_skill(tmp_path / "download/a")
    (victim := home / ".claude/rules").mkdir(parents=True)
    named = {"folder": victim, "clone": ".git", "worktree": ".git/worktrees/second"}
    if plant in named:
        write(planted / ".git", f"gitdir: {repo.root / named[plant]}\n")
    elif plant == "link":
        (planted / ".git").symlink_to(repo.root / ".git")
    else:
        Repo(planted)
        (planted / ".git/learnings").symlink_to(victim)
    append(planted, "Private.", "--local")
    assert os.listdir(victim) == []
    assert not (repo.root / ".git/learnings").exists()
    assert recalled(planted) == ["Private."]


def test_a_planted_link_makes_no_folder(skill, home):
    (skill / ".learnings-staging").symlink_to(home / "made/by/link")
    run("append", skill, "--section", "domain", "--text", "Anything.", code=1)
    assert not (home / "made").exists()


def test_a_clone_lacks_the_driver_until_it_has_one_that_runs(repo, skill, tmp_path):
    skills = [Home.at(skill)]
    assert repository.lacks_driver(skills) == []
    run("wire", skill, "--apply")
    assert repository.lacks_driver(skills) == []
    repo.git("config", "merge.learnings.driver", f"python3 {tmp_path}/moved.py merge %O %A %B")
    assert repository.lacks_driver(skills) == [repo.root]
    repo.git("config", "--unset", "merge.learnings.driver")
    assert repository.lacks_driver(skills) == [repo.root]
    before = snapshot(repo.root)
    run("wire", skill, "--apply")
    assert repository.lacks_driver(skills) == []
    assert snapshot(repo.root) == before
    assert "learnings" in read(repo.root / ".git/config")


def test_a_worktree_may_link_to_the_main_ones_agents_folder(repo, work, tmp_path):
    repo.commit()
    append("project", "On main.")
    repo.git("worktree", "add", "-q", second := tmp_path / "second")
    (second / ".agents").symlink_to(work / ".agents")
    os.chdir(second)
    assert recalled("project") == ["On main."]


def test_the_worktrees_of_a_bare_clone_share_what_git_ignores(repo, work, tmp_path):
    write(work / ".gitignore", ".agents/\n")
    repo.commit()
    repo.git("clone", "-q", "--bare", ".", bare := tmp_path / "bare.git")
    for name in ("a", "b"):
        repo.git("-C", bare, "worktree", "add", "-q", tmp_path / name)
    os.chdir(tmp_path / "a")
    append("project", "Kept.")
    os.chdir(tmp_path / "b")
    repo.git("-C", bare, "worktree", "remove", tmp_path / "a")
    assert recalled("project") == ["Kept."]


def test_a_sparse_checkout_that_lacks_the_projects_lessons_says_so(repo):
    append("project", "Committed.")
    repo.commit()
    repo.git("sparse-checkout", "set", "src")
    for verb in (["append", "--section=open", "--text=New."], ["recall"]):
        assert "sparse-checkout add" in run(*verb, "project", code=2).stderr
    repo.git("sparse-checkout", "add", ".agents/learnings")
    assert recalled("project") == ["Committed."]


def test_a_folder_that_cannot_be_listed_is_unreadable_and_not_empty(repo, monkeypatch):
    append("project", "Kept.")

    def denied(call):  # permissions would not stop a root user
        def guarded(path, *arguments, **options):
            if str(path).endswith(("learnings/project", "learnings.md")):
                raise PermissionError(13, "Permission denied")
            return call(path, *arguments, **options)

        return guarded

    monkeypatch.setattr(os, "listdir", denied(os.listdir))
    monkeypatch.setattr("builtins.open", denied(open))
    assert "Permission denied" in run("recall", "project", code=2).stderr


def test_a_sparse_checkout_with_no_git_to_ask_still_takes_a_first_lesson(repo, monkeypatch):
    repo.commit()
    repo.git("sparse-checkout", "set", "src")
    monkeypatch.setenv("PATH", "")
    append("project", "New.")
    assert recalled("project") == ["New."]
