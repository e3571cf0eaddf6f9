"""The gates: three questions that a pattern must pass to become a skill."""

from typing import NamedTuple

from ..base.jsonl import Record, field, string
from ..base.text import squeezed
from ..redaction import clean

QUESTIONS = {
    "general": "Would it help in another project with a like problem?",
    "non-obvious": "Would a competent developer miss it unless told?",
    "steps": "Can it be written as steps, with a clear moment to use them?",
}
PASS = 3  # of 5


class Answer(NamedTuple):
    gate: str
    score: int
    reason: str


def from_flags(flags: list[str]) -> Record:
    """Answers that are written as `GATE=SCORE:REASON`, in the shape that JSON gives them."""
    answers: Record = {}
    for flag in flags:
        gate, _, rest = flag.partition("=")
        score, _, reason = rest.partition(":")
        answers[gate] = {"score": int(score) if score.strip().isdecimal() else 0, "reason": reason}
    return answers


def read(given: Record) -> dict[str, Answer]:
    """The answers that have a score from 1 to 5 and a reason, by their gate."""
    given = {gate.lower().replace("_", "-"): answer for gate, answer in given.items()}
    answers = {}
    for gate in QUESTIONS:
        answer = field(given, gate)
        score, reason = answer.get("score"), string(answer, "reason")
        if type(score) is int and 1 <= score <= 5 and reason.strip():
            answers[gate] = Answer(gate, score, squeezed(clean(reason)))
    return answers
