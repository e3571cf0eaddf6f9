"""How a proposal reads, the same in the report, the walk and the page."""

from __future__ import annotations

from ..model import proposals
from ..model.lesson import APPROVED, UNREVIEWED, Lesson
from ..model.proposals import Proposal
from ..skills.home import Home
from ..storage import sections
from ..storage.wording import shown
from . import output

Pieces = list[tuple[str, bool]]  # a text, with True for the words that set it apart
_LEAST_SHARED = 0.2


def texts(proposal: Proposal) -> list[Pieces]:
    """Where most words differ, marking them says nothing and only hinders reading."""
    words = [shown(lesson.wording.words) for lesson in proposal.lessons]
    first, *others = (set(text.lower().split() if " " in text else text) for text in words)
    if others and all(len(first & one) >= _LEAST_SHARED * len(first | one) for one in others):
        from ..matching.difference import differing

        return differing(words)
    return [[(text, False)] for text in words]


def facts(lesson: Lesson) -> str:
    """What it is about, and its evidence."""
    notes = [sections.LABELS.get(lesson.wording.section or "", "")]
    notes += ["local"] * lesson.is_local + ["disputed"] * lesson.is_disputed
    notes += ["archived"] * (lesson.is_archived and lesson.state == UNREVIEWED)
    notes += [proposals.evidence(lesson)]
    notes += [f"last on {lesson.last_used}"] if len(lesson.days | lesson.helped) > 1 else []
    notes += [f"marked wrong {len(lesson.wrong)}x"] if lesson.wrong else []
    return ", ".join(filter(None, notes))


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
        print(f"  {lesson.wording.id} [{day or 'undated'}]{state} {marked(pieces)}")
    output.say()


def as_json(proposal: Proposal) -> dict[str, object]:
    entries = [output.entry_json(entry) for entry in proposal.entries]
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "why": shown(proposal.why),
        "entries": entries,
    }
