"""Which words under the addendum's heading are ours, in today's wording or an earlier one.

Whatever is not recognised is the owner's, so a doubt keeps text and never deletes it.
"""

from __future__ import annotations

import re
from functools import cache

from ..base import locations

FOR_SKILL, FOR_PROJECT = "addendum.md", "addendum.project.md"
COMMAND = "{learnings}"
SENTENCE = r"(?s)\S.*?(?:\.(?=\s)|:(?=[\r\n])|\Z)\s*"

_EARLIER_COMMAND = " . --section mistakes --text 'Your lesson.'"
_EARLIER_SENTENCES = (
    "When past pitfalls may matter, read `learnings.consolidated.md` if it exists.",
    "Open `learnings.md` only for history.",
    "If you learn something that would change the next run, save that one insight, in at most "
    "two sentences and 240 characters.",
    "Run this from this skill's folder (for text with quotes, `--text -` reads stdin):",
    "`--section` is `patterns`, `mistakes`, `domain`, `open` (questions) or `consolidated` "
    "(principles).",
    "If yours repeats, contradicts or replaces an earlier lesson that the command lists, rerun it "
    "with `--confirms ID`, `--conflicts ID` or `--supersedes ID`.",
    "To record a lesson, never edit SKILL.md.",
    "Do not modify `SKILL.md` itself.",
    "Do not modify `SKILL.md`.",
    "Otherwise skip both.",
)
# Libraries reworded the first addendum freely. One that adds a word of its own says more than it.
_LOOP_FILE = r"[^\s`(]*(?:learnings(?:\.consolidated)?\.md|append_learning\.py)"
_LOOP_VERBS = frozenset({"read", "consult", "append"})
_LOOP_WORDS = _LOOP_VERBS | frozenset(
    "a after and applying are as available before bullet dated decisions directory domain "
    "encountered exists fact fallback first folder for history hit if in it mistake needed "
    "non-trivial on one only or pattern pitfalls present preventing prior relevant remembering "
    "skill surprised surprising task tasks that the this to use using via when worth you".split()
)


def squeezed(text: str) -> str:
    """A formatter may wrap the lines anew."""
    return " ".join(text.split())


@cache
def current(*templates: str) -> tuple[str, ...]:
    """The sentences of these templates, and what follows the command on each of their lines."""
    found: list[str] = []
    for line in "".join(map(locations.asset, templates)).splitlines():
        if line.startswith(COMMAND):
            found.append(line.removeprefix(COMMAND))
        elif not line.startswith(("#", "```")):
            found += map(squeezed, re.findall(SENTENCE, line))
    return tuple(found)


def is_ours(sentence: str) -> bool:
    sentence = squeezed(sentence)
    if sentence in _EARLIER_SENTENCES or sentence in current(FOR_SKILL, FOR_PROJECT):
        return True
    if len(sentence) > 1000:
        return False
    rest, named = re.subn(_LOOP_FILE, "", sentence)
    words = set(re.findall(r"\w[\w-]*", rest.lower()))
    return bool(named and words & _LOOP_VERBS) and words <= _LOOP_WORDS


def command_in(line: str) -> str | None:
    """How one of our lines of code runs the toolkit. For an append, the verb is part of it."""
    line = line.strip()
    endings = [phrase for phrase in current(FOR_SKILL, FOR_PROJECT) if phrase.startswith(" ")]
    for ending in (_EARLIER_COMMAND, *endings):
        if line.endswith(arguments := ending.removeprefix(" append")):
            return line.removesuffix(arguments)
    return None
