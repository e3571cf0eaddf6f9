"""Decisions written out as text: an action, a home, an id and the lesson's words, on each line."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..base import files, markdown
from ..base.errors import Refusal
from ..base.records import NamedTuple
from ..base.text import squeezed
from ..model.actions import JOIN, REWORD
from ..model.choices import Choice, Request
from ..model.inbox import Inbox, by_urgency
from ..model.lesson import APPROVED, MOVED, UNREVIEWED, Lesson
from ..model.proposals import evidence
from ..skills.home import PERSONAL, PROJECT, SKILL, Home
from ..storage import marks
from ..storage.decision import APPROVE, DISMISS, MOVE, REJECT, RENAME, RETIRE, in_force
from ..storage.entry import is_id, plain, short_hash
from ..storage.wording import shown

SKIP = "skip"
ACTIONS = (SKIP, APPROVE, REJECT, RETIRE, DISMISS, JOIN, REWORD, MOVE)
KNOWN = "# Made from (this line tells when one is out of date):"
_NAME = r'"(?:[^"\\]|\\.)*"|\S+'
_LINE = rf"([^\s:]+)(?::({_NAME}))?\s+({_NAME})\s+(\S+)(?:\s+(.*))?"
_HELP = """\
# Change `skip` to decide a line. Under `--edit`, saving and quitting applies the plan.
# Otherwise, apply it with `learnings review PATH --from FILE`.
#
#   approve  keep it as approved memory       reword     approve it in the line's own words
#   reject   turn it down                     join       one with the line above, in its words
#   retire   it lives elsewhere now           dismiss    change nothing, and stop proposing it
#                                             move:HOME  to a skill, `project` or `personal`
#
# A line that you delete is skipped. If any line is bad or out of date, nothing is applied."""

Refusals = list[tuple[int, Refusal]]  # each with its line's number


class Line(NamedTuple):
    number: int
    action: str
    home: str
    id: str
    text: str
    to: str  # the home that a move names


class Plan(NamedTuple):
    lines: list[Line]
    versions: set[str] | None  # of its lessons when it was made; None without its closing comment
    refusals: Refusals  # the lines that cannot be read


def name_of(home: Home, root: Path) -> str:
    """`project`, `personal`, or a skill's path below `root`."""
    if home.kind != SKILL:
        return home.kind
    name = Path(os.path.relpath(home.folder, root)).as_posix()
    return f"./{name}" if name.lower() in (PROJECT, PERSONAL) else name


def field(name: str) -> str:
    """A home's name as one word of a line."""
    is_bare = name.isprintable() and " " not in name and name[0] != '"'
    return name if is_bare else json.dumps(name)


def reference(inbox: Inbox, lesson: Lesson, root: Path) -> str:
    """The home and the id on a lesson's line."""
    return f"{field(name_of(inbox.home, root))} {lesson.id}"


def version(lesson: Lesson) -> str:
    """A hash that changes with each decision and dispute, or "" while there has been neither."""
    facts = [decision.id for decision in in_force(lesson.decisions) if decision.action != RENAME]
    facts += [mark.name for mark in lesson.wrong]
    facts += [challenge.token for challenge in lesson.challenges]
    if lesson.disagreement:
        facts.append(lesson.state)
    return short_hash(lesson.id, *sorted(facts)) if facts else ""


def render(inboxes: Sequence[Inbox], root: Path) -> str:
    """A plan that skips everything in the inboxes."""
    lines, last_title, rows = [_HELP], "", by_urgency(inboxes)
    for inbox, proposal, fresh in rows:
        title = f"# {proposal.kind}: {shown(proposal.why)}"
        if title != last_title or len(proposal.lessons) > 1:
            lines += ["", title]
            last_title = title
        for lesson in proposal.lessons:
            if lesson not in fresh:
                lines.append(f"# with {lesson.id}, which is above")
            elif lesson.is_local:
                lines.append(f"# with {lesson.id}, a local note")
            else:
                if notes := list(_notes(inbox, lesson, is_alone=len(proposal.lessons) == 1)):
                    lines.append(f"# {'; '.join(notes)}")
                lines.append(f"{SKIP} {reference(inbox, lesson, root)} {shown(lesson.words)}")
    if hidden := sum(inbox.hidden for inbox in inboxes):
        lines += ["", f"# --since left out {hidden} more."]
    versions = (version(lesson) for _, _, fresh in rows for lesson in fresh)
    closing = " ".join(filter(None, versions)) or "new"
    return "\n".join([*lines, "", f"{KNOWN} {closing}"]) + "\n"


def _notes(inbox: Inbox, lesson: Lesson, *, is_alone: bool) -> Iterator[str]:
    if lesson.disagreement:
        yield "retire it if it lives elsewhere now, or else approve or reject it"
    elif lesson.state != UNREVIEWED:
        yield f"{lesson.state} now"
    if not is_alone or lesson.helped or lesson.state != UNREVIEWED:
        yield evidence(lesson)
    for challenge in lesson.challenges:
        other = inbox.lessons.by_key[challenge.other]
        replaces_approved = challenge.kind == marks.SUPERSEDES and other.state == APPROVED
        if replaces_approved and lesson.state == UNREVIEWED:
            yield f"approving it retires {other.id}"


def parse(text: str) -> Plan:
    lines, refusals, closing = [], [], []
    for number, line in enumerate(markdown.split_lines(text.removeprefix(files.BOM)), 1):
        line = line.strip()
        if line.startswith(KNOWN):
            closing.append(line.removeprefix(KNOWN))
        elif line and not line.startswith("#"):
            try:
                lines.append(_line(number, line))
            except Refusal as refusal:
                refusals.append((number, refusal))
    return Plan(lines, {"", *" ".join(closing).split()} if closing else None, refusals)


def _line(number: int, line: str) -> Line:
    fields = re.fullmatch(_LINE, line)
    if not fields or not is_id(fields[4].lower()):
        raise Refusal("write it as `ACTION SKILL ID TEXT`")
    action, to, home, lesson_id, text = fields.groups(default="")
    action = action.lower()
    if action not in ACTIONS:
        raise Refusal(f"'{action[:20]}' is not one of {', '.join(ACTIONS)}:HOME")
    if (action == MOVE) != bool(to):
        raise Refusal("a move, and nothing else, names a home, as in `move:project`")
    return Line(number, action, _name(home), lesson_id.lower(), text, _name(to) if to else "")


def _name(word: str) -> str:
    """The home that one word of a line names, spelled as `name_of` does."""
    try:
        name: str = json.loads(word) if word[0] == '"' else word
    except ValueError as error:
        raise Refusal("the skill's quotes do not close") from error
    path = Path(name).as_posix()
    if path.lower() not in (PROJECT, PERSONAL):
        return path
    return path.lower() if name == path else f"./{path}"


def choices(plan: Plan, inboxes: Mapping[str, Inbox]) -> tuple[list[Choice], Refusals]:
    """What the good lines ask for, and why the others are bad. `inboxes` are by `name_of`."""
    found: list[Choice] = []
    refusals: Refusals = []
    above = Line(0, SKIP, "", "", "", "")  # the last line that is no join
    for line in plan.lines:
        try:
            if line.home not in inboxes:
                raise Refusal(f"there is no skill '{line.home}' here; is this the plan's PATH?")
            inbox = inboxes[line.home]
            lesson = _current(inbox, line, plan.versions)
            if line.action == JOIN:
                if above.action not in (APPROVE, REWORD) or above.home != line.home:
                    raise Refusal("`join` needs an `approve` or `reword` line of its skill above")
                if found and found[-1].line == above.number:
                    joined = tuple(dict.fromkeys((*found[-1].lessons, lesson)))
                    found[-1] = found[-1]._replace(lessons=joined)
            elif line.action != SKIP:
                proposals = tuple(inbox.about(lesson))
                choice = Choice(_request(line, lesson), inbox, (lesson,), proposals)
                found.append(choice._replace(line=line.number, may_be_stale=plan.versions is None))
        except Refusal as refusal:
            refusals.append((line.number, refusal))
        if line.action != JOIN:
            above = line
    return found, refusals


def _request(line: Line, lesson: Lesson) -> Request:
    if line.action == REWORD:
        return Request(APPROVE, (line.id,), None if _says(line, lesson.words) else line.text)
    return Request(line.action, (line.id,), to=line.to)


def _current(inbox: Inbox, line: Line, versions: set[str] | None) -> Lesson:
    """The line's lesson, if the line shows it truly and nobody has decided on it since."""
    lesson = inbox.lessons.find(line.id)
    if line.action == SKIP:  # its lesson may have been reworded since
        is_true = any(_says(line, entry.words) for entry in lesson.entries)
    else:
        is_true = line.action == REWORD or _says(line, lesson.words)
    if line.text and not is_true:
        raise Refusal(f"the text is not that of {line.id}; to change it, use `reword`")
    if line.action == SKIP:
        return lesson
    if versions is not None and version(lesson) not in versions:
        raise Refusal(f"out of date: {line.id} was disputed or decided since; plan again")
    # With no closing comment, a line that goes against a settled verdict may be older than that.
    is_reversal = lesson.state == APPROVED and line.action == REJECT and versions is None
    is_closed = lesson.state not in (UNREVIEWED, APPROVED)
    if lesson.state == MOVED or ((is_reversal or is_closed) and not inbox.about(lesson)):
        raise Refusal(f"out of date: {line.id} is {lesson.state} now; make a new plan")
    return lesson


def _says(line: Line, words: str) -> bool:
    return plain(squeezed(line.text)) == plain(squeezed(shown(words)))


def refusal_of(source: str, refusals: Refusals) -> Refusal:
    """One refusal that names every bad line of the plan."""
    messages = [
        f"{source}: line {number}: {refusal}" if number else str(refusal)
        for number, refusal in sorted(refusals, key=lambda numbered: numbered[0])
    ]
    return Refusal("\n".join([*messages, "Nothing was changed."]))
