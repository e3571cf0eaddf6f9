"""Run the real commands, and build skills and repositories to run them on."""

import json
import random
import string
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryFile

from learnings_loop import cli
from learnings_loop.base import paths

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = ROOT / "scripts"
SAMPLES = ROOT / "tests/transcripts/samples"
ADDENDUM = "\n## Learnings Loop\n\nRead `learnings.consolidated.md` first.\n"


def ago(days):
    return str(date.today() - timedelta(days=days))


def token(prefix="ghp_", size=36, seed=0):
    """A fake key, drawn at run time so that none is committed."""
    return prefix + "".join(
        random.Random(seed).choices(string.ascii_letters + string.digits, k=size)
    )


def command(*arguments, script="learnings.py"):
    return [sys.executable, str(SCRIPTS / script), *map(str, arguments)]


def in_process(arguments, stdin):
    """What a process would give, at a tenth of its cost."""
    saved = sys.argv, sys.stdin, sys.stdout, sys.stderr
    with ExitStack() as stack:
        streams = [stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for _ in range(3)]
        streams[0].buffer.write(stdin.encode("utf-8", "surrogateescape"))
        streams[0].seek(0)
        sys.argv = command(*arguments)[1:]
        sys.stdin, sys.stdout, sys.stderr = streams
        try:
            code = cli.main()
        except SystemExit as stop:
            code = stop.code
        finally:
            sys.argv, sys.stdin, sys.stdout, sys.stderr = saved
        for stream in streams[1:]:
            stream.seek(0)
        out, err = (s.buffer.read().decode("utf-8", "surrogateescape") for s in streams[1:])
    return subprocess.CompletedProcess(arguments, code, out, err)


def run(*arguments, code=0, script=None, stdin="", **options):
    """Run a verb. Naming a script, or any option of `subprocess.run`, gives it its own process."""
    if script or options:
        done = subprocess.run(
            command(*arguments, script=script or "learnings.py"),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            **options,
        )
    else:
        done = in_process(arguments, stdin)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stdout + done.stderr
    return done


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    return path.read_bytes().decode()


def make_skill(folder, description="Does one job.", head="", body="Do it.\n", wired=True):
    frontmatter = f"---\nname: {folder.name}\ndescription: {description}\n{head}---\n"
    write(folder / "SKILL.md", frontmatter + "\n" + body + ADDENDUM * wired)
    return folder


def append(skill, text, *more, days=0, section="mistakes"):
    """Append through the command line, and return the entry's id."""
    arguments = ("--section", section, "--text", text, "--date", ago(days), *more)
    return report("append", skill, *arguments)["entry"]["id"]


def lessons(skill, *rows, section="Mistakes to Avoid", name="learnings.md"):
    """Write a file of (age in days, text) rows."""
    bullets = "".join(f"- [{ago(days)}] {text}\n" for days, text in rows)
    return write(skill / name, f"# Lessons\n\n## {section}\n\n{bullets}")


def unrelated(count, days=1):
    """Rows that share no word."""
    rng = random.Random(count)
    words = ["".join(rng.choices("bcdfghjklmpqtvwxz", k=7)) for _ in range(count * 3)]
    return [(days, " ".join(words[3 * i : 3 * i + 3]) + ".") for i in range(count)]


def proposals(skill, kind=None, code=0):
    found = report("consolidate", skill, code=code)["skills"][0]["proposals"]
    return [proposal for proposal in found if kind in (None, proposal["kind"])]


def approved(skill):
    """The lines of the consolidated file."""
    path = skill / "learnings.consolidated.md"
    return [line for line in read(path).splitlines() if line[:2] == "- "] if path.exists() else []


def recalled(skill, *query):
    return [entry["text"] for entry in report("recall", skill, *query)["entries"]]


def snapshot(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def eventually(check, seconds=30):
    """Wait for a detached process to have its effect."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q")

    def git(self, *arguments, code=0):
        paths.forget()
        done = subprocess.run(
            ["git", "-c", "core.editor=true", *map(str, arguments)],
            cwd=self.root,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
