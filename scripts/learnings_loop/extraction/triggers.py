"""Phrases that would have loaded a skill, from prompts that led to it without a trigger."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..clients.transcripts import events
from ..clients.transcripts.runs import Run
from ..matching.lexicon import NEGATIONS, STOP_WORDS
from ..matching.words import fold, keywords
from ..redaction import clean
from . import vocabulary
from .catalog import Card

MOST_RUNS, DAYS = 20, 30
PER_SKILL, IN_ALL, LONGEST, ENOUGH_KEYWORDS = 3, 10, 30, 10
LEAST_SCORE = 2.0
_MOST_WORDS = 4
_OPENING = 300  # the request is at the start of a prompt; the rest is usually pasted


class Prompt(NamedTuple):
    run: str
    text: str  # redacted, in lower case
    skill: str | None  # the skill that was loaded next, before any other prompt


class Phrase(NamedTuple):
    skill: str
    trigger: str
    score: float
    sessions: list[str]
    example: str


def prompts(runs: Iterable[Run]) -> list[Prompt]:
    found: list[Prompt] = []
    for run in runs:
        waiting = False
        for event in run.events():
            if event.kind == events.PROMPT and not event.text.startswith("/"):
                text = unicodedata.normalize("NFC", clean(event.text[:4000]).lower())
                found.append(Prompt(run.id, text, None))
                waiting = True
            elif event.kind == events.SKILL and waiting and not event.agent:
                found[-1], waiting = found[-1]._replace(skill=event.skill), False
    return found


def gaps(card: Card, said: Sequence[Prompt]) -> list[Prompt]:
    """The prompts that led to the skill, and neither fired a trigger nor named it with `$`."""
    led = (p for p in said if p.skill == card.name and f"${card.name}" not in p.text)
    return [prompt for prompt in led if card.triggers.match(prompt.text) is None]


def propose(cards: Sequence[Card], said: Sequence[Prompt]) -> list[Phrase]:
    open_cards = (card for card in cards if len(card.triggers.keywords) < ENOUGH_KEYWORDS)
    found = [phrase for card in open_cards for phrase in _for_skill(card, cards, said)]
    return sorted(found, key=lambda phrase: -phrase.score)[:IN_ALL]


def _for_skill(card: Card, cards: Sequence[Card], said: Sequence[Prompt]) -> list[Phrase]:
    missed = gaps(card, said)
    ranked = []
    for phrase in dict.fromkeys(phrase for prompt in missed for phrase in _phrases(prompt.text)):
        matching = [prompt for prompt in said if card.triggers.contains(prompt.text, phrase)]
        caught = [prompt for prompt in missed if card.triggers.contains(prompt.text, phrase)]
        runs = list(dict.fromkeys(prompt.run for prompt in caught))
        share = sum(prompt.skill == card.name for prompt in matching) / max(1, len(matching))
        score = min(len(runs), 3) + 2 * share + 1 - len(phrase) / LONGEST
        on_topic = bool(keywords(phrase) & card.keywords)
        # One word from one run is as likely the task's detail as its kind.
        accidental = " " not in phrase and len(runs) < 2 and not on_topic
        misfires = share <= 0.5 or any(prompt.skill not in (None, card.name) for prompt in matching)
        if runs and score >= LEAST_SCORE and not accidental and not misfires:
            ranked.append((-score, not on_topic, phrase, runs, caught))
    chosen: list[Phrase] = []
    covered: set[Prompt] = set()
    for score, _, phrase, runs, caught in sorted(ranked):
        taken = any(other.triggers.match(phrase) for other in cards)
        if len(chosen) < PER_SKILL and not taken and not covered.issuperset(caught):
            if not any(phrase in one.trigger or one.trigger in phrase for one in chosen):
                chosen.append(
                    Phrase(card.name, phrase, round(-score, 2), runs, caught[0].text[:100])
                )
                covered.update(caught)
    return chosen


def _phrases(text: str) -> Iterator[str]:
    """Runs of plain words. The detector takes a hyphen for a new list item, so none has one."""
    opening = re.sub(
        r"\S*(?:\[redacted|[/\\@\d_]|\w[.-]\w)\S*",
        "|",
        text[:_OPENING].rpartition(" ")[0] if len(text) > _OPENING else text,
    )
    for clause in re.findall(r"[^\W\d_]+(?: [^\W\d_]+)*", opening):
        words = clause.split(" ")
        small = [fold(word) in STOP_WORDS or word in NEGATIONS for word in words]
        for i in range(len(words)):
            for j in range(i, min(i + _MOST_WORDS, len(words))):
                phrase = " ".join(words[i : j + 1])
                said = [words[k] for k in range(i, j + 1) if not small[k]]
                edges = not small[i] and not small[j] and len(words[i]) > 1 and len(words[j]) > 1
                if edges and 3 <= len(phrase) <= LONGEST and vocabulary.is_telling(said):
                    yield phrase
