"""Decisions written out as text: an action, a skill, an id and the lesson's words, on each line."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..base import files, markdown
from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..model.choices import Choice, Request
from ..model.inbox import Inbox, by_urgency
from ..model.lesson import APPROVED, UNREVIEWED, Lesson
from ..model.proposals import evidence
from ..skills.home import Home
from ..storage import marks
from ..storage.decision import APPROVE, DISMISS, REJECT, RENAME, RETIRE, UNDO
from ..storage.entry import is_id, plain, short_hash
from ..storage.wording import shown

SKIP, JOIN, REWORD = "skip", "join", "reword"
ACTIONS = (SKIP, APPROVE, REJECT, RETIRE, DISMISS, JOIN, REWORD)
_LINE = r'(\S+)\s+("(?:[^"\\]|\\.)*"|\S+)\s+(\S+)(?:\s+(.*))?'
KNOWN = "# Made from (this line tells when one is out of date):"
_HELP = """\
# Change `skip` to decide a line, then apply the plan with `learnings review PATH --from FILE`.
#
#   approve  keep it as approved memory       reword   approve it in the line's own words
#   reject   turn it down                     join     add it to the approved line above
#   retire   it lives elsewhere now           dismiss  change nothing, and stop proposing it
#
# A line that you delete is skipped. If any line is bad or out of date, nothing is applied.
"""


class Line(NamedTuple):
    number: int
    action: str
    home: str
    id: str
    text: str


def name_of(home: Home, root: Path) -> str:
    """The skill's path below `root`."""
    return Path(os.path.relpath(home.folder, root)).as_posix()


def reference(inbox: Inbox, lesson: Lesson, root: Path) -> str:
    """The skill and the id on a lesson's line."""
    name = name_of(inbox.home, root)
    is_bare = name.isprintable() and " " not in name and name[0] != '"'
    return f"{name if is_bare else json.dumps(name)} {inbox.lessons.handle(lesson.wording)}"


def render(inboxes: Sequence[Inbox], root: Path) -> str:
    lines, last, rows = [_HELP.rstrip()], "", by_urgency(inboxes)
    for inbox, proposal, fresh in rows:
        title = f"# {proposal.kind}: {shown(proposal.why)}"
        if title != last or len(proposal.lessons) > 1:
            lines += ["", last := title]
        for lesson in proposal.lessons:
            if lesson not in fresh:
                lines.append(f"# with {lesson.wording.id}, which is above")
            elif lesson.is_local:
                lines.append(f"# with {lesson.wording.id}, a local note")
            else:
                if notes := list(_notes(lesson, is_alone=len(proposal.lessons) == 1)):
                    lines.append(f"# {'; '.join(notes)}")
                lines.append(
                    f"{SKIP} {reference(inbox, lesson, root)} {shown(lesson.wording.words)}"
                )
    seen = (version(lesson) for _, _, fresh in rows for lesson in fresh)
    return "\n".join([*lines, "", " ".join([KNOWN, *filter(None, seen)])]) + "\n"


def version(lesson: Lesson) -> str:
    """Changes with each decision and dispute. It is empty while a lesson has had neither."""
    undone = {one for d in lesson.decisions if d.action == UNDO for one in d.replaces}
    facts = [
        d.id for d in lesson.decisions if d.id not in undone and d.action not in (UNDO, RENAME)
    ]
    facts += [mark.name for mark in lesson.wrong] + [rival.token for rival in lesson.rivals]
    return short_hash(lesson.wording.id, *sorted(facts)) if facts else ""


def known_in(text: str) -> set[str] | None:
    """The versions that a plan was made from. One that was written by hand names none."""
    lines = [line.removeprefix(KNOWN) for line in text.splitlines() if line.startswith(KNOWN)]
    return {"", *" ".join(lines).split()} if lines else None


def _notes(lesson: Lesson, *, is_alone: bool) -> Iterator[str]:
    if lesson.state != UNREVIEWED:
        yield f"{lesson.state} now"
    if not is_alone or lesson.helped or lesson.state != UNREVIEWED:
        yield evidence(lesson)
    for rival in lesson.rivals if lesson.state == UNREVIEWED else ():
        if rival.kind == marks.SUPERSEDES and rival.lesson.state == APPROVED:
            yield f"approving it retires {rival.lesson.wording.id}"


def parse(source: str, text: str) -> list[Line]:
    found, errors = [], []
    for number, line in enumerate(markdown.split_lines(text.removeprefix(files.BOM)), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                found.append(_line(number, line.strip()))
            except Refusal as error:
                errors.append(f"{_where(source, number)}{error}")
    _refuse(errors)
    return found


def _line(number: int, line: str) -> Line:
    fields = re.fullmatch(_LINE, line)
    if not fields or not is_id(fields[3].lower()):
        raise Refusal("write it as `ACTION SKILL ID TEXT`")
    action, home = fields[1].lower(), fields[2]
    if action not in ACTIONS:
        raise Refusal(f"'{action[:20]}' is not one of {', '.join(ACTIONS)}")
    try:
        home = json.loads(home) if home[0] == '"' else home
    except ValueError as error:
        raise Refusal("the skill's quotes do not close") from error
    return Line(number, action, Path(home).as_posix(), fields[3].lower(), fields[4] or "")


def _refuse(errors: list[str]) -> None:
    if errors:
        more = [f"and {len(errors) - 10} more"] if len(errors) > 10 else []
        raise Refusal("\n".join([*errors[:10], *more, "Nothing was changed."]))


def _where(source: str, number: int) -> str:
    return f"{source}: line {number}: "


def choices(
    source: str, lines: Sequence[Line], inboxes: Mapping[str, Inbox], known: set[str] | None
) -> list[Choice]:
    """`inboxes` are by the skill's path."""
    found: list[Choice] = []
    errors = []
    above = SKIP
    for line in lines:
        where = _where(source, line.number)
        try:
            if line.home not in inboxes:
                raise Refusal(f"there is no skill '{line.home}' here; is this the plan's PATH?")
            inbox = inboxes[line.home]
            lesson = _current(inbox, line)
            if line.action != SKIP and known is not None and version(lesson) not in known:
                raise Refusal(f"out of date: {line.id} was disputed or decided since; plan again")
            if line.action == JOIN:
                if above not in (APPROVE, REWORD) or not found or found[-1].inbox is not inbox:
                    raise Refusal("`join` needs an `approve` or `reword` line of its skill above")
                joined = tuple(dict.fromkeys((*found[-1].lessons, lesson)))
                found[-1] = found[-1]._replace(lessons=joined)
            elif line.action != SKIP:
                is_reworded = line.action == REWORD
                request = Request(
                    APPROVE if is_reworded else line.action,
                    (line.id,),
                    line.text if is_reworded and not _says(line, lesson) else None,
                )
                found.append(Choice(request, inbox, (lesson,), tuple(inbox.about(lesson)), where))
        except Refusal as error:
            errors.append(f"{where}{error}")
        above = above if line.action == JOIN else line.action
    _refuse(errors)
    return found


def _current(inbox: Inbox, line: Line) -> Lesson:
    """The lesson, if the line shows it truly and nobody has decided on it since."""
    lesson = inbox.lessons.find(line.id)
    entry = inbox.lessons.entry(line.id)
    if line.action != REWORD and line.text and not _says(line, lesson):
        if line.action != SKIP or _plain(line.text) != _plain(shown(entry.words)):
            raise Refusal(f"the text is not that of {line.id}; to change it, use `reword`")
    is_shown = entry.key in (one.key for one in lesson.wordings)
    if line.action != SKIP and lesson.state != UNREVIEWED and not is_shown:
        if lesson.state == APPROVED or not inbox.about(lesson):
            raise Refusal(f"out of date: {line.id} is {lesson.state} now; make a new plan")
    return lesson


def _says(line: Line, lesson: Lesson) -> bool:
    return _plain(line.text) == _plain(shown(lesson.wording.words))


def _plain(text: str) -> str:
    return plain(" ".join(text.split()))
