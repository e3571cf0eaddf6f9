"""The one event type, and the record stream that both readers share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...base import jsonl
from ...base.files import MEGABYTE
from ...base.jsonl import Record, objects, string

PROMPT, CORRECTION, ASSISTANT = "prompt", "correction", "assistant"
SKILL, OUTCOME = "skill", "outcome"
SAVE, REFUSAL = "save", "refusal"  # a shell script that may hold an `append` or a `mark`
DELEGATED = (SKILL, SAVE, REFUSAL)  # what a run takes over from its sub-agents
LONGEST_LINE = 8 * MEGABYTE  # only a tool's output or an image is longer
LONGEST_SCRIPT = 100_000
_REFUSED = (
    *("not saved", "Read-only file system", "Operation not permitted", "Permission denied"),
    *("learnings: command not found", "learnings: not found", "command not found: learnings"),
)


class Event(NamedTuple):
    kind: str
    text: str = (
        ""  # for an outcome, the task that the sub-agent was given; else what was said or run
    )
    skill: str = ""
    folder: str = ""  # a skill's, or the one in which a script started
    agent: str = ""  # the sub-agent's type, if this happened in one
    succeeded: bool = True  # it finished, which does not mean that it was right
    time: str = ""  # as the client wrote it

    @property
    def day(self) -> date | None:
        """On this machine's calendar, which is the one that dates a lesson."""
        try:
            return datetime.fromisoformat(self.time.replace("Z", "+00:00")).astimezone().date()
        except (ValueError, OverflowError, OSError):
            return None


def records(path: Path, needles: tuple[bytes, ...] = (b"{",)) -> Iterator[Record]:
    """Each line that is a JSON object. A damaged, half-written or huge line is skipped.

    So is a line with none of `needles`. They only save parsing: a match proves nothing.
    """
    with open(path, "rb", buffering=MEGABYTE) as lines:
        while line := lines.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = lines.readline(MEGABYTE)
            elif any(map(line.__contains__, needles)) and (record := jsonl.loads(line)):
                yield record


def text_of(content: Any) -> str:
    """A message's text, whether it is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (string(block, "text") for block in objects(content))))


def may_save(script: str) -> bool:
    """A quick test, which spares parsing nearly every script."""
    return (
        len(script) <= LONGEST_SCRIPT
        and "learning" in script
        and re.search(r"\b(?:append|mark)", script) is not None
    )


def script_ended(script: Event, output: str, *, ran: bool, failed: bool) -> Event:
    """A pipe hides the exit code, so the output has the last word."""
    if not ran or any(sign in output for sign in _REFUSED):
        return script._replace(kind=REFUSAL, succeeded=False)
    return script._replace(succeeded=not failed and "error: " not in output)


def skill_use(folder: str) -> Event:
    name = folder.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return Event(SKILL, skill=name, folder=folder)
