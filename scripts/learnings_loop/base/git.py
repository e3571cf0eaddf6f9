"""Ask git, without a shell."""

from __future__ import annotations

import os
from pathlib import Path

from .errors import LoopError

# Git exports these to its hooks. They would point our calls at the wrong repository or index.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitError(LoopError):
    """Git is missing, or it failed."""


def root_of(path: Path) -> Path | None:
    """The top of the work tree that really holds `path`."""
    folder = os.path.realpath(path)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return Path(folder)


def project_root() -> Path:
    """The current repository, or the working folder outside one."""
    return root_of(Path.cwd()) or Path.cwd()


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def output(folder: Path, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    import subprocess  # costs as much as starting Python, and most runs never get here

    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=environment(),
            check=False,
        )
    except FileNotFoundError as error:
        raise GitError("git is not on the PATH; install it") from error
    if done.returncode not in ok:
        raise GitError(f"git failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def ask(folder: Path, *arguments: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
    """Git's answer as text, without its final newline."""
    answer = output(folder, *arguments, stdin=os.fsencode(stdin), ok=ok)
    return os.fsdecode(answer).removesuffix("\n")


def ignored(root: Path, files: list[Path]) -> set[Path]:
    """Those of `files` that an ignore rule matches, whether or not they exist or are tracked."""
    names = "".join(f"{file}\0" for file in files)
    answer = ask(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=names, ok=(0, 1))
    return {Path(name) for name in answer.split("\0") if name}
