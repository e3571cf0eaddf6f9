"""Claude Code's transcripts. Many records repeat prompts, so only the top-level type is trusted."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..base.jsonl import Record, field, objects, string
from .corrections import classify
from .events import ASSISTANT, CORRECTION, OUTCOME, SKILL, Event, records, skill_use, text_of

_SKILL_LOADED = "Base directory for this skill: "
_NOTIFICATION = "<task-notification>"
_NEEDLES = (b'"user"', b'"assistant"', b"queued_command")
_NOT_TYPED = ("<command-", "<local-command-", "<bash-", "<system-reminder>", "[Request interrupted")


def read(path: Path) -> Iterator[Event]:
    delegated = {
        file.stem.removeprefix("agent-"): [e for e in _Reader({}).events(file) if e.kind == SKILL]
        for file in sorted((path.with_suffix("") / "subagents").glob("agent-*.jsonl"))
    }
    yield from _Reader(delegated).events(path)
    for uses in delegated.values():
        yield from (use._replace(agent="sub-agent") for use in uses)


class _Reader:
    def __init__(self, delegated: dict[str, list[Event]]) -> None:
        self.delegated = delegated
        self.tasks: dict[str, Event] = {}  # sub-agents still running, by the id of their call
        self.reads: dict[str, str] = {}  # folders whose SKILL.md is being read, likewise
        self.answered = False

    def events(self, path: Path) -> Iterator[Event]:
        for record in records(path, _NEEDLES):
            kind = record.get("type")
            if kind == "assistant":
                yield from self._assistant(record)
            elif kind == "user":
                yield from self._user(record)
            elif (
                kind == "attachment" and field(record, "attachment").get("type") == "queued_command"
            ):
                queued = record["attachment"]
                yield from self._typed(queued, text_of(queued.get("prompt")))

    def _assistant(self, record: Record) -> Iterator[Event]:
        self.answered = True
        content = field(record, "message").get("content")
        if not record.get("isSidechain") and (text := text_of(content)):
            yield Event(ASSISTANT, text)
        for block in objects(content):
            name, given, call = block.get("name"), field(block, "input"), string(block, "id")
            if name in ("Agent", "Task"):
                agent = string(given, "subagent_type") or "general-purpose"
                self.tasks[call] = Event(OUTCOME, string(given, "description"), agent=agent)
            elif name == "Read" and (file := string(given, "file_path")).endswith(
                ("/SKILL.md", "\\SKILL.md")
            ):
                self.reads[call] = file[: -len("/SKILL.md")]

    def _user(self, record: Record) -> Iterator[Event]:
        content = field(record, "message").get("content")
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            yield from self._result(record, block)
        if results:
            if feedback := string(record, "userFeedback"):
                yield Event(CORRECTION, feedback)
            return
        text = text_of(content)
        if record.get("isMeta") and text.startswith(_SKILL_LOADED):
            yield skill_use(text[len(_SKILL_LOADED) :].partition("\n")[0].strip())
        elif not any(map(record.get, ("isMeta", "isCompactSummary", "isSidechain"))):
            yield from self._typed(record, text)

    def _typed(self, record: Record, text: str) -> Iterator[Event]:
        text = text.strip()
        if text.startswith(_NOTIFICATION):
            tags = dict(reversed(re.findall(r"<(task-id|tool-use-id|status)>([\w-]*)<", text)))
            yield from self._outcome(
                tags.get("tool-use-id", ""), tags.get("task-id", ""), tags.get("status")
            )
        elif (
            text
            and not text.startswith(_NOT_TYPED)
            and field(record, "origin").get("kind", "human") == "human"
        ):
            yield classify(text, in_reply=self.answered)

    def _result(self, record: Record, block: Record) -> Iterator[Event]:
        call, result = string(block, "tool_use_id"), field(record, "toolUseResult")
        if (folder := self.reads.pop(call, None)) and not block.get("is_error"):
            yield skill_use(folder)
        if record.get("toolDenialKind"):
            self.tasks.pop(call, None)
        elif result.get("status") != "async_launched":
            status = "failed" if block.get("is_error") else result.get("status", "completed")
            yield from self._outcome(call, string(result, "agentId"), status)

    def _outcome(self, call: str, agent_id: str, status: object) -> Iterator[Event]:
        if task := self.tasks.pop(call, None):
            use = next(iter(self.delegated.get(agent_id, [])), Event(SKILL))
            yield task._replace(skill=use.skill, folder=use.folder, succeeded=status == "completed")
