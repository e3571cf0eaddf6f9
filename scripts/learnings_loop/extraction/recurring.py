"""The errors that commands meet in run after run, and what the agent usually ran next."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from ..base.text import shorten
from ..clients.transcripts.events import Event
from ..storage.wording import shown_lines

LEAST_RUNS = 3
_SHOWN = 240  # characters of an error or a command
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# Signs of the line that names the cause, the surest first. A traceback indents the code it quotes.
_CAUSES = (
    r"^(?:\S.*?|\s+\w*)?(?:error|exception|fatal|panic)(?:\[\w+\]| \w*\d+)?: *\S",
    r"\b(?:cannot|can't|could not|unable|denied|refused|not found|no such|not set|missing)\b",
    r"\b(?:error|err|failed|unknown|invalid)\b",
)
# These name none: a warning, a count of tests, or an exit code that a program only passes on.
_NO_CAUSE = re.compile(
    r"(?i)^(?:npm )?warn|\b\d+ (?:failed|passed)\b|\] Error \d+$|\bexit (?:code|status):? \d+\.?$"
)
_DETAIL = re.compile(r"(?<!\S)\S*[/\\]\S*|\b(?=[a-z]*\d)[0-9a-f-]{7,}\b|\b\w{32,}|\d+")


class Error(NamedTuple):
    message: str  # one example of it
    runs: int
    next: str | None


class _Sightings:
    """The runs in which something was seen, and one example of it."""

    def __init__(self) -> None:
        self.runs: set[str] = set()
        self.example = ""


class Tally:
    def __init__(self) -> None:
        self.errors: dict[str, _Sightings] = defaultdict(_Sightings)  # by shape
        self.sequels: dict[str, dict[str, _Sightings]] = defaultdict(
            lambda: defaultdict(_Sightings)
        )
        self.last: dict[
            tuple[str, str], str
        ] = {}  # how each run's, and sub-agent's, last one failed

    def add(self, run: str, command: Event) -> None:
        """Count a command. A retry that meets the same error is not what came next."""
        output = _COLOUR.sub("", command.error)
        lines = output.splitlines()
        cause = _cause(lines)
        shape = "" if cause is None else _shape(lines[cause])
        before, self.last[run, command.agent] = self.last.get((run, command.agent)), shape
        if before and before != shape:
            program, _, arguments = command.text.partition(" ")  # a program may be a path
            sequel = self.sequels[before][f"{program} {_shape(arguments)}"]
            sequel.runs.add(run)
            sequel.example = command.text
        if cause is not None:
            error = self.errors[shape]
            error.runs.add(run)
            if len(error.runs) >= LEAST_RUNS and not error.example:
                # Only the lines around it may show that a line holds a secret.
                error.example = shown_lines("\n".join(lines)).split("\n")[cause]

    def recurring(self) -> list[Error]:
        """The errors of three runs or more, the most widespread first."""
        found = []
        for shape, error in self.errors.items():
            if len(error.runs) >= LEAST_RUNS:
                usual = max(
                    self.sequels[shape].values(), key=lambda seen: len(seen.runs), default=None
                )
                command = _short(shown_lines(usual.example)) if usual else None
                found.append(Error(_short(error.example), len(error.runs), command))
        return sorted(found, key=lambda error: (-error.runs, error.message))


def _cause(lines: list[str]) -> int | None:
    """The position of the line that says why a command failed; with no sign, the last line."""
    telling = [at for at, line in enumerate(lines) if line.strip() and not _NO_CAUSE.search(line)]
    signs = (at for sign in _CAUSES for at in telling if re.search(sign, lines[at][:300], re.I))
    return next(signs, telling[-1] if telling else None)


def _shape(text: str) -> str:
    """What two sightings have in common: the text without its paths, ids and numbers."""
    return " ".join(_DETAIL.sub("#", text[:1000]).split())


def _short(text: str) -> str:
    return shorten(" ".join(text.split()), _SHOWN)
