"""Run a gate command on a commit's files, away from the user's work tree."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base import git
from ..base.errors import LoopError
from . import commits


def run(root: Path, commit: str, command: Sequence[str]) -> int:
    """The command's exit code. Its output goes to stderr."""
    scratch = tempfile.TemporaryDirectory(prefix="learnings-gate-")
    tree = Path(scratch.name, "tree")
    try:
        absent = _check_out(root, commit, tree, Path(scratch.name))
        exit_code = _execute(command, tree)
    finally:
        with suppress(OSError):  # what the gate left behind must not cost its result
            scratch.cleanup()
    if exit_code and absent:
        raise LoopError(
            f"the gate failed (exit {exit_code}) without the submodule {absent[0]}, whose pinned "
            "commit is not here; run `git submodule update --init --recursive` and close again. "
            "Nothing was recorded"
        )
    return exit_code


def _check_out(source: Path, commit: str, tree: Path, no_hooks: Path) -> list[Path]:
    """Copy a commit and its submodules from this disk. Return the submodules that it lacks."""
    # A clone, unlike `git worktree`, leaves no record in the repository if we are killed.
    git.ask(source, "clone", "--quiet", "--shared", "--no-checkout", "--", str(source), str(tree))
    checkout = ("checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)
    git.ask(tree, "-c", f"core.hooksPath={no_hooks}", *checkout)
    absent = []
    for name, pinned in commits.submodules(tree, commit).items():
        if (source / name / ".git").exists() and git.commit_of(source / name, pinned):
            absent += _check_out(source / name, pinned, tree / name, no_hooks)
        else:
            absent.append(source / name)
    return absent


def _execute(command: Sequence[str], tree: Path) -> int:
    """Run `command` in `tree`, and return its exit code."""
    try:
        return subprocess.run(
            command,
            cwd=tree,
            env=git.environment(),
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            check=False,
        ).returncode
    except OSError as error:
        raise LoopError(
            f"cannot start the gate '{command[0]}': {error.strerror}. It runs without a "
            "shell, among the files of the fix commit; nothing was recorded"
        ) from error
