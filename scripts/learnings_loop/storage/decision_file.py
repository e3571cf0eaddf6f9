"""What a person chose: one JSON object a line. Each line is read by itself."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path

from ..base import dates, files, markdown
from ..base.errors import Finding, UnreadableFile
from ..base.records import TYPE_CHECKING
from .decision import ACTIONS, APPROVE, DAMAGED, DISMISS, RETIRE, Decision
from .entry import is_id, key_of, short_hash

if TYPE_CHECKING:
    from typing import Any

SCHEMA_VERSION = 2
_LISTS = ("entries", "replaces", "answers", "about", "removed")
_STRINGS = ("kind", "lesson", "added", "to", "evidence")


def load(path: Path, data: bytes) -> tuple[list[Decision], list[Finding], list[tuple[int, str]]]:
    """The decisions, the lines that are none, and each text with its line."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnreadableFile(path, 1, "saved as UTF-16; save the file as UTF-8")
    texts = []
    decisions: list[Decision] = []
    problems = []
    repeats: Counter[str] = Counter()
    for number, line in enumerate(_lines(data), 1):
        if not line.strip(files.BOM + " \t\r\n"):
            continue
        record = _record(line)
        decision = record and _decision(record, number, repeats)
        if decision:
            texts += [(number, t) for t in (decision.added, decision.to, *decision.removed) if t]
            decisions.append(decision)
            continue
        code, message = "bad-decision", "not a decision; mend the line"
        if record is None:
            code, message = "bad-json", "not a JSON object; mend the line"
        elif record.get("schema_version") not in (1, SCHEMA_VERSION):
            message = "a decision in a format that this release does not know; update the toolkit"
        texts.append((number, line))
        problems.append(Finding(path, number, code, message))
        decisions.append(Decision(DAMAGED, _salvaged(line), date.max, id=f"line {number}"))
    return _with_rewordings_joined(decisions), problems, texts


def _salvaged(line: str) -> tuple[str, ...]:
    """The ids on a damaged line, with every reading of one that has lost a digit."""
    found = re.findall(r"\b(?:[0-9a-f]{12}|[0-9a-f]{7})\b", line)
    for head, tail in re.findall(r'"([0-9a-f]{0,11})[^0-9a-f"]([0-9a-f]{0,12})"', line):
        found += [head + digit + rest for digit in "0123456789abcdef" for rest in (tail, tail[1:])]
    return tuple(filter(is_id, found))


def _lines(data: bytes) -> list[str]:
    return markdown.split_lines(data.decode("utf-8", "surrogateescape"))


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line.removeprefix(files.BOM).encode())
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _decision(record: dict[str, Any], line: int, repeats: Counter[str]) -> Decision | None:
    version, action = record.get("schema_version"), record.get("action")
    fields: dict[str, Any] = {key: str(record[key]) for key in _STRINGS if key in record}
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
    if version != 1 or action not in (*ACTIONS, "question"):
        return None
    # Version 1 has no ids and no clock: its order is that of the file.
    name = short_hash(str(day), action, *fields["entries"])
    repeats[name] += 1
    if action == "question":
        action = APPROVE
        fields.update(entries=(fields.get("lesson", ""),), about=fields["entries"])
    elif action == DISMISS and fields.get("kind") == "conflict":
        fields["answers"] = fields["entries"]
    if action == RETIRE and "text" in record:
        fields["removed"] = (str(record["text"]),)
    call = day.toordinal() * 100_000 + line
    return Decision(action, date=day, call=call, id=f"{name}.{repeats[name]}", version=1, **fields)


def _with_rewordings_joined(decisions: list[Decision]) -> list[Decision]:
    """Version 1 wrote one rewording as a retirement of the old line, and then an approval."""
    for i in range(len(decisions) - 2, -1, -1):
        one, following = decisions[i : i + 2]
        if one.version == 1 and one.action == RETIRE and one.entries == (one.lesson,):
            if following.action == APPROVE and one.lesson in following.entries:
                decisions[i + 1] = following._replace(removed=one.removed)
                del decisions[i]
    return decisions


def signed(decision: Decision) -> Decision:
    """With its id. No text goes into that, so masking or forgetting words leaves it the same."""
    facts = (decision.call, decision.action, decision.kind, decision.entries, decision.replaces)
    return decision._replace(id=key_of(decision.date, repr(facts)))


def _dumps(decision: Decision) -> str:
    fields = {key: value for key, value in decision._asdict().items() if value}
    del fields["version"]
    head = {"schema_version": SCHEMA_VERSION, "date": "", "action": "", "entries": []}
    return json.dumps({**head, **fields, "date": str(decision.date)}, ensure_ascii=False)


def rewritten(
    data: bytes, new: Iterable[Decision], scrub: Callable[[str], str] | None = None
) -> bytes:
    """The file with `new` at its end, and with `scrub` applied to every text that it keeps."""
    lines = _lines(data)
    if scrub:
        lines = [_scrubbed(line, scrub) for line in lines]
    text = markdown.add_lines("".join(lines), added) if (added := [*map(_dumps, new)]) else None
    return (text or "".join(lines)).encode("utf-8", "surrogateescape")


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
        after["removed"] = [text for one in record["removed"] if (text := scrub(str(one)))]
    return line if after == record else json.dumps(after, ensure_ascii=False) + line[len(body) :]
