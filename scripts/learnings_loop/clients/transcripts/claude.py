"""Claude Code's transcripts. Many records repeat prompts, so only the top-level type is trusted."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...base.jsonl import Record, field, objects, string
from .corrections import classify
from .events import (
    ASSISTANT,
    CORRECTION,
    DELEGATED,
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

_SKILL_LOADED = "Base directory for this skill: "
_NOTIFICATION = "<task-notification>"
_NEEDLES = (b'"user"', b'"assistant"', b"queued_command")
_NOT_TYPED = ("<command-", "<local-command-", "<bash-", "<system-reminder>", "[Request interrupted")


def read(path: Path) -> Iterator[Event]:
    delegated = {
        file.stem.removeprefix("agent-"): [
            e for e in _Reader({}).events(file) if e.kind in DELEGATED
        ]
        for file in sorted((path.with_suffix("") / "subagents").rglob("agent-*.jsonl"))
    }
    yield from _Reader(delegated).events(path)
    for events in delegated.values():
        yield from (event._replace(agent="sub-agent") for event in events)


def origin(path: Path) -> str:
    """The id of the first message. A run that goes on under a new id starts with a copy of it."""
    said = (r for r in records(path, _NEEDLES) if r.get("type") in ("user", "assistant"))
    return string(next(said, {}), "uuid")


class _Reader:
    def __init__(self, delegated: dict[str, list[Event]]) -> None:
        self.delegated = delegated
        self.tasks: dict[str, Event] = {}  # sub-agents still running, by the id of their call
        self.reads: dict[str, str] = {}  # folders whose SKILL.md is being read, likewise
        self.scripts: dict[str, Event] = {}  # likewise
        self.answered = False

    def events(self, path: Path) -> Iterator[Event]:
        for record in records(path, _NEEDLES):
            for event in self._record(record):
                yield event if event.time else event._replace(time=string(record, "timestamp"))
        for script in self.scripts.values():  # the run ended at the permission prompt
            yield script_ended(script, "", ran=False, failed=True)

    def _record(self, record: Record) -> Iterable[Event]:
        kind, queued = record.get("type"), field(record, "attachment")
        if kind == "assistant":
            return self._assistant(record)
        if kind == "user":
            return self._user(record)
        if kind == "attachment" and queued.get("type") == "queued_command":
            return self._typed(queued, text_of(queued.get("prompt")))
        return ()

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
            elif name in ("Bash", "PowerShell") and may_save(script := string(given, "command")):
                cwd, time = string(record, "cwd"), string(record, "timestamp")
                self.scripts[call] = Event(SAVE, script, folder=cwd, time=time)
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
        if script := self.scripts.pop(call, None):
            output, failed = text_of(block.get("content")), bool(block.get("is_error"))
            ran = not failed or "Exit code " in output[:20]
            yield script_ended(script, output, ran=ran, failed=failed)
        if record.get("toolDenialKind"):
            self.tasks.pop(call, None)
        elif result.get("status") != "async_launched":
            status = "failed" if block.get("is_error") else result.get("status", "completed")
            yield from self._outcome(call, string(result, "agentId"), status)

    def _outcome(self, call: str, agent_id: str, status: object) -> Iterator[Event]:
        if task := self.tasks.pop(call, None):
            uses = (event for event in self.delegated.get(agent_id, []) if event.kind == SKILL)
            use = next(uses, Event(SKILL))
            yield task._replace(skill=use.skill, folder=use.folder, succeeded=status == "completed")
