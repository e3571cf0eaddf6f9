"""Ask git, without a shell."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from pathlib import Path

from .errors import LoopError
from .paths import root_of
from .records import NamedTuple
from .text import quoted

SHORT = 9  # digits of a commit's id, as people are shown it
EXACTLY = ("--literal-pathspecs", "--no-replace-objects")  # a path or an id means only itself
# Git exports these to its hooks. They would point our calls at the wrong repository or index.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitError(LoopError):
    """Git gave no answer."""


class Step(NamedTuple):
    """A commit, compared with one of its parents."""

    commit: str
    parent: str  # "" for a first commit


class Difference(NamedTuple):
    step: Step
    status: str  # A, D, M, R or T
    mode: str  # this and the id are those after the step
    id: str
    path: str
    renamed_to: str


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def output(folder: Path, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """What git prints. An exit code that is not in `ok` is an error."""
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
    if done.returncode in ok:
        return done.stdout
    complaint = os.fsdecode(done.stderr).strip()
    if "safe.directory" in complaint:  # the setting's name is the same in every language
        root = quoted(str(root_of(folder) or folder))
        raise GitError(
            f"git refuses {root}, which another user owns; if you trust it, run "
            f"`git config --global --add safe.directory {root}`"
        )
    raise GitError(f"git failed in {folder}: {complaint}")


def ask(folder: Path, *arguments: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
    """Git's answer as text, without its final newline."""
    answer = output(folder, *arguments, stdin=os.fsencode(stdin), ok=ok)
    return os.fsdecode(answer).removesuffix("\n")


def fields(folder: Path, *arguments: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> list[str]:
    """The answer to a question asked with `-z`, in which names stand as they are."""
    return ask(folder, *arguments, stdin=stdin, ok=ok).split("\0")[:-1]


def status(root: Path, *pathspecs: str, untracked: str = "no") -> dict[Path, str]:
    """Each file that differs from the last commit, with the two letters of `git status`."""
    query = ("status", "--porcelain", "-z", "--no-renames", f"--untracked-files={untracked}")
    rows = fields(root, "--no-optional-locks", *query, "--", *pathspecs)
    return {root / row[3:]: row[:2] for row in rows}


def commit_of(root: Path, revision: str) -> str:
    """The full id of the commit that `revision` names, or "" if it names none."""
    if revision.startswith("-"):  # git would take it for an option
        return ""
    answer = ask(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", ok=(0, 1))
    return answer if answer.isalnum() else ""  # a range is answered with its ends


def is_shallow(root: Path) -> bool:
    return ask(root, "rev-parse", "--is-shallow-repository") == "true"


def worktrees(root: Path) -> list[Path]:
    """The folder of each worktree of the clone, the main one first."""
    listing = ask(root, "worktree", "list", "--porcelain")
    return [Path(folder) for folder in re.findall("(?m)^worktree (.*)", listing)]


def differences(root: Path, steps: Collection[Step], *options: str) -> Iterator[Difference]:
    """What each step changed, in one call. `options` are diff-tree's, and paths are literal."""
    query = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", *options)
    lines = "".join(f"{' '.join(step).strip()}\n" for step in steps)
    answer, order = iter(fields(root, *EXACTLY, *query, stdin=lines)), iter(steps)
    for field in answer:
        if not field.startswith(":"):  # the commit's id, which --always puts before each step
            step = next(order)
            continue
        _, mode, _, name, status = field.split()
        path = next(answer)
        new_name = next(answer) if status[0] == "R" else ""
        yield Difference(step, status[0], mode, name, path, new_name)


def line_dates(file: Path) -> dict[int, date]:
    """The day on which each committed line was last written, by its number."""
    options = ("-c", "-w", "--root", "--date=short", "--no-textconv", "--", file.resolve().name)
    try:
        blame = ask(file.resolve().parent, "blame", *options)
    except GitError:  # it was never committed, or there is no git to ask
        return {}
    rows = re.findall(r"(?m)^(?!0{7})\w+\t\([^\t\n]*\t(\d{4}-\d\d-\d\d) *\t(\d+)\)", blame)
    return {int(number): date.fromisoformat(day) for day, number in rows}


def ignored(root: Path, files: Iterable[Path], *, even_if_tracked: bool = True) -> set[Path]:
    """Those of `files` that an ignore rule matches, whether or not they exist."""
    query = ["check-ignore", "-z", "--stdin"]
    if even_if_tracked:
        query.append("--no-index")
    names = "".join(f"{file}\0" for file in files)
    return set(map(Path, fields(root, *query, stdin=names, ok=(0, 1))))
