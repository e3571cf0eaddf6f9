"""The three questions that a pattern must pass to become a skill."""

from typing import NamedTuple

from ..base.errors import LoopError
from ..base.jsonl import Record, field, string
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


def read(given: object) -> list[Answer]:
    """Every gate's answer, weakest first."""
    answers = (
        {str(k).lower().replace("_", "-"): v for k, v in given.items()}
        if isinstance(given, dict)
        else {}
    )
    found = []
    for gate, question in QUESTIONS.items():
        answer = field(answers, gate)
        score, reason = answer.get("score"), string(answer, "reason")
        if type(score) is not int or not 1 <= score <= 5 or not reason.strip():
            raise LoopError(
                f"the gate '{gate}' has no full answer. {question} Give a score from 1 (no) to 5 "
                f"(surely) and a reason: --gate '{gate}=4:REASON'"
            )
        found.append(Answer(gate, score, " ".join(clean(reason).split())))
    return sorted(found, key=lambda answer: answer.score)
