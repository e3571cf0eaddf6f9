"""When a lesson was learned: a date in its text, or the day on which git saw its line."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

from ...base import dates, git, paths
from .cues import words

TEXT, GIT, TODAY = "text", "git", "today"
_DATE = re.compile(
    rf"(?<!\d)(?:{dates.PATTERN}|(\d{{4}}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일])"
)
_IN_AN_ID = re.compile(r"(?<![\w.])(20\d\d)([01]\d)([0-3]\d)(?![^\W_])")


def find(text: str) -> re.Match[str] | None:
    return _DATE.search(text)


def leading(text: str) -> re.Match[str] | None:
    return _DATE.match(text, len(text) - len(text.lstrip("*_[(` ")))


def is_day(text: str) -> bool:
    """Tell whether `text` is a date and no more."""
    found = leading(text)
    return found is not None and not words(without(text, found))


def own(text: str) -> re.Match[str] | None:
    """A date that dates a line: at its start, after a bold title, or in brackets at its end."""
    if found := leading(text):
        return found
    for found in _DATE.finditer(text):
        before, after = (
            text[max(found.start() - 12, 0) : found.start()],
            text[found.end() : found.end() + 9],
        )
        opened = re.search(r"(?i)[(\[](?:(?:added|learned) )?$", before) and after[:1] in ")]"
        titled = after[1:].startswith((":", "**")) or before.rstrip("([ ").endswith("**")
        if opened and (titled or not words(after)):
            return found
    return None


def is_subject(text: str, found: re.Match[str]) -> bool:
    """Tell whether the sentence is about the date, as in "2023-10-16 is the pinned version"."""
    verb = r"`? (?:is|was|has|had|means|must|should|will|does|and|or|to)\b"
    return bool(re.match(verb, text[found.end() :]))


def without(text: str, found: re.Match[str] | None) -> str:
    """`text` with a date cut out, along with the brackets and dashes that set it off."""
    if not found:
        return text
    before, after = text[: found.start()], text[found.end() :]
    for opening, closing in ("[]", "()", ("**", "**"), ("**", ":**"), "``", "__"):
        if before.endswith(opening) and after.startswith(closing):
            before, after = before[: -len(opening)], after[len(closing) :]
    if not words(before):
        return before.strip() + re.sub(r"^\s*(?:[:|—–,]|-+(?= |$))?\s*", "", after)
    return before.rstrip(" :|—–-,") + after if not words(after) else before.rstrip() + after


def in_name(name: str) -> re.Match[str] | None:
    """A date in a heading or a file's name, where an id such as `LRN-20260302-001` holds one."""
    return find(name) or _IN_AN_ID.search(name)


def day_of(found: re.Match[str], today: date) -> date:
    """A ValueError says why the date cannot be used."""
    day = dates.parse("-".join(found.groups()) if found[1] else found[0])
    if (day - today).days > 1:
        raise ValueError(f"{day} is in the future")
    return day


def committed(file: Path) -> dict[int, date]:
    """The day on which each committed line was last written, by its number."""
    file = file.resolve()
    if not paths.root_of(file):
        return {}
    options = ("--porcelain", "--no-textconv", "-w", "--", file.name)
    try:
        blame = git.ask(file.parent, "blame", *options)
    except git.GitError:  # it was never committed, or there is no git to ask
        return {}
    commits: dict[int, str] = {}
    days: dict[str, date] = {}
    commit, seconds = "", 0
    for line in blame.split("\n"):
        key, _, value = line.partition(" ")
        if re.fullmatch("[0-9a-f]{40,64}", key):
            commit = commits[int(value.split()[1])] = key
        elif key == "author-time":
            seconds = min(max(int(value), 0), 2**32)
        elif key == "author-tz" and commit.strip("0"):
            offset = timedelta(hours=int(value[:3]), minutes=int(value[0] + value[3:5]))
            days[commit] = (datetime.fromtimestamp(seconds, timezone.utc) + offset).date()
    return {number: days[commit] for number, commit in commits.items() if commit in days}
