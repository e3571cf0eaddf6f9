"""How a proposal reads, the same in the report, walk and page."""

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


def opposed(inbox: Inbox, lesson: Lesson) -> list[Lesson]:
    """The lessons that it can be joined to only in new words."""
    kinds = (proposals.CONFLICT, proposals.DISPUTED)
    disputes = [proposal for proposal in inbox.about(lesson) if proposal.kind in kinds]
    return [other for dispute in disputes for other in dispute.lessons if other is not lesson]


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


def kind(proposal: Proposal) -> str:
    return proposal.kind.upper().replace("-", " ")


def show(home: Home, proposal: Proposal) -> None:
    output.say(f"{kind(proposal)} {proposal.id}  {home.name}: {shown(proposal.why)}", "bold")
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
