"""Cut the archive and its rejections down to what bears on the other files, before parsing them.

Recall runs at every use of a skill, and most of a large archive cannot change what it says.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable

from .entry import ID_LENGTH, NO_TAGS, Entry, is_id, plain, split_tags

_REJECTION = b'"action": "reject"'
_STORED_ID = rb'"([0-9a-f]{7})'


def ids_decided(reviews: bytes) -> set[str]:
    """Those that a decision other than a rejection names."""
    lines = b"\n".join(line for line in reviews.split(b"\n") if _REJECTION not in line)
    return set(map(bytes.decode, re.findall(_STORED_ID, lines)))


def without_rejections(reviews: bytes, ids: Collection[str]) -> bytes:
    """With a blank line for each sound rejection that names none of `ids`."""
    find = re.compile(_STORED_ID).findall

    def bears(line: bytes) -> bool:
        is_plain = _REJECTION in line and line.isascii() and b'"removed"' not in line
        return not is_plain or any(one.decode() in ids for one in find(line))

    return b"\n".join(line if bears(line) else b"" for line in reviews.split(b"\n"))


def bearing(archive: str, entries: list[Entry], named: Iterable[str]) -> str:
    """Without the canonical entries that none of `entries` repeats, and no id in `named` means."""
    wanted = [
        *named,
        *(e.key for e in entries),
        *(e.tags.link.target for e in entries if e.tags.link),
    ]
    ids = {int(one[:ID_LENGTH], 16) for one in wanted if is_id(one)}
    texts = {plain(text) for text in (*wanted, *(entry.text for entry in entries))}
    texts |= {text.rpartition(": ")[2] for text in texts}  # a heading may have been folded in

    def bears(bullet: str) -> bool:
        if bullet[:1] != "[" or bullet[11:13] != "] " or bullet[13:14] in "[ ":
            return True
        body = bullet[13:]
        if not body.isprintable() or "  " in body or body[-1] == " ":
            is_nested = body.count("\n") == body.count("\n  ") and "<!--" not in body
            if not is_nested or body.count("```") % 2 or "~~~" in body:
                return True
            if not (body := " ".join(body.split())).isprintable() or not body:
                return True
        text, tags = split_tags(body) if body[-1] == ")" else (body, NO_TAGS)
        checksum = zlib.crc32(f"{bullet[1:11]}\n{body}".encode())
        return checksum >> 4 in ids or plain(text) in texts or bool(tags.link) or body[-1] == ">"

    head, *bullets = archive.split("\n- ")
    return "\n- ".join([head, *filter(bears, bullets)])
