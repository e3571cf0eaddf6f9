"""One dated line in a file: its date, its text and the tags that follow the text.

An entry is known by a *key*, a hash of its date and its line. People see the key's first seven
digits, which are its *id*. Neither changes when the line moves or a formatter respells it.
"""

from __future__ import annotations

import re
import zlib
from datetime import date
from functools import lru_cache
from pathlib import Path

from ..base import dates
from ..base.records import NamedTuple
from . import sections

CONFIRMS, CONFLICTS, SUPERSEDES = "confirms", "conflicts", "supersedes"
MAX_LENGTH = 240
SEEN_AGAIN = "Seen again."  # the text of a confirmation that cannot repeat its lesson's words
ID_LENGTH, KEY_LENGTH = 7, 12

_ID_TAG = r"(?i) ?\(id ([0-9a-f]{12}|[0-9a-f]{7}), seen ([^()]{1,60})\)"
_CODE_SPAN = r"(`+[^`]*`+)"
_CODE_OR_FLAG = r"(`[^`]*`| -\w+)"
_ESCAPE = r"\\([!-/:-@\[-`{-~])"
_ENTITY = r"&#?\w+;"
_IN_ANGLES = r"<((?:\w+:|www\.|[^\s<>@]+@)[^\s<>]+)>"
_SELF_LINK = r"\[([^\s\[\]]+)\]\((?:mailto:|https?://)?\1\)"
_LINK_TITLE = r"(\]\(\S+ )'([^']*)'\)"


class Link(NamedTuple):
    kind: str
    target: str


class Tags(NamedTuple):
    link: Link | None = None
    auto: bool = False  # written by a model, with no person in the loop
    seen: int = 0  # with `since`, the evidence behind an approved lesson
    since: date | None = None
    id: str = ""  # on an approved line, its lesson's id, which lets a person edit the words

    def __str__(self) -> str:
        text = ""
        if self.since:
            lesson = f"id {self.id}, " if self.id else ""
            text += f" ({lesson}seen {self.seen}x since {self.since})"
        if self.link:
            text += f" ({self.link.kind} {self.link.target})"
        if self.auto:
            text += " (auto)"
        return text


NO_TAGS = Tags()


class Entry(NamedTuple):
    key: str  # what marks and decisions store; for an approved line, the id in its tag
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
    aliases: tuple[str, ...] = ()  # other keys under which it may have been stored

    @property
    def id(self) -> str:
        """The entry's own id. Verbs show its lesson's."""
        return self.key[:ID_LENGTH]

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key, *self.aliases)

    @property
    def identity(self) -> tuple[object, str, str]:
        """All that it says, as written. An edit of its file must leave this the same."""
        return self.date, self.heading, self.body

    @property
    def words(self) -> str:
        """What it says. A heading can reverse a bullet, so the two never part."""
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def is_reversed(self) -> bool:
        """True under a heading such as "Never do these", which gives its text the other meaning."""
        return bool(self.heading) and sections.forbids(self.heading)

    @property
    def is_tagged_line(self) -> bool:
        """True for an approved line that carries its lesson's id, which is then its key."""
        return self.key == self.tags.id

    @property
    def is_wordless(self) -> bool:
        """True for a confirmation that has no words of its own."""
        link = self.tags.link
        return link is not None and link.kind == CONFIRMS and self.text in ("", SEEN_AGAIN)

    @property
    def tagged_superseded(self) -> bool:
        return is_tagged_superseded(self.text)


def is_tagged_superseded(text: str) -> bool:
    return text[:11].lower() in ("[superseded", "(superseded")


@lru_cache(maxsize=4096)  # an entry's key and its `plain` words both need it
def spelling(text: str) -> str:
    """`text` with one spelling for the Markdown that formatters respell. Code spans stay as is.

    It is the spelling that people mostly type: no escapes, bare links, and `*` for emphasis.
    """
    if not ("_" in text or "*" in text or "\\" in text or "<" in text or "&" in text):
        if "](" not in text:
            return text  # as for most lessons
    parts = re.split(_CODE_SPAN, text)
    parts[::2] = map(_respelled, parts[::2])
    return "".join(parts)


def _respelled(prose: str) -> str:
    if "\\" in prose:
        prose = re.sub(_ESCAPE, r"\1", prose)
    if "&" in prose and re.search(_ENTITY, prose):
        import html

        prose = re.sub(_ENTITY, lambda name: html.unescape(name[0]).replace("\xa0", " "), prose)
    if "<" in prose:
        prose = re.sub(_IN_ANGLES, r"\1", prose)
    if "](" in prose:
        prose = re.sub(_LINK_TITLE, r'\1"\2")', re.sub(_SELF_LINK, r"\1", prose))

    if "_" not in prose and "*" not in prose:
        return prose

    def one_sign(signs: re.Match[str]) -> str:
        start, end = signs.span()
        is_inside_word = prose[start - 1 : start].isalnum() and prose[end : end + 1].isalnum()
        return ("_" if is_inside_word else "*") * (end - start)

    return re.sub(r"[*_]+", one_sign, prose)


def plain(words: str) -> str:
    """What identical texts have in common: their `spelling`, with no final stop."""
    return _without_stop(spelling(words))


def _without_stop(words: str) -> str:
    return words[:-1].rstrip() if words[-1:] in ".。" else words


def short_hash(*parts: str) -> str:
    """Ids name things and guard nothing, so CRC-32 does, and spares an append loading OpenSSL."""
    return format(zlib.crc32("\n".join(parts).encode()), "08x")[:ID_LENGTH]


def key_of(day: date | None, body: str, heading: str = "") -> str:
    """Twelve hex digits, of which the first seven do not depend on `heading`."""
    # A second CRC would collide together with the first; a remainder by a prime does not.
    data = f"{day or ''}\n{body}".encode()
    rest = int.from_bytes(heading.encode() + data, "big") % 1048573
    return f"{zlib.crc32(data) >> 4:07x}{rest:05x}"


def fingerprint(text: str) -> str:
    """A hash that stands for a lesson's words on any day, once they have left the home.

    Letter case counts only in code spans and flags.
    """
    parts = re.split(_CODE_OR_FLAG, plain(text))
    parts[::2] = map(str.casefold, parts[::2])
    return key_of(None, "words: " + "".join(parts))


def fingerprints(text: str) -> tuple[str, str]:
    """Each hash that a decision may hold for `text`: today's, and the caseless one of 0.2.0."""
    return fingerprint(text), key_of(None, _without_stop(text).casefold())


def wording_hash(text: str) -> str:
    """A hash of the words on any day. A linter may respace `*` in prose, and pad a code span."""
    parts = re.split(r" ?`+ ?([^`]*?) ?`+ ?", plain(text))
    parts[::2] = (re.sub(r" ?\* ?", "*", prose) for prose in parts[::2])
    return key_of(None, "`".join(parts))


def render(day: date | None, body: str) -> str:
    return f"- [{day}] {body}"


def split_tags(body: str) -> tuple[str, Tags]:
    """The text, and the bracketed tags at its end. An id counts wherever an edit has left it."""
    tags = NO_TAGS
    found = re.search(_ID_TAG, body) if ", seen " in body.lower() else None
    if found and (evidence := _evidence(found[2].lower())):
        tags = Tags(seen=evidence[0], since=evidence[1], id=found[1].lower())
        body = (body[: found.start()] + body[found.end() :]).strip()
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
    """The count and the day in a note such as `2x since 2026-03-02`."""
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
    found = re.match(rf"(\*\*|__|\*|_|`)?\\?[\[(]? ?({dates.PATTERN})(?: ?\\?[\])])?", content)
    if not found:
        return None
    emphasis, rest = found[1] or "", content[found.end() :]
    title, closed, after = rest.partition(emphasis) if emphasis else ("", "", rest)
    if emphasis and closed and title.strip(" :—–-"):  # **[D] title:** keeps its emphasis
        return found[2], emphasis + title.lstrip(" :—–-") + emphasis + after
    rest = after if closed else rest
    return found[2], re.sub(r"^ ?(?::|[—–]|--?(?= )|\|(?= ))", "", rest).strip()


def split_any_date(content: str) -> tuple[str | None, str]:
    """The date that opens a bullet, or else one in brackets at its end, and the rest."""
    if (opening := split_date(content))[0]:
        return opening
    if content.rstrip(".*_")[-1:] not in (")", "]"):
        return None, content
    found = re.search(rf" ?[*_]?\\?[(\[]({dates.PATTERN})\\?[)\]][*_]?(\.?)$", content)
    return (found[1], content[: found.start()] + found[2]) if found else (None, content)


def has_date(bullet: str) -> bool:
    """Tell whether a bullet's first line has a date of its own, and not only its heading's."""
    return bool(split_any_date(bullet.strip()[1:].strip())[0])
