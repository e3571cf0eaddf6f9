"""Run the detectors that a text needs, and replace what they find.

A detector is a module with a function `find(text)`, which yields the spans to mask in one line.
Each takes time in proportion to the text. `cues.detectors` says which of them a text needs.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib import import_module

from ..base.text import hidden
from . import cues, wrapping
from .spans import Redacted, Span

_MOST_PASSES = 8
_WINDOW = 64_000  # characters; a longer paragraph is read in parts
_OVERLAP = 1_000  # between two such parts


def redact(text: str, keep: tuple[str, ...] = ()) -> Redacted:
    """Replace secrets and personal data, except the kinds in `keep`. Line breaks stay put."""
    if text.isprintable():  # so it is one line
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
    sent = 0  # how many of the paragraph's lines have had their result
    unsent_size = 0
    in_key = was_alone = False
    for line in lines:
        if line is not None:
            is_alone = wrapping.stands_alone(line)
            is_new_block = was_alone or is_alone or wrapping.opens_item(line)
            if paragraph and is_new_block and not wrapping.continues(paragraph[-1].text, line):
                yield from _mask(paragraph, keep)[sent:]
                paragraph, sent, unsent_size = [], 0, 0
            if not line.strip():
                yield Redacted(line, ())
                continue
            result, in_key = _mask_key_material(line, in_key)
            paragraph.append(result)
            was_alone = is_alone
            unsent_size += len(line) + 1
        if line is None or unsent_size > _WINDOW:
            ready = len(paragraph) if line is None else max(sent, _overlap_start(paragraph))
            yield from _mask(paragraph, keep)[sent:ready]
            start = _overlap_start(paragraph[:ready])
            paragraph, sent, unsent_size = paragraph[start:], ready - start, 0
    yield from _mask(paragraph, keep)[sent:]


def _mask_key_material(line: str, in_key: bool) -> tuple[Redacted, bool]:
    """`line` without the body of a private key, and whether the next line is inside that key."""
    if not in_key and b"PRIVATE KEY" not in line.encode("ascii", "ignore"):
        return Redacted(line, ()), False
    from .formats import follow_key

    material, in_key = follow_key(line, in_key)
    return _replace(Redacted(line, ()), material), in_key


def _overlap_start(lines: list[Redacted]) -> int:
    """The index of the line at which the last `_OVERLAP` characters start."""
    start, size = len(lines), 0
    while start and size < _OVERLAP:
        start -= 1
        size += len(lines[start].text) + 1
    return start


def _mask(paragraph: list[Redacted], keep: tuple[str, ...]) -> Sequence[Redacted]:
    if len(paragraph) == 1 and len(paragraph[0].text) < _OVERLAP:
        return _mask_short_line(paragraph[0], keep)
    return _mask_until_stable(paragraph, keep)


@lru_cache(maxsize=512)  # headings and boilerplate recur in every file of a library
def _mask_short_line(line: Redacted, keep: tuple[str, ...]) -> Sequence[Redacted]:
    return _mask_until_stable([line], keep)


def _mask_until_stable(lines: list[Redacted], keep: tuple[str, ...]) -> Sequence[Redacted]:
    """Masking one value can expose its neighbour to another detector, so this takes passes."""
    for _ in range(_MOST_PASSES):
        texts = [line.text for line in lines]
        found = [_spans(text.rstrip(wrapping.BREAKS), keep) for text in texts]
        if len(lines) > 1:
            for number, (start, end, kind) in wrapping.across(texts, lambda t: _spans(t, keep)):
                if not _is_masked(texts[number][start:end]):
                    found[number].append((start, end, kind))
        if not any(found):
            break
        lines = list(map(_replace, lines, found))
    return lines


def _spans(line: str, keep: tuple[str, ...]) -> list[Span]:
    """What the detectors find in `line`. They see it without its zero-width characters."""
    dropped = [place for place, what in hidden(line).items() if "invisible" in what]
    places = sorted(set(range(len(line))).difference(dropped)) if dropped else range(len(line))
    text = "".join(line[place] for place in places) if dropped else line
    return [
        (places[start], places[end - 1] + 1, kind)
        for name in cues.detectors(text)
        for start, end, kind in import_module(f".{name}", __package__).find(text)
        if start < end and kind not in keep and not _is_masked(text[start:end])
    ]


def _is_masked(value: str) -> bool:
    return "REDACTED" in value and not re.sub(r"REDACTED[A-Z-]*|[\W_]+", "", value)


def _replace(line: Redacted, spans: list[Span]) -> Redacted:
    """`line` with a placeholder for each span. Spans that overlap share one."""
    pieces, kinds, position = [], list(line.kinds), 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= position:
            pieces += [line.text[position:start], f"[REDACTED-{kind}]"]
            kinds.append(kind)
        position = max(position, end)
    return Redacted("".join(pieces) + line.text[position:], tuple(dict.fromkeys(kinds)))
