"""The toolkit on Windows Python, under Wine. `.ci/windows` installs both and runs these."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import (
    SCRIPTS,
    ago,
    eventually,
    lessons,
    make_skill,
    read,
    snapshot,
    unrelated,
    write,
)
from tests.transcripts.builder import transcript, user

pytestmark = pytest.mark.external
TEXT = "部署前先备份 → café."
# Wine takes TEMP from its registry, whatever the caller's is.
OWN_TEMP = """
from os import environ
environ.update(TEMP=environ["OWN_TEMP"], TMP=environ["OWN_TEMP"])
"""
HOLD = """
import os, sys
from pathlib import Path
sys.path.insert(0, sys.argv[1])
from learnings_loop.base.errors import Refusal
from learnings_loop.base.locks import locked
try:
    with locked(Path(sys.argv[2]), wait=float(sys.argv[3])):
        print("held", flush=True)
        if sys.stdin.readline():
            os._exit(9)
except Refusal as refusal:
    assert "busy" in str(refusal)
    print("busy")
"""


def on_windows(argument):
    return "Z:" + str(argument).replace("/", "\\") if isinstance(argument, Path) else argument


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    """The environment of a Windows 10 of our own, with no HOME of this machine in it."""
    top = tmp_path_factory.mktemp("wine")
    environment = {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(top / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "PYTHONPYCACHEPREFIX": on_windows(top / "bytecode"),
        "PYTHONPATH": on_windows(write(top / "site/sitecustomize.py", OWN_TEMP).parent),
        "LEARNINGS_DEBUG": "1",
    }
    quiet = {"env": {**environment, "HOME": str(top)}, "stdout": subprocess.DEVNULL}
    (top / "prefix").mkdir()
    subprocess.run(["wineserver", "--persistent=120"], stderr=subprocess.DEVNULL, **quiet)
    subprocess.run(
        ["wine", "winecfg", "-v", "win10"], check=True, stderr=subprocess.DEVNULL, **quiet
    )
    yield environment
    subprocess.run(["wineserver", "--kill"], **quiet)  # only the one of this prefix
    subprocess.run(["wineserver", "--wait"], **quiet)
    shutil.rmtree(top)


class Windows:
    def __init__(self, environment, home):
        self.environment, self.home = {**environment, "HOME": str(home)}, home
        self.python = Path(os.environ["WINDOWS_PYTHON"])

    def start(self, *command, temp="temp"):
        """Under Wine 8, Python starts only if each of its streams is a pipe."""
        (folder := self.home / temp).mkdir(exist_ok=True)
        own = {"OWN_TEMP": on_windows(folder)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        arguments = ["wine", *map(on_windows, command)]
        return subprocess.Popen(arguments, env={**self.environment, **own}, **pipes)

    def call(self, *command, code=0, stdin="", temp="temp"):
        process = self.start(*command, temp=temp)
        said, errors = process.communicate(stdin.encode(), timeout=120)
        assert process.returncode == code, (said + errors).decode()
        return said.decode()

    def run(self, *arguments, **options):
        return self.call(self.python, SCRIPTS / "learnings.py", *arguments, **options)

    def report(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def append(self, skill, text, *more, **options):
        arguments = ("append", skill, "--section", "domain", "--text", text, *more)
        return self.report(*arguments, **options)["entry"]["id"]

    def recalled(self, skill):
        return [entry["text"] for entry in self.report("recall", skill)["entries"]]


@pytest.fixture
def windows(wine, home):
    return Windows(wine, home)


def test_the_loop(windows, work):
    skill = make_skill(work / "my skills/pdf", wired=False)
    original = write(
        skill / "SKILL.md", read(skill / "SKILL.md").replace("\n", "\r\n")
    ).read_bytes()
    windows.run("wire", skill.parent, "--apply")
    assert "\r\nlearnings recall SKILL_DIR\r\n" in read(skill / "SKILL.md")
    write(skill / "learnings.md", f"\ufeff## Domain Knowledge\r\n\r\n* {ago(200)}: Old.\r\n")
    kept, rejected = windows.append(skill, TEXT), windows.append(skill, "-", stdin="Piped é.")
    assert TEXT in windows.run("recall", skill)
    windows.run("mark", skill, "--helped", kept)
    plan = windows.run("review", skill.parent, "--plan").splitlines()
    chosen = [line.replace("skip", "approve", 1) for line in plan if kept in line]
    windows.run("review", skill.parent, "--from", "-", stdin="\r\n".join(chosen))
    windows.run("review", skill, "--reject", rejected)
    windows.run("audit", work, code=1)
    windows.run("tidy", skill, "--apply")
    windows.run("archive", skill, "--apply")
    assert "Piped é." in read(skill / "learnings.archive.md")
    [row] = windows.report("audit", work)["skills"]
    assert (row["status"], row["consolidated"], row["helped"]) == ("ok", 1, 1)
    assert windows.recalled(skill)[0] == TEXT
    assert "\n" not in read(skill / "learnings.md").replace("\r\n", "")
    windows.run("wire", skill, "--remove", "--apply")
    assert (skill / "SKILL.md").read_bytes() == original
    assert not [name for name in snapshot(work) if "staging" in name]


def test_an_installed_skill_and_a_local_note(windows, repo, work):
    skill = make_skill(work / ".agents/skills/pdf")
    write(work / "skills-lock.json", '{"version": 1, "skills": {"pdf": {}}}')
    lessons(skill, (1, "Inside."))
    windows.append(skill, "Private.", "--local")
    assert sorted(os.listdir(skill)) == ["SKILL.md", "learnings.md"]
    windows.run("tidy", skill, "--apply")
    assert os.listdir(skill) == ["SKILL.md"]
    assert sorted(windows.recalled("pdf")) == ["Inside.", "Private."]
    assert "local" not in repo.git("status", "--porcelain", "--untracked-files=all")


def test_parallel_appends_all_survive_though_each_has_its_own_temporary_folder(windows, skill):
    texts = [text for _, text in unrelated(16)]
    with ThreadPoolExecutor(len(texts)) as pool:
        list(pool.map(lambda text: windows.append(skill, text, temp=text[:7]), texts))
    assert sorted(windows.recalled(skill)) == sorted(texts)
    assert sorted(snapshot(skill)) == ["SKILL.md", "learnings.md"]


def test_one_lock_whatever_the_temporary_folder_or_spelling_and_a_death_frees_it(windows, skill):
    ask = (windows.python, "-c", "import tempfile; print(tempfile.gettempdir())")
    assert windows.call(*ask, temp="one") != windows.call(*ask, temp="other")
    hold, file = (windows.python, "-c", HOLD, SCRIPTS), on_windows(skill / "learnings.md")
    with windows.start(*hold, file, "0", temp="one") as holder:
        assert holder.stdout.readline().strip() == b"held"
        assert windows.call(*hold, file.upper(), "0.1", temp="other").strip() == "busy"
        holder.communicate(b"die\n")
    assert windows.call(*hold, file, "5", temp="other").strip() == "held"


def test_import(windows, work, skill):
    notes = write(work / "notes.md", f"# Notes\r\n\r\n1. {ago(3)}: {TEXT}\r\n")
    windows.run("import", notes, "--into", skill, "--section", "domain", "--apply")
    assert windows.recalled(skill) == [TEXT]


def test_the_hook_delivers_files_and_captures(windows, wine, work):
    users = Path(wine["WINEPREFIX"]).glob("drive_c/users/*")
    [home] = (folder for folder in users if folder.name != "Public")
    skill = make_skill(work / ".claude/skills/pdf", wired=False)
    lessons(skill, (3, TEXT), name="learnings.consolidated.md")
    raw = lessons(skill, (1, "Unreviewed."))
    lessons(home / ".agents/learnings/personal", (3, "Be brief."), name="learnings.consolidated.md")
    windows.run("hook", "--codex", "--allow")
    hooks = json.loads(read(home / ".claude/settings.json"))["hooks"]

    def fire(name, **event):
        [hook] = hooks[name][0]["hooks"]
        event.update(hook_event_name=name, session_id="run-1", cwd=on_windows(work))
        return windows.call(hook["command"], *hook["args"], stdin=json.dumps(event))

    assert "Be brief." in fire("SessionStart")
    said = fire("PostToolUse", tool_name="Skill", tool_input={"skill": "pdf"})
    added = json.loads(said)["hookSpecificOutput"]["additionalContext"]
    assert TEXT in added
    assert "Unreviewed." not in added
    [codex] = json.loads(read(home / ".codex/hooks.json"))["hooks"]["UserPromptSubmit"][0]["hooks"]
    shutil.copytree(skill, work / ".agents/skills/pdf")
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Use $pdf", "cwd": on_windows(work)}
    batch = write(work / "codex.bat", f"@{codex['command']}\r\n")  # Codex has no `args`
    said = windows.call("cmd", "/c", batch, stdin=json.dumps({**event, "session_id": "run-2"}))
    assert TEXT in json.loads(said)["hookSpecificOutput"]["additionalContext"]
    raw.chmod(0o444)
    assert windows.report("append", skill, "--section", "domain", "--text", "Held é.")["held"]
    raw.chmod(0o644)
    fire("Stop")
    assert "Held é." in read(raw)
    fire("SessionEnd", transcript_path=on_windows(transcript(work / "run.jsonl", user("Hi"))))
    eventually(lambda: windows.report("hook", "--status")["last_success"])
    windows.run("hook", "--uninstall")
    assert "learnings" not in read(home / ".claude/settings.json")
