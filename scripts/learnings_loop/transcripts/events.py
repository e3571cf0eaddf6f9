"""The one event type, and the record stream that both readers share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..base import jsonl
from ..base.files import MEGABYTE
from ..base.jsonl import Record, objects, string

PROMPT, CORRECTION, ASSISTANT = "prompt", "correction", "assistant"
SKILL, OUTCOME = "skill", "outcome"
LONGEST_LINE = 8 * MEGABYTE  # only a tool's output or an image is longer


class Event(NamedTuple):
    kind: str
    text: str = ""  # for an outcome, the task that the sub-agent was given
    skill: str = ""
    folder: str = ""
    agent: str = ""  # the sub-agent's type, if this happened in one
    succeeded: bool = True  # it finished, which does not mean that it was right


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


def skill_use(folder: str) -> Event:
    name = folder.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return Event(SKILL, skill=name, folder=folder)
