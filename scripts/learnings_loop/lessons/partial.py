"""Cut the archive and its rejections down to what bears on the other files, before parsing them.

Recall runs at every use of a skill, and most of a large archive cannot change what it says.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable

from .entry import ID_LENGTH, Entry, plain, split_tags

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
    ids = {one[:ID_LENGTH] for one in wanted}
    texts = {plain(text) for text in (*wanted, *(entry.text for entry in entries))}
    texts |= {text.rpartition(": ")[2] for text in texts}  # a heading may have been folded in

    def bears(bullet: str) -> bool:
        if bullet[:1] != "[" or bullet[11:14] == "] [" or bullet[11:13] != "] ":
            return True
        if "\n" in bullet and (
            bullet.count("\n") != bullet.count("\n  ") or bullet.count("```") % 2 or "~~~" in bullet
        ):
            return True
        body = bullet[13:]
        if "  " in body or body[-1:] == " " or body[:1] == " " or not body.isprintable():
            body = " ".join(body.split())
        text, tags = split_tags(body) if body[-1:] == ")" else (body, None)
        return (
            "-->" in body
            or "<!--" in body
            or not body.isprintable()
            or (tags is not None and tags.link is not None)
            or plain(text) in texts
            or f"{zlib.crc32(f'{bullet[1:11]}{chr(10)}{body}'.encode()) >> 4:07x}" in ids
        )

    head, *bullets = archive.split("\n- ")
    return "\n- ".join([head, *filter(bears, bullets)])
