"""One hook event, and what its run has been served so far.

Every event passes through here, so this imports neither `json`, `pathlib` nor `typing`.

A run's record is a folder of small files. Creating one is a claim that only one process wins,
which keeps the plugin and the installed hook, running side by side, from both delivering.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

START, SUBAGENT_START = "SessionStart", "SubagentStart"
BEFORE_TOOL, AFTER_TOOL = "PreToolUse", "PostToolUse"
PROMPT, EXPANSION = "UserPromptSubmit", "UserPromptExpansion"
SKILL, INSTINCTS, FORK = "skill", "instincts", "fork"  # kinds of claim
RUNS = "learnings-runs"
_CLAUDE_FOLDER = ("CLAUDE_CONFIG_DIR", ".claude")
_MOST_FOLDERS = 20_000  # searched for nested skills
_KEPT_SECONDS = 30 * 24 * 3600  # as long as Claude Code keeps a run that can be resumed
_FORK_SECONDS = 600  # a call that was denied starts no fork


def home(*parts: str) -> str:
    return os.path.join(os.path.abspath(os.environ.get("HOME") or os.path.expanduser("~")), *parts)


def upwards(folder: str) -> list[str]:
    above = os.path.dirname(folder)
    return [folder] if above == folder else [folder, *upwards(above)]


def _key(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


class Moment:
    def __init__(self, event: dict[str, object]) -> None:
        self.event = event
        self.kind = self.text("hook_event_name")
        self.cwd = os.path.abspath(self.text("cwd"))
        self.is_codex = (
            self.kind == PROMPT
            or self.text("tool_name") == "Bash"
            or os.path.basename(self.text("transcript_path")).startswith("rollout-")
        )
        given = "" if self.is_codex else os.environ.get("CLAUDE_PROJECT_DIR")
        self.project = os.path.abspath(given or self.cwd)
        variable, name = ("CODEX_HOME", ".codex") if self.is_codex else _CLAUDE_FOLDER
        self.client = os.environ.get(variable) or home(name)
        self.is_compaction = self.kind == START and self.text("source") == "compact"
        run = self.text("session_id")
        name = "".join(filter(str.isalnum, run))[:64] + _key(run)
        self._record = home(".agents", "hooks", RUNS, name)
        self._agent = _key(self.text("agent_id"))  # a sub-agent has a context of its own

    def text(self, *keys: str) -> str:
        value: object = self.event
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    @property
    def called(self) -> str:
        """The name by which Claude Code is asked for a skill."""
        names = ("tool_response", "commandName"), ("tool_input", "skill"), ("command_name",)
        return next(filter(None, (self.text(*keys) for keys in names)), "").strip().lstrip("/")

    @property
    def mentions(self) -> list[str]:
        """Each `$name` in a prompt to Codex."""
        names = []
        for piece in self.text("prompt").split("$")[1:]:
            rest = piece.lstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:")
            names.append(piece[: len(piece) - len(rest)])
        return list(dict.fromkeys(filter(None, names)))

    def libraries(self, kind: str = "skills") -> list[str]:
        """The folders from which this client loads skills or agents, the strongest first."""
        above = upwards(self.project)
        top = next((i for i, f in enumerate(above) if os.path.exists(f + "/.git")), len(above))
        if self.is_codex:
            roots = [os.path.join(f, c) for f in above[: top + 1] for c in (".agents", ".codex")]
            roots += [home(".agents"), self.client]
        else:
            roots = [os.path.join(folder, ".claude") for folder in (*above, self.cwd)]
            roots = [self.client, *roots] if kind == "skills" else [*roots, self.client]
        return list(filter(os.path.isdir, dict.fromkeys(os.path.join(r, kind) for r in roots)))

    def nested_libraries(self) -> list[str]:
        """Claude Code adds a subfolder's skills once the run touches a file there."""
        found, folders = [], [self.project]
        for folder in folders:  # grows, breadth first
            try:
                children = [c for c in os.scandir(folder) if c.is_dir()]
            except OSError:
                continue
            found += [os.path.join(c.path, "skills") for c in children if c.name == ".claude"]
            if len(folders) < _MOST_FOLDERS:
                plain = (c for c in children if c.name[0] != "." and not c.is_symlink())
                folders += [c.path for c in plain if c.name != "node_modules"]
        return found

    def _claim_file(self, kind: str, what: str) -> str:
        return os.path.join(self._record, f"{self._agent}-{kind}-{_key(what)}")

    def has(self, kind: str, what: str = "") -> bool:
        return os.path.exists(self._claim_file(kind, what))

    def claim(self, kind: str, what: str = "") -> bool:
        """Tell whether this is the first claim. With no record to be had, every one is."""
        return self._create(self._claim_file(kind, what), what)

    def claimed(self, kind: str) -> list[str]:
        return [what for _, what in self._held(f"{self._agent}-{kind}-")]

    def claim_compaction(self, copy: str) -> bool:
        """A compaction has no id. Each copy counts those it saw, and the first to a number wins."""
        number = str(len(self.claimed(f"seen_by_{copy}")))
        self.claim(f"seen_by_{copy}", number)
        return self.claim("compaction", number)

    def expect_fork(self, folder: str) -> None:
        """The event that starts a fork does not name its skill, so the call before it is noted."""
        if not self._create(path := os.path.join(self._record, f"{FORK}-{_key(folder)}"), folder):
            os.utime(path)

    def expected_forks(self) -> list[tuple[str, str]]:
        """Each one's file and skill folder, the oldest first."""
        return self._held(f"{FORK}-", time.time() - _FORK_SECONDS)

    def _held(self, prefix: str, since: float = 0) -> list[tuple[str, str]]:
        found = []
        for name in os.listdir(self._record) if os.path.isdir(self._record) else ():
            if name.startswith(prefix):
                try:
                    with open(path := os.path.join(self._record, name), "rb") as file:
                        found.append((os.stat(path).st_mtime, path, os.fsdecode(file.read())))
                except FileNotFoundError:  # the other copy took it
                    continue
        return [(path, what) for made, path, what in sorted(found) if made >= since]

    def _create(self, path: str, content: str) -> bool:
        try:
            if not os.path.isdir(self._record):
                os.makedirs(os.path.dirname(self._record), 0o700, exist_ok=True)
                _forget_old_runs(os.path.dirname(self._record))
                os.makedirs(self._record, exist_ok=True)
            with open(path, "xb") as file:
                file.write(os.fsencode(content))
        except OSError:
            return not os.path.exists(path)
        return True


def _forget_old_runs(folder: str) -> None:
    for run in list(os.scandir(folder)):
        if run.stat().st_mtime < time.time() - _KEPT_SECONDS:
            from shutil import rmtree

            rmtree(run.path, ignore_errors=True)
