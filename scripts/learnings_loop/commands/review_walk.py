"""The review on a terminal. No lock is held while it waits, so agents go on appending."""

from __future__ import annotations

from contextlib import suppress
from datetime import date

from ..base.errors import LoopError
from ..lessons import proposals, sections
from ..lessons.memory import Memory
from ..lessons.proposals import Proposal, Standing
from ..lessons.review import Review, Wording
from ..skills.skill import Skill
from . import output, proposal_text

_WORDING = "[a]pprove  [e]dit  [m]erge with an id  [r]eject"
_MENUS = {
    proposals.PROMOTE: _WORDING,
    proposals.RELAPSE: "[a]pprove the new count  [e]dit  [r]eject",
    proposals.RELATED: "[m]erge  [e]dit and merge  [r]eject: not one lesson",
    proposals.CONFLICT: (
        "keep only [1] or [2]  [a]pprove as an open question  [e]dit it  [r]eject: no conflict"
    ),
    proposals.SUPERSEDED: "[a]pprove the replacement  [e]dit it  [r]eject",
    proposals.PROMOTE_OUT: "[a]pprove: retire it  [r]eject: keep it",
    proposals.AGE_OUT: "[a]pprove: age it out  [r]eject: keep it",
}


def walk(skills: list[Skill], today: date) -> int:
    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() line editing)

    waiting = {skill: Standing(Memory(skill)).proposals(today) for skill in skills}
    skipped: set[tuple[Skill, str]] = set()
    decided = 0
    while queue := [
        (s, p) for s, found in waiting.items() for p in found if (s, p.id) not in skipped
    ]:
        skill, proposal = min(queue, key=lambda row: proposals.KINDS.index(row[1].kind))
        output.say(f"{len(queue)} to go", "dim")
        proposal_text.show(skill, proposal)
        try:
            outcome = _ask(Review(skill, today), proposal)
        except EOFError:
            break
        except LoopError as error:
            output.warn(f"not saved: {output.without_secrets(str(error))}\n")
        else:
            if outcome is None:
                skipped.add((skill, proposal.id))
            else:
                decided += 1
                output.say(f"{outcome}\n", "green")
        waiting[skill] = Standing(Memory(skill)).proposals(today)
    left = sum(map(len, waiting.values()))
    output.say(
        f"{output.count(decided, 'decision')} saved, {left} left."
        if decided or left
        else "Nothing to review."
    )
    return 0


def _ask(review: Review, proposal: Proposal) -> str | None:
    """Carry out one answer, and say what happened. None is a skip; quitting is an EOFError."""
    kind = proposal.reason if proposal.reason == proposals.SUPERSEDED else proposal.kind
    menu = f"{_MENUS[kind]}  [s]kip  [q]uit"
    key = ""
    while f"[{key}]" not in menu:
        key = input(f"{menu} > ").strip().lower()[:1]
        key = "m" if key == "a" and kind == proposals.RELATED else key
    if key == "q":
        raise EOFError
    if key == "s":
        return None
    if key == "r":
        return review.reject(proposal.id)
    if key in "12":
        keep, drop = proposal.sides if key == "1" else proposal.sides[::-1]
        kept = (
            ""
            if keep.approved
            else review.approve([keep.face.id], _wording(keep.face.section, edit=False)) + "\n"
        )
        return kept + (
            review.retire(drop.face.id) if drop.approved else review.reject(drop.face.id)
        )
    ids = [proposal.id]
    if key == "m" and kind == proposals.PROMOTE:
        ids = [proposal.merged.face.id, *input("Entry ids to merge it with > ").lower().split()]
    consolidates = kind in (proposals.PROMOTE, proposals.RELATED)
    section = next(
        filter(None, (e.section for e in proposal.entries)), None if consolidates else "-"
    )
    return review.approve(ids, _wording(section, edit=key == "e"))


def _wording(section: str | None, *, edit: bool) -> Wording:
    text = input("New wording > ") if edit else None
    return Wording(
        text, None if section else sections.choose(input(f"Section ({', '.join(sections.ALL)}) > "))
    )
