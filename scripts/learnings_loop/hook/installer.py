"""Plan and make the hook's changes to files, keeping every setting that is not ours."""

from __future__ import annotations

import shutil
import stat
import sys
from pathlib import Path
from typing import NamedTuple

from ..base import files, locations
from ..base.errors import Refusal
from ..base.jsonl import Record
from ..base.locks import locked
from ..clients import permissions, registration, settings
from ..clients.hook_event import CLAUDE, CLIENTS, CODEX
from . import own_files, switches
from .switches import Switches


class Edit(NamedTuple):
    path: Path
    before: str
    after: str | None  # None deletes the file


def clients(chosen: Switches) -> list[str]:
    """The clients to register with."""
    has_codex = locations.codex().is_dir() or shutil.which("codex") is not None
    wants_codex = has_codex if chosen.codex is None else chosen.codex
    return [CLAUDE, CODEX] if wants_codex else [CLAUDE]


def choose(named: dict[str, bool]) -> Switches:
    """The stored options, changed by those that a person named this time."""
    old = switches.stored()
    chosen = Switches(**{**old._asdict(), **named})
    if chosen.allow and not old.allow:
        users_own = permissions.present(settings.read(settings.path(CLAUDE)))
        return chosen._replace(prior_rules=users_own)
    return chosen


def plan_install(chosen: Switches, *, adds_rules: bool) -> list[Edit]:
    """Rules are added only on request, so one that a person took out stays out."""
    python, launcher = Path(sys.executable).as_posix(), own_files.path(own_files.LAUNCHER)
    wanted = {
        client: registration.groups(client, python, launcher.as_posix(), delivers=chosen.recall)
        for client in clients(chosen)
    }
    return [
        *_configure_codex(wanted.get(CODEX, {})),
        *_configure(CLAUDE, wanted[CLAUDE], adds_rules=adds_rules, keeps_rules=chosen.allow),
        # These go last: if a client's file cannot be written, ours still says which rules we added.
        *_replace(own_files.path(own_files.SETTINGS), switches.render(chosen)),
        *_replace(launcher, locations.asset(own_files.LAUNCHER)),
    ]


def plan_uninstall() -> list[Edit]:
    return [
        *_configure_codex({}),
        *_configure(CLAUDE, {}),
        *_replace(own_files.path(own_files.SETTINGS), None),
        *_replace(own_files.path(own_files.LAUNCHER), None),
    ]


def _configure(
    client: str, wanted: dict[str, Record], *, adds_rules: bool = False, keeps_rules: bool = False
) -> list[Edit]:
    path, old = settings.path(client), switches.stored()
    before = files.read(path)
    has_our_rules = client == CLAUDE and old.allow
    if not (wanted or has_our_rules or own_files.LAUNCHER in before):
        return []
    present = settings.parse(path, before)
    changed = registration.registered(present, wanted)
    # Settings may have come from another machine, without our file that says what we added.
    is_unrecorded = own_files.LAUNCHER in before and not switches.toolkit()
    if client == CLAUDE and (old.has_exclusions or is_unrecorded):
        changed = permissions.without_old_exclusions(changed, old.prior_rules)
    if has_our_rules and not keeps_rules:
        changed = permissions.without_rules(changed, old.prior_rules)
    if adds_rules:
        changed = permissions.with_rules(changed)
    if changed == present:
        return []
    return [Edit(path, before, settings.render(path, before, changed))]


def _configure_codex(wanted: dict[str, Record]) -> list[Edit]:
    edits = _configure(CODEX, wanted)
    path = locations.codex() / permissions.OLD_CODEX_FILE
    before = files.read(path)
    after = permissions.without_old_codex_rules(before)
    if after != before:
        edits.append(Edit(path, before, after if after.strip() else None))
    return edits


def _replace(path: Path, text: str | None) -> list[Edit]:
    before = files.read(path)
    is_needed = path.exists() if text is None else text != before
    return [Edit(path, before, text)] if is_needed else []


def apply(edits: list[Edit]) -> list[Path]:
    """Make the changes, unless a file has changed since they were planned. Return new backups."""
    backups = []
    with locked(*(edit.path for edit in edits)):
        for edit in edits:
            if files.read(edit.path) != edit.before:
                raise Refusal(f"{edit.path} changed just now; run this again. Nothing was changed")
        for edit in edits:
            if _needs_backup(edit):
                backups.append(settings.backup(edit.path))
                mode = stat.S_IMODE(edit.path.stat().st_mode) | stat.S_IWUSR
                files.write(backups[-1], edit.before, mode)
            if edit.after is None:
                edit.path.unlink()
            else:
                files.write(edit.path, edit.after)
    return backups


def _needs_backup(edit: Edit) -> bool:
    """Tell whether this is our first change to a client's settings."""
    is_untouched = bool(edit.before) and own_files.LAUNCHER not in edit.before
    is_clients = edit.path in map(settings.path, CLIENTS)
    return is_clients and is_untouched and not settings.backup(edit.path).exists()


def forget_runs() -> None:
    """Drop what the hook noted of past runs. Candidates stay, since they may hold lessons."""
    for name in (own_files.RUNS, own_files.SEEN):
        shutil.rmtree(own_files.path(name), ignore_errors=True)
