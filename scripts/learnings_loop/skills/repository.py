"""Teach git about learnings files: ignore the local one, and merge the others by lesson."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..base import files, git, locations, markdown, paths
from . import invocation
from .home import ARCHIVE, CONSOLIDATED, LOCAL, MARKS, RAW, REVIEWS, SKILL, Home
from .wiring import Change

DRIVER = "learnings"
_MERGED = [f"{name} merge={DRIVER}" for name in (RAW, CONSOLIDATED, ARCHIVE, REVIEWS)]
_COLLAPSED = [f"**/{MARKS}/** linguist-generated=true"]  # in a pull request on GitHub


def changes(root: Path, homes: Sequence[Home]) -> list[Change]:
    """Rules go in the library's folder, or beside the lessons if they lie outside that."""
    top, repository = Path(os.path.realpath(root)), paths.root_of(root)
    anchors: dict[Path, list[Path]] = {}
    for home in homes:
        store = Path(os.path.realpath(home.store))
        holder = paths.root_of(store)
        if home.kind == SKILL and store.is_relative_to(top) and holder == repository:
            anchors.setdefault(root, []).append(store)
        elif home.store == home.folder:
            anchors.setdefault(home.folder, []).append(store)
        elif holder:
            anchors.setdefault(home.store.parent, []).append(store)
    planned = []
    for anchor, stores in anchors.items():
        ignores, attributes = _missing_rules(paths.root_of(anchor), stores)
        if ignores:
            planned.append(Change(anchor / ".gitignore", partial(with_lines, ignores)))
        if attributes:
            planned.append(Change(anchor / ".gitattributes", partial(with_lines, attributes)))
    return planned


def rule_files(root: Path, homes: Sequence[Home]) -> list[Path]:
    """The files in which wiring `homes` may have left a rule, and that have one."""
    folders = [*(home.store for home in homes), root]
    if top := paths.root_of(root):
        folders += [above for above in root.resolve().parents if above.is_relative_to(top)]
    return [
        folder / name
        for folder in folders
        for name, rule in ((".gitignore", LOCAL), (".gitattributes", _MERGED[0]))
        if homes and rule.encode() in files.read_bytes(folder / name)
    ]


def _missing_rules(repository: Path | None, stores: list[Path]) -> tuple[list[str], list[str]]:
    """The ignore rules and the attributes that do not yet travel with the repository."""
    if repository is None:
        return [LOCAL], _MERGED + _COLLAPSED
    names = "".join(f"{store / LOCAL}\0" for store in stores)
    verbose = ("check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin")
    fields = git.ask(repository, *verbose, stdin=names, ok=(0, 1)).split("\0")
    is_ignored = all(
        source.endswith(".gitignore") and not os.path.isabs(source) and rule[0] != "!"
        for source, rule in zip(fields[0::4], fields[2::4])
    )
    attributes = []
    if _attribute(repository, "merge", stores, RAW) != {DRIVER}:
        attributes += _MERGED
    if "unspecified" in _attribute(repository, "linguist-generated", stores, f"{MARKS}/any"):
        attributes += _COLLAPSED
    return [] if is_ignored else [LOCAL], attributes


def _attribute(repository: Path, attribute: str, stores: list[Path], name: str) -> set[str]:
    """The values that git gives an attribute of the file `name` in these stores."""
    names = "".join(f"{os.path.realpath(store)}/{name}\0" for store in stores)
    return set(git.fields(repository, "check-attr", "-z", "--stdin", attribute, stdin=names)[2::3])


def with_lines(wanted: list[str], text: str | None) -> str | None:
    present = (text or "").removeprefix(files.BOM).splitlines()
    missing = [line for line in wanted if line not in present]
    return markdown.add_lines(text or "", missing) if missing else text


def ignored_stores(homes: Sequence[Home]) -> list[Path]:
    """The folders of these homes' lessons that git ignores."""
    found = []
    for root, stores in _by_repository(homes).items():
        raw_files = [Path(os.path.realpath(store), RAW) for store in stores]
        found += [path.parent for path in sorted(git.ignored(root, raw_files))]
    return found


def lacks_driver(homes: Sequence[Home]) -> list[Path]:
    """The clones whose attributes ask for the driver, and that have none that runs."""
    lacking = []
    for root, stores in _by_repository(homes).items():
        with suppress(git.GitError):  # no merge can run there either
            command = git.ask(root, "config", f"merge.{DRIVER}.driver", ok=(0, 1))
            if not _runs(command, root) and DRIVER in _attribute(root, "merge", stores, RAW):
                lacking.append(root)
    return lacking


def _by_repository(homes: Sequence[Home]) -> dict[Path, list[Path]]:
    stores: dict[Path, list[Path]] = {}
    for home in homes:
        if root := paths.root_of(home.store):
            stores.setdefault(root, []).append(home.store)
    return stores


def _runs(command: str, root: Path) -> bool:
    try:
        return bool(command) and invocation.resolves(command.replace("%%", "%"), root)
    except ValueError:  # an open quote
        return False


def without_driver(homes: Sequence[Home]) -> list[Path]:
    """The repositories of `homes` whose own configuration lacks the current driver."""
    roots = _by_repository(homes)
    query = ("config", "--local", f"merge.{DRIVER}.driver")
    return [root for root in roots if git.ask(root, *query, ok=(0, 1)) != _driver()]


def set_driver(repository: Path) -> None:
    git.ask(repository, "config", "--local", f"merge.{DRIVER}.driver", _driver())


def _driver() -> str:
    # This stays in one clone's .git/config, so it may name this machine's paths.
    # If the toolkit moves, git's own merge takes over: a bare failure would keep one side only.
    script = locations.package() / "__main__.py"
    command = shlex.join([sys.executable, str(script)]).replace("%", "%%")
    return f"{command} merge %O %A %B %P || git merge-file %A %O %B"
