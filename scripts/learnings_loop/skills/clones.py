"""Where local notes are safe from `git add` and from `git worktree remove`.

`append` may write no ignore rule and start no process, so this reads git's own files.
"""

from __future__ import annotations

import os
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ..base import files, paths
from ..base.errors import LoopError
from ..base.records import NamedTuple
from . import installers

_MAX_INDEX_BYTES = 256 * files.MEGABYTE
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
    def private(self) -> Path:
        """A folder for its notes that git never lists, and that all work trees share."""
        if self.common:
            notes = self.common / "learnings"
            if not os.path.lexists(notes) or _is_real(notes / self.inside):
                return notes / self.inside
        return installers.in_home(self.root / self.inside)

    @property
    def in_main(self) -> list[Path]:
        """The same folder in the clone's main work tree, if this is another."""
        if self.is_linked and self.common and self.common.name == ".git":
            return [self.common.parent / self.inside]
        return []

    def ignores(self, name: str) -> bool:
        """True only if that is certain, since a wrong yes would publish a note."""
        path, ignored = self.inside / name, False
        sources = [(self.common / "info/exclude", Path())] if self.common else []
        sources += [(self.root / base / ".gitignore", base) for base in reversed(path.parents)]
        for source, base in sources:
            for rule in _text(source).splitlines():
                if rule.startswith("!"):
                    last = rule[1:].rstrip().rpartition("/")[2].lower()
                    ignored &= "\\" not in last and not fnmatchcase(name.lower(), last)
                elif "local" in rule and not rule.startswith("#"):
                    ignored |= _matches(rule.rstrip(" "), path.relative_to(base))
        return ignored and not (os.path.exists(self.root / path) and self.tracks(name))

    def tracks(self, name: str) -> bool:
        """No ignore rule holds for a file that is in the index."""
        try:
            index = files.read_bytes(self.own / "index", _MAX_INDEX_BYTES) if self.own else b""
        except LoopError:
            return True
        return os.fsencode((self.inside / name).as_posix()) + b"\0" in index


def place_of(folder: Path) -> Place | None:
    root = paths.root_of(folder)
    if root is None:
        return None
    return Place(root, Path(paths.real(folder)).relative_to(root), *_git_folders(root))


def is_on_side_branch(folder: Path) -> bool:
    """Tell whether `folder` is in a work tree that is off its repository's default branch.

    Every append asks this, so it starts no git. With no `origin/HEAD`, the default is `main` or
    `master`, and a repository with neither has no side branches.
    """
    place = place_of(folder)
    if not (place and place.own and place.common):
        return False
    branch = _text(place.own / "HEAD").strip().removeprefix("ref: refs/heads/")
    if default := _text(place.common / "refs/remotes/origin/HEAD").strip():
        return branch != default.removeprefix("ref: refs/remotes/origin/")
    if branch in _USUAL_DEFAULTS:
        return False
    packed = _text(place.common / "packed-refs")
    refs = [
        f"refs/{kind}/{name}" for kind in ("heads", "remotes/origin") for name in _USUAL_DEFAULTS
    ]
    return any((place.common / ref).is_file() or f" {ref}\n" in packed for ref in refs)


@paths.remembered
def _git_folders(root: Path) -> tuple[Path | None, Path | None]:
    """A `.git` file can name any folder, so that folder must name this work tree in return."""
    entry = root / ".git"
    if os.path.islink(entry):
        return None, None
    if os.path.isdir(entry):
        return entry, entry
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


def _is_real(folder: Path) -> bool:
    return os.path.realpath(folder) == str(folder)


def _text(path: Path) -> str:
    """Git follows no link to an ignore file."""
    with suppress(LoopError):
        return "" if os.path.islink(path) else files.read(path).removeprefix(files.BOM)
    return ""


def _matches(rule: str, path: Path) -> bool:
    if "[" in rule or "\\" in rule:
        return False
    if "/" not in rule.removeprefix("**/"):
        return fnmatchcase(path.name, rule.removeprefix("**/"))
    globs = rule.removeprefix("/").split("/")
    return len(globs) == len(path.parts) and all(map(fnmatchcase, path.parts, globs))
