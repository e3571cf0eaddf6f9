import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from learnings_loop.base import paths
from tests.support import Repo, make_skill

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=120,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bytecode(tmp_path_factory):
    return tmp_path_factory.mktemp("bytecode")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, bytecode):
    """Every test gets an empty home and its own working and temporary folders."""
    for name in list(os.environ):
        if name.startswith(
            ("CLAUDE", "CODEX", "ANTHROPIC", "GIT_", "XDG_", "LEARNINGS_", "PYTHONDONT")
        ):
            monkeypatch.delenv(name)
    for folder in ("home", "work", "tmp"):
        (tmp_path / folder).mkdir()
    (tmp_path / "home/.gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)  # it remembers the last TMPDIR
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv(
        "GIT_CEILING_DIRECTORIES", str(tmp_path.parent)
    )  # it may lie in a repository
    monkeypatch.setenv("LEARNINGS_DEBUG", "1")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(bytecode))
    paths.forget()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def skill(work):
    return make_skill(work / "skills/webhooks")


@pytest.fixture
def repo(work):
    return Repo(work)
