"""Install the hook. It gives agents approved lessons, and collects the saves that a sandbox held.

It applies at once unless given --dry-run. An option that is not named stays as it was.
"""

from __future__ import annotations

import shutil
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from ..base import locations
from ..base.jsonl import Record
from ..clients import permissions, registration, settings
from ..clients.hook_event import CLIENTS, CODEX
from ..extraction import outcomes, recorder
from ..hook import activity, candidates, installer, model_call, own_files, status, switches
from ..loop import filing
from ..ui import options, output

_SWITCHES = {
    "recall": "deliver approved lessons (at first: on)",
    "reflect": "let a model draft (auto) lessons from each run (at first: off)",
    "codex": "register with Codex too (at first: if it is installed)",
    "allow": "let the hook file the saves that wait, and Claude Code run `learnings append`, "
    "`mark` and `recall` unasked (at first: off)",
}
_CONSENT = "The hook files the saves that a sandbox held, as unreviewed lessons. Its rules:"
_NOT_ON_PATH = "`learnings` is not on the PATH, so Claude Code asks before each save; install it"


def arguments(parser: ArgumentParser) -> None:
    for name, does in _SWITCHES.items():
        parser.add_argument(f"--{name}", action=BooleanOptionalAction, help=does)
    parser.add_argument("--dry-run", action="store_true", help="show a diff and write nothing")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--uninstall", action="store_true", help="remove it and its rules from both clients"
    )
    mode.add_argument(
        "--status", action="store_true", help="say whether each client has run it, and what to fix"
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.status:
        found = _status()
        output.report(args.json, found, _status_text(found))
        return 1 if found["problems"] else 0
    if args.uninstall:
        edits = installer.plan_uninstall()
    else:
        named = {name: value for name in _SWITCHES if (value := getattr(args, name)) is not None}
        edits = installer.plan_install(installer.choose(named), adds_rules=bool(args.allow))
    added = permissions.RULES if args.allow and not args.uninstall else []
    rules = [f"Claude Code, permissions.allow: {rule}" for rule in added]
    lines = [_CONSENT, *(f"  {rule}" for rule in rules)] if rules else []
    if args.dry_run:
        lines += [f"would {_describe(edit)}" for edit in edits]
        for edit in edits:
            if edit.after and edit.path.name != own_files.LAUNCHER and not args.json:
                output.diff(edit.path, edit.before, edit.after)
    else:
        backups = installer.apply(edits)
        lines += [*map(_describe, edits), *(f"backup: {output.path(copy)}" for copy in backups)]
        if args.uninstall:
            installer.forget_runs()
        else:
            model_call.resume()
            lines += _next_steps(edits)
    if not edits:
        lines.append("Nothing to change.")
    report = {"applied": not args.dry_run, "files": [edit.path for edit in edits], "rules": rules}
    output.report(args.json, report, "\n".join(lines))
    return 0


def _describe(edit: installer.Edit) -> str:
    return f"{'remove' if edit.after is None else 'write'}: {output.path(edit.path)}"


def _next_steps(edits: list[installer.Edit]) -> list[str]:
    chosen = switches.stored()
    lines = [f"Capture is on; {_on_or_off(chosen._asdict())}."]
    is_changed = any(edit.path == settings.path(CODEX) for edit in edits)
    if CODEX in installer.clients(chosen) and (is_changed or not own_files.last_seen(CODEX)):
        lines.append(f"Codex: {registration.LIKELY_FIXES[CODEX]}")
    if chosen.allow and not shutil.which("learnings"):
        lines.append(_NOT_ON_PATH)
    return lines


def _on_or_off(values: Record) -> str:
    names = ("reflect", "recall", "allow")
    return "; ".join(f"{name}: {'on' if values[name] else 'off'}" for name in names)


def _status() -> Record:
    events = {client: list(status.installed(client)) for client in CLIENTS}
    with_plugin = [client for client in CLIENTS if status.in_plugin(client)]
    is_present = any(events.values()) or bool(with_plugin)
    problems = status.unresolved()
    chosen = switches.stored()
    counters = activity.counters()
    recorded = recorder.read(recorder.recorder_files()[:1], [])
    return {
        "installed": events,
        "plugin": with_plugin,
        "resolves": is_present and not problems,
        "problems": problems,
        "checks": status.checks(),
        "last_seen": {client: own_files.last_seen(client) for client in CLIENTS},
        "command": shutil.which("learnings"),
        "reflect": chosen.reflect,
        "recall": chosen.recall and (is_present or own_files.path(own_files.SETTINGS).exists()),
        "allow": chosen.allow,
        "paused": model_call.is_paused(counters),
        "last_run": counters.get("last_run"),
        "last_success": counters.get("last_success"),
        "last_error": activity.last_error(),
        "candidates": len(candidates.unreviewed()),
        "waiting": len(filing.waiting(Path.cwd())),
        "skill_proposals": len(outcomes.propose(recorded, [])),
        "runs": {"toolkit": locations.package(), "python": sys.executable},
    }


def _status_text(found: Record) -> str:
    lines = []
    for client, events in found["installed"].items():
        sources = [*events, "the plugin"] if client in found["plugin"] else events
        lines.append(f"{client}: {', '.join(sources) or 'not installed'}")
    if found["problems"]:
        lines.append(f"resolves: no: {'; '.join(found['problems'])}. Run `learnings hook` again")
    elif found["resolves"]:
        lines.append("resolves: yes")
    for check in found["checks"]:
        client, question = check["client"], check["question"]
        yes, no = (found["last_seen"][client], "never") if question == "ran" else ("yes", "no")
        answer = yes if check["ok"] else f"{no}: {check['fix']}"
        lines.append(f"{client}: {question}: {answer}")
    lines += [f"command: {found['command'] or _NOT_ON_PATH}", _on_or_off(found)]
    if found["paused"]:
        lines.append("reflection is paused after failures")
    for key in ("last_run", "last_success", "last_error", "candidates", "waiting"):
        lines.append(f"{key.replace('_', ' ')}: {found[key] or 'none'}")
    if proposals := found["skill_proposals"]:
        waiting = output.count(proposals, "skill proposal")
        lines.append(f"{waiting} waiting; see `learnings mine outcomes`")
    return "\n".join(lines)
