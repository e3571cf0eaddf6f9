"""Which words under the addendum's heading are ours, in today's wording or an earlier one.

Whatever is not recognised is the owner's, so a doubt keeps text and never deletes it.
"""

from __future__ import annotations

import re
from functools import cache

from ..base import locations
from ..base.text import squeezed

FOR_SKILL, FOR_PROJECT = "addendum.md", "addendum.project.md"
SENTENCE = r"(?s)\S.*?(?:\.(?=\s)|:(?=[\r\n])|\Z)\s*"

_ARGUMENTS = (
    r" (?:recall (?:SKILL_DIR|project|personal)"
    r"|(?:append )?(?:SKILL_DIR|project|\.) --section mistakes --text 'Your lesson\.')$"
)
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
# Libraries reworded the first addendum freely. A sentence counts as such a rewording if it names
# one of these files, has one of these verbs, and uses no word but these.
_LOOP_FILE = r"[^\s`(]*(?:learnings(?:\.consolidated)?\.md|append_learning\.py)"
_LOOP_VERBS = frozenset({"read", "consult", "append"})
_LOOP_WORDS = _LOOP_VERBS | frozenset(
    "a after and applying are as available before bullet dated decisions directory domain "
    "encountered exists fact fallback first folder for history hit if in it mistake needed "
    "non-trivial on one only or pattern pitfalls present preventing prior relevant remembering "
    "skill surprised surprising task tasks that the this to use using via when worth you".split()
)


@cache
def _known_sentences() -> set[str]:
    templates = locations.asset(FOR_SKILL) + locations.asset(FOR_PROJECT)
    prose = re.sub(r"(?s)```.*?```|## [^\n]*", "", templates)
    return {*_EARLIER_SENTENCES, *map(squeezed, re.findall(SENTENCE, prose))}


def is_ours(sentence: str) -> bool:
    if squeezed(sentence) in _known_sentences():
        return True
    if len(sentence) > 1000:
        return False
    rest, named = re.subn(_LOOP_FILE, "", sentence)
    words = set(re.findall(r"\w[\w-]*", rest.lower()))
    return bool(named and words & _LOOP_VERBS) and words <= _LOOP_WORDS


def has_recall(text: str) -> bool:
    """Tell today's addenda from the older ones, which sent agents to the files."""
    tail = text.rpartition("\n## Learnings Loop\n")[2]  # a SKILL.md can be long
    return " recall SKILL_DIR" in tail or " recall project" in tail


def command_in(line: str) -> str:
    """How one of our lines of code runs the toolkit, or "" for any other line."""
    arguments = re.search(_ARGUMENTS, line.rstrip())
    return line[: arguments.start()].strip() if arguments else ""
