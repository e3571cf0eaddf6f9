"""The one event type, and the record stream that both readers share."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

from ...base import jsonl
from ...base.files import MEGABYTE
from ...base.jsonl import Record, objects, string
from ...base.records import NamedTuple

PROMPT = "prompt"  # the person typed `text`
ASSISTANT = "assistant"  # the agent said `text`
SKILL = "skill"  # `skill` was loaded, from `folder` if the transcript names one
OUTCOME = "outcome"  # a sub-agent of the type `agent` ended the task `text`
COMMAND = "command"  # the shell was given `text`
FAILURE = "failure"  # a command ran and failed, and printed `text`
SCRIPT = "script"  # Codex's JavaScript tool was given `text`
DELEGATED = (SKILL, COMMAND, FAILURE, SCRIPT)  # what a run takes over from its sub-agents
LONGEST_LINE = 8 * MEGABYTE  # only a tool's output or an image is longer


class Event(NamedTuple):
    kind: str
    text: str = ""
    skill: str = ""
    folder: str = ""
    agent: str = ""  # empty unless this happened in a sub-agent
    succeeded: bool = True  # the sub-agent finished, which does not mean that it was right
    time: str = ""  # as the client wrote it
    id: str = ""  # of Claude Code's record, which keeps it when a forked run copies it

    @property
    def day(self) -> date | None:
        """The day on this machine's calendar, which is the one that dates a lesson."""
        moment = local_time(self.time)
        return moment.date() if moment else None


def local_time(stamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(stamp.replace("Z", "+00:00")).astimezone()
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


def text_of(content: object) -> str:
    """A message's text, whether it is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (string(block, "text") for block in objects(content))))


def skill_use(folder: str) -> Event:
    name = folder.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return Event(SKILL, skill=name, folder=folder)
