"""Plan and make the hook's changes to files, keeping every setting that is not ours."""

from __future__ import annotations

import json
import re
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..base import files, locations, markdown
from ..base.errors import LoopError, Refusal
from ..base.jsonl import Record, field
from ..base.locks import locked
from . import allow, moment, registration, state
from .registration import CAPTURE, CLAUDE, CODEX, DELIVERY
from .state import Options

BACKUP_SUFFIX = ".before-learnings"


class Edit(NamedTuple):
    path: Path
    before: str
    after: str | None  # None deletes the file


class Request(NamedTuple):
    """What a person asked for this time. None keeps what there is."""

    reflect: bool | None
    recall: bool | None
    codex: bool | None
    allow: bool | None


def client_files() -> dict[str, Path]:
    return {CLAUDE: locations.claude() / "settings.json", CODEX: locations.codex() / "hooks.json"}


def clients(chosen: Options) -> list[str]:
    is_there = locations.codex().is_dir() or shutil.which("codex") is not None
    return [CLAUDE, CODEX] if (is_there if chosen.codex is None else chosen.codex) else [CLAUDE]


def choose(request: Request) -> Options:
    old = state.options()
    chosen = old._replace(
        reflect=old.reflect if request.reflect is None else request.reflect,
        recall=old.recall if request.recall is None else request.recall,
        codex=old.codex if request.codex is None else request.codex,
    )
    if request.allow:
        prior = old.prior_rules if old.allowed else allow.present(read(client_files()[CLAUDE]))
        return chosen._replace(allowed=allow.safe_command(), prior_rules=prior)
    return chosen if request.allow is None else chosen._replace(allowed="", prior_rules=[])


def plan_install(chosen: Options, *, adds_rules: bool) -> list[Edit]:
    """Rules are added only on request, so one that a person took out stays out."""
    python, launcher = Path(sys.executable).as_posix(), state.path(state.LAUNCHER).as_posix()
    edits = [
        _replace(state.path(state.LAUNCHER), locations.asset(state.LAUNCHER)),
        _replace(state.path(state.SETTINGS), state.spelled(chosen)),
    ]
    for client in client_files():
        events = {**CAPTURE[client], **(DELIVERY[client] if chosen.recall else {})}
        is_wanted = client in clients(chosen)
        wanted = registration.groups(client, events, python, launcher) if is_wanted else {}
        is_allowed = is_wanted and bool(chosen.allowed)
        edits += _configure(client, wanted, chosen.allowed if adds_rules else None, is_allowed)
    return _real(edits)


def plan_uninstall() -> list[Edit]:
    edits = [edit for client in client_files() for edit in _configure(client, {}, None, False)]
    own = (_replace(state.path(name), None) for name in (state.LAUNCHER, state.SETTINGS))
    return _real([*edits, *own])


def _real(edits: list[Edit]) -> list[Edit]:
    return [e for e in edits if (e.path.exists() if e.after is None else e.after != e.before)]


def _configure(
    client: str, wanted: dict[str, Record], command: str | None, is_allowed: bool
) -> list[Edit]:
    path, old = client_files()[client], state.options()
    before, edits = files.read(path), []
    if client == CODEX and (command or not is_allowed):
        rules = allow.codex_rules(command) if command and is_allowed else None
        edits.append(_replace(allow.codex_file(), rules))
    if not (wanted or state.LAUNCHER in before or (client == CLAUDE and old.allowed)):
        return edits
    settings = _parse(path, before)
    changed = registration.registered(settings, wanted)
    if client == CLAUDE and command:
        _check_rule_lists(path, settings)
        changed = allow.added(changed)
    elif client == CLAUDE and old.allowed and not is_allowed:
        changed = allow.removed(changed, old.prior_rules)
    after = before if changed == settings else _spelled(path, before, changed)
    return [Edit(path, before, after), *edits]


def apply(edit: Edit) -> Path | None:
    """Make one change. Return the backup, if this was the first change to a client's file."""
    backup = None
    with locked(edit.path):
        if files.read(edit.path) != edit.before:
            raise Refusal(f"{edit.path} changed just now; run this again")
        is_untouched = edit.before and state.LAUNCHER not in edit.before
        if is_untouched and edit.path in client_files().values():
            if not _backup(edit.path).exists():
                backup = _backup(edit.path)
                files.write(backup, edit.before, stat.S_IMODE(edit.path.stat().st_mode) | 0o200)
        if edit.after is None:
            edit.path.unlink()
        else:
            files.write(edit.path, edit.after)
    return backup


def finish(*, is_installed: bool) -> None:
    """An install ends a pause of reflection. Without the hook, no run needs its record."""
    if not is_installed:
        shutil.rmtree(state.path(moment.RUNS), ignore_errors=True)
    elif state.load(state.STATE).get("failures"):
        with state.updating() as counters:
            counters.update(failures=0, paused_until=0)


def _backup(path: Path) -> Path:
    return path.with_name(path.name + BACKUP_SUFFIX)


def _replace(path: Path, text: str | None) -> Edit:
    return Edit(path, files.read(path), text)


def read(path: Path) -> Record:
    return _parse(path, files.read(path))


def _parse(path: Path, text: str) -> Record:
    try:
        settings = json.loads(text.removeprefix(files.BOM).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise Refusal(
            f"{path}:{error.lineno}: invalid JSON ({error.msg}); mend it. Nothing was changed"
        ) from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(
        isinstance(groups, list) for groups in hooks.values()
    ):
        raise Refusal(f"{path}: `hooks` is not an object of lists; mend it. Nothing was changed")
    return dict(settings)


def _check_rule_lists(path: Path, settings: Record) -> None:
    for section, key in allow.CLAUDE_RULES:
        is_object = isinstance(settings.get(section, {}), dict)
        if not is_object or not isinstance(field(settings, section).get(key, []), list):
            raise Refusal(f"{path}: `{section}.{key}` is not a list; mend it. Nothing was changed")


def _spelled(path: Path, before: str, settings: Record) -> str:
    """In the file's own style. Settings that are as they were at first get their first bytes."""
    with suppress(LoopError):
        if (first := files.read(_backup(path))) and _filled(read(_backup(path))) == _filled(
            settings
        ):
            return first
    indent = re.search(r"\n([ \t]+)\S", before)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    bom = files.BOM if before.startswith(files.BOM) else ""
    text = text.encode(errors="backslashreplace").decode()  # a lone surrogate stays an escape
    return bom + text.replace("\n", markdown.newline_of(before))


def _filled(settings: Record) -> Record:
    """Without the empty lists of the sections that we edit."""
    edited = ("hooks", *(section for section, _ in allow.CLAUDE_RULES))
    sections = {s: {k: v for k, v in field(settings, s).items() if v != []} for s in edited}
    return {**settings, **sections}
