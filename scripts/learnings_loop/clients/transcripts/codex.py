"""Codex's rollouts. Its `response_item` messages repeat prompts among injected text."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ...base import jsonl
from ...base.jsonl import Record, field, objects, string
from . import javascript
from .corrections import classify
from .events import (
    ASSISTANT,
    DELEGATED,
    LONGEST_SCRIPT,
    OUTCOME,
    SAVE,
    SKILL,
    Event,
    may_save,
    records,
    script_ended,
    skill_use,
    text_of,
)

_NEEDLES = (
    *(b'"item_completed"', b'"call_id"', b'"agent_message"', b'"user_message"'),
    *(b'"session_meta"', b'"turn_context"', b"</skill>", b"subagent_notification"),
)
# There is no skill tool: the model reads SKILL.md through the shell.
_READS_SKILL = re.compile(
    r"\b(?:cat|sed -n|head|tail|nl|less|bat|Get-Content)\b[^|;&>\n]{0,300}?"
    r"""\s(?:'([^'\n]{0,300})[/\\]SKILL\.md'|"([^"\n]{0,300})[/\\]SKILL\.md\"|"""
    r"""([^\s'"]{0,300})[/\\]SKILL\.md)"""
)
_EXIT = re.compile(r'(?:exited with code|Exit code:|"exit_code":) ?(-?\d+)|Process running')
FOLDERS = ("sessions", "archived_sessions")
_MOST_FORKS = 20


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
    """It lies in another folder if it began on another day, or has been archived."""
    if not re.fullmatch(r"[\w-]+", thread):
        return None
    homes = [folder.parent for folder in near.parents if folder.name in FOLDERS][:1]
    name = f"rollout-*{thread}.jsonl"
    searches = [near.parent.glob(name), *((h / f).rglob(name) for h in homes for f in FOLDERS)]
    return next((path for search in searches for path in search), None)


class _Reader:
    def __init__(self, path: Path, followed: set[str]) -> None:
        self.path, self.followed = path, followed  # the sub-agents' threads that were read
        self.cwd = self.time = ""
        self.is_subagent = self.answered = False
        self.replayed = 0  # a forked sub-agent repeats this much of its parent's history
        self.reads: dict[str, list[str]] = {}  # by call id, until the call is known to have worked
        self.scripts: dict[str, list[Event]] = {}  # by call id, until their end is known
        self.tasks: dict[str, Event] = {}  # by call id, then by the sub-agent's id or path
        self.threads: dict[str, str] = {}

    def events(self) -> Iterator[Event]:
        for position, record in enumerate(records(self.path, _NEEDLES)):
            kind, payload = record.get("type"), field(record, "payload")
            ordinal = record.get("ordinal")
            if kind == "session_meta" and position == 0:
                self.is_subagent = payload.get("thread_source") == "subagent"
                start = payload.get("subagent_history_start_ordinal")
                self.replayed = start if isinstance(start, int) else 0
            if kind in ("session_meta", "turn_context"):
                self.cwd = string(payload, "cwd") or self.cwd
            elif isinstance(ordinal, int) and ordinal < self.replayed:
                continue
            elif kind in ("event_msg", "response_item"):
                self.time = string(record, "timestamp")
                for event in self._event(payload) if kind == "event_msg" else self._item(payload):
                    yield event if event.time else event._replace(time=self.time)
        for scripts in self.scripts.values():  # the run ended at the approval prompt
            yield from (script_ended(script, "", ran=False, failed=True) for script in scripts)
        for agent, task in self.tasks.items():  # nobody waited for these
            yield from self._delegated(agent, task)

    def _event(self, payload: Record) -> Iterator[Event]:
        item = field(payload, "item") if payload.get("type") == "item_completed" else payload
        kind, text = item.get("type"), string(item, "message") or text_of(item.get("content"))
        if kind in ("UserMessage", "user_message") and text and not self.is_subagent:
            yield classify(text.strip(), in_reply=self.answered)
        elif kind in ("AgentMessage", "agent_message") and text:
            self.answered = True
            yield Event(ASSISTANT, text)
        elif kind == "CommandExecution":
            self.reads = {call: [] for call in self.reads}  # this record knows better
            yield from self._executed(item)
            if not item.get("exit_code") and item.get("status") != "failed":
                cwd = string(item, "cwd")
                for part in objects(item.get("parsed_cmd")):
                    if part.get("type") == "read" and string(part, "path").endswith("SKILL.md"):
                        yield skill_use(self._folder(os.path.dirname(part["path"]), _from_uri(cwd)))
        elif kind == "SubAgentActivity":
            self.threads[string(item, "agent_path")] = string(item, "agent_thread_id")

    def _executed(self, item: Record) -> Iterator[Event]:
        words = item.get("command")
        if not isinstance(words, list) or not may_save(script := _script(words)):
            return
        for scripts in self.scripts.values():
            scripts[:] = [other for other in scripts if other.text != script]
        cwd, code = self._folder("", _from_uri(string(item, "cwd"))), item.get("exit_code")
        yield script_ended(
            Event(SAVE, script, folder=cwd),
            string(item, "aggregated_output"),
            ran=code is not None and item.get("status") != "declined",
            failed=bool(code),
        )

    def _item(self, item: Record) -> Iterator[Event]:
        kind, call = item.get("type"), string(item, "call_id")
        if kind in ("function_call", "custom_tool_call"):
            self.answered = True
            self._call(item, call)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            output = text_of(item.get("output"))
            for script in self.scripts.pop(call, []):
                yield _ended(script, output, in_javascript=kind == "custom_tool_call_output")
            yield from self._output(call, output)
        elif kind == "agent_message" and text_of(item.get("content")).startswith(
            "Message Type: FINAL_ANSWER"
        ):
            yield from self._outcome(string(item, "author"), succeeded=True)
        elif kind == "message" and item.get("role") == "user":
            text = text_of(item.get("content"))
            if found := re.match(
                r"<skill>\s*<name>[^<]*</name>\s*<path>([^<]*)[/\\]SKILL\.md</path>", text
            ):
                yield skill_use(found[1])
            elif text.startswith("<subagent_notification>"):
                note = jsonl.loads(text.partition(">")[2].rpartition("<")[0]) or {}
                agent = string(note, "agent_path") or string(note, "agent_id")
                yield from self._outcome(agent, succeeded="completed" in field(note, "status"))

    def _call(self, item: Record, call: str) -> None:
        raw = string(item, "arguments") or string(item, "input")
        if "learning" in raw and item.get("name") not in ("apply_patch", "spawn_agent"):
            self.scripts[call] = [
                Event(SAVE, script, folder=self._folder("", cwd), time=self.time)
                for script, cwd in _scripts(raw, in_javascript=item.get("name") == "exec")
            ]
        if item.get("name") == "spawn_agent":
            given = jsonl.loads(raw) or {}
            agent = string(given, "agent_type") or "default"
            self.tasks[call] = Event(OUTCOME, string(given, "message"), agent=agent)
        elif "SKILL.md" in raw and item.get("name") != "apply_patch":
            given = jsonl.loads(raw) or {}
            found = _READS_SKILL.findall((string(given, "cmd") or raw)[:10_000])
            self.reads[call] = [
                self._folder("".join(one), string(given, "workdir")) for one in found
            ]

    def _output(self, call: str, output: str) -> Iterator[Event]:
        folders = self.reads.pop(call, [])
        if folders and not re.search(r"exited with code [1-9]|No such file", output[:400]):
            yield from map(skill_use, folders)
        if task := self.tasks.pop(call, None):
            started = jsonl.loads(output) or {}
            self.tasks[string(started, "agent_id") or string(started, "task_name")] = task

    def _outcome(self, agent: str, *, succeeded: bool) -> Iterator[Event]:
        task = self.tasks.pop(agent, None)
        if task is None:
            return
        events = self._delegated(agent, task)
        yield from events
        first = next((event for event in events if event.kind == SKILL), Event(SKILL))
        yield task._replace(skill=first.skill, folder=first.folder, succeeded=succeeded)

    def _delegated(self, agent: str, task: Event) -> list[Event]:
        thread = self.threads.get(agent, agent)
        if thread in self.followed or (path := _rollout(thread, self.path)) is None:
            return []
        self.followed.add(thread)
        events = _Reader(path, self.followed).events()
        return [event._replace(agent=task.agent) for event in events if event.kind in DELEGATED]

    def _folder(self, folder: str, cwd: str) -> str:
        return os.path.normpath(
            os.path.join(self.cwd, cwd, os.path.expanduser(folder.replace("\0", "")))
        )


def _script(command: object) -> str:
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = list(map(str, command))
    return words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(words)


def _scripts(raw: str, *, in_javascript: bool) -> list[tuple[str, str]]:
    """What a call asked for, and where. A command that the sandbox stops leaves no other record."""
    if in_javascript:
        return javascript.scripts(raw[:LONGEST_SCRIPT])
    given = jsonl.loads(raw) or {}
    script = _script(given.get("cmd") or given.get("command"))
    return [(script, string(given, "workdir"))] if may_save(script) else []


def _ended(script: Event, output: str, *, in_javascript: bool) -> Event:
    """JavaScript prints what it likes, so there a command with no record and no word never ran."""
    code = _EXIT.search(output[:400])
    ran = code or (in_javascript and re.search(r"saved|marked|written|\berror: ", output))
    failed = bool(code and code[1] != "0")
    return script_ended(script, output, ran=bool(ran), failed=failed)


def _from_uri(cwd: str) -> str:
    from urllib.parse import unquote

    return unquote(cwd.removeprefix("file://")) if cwd.startswith("file://") else cwd
