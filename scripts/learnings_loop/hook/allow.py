"""The rules that let an agent's `append` and `mark` run outside a client's sandbox."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..base import jsonl, locations
from ..base.errors import Refusal
from ..base.jsonl import Record, field, string
from ..base.paths import project_root
from .delivery import COMMAND, installed_command

WRITERS = ("append", "mark")
PERMITTED, UNSANDBOXED = ("permissions", "allow"), ("sandbox", "excludedCommands")
CLAUDE_RULES = {
    PERMITTED: [f"Bash({COMMAND} {verb} *)" for verb in (*WRITERS, "recall")],
    UNSANDBOXED: [f"{COMMAND} {verb} *" for verb in WRITERS],
}
_INSTALL = "install it with `pipx install` or `uv tool install`, and run this again"


def codex_file() -> Path:
    return locations.codex() / "rules/learnings-loop.rules"


def codex_rules(command: str) -> str:
    """Without the last line, Codex would also allow `./learnings`, which an agent can write."""
    return (
        "# Written by `learnings hook --allow`, and removed by `learnings hook --uninstall`.\n"
        + "".join(
            f'prefix_rule(pattern=["{COMMAND}", "{verb}"], decision="allow")\n' for verb in WRITERS
        )
        + f'host_executable(name="{COMMAND}", paths=[{json.dumps(command, ensure_ascii=False)}])\n'
    )


def listed(settings: Record, place: tuple[str, str]) -> list[object]:
    rules = field(settings, place[0]).get(place[1])
    return rules if isinstance(rules, list) else []


def present(settings: Record) -> list[str]:
    """Those of our rules that Claude Code's settings hold."""
    return [
        r for place, rules in CLAUDE_RULES.items() for r in rules if r in listed(settings, place)
    ]


def added(settings: Record) -> Record:
    for (section, key), rules in CLAUDE_RULES.items():
        old = listed(settings, (section, key))
        new = [*old, *(rule for rule in rules if rule not in old)]
        settings = {**settings, section: {**field(settings, section), key: new}}
    return settings


def removed(settings: Record, keep: Iterable[str]) -> Record:
    """A list or a section that held only our rules goes too."""
    for (section, key), rules in CLAUDE_RULES.items():
        old = listed(settings, (section, key))
        new = [rule for rule in old if rule not in rules or rule in keep]
        if new != old:
            inside = {k: v for k, v in {**settings[section], key: new}.items() if v or k != key}
            settings = {k: v for k, v in {**settings, section: inside}.items() if v or k != section}
    return settings


def safe_command() -> str:
    """The installed command, unless an agent could change what it runs."""
    command = installed_command()
    if command is None:
        raise Refusal(f"--allow needs `{COMMAND}` on the PATH; {_INSTALL}")
    _check(command, "the command")
    for folder in os.get_exec_path():
        if os.path.abspath(folder) == os.path.dirname(command):
            break
        if not os.path.isabs(folder) or is_editable(folder):
            raise Refusal(
                f"the PATH has '{folder}' before {command}, and an agent could put its own "
                f"`{COMMAND}` there; take it off the PATH, or move it later. Nothing was changed"
            )
    # A wrapper or an editable install runs code from elsewhere, and only it knows from where.
    try:
        answer = subprocess.run(
            [command, "hook", "--status", "--json"], input=b"", capture_output=True, timeout=30
        )
    except subprocess.TimeoutExpired as error:
        raise Refusal(f"{command} does not answer; {_INSTALL}") from error
    runs = field(jsonl.loads(answer.stdout) or {}, "runs")
    if not runs:
        raise Refusal(f"{command} is not this version of the toolkit; {_INSTALL}")
    _check(string(runs, "toolkit"), f"the code of {command}")
    _check(string(runs, "python"), f"the Python of {command}")
    return command


def _check(path: str, what: str) -> None:
    if is_editable(path):
        raise Refusal(
            f"{what} is at {path}, where an agent could edit it and so leave its sandbox; "
            f"{_INSTALL}. Nothing was changed"
        )


def is_editable(path: str) -> bool:
    """A sandbox leaves the workspace and the temporary folders open. A home is no workspace."""
    home, workspace = locations.home().resolve(), project_root().resolve()
    temporary = (Path(folder).resolve() for folder in (tempfile.gettempdir(), "/tmp"))
    roots = [folder for folder in temporary if not home.is_relative_to(folder)]
    roots += [workspace] if workspace not in (home, workspace.parent) else []
    given = Path(os.path.abspath(path))
    steps = [given.resolve(), *(one.parent.resolve() / one.name for one in (given, *given.parents))]
    return any(step.is_relative_to(root) for step in steps for root in roots)
