"""What the hook tells an agent unasked: approved lessons alone, as many as a client takes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..base import paths
from ..base.text import count, quoted
from ..model.lesson import APPROVED, Lesson, Lessons
from ..model.resolve import resolve
from ..skills.home import PERSONAL, PROJECT, SKILL, Home
from ..storage.memory import read
from ..storage.wording import shown
from .recall import APPROVED_BUDGET
from .recall_lines import compact_opening, footer, full_opening, warnings
from .selection import PARTS, Selection, characters, is_off, newest_first, utf8_bytes, visible

# Claude Code takes 10,000 characters. Codex takes 2,500 tokens, which it counts as four bytes each.
HOOK_BYTES = 9_800
# Room is kept for a command of this length, however it is really spelled. So the audit, which
# cannot see the hook's command, knows which lessons fit. A longer one costs the footer's end.
_ANY_COMMAND = "x" * 120


class Briefing:
    """What there is to tell of one home."""

    def __init__(self, lessons: Lessons) -> None:
        current = [item for item in visible([lessons]) if not item.lesson.is_archived]
        self.home = lessons.memory.home
        self.approved = [item for item in current if item.is_approved]
        self.unreviewed = len(current) - len(self.approved)
        self.problems = warnings([lessons])

    @property
    def is_empty(self) -> bool:
        return not (self.approved or self.unreviewed or self.problems)

    def lines(self, chosen: Selection, command: str) -> list[str]:
        """Any warning, the chosen lessons under a heading, and how many are unreviewed."""
        subject = {PROJECT: "this project", PERSONAL: "all of this user's projects"}.get(
            self.home.kind, f"the {self.home.name} skill"
        )
        lines = list(self.problems)
        if self.approved:
            lines.append(f"Lessons that a person approved for {subject}:")
            lines += chosen.lines(self.approved)
        elif not self.problems:
            lines.append(f"There is no approved lesson yet for {subject}.")
        if self.unreviewed:
            waiting = count(self.unreviewed, "unreviewed lesson")
            lines.append(f"{waiting}; read with: {command} recall {quoted(self.home.argument)}")
        return lines

    def way_to_the_rest(self, chosen: Selection, command: str) -> list[str]:
        """A line with the command that prints all its approved lessons, if any is not chosen."""
        left_out = chosen.left_out(self.approved)
        if not left_out:
            return []
        lines = (f"{full_opening(item)} {shown(item.lesson.words)}" for item in self.approved)
        needed = characters(*lines)
        flags = "--approved" if needed <= APPROVED_BUDGET else f"--approved --budget {2 * needed}"
        return [
            f"{count(len(left_out), 'approved lesson')} left out here. Before you start, run: "
            f"{command} recall {quoted(self.home.argument)} {flags}"
        ]


def of(home: Home) -> Briefing:
    return Briefing(resolve(read(home)))


def text(briefings: Sequence[Briefing], command: str = "learnings") -> str:
    """The text to add to a run, in at most HOOK_BYTES of UTF-8. It is empty if they all are."""
    briefings = [briefing for briefing in briefings if not briefing.is_empty]
    if is_off() or not briefings:
        return ""
    chosen = _choose(briefings)
    lines = _ways_to_the_rest(briefings, chosen, command) + _body(briefings, chosen, command)
    while utf8_bytes(*lines) > HOOK_BYTES:
        lines.pop()
    return "\n".join(lines)


def left_out(lessons: Lessons) -> list[Lesson]:
    """The approved lessons that the hook has no room for.

    A skill is counted alone. The project and `personal` arrive together, and share the room.
    """
    size = sum(utf8_bytes(lesson.words) + 40 for lesson in lessons if lesson.state == APPROVED)
    if not size or (lessons.memory.home.kind == SKILL and size < HOOK_BYTES // 2):
        return []  # as for most skills, and known without the redactor
    own = Briefing(lessons)
    together = [own]
    if own.home.kind == PROJECT:
        together = [own, of(Home.personal())]
    elif own.home.kind == PERSONAL and paths.root_of(Path.cwd()):
        together = [of(Home.project(Path.cwd())), own]
    chosen = _choose([briefing for briefing in together if not briefing.is_empty])
    return [item.lesson for item in chosen.left_out(own.approved)]


def _ways_to_the_rest(briefings: Sequence[Briefing], chosen: Selection, command: str) -> list[str]:
    return [line for briefing in briefings for line in briefing.way_to_the_rest(chosen, command)]


def _body(briefings: Sequence[Briefing], chosen: Selection, command: str) -> list[str]:
    lines = [line for briefing in briefings for line in briefing.lines(chosen, command)]
    homes = [briefing.home for briefing in briefings]
    has_unreviewed = any(briefing.unreviewed for briefing in briefings)
    return lines + footer(command, homes, has_unreviewed=has_unreviewed)


def _choose(briefings: Sequence[Briefing]) -> Selection:
    """The lessons that fit beside all the other lines."""
    nothing = Selection(compact_opening, utf8_bytes)
    room = HOOK_BYTES - utf8_bytes(*_body(briefings, nothing, _ANY_COMMAND))
    chosen = _fill(briefings, room)
    if any(chosen.left_out(briefing.approved) for briefing in briefings):
        ways = _ways_to_the_rest(briefings, nothing, _ANY_COMMAND)
        chosen = _fill(briefings, room - utf8_bytes(*ways))
    return chosen


def _fill(briefings: Sequence[Briefing], room: int) -> Selection:
    """Each home has a share for its newest approvals. The rest goes to the homes in their order."""
    chosen = Selection(compact_opening, utf8_bytes)
    share = min(room // PARTS, room // 3 // len(briefings))  # together, a third at most
    for briefing in briefings:
        newest, used = newest_first(briefing.approved), chosen.used
        chosen.take(newest[:1], room // 2)  # it alone may be longer than the share
        chosen.take(newest, min(used + share, room))
    for briefing in briefings:
        chosen.take(briefing.approved, room)
    return chosen
