"""Tell a mistyped incident, such as `- yesterday STALL csv-import`, from a note about the log.

It must stop the queue: passed over, it would let a release through.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..base import dates

CLASSES = ("STALL", "MISROUTE")
BULLET = r"[\s>]*(?:[-*+•]\s*|\d{1,6}[.)]\s+)?(?:\[[ xX]\]\s+)?"
DASH = re.compile(r"[—–]|\s--?\s|→|\s->|\{deferred", re.IGNORECASE)  # ends the subject

_CLASS = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(CLASSES)})(?![^\W_])", re.IGNORECASE)
_AFTER_DATE = re.compile(rf"(?:{BULLET})[\W_]*{dates.PATTERN}[\W_]*([^\W\d_][\w-]*)?")
_ITEM = re.compile(r"[\s>]*(?:[-*+•|]|\d{1,6}[.)])")
# Beside one of these, a class is a noun in a sentence: "each STALL", "STALL and MISROUTE".
_BEFORE_A_NOUN = frozenset("a an the each every any no only one of as for and or is are".split())
_AFTER_A_NOUN = frozenset("and or is are means".split())
_OPENING = 200  # characters in which a class is looked for


def cause(line: str) -> str:
    """Why `line`, which holds no incident, cannot be passed over; or "" if it can."""
    line = line.strip()[:_OPENING]
    if dated := _AFTER_DATE.match(line):
        meant = _hides_a_class(dated[1] or "", line[dated.end() :])
        return "a lesson that cannot be read" if meant else ""
    return "invalid date: none opens this lesson" if _opens_like_an_incident(line) else ""


def _hides_a_class(word: str, rest: str) -> bool:
    """Tell whether `word`, which follows a date, is a misspelled class or has one close behind."""
    if word.upper() == "WIN":
        return False
    reach = 1 if word.isupper() else 4  # a word in capitals is another class, or a time zone
    nearby = re.findall(r"\w[\w-]*", rest)[:reach]
    return _resembles_a_class(word) or any(name in nearby for name in CLASSES)


@lru_cache(maxsize=256)
def _resembles_a_class(word: str) -> bool:
    """STALLED and MISROTUE do. STALE and INSTALL are classes of their own."""
    from difflib import SequenceMatcher  # most logs never get here

    word = word.upper()
    return any(
        word.startswith(name.removesuffix("E"))
        or (word[:1] == name[0] and SequenceMatcher(None, word, name).ratio() > 0.8)
        for name in CLASSES
    )


def _opens_like_an_incident(line: str) -> bool:
    """Tell whether a class stands where it would after a date, whatever is in the date's place."""
    item = _ITEM.match(line)
    text = re.sub(r"`[^`]*`", _without_example, line[item.end() if item else 0 :])
    found = _CLASS.search(text)
    if not found or line.startswith("#"):
        return False
    lead, rest = text[: found.start()], text[found.end() :]
    before = [word for word in lead.lower().split() if word.strip("*_`[(|>—–-")]
    previous, following = "".join(before[-1:]), "".join(rest.split()[:1])
    lists_classes = _CLASS.match(rest.lstrip(" /|,"))
    if previous in _BEFORE_A_NOUN or following in _AFTER_A_NOUN or lists_classes:
        return False
    if not found[0].isupper() or lead.endswith("`"):  # counts only after a mistyped date
        return len(before) == 1 and not previous.rstrip(",:").isalpha()
    return len(before) <= (4 if item or DASH.search(rest) else 1)


def _without_example(code: re.Match[str]) -> str:
    """Several words in backticks are an example, whatever they say."""
    return "example" if " " in code[0] else code[0]
