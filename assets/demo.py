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
from functools import partial
from pathlib import Path

TOOLKIT = Path(__file__).resolve().parents[1] / "scripts" / "learnings.py"
LESSON = "Run the tests with TZ=UTC, or the billing ones fail."
REWORDED = "Run the tests with `make test`, which sets TZ=UTC for billing."
WITH_A_SECRET = "The sandbox needs api_key=example-value on each call."


def environment(repository: Path) -> dict[str, str]:
    """The user's own lessons and git settings are neither read nor changed."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "XDG_", "CLAUDE", "CODEX", "LEARNINGS_OFF"))
    }
    return {**inherited, "HOME": str(repository.parent / "home")}


def learnings(repository: Path, *arguments: str, last_line_only: bool = False) -> str:
    """Run one command, print it and what it said, and return its output."""
    done = subprocess.run(
        [sys.executable, str(TOOLKIT), *arguments],
        cwd=repository,
        env=environment(repository),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    said = re.sub(r"python3? .*?learnings\.py'?", "learnings", done.stderr + done.stdout)
    said = said.replace(f"{repository}{os.sep}", "")
    if last_line_only:
        said = said.splitlines(keepends=True)[-1]
    print(f"$ learnings {shlex.join(arguments)}\n{said}")
    return done.stdout


def show_the_loop(repository: Path) -> None:
    run = partial(learnings, repository)

    print("# From nothing to a lesson that every run gets, in four commands.\n")
    run("wire", "project", "--apply", last_line_only=True)
    saved = run("append", "project", "--section", "mistakes", "--text", LESSON)
    lesson = saved.split()[1]
    run("review", "project", "--approve", lesson)
    run("recall", "project")

    print("# Agents say what helped, and add lessons. A secret is never saved.\n")
    run("mark", "project", "--helped", lesson)
    run("append", "project", "--section", "domain", "--text", WITH_A_SECRET)

    print("# A lesson that proves wrong comes back to a person. Reworded, it keeps its id.\n")
    run("mark", "project", "--wrong", lesson)
    run("consolidate", "project")
    run("review", "project", "--approve", lesson, "--text", REWORDED)
    run("recall", "project")
    run("audit", "project")


def main() -> None:
    if not shutil.which("git"):
        sys.exit("The demo needs git on the PATH, since a project is a git repository.")
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder).resolve() / "shop"
        for path in (repository, repository.parent / "home"):
            path.mkdir()
        subprocess.run(
            ["git", "init", "-q"], cwd=repository, env=environment(repository), check=True
        )
        show_the_loop(repository)


if __name__ == "__main__":
    main()
