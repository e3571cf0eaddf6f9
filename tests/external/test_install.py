"""Each documented way to install, with the real installers."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from learnings_loop import __version__
from tests.extraction.test_draft import GATES, STEPS
from tests.stored.record import unpack
from tests.support import ROOT, Repo, ago, append, eventually, make_skill, read, report, write
from tests.test_manual import blocks
from tests.test_stored_formats import LESSONS, served
from tests.transcripts.builder import transcript, user

pytestmark = pytest.mark.external


def call(*command, code=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def module(name, *arguments, **options):
    return call(sys.executable, "-m", name, *arguments, **options)


def run_the_loop(learnings, work, home):
    """Wire, append, recall, mark, review and deliver, with nothing from the checkout."""

    def ask(*arguments):
        return json.loads(call(*learnings, *arguments, "--json"))

    skill = make_skill(home / ".claude/skills/pdf", wired=False)
    call(*learnings, "wire", skill, "--apply")
    assert " recall SKILL_DIR" in read(skill / "SKILL.md")
    entry = ask("append", "pdf", "--section", "domain", "--text", "Embed fonts.")["entry"]["id"]
    for days in (1, 0):
        assert entry in call(*learnings, "recall", skill)
        call(*learnings, "mark", skill, "--helped", entry, "--date", ago(days))
    [proposal] = ask("consolidate", skill)["skills"][0]["proposals"]
    call(*learnings, "review", skill, "--approve", proposal["id"])
    call(*learnings, "audit", skill, "--html", work / "page.html")
    call(*learnings, "hook")
    assert "Embed fonts." in delivered(home, work, "pdf")
    fire(home, "SessionEnd", transcript_path=str(transcript(work / "t.jsonl", user("Hi"))))
    eventually(lambda: ask("hook", "--status")["last_success"])


def follow_the_readme(programs, repository):
    """Type the README's first `learnings` commands. `ID` stands for the id that was saved."""
    examples = (block.replace("\\\n", "") for block in blocks(ROOT / "README.md", "sh"))
    lines = next(filter(None, (re.findall(r"(?m)^learnings .*", block) for block in examples)))
    assert lines[0].startswith("learnings wire project")
    path = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    saved = said = ""
    for line in lines:
        typed = re.sub(r"\bID\b", saved, line)
        said = call("sh", "-c", typed, cwd=repository, env=path, stdin=subprocess.DEVNULL)
        saved = saved or "".join(re.findall(r"saved ([0-9a-f]{7}) ", said))
    [words] = (shlex.split(line, comments=True) for line in lines if " append " in line)
    assert words[words.index("--text") + 1] in said


def fire(home, name, **event):
    [group] = json.loads(read(home / ".claude/settings.json"))["hooks"][name]
    [hook] = group["hooks"]
    event = json.dumps({"hook_event_name": name, "session_id": "s", **event})
    return call(hook["command"], *hook["args"], input=event)


def delivered(home, work, name):
    return fire(home, "PostToolUse", tool_name="Skill", tool_input={"skill": name}, cwd=str(work))


@pytest.mark.parametrize("how", ["wheel", "pip git", "pipx path", "uv git"])
def test_the_installed_command_runs_the_loop(how, clone, home, work):
    url = f"git+{clone.as_uri()}"
    if how == "wheel":
        module("build", "--outdir", home / "dist", clone)  # by way of the sdist
        [source] = (home / "dist").glob("*.whl")
        with zipfile.ZipFile(source) as wheel:
            packed = {name.removeprefix("learnings_loop/") for name in wheel.namelist()}
        wanted = call("git", "ls-files", "scripts/learnings_loop", "assets", cwd=clone).split()
        assert {name.removeprefix("scripts/learnings_loop/") for name in wanted} <= packed
    if how in ("wheel", "pip git"):
        module("venv", home / ".local")
        call(home / ".local/bin/pip", "install", source if how == "wheel" else url)
    elif how == "pipx path":
        module("pipx", "install", clone)
    else:
        module("uv", "tool", "install", "--python", sys.executable, url)
    shutil.rmtree(clone)
    follow_the_readme(home / ".local/bin", Repo(work / "no-skills").root)
    run_the_loop([home / ".local/bin/learnings"], work, home)


def test_the_skill_runs_the_loop(clone, home, work):
    toolkit = home / ".claude/skills/learnings-loop"
    call("git", "clone", "-q", clone, toolkit)
    shutil.rmtree(clone)
    run_the_loop([sys.executable, toolkit / "scripts/learnings.py"], work, home)


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_the_plugin_runs_the_loop(client, clone, home, work):
    program = shutil.which(client, path=os.environ["CLIENT_BIN"])
    (home / f".{client}").mkdir()
    bare = {"PATH": os.environ["PATH"], "HOME": str(home)}
    bare["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    install = "install" if client == "claude" else "add"
    for words in (["marketplace", "add", clone], [install, "learnings-loop@learnings-loop"]):
        call(program, "plugin", *words, env=bare, stdin=subprocess.DEVNULL)
    [script] = home.glob(f".{client}/plugins/cache/*/*/*/scripts/learnings.py")
    shutil.rmtree(clone)
    run_the_loop([sys.executable, script], work, home)


def test_a_library_and_its_hook_upgrade_by_the_changelog_alone(clone, repo, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{home / '.local/bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TOOLKIT", str(clone))
    call("pipx", "install", unpack(home / "old").parents[1])
    assert call("learnings", "--version") == "0.1.0\n"
    skill = repo.root / "skills/webhooks"
    for name, text in LESSONS["files"].items():
        write(skill / name, text)
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to("../skills")
    call("learnings", "wire", "skills", "--apply")
    call("learnings", "hook", "--codex", "--reflect")
    repo.commit()

    call("sh", "-ec", blocks(ROOT / "references/changelog.md", "sh")[0])

    assert call("learnings", "--version") == f"{__version__}\n"
    assert "recall SKILL_DIR" in read(skill / "SKILL.md")
    before = sorted(row[1:] for row in LESSONS["recalled"])  # a lesson now shows its first id
    assert sorted(row[1:] for row in served(skill)) == before
    assert "Retry twice, then give up." in delivered(home, repo.root, "webhooks")
    assert "reflect: on; recall: on" in call("learnings", "hook", "--status")
    repo.commit()
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        call("learnings", "append", skill, "--section", "open", "--text", f"Why {branch}?")
        repo.commit()
    repo.git("merge", "side")


def test_the_pre_commit_hook_audits_every_commit_even_one_that_only_deletes(clone, repo, skill):
    revision = call("git", "rev-parse", "HEAD", cwd=clone).strip()
    config = blocks(ROOT / "references/recipes.md", "yaml")[0]
    config = config.replace("URL", str(clone)).replace("COMMIT", revision)
    write(repo.root / ".pre-commit-config.yaml", config)
    append(skill, "Sign the body.")
    repo.commit()
    assert "Passed" in module("pre_commit", "run", "--all-files")
    write(repo.root / ".agents/learnings/project/learnings.md", "- Undated.\n")
    repo.git("add", "-A")
    assert "learnings.md:1: an entry with no date" in module("pre_commit", "run", code=1)
    repo.commit()
    repo.git("rm", skill / "learnings.md")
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
