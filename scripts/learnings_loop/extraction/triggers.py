"""Phrases that would have loaded a skill, from prompts that led to it without a trigger."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..clients.transcripts import events
from ..clients.transcripts.runs import Run
from ..matching.words import SKIPPED, content_words, fold, keywords
from ..redaction import clean
from .catalog import Card

MOST_RUNS, DAYS = 20, 30
_MOST_PER_SKILL, _MOST_IN_ALL = 3, 10
_ENOUGH_KEYWORDS = 10  # a skill with this many gets no more
_LONGEST, _MOST_WORDS = 30, 4  # of a phrase
# Paths, numbers and the like. Hyphens too: roo-extensions takes one for a new list item.
_NOT_A_WORD = r"\S*(?:\[redacted|[/\\@\d_]|\w[.-]\w)\S*"
_OPENING = 300  # the request is at the start of a prompt; the rest is usually pasted
_SMALL_TALK = frozenset(  # words of any request: a phrase of these alone would fire all day
    """ahead check code continue file files fine fix go good great hello help hey hi look looks make
    new next now ok okay run skill something thanks thing today try want work yes alors bonjour ca
    fais fichier maintenant merci oui plait regarde svp""".split()
)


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
    """What people typed in `runs`, without slash commands."""
    found: list[Prompt] = []
    for run in runs:
        awaits_skill = False
        for event in run.events():
            if event.kind == events.PROMPT:
                awaits_skill = not event.text.startswith("/")
                if awaits_skill:
                    text = unicodedata.normalize("NFC", clean(event.text[:4000]).lower())
                    found.append(Prompt(run.id, text, None))
            elif event.kind == events.SKILL and awaits_skill and not event.agent:
                found[-1] = found[-1]._replace(skill=event.skill)
                awaits_skill = False
    return found


def gaps(card: Card, said: Sequence[Prompt]) -> list[Prompt]:
    """The prompts that led to the skill, and neither fired a trigger nor named it with `$`."""
    led = (prompt for prompt in said if prompt.skill == card.name)
    unnamed = (prompt for prompt in led if f"${card.name}" not in prompt.text)
    return [prompt for prompt in unnamed if not card.triggers.match(prompt.text)]


def propose(cards: Sequence[Card], said: Sequence[Prompt]) -> list[Phrase]:
    with_room = (card for card in cards if len(card.triggers.keywords) < _ENOUGH_KEYWORDS)
    found = [phrase for card in with_room for phrase in _choose(card, cards, said)]
    return sorted(found, key=lambda phrase: -phrase.score)[:_MOST_IN_ALL]


def _choose(card: Card, cards: Sequence[Card], said: Sequence[Prompt]) -> list[Phrase]:
    """The best phrases for one skill. Each catches a prompt that the better ones miss."""
    chosen: list[Phrase] = []
    covered: set[Prompt] = set()
    for score, phrase, caught in _ranked(card, said):
        is_taken = any(other.triggers.match(phrase) for other in cards)
        repeats = any(phrase in better.trigger or better.trigger in phrase for better in chosen)
        if not (is_taken or repeats or covered.issuperset(caught)):
            runs = list(dict.fromkeys(prompt.run for prompt in caught))
            chosen.append(Phrase(card.name, phrase, round(score, 2), runs, caught[0].text[:100]))
            covered.update(caught)
    return chosen[:_MOST_PER_SKILL]


def _ranked(card: Card, said: Sequence[Prompt]) -> list[tuple[float, str, list[Prompt]]]:
    """The phrases that would serve, best first, each with its score and the gaps that it fills."""
    missed = gaps(card, said)
    found = []
    for phrase in dict.fromkeys(phrase for prompt in missed for phrase in _phrases(prompt.text)):
        caught = [prompt for prompt in missed if card.triggers.contains(prompt.text, phrase)]
        led_to = [prompt.skill for prompt in said if card.triggers.contains(prompt.text, phrase)]
        runs = len({prompt.run for prompt in caught})
        share = led_to.count(card.name) / max(1, len(led_to))
        # One word from one run is as likely the task's detail as its kind.
        is_accident = len(_telling_words(phrase)) < 2 and runs < 2
        misfires = share <= 0.5 or not set(led_to) <= {None, card.name}
        if caught and not is_accident and not misfires:  # so its score is over 2
            is_off_topic = keywords(phrase).isdisjoint(card.keywords)
            score = min(runs, 3) + 2 * share + 1 - len(phrase) / _LONGEST
            found.append((-score, is_off_topic, phrase, caught))
    return [(-negated, phrase, caught) for negated, _, phrase, caught in sorted(found)]


def _phrases(text: str) -> Iterator[str]:
    """Each run of up to four plain words in a prompt's opening that could be a trigger.

    A request opens with its verb, which needs an object: one imports a sheet, a module or a key.
    """
    if len(text) > _OPENING:
        text = text[:_OPENING].rpartition(" ")[0]
    for clause in re.findall(r"[^\W\d_]+(?: [^\W\d_]+)*", re.sub(_NOT_A_WORD, "|", text)):
        words, verb = clause.split(" "), _telling_words(clause)[:1]
        for first in range(len(words)):
            for last in range(first, min(first + _MOST_WORDS, len(words))):
                phrase = " ".join(words[first : last + 1])
                edges = (fold(words[first]), fold(words[last]))
                is_whole = all(len(edge) > 1 and edge not in SKIPPED for edge in edges)
                is_telling = _telling_words(phrase) not in ([], verb)
                if is_whole and is_telling and 3 <= len(phrase) <= _LONGEST:
                    yield phrase


def _telling_words(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in _SMALL_TALK]
