"""Each documented way to install, with the real installers."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests.extraction.test_draft import GATES, STEPS
from tests.support import ROOT, eventually, make_skill, read, report, write
from tests.transcripts.builder import transcript, user

pytestmark = pytest.mark.external


def call(*command, code=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def module(name, *arguments, **options):
    return call(sys.executable, "-m", name, *arguments, **options)


@pytest.mark.parametrize("how", ["wheel", "pip git", "pipx path", "uv git"])
def test_the_installed_command_runs_the_loop(how, clone, home, work):
    url = f"git+{clone.as_uri()}"
    if how == "wheel":
        module("build", "--outdir", home / "dist", clone)  # by way of the sdist
        [source] = (home / "dist").glob("*.whl")
        with zipfile.ZipFile(source) as wheel:
            packed = {name.partition("/")[2] for name in wheel.namelist()}
        wanted = call("git", "ls-files", "scripts", "assets", cwd=clone).split()
        assert set(wanted) <= packed
    if how in ("wheel", "pip git"):
        module("venv", home / ".local")
        call(home / ".local/bin/pip", "install", source if how == "wheel" else url)
    elif how == "pipx path":
        module("pipx", "install", clone)
    else:
        module("uv", "tool", "install", "--python", sys.executable, url)
    learnings = home / ".local/bin/learnings"
    skill = make_skill(work / "pdf", wired=False)
    call(learnings, "wire", work, "--apply")
    assert "\nlearnings append . " in read(skill / "SKILL.md")
    call(learnings, "append", skill, "--section", "domain", "--text", "Embed fonts.")
    assert "raw=1/150" in call(learnings, "audit", work)
    call(learnings, "hook")
    [group] = json.loads(read(home / ".claude/settings.json"))["hooks"]["SessionEnd"]
    event = json.dumps({"transcript_path": str(transcript(work / "t.jsonl", user("Hi")))})
    call("sh", "-c", group["hooks"][0]["command"], input=event)
    eventually(lambda: report("hook", "--status")["last_success"])


def test_the_pre_commit_hook_passes_and_fails_with_the_audit(clone, repo, skill):
    revision = call("git", "rev-parse", "HEAD", cwd=clone).strip()
    config = {
        "repos": [
            {
                "repo": str(clone),
                "rev": revision,
                "hooks": [{"id": "learnings-audit", "args": ["skills"]}],
            }
        ]
    }
    write(repo.root / ".pre-commit-config.yaml", json.dumps(config))
    repo.commit()
    assert "Passed" in module("pre_commit", "run", "--all-files")
    write(skill / "learnings.md", "- Undated.\n")
    repo.git("add", "-A")
    assert "learnings.md:1: an entry with no date" in module("pre_commit", "run", code=1)


def test_the_toolkit_is_a_valid_skill(clone):
    call("agentskills", "validate", clone)
    assert len(read(ROOT / "SKILL.md").splitlines()) < 150


@pytest.mark.parametrize("layout", ["standard", "full"])
@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("CSV: import/export", 'Say "hi": it\'s # not --- a comment ------'),
        ("Café déjà vu", "[a, b] & *c {d} \\ 日本語 🎉 \u2028"),
        ("배포 점검", "true"),
        ("404 " + "long-name " * 12, "x " * 512),
    ],
    ids=["punctuation", "accents", "korean", "long"],
)
def test_drafts_pass_the_standards_validator(work, name, description, layout):
    given = json.dumps(
        {"name": name, "description": description, "seen": 2, "triggers": ["a: b", "#c"]}
    )
    made = report("draft", "-", *GATES, *STEPS, "--layout", layout, "--apply", stdin=given)
    folder = (work / made["path"]).parent
    call("agentskills", "validate", folder)
    assert json.loads(call("agentskills", "read-properties", folder))["description"] == " ".join(
        description.split()
    )
