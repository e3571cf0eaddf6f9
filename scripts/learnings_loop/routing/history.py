"""What git knows about fix commits: their trailers and their files."""

from __future__ import annotations

import hashlib
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base import git
from ..base.errors import LoopError
from .log import normal_key

TRAILER = "Lesson-Ref"
_REGULAR = ("100644", "100755")


def root_for(log: Path) -> Path:
    root = git.root_of(log.parent)
    if root is None:
        raise LoopError(f"{log}: not in a git repository, and a fix is a commit; run `git init`")
    return root


def commit_of(root: Path, revision: str) -> str:
    query = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    commit = git.ask(root, *query, ok=(0, 1))
    if not commit:
        raise LoopError(f"'{revision}' is not a commit in {root}; check the name")
    return commit


def carriers(root: Path, commit: str) -> dict[str, list[str]]:
    """For each lesson key, the commits reachable from `commit` that cite it, newest first."""
    layout = f"--format=%H%n%(trailers:key={TRAILER},valueonly,unfold)"
    answer = git.ask(
        root, "log", "-z", "--no-show-signature", "-i", f"--grep={TRAILER}", layout, commit, "--"
    )
    found: dict[str, list[str]] = {}
    for record in answer.split("\0"):
        carrier, *keys = record.split("\n")
        for key in filter(None, keys):
            found.setdefault(normal_key(key), []).append(carrier)
    return found


def changed_files(root: Path, commit: str) -> list[str]:
    """The regular files that a commit adds or changes; for a merge, against its first parent."""
    parents = git.ask(root, "rev-list", "--parents", "-1", commit, "--").split()[1:2]
    query = ("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--no-renames", *parents, commit)
    fields = git.ask(root, *query).split("\0")
    pairs = zip(fields[0::2], fields[1::2])
    return sorted(name for status, name in pairs if status.split()[1] in _REGULAR)


class Objects:
    """Committed files, read through one `git cat-file` process."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._requests, self._answers = process.stdin, process.stdout
        self._trees: dict[str, dict[str, tuple[str, str]]] = {}

    def exists(self, commit: str) -> bool:
        return bool(b"".join(self._read(f"{commit}^{{commit}}")))

    def digest(self, commit: str, path: str) -> str | None:
        """The SHA-256 of a regular file in a commit, or None if there is none at `path`."""
        mode, name = "40000", f"{commit}^{{tree}}"
        for part in path.split("/"):
            mode, name = self._tree(name).get(part, ("", "")) if mode == "40000" else ("", "")
        if mode not in _REGULAR:
            return None
        digest = hashlib.sha256()
        for chunk in self._read(name):
            digest.update(chunk)
        return digest.hexdigest()

    def _tree(self, name: str) -> dict[str, tuple[str, str]]:
        if name not in self._trees:
            data, at, children = b"".join(self._read(name)), 0, {}
            while at < len(data):  # "MODE NAME\0" and 20 bytes of id, repeated
                end = data.index(b"\0", at)
                mode, _, child = os.fsdecode(data[at:end]).partition(" ")
                children[child], at = (mode, data[end + 1 : end + 21].hex()), end + 21
            if len(self._trees) > 64:
                self._trees.clear()
            self._trees[name] = children
        return self._trees[name]

    def _read(self, name: str) -> Iterator[bytes]:
        self._requests.write(f"{name}\n".encode())
        self._requests.flush()
        header = self._answers.readline().split()
        if len(header) == 3:
            left = int(header[2])
            while left and (chunk := self._answers.read(min(left, 1 << 20))):
                left -= len(chunk)
                yield chunk
            self._answers.read(1)


@contextmanager
def objects(root: Path) -> Iterator[Objects]:
    command = ["git", "-C", str(root), "--no-replace-objects", "cat-file", "--batch"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=git.environment()
    ) as process:
        yield Objects(process)
