"""One lesson: its date, its text and the marks that follow the text."""

from __future__ import annotations

import re
import zlib
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..base import dates

CONFIRMS, CONFLICTS, SUPERSEDES = "confirms", "conflicts", "supersedes"
MAX_LENGTH = 240
SEEN_AGAIN = "Seen again."  # the text of a confirmation whose lesson is too long to repeat


class Link(NamedTuple):
    kind: str
    target: str


class Marks(NamedTuple):
    link: Link | None = None
    auto: bool = False  # written by a model, with no person in the loop
    seen: int = 0  # with `since`, the evidence behind an approved lesson
    since: date | None = None

    def __str__(self) -> str:
        return (
            (f" (seen {self.seen}x since {self.since})" if self.since else "")
            + (f" ({self.link.kind} {self.link.target})" if self.link else "")
            + (" (auto)" if self.auto else "")
        )


class Entry(NamedTuple):
    id: str
    date: date | None
    section: str | None
    text: str
    marks: Marks
    body: str  # text and marks as written, on one line
    file: Path
    line: int  # its first and last line, counted from 1
    end: int
    place: str | None  # the heading that gives a copy the same section and date
    canonical: bool

    @property
    def tagged_superseded(self) -> bool:
        return self.text[:11].lower() in ("[superseded", "(superseded")


def short_hash(*parts: str) -> str:
    """Ids name things and guard nothing, so CRC-32 does, and spares an append loading OpenSSL."""
    return format(zlib.crc32("\n".join(parts).encode()), "08x")[:7]


def identify(day: date | None, body: str) -> str:
    return short_hash(str(day or ""), body)


def render(day: date | None, body: str) -> str:
    return f"- [{day}] {body}"


def split_marks(body: str) -> tuple[str, Marks]:
    """Part the text from the bracketed marks at its end."""
    marks = Marks()
    while body.endswith(")"):
        text, _, note = body[:-1].rpartition("(")
        word, _, rest = note.lower().partition(" ")
        if note.lower() == "auto" and not marks.auto:
            marks = marks._replace(auto=True)
        elif word in (CONFIRMS, CONFLICTS, SUPERSEDES) and is_id(rest) and not marks.link:
            marks = marks._replace(link=Link(word, rest))
        elif word == "seen" and not marks.since and (evidence := _evidence(rest)):
            marks = marks._replace(seen=evidence[0], since=evidence[1])
        else:
            break
        body = text.rstrip()
    return body, marks


def is_id(text: str) -> bool:
    return len(text) == 7 and not text.strip("0123456789abcdef")


def _evidence(note: str) -> tuple[int, date] | None:
    found = re.fullmatch(r"(\d{1,6}) ?(?:x|×|times) since (.+)", note)
    try:
        return (int(found[1]), dates.parse(found[2])) if found else None
    except ValueError:
        return None


def split_date(content: str) -> tuple[str | None, str]:
    """The date that opens a bullet, as spelled, and the rest with the date's dressing removed."""
    if content[:1] == "[" and content[11:13] == "] " and dates.iso(content[1:11]):
        spelled, rest = content[1:11], content[13:].lstrip()
    elif found := _leading_date(content):
        spelled, rest = found
    else:
        return None, content
    while rest.startswith(f"[{spelled}]"):  # an agent passed the date as part of the text
        rest = rest[len(spelled) + 2 :].lstrip()
    return spelled, rest


def _leading_date(content: str) -> tuple[str, str] | None:
    if not any(c.isdigit() for c in content[:14]):
        return None
    found = re.match(rf"(\*\*|__|\*|_|`)?[\[(]? ?({dates.PATTERN})(?: ?[\])])?", content)
    if not found:
        return None
    emphasis, rest = found[1] or "", content[found.end() :]
    title, closed, after = rest.partition(emphasis) if emphasis else ("", "", rest)
    if emphasis and closed and title.strip(" :—–-"):  # **[D] title:** keeps its emphasis
        return found[2], emphasis + title.lstrip(" :—–-") + emphasis + after
    rest = after if closed else rest
    return found[2], re.sub(r"^ ?(?::|[—–]|--?(?= )|\|(?= ))", "", rest).strip()


def split_trailing_date(content: str) -> tuple[str | None, str]:
    """The same for a date in brackets at the end."""
    if content.rstrip(".*_")[-1:] not in (")", "]"):
        return None, content
    found = re.search(rf" ?[*_]?[(\[]({dates.PATTERN})[)\]][*_]?(\.?)$", content)
    return (found[1], content[: found.start()] + found[2]) if found else (None, content)
