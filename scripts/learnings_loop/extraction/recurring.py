"""The errors that commands meet in run after run, and what the agent usually ran next."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..base.text import shorten, squeezed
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


class Tally:
    """Failed commands so far, by the shape of their error line."""

    def __init__(self) -> None:
        self.runs: dict[str, set[str]] = defaultdict(set)
        self.messages: dict[str, str] = {}  # redacted, for the errors that recur
        self.sequels: dict[str, dict[str, str]] = defaultdict(dict)  # each run's next command
        self.latest: dict[tuple[str, str], str] = {}  # the shape that each agent has just met

    def add_failure(self, run: str, failure: Event) -> None:
        lines = _COLOUR.sub("", failure.text).splitlines()
        if (cause := _cause(lines)) is None:
            return
        shape = self.latest[run, failure.agent] = _shape(lines[cause])
        self.runs[shape].add(run)
        self.sequels[shape].pop(run, None)  # what was tried last time did not get past it
        if len(self.runs[shape]) >= LEAST_RUNS and shape not in self.messages:
            # Only the lines around it may show that a line holds a secret.
            self.messages[shape] = shown_lines("\n".join(lines)).split("\n")[cause]

    def add_command(self, run: str, command: Event) -> None:
        if shape := self.latest.pop((run, command.agent), None):
            self.sequels[shape][run] = command.text

    def recurring(self) -> list[Error]:
        """The errors of three runs or more, the most widespread first."""
        found = [
            Error(_short(message), len(self.runs[shape]), _usual(self.sequels[shape].values()))
            for shape, message in self.messages.items()
        ]
        return sorted(found, key=lambda error: (-error.runs, error.message))


def _usual(commands: Iterable[str]) -> str | None:
    """One example of the most frequent command, whatever its paths and numbers."""
    alike = defaultdict(list)
    for command in commands:
        program, _, arguments = command.partition(" ")  # the program may itself be a path
        alike[program, _shape(arguments)].append(command)
    return _short(shown_lines(max(alike.values(), key=len)[-1])) if alike else None


def _cause(lines: list[str]) -> int | None:
    """The position of the line that says why a command failed; with no sign, the last line."""
    telling = [at for at, line in enumerate(lines) if line.strip() and not _NO_CAUSE.search(line)]
    signs = (at for sign in _CAUSES for at in telling if re.search(sign, lines[at][:300], re.I))
    return next(signs, telling[-1] if telling else None)


def _shape(text: str) -> str:
    """What two sightings have in common: the text without its paths, ids and numbers."""
    return squeezed(_DETAIL.sub("#", text[:1000]))


def _short(text: str) -> str:
    return shorten(squeezed(text), _SHOWN)
