"""Read a client's file of hook settings, and write it back in its own style."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path

from ..base import files, locations, markdown
from ..base.errors import LoopError, Refusal
from ..base.jsonl import Record, field
from .hook_event import CLAUDE

_EDITED_SECTIONS = ("hooks", "permissions", "sandbox")


def path(client: str) -> Path:
    if client == CLAUDE:
        return locations.claude() / "settings.json"
    return locations.codex() / "hooks.json"


def backup(file: Path) -> Path:
    return file.with_name(file.name + ".before-learnings")


def read(file: Path) -> Record:
    return parse(file, files.read(file))


def parse(file: Path, text: str) -> Record:
    try:
        settings = json.loads(text.removeprefix(files.BOM).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise Refusal(
            f"{file}:{error.lineno}: invalid JSON ({error.msg}); mend it. Nothing was changed"
        ) from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(value, list) for value in hooks.values()):
        raise Refusal(f"{file}: `hooks` is not an object of lists; mend it. Nothing was changed")
    return dict(settings)


def render(file: Path, before: str, settings: Record) -> str:
    """The text of `settings`, with the indent, line ends and BOM of `before`.

    Settings that are back to what the backup holds get the backup's very bytes.
    """
    with suppress(LoopError):
        original = files.read(backup(file))
        if original and _comparable(parse(file, original)) == _comparable(settings):
            return original
    indent = re.search(r"\n([ \t]+)\S", before)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    text = text.encode(errors="backslashreplace").decode()  # a lone surrogate stays an escape
    bom = files.BOM if before.startswith(files.BOM) else ""
    return bom + text.replace("\n", markdown.newline_of(before))


def _comparable(settings: Record) -> Record:
    """`settings` without the empty lists, which taking our entries out also removes."""
    sections = {
        name: {key: value for key, value in field(settings, name).items() if value != []}
        for name in _EDITED_SECTIONS
    }
    return {**settings, **sections}
