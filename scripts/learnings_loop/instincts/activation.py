"""Which instincts may reach a prompt. A score alone does not decide: an agent can raise one.

The record is in the home, out of a sandbox's reach, and holds the words that a person activated.
So an instinct that came with a clone, or that was reworded since, waits for a person.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from ..base import files, homes, markdown
from ..lessons.wording import shown
from . import confidence
from .file import Instinct

_SET_BY_CLIENTS = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI")


def _record() -> Path:
    return homes.agents() / "instincts.activated"


def wording(instinct: Instinct) -> str:
    """One line, as a prompt gets it."""
    words = " → ".join(filter(None, (instinct.trigger, instinct.action)))
    return " ".join(shown(words).split())


def is_person() -> bool:
    """Tell whether this command was started outside an agent's shell."""
    return not any(map(os.environ.get, _SET_BY_CLIENTS))


def record(instinct: Instinct) -> None:
    line = wording(instinct)
    files.edit(
        _record(),
        lambda text: text if line in text.splitlines() else markdown.add_lines(text, [line]),
    )


def activated(instincts: Iterable[Instinct]) -> list[Instinct]:
    """Those with a person behind them. Only a person promotes one to the home."""
    recorded = set(files.read(_record()).removeprefix(files.BOM).splitlines())
    personal = homes.agents() / "instincts"
    return [
        one
        for one in instincts
        if one.action and (one.path.is_relative_to(personal) or wording(one) in recorded)
    ]


def active(instincts: Iterable[Instinct], today: date) -> list[Instinct]:
    trusted = [one for one in instincts if one.confidence(today) >= confidence.ACTIVE]
    return sorted(trusted, key=lambda one: -one.confidence(today))[: confidence.MOST_ACTIVE]


def delivered(instincts: Iterable[Instinct], today: date) -> list[Instinct]:
    distinct: dict[str, Instinct] = {}
    for one in activated(instincts):
        distinct.setdefault(one.id, one)  # the project's outranks a global namesake
    return active(distinct.values(), today)


def waiting(instincts: list[Instinct], today: date) -> list[Instinct]:
    """Trusted enough, and held back only for want of a person."""
    passed = activated(instincts)
    trusted = (one for one in instincts if one.confidence(today) >= confidence.ACTIVE)
    return [one for one in trusted if one.action and one not in passed]
