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


def transcript(path, *records, days=0):
    return write(
        path,
        "".join(json.dumps({**r, "timestamp": f"{ago(days)}T09:00:00Z"}) + "\n" for r in records),
    )
