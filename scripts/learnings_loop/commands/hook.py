"""Install the capture hook. By default it only notes each run as a candidate.

It applies at once unless given --dry-run. Each install sets --reflect and --recall anew.
"""

from argparse import ArgumentParser, Namespace

from ..capture import candidates, installer, model, state
from ..extraction import outcomes, recorder
from . import options, output

_TRUST = (
    "Codex runs a hook only once you trust it: start `codex` and accept when it asks. "
    "Until then `codex exec` skips it without a word."
)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--codex", action="store_true", help="register with Codex too")
    parser.add_argument(
        "--reflect", action="store_true", help="let a model draft (auto) lessons from each run"
    )
    parser.add_argument(
        "--recall", action="store_true", help="give Claude Code a skill's approved lessons"
    )
    parser.add_argument("--dry-run", action="store_true", help="show a diff and write nothing")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--uninstall", action="store_true", help="remove it from both clients")
    mode.add_argument(
        "--status", action="store_true", help="say what is installed and how it fares"
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.status:
        return _status(args.json)
    if args.uninstall:
        edits = installer.plan_uninstall()
    else:
        edits = installer.plan_install(codex=args.codex, reflect=args.reflect, recall=args.recall)
    lines = []
    for edit in edits:
        verb = "remove" if edit.after is None else "write"
        if not args.dry_run:
            backup = installer.apply(edit)
            lines.append(f"{verb}: {edit.path}" + (f" (backup: {backup.name})" if backup else ""))
        elif edit.after is None or edit.path.name == state.LAUNCHER or args.json:
            lines.append(f"would {verb} {edit.path}")
        else:
            output.diff(edit.path, edit.before, edit.after)
    if not edits:
        lines.append("Nothing to change.")
    if not args.uninstall and not args.dry_run:
        if state.load(state.STATE).get("failures"):
            with state.updating() as counters:
                counters.update(failures=0, paused_until=0)
        lines.append(f"Capture is on; reflect: {_on(args.reflect)}; recall: {_on(args.recall)}.")
    if args.codex and not args.uninstall:
        lines.append(_TRUST)
    output.report(
        args.json, {"applied": not args.dry_run, "files": [e.path for e in edits]}, "\n".join(lines)
    )
    return 0


def _on(flag: object) -> str:
    return "on" if flag else "off"


def _status(as_json: bool) -> int:
    clients = {name: installer.registered(path) for name, path in installer.client_files().items()}
    commands = [command for events in clients.values() for command in events.values()]
    problems = installer.broken(commands)
    settings, counters = state.load(state.SETTINGS), state.load(state.STATE)
    waiting = len(outcomes.propose(recorder.read(recorder.recorder_files()[:1], []), []))
    status = {
        "installed": {name: list(events) for name, events in clients.items()},
        "resolves": bool(commands) and not problems,
        "problems": problems,
        "reflect": bool(settings.get("reflect")),
        "recall": bool(settings.get("recall")),
        "paused": model.is_paused(counters),
        "last_run": counters.get("last_run"),
        "last_success": counters.get("last_success"),
        "last_error": state.last_error(),
        "candidates": len(candidates.unreviewed()),
        "skill_proposals": waiting,
    }
    lines = [f"{name}: {', '.join(events) or 'not installed'}" for name, events in clients.items()]
    if commands:
        lines.append(
            f"resolves: no: {'; '.join(problems)}. Run `learnings hook` again"
            if problems
            else "resolves: yes"
        )
    paused = " (paused after failures)" if status["paused"] else ""
    lines.append(f"reflect: {_on(status['reflect'])}{paused}; recall: {_on(status['recall'])}")
    lines += [
        f"{key.replace('_', ' ')}: {status[key] or 'none'}"
        for key in ("last_run", "last_success", "last_error", "candidates")
    ]
    if waiting:
        lines.append(
            f"{output.count(waiting, 'skill proposal')} waiting; see `learnings mine outcomes`"
        )
    output.report(as_json, status, "\n".join(lines))
    return int(bool(problems))
