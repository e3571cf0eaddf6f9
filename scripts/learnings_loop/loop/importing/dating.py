"""Find the date in a lesson's text, and cut it out."""

from __future__ import annotations

import re
from datetime import date

from ...base import dates
from ...base.errors import Refusal
from .vocabulary import words

_IN_EAST_ASIA = r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"
DATE = re.compile(rf"(?<!\d)(?:{dates.PATTERN}|{_IN_EAST_ASIA})")
IN_AN_ID = re.compile(r"(?<![\w.])(20\d\d)([01]\d)([0-3]\d)(?![^\W_])")  # LRN-20260302-001


class FirstDate:
    """Keeps the first date of a lesson that is certain. Any other stays in the text."""

    day: date | None = None
    doubt = ""  # why a date was not used

    def take(self, text: str, found: re.Match[str] | None) -> str:
        """`text`, less the date that was found in it if that is the lesson's."""
        if not found:
            return text
        try:
            day = dates.recent("-".join(found.groups()) if found[1] else found[0], date.today())
        except Refusal as error:
            self.doubt = self.doubt or str(error)
            return text
        self.day = self.day or day
        return _without(text, found) if day == self.day else text

    def take_from_title(self, title: str) -> str:
        """`title` without its date. One in the middle is used, and stays there too."""
        found = DATE.search(title)
        shorter = self.take(title, found)
        return shorter if found and (set_off(title) or not words(title[found.end() :])) else title


def leading(text: str) -> re.Match[str] | None:
    """The date that opens `text`, behind any brackets or emphasis."""
    return DATE.match(text, len(text) - len(text.lstrip("*_[(` ")))


def is_day(text: str) -> bool:
    found = leading(text)
    return found is not None and not words(text[found.end() :])


def set_off(text: str) -> re.Match[str] | None:
    """The date at the start of a line, or in brackets at its end or beside its bold title."""
    if found := leading(text):
        return found
    for found in DATE.finditer(text):
        start, end = found.span()  # only a few characters around it are read, for linear time
        before, after = text[max(start - 12, 0) : start], text[end : end + 9]
        if re.search(r"(?i)[(\[](?:added |learned )?$", before) and re.match(r"[])]|$", after):
            is_by_title = after.startswith((":", "**"), 1) or before.rstrip("([ ").endswith("**")
            if is_by_title or not words(after):
                return found
    return None


def _without(text: str, found: re.Match[str]) -> str:
    """`text` with a date cut out, along with the brackets and dashes around it."""
    before, after = text[: found.start()], text[found.end() :]
    for opening, closing in ("[]", "()", ("**", "**"), ("**", ":**"), "``", "__"):
        if before.endswith(opening) and after.startswith(closing):
            before, after = before.removesuffix(opening), after.removeprefix(closing)
    if not words(before):
        return before.strip() + re.sub(r"^\s*(?:[:|—–,]|-+(?= |$))?\s*", "", after)
    return before.rstrip() + after if words(after) else before.rstrip(" :|—–-,") + after
