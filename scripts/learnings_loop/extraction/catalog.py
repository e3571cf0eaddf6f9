"""The skills that exist, each read into a card, and which of them covers a given subject."""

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
    """What a skill's own file says about it. A flat skill is one Markdown file with no folder."""

    def __init__(self, path: Path, name: str) -> None:
        self.name = name  # its folder's, which is what clients call it
        self.path = path  # its SKILL.md, or the one file of a flat skill
        self.head = frontmatter.parse(files.read(path))
        self.description = self.head.text("description")
        self.triggers = read_triggers(self.head.get("triggers"))
        about = [name, self.description[:2000], *self.triggers.keywords]
        self.keywords = keywords(" ".join([*about, *self.triggers.exact]))

    @cached_property
    def document(self) -> markdown.Document:
        return markdown.scan(self.head.body)

    @cached_property
    def prose(self) -> list[tuple[int, str, str]]:
        """Each line that is no code or heading: its number, its text, and its heading's title."""
        found, title = [], ""
        for index, line in enumerate(self.document.lines):
            if index in self.document.headings:
                title = self.document.headings[index].title.lower()
            elif self.document.kinds[index] == markdown.TEXT:
                found.append((self.head.body_line + index, line, title))
        return found

    @cached_property
    def own_body(self) -> str:
        """The body without our addendum, so that wiring a skill changes no finding."""
        return addendum.without(self.head.body)

    @cached_property
    def words(self) -> set[str]:
        """The words at the start of its body."""
        return set(self.own_body.strip()[:8000].lower().split())

    @property
    def is_flat(self) -> bool:
        return self.path.name.lower() != "skill.md"

    @property
    def location(self) -> Path:
        return self.path if self.is_flat else self.path.parent


def load(places: Sequence[str], problems: list[Finding], project: Path | None = None) -> list[Card]:
    """The skills under `places`; by default the project's, then this user's."""
    if places:
        found = [skill for place in places for skill in _under(place)]
    else:
        roots = [project] if project else [Path.cwd(), paths.project_root()]
        folders = dict.fromkeys(root / folder for root in roots for folder in _PROJECT_FOLDERS)
        found = [skill for folder in folders if folder.is_dir() for skill in _under(str(folder))]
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
    """The homes of the skills that have a folder. Copies that share a store count once."""
    homes = (Home.at(card.location) for card in cards if not card.is_flat)
    return list({home.store: home for home in homes}.values())


def _under(place: str) -> list[tuple[Path, str]]:
    """The file and the name of each skill at `place`."""
    path = Path(place)
    if path.is_file() and path.suffix.lower() == ".md" and path.name.lower() != "skill.md":
        return [(path, path.stem)]
    folder = discovery.resolve(place)
    found = [(skill.manifest, skill.name) for skill in discovery.search(folder)]
    for flat in (folder, folder / "skills", folder / FLAT_FOLDER):
        if flat.absolute().match(FLAT_FOLDER):
            found += [(file, file.stem) for file in sorted(flat.glob("*.md"))]
    return found


def by_name(cards: Sequence[Card]) -> dict[str, Card]:
    """The first of each name: a project's skill overrides a global namesake."""
    return {card.name: card for card in reversed(cards)}


def overlapping(words: Iterable[str], cards: Iterable[Card]) -> list[Card]:
    """The skills that have over half of `words`, closest first."""
    stems = set(map(stem, words))
    close = [card for card in cards if len(stems & card.keywords) > len(stems) / 2]
    return sorted(close, key=lambda card: -len(stems & card.keywords))


def owner(name: str, text: str, cards: Sequence[Card]) -> Card | None:
    """The skill that has this name, has most of the text's words, or is named in it."""
    words = keywords(f"{name} {text}")
    named = [card for card in cards if names.slug(card.name) == names.slug(name)]
    mentioned = [card for card in cards if _is_named_in(keywords(card.name), words)]
    return next(iter(named + overlapping(content_words(text), cards) + mentioned), None)


def _is_named_in(name: set[str], words: set[str]) -> bool:
    return len(name) > 1 and name <= words  # a name of one word turns up by chance


def require(cards: list[Card], places: Sequence[str]) -> list[Card]:
    if not cards:
        where = ", ".join(places) or "the usual folders"
        raise LoopError(f"{where}: no skill here; a skill is a folder with a SKILL.md")
    return cards
