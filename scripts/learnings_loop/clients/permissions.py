"""Claude Code's permission for an agent's verbs, and the way out of the sandbox that 0.2.0 made."""

from __future__ import annotations

import re

from ..base.errors import Refusal
from ..base.jsonl import Record, field
from . import settings as client_settings
from .hook_event import CLAUDE

RULES = [f"Bash(learnings {verb} *)" for verb in ("append", "mark", "recall")]
_OLD_EXCLUSIONS = ["learnings append *", "learnings mark *"]
OLD_CODEX_FILE = "rules/learnings-loop.rules"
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


def without_rules(settings: Record, users_own: list[str]) -> Record:
    return _without(settings, "permissions", "allow", {*RULES} - {*users_own})


def without_old_exclusions(settings: Record, users_own: list[str]) -> Record:
    return _without(settings, "sandbox", "excludedCommands", {*_OLD_EXCLUSIONS} - {*users_own})


def _without(settings: Record, name: str, key: str, rules: set[str]) -> Record:
    """`settings` without `rules` in one list. A list or a section that is left empty goes too."""
    section = dict(field(settings, name))
    listed = section.get(key)
    if not isinstance(listed, list) or rules.isdisjoint(map(str, listed)):
        return settings
    section[key] = [rule for rule in listed if str(rule) not in rules]
    if not section[key]:
        del section[key]
    changed = {**settings, name: section}
    if not section:
        del changed[name]
    return changed


def without_old_codex_rules(text: str) -> str:
    """The lines that a person added to 0.2.0's file of rules for Codex."""
    rest = re.sub(_OLD_CODEX_RULES, "", text)
    unpinned = re.sub(_OLD_CODEX_PIN, "", rest)
    # Without the line that pins its path, their own rule for `learnings` would match any namesake.
    return rest if rest == text or '"learnings"' in unpinned else unpinned
