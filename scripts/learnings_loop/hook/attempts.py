"""The `append` and `mark` commands that an agent ran, or asked to run."""

from __future__ import annotations

import re
from argparse import ArgumentParser
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple, NoReturn

from ..base import dates
from ..base.errors import LoopError
from ..clients.transcripts import shell
from ..clients.transcripts.events import Event
from ..model.lesson import Lesson
from ..storage import sections, wording
from ..storage.entry import CONFIRMS, CONFLICTS, SUPERSEDES, Link, plain, split_date
from ..storage.marks import CONFLICT, HELPED, SAME, WRONG

APPEND, MARK = "append", "mark"
_LINKS = (CONFIRMS, CONFLICTS, SUPERSEDES)
_SINGLES, _PAIRS = (HELPED, WRONG), (SAME, CONFLICT)
_MOST_WORDS = 500  # argparse takes quadratic time
_PROGRAM = re.compile(r"learnings(?:\.py|\.exe|[_-]loop)?|(append_learning\.py)")
_LAUNCHER = re.compile(r"(?:python[\d.]*|py|uvx?|pipx|timeout|time|sudo)(?:\.exe)?")


class Attempt(NamedTuple):
    verb: str
    skill: str  # as it was typed
    cwd: str
    day: date
    text: str = ""  # redacted, as it would be saved
    section: str | None = None
    link: Link | None = None
    switches: tuple[str, ...] = ()
    marks: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each kind, with its one or two ids

    def arguments(self) -> list[str]:
        """What follows the skill, in a command that does the same."""
        words = ["--section", self.section] if self.section else []
        words += ["--text", self.text] if self.text else []
        words += [f"--{self.link.kind}", self.link.target] if self.link else []
        for kind in _SINGLES:
            ids = [ids[0] for one, ids in self.marks if one == kind]
            words += [f"--{kind}", *ids] if ids else []
        for kind, pair in self.marks:
            words += [f"--{kind}", *pair] if kind in _PAIRS else []
        return [*words, *self.switches, "--date", str(self.day)]

    def has_words_of(self, lesson: Lesson) -> bool:
        return bool(self.text) and any(plain(e.words) == plain(self.text) for e in lesson.entries)


def parse(script: Event) -> list[Attempt]:
    """Those in one script. A command that its own form would get refused is left out."""
    found = []
    for command in shell.commands(script.text, script.folder):
        with suppress(LoopError, ValueError):
            if words := _verb_and_arguments(command.words):
                found.append(_attempt(words, command, script.day or date.today()))
    return found


def _verb_and_arguments(words: list[str]) -> list[str]:
    names = [word.replace("\\", "/").rpartition("/")[2] for word in words]
    if len(words) <= _MOST_WORDS and (
        _LAUNCHER.fullmatch(names[0]) or _PROGRAM.fullmatch(names[0])
    ):
        for at, name in enumerate(names):
            if program := _PROGRAM.fullmatch(name):
                rest = [APPEND] * bool(program[1]) + words[at + 1 :]
                if rest[:1] in ([APPEND], [MARK]):
                    return rest
    return []


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LoopError(message)


@cache
def _parser(verb: str) -> ArgumentParser:
    parser = _Parser(add_help=False)
    parser.add_argument("skill")
    parser.add_argument("--date")
    parser.add_argument("--json", action="store_true")
    if verb == MARK:
        for kind in (*_SINGLES, *_PAIRS):
            count = 2 if kind in _PAIRS else "+"
            parser.add_argument(f"--{kind}", nargs=count, action="append", default=[])
        return parser
    for name in ("section", "text", *_LINKS):
        parser.add_argument(f"--{name}")
    for switch in ("--local", "--in-place"):
        parser.add_argument(switch, action="append_const", const=switch, dest="switches")
    return parser


def _attempt(words: list[str], command: shell.Command, day: date) -> Attempt:
    verb, *rest = words
    if "--text" in rest[:-1]:  # a lesson may start with a dash
        at = rest.index("--text")
        rest[at : at + 2] = [f"--text={rest[at + 1]}"]
    given = _parser(verb).parse_args(rest)
    dated = dates.parse(given.date) if given.date and not shell.is_unknown(given.date) else None
    if verb == MARK:
        marks = [(k, (id,)) for k in _SINGLES for ids in getattr(given, k) for id in ids]
        marks += [(k, tuple(ids)) for k in _PAIRS for ids in getattr(given, k)]
        return Attempt(MARK, given.skill, command.cwd, dated or day, marks=tuple(marks))
    links = [Link(kind, getattr(given, kind)) for kind in _LINKS if getattr(given, kind)]
    if len(links) > 1 or not (links or given.section) or not (given.text or given.confirms):
        raise LoopError("an argument is missing, or one too many")
    text, in_text = (
        _text(command.stdin if given.text == "-" else given.text) if given.text else ("", None)
    )
    return Attempt(
        APPEND,
        given.skill,
        command.cwd,
        dated or in_text or day,
        text,
        given.section and sections.choose(given.section),
        links[0] if links else None,
        tuple(sorted(set(given.switches or ()))),
    )


def _text(typed: str | None) -> tuple[str, date | None]:
    """The lesson's words, and their date if the agent passed a whole bullet."""
    if typed is None or shell.is_unknown(typed) or typed.strip() == "-":
        raise LoopError("the transcript does not hold the text")
    text, spelled = wording.one_line(typed), None
    if text.startswith(("- [", "[")):
        spelled, words = split_date(text.removeprefix("- "))
        text = words if spelled else text
    return wording.as_lesson(text).text, dates.parse(spelled) if spelled else None
