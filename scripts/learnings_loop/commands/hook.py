"""Install the hook. It gives agents a skill's approved lessons, and notes each run as a candidate.

It applies at once unless given --dry-run. An option that is not named stays as it was.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from ..base import locations
from ..extraction import outcomes, recorder
from ..hook import allow, candidates, installer, model, state, status
from ..hook.registration import CODEX
from ..ui import options, output

_SWITCHES = {
    "recall": "deliver approved lessons and active instincts (at first: on)",
    "reflect": "let a model draft (auto) lessons from each run (at first: off)",
    "codex": "register with Codex too (at first: if it is installed)",
    "allow": "let agents run `learnings append` and `mark` unasked, outside the sandbox",
}


def arguments(parser: ArgumentParser) -> None:
    for name, does in _SWITCHES.items():
        parser.add_argument(f"--{name}", action=BooleanOptionalAction, help=does)
    parser.add_argument("--dry-run", action="store_true", help="show a diff and write nothing")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--uninstall", action="store_true", help="remove it and its rules from both clients"
    )
    mode.add_argument(
        "--status", action="store_true", help="say whether lessons will arrive, and what to fix"
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.status:
        return _status(args.json)
    rules: list[str] = []
    if args.uninstall:
        edits, closing = installer.plan_uninstall(), []
    else:
        chosen = installer.choose(
            installer.Request(args.reflect, args.recall, args.codex, args.allow)
        )
        edits = installer.plan_install(chosen, adds_rules=bool(args.allow))
        closing = [f"Capture is on; reflect: {_on(chosen.reflect)}; recall: {_on(chosen.recall)}."]
        rules = _rules(chosen) if args.allow else []
    if rules and not args.json:
        output.say("With these rules, agents run `append` and `mark` unasked, outside the sandbox:")
        output.say("\n".join(f"  {rule}" for rule in rules))
    lines = [line for edit in edits if (line := _carry_out(edit, args))]
    lines += [] if edits else ["Nothing to change."]
    if not args.dry_run:
        installer.finish(is_installed=not args.uninstall)
        unmet = [] if args.uninstall else [check for check in status.checks() if check.fix]
        lines += closing + [_answer(check) for check in unmet if check.question != "delivers"]
    report = {"applied": not args.dry_run, "files": [edit.path for edit in edits], "rules": rules}
    output.report(args.json, report, "\n".join(lines))
    return 0


def _rules(chosen: state.Options) -> list[str]:
    rules = [
        f"Claude Code, {'.'.join(place)}: {rule}"
        for place, some in allow.CLAUDE_RULES.items()
        for rule in some
    ]
    if CODEX in installer.clients(chosen):
        rules += [f"Codex: {rule}" for rule in allow.codex_rules(chosen.allowed).splitlines()[1:]]
    return rules


def _carry_out(edit: installer.Edit, args: Namespace) -> str:
    verb, path = "remove" if edit.after is None else "write", output.path(edit.path)
    if not args.dry_run:
        backup = installer.apply(edit)
        return f"{verb}: {path}" + (f" (backup: {backup.name})" if backup else "")
    if edit.after is None or edit.path.name == state.LAUNCHER or args.json:
        return f"would {verb} {path}"
    output.diff(edit.path, edit.before, edit.after)
    return ""


def _on(flag: object) -> str:
    return "on" if flag else "off"


def _answer(check: status.Check) -> str:
    return f"{check.client}: {check.question}: " + (f"no: {check.fix}" if check.fix else "yes")


def _status(as_json: bool) -> int:
    events = {name: [hook.event for hook in hooks] for name, hooks in status.installed().items()}
    plugged = [name for name in events if any(one.is_plugin for one in status.sources(name))]
    problems, checks = status.unresolved(), status.checks()
    is_present = any(events.values()) or bool(plugged)
    chosen, counters = state.options(), state.load(state.STATE)
    proposals = len(outcomes.propose(recorder.read(recorder.recorder_files()[:1], []), []))
    found = {
        "installed": events,
        "plugin": plugged,
        "resolves": is_present and not problems,
        "problems": problems,
        "checks": [{**check._asdict(), "ok": not check.fix} for check in checks],
        "reflect": chosen.reflect,
        "recall": chosen.recall and (is_present or state.path(state.SETTINGS).exists()),
        "paused": model.is_paused(counters),
        "last_run": counters.get("last_run"),
        "last_success": counters.get("last_success"),
        "last_error": state.last_error(),
        "candidates": len(candidates.unreviewed()),
        "skill_proposals": proposals,
        "runs": {"toolkit": locations.package(), "python": sys.executable},
    }
    lines = [
        f"{name}: {', '.join(some + ['the plugin'] * (name in plugged)) or 'not installed'}"
        for name, some in events.items()
    ]
    if is_present:
        fix = f"no: {'; '.join(problems)}. Run `learnings hook` again"
        lines.append(f"resolves: {fix if problems else 'yes'}")
    lines += map(_answer, checks)
    paused = " (paused after failures)" if found["paused"] else ""
    lines.append(f"reflect: {_on(chosen.reflect)}{paused}; recall: {_on(found['recall'])}")
    lines += [
        f"{key.replace('_', ' ')}: {found[key] or 'none'}"
        for key in ("last_run", "last_success", "last_error", "candidates")
    ]
    if proposals:
        waiting = output.count(proposals, "skill proposal")
        lines.append(f"{waiting} waiting; see `learnings mine outcomes`")
    output.report(as_json, found, "\n".join(lines))
    return int(bool(problems))
