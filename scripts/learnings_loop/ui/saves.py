"""What a person is told of the saves that wait in an outbox or in the queue."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from ..base.errors import Refusal
from ..base.text import count, visible
from ..loop import filing
from ..loop.filing import Waiting
from ..storage.outbox import Save
from ..storage.wording import shown
from . import output


def summary(save: Save) -> str:
    """The entry's text, or the marks in words."""
    if save.marks:
        return "marks: " + ", ".join(f"{kind} {' '.join(ids)}" for kind, ids in save.marks)
    link = f"({save.link.kind} {save.link.target})" if save.link else ""
    return f"{shown(save.text or '')} {link}".strip()


def line(record: Waiting) -> str:
    """A record's id, home and content, and why it was not filed."""
    if record.save is None:
        text = f"{record.id} {record.file}"
    else:
        home = record.home.name if record.home else record.save.home
        text = f"{record.id} [{record.save.date}] for {home}: {summary(record.save)}"
    if record.home and record.clone and not record.is_from([Path.cwd()]):
        text += f"  <- held in {record.workspace}; file it there"
    if record.reason:
        text += f"  <- not filed: {record.reason}"
    return output.without_secrets(visible(text, mark="\ufffd"))


def as_json(record: Waiting) -> dict[str, object]:
    save = record.save
    return {
        "id": record.id,
        "home": record.home.folder if record.home else None,
        "date": save.date if save else None,
        "text": summary(save) if save else None,
        "reason": record.reason or None,
        "file": record.file,
    }


def report(filed: Sequence[Waiting], left: Sequence[Waiting]) -> dict[str, object]:
    """The keys that a verb which files adds to its JSON."""
    return {"filed": list(map(as_json, filed)), "waiting": list(map(as_json, left))}


def file_for(arguments: Sequence[str], today: date) -> list[Waiting]:
    """File what waits for these PATHs. A queue that cannot be written stops no verb."""
    try:
        return filing.file_for(arguments, today)
    except Refusal as error:
        output.warn(f"warning: the saves that wait were not filed: {error}")
        return []


def tell(filed: Sequence[Waiting], left: Sequence[Waiting]) -> None:
    """Print what was filed, and what still waits."""
    if filed:
        output.say(f"Filed {count(len(filed), 'save')} from the outbox:")
    for record in filed:
        output.say(f"  {line(record)}")
    if left:
        output.say(
            f"In the outbox: {count(len(left), 'save')}. `tidy PATH --apply` files what it can, "
            f"and `{output.invocation()} candidates dismiss ID` drops one."
        )
    for record in left:
        output.say(f"  {line(record)}")
