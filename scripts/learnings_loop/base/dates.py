"""Dates as people write them."""

from __future__ import annotations

import re
from datetime import date

from .errors import Refusal

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"(?:[T ]\d\d?:\d\d(?::[\d.]{2,12})?(?: ?[AP]M)?(?:Z| ?UTC|[+-]\d\d:?\d\d)?)?"

# Whatever is meant as a date, real or not. It has no groups, so it can be embedded.
PATTERN = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|{_DAY}[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} {_DAY},? \d{{4}}){_TIME}(?!\d)"
)


def iso(text: str) -> date | None:
    """The date if `text` is exactly a real YYYY-MM-DD."""
    if len(text) != 10 or text[4] != "-" or text[7] != "-":
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def parse(text: str) -> date:
    """Read any spelling in `PATTERN`. A ValueError says why the date is not certain."""
    if exact := iso(text):
        return exact
    if not re.fullmatch(PATTERN, text):
        raise ValueError(f"invalid date '{text}'; write YYYY-MM-DD")
    digits = re.findall(r"\d+", text)
    first, second = int(digits[0]), int(digits[1])
    if name := re.search(_MONTH, text):
        year, month, day = second, _MONTHS.index(name[0][:3].lower()) + 1, first
    elif len(digits[0]) == 4:
        year, month, day = first, second, int(digits[2])
    elif len(digits[2]) != 4 or (first != second and max(first, second) <= 12):
        raise ValueError(f"ambiguous date '{text}': day, month or year first? Write YYYY-MM-DD")
    else:
        year, month, day = int(digits[2]), min(first, second), max(first, second)
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"invalid date '{text}': no such day; write a real YYYY-MM-DD") from None


def recent(spelled: str | None, today: date) -> date:
    """The date that a user gave for a past event, or today if they gave none."""
    try:
        day = today if spelled is None else parse(spelled.strip())
    except ValueError as error:
        raise Refusal(str(error)) from error
    if (day - today).days > 1:  # one day's grace for time zones
        raise Refusal(f"invalid date {day}: it is in the future; give today or an earlier day")
    return day
