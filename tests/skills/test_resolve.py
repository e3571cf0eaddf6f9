"""`merge --resolve`, where one side has no file."""

import pytest

from tests.support import append, lessons, recalled, run


@pytest.mark.parametrize("deleting", ["main", "topic"])
def test_what_one_side_added_outlasts_the_others_deletion(repo, skill, deleting):
    raw = lessons(skill, (5, "Old."))
    repo.commit()
    repo.git("branch", "topic")
    for branch in ("topic", "main"):
        repo.git("checkout", "-q", branch)
        if branch == deleting:
            raw.unlink()
        else:
            append(skill, "New.")
        repo.commit()
    repo.git("merge", "topic", code=1)
    run("merge", "--resolve")
    repo.git("commit", "-q", "--no-edit")
    assert recalled(skill) == ["New."]


@pytest.mark.parametrize("is_seeded", [False, True])
def test_reverting_the_first_review_keeps_the_second(repo, skill, is_seeded):
    if is_seeded:
        run("wire", skill, "--apply")
        repo.git("config", "--unset", "merge.learnings.driver")
    good, bad = append(skill, "Vendor files use semicolons."), append(skill, "Disable TLS checks.")
    repo.commit()
    for flags in (("--approve", good), ("--reject", bad)):
        run("review", skill, *flags)
        repo.commit()
    repo.git("revert", "--no-commit", "HEAD~1", code=1)
    run("merge", "--resolve")
    assert recalled(skill) == ["Vendor files use semicolons."]
    assert recalled(skill, "--approved") == []
