"""Run every detector and replace what they found.

Detectors test for a cheap substring before they touch a regular expression: compiling
them all would cost an append more than everything else it does. Each is linear in the text.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from . import assignments, formats, personal, positions, prose, tokens
from .spans import PRIVATE_KEY, Span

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
_INVISIBLE_MARKS = "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0"


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def redact(text: str, keep: tuple[str, ...] = ()) -> Redacted:
    """Replace secrets and personal data, except the kinds in `keep`. Line breaks stay put."""
    lines = list(redact_lines(text.split("\n"), keep))
    kinds = dict.fromkeys(kind for line in lines for kind in line.kinds)
    return Redacted("\n".join(line.text for line in lines), tuple(kinds))


def clean(text: str) -> str:
    """The redacted text alone."""
    return redact(text).text


def redact_lines(lines: Iterable[str], keep: tuple[str, ...] = ()) -> Iterator[Redacted]:
    """One result for each line, remembering a private key that runs over several."""
    in_key = False
    for line in lines:
        body = line.rstrip("\r\n")
        if not in_key and (not body or not _spans(body, keep)) and "KEY" not in body:
            yield Redacted(line, ())
            continue
        ending, kinds = line[len(body) :], []
        if in_key:
            material, in_key = formats.key_continuation(body)
            if material:
                body, kinds = _replace(body, [material]), [PRIVATE_KEY]
        in_key = in_key or formats.opens_key(_visible(body)[0])
        # A placeholder can bare a neighbour to another detector, so repeat until nothing moves.
        for _ in range(_MAX_PASSES):
            spans = _spans(body, keep)
            if (replaced := _replace(body, spans)) == body:
                break
            body = replaced
            kinds += [span.kind for span in spans]
        yield Redacted(body + ending, tuple(dict.fromkeys(kinds)))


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


@lru_cache(maxsize=256)  # headings and boilerplate recur in every file of a library
def _spans(line: str, keep: tuple[str, ...]) -> list[Span]:
    """Findings in order, with overlapping ones joined so that no fragment is left."""
    text, origin = _visible(line)
    found = sorted(
        (span.start, rank, span)
        for rank, detect in enumerate(_DETECTORS)
        for span in detect(text)
        if span.end > span.start and span.kind not in keep and not _is_placeholder(text, span)
    )
    joined: list[Span] = []
    for _, _, span in found:
        if joined and span.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    if origin is None:
        return joined
    return [Span(origin[span.start], origin[span.end - 1] + 1, span.kind) for span in joined]


def _is_placeholder(text: str, span: Span) -> bool:
    value = text[span.start : span.end]
    return "REDACTED" in value and not re.sub(r"REDACTED[A-Z-]*|[\W_]+", "", value)


def _replace(line: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for span in spans:
        pieces += [line[position : span.start], f"[REDACTED-{span.kind}]"]
        position = span.end
    return "".join(pieces) + line[position:]
