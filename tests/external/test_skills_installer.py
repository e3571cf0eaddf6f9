"""Lessons against the real `skills` installer, from CLIENT_BIN. Its sources are local."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import Repo, append, lessons, make_skill, recalled, report, run

pytestmark = pytest.mark.external
REMOTE = "https://example.invalid/acme/skills.git"


def skills(*arguments):
    program = Path(os.environ["CLIENT_BIN"], "skills")
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR")}
    done = subprocess.run(
        [program, *map(str, arguments)],
        env={**kept, "DO_NOT_TRACK": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def source(tmp_path):
    """A repository with one skill, which ships a lesson. Git fetches REMOTE from it."""
    lessons(make_skill(tmp_path / "source/skills/pdf"), (9, "Shipped."))
    library = Repo(tmp_path / "source")
    library.commit()
    library.git("config", "--global", f"url.{library.root.as_uri()}.insteadOf", REMOTE)
    return library


@pytest.mark.parametrize(
    ("scope", "kind", "agents"),
    [
        ("project", "folder", "claude-code codex"),
        ("project", "folder", "claude-code"),
        ("project", "git", "claude-code codex --copy"),
        ("home", "folder", "claude-code codex"),
        ("home", "git", "claude-code"),
    ],
)
def test_lessons_outlive_adding_the_skill_again(repo, home, source, scope, kind, agents):
    origin = REMOTE if kind == "git" else source.root
    add = ["add", origin, "--yes", *["--global"] * (scope == "home"), "--agent", *agents.split()]
    skills(*add)
    folder = (home if scope == "home" else repo.root) / ".claude/skills/pdf"
    approved = append(folder, "Approved.")
    run("review", folder, "--approve", approved)
    run("mark", folder, "--helped", approved)
    append(folder, "A note.", "--local")
    lessons(make_skill(source.root / "skills/pdf", body="Second.\n"), (9, "Shipped."), (1, "New."))
    source.commit()
    skills(*add)
    assert "Second." in (folder / "SKILL.md").read_text()
    expected = ["A note.", "Approved.", "New.", "Shipped."]
    assert sorted(recalled(folder)) == expected
    run("tidy", folder, "--apply")
    assert os.listdir(folder) == ["SKILL.md"]
    assert sorted(recalled(folder)) == expected
    first = report("recall", folder)["entries"][0]
    assert (first["state"], first["helped"]) == ("approved", 1)


def test_lessons_outlive_an_update(repo, source):
    skills("add", REMOTE, "--yes", "--agent", "claude-code", "codex")
    append("pdf", "Ours.")
    make_skill(source.root / "skills/pdf", body="Second.\n")
    source.commit()
    skills("update", "--yes", "--project")
    assert "Second." in (repo.root / ".agents/skills/pdf/SKILL.md").read_text()
    assert sorted(recalled("pdf")) == ["Ours.", "Shipped."]


def test_a_teammate_gets_the_lessons_after_restoring_from_the_lock(repo, source, tmp_path):
    skills("add", REMOTE, "--yes", "--agent", "claude-code", "codex")
    (repo.root / ".gitignore").write_text(".agents/skills\n.claude/skills\n")
    append("pdf", "Ours.")
    repo.commit()
    repo.git("clone", "-q", ".", tmp_path / "clone")
    os.chdir(tmp_path / "clone")
    skills("experimental_install")
    assert sorted(recalled("pdf")) == ["Ours.", "Shipped."]
    assert [one["name"] for one in report("consolidate", ".")["skills"]] == ["pdf"]
