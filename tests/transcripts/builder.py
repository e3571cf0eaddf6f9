"""Write a Claude Code transcript from a few turns."""

import json

from tests.support import ago, write


def user(text):
    return {"type": "user", "message": {"role": "user", "content": text}}


def assistant(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def loads(folder, body="Never skip tests."):
    return {**user(f"Base directory for this skill: {folder}\n\n{body}"), "isMeta": True}


def tool_output(text):
    return user([{"type": "tool_result", "tool_use_id": "t", "content": text}])


def transcript(path, *records, days=0, **common):
    stamped = ({**record, **common, "timestamp": f"{ago(days)}T12:00:00"} for record in records)
    return write(path, "".join(json.dumps(record) + "\n" for record in stamped))


def call(tool, given, output, failed=False):
    """A tool's call and its result. With no output, the run ended at the permission prompt."""
    use = {"type": "tool_use", "id": "b", "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": "b", "content": output, "is_error": failed}
    asked = {"type": "assistant", "message": {"content": [use]}}
    return [asked] if output is None else [asked, user([result])]


def bash(command, output, failed=True):
    return call("Bash", {"command": command}, output, failed)


def codex(kind="response_item", **payload):
    return {"type": kind, "payload": payload}


def codex_item(**item):
    return codex("event_msg", type="item_completed", item=item)


def codex_call(given, output, name="exec_command"):
    if isinstance(given, str):
        call = codex(type="custom_tool_call", name="exec", call_id="c", input=given)
    else:
        call = codex(type="function_call", name=name, call_id="c", arguments=json.dumps(given))
    return [call, codex(type=call["payload"]["type"] + "_output", call_id="c", output=output)]


def rollout(folder, thread, *records, days=0, **meta):
    """The same for Codex. A thread is one character."""
    path = folder / f"rollout-{ago(days)}T09-00-00-{thread * 36}.jsonl"
    return transcript(path, codex("session_meta", id=thread * 36, **meta), *records, days=days)
