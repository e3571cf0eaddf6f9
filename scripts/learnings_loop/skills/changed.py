"""The skills that a branch has touched."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..base import git, paths
from ..base.errors import LoopError
from .home import Home

_DEFAULT_BRANCHES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
)


def changed(skills: Sequence[Home], ref: str | None) -> list[Home]:
    """Those with a change, committed or not, since the branch left `ref` or the default branch."""
    places = [place for skill in skills for place in (skill.folder, skill.store)]
    roots = list(dict.fromkeys(filter(None, map(paths.root_of, places))))
    if not roots:
        raise LoopError(
            f"{places[0]}: not in a git repository, so it has no branch; leave out --changed"
        )
    # A library may link to skills in other repositories, which lack this one's branches.
    # Each of those is compared with its own default branch, or else with its last commit.
    branches = {root: _first_known(root, [ref] if ref else _DEFAULT_BRANCHES) for root in roots}
    if not any(branches.values()):
        raise LoopError(
            f"'{ref}' is not a branch or commit in {roots[0]}; check the name, or fetch it"
            if ref
            else f"{roots[0]} has no origin/HEAD, main or master to compare with; use --changed REF"
        )
    files: list[Path] = []
    for root, branch in branches.items():
        files += git.status(root, untracked="all")
        if other := branch or _first_known(root, _DEFAULT_BRANCHES):
            files += (root / name for name in _committed(root, other))
    touched = {str(folder) for file in files for folder in (file, *file.parents)}
    return [home for home in skills if {paths.real(home.folder), paths.real(home.store)} & touched]


def _first_known(root: Path, names: Sequence[str]) -> str:
    return next((name for name in names if git.commit_of(root, name)), "")


def _committed(root: Path, other: str) -> list[str]:
    """The files that differ from the merge base. Both ends of a rename count."""
    head = git.commit_of(root, "HEAD")
    if base := head and git.ask(root, "merge-base", other, head, ok=(0, 1)):
        return git.fields(root, "diff-tree", "-r", "-z", "--name-only", base, head, "--")
    step = "run `git fetch --unshallow`" if git.is_shallow(root) else "name another branch"
    raise LoopError(f"{root}: this branch shares no commit with {other}; {step}")
