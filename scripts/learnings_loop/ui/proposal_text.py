"""How a proposal reads, and what may be done about it, the same in the report, walk and page."""

from __future__ import annotations

from ..model import proposals
from ..model.inbox import Inbox
from ..model.lesson import APPROVED, UNREVIEWED, Lesson
from ..model.proposals import Proposal
from ..skills.home import Home
from ..storage import sections
from ..storage.wording import shown
from . import output

Pieces = list[tuple[str, bool]]  # a text, with True for the words that set it apart
DOES = {
    "approve": "agents get it first",
    "reword": "keep, in new words",
    "join": "one with the first",
    "reject": "agents never get it",
    "retire": "its job is done",
    "move": "to another home",
    "dismiss": "leave it; stop asking",
}
_LEAST_SHARED = 0.2


def actions(inbox: Inbox, lesson: Lesson) -> list[str]:
    """What to offer for a lesson, in order."""
    if not inbox.about(lesson) and lesson.state not in (APPROVED, UNREVIEWED):
        return []
    idle = () if inbox.about(lesson) else ("dismiss", "approve" if lesson.state == APPROVED else "")
    return [action for action in DOES if action not in ("move", *idle)]


def texts(proposal: Proposal) -> list[Pieces]:
    """Each lesson's words, with the differences marked unless most of the words differ."""
    words = [shown(lesson.words) for lesson in proposal.lessons]
    first, *others = (set(text.lower().split() if " " in text else text) for text in words)
    if others and all(len(first & other) >= _LEAST_SHARED * len(first | other) for other in others):
        from ..matching.difference import differing

        return differing(words)
    return [[(text, False)] for text in words]


def facts(lesson: Lesson) -> str:
    """Its section and its evidence, such as `mistake, seen 2x since 2026-03-02`."""
    notes = {
        sections.LABELS.get(lesson.section or "", ""): lesson.section in sections.LABELS,
        "local": lesson.is_local,
        "disputed": lesson.is_disputed,
        "archived": lesson.is_archived and lesson.state == UNREVIEWED,
        proposals.evidence(lesson): True,
        f"last on {lesson.last_used}": len(lesson.days | lesson.helped) > 1,
        f"marked wrong {len(lesson.wrong)}x": bool(lesson.wrong),
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def marked(pieces: Pieces) -> str:
    return "".join(output.emphasis(text) if differs else text for text, differs in pieces)


def title(home: Home, proposal: Proposal) -> str:
    kind = proposal.kind.upper().replace("-", " ")
    return f"{kind} {proposal.id}  {home.name}: {shown(proposal.why)}"


def show(home: Home, proposal: Proposal) -> None:
    output.say(title(home, proposal), "bold")
    for lesson, pieces in zip(proposal.lessons, texts(proposal)):
        state = "" if lesson.state == UNREVIEWED else f" ({lesson.state})"
        day = lesson.last_seen if lesson.state == APPROVED else lesson.wording.date
        print(f"  {lesson.id} [{day or 'undated'}]{state} {marked(pieces)}")
    output.say()


def as_json(proposal: Proposal) -> dict[str, object]:
    ids = {entry.key: lesson.id for lesson in proposal.lessons for entry in lesson.entries}
    entries = [{**output.entry_json(entry), "id": ids[entry.key]} for entry in proposal.entries]
    why = shown(proposal.why)
    return {"id": proposal.id, "kind": proposal.kind, "why": why, "entries": entries}
