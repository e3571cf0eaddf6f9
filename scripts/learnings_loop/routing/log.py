"""The routing log: one line an outcome, of which stalls and misroutes are lessons."""

from __future__ import annotations

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import dates, files, git, markdown
from ..base.errors import LoopError

CLASSES = ("STALL", "MISROUTE")
NAMES = ("skills/routing-log.md", "routing-log.md")
MAX_BYTES = 64 * files.MEGABYTE
PENDING, PASSED, FAILED = "pending", "verifier passed", "verifier failed"

_ARROW = r"(?:→|--?>|=>)"
_BULLET = r"\s*(?:[-*+•]\s*|\d{1,6}[.)]\s+)?"
_LESSON = re.compile(
    rf"{_BULLET}(?:[*`\[]*(?P<date>{dates.PATTERN}|\S*\d\S*?|YYYY-MM-DD)[*`\]:]*\s+(?:[—–-]\s+)?)?"
    r"[*`]*(?P<class>STALL|MISROUTE)[*`:]*(?:\s+|$)",
    re.IGNORECASE,
)
_DATED = re.compile(rf"{_BULLET}[*`\[]*{dates.PATTERN}")
_DASH = re.compile(r"[—–]|\s--?\s|→|\s->|\{deferred", re.IGNORECASE)
_DEFERRED = re.compile(r"\{deferred: ?user-decision ?([^{}]*)\}\.?$", re.IGNORECASE)
_FIX = re.compile(rf"{_ARROW} ?fix\b:? ?`?(?:([0-9a-f]{{7,40}})\b)?`?", re.IGNORECASE)
_RESULT = re.compile(rf"{_ARROW} ?result\b:? ?", re.IGNORECASE)
_OTHER_NOTE = re.compile(
    rf"\bFIXED\b|(?i:(?:{_ARROW}|[(\[;,—]) ?(?:fixed|pending)\b|\b(?:fixed|pending)\.?$)"
)


class Lesson(NamedTuple):
    line: int
    day: date
    key: str
    text: str  # the line without its bullet
    has_note: bool  # someone recorded a fix, in any form
    fix: str | None
    result: str
    deferred: date | None
    closed: bool


class Log(NamedTuple):
    path: Path
    lessons: list[Lesson]
    others: int  # dated lines of other classes


def locate(given: str | None) -> Path:
    """The log to use. It may not exist yet."""
    if given:
        return Path(given)
    folder, top = Path.cwd(), git.project_root()
    for place in (folder, *folder.parents):
        for name in NAMES:
            if (place / name).is_file():
                return place / name
        if place == top:
            break
    return top / NAMES[0 if (top / "skills").is_dir() else 1]


def read(path: Path, today: date) -> Log:
    if not path.exists():
        raise LoopError(f"{path}: no routing log; pass --log FILE, or start one with `lesson log`")
    log = parse(path, files.read(path, MAX_BYTES), today)
    if not log.lessons and not log.others:
        raise LoopError(f"{path}: no dated line; one reads `- YYYY-MM-DD STALL subject — text`")
    return log


def parse(path: Path, text: str, today: date) -> Log:
    document = markdown.scan(text)
    if document.unclosed is not None:
        raise LoopError(
            f"{path}:{document.unclosed + 1}: a comment or fence never closes; close it"
        )
    lessons, others, errors = [], 0, []
    for number, (line, kind) in enumerate(zip(document.lines, document.kinds), 1):
        if kind in (markdown.TEXT, markdown.AFTER_COMMENT):
            visible = line.rpartition("-->")[2] if kind == markdown.AFTER_COMMENT else line
            try:
                lesson = parse_line(visible, number, today)
            except ValueError as error:
                errors.append(f"{path}:{number}: {error}")
                continue
            lessons += [lesson] if lesson else []
            others += not lesson and _DATED.match(visible) is not None
    if errors:
        raise LoopError("\n".join(errors[:20]))
    return Log(path, lessons, others)


def parse_line(line: str, number: int, today: date) -> Lesson | None:
    """The lesson on a line, if it holds one. A ValueError names an invalid date."""
    line = " ".join(line.split())
    head = _LESSON.match(line)
    if not head or not (head["date"] or (head["class"].isupper() and _DASH.search(line))):
        return None
    day = _date(head["date"] or "", date.min, today, line)
    rest = line[head.end() :]
    key = f"{day} {head['class'].upper()} {_DASH.split(rest, maxsplit=1)[0].strip()}".strip()
    deferral = _DEFERRED.search(rest) if "{" in rest else None
    deferred = _date(deferral[1].strip(), date.min, today, line) if deferral else None
    notes = rest[: deferral.start()].rstrip() if deferral else rest
    fix, outcome = (next(reversed(list(p.finditer(notes))), None) for p in (_FIX, _RESULT))
    current = outcome if outcome and not (fix and fix.start() > outcome.start()) else None
    result = notes[current.end() :].lower().removesuffix(".") if current else ""
    word, *after = result.split() or [""]
    if word == "win" and after:
        _date(after[0].rstrip(".,;"), day, today, line)
    commit = fix[1].lower() if fix and fix[1] else None
    closed = bool(commit) and (result == PASSED or (word == "win" and len(after) == 1))
    has_note = bool(fix or outcome or _OTHER_NOTE.search(notes))
    text = line[head.start("date") :]
    return Lesson(
        number, day, key, text, has_note, commit, result, deferred, closed and not deferred
    )


def _date(spelled: str, earliest: date, today: date, line: str) -> date:
    day = dates.iso(spelled)
    if day is None:
        why = "write a real YYYY-MM-DD"
    elif day > today:
        why = "it is in the future"
    elif day < earliest:
        why = "a win cannot precede its lesson"
    else:
        return day
    raise ValueError(f"invalid date '{spelled}': {why}: {line[:200]}")


def normal_key(key: str) -> str:
    return " ".join(key.split()).casefold()


def find(log: Log, part: str) -> Lesson:
    """The lesson whose key is `part`, or the only one that contains it."""
    wanted = normal_key(part)
    matches = [lesson for lesson in log.lessons if normal_key(lesson.key) == wanted]
    matches = matches or [lesson for lesson in log.lessons if wanted in normal_key(lesson.key)]
    if not matches or not wanted:
        raise LoopError(f"{log.path}: no lesson's key contains '{part}'; see `learnings queue`")
    if len(matches) > 1:
        listing = "".join(f"\n  line {lesson.line}: {lesson.key}" for lesson in matches[:10])
        raise LoopError(f"{log.path}: {len(matches)} lessons match; give more of the key:{listing}")
    return matches[0]


def without_deferral(line: str) -> str:
    return _DEFERRED.sub("", line.rstrip()).rstrip()


def without_last_note(line: str) -> str:
    starts = [found.start() for found in _FIX.finditer(line)]
    return line[: max(starts, default=len(line))].rstrip()
