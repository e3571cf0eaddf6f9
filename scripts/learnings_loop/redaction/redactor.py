"""Run every detector and replace what they found.

Detectors test for a cheap substring before they touch a regular expression: compiling
them all would cost an append more than everything else it does. Each is linear in the text.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import assignments, formats, personal, positions, prose, tokens, wrapping
from .spans import Span

# Where findings overlap, the earlier detector names the kind.
_DETECTORS = (
    formats.find,
    positions.find,
    assignments.find,
    personal.find,
    prose.find,
    tokens.find,
)
_MAX_PASSES = 8
_WINDOW = 64_000  # a longer paragraph is read in parts, which overlap by `_REACH` characters
_REACH = 1_000
_INVISIBLE_MARKS = "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0"


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def redact(text: str, keep: tuple[str, ...] = ()) -> Redacted:
    """Replace secrets and personal data, except the kinds in `keep`. Line breaks stay put."""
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
    in_key = False
    for line in lines:
        if line is not None and paragraph and not wrapping.continues(paragraph[-1].text, line):
            yield from _mask(paragraph, keep)[given:]
            paragraph, given, size = [], 0, 0
        if line is not None:
            material, in_key = formats.key_continuation(line) if in_key else (None, False)
            in_key = in_key or formats.opens_key(_visible(line)[0])
            paragraph.append(_replace(Redacted(line, ()), [material] if material else []))
            size += len(line) + 1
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


def _mask(lines: list[Redacted], keep: tuple[str, ...]) -> list[Redacted]:
    # A placeholder can bare a neighbour to another detector, so repeat until nothing moves.
    for _ in range(_MAX_PASSES):
        found = [_spans(line.text.rstrip(wrapping.BREAKS), keep) for line in lines]
        if len(lines) > 1:
            texts = [line.text for line in lines]
            for number, span in wrapping.across(texts, lambda joined: _spans(joined, keep)):
                if not _is_placeholder(texts[number], span):
                    found[number].append(span)
        if not any(found):
            break
        lines = list(map(_replace, lines, found))
    return lines


def _visible(line: str) -> tuple[str, list[int] | None]:
    """The line without zero-width characters, and where each remaining character came from."""
    if line.isascii():
        return line, None
    hidden = {
        c
        for c in set(line)
        if unicodedata.category(c) == "Cf" or c in _INVISIBLE_MARKS or "\ufe00" <= c <= "\ufe0f"
    }
    if not hidden:
        return line, None
    kept = [i for i, c in enumerate(line) if c not in hidden]
    return "".join(line[i] for i in kept), kept


def _spans(line: str, keep: tuple[str, ...]) -> list[Span]:
    text, origin = _visible(line)
    found = [
        span
        for detect in _DETECTORS
        for span in detect(text)
        if span.end > span.start and span.kind not in keep and not _is_placeholder(text, span)
    ]
    if origin is None:
        return found
    return [Span(origin[span.start], origin[span.end - 1] + 1, span.kind) for span in found]


def _is_placeholder(text: str, span: Span) -> bool:
    value = text[span.start : span.end]
    return "REDACTED" in value and not re.sub(r"REDACTED[A-Z-]*|[\W_]+", "", value)


def _replace(line: Redacted, spans: list[Span]) -> Redacted:
    """Overlapping findings go as one, so that no fragment is left."""
    pieces, kinds, position = [], list(line.kinds), 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start >= position:
            pieces += [line.text[position : span.start], f"[REDACTED-{span.kind}]"]
            kinds.append(span.kind)
        position = max(position, span.end)
    return Redacted("".join(pieces) + line.text[position:], tuple(dict.fromkeys(kinds)))
