"""The skills that exist, as far as their frontmatter and body describe them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ..base import files, markdown, paths
from ..base.errors import Finding, LoopError, UnreadableFile
from ..matching.words import content_words, keywords, stem
from ..skills import addendum, discovery, frontmatter, names
from ..skills.home import Home
from .trigger_map import read_triggers

FULL_FOLDER, FLAT_FOLDER = ".ai/skills", ".oh-my-link/skills"
_PROJECT_FOLDERS = (FULL_FOLDER, FLAT_FOLDER, ".claude/skills", ".agents/skills", "skills")


class Card:
    def __init__(self, path: Path, name: str) -> None:
        self.name = name  # its folder's, which is what clients call it
        self.path = path  # its SKILL.md, or the one file of a flat skill
        self.head = frontmatter.parse(files.read(path))
        self.triggers = read_triggers(self.head.get("triggers"))
        about = [name, self.head.text("description")[:2000], *self.triggers.keywords]
        self.keywords = keywords(" ".join([*about, *self.triggers.exact]))

    @cached_property
    def _scanned(self) -> tuple[markdown.Document, range]:
        document = markdown.scan(self.head.body)
        return document, range(*addendum.locate(document) or (0, 0))

    @cached_property
    def document(self) -> markdown.Document:
        """The body, with our addendum blanked: wiring must change no finding and no line number."""
        whole, ours = self._scanned
        return whole._replace(
            lines=["" if at in ours else line for at, line in enumerate(whole.lines)],
            kinds=[markdown.BLANK if at in ours else kind for at, kind in enumerate(whole.kinds)],
            headings={at: one for at, one in whole.headings.items() if at not in ours},
        )

    @property
    def size(self) -> int:
        """In lines, without the addendum and the blank line that comes with it."""
        whole, ours = self._scanned
        return self.head.body_line - 1 + len(whole.lines) - len(ours) - bool(ours)

    @property
    def is_flat(self) -> bool:
        return self.path.name.lower() != "skill.md"

    @property
    def location(self) -> Path:
        return self.path if self.is_flat else self.path.parent


def load(places: Sequence[str], problems: list[Finding], project: Path | None = None) -> list[Card]:
    """The skills under `places`; by default the project's, then this user's."""
    roots = dict.fromkeys([project] if project else [Path.cwd(), paths.project_root()])
    folders = (root / folder for root in roots for folder in _PROJECT_FOLDERS)
    found = [one for place in places or filter(Path.is_dir, folders) for one in _under(str(place))]
    if not places:
        found += [(skill.manifest, skill.name) for skill in discovery.installed()]
    cards: dict[str, Card] = {}
    for path, name in found:
        real = os.path.join(os.path.realpath(path.parent), path.name)
        try:
            if real not in cards and path.exists():
                cards[real] = Card(path, name)
        except UnreadableFile as error:
            problems.append(error.finding)
    return list(cards.values())


def skills(cards: Iterable[Card]) -> list[Home]:
    """Those that can hold lessons. An installer's copies share one store, and count once."""
    every = (Home.at(card.location) for card in cards if not card.is_flat)
    return list({skill.store: skill for skill in every}.values())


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
