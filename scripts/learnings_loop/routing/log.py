"""Read the routing log. Each dated line is an outcome; stalls and misroutes are incidents."""

from __future__ import annotations

import re
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ..base import dates, files, lookup, markdown, paths
from ..base.errors import LoopError
from ..base.text import squeezed
from ..redaction import clean

CLASSES = ("STALL", "MISROUTE")
NAMES = ("skills/routing-log.md", "routing-log.md")
MAX_BYTES = 64 * files.MEGABYTE
FORM = "- YYYY-MM-DD STALL subject — text"
PENDING, PASSED, FAILED = "pending", "verifier passed", "verifier failed"

_MOST_ERRORS = 20
_ARROW = r"(?:→|--?>|=>)"
_BULLET = r"[\s>]*(?:[-*+•]\s*|\d{1,6}[.)]\s+)?(?:\[[ xX]\]\s+)?"
_DASH = re.compile(r"[—–]|\s--?\s|→|\s->|\{deferred", re.IGNORECASE)  # ends the subject
_INCIDENT = re.compile(
    rf"{_BULLET}(?:[*`\[]*(?P<date>{dates.PATTERN}|\S*\d\S*?|YYYY-MM-DD)[*`\]:]*\s+(?:[—–-]\s+)?)?"
    rf"[*`\[]*(?P<class>{'|'.join(CLASSES)})[*`\]:]*(?:\s+|$)",
    re.IGNORECASE,
)
_DATED = re.compile(rf"{_BULLET}[*`\[]*{dates.PATTERN}")
_AFTER_DATE = re.compile(rf"(?:{_BULLET})[\W_]*{dates.PATTERN}[\W_]*([\w-]*)")
_MISSPELT_CLASS = re.compile(r"STAL(?:L\w*)?|MIS+[-_]?R\w+", re.IGNORECASE)
# A note about the classes: a title, or a line that defines or lists them.
_ABOUT_CLASSES = re.compile(
    r"^\s*#|^\W*`[A-Z]+`|\b(?i:an?|each|every|the) (?:STALL|MISROUTE)|STALL\W+(?:\w+ )?MISROUTE"
    r"|(?:STALL|MISROUTE) (?:is|means)\b"
)
_DEFERRED = re.compile(r"\{deferred: ?user-decision ?([^{}]*)\}\.?$", re.IGNORECASE)
_FIX = re.compile(rf"{_ARROW} ?fix\b:? ?`?(?:([0-9a-f]{{7,64}})\b)?`?", re.IGNORECASE)
_RESULT = re.compile(rf"{_ARROW} ?result\b:? ?", re.IGNORECASE)
_OTHER_NOTE = re.compile(
    rf"\bFIXED\b|(?i:(?:{_ARROW}|[(\[;,—]) ?(?:fixed|pending)\b|\b(?:fixed|pending)\.?$)"
)


class Incident(NamedTuple):
    line: int
    day: date
    key: str  # DATE CLASS subject
    text: str  # the line without its bullet
    has_note: bool  # someone recorded a fix, in any form
    fix: str | None  # the commit, as the line spells it
    result: str
    deferred: date | None
    closed: bool


class Log(NamedTuple):
    path: Path
    incidents: list[Incident]
    others: int  # dated lines of other classes


def locate(given: str | None) -> Path:
    """The log to use. It may not exist yet."""
    if given:
        return Path(given)
    folder, top = Path.cwd(), paths.project_root()
    for place in (folder, *folder.parents):
        for name in NAMES:
            if (place / name).is_file():
                return place / name
        if place == top:
            break
    return top / (NAMES[0] if (top / "skills").is_dir() else NAMES[1])


def read(path: Path, today: date) -> Log:
    if not path.exists():
        raise LoopError(f"{path}: no routing log; pass --log FILE, or start one with `lesson log`")
    log = parse(path, files.read(path, MAX_BYTES), today)
    if not log.incidents and not log.others:
        raise LoopError(f"{path}: no dated line; one reads `{FORM}`")
    return log


def parse(path: Path, text: str, today: date) -> Log:
    """The log in `text`. One error names the lines that are meant as incidents and are not."""
    document = markdown.scan(text)
    if document.unclosed is not None:
        raise LoopError(f"{path}:{document.unclosed + 1}: a comment or fence never closes; end it")
    incidents, others, errors = [], 0, []
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds), 1):
        if kind == markdown.AFTER_COMMENT:
            line = re.sub(r"^.*?-->(?:\s*<!--.*?-->)*", "", line)
        elif kind not in (markdown.TEXT, markdown.HEADING):
            continue
        try:
            if incident := parse_line(line, number, today):
                incidents.append(incident)
            elif _is_mistyped(line):  # passed over, it would let a release through
                raise ValueError(f"invalid date or class; write `{FORM}`, or hide it in <!-- -->")
            elif _DATED.match(line):
                others += 1
        except ValueError as error:
            errors.append(f"{path}:{number}: {error}: {clean(line.strip())[:200]}")
            if len(errors) == _MOST_ERRORS:
                break
    if errors:
        raise LoopError("\n".join(errors))
    return Log(path, incidents, others)


def parse_line(line: str, number: int, today: date) -> Incident | None:
    """The incident on a line, if it holds one. A ValueError names an invalid date."""
    line = squeezed(line)
    head = _INCIDENT.match(line)
    if not head or not head["date"]:
        return None
    day = _date(head["date"], date.min, today)
    rest = line[head.end() :]
    key = f"{day} {head['class'].upper()} {_DASH.split(rest, maxsplit=1)[0].strip()}".strip()
    deferral = _DEFERRED.search(rest) if "{" in rest else None
    deferred = _date(deferral[1].strip(), date.min, today) if deferral else None
    notes = rest[: deferral.start()].rstrip() if deferral else rest
    fix, outcome = _last(_FIX, notes), _last(_RESULT, notes)
    result = ""
    if outcome and not (fix and fix.start() > outcome.start()):  # a later fix has no result yet
        result = notes[outcome.end() :].lower().removesuffix(".")
    if win := re.match(r"win (\S+)", result):
        _date(win[1].rstrip(".,;"), day, today)
    commit = fix[1].lower() if fix and fix[1] else None
    has_passed = result == PASSED or (win is not None and win[0] == result)
    closed = bool(commit) and has_passed and not deferred
    has_note = bool(fix or outcome or _OTHER_NOTE.search(notes))
    text = line[head.start("date") :]
    return Incident(number, day, key, text, has_note, commit, result, deferred, closed)


def _is_mistyped(line: str) -> bool:
    """Tell whether `line`, which holds no incident, has a class where an incident's would be."""
    if dated := _AFTER_DATE.match(line):
        word, subject = dated[1], _DASH.split(line[dated.end() :])[0]
        is_misplaced = word.upper() != "WIN" and _opens_with_class(subject)
        return is_misplaced or _MISSPELT_CLASS.fullmatch(word) is not None
    is_sentence = line.lstrip()[:1].isalpha() and line.rstrip().endswith((".", ":"))
    is_note = _ABOUT_CLASSES.search(line) or (is_sentence and not _DASH.search(line))
    return not is_note and _opens_with_class(line)


def _opens_with_class(text: str) -> bool:
    """Tell whether a class is among the first five words, outside any example in backticks."""
    words = re.findall(r"[^\W_][\w-]*", re.sub(r"`[^` ]* [^`]*`", "", text[:200]))
    return not set(CLASSES).isdisjoint(words[:5])


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None


def _date(spelled: str, earliest: date, today: date) -> date:
    day = dates.iso(spelled)
    if day is None:
        why = "write a real YYYY-MM-DD"
    elif day > today:
        why = "it is in the future"
    elif day < earliest:
        why = "a win cannot precede its lesson"
    else:
        return day
    raise ValueError(f"invalid date '{spelled}': {why}")


def find(log: Log, part: str) -> Incident:
    """The incident whose key is `part`, or the only one that contains it."""
    hint = f"their keys are in {log.path}"
    return lookup.find(part, log.incidents, attrgetter("key"), noun="lessons", hint=hint)


def without_deferral(line: str) -> str:
    return _DEFERRED.sub("", line.rstrip()).rstrip()


def without_last_note(line: str) -> str:
    note = _last(_FIX, line)
    return line[: note.start()].rstrip() if note else line
