"""Claude Code's permission for an agent's verbs, and the way out of the sandbox that 0.2.0 made."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from ..base import locations
from ..base.errors import Refusal
from ..base.jsonl import Record, field
from . import settings as client_settings
from .hook_event import CLAUDE

RULES = [f"Bash(learnings {verb} *)" for verb in ("append", "mark", "recall")]
_OLD_EXCLUSIONS = ["learnings append *", "learnings mark *"]
_OLD_CODEX_RULES = (
    r"(?m)^(?:# Written by `learnings hook --allow`.*"
    r'|prefix_rule\(pattern=\["learnings", "(?:append|mark)"\], decision="allow"\))\r?$\n?'
)
_OLD_CODEX_PIN = r'(?m)^host_executable\(name="learnings", .*\n?'


def present(settings: Record) -> list[str]:
    """Those of our rules that Claude Code's settings hold."""
    allowed = field(settings, "permissions").get("allow")
    return [rule for rule in RULES if isinstance(allowed, list) and rule in allowed]


def with_rules(settings: Record) -> Record:
    section = settings.get("permissions", {})
    allowed = section.get("allow", []) if isinstance(section, dict) else None
    if not isinstance(allowed, list):
        path = client_settings.path(CLAUDE)
        raise Refusal(f"{path}: `permissions.allow` is not a list; mend it. Nothing was changed")
    missing = [rule for rule in RULES if rule not in allowed]
    return {**settings, "permissions": {**section, "allow": allowed + missing}}


def without_rules(settings: Record, users_own: Collection[str]) -> Record:
    ours = [rule for rule in RULES if rule not in users_own]
    return _without(settings, "permissions", "allow", ours)


def without_old_exclusions(settings: Record, users_own: Collection[str]) -> Record:
    ours = [rule for rule in _OLD_EXCLUSIONS if rule not in users_own]
    return _without(settings, "sandbox", "excludedCommands", ours)


def _without(settings: Record, name: str, key: str, rules: list[str]) -> Record:
    """`settings` without `rules` in one list. A list or a section that is left empty goes too."""
    section = dict(field(settings, name))
    listed = section.get(key)
    if not isinstance(listed, list) or not any(rule in listed for rule in rules):
        return settings
    section[key] = [rule for rule in listed if rule not in rules]
    if not section[key]:
        del section[key]
    changed = {**settings, name: section}
    if not section:
        del changed[name]
    return changed


def old_codex_file() -> Path:
    return locations.codex() / "rules/learnings-loop.rules"


def without_old_codex_rules(text: str) -> str:
    """The lines that a person added to 0.2.0's file of rules for Codex."""
    rest = re.sub(_OLD_CODEX_RULES, "", text)
    unpinned = re.sub(_OLD_CODEX_PIN, "", rest)
    # Without the line that pins its path, their own rule for `learnings` would match any namesake.
    return rest if rest == text or '"learnings"' in unpinned else unpinned
