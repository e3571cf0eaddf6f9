"""The skills that a branch has touched."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..base import git, paths
from ..base.errors import LoopError
from .home import Home

_DEFAULT_BRANCHES = (
    *("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"),
    *("refs/heads/main", "refs/heads/master"),
)


def changed(skills: Sequence[Home], ref: str | None) -> list[Home]:
    """Those with a change, committed or not, since the branch left `ref` or the default branch."""
    places = {
        place: Path(os.path.realpath(place))
        for skill in skills
        for place in (skill.folder, skill.store)
    }
    roots = list(dict.fromkeys(filter(None, map(paths.root_of, places.values()))))
    if skills and not roots:
        raise LoopError(
            f"{skills[0].folder}: not in a git repository, so it has no branch; leave out --changed"
        )
    # A library may link to skills in other repositories, which lack this one's branches.
    # Each of those is compared with its own default branch, or else with its last commit.
    names = [ref] if ref else _DEFAULT_BRANCHES
    branches = {root: _first_known(root, names) for root in roots}
    if roots and not any(branches.values()):
        raise LoopError(
            f"'{ref}' is not a branch or commit in {roots[0]}; check the name, or fetch it"
            if ref
            else f"{roots[0]} has no origin/HEAD, main or master to compare with; use --changed REF"
        )
    touched: set[Path] = set()
    for root, branch in branches.items():
        other = branch or _first_known(root, _DEFAULT_BRANCHES)
        for name in [*(_committed(root, other) if other else []), *_uncommitted(root)]:
            touched.update((root / name, *(root / name).parents))
    return [skill for skill in skills if {places[skill.folder], places[skill.store]} & touched]


def _first_known(root: Path, names: Sequence[str]) -> str:
    return next((name for name in names if git.commit_of(root, name)), "")


def _committed(root: Path, other: str) -> list[str]:
    """The files that differ from the merge base. Both ends of a rename count."""
    head = git.commit_of(root, "HEAD")
    if base := head and git.ask(root, "merge-base", other, head, ok=(0, 1)):
        return git.fields(root, "diff-tree", "-r", "-z", "--name-only", base, head, "--")
    step = "run `git fetch --unshallow`" if git.is_shallow(root) else "name another branch"
    raise LoopError(f"{root}: this branch shares no commit with {other}; {step}")


def _uncommitted(root: Path) -> list[str]:
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [line[len("XY ") :] for line in git.fields(root, "--no-optional-locks", *status)]
