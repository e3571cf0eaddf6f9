"""Check one skill's frontmatter, sections and triggers, and what a draft still needs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..base.errors import Finding
from ..matching.words import fold, keywords
from ..skills import names
from . import yaml_check
from .catalog import Card
from .drafts import LONGEST_DESCRIPTION
from .layouts import FLAT, FULL, REQUIRED_SECTIONS, STANDARD

_LONGEST = {"description": LONGEST_DESCRIPTION, "compatibility": 500}
# A line that is a placeholder, not one that speaks of placeholders.
_PLACEHOLDER = (
    r"(?:[-*+]|\d+\.)?\s*(?:(?:TODO|TBD|FIXME)(?::.*|\.)?|\[(?:TODO|TBD)\b.*\]|\{[\w -]+\}"
    r"|\{\{[\w -]+\}\})"
)


def _titles(card: Card) -> set[str]:
    """The headings in lower case, without their numbers."""
    titles = (heading.title.lower().rstrip(":") for heading in card.document.headings.values())
    return {re.sub(r"^[\d.) ]+", "", title) for title in titles}


def _layout_of(card: Card, titles: set[str]) -> str:
    if card.is_flat:
        return FLAT
    is_in_full_folder = card.path.absolute().parent.parent.match(".ai/skills")
    return FULL if is_in_full_folder or "self-improvement rules" in titles else STANDARD


def findings(card: Card) -> Iterator[Finding]:
    """The faults of one skill's frontmatter, name and sections."""
    titles = _titles(card)
    layout = _layout_of(card, titles)
    faults = list(card.head.warnings)
    if not card.is_flat:  # no client reads a flat skill as YAML
        faults += yaml_check.faults(card.head)
    first_faults = dict(reversed(faults))  # of each line
    for number, message in first_faults.items():
        yield Finding(card.path, number, "frontmatter", message)
    if card.head.fields or layout != FULL:  # the full layout may have no frontmatter
        reported = {value.key for value in card.head.written if value.line in first_faults}
        for key, message in _field_faults(card):
            if key not in reported:
                yield Finding(card.path, 1, "frontmatter", message)
    if names.is_vague(card.name):
        yield Finding(card.path, 1, "name", f"'{card.name}' does not describe a job; rename it")
    for title in REQUIRED_SECTIONS[layout]:
        is_stated = title == "Version" and _version(card)
        if not is_stated and not any(heading.startswith(title.lower()) for heading in titles):
            yield Finding(card.path, 1, "section", f"the {layout} layout needs a '{title}' section")
    for number, line, _ in card.prose:
        if re.fullmatch(_PLACEHOLDER, line.strip()):
            yield Finding(card.path, number, "placeholder", "a placeholder is left; fill it in")


def _field_faults(card: Card) -> Iterator[tuple[str, str]]:
    """Pairs of a frontmatter key and what is wrong with its value."""
    fields = card.head.fields  # a name under `metadata` is no name
    texts = {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
    name, description = texts.get("name", ""), texts.get("description", "")
    if not name:
        yield "name", f"no `name`; add `name: {names.slug(card.name)}`"
    elif not names.is_valid(name):
        yield "name", f"`name` must be lower-case words joined by hyphens, as {names.slug(name)}"
    elif fold(name) != fold(card.name):
        yield "name", f"`name` is {name} but clients load it as {card.name}; make them agree"
    if description in ("", "~", "null", "Null", "NULL") or re.fullmatch(_PLACEHOLDER, description):
        yield "description", "no `description`, so no agent knows when to load it"
    for key, most in _LONGEST.items():
        if (length := len(texts.get(key, ""))) > most:
            yield key, f"`{key}` has {length} characters; the limit is {most}"
    if isinstance(fields.get("metadata"), list) or texts.get("metadata", "")[:1] not in ("", "{"):
        yield "metadata", "Codex needs `metadata` to be a map; put `key: value` lines under it"


def _would_load(card: Card, prompt: str) -> bool:
    """Tell whether `prompt` has a trigger or, with none, the name or two keywords of the skill."""
    if card.triggers.every:
        return card.triggers.match(prompt)
    words, name = keywords(prompt), keywords(card.name)
    return len(words & card.keywords) >= 2 or bool(name and name <= words)


def misfires(card: Card, should: Sequence[str], should_not: Sequence[str]) -> Iterator[Finding]:
    """A finding for each prompt that must load the skill and would not, or the reverse."""
    what = "its triggers" if card.triggers.every else "its description (it has no triggers)"
    for prompt in should:
        if not _would_load(card, prompt):
            yield Finding(card.path, 1, "transfer", f"'{prompt}' does not match {what}; widen it")
    for prompt in should_not:
        if _would_load(card, prompt):
            yield Finding(card.path, 1, "counterexample", f"'{prompt}' matches {what}; tighten it")


def _version(card: Card) -> str:
    if declared := card.head.text("version"):
        return declared
    stated = re.search(r"(?im)^(?:#+ |\**)version\W{0,8}(\d+\.\d+[.\d]*)", card.head.body)
    return stated[1] if stated else ""


def is_candidate(card: Card) -> bool:
    """Tell whether the skill is a draft that is not active yet."""
    status = card.head.text("status").lower()
    return status in ("candidate", "draft") or _version(card).startswith("0.")


def blockers(card: Card, found: Sequence[Finding], should: int, should_not: int) -> list[str]:
    """What a candidate still needs. `should` and `should_not` count the prompts that tested it."""
    titles = " ".join(_titles(card))
    needs = {
        "fix the findings above": bool(found),
        "document the procedure": not re.search("procedure|steps|workflow|how to", titles),
        "add a Verification section": "verif" not in titles,
        "pass two --should prompts: the original task and a different one": should < 2,
        "pass one --should-not prompt: a near miss": should_not < 1,
    }
    return [need for need, is_missing in needs.items() if is_missing]
