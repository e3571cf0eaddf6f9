"""Read and write `learnings.reviews.jsonl`: one JSON object a line, each read by itself."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path

from ..base import dates, files, jsonl, markdown
from ..base.errors import Finding, UnreadableFile
from ..base.jsonl import Record
from ..base.records import NamedTuple
from . import older_decisions
from .decision import ACTIONS, DAMAGED, RETIRE, Decision
from .entry import Entry, is_id, key_of

SCHEMA_VERSION = 2
_LISTS = ("entries", "replaces", "answers", "about", "removed", "words", "archived")
_STRINGS = ("kind", "lesson", "added", "to", "evidence")


class DecisionFile(NamedTuple):
    decisions: list[Decision]
    problems: list[Finding]  # the lines that are no decisions
    texts: list[tuple[int, str]]  # all the free text in the file, by line


def load(path: Path, data: bytes, entries: Sequence[Entry] = ()) -> DecisionFile:
    """The file's decisions, all in today's form. The home's `entries` complete older ones."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnreadableFile(path, 1, "saved as UTF-16; save the file as UTF-8")
    file = DecisionFile([], [], [])
    first_version: list[Decision] = []
    for number, line in enumerate(_lines(data), 1):
        if not line.strip(files.BOM + " \t\r\n"):
            continue
        record = _record(line)
        decision = _decision(record, number) if record else None
        if record and decision:
            is_current = record["schema_version"] == SCHEMA_VERSION
            (file.decisions if is_current else first_version).append(decision)
            texts = filter(None, (decision.added, decision.to, *decision.removed))
            file.texts.extend((number, text) for text in texts)
        else:
            file.texts.append((number, line))
            file.problems.append(_problem(path, number, record))
            file.decisions.append(Decision(DAMAGED, _salvaged(line), date.max, id=f"line {number}"))
    return file._replace(
        decisions=older_decisions.translated(first_version, file.decisions, entries)
    )


def _problem(path: Path, number: int, record: Record | None) -> Finding:
    if record is None:
        return Finding(path, number, "bad-json", "not a JSON object; mend the line")
    if record.get("schema_version") not in (1, SCHEMA_VERSION):
        message = "a decision in a format that this release does not know; update the toolkit"
        return Finding(path, number, "bad-decision", message)
    return Finding(path, number, "bad-decision", "not a decision; mend the line")


def _salvaged(line: str) -> tuple[str, ...]:
    """The ids on a damaged line, with every reading of one that has lost a digit."""
    found = re.findall(r"\b(?:[0-9a-f]{12}|[0-9a-f]{7})\b", line)
    for head, tail in re.findall(r'"([0-9a-f]{0,11})[^0-9a-f"]([0-9a-f]{0,12})"', line):
        found += [head + digit + rest for digit in "0123456789abcdef" for rest in (tail, tail[1:])]
    return tuple(filter(is_id, found))


def _lines(data: bytes) -> list[str]:
    return markdown.split_lines(data.decode("utf-8", "surrogateescape"))


def _record(line: str) -> Record | None:
    """The line's JSON object. One with a byte that is not UTF-8 is none."""
    return jsonl.loads(line.encode(errors="surrogateescape"))


def _decision(record: Record, line: int) -> Decision | None:
    """The decision that a record holds, or None if it lacks a part."""
    version, action = record.get("schema_version"), record.get("action")
    fields: Record = {key: str(record[key]) for key in _STRINGS if key in record}
    for key in _LISTS:
        if key in record:
            if not isinstance(record[key], list):
                return None
            fields[key] = tuple(map(str, record[key]))
    day = dates.iso(str(record.get("date")))
    if not day or "entries" not in fields:
        return None
    if version == SCHEMA_VERSION and action in ACTIONS and isinstance(record.get("call"), int):
        return Decision(action, date=day, call=record["call"], id=str(record.get("id")), **fields)
    if version == 1 and action in (*ACTIONS, older_decisions.QUESTION):
        if action == RETIRE and "text" in record:
            fields["removed"] = (str(record["text"]),)
        # Version 1 has no clock: within a day, its order is that of the file.
        return Decision(action, date=day, call=day.toordinal() * 100_000 + line, **fields)
    return None


def signed(decision: Decision) -> Decision:
    """The decision with an id. No text goes into that, so erasing words leaves it the same."""
    facts = (decision.call, decision.action, decision.kind, decision.entries, decision.replaces)
    return decision._replace(id=key_of(decision.date, repr(facts)))


def _dumps(decision: Decision) -> str:
    fields = {key: value for key, value in decision._asdict().items() if value}
    fields.pop("is_shipped", None)
    head = {"schema_version": SCHEMA_VERSION, "date": "", "action": "", "entries": []}
    return json.dumps({**head, **fields, "date": str(decision.date)}, ensure_ascii=False)


def rewritten(
    data: bytes, new: Iterable[Decision], scrub: Callable[[str], str] | None = None
) -> bytes:
    """The file with `new` at its end, and with `scrub` applied to every text that it keeps."""
    lines = _lines(data)
    if scrub:
        lines = [_scrubbed(line, scrub) for line in lines]
    text = "".join(lines)
    if added := [_dumps(decision) for decision in new]:
        text = markdown.add_lines(text, added)
    return text.encode("utf-8", "surrogateescape")


def _scrubbed(line: str, scrub: Callable[[str], str]) -> str:
    body = line.rstrip("\r\n")
    record = _record(line)
    if record is None:
        return scrub(body) + line[len(body) :]
    after = dict(record)
    for key in ("text", "added", "to"):
        if isinstance(record.get(key), str):
            after[key] = scrub(record[key])
    if isinstance(record.get("removed"), list):
        after["removed"] = [text for old in record["removed"] if (text := scrub(str(old)))]
    return line if after == record else json.dumps(after, ensure_ascii=False) + line[len(body) :]
