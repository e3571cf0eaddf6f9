"""The skills that exist, as far as their frontmatter and body describe them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base import files, git
from ..base.errors import Finding, LoopError, UnreadableFile
from ..matching.words import content_words, keywords, stem
from ..skills import discovery, frontmatter, names
from ..skills.frontmatter import Frontmatter
from .trigger_map import Triggers, read_triggers

FULL_FOLDER, FLAT_FOLDER = ".ai/skills", ".oh-my-link/skills"
_MOST_KEYWORDS = 8


class Card(NamedTuple):
    name: str  # its folder's, which is what clients call it
    path: Path  # its SKILL.md, or the one file of a flat skill
    head: Frontmatter
    triggers: Triggers
    keywords: frozenset[str]

    @property
    def is_flat(self) -> bool:
        return self.path.name.lower() != "skill.md"

    @property
    def location(self) -> Path:
        return self.path if self.is_flat else self.path.parent


def read(path: Path, name: str) -> Card:
    head = frontmatter.parse(files.read(path))
    triggers = read_triggers(head.get("triggers"))
    about = " ".join([name, head.text("description")[:2000], *triggers.keywords, *triggers.exact])
    return Card(name, path, head, triggers, frozenset(keywords(about)))


def load(places: Sequence[str], problems: list[Finding]) -> list[Card]:
    """The skills under `places`; by default this project's, then this user's."""
    root = git.project_root()
    own = [str(root / folder) for folder in (FULL_FOLDER, FLAT_FOLDER) if (root / folder).is_dir()]
    found = [one for place in places or own for one in _under(place)]
    if not places:
        found += [(skill.manifest, skill.name) for skill in discovery.installed()]
    cards: dict[Path, Card] = {}
    for path, name in found:
        try:
            if path.exists():
                cards[path] = read(path, name)
        except UnreadableFile as error:
            problems.append(error.finding)
    return list(cards.values())


def _under(place: str) -> list[tuple[Path, str]]:
    path = Path(place)
    if path.is_file() and path.suffix.lower() == ".md" and path.name.lower() != "skill.md":
        return [(path, path.stem)]
    folder = discovery.resolve(place)
    skills = [(skill.manifest, skill.name) for skill in discovery.search(folder)]
    flat = [
        home
        for home in (folder, folder / "skills", folder / FLAT_FOLDER)
        if home.absolute().match(FLAT_FOLDER)
    ]
    return skills + [(file, file.stem) for home in flat for file in sorted(home.glob("*.md"))]


def by_name(cards: Iterable[Card]) -> dict[str, Card]:
    """The first of each name: a project's skill overrides a global namesake."""
    return {card.name: card for card in reversed(list(cards))}


def common_words(texts: Sequence[str]) -> list[str]:
    """The words that most of `texts` share, most common first, one spelling for each stem."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text in texts:
        words = [
            w
            for w in content_words(text.replace("[REDACTED-", " "))
            if len(w) > 1 and not w.isdigit()
        ]
        counts.update(dict.fromkeys(map(stem, words)).keys())
        spellings = {stem(word): word for word in words} | spellings
    shared = [word for word, count in counts.most_common() if count > 1] or list(counts)
    return [spellings[word] for word in shared[:_MOST_KEYWORDS]]


def overlapping(words: Iterable[str], cards: Iterable[Card]) -> list[Card]:
    """The skills that have over half of `words`, closest first."""
    stems = set(map(stem, words))
    scored = [(len(stems & card.keywords), card) for card in cards]
    return [
        card for shared, card in sorted(scored, key=lambda row: -row[0]) if 2 * shared > len(stems)
    ]


def owner(name: str, text: str, cards: Sequence[Card]) -> Card | None:
    """The skill that has this name, has most of the text's words, or is named in it."""
    words = keywords(f"{name} {text}")
    named = [card for card in cards if names.slug(card.name) == names.slug(name)]
    subject = [card for card in cards if len(own := keywords(card.name)) > 1 and own <= words]
    return next(iter(named + overlapping(content_words(text), cards) + subject), None)


def require(cards: list[Card], places: Sequence[str]) -> list[Card]:
    if not cards:
        raise LoopError(
            f"{', '.join(places) or 'the usual folders'}: no skill here; a skill is a "
            "folder with a SKILL.md"
        )
    return cards
