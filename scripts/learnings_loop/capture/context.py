"""When Claude Code loads a wired skill, add its approved lessons to the context, once a run."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ..base import homes
from ..base.jsonl import Record, field, string
from ..lessons.memory import Memory
from ..lessons.recall import BUDGET, recall
from ..skills import discovery, wiring
from ..skills.skill import Skill
from . import state

_REMEMBERED = 500  # loads, across the latest runs


def run(event: Record) -> None:
    name = string(field(event, "tool_input"), "skill") or string(event, "command_name")
    if not state.load(state.SETTINGS).get("recall"):
        return
    skill = _loaded(name.lstrip("/"), string(event, "cwd") or os.getcwd())
    if skill is None or not wiring.is_wired(skill):
        return
    title = f"Lessons that a person approved for the {skill.name} skill:"
    found = recall([Memory(skill)], budget=BUDGET - len(title) - 1, approved_only=True)
    # A sub-agent has a context of its own, so its load does not use up its parent's.
    key = "/".join((string(event, "session_id"), string(event, "agent_id"), name))
    if found.items and _is_first(key):
        added = {
            "hookEventName": event["hook_event_name"],
            "additionalContext": "\n".join([title, *found.lines]),
        }
        print(json.dumps({"hookSpecificOutput": added}))


def _loaded(name: str, cwd: str) -> Skill | None:
    """The folder that Claude Code takes `name` from: a personal skill outranks a project's."""
    if not name or "/" in name or "\\" in name or name.startswith("."):
        return None
    if ":" in name:
        return next(iter(discovery.in_plugins(name)), None)
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    roots = [
        homes.claude(),
        *(folder / ".claude" for folder in (project, Path(cwd), *project.parents)),
    ]
    skills = (Skill.at(root / "skills" / name) for root in roots)
    return next((skill for skill in skills if skill.manifest.is_file()), None)


def _is_first(key: str) -> bool:
    with state.updating() as counters:
        loads = counters.get("recalled", [])
        counters["recalled"] = loads if key in loads else [*loads[-_REMEMBERED:], key]
    return key not in loads
