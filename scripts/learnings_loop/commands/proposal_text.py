"""How a proposal reads, the same in the report, the review and the page."""

from ..lessons import proposals
from ..lessons.entry import Entry
from ..lessons.memory import AGE_OUT_DAYS
from ..lessons.proposals import Proposal
from ..skills.skill import Skill
from . import output

_MOST_SHOWN = 4  # wordings of one lesson


def why(proposal: Proposal) -> str:
    group = proposal.merged
    if proposal.kind == proposals.PROMOTE:
        contested = "; another lesson contradicts it" if proposal.reason else ""
        drafted = "; drafted by a model" if group.face.marks.auto else ""
        return f"seen {len(group.days)}x since {group.days[0]}{drafted}{contested}"
    if proposal.reason == proposals.SUPERSEDED:
        return "an approved lesson is superseded; approve to replace it"
    if proposal.reason == proposals.SETTLED:
        return "the conflict behind this question is settled; approve to retire it"
    return {
        proposals.RELAPSE: "an approved mistake happened again; encode it at a stronger layer: "
        "a type, a lint, a helper or a runtime check",
        proposals.CONFLICT: f"{proposal.reason}; approve one entry and reject the other, or "
        "approve this to keep the question open",
        proposals.RELATED: "one lesson in other words? Approve to keep one wording for both",
        proposals.PROMOTE_OUT: "stable for three weeks; make it a check or a reference, then "
        "approve to retire it",
        proposals.AGE_OUT: f"seen once, over {AGE_OUT_DAYS} days ago",
    }[proposal.kind]


def shown_entries(proposal: Proposal) -> list[Entry]:
    """The lesson's own wording and its latest sightings. A pair shows one entry a side."""
    if len(proposal.sides) > 1:
        return [side.face for side in proposal.sides]
    group = proposal.sides[0]
    others = [entry for entry in group.entries if entry is not group.face]
    return [group.face, *others[1 - _MOST_SHOWN :]]


def show(skill: Skill, proposal: Proposal) -> None:
    title = proposal.kind.upper().replace("-", " ")
    output.say(f"{title} {proposal.id}  {skill.name}: {why(proposal)}", "bold")
    for entry in shown_entries(proposal):
        output.say(f"  {output.entry_line(entry)}")
    output.say()


def as_json(proposal: Proposal) -> dict[str, object]:
    entries = [output.entry_json(entry) for entry in proposal.entries]
    return {"id": proposal.id, "kind": proposal.kind, "why": why(proposal), "entries": entries}
