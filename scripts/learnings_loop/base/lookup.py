"""Find the one thing that a user names, by its whole name or by a unique part of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from .errors import LoopError
from .text import squeezed

T = TypeVar("T")
_LISTED = 10


def normal(name: str) -> str:
    """`name` in lower case with single spaces, so that two spellings of it are equal."""
    return squeezed(name).casefold()


def find(
    part: str,
    things: Iterable[T],
    name: Callable[[T], str],
    *,
    noun: str,
    hint: str,
    label: Callable[[T], str] | None = None,
) -> T:
    """The thing whose name is `part`, or else the only one whose name contains it.

    `noun` is plural, and `hint` says where the names are listed. A `label` is a longer name that
    tells namesakes apart, such as one with a date: it is searched too, and shown in the error.
    """
    known, wanted, shown = list(things), normal(part), label or name
    matches = (
        [thing for thing in known if name(thing) == part]
        or [thing for thing in known if wanted in (normal(name(thing)), normal(shown(thing)))]
        or [thing for thing in known if wanted in normal(shown(thing))]
    )
    if not wanted or not matches:
        raise LoopError(f"no {noun} match '{part}'; {hint}")
    if len(matches) > 1:
        listing = "".join(f"\n  {squeezed(shown(thing))}" for thing in matches[:_LISTED])
        raise LoopError(f"{len(matches)} {noun} match '{part}'; give more of one:{listing}")
    return matches[0]
