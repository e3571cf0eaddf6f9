"""Where lessons are safe from `git add` and from `git worktree remove`.

Git itself is asked what it ignores, and only for a local note or in a linked worktree.
"""

from __future__ import annotations

import os
from pathlib import Path

from ..base import paths
from ..base.records import NamedTuple

PRIVATE = "learnings"  # in the clone's git folder
_USUAL_DEFAULTS = ("main", "master")


class Place(NamedTuple):
    """A folder in a work tree."""

    root: Path
    inside: Path  # the folder, from the root
    own: Path | None  # this work tree's git folder, if it can be trusted
    common: Path | None  # the git folder that all the clone's work trees share

    @property
    def is_linked(self) -> bool:
        return self.own != self.common

    @property
    def may_have_notes(self) -> bool:
        """False for most clones, which have never kept a note for any folder."""
        return self.common is None or os.path.lexists(f"{self.common}/{PRIVATE}")

    @property
    def private(self) -> Path | None:
        """A folder for its notes that git never lists, and that all work trees share."""
        if self.common is None:
            return None
        notes = self.common / PRIVATE / self.inside
        return notes if paths.real(notes) == str(notes) else None

    @property
    def twin(self) -> Path | None:
        """In a linked worktree, the same folder in the main one, or `private` in a bare clone."""
        if not (self.is_linked and self.common):
            return None
        return self.common.parent / self.inside if self.common.name == ".git" else self.private

    def ignores(self, name: str) -> bool:
        """Tell whether a file here is ignored and not tracked. No answer counts as no."""
        return bool(_ignored(self.root, (self.inside / name,)))


@paths.remembered
def place_of(folder: Path) -> Place | None:
    root = paths.root_of(folder)
    if root is None:
        return None
    inside = paths.real(folder)[len(str(root)) :].lstrip(os.sep)
    return Place(root, Path(inside), *_git_folders(root))


def twin_of(folder: Path) -> Path | None:
    place = place_of(folder)
    return place.twin if place else None


def exists_in_clone(folder: Path) -> bool:
    """Tell whether a folder exists here, or in the main worktree."""
    return os.path.isdir(folder) or os.path.isdir(twin_of(folder) or "")


def lasting(folder: Path) -> Path:
    """`folder`, or its twin in the main worktree if lessons would not last or be found here."""
    twin = twin_of(folder)
    if twin and ((twin.is_dir() and not folder.is_dir()) or goes_with_worktree(folder)):
        return twin
    return folder


def goes_with_worktree(folder: Path) -> bool:
    """Tell whether `git worktree remove` would delete a lesson here without a word."""
    place = place_of(folder)
    if not (place and place.twin):
        return False
    from contextlib import suppress

    # The skills beside it are usually next, and one call answers for them all.
    library, names = place.inside.parent, {place.inside.name}
    with suppress(OSError), os.scandir(place.root / library) as listing:
        names.update(child.name for child in listing if child.is_dir(follow_symlinks=False))
    ignored = _ignored(place.root, tuple(library / name / "learnings.md" for name in sorted(names)))
    if ignored is None:
        return not folder.is_dir()
    return place.inside / "learnings.md" in ignored


@paths.remembered
def _ignored(root: Path, names: tuple[Path, ...]) -> set[Path] | None:
    """The names that git ignores and does not track, or None if it gives no answer."""
    from ..base import git

    try:
        return git.ignored(root, names, even_if_tracked=False)
    except git.GitError:
        return None


def is_left_out(folder: Path) -> bool:
    """Tell whether a sparse checkout lacks files that git has in this folder."""
    place = place_of(folder)
    if not (place and place.own and os.path.exists(place.own / "info/sparse-checkout")):
        return False
    from ..base import git

    try:
        rows = git.fields(place.root, *git.EXACTLY, "ls-files", "-tz", "--", str(place.inside))
    except git.GitError:  # the file of patterns also outlasts a sparse checkout
        return False
    return any(row.startswith("S ") for row in rows)  # S: skipped in this work tree


def is_on_side_branch(folder: Path) -> bool:
    """Tell whether `folder` is in a work tree that is off its repository's default branch.

    Every append asks this, so it starts no git. With no `origin/HEAD`, the default is `main` or
    `master`, and a repository with neither has no side branches.
    """
    place = place_of(folder)
    if not (place and place.own and place.common):
        return False
    branch = _text(place.own / "HEAD").removeprefix("ref: refs/heads/")
    if default := _text(place.common / "refs/remotes/origin/HEAD"):
        return branch != default.removeprefix("ref: refs/remotes/origin/")
    if branch in _USUAL_DEFAULTS:
        return False
    packed = _text(place.common / "packed-refs").split()
    kinds = ("refs/heads", "refs/remotes/origin")
    defaults = [f"{kind}/{name}" for kind in kinds for name in _USUAL_DEFAULTS]
    return any(ref in packed or (place.common / ref).is_file() for ref in defaults)


@paths.remembered
def _git_folders(root: Path) -> tuple[Path | None, Path | None]:
    """The work tree's own git folder and the clone's common one, or None if they are in doubt."""
    entry = root / ".git"
    if os.path.islink(entry):
        return None, None
    if os.path.isdir(entry):
        return entry, entry
    # A `.git` file can name any folder, so that folder must name this work tree in return.
    own = _followed(root, _text(entry).removeprefix("gitdir:"))
    if own.parent.name == "worktrees" and _followed(own, _text(own / "gitdir")) == entry:
        common = own.parent.parent
    else:  # a submodule
        settings = (line.partition("=") for line in _text(own / "config").splitlines())
        trees = (_followed(own, value) for key, _, value in settings if key.strip() == "worktree")
        if root not in trees:
            return None, None
        common = own
    return (own, common) if os.path.isdir(common / "objects") else (None, None)


def _followed(folder: Path, path: str) -> Path:
    return Path(os.path.realpath(folder / path.strip()))


def _text(path: Path) -> str:
    from ..base import files

    return files.read_if_possible(path).strip()
