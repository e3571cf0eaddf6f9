"""One dated line in a file: its date, its text and the tags that follow the text."""

from __future__ import annotations

import re
import zlib
from datetime import date
from pathlib import Path

from ..base import dates
from ..base.records import NamedTuple

CONFIRMS, CONFLICTS, SUPERSEDES = "confirms", "conflicts", "supersedes"
MAX_LENGTH = 240
SEEN_AGAIN = "Seen again."  # the text of a confirmation that cannot repeat its lesson's words
ID_LENGTH, KEY_LENGTH = 7, 12


class Link(NamedTuple):
    kind: str
    target: str


class Tags(NamedTuple):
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


NO_TAGS = Tags()


class Entry(NamedTuple):
    key: str  # the id with five more digits: what marks and decisions store
    date: date | None
    section: str | None
    heading: str  # of the headings above it that name no section, such as "Never do these"
    text: str
    tags: Tags
    body: str  # text and tags as written, on one line
    role: str  # the standard name of its file; REVIEWS for a line that only a decision keeps
    file: Path
    line: int  # its first and last line, counted from 1
    end: int
    place: tuple[str, ...]  # the headings that give a copy the same meaning
    canonical: bool

    @property
    def id(self) -> str:
        return self.key[:ID_LENGTH]

    @property
    def identity(self) -> tuple[object, str, str]:
        """Two entries may share an id. Only those that share this are one entry."""
        return self.date, self.heading, self.body

    @property
    def words(self) -> str:
        """What it says. A heading can reverse a bullet, so the two never part."""
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def is_wordless(self) -> bool:
        link = self.tags.link
        return link is not None and link.kind == CONFIRMS and self.text in ("", SEEN_AGAIN)

    @property
    def tagged_superseded(self) -> bool:
        return is_tagged_superseded(self.text)


def is_tagged_superseded(text: str) -> bool:
    return text[:11].lower() in ("[superseded", "(superseded")


def plain(words: str) -> str:
    """What identical texts have in common: spacing and a final stop make no difference."""
    return words[:-1].rstrip() if words[-1:] in ".。" else words


def short_hash(*parts: str) -> str:
    """Ids name things and guard nothing, so CRC-32 does, and spares an append loading OpenSSL."""
    return format(zlib.crc32("\n".join(parts).encode()), "08x")[:ID_LENGTH]


def key_of(day: date | None, body: str, heading: str = "") -> str:
    # A second CRC would collide together with the first; a remainder by a prime does not.
    data = f"{day or ''}\n{body}".encode()
    rest = int.from_bytes(heading.encode() + data, "big") % 1048573
    return f"{zlib.crc32(data) >> 4:07x}{rest:05x}"


def fingerprint(text: str) -> str:
    """Stands for a lesson's words on any day, once they are erased."""
    return key_of(None, plain(text).casefold())


def render(day: date | None, body: str) -> str:
    return f"- [{day}] {body}"


def split_tags(body: str) -> tuple[str, Tags]:
    """Part the text from the bracketed tags at its end."""
    tags = NO_TAGS
    while body.endswith(")"):
        text, _, note = body[:-1].rpartition("(")
        word, _, rest = note.lower().partition(" ")
        if note.lower() == "auto" and not tags.auto:
            tags = tags._replace(auto=True)
        elif word in (CONFIRMS, CONFLICTS, SUPERSEDES) and is_id(rest) and not tags.link:
            tags = tags._replace(link=Link(word, rest))
        elif word == "seen" and not tags.since and (evidence := _evidence(rest)):
            tags = tags._replace(seen=evidence[0], since=evidence[1])
        else:
            break
        body = text.rstrip()
    return body, tags


def is_id(text: str) -> bool:
    return len(text) in (ID_LENGTH, KEY_LENGTH) and not text.strip("0123456789abcdef")


def _evidence(note: str) -> tuple[int, date] | None:
    times, _, since = note.partition(" since ")
    times = times.removesuffix("times").rstrip("x×").rstrip()
    try:
        return (int(times), dates.parse(since)) if times.isdecimal() and len(times) < 7 else None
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
