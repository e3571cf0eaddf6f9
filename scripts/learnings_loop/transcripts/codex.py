"""Codex's rollouts. Its `response_item` messages repeat prompts among injected text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..base import jsonl
from ..base.jsonl import Record, field, objects, string
from .corrections import classify
from .events import ASSISTANT, OUTCOME, SKILL, Event, records, skill_use, text_of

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


def read(path: Path) -> Iterator[Event]:
    return _Reader(path, follow=True).events()


class _Reader:
    def __init__(self, path: Path, *, follow: bool) -> None:
        self.path, self.follow = path, follow
        self.cwd = ""
        self.is_subagent = self.answered = False
        self.replayed = 0  # a forked sub-agent repeats this much of its parent's history
        self.reads: dict[str, list[str]] = {}  # by call id, until the call is known to have worked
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
            elif kind == "event_msg":
                yield from self._event(payload)
            elif kind == "response_item":
                yield from self._item(payload)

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
            if not item.get("exit_code") and item.get("status") != "failed":
                cwd = string(item, "cwd")
                for part in objects(item.get("parsed_cmd")):
                    if part.get("type") == "read" and string(part, "path").endswith("SKILL.md"):
                        yield skill_use(self._folder(os.path.dirname(part["path"]), _from_uri(cwd)))
        elif kind == "SubAgentActivity":
            self.threads[string(item, "agent_path")] = string(item, "agent_thread_id")

    def _item(self, item: Record) -> Iterator[Event]:
        kind, call = item.get("type"), string(item, "call_id")
        if kind in ("function_call", "custom_tool_call"):
            self.answered = True
            self._call(item, call)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._output(call, text_of(item.get("output")))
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
        thread, uses = self.threads.get(agent, agent), []
        if self.follow and re.fullmatch(r"[\w-]+", thread):
            for file in self.path.parent.glob(f"rollout-*{thread}.jsonl"):
                uses += [e for e in _Reader(file, follow=False).events() if e.kind == SKILL]
        yield from (use._replace(agent=task.agent) for use in uses)
        first = uses[0] if uses else Event(SKILL)
        yield task._replace(skill=first.skill, folder=first.folder, succeeded=succeeded)

    def _folder(self, folder: str, cwd: str) -> str:
        return os.path.normpath(
            os.path.join(self.cwd, cwd, os.path.expanduser(folder.replace("\0", "")))
        )


def _from_uri(cwd: str) -> str:
    from urllib.parse import unquote

    return unquote(cwd.removeprefix("file://")) if cwd.startswith("file://") else cwd
