"""The receipt and the gate file that record how an incident was closed."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..base import files, jsonl, lookup, markdown
from ..base.errors import Refusal
from ..redaction import clean

SCHEMA_VERSION = 1
RECEIPTS = "audit/lesson-receipts.jsonl"
GATES = "audit/gates"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def artifact_digest(digests: Mapping[str, str], *, escaped: bool = True) -> str:
    compact = json.dumps(digests, sort_keys=True, separators=(",", ":"), ensure_ascii=escaped)
    return sha256(os.fsencode(compact))


def is_plain_path(path: object) -> bool:
    """Tell whether `path` is spelled as a plain repository-relative path."""
    if not isinstance(path, str) or "\\" in path or not path.isprintable() or path[1:2] == ":":
        return False
    return all(part not in ("", ".", "..", ".git") for part in path.split("/"))


def stays_inside(root: Path, path: str) -> bool:
    return Path(os.path.realpath(root / path)).is_relative_to(root)


def is_record(path: str) -> bool:
    """Tell whether `path` is one of the files that `record` writes."""
    return path == RECEIPTS or path.startswith(f"{GATES}/")


def record(
    root: Path,
    key: str,
    commit: str,
    digests: Mapping[str, str],
    command: Sequence[str],
    exit_code: int,
) -> None:
    """Write the gate file, then the incident's one receipt."""
    gate_path = f"{GATES}/{key[:10]}-{sha256(lookup.normal(key).encode())[:10]}.json"
    if not (stays_inside(root, gate_path) and stays_inside(root, RECEIPTS)):
        raise Refusal(f"{root / 'audit'} links out of the repository; remove the link")
    shared = {
        "schema_version": SCHEMA_VERSION,
        "fix_commit": commit,
        "artifact_digest": artifact_digest(digests),
    }
    outcome = {"exit_code": exit_code, "result": "failed" if exit_code else "passed"}
    gate = json.dumps({**shared, "command": _redacted(command), **outcome}, indent=2) + "\n"
    receipt = {
        **shared,
        "lesson_ref": key,
        "artifacts": sorted(digests),
        "gate_path": gate_path,
        "gate_digest": sha256(gate.encode()),
    }

    def with_receipt(text: str) -> str:
        others = [
            line
            for line in markdown.split_lines(text.removeprefix(files.BOM))
            if lookup.normal(str((jsonl.loads(line) or {}).get("lesson_ref"))) != lookup.normal(key)
        ]
        return markdown.add_lines("".join(others), [json.dumps(receipt)])

    # A checkout that converts line ends would change the gate's digest.
    files.edit(root / GATES / ".gitattributes", lambda text: text or "*.json -text\n")
    files.write(root / gate_path, gate)
    files.edit(root / RECEIPTS, with_receipt)


def _redacted(command: Sequence[str]) -> list[str]:
    """`command` without secrets. Each argument is read after those before it, such as `--token`."""
    arguments = []
    for i, argument in enumerate(command):
        lead = " ".join(command[max(0, i - 8) : i])
        whole, prefix = clean(f"{lead} {argument}"), clean(lead) + " "
        arguments.append(whole[len(prefix) :] if whole.startswith(prefix) else clean(argument))
    return arguments
