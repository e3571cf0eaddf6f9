"""Claude Code's transcripts. Many records repeat prompts, so only the top-level type is trusted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ...base.jsonl import Record, field, objects, string
from . import events
from .events import Event, records, skill_use, text_of

_NEEDLES = (b'"user"', b'"assistant"', b"queue")
_SKILL_LOADED = "Base directory for this skill: "
# The client writes these as the user: records that it flags, and texts that open in these ways.
_NOT_TYPED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "planContent")
_NOT_TYPED = ("<local-command-", "<bash-", "<teammate-", "[Request interrupted", '{"task_id"')
_ADDED_CONTEXT = re.compile(r"<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.S)
_FAILURE = re.compile(r"(?:Error: )?Exit code \d+\n(.*)", re.S)  # a denied command has no code
_REFUSAL = re.compile(r"The user doesn't want to .*? the user said:\n(.*?)(?:\n\nNote: |\Z)", re.S)


def read(path: Path) -> Iterator[Event]:
    """The events of the run's sub-agents, then its own."""
    first_skills: dict[str, Event] = {}
    for file in sorted((path.with_suffix("") / "subagents").rglob("agent-*.jsonl")):
        agent = file.stem.removeprefix("agent-")
        for event in _Reader({}).read(file):
            if event.kind == events.SKILL:
                first_skills.setdefault(agent, event)
            if event.kind in events.DELEGATED:
                yield event._replace(agent=agent)
    yield from _Reader(first_skills).read(path)


def libraries_met(path: Path) -> Iterator[Path]:
    """The subfolders' `.claude/skills` that the run has added, in order."""
    for record in records(path, (b"dynamic_skill",)):
        yield Path(string(field(record, "attachment"), "skillDir"))


class _Reader:
    def __init__(self, first_skills: dict[str, Event]) -> None:
        self.first_skills = first_skills  # by sub-agent
        self.calls: dict[str, Event] = {}  # what each call will mean if it works, by its id
        self.named: list[str] = []  # skills just called by name; a folder may yet follow
        self.slash = ""  # the last slash command, until it proves to be a skill or the client's own
        self.queue: list[str] = []  # what came in while the agent worked
        self.taken = ""  # the last of those that the agent was given

    def read(self, path: Path) -> Iterator[Event]:
        for record in records(path, _NEEDLES):
            for event in self._record(record):
                yield event._replace(time=string(record, "timestamp"), id=string(record, "uuid"))
        yield from (Event(events.SKILL, skill=name) for name in self.named)

    def _record(self, record: Record) -> Iterator[Event]:
        kind, attachment = record.get("type"), field(record, "attachment")
        content = field(record, "message").get("content")
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        if kind == "assistant":
            yield from self._assistant(record, content)
        elif kind == "user" and results:
            for block in results:
                yield from self._result(record, block)
            yield from _answers(field(record, "toolUseResult"))
        elif kind == "user":
            yield from self._user(record, text_of(content))
        elif kind == "queue-operation":
            yield from self._queued(record)
        elif kind == "attachment" and attachment.get("type") == "queued_command":
            if (text := text_of(attachment.get("prompt"))) != self.taken:
                yield from self._user(attachment, text)

    def _assistant(self, record: Record, content: object) -> Iterator[Event]:
        # No folder follows a file in `.claude/commands`. A command such as /clear gets no answer.
        for name in filter(None, [*self.named, self.slash]):
            yield Event(events.SKILL, skill=name)
        self.named, self.slash = [], ""
        if not record.get("isSidechain") and (text := text_of(content)):
            yield Event(events.ASSISTANT, text)
        for block in objects(content):
            tool, given = string(block, "name"), field(block, "input")
            if tool in ("Bash", "PowerShell"):
                yield Event(events.COMMAND, string(given, "command"))
            elif meaning := _meaning(tool, given):
                self.calls[string(block, "id")] = meaning

    def _user(self, record: Record, text: str) -> Iterator[Event]:
        text = _ADDED_CONTEXT.sub("", text).strip()
        if record.get("isMeta") and text.startswith(_SKILL_LOADED):
            self.named, self.slash = self.named[:-1], ""  # this stands for the last one called
            yield skill_use(text.removeprefix(_SKILL_LOADED).partition("\n")[0].strip())
        elif text.startswith("<task-notification>"):
            call, agent = _tag("tool-use-id", text), _tag("task-id", text)
            if task := self.calls.pop(call, None):
                yield self._ended(task, agent, _tag("status", text))
        elif not any(map(record.get, _NOT_TYPED_FLAGS)):
            self.slash = ""
            if text.startswith("<command-"):
                self.slash = _tag("command-name", text).lstrip("/")
                typed = _tag("command-args", text)
                text = f"/{self.slash} {typed}" if typed else ""
            is_human = field(record, "origin").get("kind", "human") == "human"
            if text and is_human and not text.startswith(_NOT_TYPED):
                yield Event(events.PROMPT, text)

    def _queued(self, record: Record) -> Iterator[Event]:
        """Older versions keep no other record of what is typed while the agent works.

        `remove` hands it to the agent. After `dequeue` it comes again as a prompt, and `popAll`
        withdraws it. With a `commandUuid`, a `queued_command` follows and says who sent it.
        """
        operation, text = record.get("operation"), text_of(record.get("content"))
        if operation == "enqueue":
            self.queue.append(text)
        elif operation == "popAll":
            self.queue.clear()
        elif operation in ("remove", "dequeue") and self.queue:
            text = self.queue.pop(self.queue.index(text) if text in self.queue else 0)
            if operation == "remove" and "commandUuid" not in record:
                self.taken = text
                yield from self._user(record, text)

    def _result(self, record: Record, block: Record) -> Iterator[Event]:
        call, result = string(block, "tool_use_id"), field(record, "toolUseResult")
        meaning, has_failed = self.calls.pop(call, Event("")), block.get("is_error")
        if meaning.kind == events.OUTCOME and result.get("status") == "async_launched":
            self.calls[call] = meaning  # a notification will end it
        elif meaning.kind == events.OUTCOME and not record.get("toolDenialKind"):
            status = "failed" if has_failed else result.get("status", "completed")
            yield self._ended(meaning, string(result, "agentId"), status)
        elif meaning.kind == events.SKILL and not has_failed:
            if meaning.folder:
                yield meaning
            else:
                self.named.append(meaning.skill)
        error = text_of(block.get("content")) if has_failed else ""
        if failure := _FAILURE.match(error):
            yield Event(events.FAILURE, failure[1])
        refusal = _REFUSAL.match(error)
        if typed := string(record, "userFeedback") or (refusal[1] if refusal else ""):
            yield Event(events.PROMPT, typed)

    def _ended(self, task: Event, agent: str, status: object) -> Event:
        use = self.first_skills.get(agent, Event(events.SKILL))
        return task._replace(skill=use.skill, succeeded=status == "completed")


def _meaning(tool: str, given: Record) -> Event | None:
    """The event that a call of this tool becomes when it ends."""
    if tool in ("Agent", "Task"):
        agent = string(given, "subagent_type") or "general-purpose"
        return Event(events.OUTCOME, string(given, "description"), agent=agent)
    if tool == "Skill" and (name := string(given, "skill").lstrip("/")):
        return Event(events.SKILL, skill=name)
    file = string(given, "file_path")
    if tool == "Read" and file.endswith(("/SKILL.md", "\\SKILL.md")):
        return skill_use(file[: -len("/SKILL.md")])
    return None


def _answers(result: Record) -> Iterator[Event]:
    """Each question of the agent's that the person answered in their own words, and the answer."""
    for asked in objects(result.get("questions")):
        question = string(asked, "question")
        answer = string(field(result, "answers"), question)
        labels = [string(option, "label") for option in objects(asked.get("options"))]
        chosen = {part for label in labels for part in label.split(", ")}
        if answer and not chosen.issuperset(answer.split(", ")):
            yield Event(events.ASSISTANT, question)
            yield Event(events.PROMPT, answer)


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()
