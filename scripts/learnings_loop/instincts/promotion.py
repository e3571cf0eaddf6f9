"""Make an instinct an approved lesson, which is the only way for it to reach a later run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from ..base.errors import Refusal
from ..base.text import quoted
from ..loop import append, review
from ..model.choices import Request
from ..model.lesson import APPROVED
from ..model.resolve import resolve
from ..skills.home import CONSOLIDATED, PERSONAL, Home
from ..storage import sections, wording
from ..storage.decision import APPROVE
from ..storage.memory import CONSOLIDATED_CAP, read
from . import store
from .file import Instinct


def promote(name: str, home: Home, today: date, text: str | None = None) -> Instinct:
    """Approve it as a lesson of `home`, in the words `text` if given. Return it as it is then.

    The lesson comes first, so running this again completes a promotion that was cut short.
    """
    instinct = store.find(name)
    review_it = f"learnings review {quoted(home.argument)}"
    if _is_approved(home, instinct.lesson):
        if text is None:
            return instinct
        raise Refusal(
            f"it is a lesson already; reword it with `{review_it} --approve {instinct.lesson} "
            "--text WORDS`"
        )
    if read(home).count(CONSOLIDATED) >= CONSOLIDATED_CAP:  # or it would be left unreviewed
        raise Refusal(
            f"{home.name} has {CONSOLIDATED_CAP} approved lessons, which is the cap; "
            f"retire one with `{review_it} --retire ID`"
        )
    words = _words(instinct) if text is None else text
    lesson = append.append(home, append.Request(words, sections.PATTERNS), today).id
    if not _is_approved(home, lesson):
        review.apply([home], [Request(APPROVE, (lesson,))], today)
    return store.note_promotion(instinct.id, lesson, today, is_global=home.kind == PERSONAL)


def drop_forgotten(homes: Sequence[Home]) -> list[Instinct]:
    """Delete and return the instincts whose lessons were forgotten, since they hold the words."""
    promoted = [instinct for instinct in store.load()[0] if instinct.lesson]
    if not promoted:
        return []
    forgotten = {key for home in homes for key in resolve(read(home)).forgotten.keys}
    dropped = [instinct for instinct in promoted if instinct.lesson in forgotten]
    for instinct in dropped:
        store.remove(instinct)
    return dropped


def _is_approved(home: Home, ref: str) -> bool:
    return bool(ref) and any(
        lesson.state == APPROVED for lesson in resolve(read(home)).matching(ref)
    )


def _words(instinct: Instinct) -> str:
    """The trigger and the action as one sentence, or a refusal if they make no lesson."""
    hint = "give the lesson's words with --text"
    if not instinct.action:
        raise Refusal(f"{instinct.path} has no `## Action` for it; {hint}")
    trigger = instinct.trigger.rstrip(" .,:")
    if re.match(r"[a-z]+( |$)", trigger):  # a plain word, and not the name of a file or flag
        trigger = trigger[0].upper() + trigger[1:]
    try:
        words = f"{trigger}: {instinct.action}" if trigger else instinct.action
        return wording.as_lesson(words).text
    except Refusal as error:
        raise Refusal(f"its trigger and action make no lesson: {error}. Or {hint}") from error
