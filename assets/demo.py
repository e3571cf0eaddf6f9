#!/usr/bin/env python3
"""Run the loop in a new repository with no skills. It lies in a temporary folder, and is deleted.

usage: python3 assets/demo.py
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLKIT = Path(__file__).resolve().parents[1] / "scripts" / "learnings.py"
LESSON = "Run the tests with TZ=UTC, or the billing ones fail."
REWORDED = "Run the tests with `make test`, which sets TZ=UTC for billing."
WITH_A_SECRET = "The sandbox needs api_key=example-value on each call."


def learnings(*arguments: str, last_line_only: bool = False) -> str:
    """Run one command, print it and what it said, and return its output."""
    command = [sys.executable, str(TOOLKIT), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    said = re.sub(r"python3? .*?learnings\.py'?", "learnings", done.stderr + done.stdout)
    said = said.replace(f"{Path.cwd()}{os.sep}", "")
    if last_line_only:
        said = said.splitlines(keepends=True)[-1]
    print(f"$ learnings {shlex.join(arguments)}\n{said}")
    return done.stdout


def show_the_loop() -> None:
    print("# From nothing to a lesson that every run gets, in four commands.\n")
    learnings("wire", "project", "--apply", last_line_only=True)
    saved = learnings("append", "project", "--section", "mistakes", "--text", LESSON)
    lesson = saved.split()[1]
    learnings("review", "project", "--approve", lesson)
    learnings("recall", "project")

    print("# Agents say what helped, and add lessons. A secret is never saved.\n")
    learnings("mark", "project", "--helped", lesson)
    learnings("append", "project", "--section", "domain", "--text", WITH_A_SECRET)

    print("# A lesson that proves wrong comes back to a person. Reworded, it keeps its id.\n")
    learnings("mark", "project", "--wrong", lesson)
    learnings("consolidate", "project")
    learnings("review", "project", "--approve", lesson, "--text", REWORDED)
    learnings("recall", "project")
    learnings("audit", "project")


def main() -> None:
    if not shutil.which("git"):
        sys.exit("The demo needs git on the PATH, since a project is a git repository.")
    for name in list(os.environ):  # the user's lessons and git settings are not read or changed
        if name.startswith(("GIT_", "XDG_", "CLAUDE", "CODEX", "LEARNINGS_OFF")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        subprocess.run(["git", "init", "-q", "shop"], cwd=home, check=True)
        os.chdir(Path(home, "shop"))
        try:
            show_the_loop()
        finally:
            os.chdir(TOOLKIT.parent)  # Windows cannot delete the working folder


if __name__ == "__main__":
    main()
