"""What git knows about fix commits: the incidents that they name, and their files."""

from __future__ import annotations

import hashlib
import re
import subprocess
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base import git, lookup
from ..base.errors import LoopError
from ..base.paths import root_of

TRAILER = "Lesson-Ref"
# A squash moves the trailer out of the last block, and may indent it or make it a list item.
# As in git, its value goes on over lines that are indented further.
_TRAILER = re.compile(
    rf"^([ \t]*)(?:[-*][ \t]+)?{TRAILER}[ \t]*:(.*(?:\n\1[ \t]+(?![-*] |[\w-]+:\s)\S.*)*)",
    re.IGNORECASE | re.MULTILINE,
)
_FILE_MODES = ("100644", "100755")
_MOST_PATHSPECS = 100  # more might not fit on a command line


def root_for(log: Path) -> Path:
    root = root_of(log.parent)
    if root is None:
        raise LoopError(f"{log}: not in a git repository, and a fix is a commit; run `git init`")
    return root


def commit_of(root: Path, revision: str) -> str:
    commit = git.commit_of(root, revision)
    if not commit:
        raise LoopError(f"'{revision}' is not a commit in {root}; check the name")
    return commit


def fixes(root: Path, tip: str) -> dict[str, list[git.Step]]:
    """For each key, the commits reachable from `tip` that name it, newest first."""
    search = ("--date-order", "--regexp-ignore-case", f"--grep={TRAILER}")
    layout = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B")
    found: dict[str, list[git.Step]] = {}
    for record in git.fields(root, "log", *search, *layout, tip, "--"):
        ids, _, message = record.partition("\n")
        step = git.Step(*ids.split(" ")[:2])  # a merge's own change is that to its first parent
        for key in {lookup.normal(value) for _, value in _TRAILER.findall(message)}:
            found.setdefault(key, []).append(step)
    return found


def changed_files(root: Path, steps: Collection[git.Step]) -> dict[str, dict[str, str]]:
    """For each commit, the regular files that it adds or changes, with their object ids."""
    found: dict[str, dict[str, str]] = {step.commit: {} for step in steps}
    for change in git.differences(root, steps):
        if change.mode in _FILE_MODES:
            found[change.step.commit][change.path] = change.id
    return found


def files(root: Path, commit: str, paths: Collection[str]) -> dict[str, str]:
    """Those of `paths` that are regular files in a commit, with their object ids."""
    listing = _tree(root, commit, paths if len(paths) <= _MOST_PATHSPECS else ())
    regular = {path: blob for mode, blob, path in listing if mode in _FILE_MODES}
    return {path: regular[path] for path in paths if path in regular}


def submodules(root: Path, commit: str) -> dict[str, str]:
    """The path of each submodule, with the commit that it is pinned to."""
    return {path: pin for mode, pin, path in _tree(root, commit, ()) if mode == "160000"}


def _tree(root: Path, commit: str, only: Collection[str]) -> Iterator[tuple[str, str, str]]:
    for row in git.fields(root, *git.EXACTLY, "ls-tree", "-r", "-z", commit, "--", *only):
        about, _, path = row.partition("\t")
        mode, _, object_id = about.split()
        yield mode, object_id, path


@contextmanager
def digester(root: Path) -> Iterator[Callable[[str], str]]:
    """A function from a file's object id to its SHA-256. One git process streams them all."""
    command = ["git", "-C", str(root), *git.EXACTLY, "cat-file", "--batch=%(objectsize)"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=git.environment()) as process:

        def digest(blob: str) -> str:
            """Ask for one object. Git answers with its size, its bytes and a newline."""
            assert process.stdin and process.stdout
            process.stdin.write(f"{blob}\n".encode())
            process.stdin.flush()
            size = process.stdout.readline().strip()
            if not size.isdigit():
                raise git.GitError(f"git cannot read the object {blob} in {root}; run `git fsck`")
            result, left = hashlib.sha256(), int(size)
            while left and (chunk := process.stdout.read(min(left, 1 << 20))):
                result.update(chunk)
                left -= len(chunk)
            process.stdout.read(1)
            return result.hexdigest()

        yield digest
