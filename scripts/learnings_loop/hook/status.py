"""Will lessons arrive, and can an agent save one? Each "no" comes with its fix."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ..base import files, jsonl, locations
from ..base.jsonl import Record, field, string
from ..base.paths import project_root
from ..skills import plugins
from . import allow, installer, registration, state
from .delivery import COMMAND, installed_command
from .registration import CLAUDE, CODEX, DELIVERY, Registered

PLUGIN = "learnings-loop"
PLUGIN_HOOKS = {CLAUDE: ".claude-plugin/hooks.json", CODEX: ".codex-plugin/hooks.json"}
TRUST = "start `codex` and accept the hooks; until then `codex exec` skips them without a word"
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


class Check(NamedTuple):
    client: str
    question: str  # "delivers", "trusted" or "can save"
    fix: str  # empty for a yes


class Source(NamedTuple):
    """The installed hook or the plugin, as one client has it."""

    key: str  # what Codex files its trust under
    hooks: list[Registered]
    is_plugin: bool


def installed() -> dict[str, list[Registered]]:
    paths = installer.client_files().items()
    return {client: list(registration.ours(installer.read(path))) for client, path in paths}


def sources(client: str) -> list[Source]:
    path = installer.client_files()[client]
    own = Source(str(path), list(registration.ours(_json(path))), is_plugin=False)
    found = [own] if own.hooks else []
    for plugin in plugins.installed(locations.claude() if client == CLAUDE else locations.codex()):
        root = plugin.copies[-1]
        is_cached = root.parent.name != "skills"
        key = f"{plugin.entry}@{root.parents[1].name if is_cached else 'skills-dir'}"
        if plugin.name == PLUGIN and _is_enabled(client, key, is_cached):
            hooks = list(registration.ours(_json(root / PLUGIN_HOOKS[client])))
            found += [Source(f"{key}:{PLUGIN_HOOKS[client]}", hooks, True)] if hooks else []
    return found


def unresolved() -> list[str]:
    """What the registered commands need and no longer find."""
    every = [source for client in DELIVERY for source in sources(client)]
    commands = [registration.words(hook.handler) for source in every for hook in source.hooks]
    paths = {word for words in commands for word in words if os.path.isabs(word)}
    programs = {words[0] for words in commands} - paths
    problems = [f"{path} is missing" for path in sorted(paths) if not os.path.exists(path)]
    problems += [
        f"{name} is not on the PATH" for name in sorted(programs) if not shutil.which(name)
    ]
    toolkit = Path(string(state.load(state.SETTINGS), "toolkit"))
    if any(installed().values()) and not (toolkit / "learnings_loop").is_dir():
        problems.append(f"the toolkit is no longer at {toolkit}")
    return problems


def checks() -> list[Check]:
    found = []
    for client in DELIVERY:
        present = sources(client)
        if present or client in installer.clients(state.options()):
            serving = [s for s in present if DELIVERY[client].keys() <= {h.event for h in s.hooks}]
            found.append(Check(client, "delivers", _delivery_fix(bool(serving))))
            distrust = _claude_distrust if client == CLAUDE else _codex_distrust
            fixes = [distrust(source) for source in serving or present]
            found += [Check(client, "trusted", fixes[0] if all(fixes) else "")] if fixes else []
            found.append(Check(client, "can save", _saving_fix(client)))
    return found


def _delivery_fix(is_registered: bool) -> str:
    if not state.options().recall:
        return "recall is off; run `learnings hook --recall`"
    return "" if is_registered else "run `learnings hook`"


def _json(path: Path) -> Record:
    return jsonl.loads(files.read(path).removeprefix(files.BOM)) or {}


def _claude_settings() -> list[tuple[Path, Record]]:
    """The strongest first."""
    project = project_root() / ".claude"
    paths = [Path(folder, "managed-settings.json") for folder in _MANAGED]
    paths += [project / "settings.local.json", project / "settings.json"]
    return [(path, _json(path)) for path in (*paths, installer.client_files()[CLAUDE])]


def _claude_value(*keys: str) -> tuple[Path | None, object]:
    """The value that holds, and the file that sets it."""
    for path, settings in _claude_settings():
        section = field(settings, keys[0]) if len(keys) > 1 else settings
        if keys[-1] in section:
            return path, section[keys[-1]]
    return None, None


def _codex_tables() -> dict[str, str]:
    """The text under each header of config.toml. Python reads TOML only from 3.11 on."""
    text = files.read(locations.codex() / "config.toml").removeprefix(files.BOM)
    top, *rest = re.split(r"(?m)^[ \t]*\[([^\n]*)\][ \t]*(?:#.*|\r)?$", text)
    names = (re.sub("[\"']", "", name.strip()).replace("\\\\", "\\") for name in rest[::2])
    return {"": top, **dict(zip(names, rest[1::2]))}


def _codex_value(table: str, key: str) -> str:
    found = re.search(rf"""(?m)^\s*{key}\s*=\s*["']?([^\s"'#]*)""", _codex_tables().get(table, ""))
    return found[1] if found else ""


def _is_enabled(client: str, key: str, is_cached: bool) -> bool:
    if client == CODEX:
        return _codex_value(f"plugins.{key}", "enabled") == "true"
    value = _claude_value("enabledPlugins", key)[1]
    return not is_cached if value is None else bool(value)


def _claude_distrust(_: Source) -> str:
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        path, value = _claude_value(key)
        if value:
            return f"remove `{key}` from {path}"
    return ""


def _codex_distrust(source: Source) -> str:
    config = locations.codex() / "config.toml"
    if "false" in (_codex_value("features", "hooks"), _codex_value("", r"features\.hooks")):
        return f"remove `hooks = false` from the features in {config}"
    for hook in source.hooks:
        event = re.sub(r"(?<=.)(?=[A-Z])", "_", hook.event).lower()
        table = "hooks.state.{}:{}:{}:{}".format(source.key, event, *hook.position)
        if _codex_value(table, "enabled") == "false":
            return f"the {hook.event} hook is switched off; turn it on with `/hooks` in `codex`"
        # A plugin needs a hash of its files too, which only Codex can work out.
        lacks_files = source.is_plugin and not _codex_value(table, "trusted_content_hash")
        if lacks_files or _codex_value(table, "trusted_hash") != _codex_hash(event, hook):
            return TRUST
    return ""


def _codex_hash(event: str, hook: Registered) -> str:
    """What Codex stores when a person accepts this hook."""
    identity: Record = {"event_name": event, "hooks": [{"async": False, **hook.handler}]}
    identity |= {"matcher": hook.matcher} if hook.matcher else {}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _saving_fix(client: str) -> str:
    if client == CODEX and _codex_value("", "sandbox_mode") == "danger-full-access":
        return ""
    command, allowed = installed_command(), state.options().allowed
    if command is None:
        return f"install `{COMMAND}` on the PATH, as with pipx, then run `learnings hook --allow`"
    if allowed and allowed != command:
        return f"`{COMMAND}` is now {command}, not {allowed}; run `learnings hook --allow` again"
    if client == CODEX:
        is_allowed = files.read(allow.codex_file()) == allow.codex_rules(command)
        return "" if is_allowed else "its sandbox denies the write; run `learnings hook --allow`"
    every = _claude_settings()
    for path, settings in every:
        for kind in ("deny", "ask"):
            if rule := _covering(allow.listed(settings, ("permissions", kind)), any_verb=True):
                return f"remove `{rule}` from `permissions.{kind}` in {path}"
    if not _covering([rule for _, s in every for rule in allow.listed(s, allow.PERMITTED)]):
        return "each `append` and `mark` asks first; run `learnings hook --allow`"
    excluded = [f"Bash({rule})" for _, s in every for rule in allow.listed(s, allow.UNSANDBOXED)]
    if _claude_value("sandbox", "enabled")[1] and not _covering([*excluded]):
        return "its sandbox denies the write; run `learnings hook --allow`"
    return ""


def _covering(rules: list[object], any_verb: bool = False) -> str:
    """One of Claude Code's rules, if together they match every writing verb, or any."""
    matches = [
        [
            str(rule)
            for rule in rules
            if rule == "Bash"
            or fnmatchcase(f"Bash({COMMAND} {verb} SKILL)", str(rule).replace(":*)", " *)"))
        ]
        for verb in allow.WRITERS
    ]
    return (
        next(rule for found in matches for rule in found)
        if (any if any_verb else all)(matches)
        else ""
    )
