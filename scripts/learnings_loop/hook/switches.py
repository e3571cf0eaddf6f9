"""What a person chose with `learnings hook`.

It is kept in a file of ours, since a changed command would cost Codex's trust in the hook.
"""

from __future__ import annotations

import json

from ..base import files, jsonl, locations
from ..base.jsonl import Record, field, string
from ..base.records import NamedTuple
from . import own_files


class Switches(NamedTuple):
    reflect: bool
    recall: bool
    codex: bool | None  # None until a person says: it is then registered if it is there
    allow: bool  # consent for the hook to file the saves that wait
    prior_rules: list[str]  # those that the user had before `--allow`: not ours to remove
    has_exclusions: bool  # 0.2.0's `--allow` took commands out of the sandbox, and they still are


def stored() -> Switches:
    saved = _saved()
    allow, codex = field(saved, "allow"), saved.get("codex")
    prior_rules = allow.get("prior_rules")
    return Switches(
        reflect=bool(saved.get("reflect")),
        # Version 1 stored `false` by default, so that was nobody's choice.
        recall=saved.get("recall") is not False or saved.get("schema_version", 1) == 1,
        codex=codex if isinstance(codex, bool) else None,
        # Version 2's consent let agents save unasked anywhere, which covers what the hook files.
        allow=bool(allow),
        prior_rules=prior_rules if isinstance(prior_rules, list) else [],
        has_exclusions="command" in allow,
    )


def toolkit() -> str:
    """The folder in which the launcher looks for the package, or "" if the file names none."""
    return string(_saved(), "toolkit")


def _saved() -> Record:
    text = files.read(own_files.path(own_files.SETTINGS))
    return jsonl.loads(text.removeprefix(files.BOM)) or {}


def render(chosen: Switches) -> str:
    """The text of the settings file."""
    saved = {
        "schema_version": 3,
        "toolkit": str(locations.package().parent),
        "reflect": chosen.reflect,
        "recall": chosen.recall,
        "codex": chosen.codex,
        "allow": {"prior_rules": chosen.prior_rules} if chosen.allow else None,
    }
    return json.dumps(saved, indent=2) + "\n"
