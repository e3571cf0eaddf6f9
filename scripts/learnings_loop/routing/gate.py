"""Run a gate command on a commit's files, away from the user's work tree."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base import git
from ..base.errors import LoopError, Refusal
from ..base.locks import locked

_PREFIX = "learnings-gate-"


def run(root: Path, commit: str, command: Sequence[str]) -> int:
    """The command's exit code. Its output goes to stderr."""
    _sweep()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as scratch:
        tree = Path(scratch, "tree")
        with locked(tree):
            # A clone, unlike `git worktree`, leaves no record in the repository if we are killed.
            git.ask(
                root, "clone", "--quiet", "--shared", "--no-checkout", "--", str(root), str(tree)
            )
            git.ask(
                tree, "-c", f"core.hooksPath={scratch}", "checkout", "--quiet", "--detach", commit
            )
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


def _sweep() -> None:
    """Delete the trees of runs that were killed: nobody holds their lock."""
    for tree in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/tree"):
        with suppress(Refusal), locked(tree, wait=0):
            shutil.rmtree(tree.parent, ignore_errors=True)
