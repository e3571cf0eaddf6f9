"""Codex's rollouts. Its `response_item` messages repeat prompts among injected text."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ...base import jsonl
from ...base.jsonl import Record, field, objects, string
from .events import (
    ASSISTANT,
    COMMAND,
    DELEGATED,
    OUTCOME,
    PROMPT,
    SCRIPT,
    SKILL,
    Event,
    records,
    skill_use,
    text_of,
)

FOLDERS = ("sessions", "archived_sessions")
_MOST_FORKS = 20
_NEEDLES = (
    *(b'"item_completed"', b'"call_id"', b'"agent_message"', b'"user_message"'),
    *(b'"session_meta"', b'"turn_context"', b"</skill>", b"subagent_notification"),
)
_MENTIONED_SKILL = re.compile(r"<skill>\s*<name>[^<]*</name>\s*<path>([^<]*)[/\\]SKILL\.md</path>")
# There is no skill tool: the model reads SKILL.md through the shell.
_READS_SKILL = re.compile(
    r"\b(?:cat|sed -n|head|tail|nl|less|bat|Get-Content)\b[^|;&>\n]{0,300}?"
    r"""\s(?:'([^'\n]{0,300})[/\\]SKILL\.md'|"([^"\n]{0,300})[/\\]SKILL\.md\"|"""
    r"""([^\s'"]{0,300})[/\\]SKILL\.md)"""
)
_FAILED = re.compile(r"(?:exited with code|Exit code:) -?[1-9]")


def read(path: Path) -> Iterator[Event]:
    return _Reader(path, set()).events()


def forked_from(path: Path) -> list[Path]:
    """The rollouts that this one goes on from, nearest first. It does not repeat them."""
    line = [path]
    while len(line) <= _MOST_FORKS:
        thread = string(field(next(records(line[-1]), {}), "payload"), "forked_from_id")
        if (earlier := _rollout(thread, path)) is None:
            break
        line.append(earlier)
    return line[1:]


def _rollout(thread: str, near: Path) -> Path | None:
    """A thread's file. It lies in another folder if it began on another day, or is archived."""
    if not re.fullmatch(r"[\w-]+", thread):
        return None
    homes = [folder.parent for folder in near.parents if folder.name in FOLDERS][:1]
    folders = [near.parent, *(home / name for home in homes for name in FOLDERS)]
    found = (path for folder in folders for path in folder.rglob(f"rollout-*{thread}.jsonl"))
    return next(found, None)


class _Reader:
    def __init__(self, path: Path, followed: set[str]) -> None:
        self.path, self.followed = path, followed  # the sub-agents' threads that were read
        self.cwd = ""
        self.is_subagent = False
        self.reads: dict[str, list[str]] = {}  # skills' folders by call id, until the call works
        self.commands: dict[str, str] = {}  # by call id, or the id of a process that outlives it
        self.tasks: dict[str, Event] = {}  # by call id, then by the sub-agent's id or path
        self.threads: dict[str, str] = {}  # by the sub-agent's path

    def events(self) -> Iterator[Event]:
        time, replayed = "", 0  # a forked sub-agent repeats this much of its parent's history
        for position, record in enumerate(records(self.path, _NEEDLES)):
            kind, payload = record.get("type"), field(record, "payload")
            ordinal, time = record.get("ordinal"), string(record, "timestamp")
            if kind == "session_meta" and position == 0:
                self.is_subagent = payload.get("thread_source") == "subagent"
                start = payload.get("subagent_history_start_ordinal")
                replayed = start if isinstance(start, int) else 0
            if kind in ("session_meta", "turn_context"):
                self.cwd = string(payload, "cwd") or self.cwd
            elif isinstance(ordinal, int) and ordinal < replayed:
                continue
            elif kind in ("event_msg", "response_item"):
                for event in self._event(payload) if kind == "event_msg" else self._item(payload):
                    yield event._replace(time=event.time or time)
        for command in self.commands.values():  # these never ended
            yield Event(COMMAND, command, time=time)
        for agent in self.tasks:  # nobody waited for these
            yield from self._delegated(agent)

    def _event(self, payload: Record) -> Iterator[Event]:
        item = field(payload, "item") if payload.get("type") == "item_completed" else payload
        kind, text = item.get("type"), string(item, "message") or text_of(item.get("content"))
        if kind in ("UserMessage", "user_message") and text.strip() and not self.is_subagent:
            yield Event(PROMPT, text.strip())
        elif kind in ("AgentMessage", "agent_message") and text:
            yield Event(ASSISTANT, text)
        elif kind == "CommandExecution":
            yield from self._executed(item)
        elif kind == "SubAgentActivity":
            self.threads[string(item, "agent_path")] = string(item, "agent_thread_id")

    def _executed(self, item: Record) -> Iterator[Event]:
        """Newer versions write this beside a call and its output, and it says more than they do."""
        self.reads.clear()
        self.commands.pop(string(item, "id"), None)
        self.commands.pop(string(item, "process_id"), None)
        failed = item.get("exit_code") or item.get("status") == "failed"
        error = string(item, "aggregated_output") if failed else ""
        yield Event(COMMAND, _command(item.get("command")), error=error)
        cwd = string(item, "cwd")
        cwd = unquote(cwd.removeprefix("file://")) if cwd.startswith("file://") else cwd
        for part in objects(item.get("parsed_cmd")):
            folder, name = os.path.split(string(part, "path"))
            if part.get("type") == "read" and name == "SKILL.md" and not failed:
                yield skill_use(self._folder(folder, cwd))

    def _item(self, item: Record) -> Iterator[Event]:
        kind, call, text = item.get("type"), string(item, "call_id"), text_of(item.get("content"))
        if kind in ("function_call", "custom_tool_call"):
            yield from self._call(item, call)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._output(call, text_of(item.get("output")))
        elif kind == "agent_message" and text.startswith("Message Type: FINAL_ANSWER"):
            yield from self._outcome(string(item, "author"), succeeded=True)
        elif kind == "message" and item.get("role") == "user":
            if found := _MENTIONED_SKILL.match(text):
                yield skill_use(found[1])
            elif text.startswith("<subagent_notification>"):
                note = jsonl.loads(text.partition(">")[2].rpartition("<")[0]) or {}
                agent = string(note, "agent_path") or string(note, "agent_id")
                yield from self._outcome(agent, succeeded="completed" in field(note, "status"))

    def _call(self, item: Record, call: str) -> Iterator[Event]:
        tool, given = item.get("name"), jsonl.loads(string(item, "arguments")) or {}
        code = _command(given.get("cmd") or given.get("command"))
        if code:
            self.commands[call] = code
        elif tool == "exec":
            code = string(item, "input")
            yield Event(SCRIPT, code)
        elif tool == "write_stdin" and str(given.get("session_id")) in self.commands:
            self.commands[call] = self.commands.pop(str(given["session_id"]))
        elif tool == "spawn_agent":
            agent = string(given, "agent_type") or "default"
            self.tasks[call] = Event(OUTCOME, string(given, "message"), agent=agent)
        if "SKILL.md" in code:
            folders = map("".join, _READS_SKILL.findall(code[:10_000]))
            self.reads[call] = [self._folder(path, string(given, "workdir")) for path in folders]

    def _output(self, call: str, output: str) -> Iterator[Event]:
        head, _, printed = output.partition("Output:\n")
        failed = _FAILED.search(head)
        if command := self.commands.pop(call, None):
            if running := re.search(r"Process running with session ID (\d+)", head):
                self.commands[running[1]] = command
            else:
                yield Event(COMMAND, command, error=printed if failed else "")
        folders = self.reads.pop(call, [])
        if not failed and "No such file" not in output[:400]:
            yield from map(skill_use, folders)
        if task := self.tasks.pop(call, None):
            started = jsonl.loads(output) or {}
            self.tasks[string(started, "agent_id") or string(started, "task_name")] = task

    def _outcome(self, agent: str, *, succeeded: bool) -> Iterator[Event]:
        if task := self.tasks.pop(agent, None):
            for event in self._delegated(agent):
                if event.kind == SKILL and not task.skill:
                    task = task._replace(skill=event.skill, folder=event.folder)
                yield event
            yield task._replace(succeeded=succeeded)

    def _delegated(self, agent: str) -> Iterator[Event]:
        thread = self.threads.get(agent, agent)
        if thread not in self.followed and (path := _rollout(thread, self.path)):
            self.followed.add(thread)
            for event in _Reader(path, self.followed).events():
                if event.kind in DELEGATED:
                    yield event._replace(agent=event.agent or thread)

    def _folder(self, folder: str, cwd: str) -> str:
        folder = os.path.expanduser(folder.replace("\0", ""))
        return os.path.normpath(os.path.join(self.cwd, cwd, folder))


def _command(given: object) -> str:
    """A command as it would be typed, without the shell that Codex wraps it in."""
    if not isinstance(given, list):
        return given if isinstance(given, str) else ""
    words = list(map(str, given))
    return words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(words)
