"""What Claude Code or Codex tells a hook, and how the hook answers."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ..base import paths

CLAUDE, CODEX = "Claude Code", "Codex"
CLIENTS = (CLAUDE, CODEX)

START, SUBAGENT_START = "SessionStart", "SubagentStart"
BEFORE_TOOL, AFTER_TOOL = "PreToolUse", "PostToolUse"
PROMPT, EXPANSION = "UserPromptSubmit", "UserPromptExpansion"
STOP, SUBAGENT_STOP, END = "Stop", "SubagentStop", "SessionEnd"


class HookEvent:
    def __init__(self, payload: dict[str, object]) -> None:
        self._payload = payload
        self.kind = self.text("hook_event_name") or END
        self.transcript = Path(self.text("transcript_path"))
        self.client = CODEX if self._is_from_codex() else CLAUDE
        self.is_compaction = self.kind == START and self.text("source") == "compact"
        # Claude Code's `cwd` follows the agent. Codex's stays where the run started.
        self.cwd = Path(os.path.abspath(self.text("cwd")))
        started_in = os.environ.get("CLAUDE_PROJECT_DIR") if self.client == CLAUDE else None
        self.start = Path(os.path.abspath(started_in or self.cwd))

    def text(self, *keys: str) -> str:
        """The string at this path of keys, or "" if there is anything else."""
        value: object = self._payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    def _is_from_codex(self) -> bool:
        """One launcher serves both clients, and no field names the sender."""
        is_ephemeral = self._payload.get("transcript_path", "") is None
        is_registered_there_alone = self.kind == PROMPT or self.text("tool_name") == "Bash"
        is_rollout = self.transcript.name.startswith("rollout-")
        return is_ephemeral or is_registered_there_alone or is_rollout

    @property
    def workspace(self) -> Path:
        """The top of the run's work tree or, outside a repository, the folder where it started.

        Claude Code can take a run or a sub-agent to another work tree of the same clone.
        """
        is_same_clone = self.cwd == self.start or clone_of(self.cwd) == clone_of(self.start)
        root = paths.root_of(self.cwd if is_same_clone else self.start)
        return root or Path(paths.real(self.start))

    def answer(self, context: str) -> str:
        """What a hook prints to put `context` in front of the model."""
        added = {"hookEventName": self.kind, "additionalContext": context}
        return json.dumps({"hookSpecificOutput": added})


def clone_of(folder: Path) -> Path | None:
    """A path that is the same for all work trees of one clone, or None outside a repository."""
    from ..skills import clones  # which the end of a turn seldom needs

    place = clones.place_of(folder)
    return (place.common or place.root) if place else None
