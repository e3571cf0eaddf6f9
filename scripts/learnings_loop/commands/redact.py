"""Mask secrets and personal data, from stdin to stdout, one line out for each line in."""

import sys
from argparse import ArgumentParser, Namespace

from ..redaction import redact_lines
from . import output


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The kinds that were replaced are named on stderr."


def run(_: Namespace) -> int:
    kinds: dict[str, None] = {}
    for line in redact_lines(raw.decode("utf-8", "surrogateescape") for raw in sys.stdin.buffer):
        sys.stdout.buffer.write(line.text.encode("utf-8", "surrogateescape"))
        sys.stdout.buffer.flush()
        kinds.update(dict.fromkeys(line.kinds))
    if kinds:
        output.warn(f"redacted: {', '.join(kinds).lower()}")
    return 0
