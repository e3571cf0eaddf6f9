"""Run the detectors that a text needs, and replace what they find. Each is linear in the text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib import import_module

from . import cues, wrapping
from .spans import Redacted, Span

_MAX_PASSES = 8
_WINDOW = 64_000  # a longer paragraph is read in parts, which overlap by `_REACH` characters
_REACH = 1_000
_INVISIBLE = (*"\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0", *map(chr, range(0xFE00, 0xFE10)))


def redact(text: str, keep: tuple[str, ...] = ()) -> Redacted:
    """Replace secrets and personal data, except the kinds in `keep`. Line breaks stay put."""
    if text.isprintable():  # one line
        return _mask([Redacted(text, ())], keep)[0]
    lines = list(redact_lines(text.splitlines(keepends=True), keep))
    kinds = dict.fromkeys(kind for line in lines for kind in line.kinds)
    return Redacted("".join(line.text for line in lines), tuple(kinds))


def clean(text: str) -> str:
    """The redacted text alone."""
    return redact(text).text


def redact_lines(lines: Iterable[str | None], keep: tuple[str, ...] = ()) -> Iterator[Redacted]:
    """One result for each line. Each is read alone, and as a part of its paragraph or bullet.

    A result waits for the end of its paragraph, since a later word may name the secret.
    A stream passes `None` when it pauses, to get the results so far.
    """
    paragraph: list[Redacted] = []
    given = size = 0  # how many of its lines have had their result; how much has come since
    in_key = is_open = False
    for line in lines:
        if line is not None:
            is_blank = not line or line.isspace()
            may_continue, may_go_on = (False, False) if is_blank else wrapping.edges(line)
            if paragraph and not (is_open and may_continue):
                yield from _mask(paragraph, keep)[given:]
                paragraph, given, size = [], 0, 0
            if is_blank:
                yield Redacted(line, ())
                continue
            paragraph.append(Redacted(line, ()))
            is_open, size = may_go_on, size + len(line) + 1
            if in_key or b"PRIVATE KEY" in line.encode("ascii", "ignore"):
                from .formats import follow_key

                material, in_key = follow_key(line, in_key)
                paragraph[-1] = _replace(paragraph[-1], material)
        if line is None or size > _WINDOW:
            ready = len(paragraph) if line is None else max(given, _reach(paragraph))
            yield from _mask(paragraph, keep)[given:ready]
            start = _reach(paragraph[:ready])
            paragraph, given, size = paragraph[start:], ready - start, 0
    yield from _mask(paragraph, keep)[given:]


def _reach(lines: list[Redacted]) -> int:
    """The first of `lines` that is near enough to their end to bear on what follows."""
    start, size = len(lines), 0
    while start and size < _REACH:
        start -= 1
        size += len(lines[start].text) + 1
    return start


def _mask(lines: list[Redacted], keep: tuple[str, ...]) -> Sequence[Redacted]:
    """Headings and boilerplate recur in every file of a library, so short lines are remembered."""
    is_short = len(lines) == 1 and len(lines[0].text) < _REACH
    return (_masked if is_short else _masked.__wrapped__)(tuple(lines), keep)


@lru_cache(maxsize=512)
def _masked(lines: tuple[Redacted, ...], keep: tuple[str, ...]) -> Sequence[Redacted]:
    # A placeholder can bare a neighbour to another detector, so repeat until nothing moves.
    for _ in range(_MAX_PASSES):
        found = [_spans(line.text.rstrip(wrapping.BREAKS), keep) for line in lines]
        if len(lines) > 1:
            texts = [line.text for line in lines]
            for number, span in wrapping.across(texts, lambda joined: _spans(joined, keep)):
                if not _is_placeholder(texts[number][span[0] : span[1]]):
                    found[number].append(span)
        if not any(found):
            break
        lines = tuple(map(_replace, lines, found))
    return lines


def _visible(line: str) -> tuple[str, list[int]]:
    """The line without zero-width characters, and for each one, how many were shown before it."""
    if line.isascii() or (line.isprintable() and not any(map(line.__contains__, _INVISIBLE))):
        return line, []
    from unicodedata import category

    hidden = {c for c in set(line) if category(c) == "Cf" or c in _INVISIBLE}
    places = (place for place, c in enumerate(line) if c in hidden)
    gaps = [place - count for count, place in enumerate(places)]
    return line.translate(dict.fromkeys(map(ord, hidden))), gaps


def _spans(line: str, keep: tuple[str, ...]) -> list[Span]:
    text, gaps = _visible(line)
    found = [
        (start, end, kind)
        for name in cues.detectors(text)
        for start, end, kind in import_module(f".{name}", __package__).find(text)
        if start < end and kind not in keep and not _is_placeholder(text[start:end])
    ]
    if not gaps:
        return found
    from bisect import bisect

    return [(a + bisect(gaps, a), b + bisect(gaps, b - 1), kind) for a, b, kind in found]


def _is_placeholder(value: str) -> bool:
    return "REDACTED" in value and not re.sub(r"REDACTED[A-Z-]*|[\W_]+", "", value)


def _replace(line: Redacted, spans: list[Span]) -> Redacted:
    """Overlapping findings go as one, so that no fragment is left."""
    pieces, kinds, position = [], list(line.kinds), 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= position:
            pieces += [line.text[position:start], f"[REDACTED-{kind}]"]
            kinds.append(kind)
        position = max(position, end)
    return Redacted("".join(pieces) + line.text[position:], tuple(dict.fromkeys(kinds)))
