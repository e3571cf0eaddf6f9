"""Where instincts live, and the changes that can be made to one."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from ..base import files, locations, lookup, paths
from ..base.errors import Finding, Refusal, UnreadableFile
from ..base.locks import locked
from ..redaction import clean
from ..skills import names
from ..storage import wording
from . import confidence, file
from .file import GLOBAL, PROJECT, Instinct


def folder(scope: str, start: Path | None = None) -> Path:
    start = start or Path.cwd()
    base = locations.home() if scope == GLOBAL else paths.root_of(start) or start
    return base / ".agents/instincts"


def load(start: Path | None = None) -> tuple[list[Instinct], list[Finding]]:
    """The project's instincts, then the global ones."""
    found: list[Instinct] = []
    problems: list[Finding] = []
    scopes = (GLOBAL,) if folder(PROJECT, start) == folder(GLOBAL) else (PROJECT, GLOBAL)
    for scope in scopes:
        for path in sorted(folder(scope, start).rglob("*")):
            if path.suffix.lower() in (".md", ".yaml", ".yml") and not path.is_symlink():
                try:
                    instincts, skipped = file.parse(path, files.read(path), scope)
                except UnreadableFile as error:
                    instincts, skipped = [], [error.finding]
                found += instincts
                problems += skipped
    return found, problems


def active(instincts: Iterable[Instinct], today: date) -> list[Instinct]:
    """The most trusted. A project's instinct outranks a global namesake."""
    distinct: dict[str, Instinct] = {}
    for one in instincts:
        distinct.setdefault(one.id, one)
    trusted = [one for one in distinct.values() if one.confidence(today) >= confidence.ACTIVE]
    return sorted(trusted, key=lambda one: -one.confidence(today))[: confidence.MOST_ACTIVE]


def find(name: str) -> Instinct:
    known = {one.id: one for one in reversed(load()[0])}  # the project's outranks a global namesake
    hint = "`learnings instinct list` shows ids"
    return lookup.find(name, known.values(), lambda one: one.id, noun="instincts", hint=hint)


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
    path = folder(PROJECT) / f"{name}.md"
    with locked(path):
        if path.exists() or any(one.id == name for one in load()[0]):
            raise Refusal(
                f"{name} exists; run `learnings instinct confirm {name}`, or pass another --id"
            )
        files.write(
            path,
            file.render(name, trigger, action, domain, PROJECT, sightings, _note(evidence), today),
        )
    return find(name)


def weigh(name: str, today: date, *, confirms: bool, evidence: str = "") -> Instinct:
    """Idle weeks are taken off first, then the change is applied."""
    note = _note(evidence)
    with locked(find(name).path):
        old = find(name)
        step = confidence.CONFIRMED if confirms else confidence.CONTRADICTED
        fields = {
            "confidence": confidence.spelled(confidence.bounded(old.confidence(today) + step)),
            "updated": str(today),
        }
        line = f"{today}: {'confirmed' if confirms else 'contradicted'}{note and ': ' + note}"
        _replace(old, file.amended(old.text, fields, line))
    return find(old.id)


def promote(name: str, today: date) -> Instinct:
    """Copy it to the global folder, then take it out of the project's."""
    with locked(find(name).path, folder(GLOBAL) / "any"):
        old = find(name)
        target = folder(GLOBAL) / f"{names.slug(old.id)}.md"
        if old.path.is_relative_to(folder(GLOBAL)) or target.exists():
            raise Refusal(f"{old.id} is global already, in {folder(GLOBAL)}")
        fields = {"scope": GLOBAL, "updated": str(old.updated or today)}
        files.write(target, clean(file.amended(old.text, fields, f"{today}: promoted to global")))
        _replace(old, "")
    return find(old.id)


def _replace(old: Instinct, block: str) -> None:
    text = files.read(old.path)
    text = text[: old.start] + block + text[old.start + len(old.text) :]
    if text.strip(files.BOM + " \r\n"):
        files.write(old.path, text)
    else:
        old.path.unlink()


def _note(evidence: str) -> str:
    return wording.prepare(evidence).text if evidence else ""
