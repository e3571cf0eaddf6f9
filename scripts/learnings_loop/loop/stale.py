"""The paths that lessons cite, which their repository once had and no longer has."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..base import git
from ..base.paths import root_of
from ..base.records import NamedTuple

_QUOTED_OR_WORD = r"""`([^`]+)`|["“]([^"“”`]+)["”]|([^\s`"“”]+)"""
_BETWEEN_WORDS = r"""[\s"'‘’,;=|<>—]+|\]\("""
_PLACE_IN_FILE = r"(?<=[^:#])[:#].*"  # :12, :12-20, ::test_name, #L12
_LONGEST_PATH = 400
# Git compares each pathspec with each file, so past this many it is quicker to list every change.
_MOST_PATHSPECS = 32


class Gone(NamedTuple):
    path: str  # from the repository's top
    commit: str  # the short id of the commit that removed or renamed it
    renamed_to: str  # "" if it was deleted, or is a folder


def gone(cited: Mapping[Path, Iterable[str]]) -> dict[tuple[Path, str], Gone]:
    """For each skill folder and lesson text, the first path that it cites and git has lost.

    A repository that git cannot or will not read shows nothing gone.
    """
    missing: dict[Path, dict[tuple[Path, str], list[str]]] = {}  # by repository
    for folder, texts in cited.items():
        if root := root_of(folder):
            bases = (os.path.realpath(folder), str(root))
            for text in texts:
                if paths := [path for name in _names(text) for path in _missing(name, bases, root)]:
                    missing.setdefault(root, {})[folder, text] = paths
    found = {}
    for root, lessons in missing.items():
        with suppress(git.GitError):
            lost = _lost(root, set().union(*lessons.values()))
            for lesson, paths in lessons.items():
                if first := next(filter(None, map(lost.get, paths)), None):
                    found[lesson] = first
    return found


def _names(text: str) -> Iterator[str]:
    """Whatever may be a path, in order. A plain word, such as "build", counts only as code."""
    for code, quoted, word in re.findall(_QUOTED_OR_WORD, text):
        if word.rstrip(".,;:").isalpha() and "file" not in word:
            continue
        if whole := code or quoted:
            names = (whole.strip(), re.sub(_PLACE_IN_FILE, "", whole.strip()))
            yield from (name for name in names if code or _looks_like_path(name))
        for part in re.split(_BETWEEN_WORDS, whole or word):
            name = re.sub(_PLACE_IN_FILE, "", part).lstrip("([{*").rstrip(".!?…)]}*")
            if _looks_like_path(name):
                yield name


def _looks_like_path(name: str) -> bool:
    return "/" in name or "." in name or (name.istitle() and name.endswith("file"))


def _missing(name: str, bases: Iterable[str], root: Path) -> list[str]:
    """What `name` may mean, from the repository's top, unless one of its meanings exists."""
    if len(name) > _LONGEST_PATH or not name.isprintable():
        return []
    places = dict.fromkeys(os.path.normpath(os.path.join(base, name)) for base in bases)
    top = os.path.join(root, "")
    inside = [place for place in places if os.path.join(place, "").startswith(top)]
    if any(map(os.path.lexists, inside)):
        return []
    return [place[len(top) :].replace(os.sep, "/") for place in inside]


def _lost(root: Path, paths: set[str]) -> dict[str, Gone]:
    """Those of `paths` that a commit removed, and that HEAD does not have again."""
    removals = _removals(root, paths)
    if not removals:
        return {}
    # The work tree is no proof: a checkout may be sparse, or a deletion not yet committed.
    present = set(git.fields(root, "ls-tree", "-rtz", "--name-only", "HEAD"))
    renames = git.differences(root, set(removals.values()), "-M", "--diff-filter=R")
    new_names = {(rename.step, rename.path): rename.renamed_to for rename in renames}
    return {
        path: Gone(path, step.commit[: git.SHORT], new_names.get((step, path), ""))
        for path, step in removals.items()
        if path not in present
    }


def _removals(root: Path, paths: Collection[str]) -> dict[str, git.Step]:
    """The last step that removed each path. A merge counts only if it did so by itself."""
    history = git.ask(root, "rev-list", "--topo-order", "--parents", "HEAD", "--")
    parents = {commit: others for commit, *others in map(str.split, history.splitlines())}
    steps = [git.Step(commit, parent) for commit in parents for parent in parents[commit]]
    only = sorted(paths) if len(paths) <= _MOST_PATHSPECS else []
    removals: dict[str, git.Step] = {}
    settled = set()
    for change in git.differences(root, steps, "-t", "--diff-filter=AD", "--", *only):
        path, step = change.path, change.step
        if path in paths and path not in settled:
            if change.status == "D":
                removals[path] = step
            if len(parents[step.commit]) == 1 and path in removals:
                settled.add(path)
    return removals
