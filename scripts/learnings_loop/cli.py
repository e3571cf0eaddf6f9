"""The verb table, and the one place that prints an error."""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from functools import partial

from . import __version__
from .base import paths
from .base.errors import LoopError
from .base.records import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import NoReturn

VERBS = {
    "The loop": {
        "wire": "add the loop to the project, a skill or a library",
        "recall": "print a home's lessons, before a run",
        "append": "add one lesson to a home",
        "mark": "record which lessons helped or were wrong",
        "review": "decide which lessons last",
    },
    "Set up": {
        "import": "bring in lessons that you keep in other files",
        "hook": "deliver lessons in Claude Code and Codex",
    },
    "Upkeep": {
        "consolidate": "list what is proposed",
        "audit": "check every wired home, and see what it gave",
        "tidy": "mend form and mask stored secrets",
        "archive": "make room",
        "candidates": "list runs that may hold a lesson",
        "instinct": "track a habit until it is worth approving",
    },
    "Before a release": {
        "queue": "list the routing lessons that block it",
        "lesson": "log, defer, close and verify one",
    },
    "Grow skills": {
        "mine": "look for lessons and skills in past work",
        "ledger": "stage ideas for a skill",
        "draft": "write a skill",
        "check": "check a skill, or a library for overlap",
    },
    "Plumbing": {
        "redact": "mask secrets, from stdin to stdout",
        "merge": "merge learnings files for git",
    },
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LoopError(f"{message}; see `{self.prog} --help`")


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> int:
    """Run `learnings VERB ...`. A script that stands for one verb passes its own name."""
    # A run is short. Collecting during it and at its exit would add a tenth to an append.
    gc.set_threshold(100_000)
    paths.forget()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _dispatch(list(sys.argv[1:] if argv is None else argv), prog)
        sys.stdout.flush()
        gc.freeze()
        return code
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except LoopError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(f"{error.filename or 'system'}: {error.strerror or error}", 2)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except Exception as error:
        if os.environ.get("LEARNINGS_DEBUG"):
            raise
        return _fail(f"a bug: {error!r}. Please report it, with LEARNINGS_DEBUG=1 set", 2)


def _dispatch(argv: list[str], prog: str | None) -> int:
    verb, *rest = argv or ["--help"]
    if verb in ("-h", "--help", "help", "--version"):
        print(__version__ if verb == "--version" else usage())
        return 0
    if not any(verb in verbs for verbs in VERBS.values()):
        raise LoopError(f"there is no verb '{verb}'; `learnings --help` lists them")
    module = importlib.import_module(f".commands.{verb}", __package__)
    parser = _Parser(
        prog=prog or f"learnings {verb}",
        description=module.__doc__,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=88),
    )
    module.arguments(parser)
    command: list[str] = []
    if verb == "lesson" and "--" in rest:
        rest, command = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    if "--text" in rest[:-1]:  # a lesson may start with a dash, which argparse takes for a flag
        at = rest.index("--text")
        rest[at : at + 2] = [f"--text={rest[at + 1]}"]
    args, extra = parser.parse_known_args(rest, argparse.Namespace(gate=command, prog=prog))
    if extra:
        hint = "a gate command goes after `--`" if verb == "lesson" else "is a quote missing?"
        parser.error(f"unrecognized arguments: {' '.join(extra)} ({hint})")
    return int(module.run(args))


def usage() -> str:
    lines = [
        "usage: learnings VERB [ARGUMENTS]",
        "",
        "Give coding agents a memory that a person controls. A lesson's home is a skill,",
        "`project` (this repository) or `personal` (you, in every project).",
    ]
    for job, verbs in VERBS.items():
        lines += ["", job, *(f"  {verb:<12} {summary}" for verb, summary in verbs.items())]
    return "\n".join([*lines, "", "`learnings VERB --help` explains one verb."])


def _fail(message: str, code: int) -> int:
    from .ui import output

    output.error(message)
    return code
