"""Add the Learnings Loop addendum to skills or the project, seed their files, and set up git.

`wire project` puts it in AGENTS.md and CLAUDE.md.
Previews unless given --apply. Exit 1 if some skill could not be read or written.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..base.text import visible
from ..loop.relocation import relocate
from ..skills import discovery, invocation
from ..skills.home import PROJECT, SKILL
from ..skills.library import FAILED, REFRESH, REMOVE, SKIP, WIRE, Job, Outcome, Run
from ..ui import options, output

_DONE = {WIRE: "wired", REFRESH: "refreshed", REMOVE: "removed"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "root", metavar="ROOT", help="`project`, a library, or one skill to wire in any case"
    )
    options.add_apply(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--refresh", action="store_true", help="replace older addenda instead")
    mode.add_argument("--remove", action="store_true", help="take the addendum out; lessons stay")
    mode.add_argument(
        "--store", action="store_true", help="keep lessons outside a folder that is regenerated"
    )
    parser.add_argument(
        "--exclude",
        metavar="GLOB",
        action="extend",
        nargs="+",
        default=[],
        help="skip these skills; wiring remembers them",
    )
    parser.add_argument("--command", help="how agents run the toolkit, in place of `learnings`")
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.command is not None:
        invocation.check(args.command)
    mode = REFRESH if args.refresh else WIRE
    if args.remove:
        mode = REMOVE
    root = discovery.resolve(args.root)
    done = Run(Job(root, mode, args.apply, args.exclude, args.command, args.store))
    done.carry_out()
    moved = []
    for outcome in done.outcomes:
        if outcome.action == FAILED:
            output.error(outcome.reason)
        elif args.store and outcome.learns and not outcome.home.is_installed:
            moved += relocate(outcome.home, apply=args.apply)  # a publisher's files stay
    for warning in dict.fromkeys(done.warnings):
        output.warn(f"warning: {visible(warning)}")
    if args.json:
        rows = [_row(outcome) for outcome in done.outcomes]
        files = {"left": done.left, "old_script": done.old_script, "moved": moved}
        output.as_json({"applied": args.apply, "skills": rows, "git": done.steps, **files})
    else:
        _print(done, moved, applied=args.apply)
    return int(any(outcome.action == FAILED for outcome in done.outcomes))


def _row(outcome: Outcome) -> dict[str, object]:
    return {
        "name": outcome.home.name,
        "path": outcome.home.folder,
        "action": outcome.action,
        "reason": outcome.reason,
        "seeded": outcome.seeded,
    }


def _print(done: Run, moved: list[Path], *, applied: bool) -> None:
    """A line for each home and for each other file, and then the totals."""
    actions: list[str] = []
    for home, action, reason, edits, seeded, _ in done.outcomes:
        if action == SKIP:
            output.say(f"skipped {home.name}: {reason}")
            for path in seeded:
                output.say(f"{'seeded' if applied else 'would seed'} {output.path(path)}")
        elif action != FAILED:
            names = ", ".join(output.path(edit.path) for edit in edits)
            where = f": {names}" if home.kind == PROJECT else ""
            output.say(f"{_DONE[action] if applied else 'would ' + action} {home.name}{where}")
            # Every new addendum reads the same, so one diff stands for all.
            if action != WIRE or not (applied or WIRE in actions):
                for path, before, after in edits:
                    output.diff(path, before or "", after or "")
        if seeded and home.store != home.folder:
            output.say(f"  its lessons go to {output.path(home.store)}")
        actions.append(action)
    for path in moved:
        output.say(f"{'moved' if applied else 'would move'} {output.path(path)} to the store")
    for step in done.steps:
        output.say(f"{'git:' if applied else 'git: would'} {visible(step)}")
    for path in done.left:
        output.say(f"{'left' if applied else 'would leave'} {output.path(path)}")
    for path in done.old_script:
        output.say(f"still names {invocation.OLD_SCRIPT}: {output.path(path)}")
    changed = sum(action in _DONE for action in actions)
    noun = "skill" if all(outcome.home.kind == SKILL for outcome in done.outcomes) else "home"
    has_work = changed or moved or done.steps or any(outcome.seeded for outcome in done.outcomes)
    hint = " Nothing was written; add --apply." if has_work and not applied else ""
    output.say(
        f"{output.count(changed, noun)} {'changed' if applied else 'to change'}, "
        f"{actions.count(SKIP)} skipped, {actions.count(FAILED)} failed.{hint}"
    )
