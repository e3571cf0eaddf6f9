"""Teach git about learnings files: ignore the local one, and merge the others by lesson."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..base import files, git, locations, paths
from . import wiring
from .home import ARCHIVE, CONSOLIDATED, LOCAL, MARKS, RAW, REVIEWS, SKILL, Home

DRIVER = "learnings"
_SETTING = f"merge.{DRIVER}.driver"
_MERGED = [f"{name} merge={DRIVER}" for name in (RAW, CONSOLIDATED, ARCHIVE, REVIEWS)]
_COLLAPSED = [f"**/{MARKS}/** linguist-generated=true"]  # in a pull request on GitHub


def missing_rules(root: Path, homes: Sequence[Home]) -> Iterator[wiring.Edit]:
    """The edits that add the rules which do not yet travel with the repository."""
    for folder, stores in _by_rule_folder(root, homes).items():
        top = paths.root_of(folder)
        if not top or not _is_ignored_in_every_clone(top, stores):
            yield from wiring.add_rules(folder / ".gitignore", [LOCAL])
        attributes = []
        if not top or _attribute(top, "merge", stores, RAW) != {DRIVER}:
            attributes += _MERGED
        if not top or "unspecified" in _attribute(top, "linguist-generated", stores, f"{MARKS}/a"):
            attributes += _COLLAPSED
        yield from wiring.add_rules(folder / ".gitattributes", attributes)


def rule_files(root: Path, homes: Sequence[Home]) -> Iterator[Path]:
    """The files that have the rules which wiring these homes adds."""
    for folder in _by_rule_folder(root, homes):
        for name in (".gitignore", ".gitattributes"):
            if b"learnings." in files.read_bytes(folder / name):
                yield folder / name


def _by_rule_folder(root: Path, homes: Sequence[Home]) -> dict[Path, list[Path]]:
    """The stores, by the folder for their rules: the library's, or one near a store outside it."""
    stores: dict[Path, list[Path]] = {}
    for home in homes:
        store, top = Path(paths.real(home.store)), paths.root_of(home.store)
        is_inside = store.is_relative_to(paths.real(root)) and top == paths.root_of(root)
        if home.kind == SKILL and is_inside:
            stores.setdefault(root, []).append(store)
        elif home.store == home.folder:
            stores.setdefault(home.folder, []).append(store)
        elif top:
            stores.setdefault(home.store.parent, []).append(store)
    return stores


def _is_ignored_in_every_clone(top: Path, stores: list[Path]) -> bool:
    """Tell whether the repository's own rules ignore the local file, and not just this user's."""
    names = "".join(f"{store / LOCAL}\0" for store in stores)
    verbose = ("check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin")
    fields = git.fields(top, *verbose, stdin=names, ok=(0, 1))
    return all(
        source.endswith(".gitignore") and not os.path.isabs(source) and rule[0] != "!"
        for source, rule in zip(fields[0::4], fields[2::4])
    )


def _attribute(top: Path, attribute: str, stores: list[Path], name: str) -> set[str]:
    """The values that git gives an attribute of the file `name` in these stores."""
    names = "".join(f"{store}/{name}\0" for store in stores)
    return set(git.fields(top, "check-attr", "-z", "--stdin", attribute, stdin=names)[2::3])


def by_repository(homes: Sequence[Home]) -> dict[Path, list[Path]]:
    """The real paths of the homes' stores, by the top of the work tree that holds them."""
    stores: dict[Path, list[Path]] = {}
    for home in homes:
        if top := paths.root_of(home.store):
            stores.setdefault(top, []).append(Path(paths.real(home.store)))
    return stores


def lacks_driver(homes: Sequence[Home]) -> list[Path]:
    """The clones that are told to use the driver, where it is not set or its files have moved."""
    lacking = []
    for top, stores in by_repository(homes).items():
        with suppress(git.GitError, ValueError):  # git refuses the clone, or a quote is open
            words = shlex.split(git.ask(top, "config", _SETTING, ok=(0, 1)).replace("%%", "%"))
            runs = words and all(map(os.path.exists, filter(os.path.isabs, words)))
            if not runs and DRIVER in _attribute(top, "merge", stores, RAW):
                lacking.append(top)
    return lacking


def set_driver(top: Path, *, apply: bool) -> bool:
    """Make this toolkit the clone's merge driver. Tell whether it was not that already."""
    # This stays in one clone's .git/config, so it may name this machine's paths.
    # If the toolkit moves, git's own merge takes over: a bare failure would keep one side only.
    script = locations.package() / "__main__.py"
    command = shlex.join([sys.executable, str(script)]).replace("%", "%%")
    driver = f"{command} merge %O %A %B %P || git merge-file %A %O %B"
    is_new = git.ask(top, "config", "--local", _SETTING, ok=(0, 1)) != driver
    if is_new and apply:
        git.ask(top, "config", "--local", _SETTING, driver)
    return is_new
