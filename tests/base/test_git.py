import shlex

import pytest

from learnings_loop.base import git
from tests.support import Repo


def test_a_refused_folder_comes_with_the_command_that_mends_it(work, monkeypatch):
    repo = Repo(work / "it's mine")
    (repo.root / "below").mkdir()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(git.GitError, match="git refuses") as refusal:
        git.ask(repo.root / "below", "status")
    repo.git(*shlex.split(str(refusal.value).split("`")[1])[1:])
    assert git.ask(repo.root, "status", "--porcelain") == ""


def test_a_missing_git_differs_from_a_failed_question(repo, monkeypatch):
    with pytest.raises(git.GitError, match="git failed"):
        git.ask(repo.root, "log", "nope")
    monkeypatch.setenv("PATH", str(repo.root))
    with pytest.raises(git.GitError, match="install it"):
        git.ask(repo.root, "status")
