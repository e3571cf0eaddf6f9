"""Codex's rollouts. Its `response_item` messages repeat prompts among injected text."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ...base import jsonl, paths
from ...base.jsonl import Record, field, string
from ..codex_skills import folders_printed
from . import events
from .events import Event, records, skill_use, text_of

FOLDERS = ("sessions", "archived_sessions")
_MOST_FORKS = 20
_NEEDLES = (
    *(b'"item_completed"', b'"call_id"', b'"agent_message"', b'"user_message"'),
    *(b'"session_meta"', b'"turn_context"', b"</skill>", b"subagent_notification"),
)
_MENTIONED_SKILL = re.compile(r"<skill>\s*<name>[^<]*</name>\s*<path>([^<]*)[/\\]SKILL\.md</path>")
_FAILED = re.compile(r"(?:exited with code|Exit code:) -?[1-9]")


def read(path: Path) -> Iterator[Event]:
    return _Reader(path, set()).read()


def forked_from(path: Path) -> str:
    """The thread whose history this rollout goes on from, or "" if it is no fork."""
    return string(field(next(records(path), {}), "payload"), "forked_from_id")


def first_ancestor(path: Path) -> Path:
    """The rollout in which this one's history began."""
    for _ in range(_MOST_FORKS):
        path = _rollout(forked_from(path), path) or path
    return path


def _rollout(thread: str, near: Path) -> Path | None:
    """A thread's file. It lies in another folder if it began on another day, or is archived."""
    if not thread:
        return None
    homes = [folder.parent for folder in near.parents if folder.name in FOLDERS][:1]
    folders = [near.parent, *(home / name for home in homes for name in FOLDERS)]
    return next(filter(None, (_rollouts_below(folder).get(thread) for folder in folders)), None)


@paths.remembered
def _rollouts_below(folder: Path) -> dict[str, Path]:
    """Each thread's file. A folder is walked once, however many sub-agents a run starts."""
    return {thread_of(path): path for path in folder.rglob("rollout-*.jsonl")}


def thread_of(path: Path) -> str:
    """The id with which a rollout's name ends."""
    return path.stem[-36:]


class _Reader:
    def __init__(self, path: Path, followed: set[Path]) -> None:
        self.path, self.followed = path, followed  # the sub-agents' rollouts that were read
        self.cwd = ""
        self.is_subagent = False
        self.reads: dict[str, list[Event]] = {}  # by each shell call's id: the skills it prints
        self.tasks: dict[str, Event] = {}  # by call id, then by the sub-agent's id or path
        self.threads: dict[str, str] = {}  # by the sub-agent's path

    def read(self) -> Iterator[Event]:
        replayed = 0  # a forked sub-agent repeats this much of its parent's history
        for position, record in enumerate(records(self.path, _NEEDLES)):
            kind, payload = record.get("type"), field(record, "payload")
            ordinal = record.get("ordinal")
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
                    yield event._replace(time=event.time or string(record, "timestamp"))

    def _event(self, payload: Record) -> Iterator[Event]:
        item = field(payload, "item") if payload.get("type") == "item_completed" else payload
        kind, text = item.get("type"), string(item, "message") or text_of(item.get("content"))
        if kind in ("UserMessage", "user_message") and text.strip() and not self.is_subagent:
            yield Event(events.PROMPT, text.strip())
        elif kind in ("AgentMessage", "agent_message") and text:
            yield Event(events.ASSISTANT, text)
        elif kind == "SubAgentActivity":
            self.threads[string(item, "agent_path")] = string(item, "agent_thread_id")
        elif kind == "CommandExecution" and string(item, "id") not in self.reads:
            # The JavaScript tool ran it, so it has no call and no output of its own.
            command = _command(item.get("command"))
            yield Event(events.COMMAND, command)
            if item.get("exit_code") or item.get("status") == "failed":
                yield Event(events.FAILURE, string(item, "aggregated_output"))
            else:
                yield from self._uses(command, unquote(string(item, "cwd").removeprefix("file://")))

    def _item(self, item: Record) -> Iterator[Event]:
        kind, call, text = item.get("type"), string(item, "call_id"), text_of(item.get("content"))
        if kind in ("function_call", "custom_tool_call"):
            yield from self._call(item, call)
        elif kind == "function_call_output":
            yield from self._output(call, text_of(item.get("output")))
        elif kind == "agent_message" and text.startswith("Message Type: FINAL_ANSWER"):
            if task := self.tasks.pop(string(item, "author"), None):
                yield task
        elif kind == "message" and item.get("role") == "user":
            if found := _MENTIONED_SKILL.match(text):
                yield skill_use(found[1])
            elif text.startswith("<subagent_notification>"):
                note = jsonl.loads(text.partition(">")[2].rpartition("<")[0]) or {}
                agent = string(note, "agent_path") or string(note, "agent_id")
                if task := self.tasks.pop(agent, None):
                    yield task._replace(succeeded="completed" in field(note, "status"))

    def _call(self, item: Record, call: str) -> Iterator[Event]:
        tool, given = item.get("name"), jsonl.loads(string(item, "arguments")) or {}
        if command := _command(given.get("cmd") or given.get("command")):
            self.reads[call] = self._uses(command, string(given, "workdir"))
            yield Event(events.COMMAND, command)
        elif tool == "exec":
            yield Event(events.SCRIPT, string(item, "input"))
        elif tool == "spawn_agent":
            agent = string(given, "agent_type") or "default"
            self.tasks[call] = Event(events.OUTCOME, string(given, "message"), agent=agent)

    def _output(self, call: str, output: str) -> Iterator[Event]:
        """A slow command's failure comes as the output of a later call, which polls it."""
        head, _, printed = output.partition("Output:\n")
        if task := self.tasks.pop(call, None):
            yield from self._spawned(task, jsonl.loads(output) or {})
        elif _FAILED.search(head):
            yield Event(events.FAILURE, printed)
        else:
            yield from self.reads.get(call, [])

    def _spawned(self, task: Event, answer: Record) -> Iterator[Event]:
        """What a sub-agent did. Its task, with the first skill that it used, waits for its end."""
        agent = string(answer, "agent_id") or string(answer, "task_name")
        thread = self.threads.get(agent, agent)
        if (path := _rollout(thread, self.path)) and path not in self.followed:
            self.followed.add(path)
            for event in _Reader(path, self.followed).read():
                if event.kind in events.DELEGATED:
                    task = task._replace(skill=task.skill or event.skill)
                    yield event._replace(agent=event.agent or thread)
        self.tasks[agent] = task

    def _uses(self, command: str, cwd: str) -> list[Event]:
        folders = folders_printed(command, os.path.join(self.cwd, cwd))
        return [skill_use(folder) for folder in folders]


def _command(given: object) -> str:
    """A command as it would be typed, without the shell that Codex wraps it in."""
    if not isinstance(given, list):
        return given if isinstance(given, str) else ""
    words = list(map(str, given))
    return words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(words)
