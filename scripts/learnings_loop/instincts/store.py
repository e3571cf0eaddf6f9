"""Where instincts live, and the changes that can be made to one."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from ..base import files, locations, paths
from ..base.errors import Finding, Refusal, UnreadableFile
from ..base.locks import locked
from ..redaction import clean
from ..skills import names
from ..storage import wording
from . import confidence, file
from .file import GLOBAL, PROJECT, Instinct


def folder(scope: str) -> Path:
    base = locations.home() if scope == GLOBAL else paths.project_root()
    return base / ".agents/instincts"


def load() -> tuple[list[Instinct], list[Finding]]:
    """The project's instincts and then the global ones; and what could not be read."""
    found: list[Instinct] = []
    problems: list[Finding] = []
    scopes = (GLOBAL,) if folder(PROJECT) == folder(GLOBAL) else (PROJECT, GLOBAL)
    for scope in scopes:
        for path in sorted(folder(scope).rglob("*")):
            if path.suffix.lower() in (".md", ".yaml", ".yml") and not path.is_symlink():
                try:
                    instincts, skipped = file.parse(path, files.read(path), scope)
                except UnreadableFile as error:
                    instincts, skipped = [], [error.finding]
                found += instincts
                problems += skipped
    return found, problems


def _distinct(instincts: Iterable[Instinct]) -> list[Instinct]:
    """The first of each id, so that a project's instinct outranks a global namesake."""
    by_id: dict[str, Instinct] = {}
    for instinct in instincts:
        by_id.setdefault(instinct.id, instinct)
    return list(by_id.values())


def confident(instincts: Iterable[Instinct], today: date) -> list[Instinct]:
    """Those at the active level or above, the most trusted first."""
    ranked = sorted(_distinct(instincts), key=lambda instinct: -instinct.confidence(today))
    return [instinct for instinct in ranked if instinct.confidence(today) >= confidence.ACTIVE]


def ready(today: date) -> list[Instinct]:
    """Those that are confident enough for a person to consider, and are not lessons yet."""
    found = confident(load()[0], today)
    return [instinct for instinct in found if instinct.action and not instinct.lesson]


def find(name: str) -> Instinct:
    """The instinct with this id, or with this unique part of one."""
    from ..base import lookup  # needs `typing`, which the audit does without

    known, hint = _distinct(load()[0]), "`learnings instinct list` shows ids"
    return lookup.find(name, known, lambda instinct: instinct.id, noun="instincts", hint=hint)


def add(
    trigger: str,
    action: str,
    domain: str,
    today: date,
    *,
    name: str = "",
    sightings: int = 1,
    evidence: str = "",
) -> Instinct:
    trigger, action, domain = (wording.prepare(text).text for text in (trigger, action, domain))
    name = names.slug(clean(name) or " ".join(action.split()[:6]))
    if not name:
        raise Refusal("no id can be made of that action; pass --id")
    if folder(PROJECT) == folder(GLOBAL):
        raise Refusal("this is your home folder, not a project; run it in one, then promote")
    seen = _evidence(today, f"seen {sightings}x", evidence)
    text = file.render(name, trigger, action, domain, confidence.initial(sightings), today, seen)
    path = folder(PROJECT) / f"{name}.md"
    with locked(path):
        if path.exists() or any(instinct.id == name for instinct in load()[0]):
            raise Refusal(
                f"{name} exists; run `learnings instinct confirm {name}`, or pass another --id"
            )
        files.write(path, text)
    return find(name)


def weigh(name: str, today: date, *, confirms: bool, evidence: str = "") -> Instinct:
    """Confirm or contradict it. Idle weeks are taken off first, then the change is applied."""
    line = _evidence(today, "confirmed" if confirms else "contradicted", evidence)
    step = confidence.CONFIRMED if confirms else confidence.CONTRADICTED
    with locked(find(name).path):
        old = find(name)
        level = confidence.bounded(old.confidence(today) + step)
        fields = {"confidence": confidence.spelled(level), "updated": str(today)}
        _replace(old, file.amended(old.text, fields, line))
    return find(old.id)


def note_promotion(name: str, lesson: str, today: date, *, is_global: bool) -> Instinct:
    """Record the lesson that it became. With `is_global`, move it to the global folder."""
    target = folder(GLOBAL) / f"{names.slug(name)}.md"
    with locked(find(name).path, target):
        old = find(name)
        fields = {"lesson": f'"{lesson}"', "updated": str(old.updated or today)}
        line = _evidence(today, f"promoted to lesson {lesson}")
        if is_global and not old.path.is_relative_to(folder(GLOBAL)) and not target.exists():
            files.write(target, clean(file.amended(old.text, {**fields, "scope": GLOBAL}, line)))
            _replace(old, "")
        else:
            _replace(old, file.amended(old.text, fields, line))
    return find(name)


def remove(instinct: Instinct) -> None:
    with locked(instinct.path):
        for current in load()[0]:
            if (current.path, current.id) == (instinct.path, instinct.id):
                _replace(current, "")
                return


def _replace(old: Instinct, block: str) -> None:
    """Put `block` where the instinct is in its file, and delete a file that is left empty."""
    text = files.read(old.path)
    text = text[: old.start] + block + text[old.start + len(old.text) :]
    if text.strip(files.BOM + " \r\n"):
        files.write(old.path, text)
    else:
        old.path.unlink()


def _evidence(day: date, event: str, note: str = "") -> str:
    return f"{day}: {event}: {wording.prepare(note).text}" if note else f"{day}: {event}"
