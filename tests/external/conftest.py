import shutil

import pytest

from tests.support import ROOT, Repo


@pytest.fixture
def clone(tmp_path):
    """A repository of the project as it is on disk, without what git ignores."""
    target = tmp_path / "source/learnings-loop"
    ignored = shutil.ignore_patterns(
        ".git", ".venv", "__pycache__", ".*_cache", ".hypothesis", "build", "*.egg-info"
    )
    shutil.copytree(ROOT, target, ignore=ignored)
    Repo(target).commit()
    return target
