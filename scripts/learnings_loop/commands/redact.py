"""Mask secrets and personal data, from stdin to stdout, one line out for each line in."""

from __future__ import annotations

import os
import select
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..base.errors import LoopError
from ..base.files import MEGABYTE
from ..redaction import redact_lines
from ..ui import output

MAX_LINE_MB = 8
_PAUSE_SECONDS = 0.2


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"What was masked is named on stderr. A line may hold {MAX_LINE_MB} MB."


def run(_: Namespace) -> int:
    kinds: dict[str, None] = {}
    for line in redact_lines(_lines(sys.stdin.fileno())):
        sys.stdout.buffer.write(line.text.encode("utf-8", "surrogateescape"))
        kinds.update(dict.fromkeys(line.kinds))
    if kinds:
        output.warn(f"redacted: {', '.join(kinds).lower()}")
    return 0


def _lines(source: int) -> Iterator[str | None]:
    """Each line as it arrives, and `None` when the writer pauses."""
    unfinished, number = bytearray(), 1
    while chunk := os.read(source, 65_536):
        for piece in chunk.splitlines(keepends=True):
            unfinished += piece
            if len(unfinished) > MAX_LINE_MB * MEGABYTE:
                yield None
                raise LoopError(
                    f"line {number} is longer than {MAX_LINE_MB} MB, so the output stops before it;"
                    " split it, or leave it out"
                )
            if piece.endswith(b"\n"):
                yield unfinished.decode("utf-8", "surrogateescape")
                unfinished, number = bytearray(), number + 1
        # Windows cannot wait on a pipe, so there a result waits for the end of its paragraph.
        if os.name != "nt" and not select.select([source], [], [], _PAUSE_SECONDS)[0]:
            yield None
        sys.stdout.buffer.flush()
    if unfinished:
        yield unfinished.decode("utf-8", "surrogateescape")
