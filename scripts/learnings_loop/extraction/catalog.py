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
        self.triggers = read_triggers(self.head.get("triggers"))
        about = [name, self.head.text("description")[:2000], *self.triggers.keywords]
        self.keywords = keywords(" ".join([*about, *self.triggers.exact]))

    @cached_property
    def _whole_body(self) -> markdown.Document:
        return markdown.scan(self.head.body)

    @cached_property
    def _addendum(self) -> range:
        return range(*addendum.locate(self._whole_body) or (0, 0))

    @cached_property
    def document(self) -> markdown.Document:
        """The body, with our addendum blanked: wiring must change no finding and no line number."""
        whole, ours = self._whole_body, self._addendum
        return whole._replace(
            lines=["" if n in ours else line for n, line in enumerate(whole.lines)],
            kinds=[markdown.BLANK if n in ours else kind for n, kind in enumerate(whole.kinds)],
            headings={n: heading for n, heading in whole.headings.items() if n not in ours},
        )

    @property
    def size(self) -> int:
        """Its number of lines, without the addendum and the blank line that comes with it."""
        ours = len(self._addendum) + 1 if self._addendum else 0
        return self.head.body_line - 1 + len(self._whole_body.lines) - ours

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


def by_name(cards: Iterable[Card]) -> dict[str, Card]:
    """The first of each name: a project's skill overrides a global namesake."""
    return {card.name: card for card in reversed(list(cards))}


def overlapping(words: Iterable[str], cards: Iterable[Card]) -> list[Card]:
    """The skills that have over half of `words`, closest first."""
    stems = set(map(stem, words))
    close = [card for card in cards if len(stems & card.keywords) > len(stems) / 2]
    return sorted(close, key=lambda card: -len(stems & card.keywords))


def owner(name: str, text: str, cards: Sequence[Card]) -> Card | None:
    """The skill that has this name, has most of the text's words, or is named in it."""
    words = keywords(f"{name} {text}")
    named = [card for card in cards if names.slug(card.name) == names.slug(name)]
    subject = [card for card in cards if len(own := keywords(card.name)) > 1 and own <= words]
    return next(iter(named + overlapping(content_words(text), cards) + subject), None)


def require(cards: list[Card], places: Sequence[str]) -> list[Card]:
    if not cards:
        where = ", ".join(places) or "the usual folders"
        raise LoopError(f"{where}: no skill here; a skill is a folder with a SKILL.md")
    return cards
