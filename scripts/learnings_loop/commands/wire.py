"""Add the Learnings Loop addendum to skills, seed their files, and set up git.

Previews unless given --apply. Exit 1 if some skill could not be read or written.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..base import files
from ..base.errors import LoopError
from ..skills import discovery, invocation, repository, wiring
from ..skills.skill import Skill
from ..skills.wiring import Change
from . import options, output

_DONE = {"wire": "wired", "refresh": "refreshed", "remove": "removed"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("root", metavar="ROOT", help="a library, or one skill to wire in any case")
    options.add_apply(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--refresh", action="store_true", help="replace older addenda instead")
    mode.add_argument("--remove", action="store_true", help="take the addendum out; lessons stay")
    parser.add_argument(
        "--exclude",
        metavar="GLOB",
        action="extend",
        nargs="+",
        default=[],
        help="skip these skills",
    )
    parser.add_argument("--command", help="how agents run the toolkit, in place of `learnings`")
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.command is not None:
        invocation.check(args.command)
    root = discovery.resolve(args.root)
    found = discovery.find([str(root)])
    job = _Job(args, root, [skill.folder for skill in found if wiring.is_toolkit(skill)])
    for skill in found:
        try:
            job.visit(skill)
        except LoopError as error:
            output.warn(f"error: {error}")
            job.report(skill, "failed", str(error))
    job.set_up_git()
    for command in job.unresolved:
        output.warn(
            f"warning: agents are told to run `{command}`, which will not resolve here. Install "
            "the toolkit (`pipx install PATH`), put a clone of it in the library, or pass --command"
        )
    actions = [row["action"] for row in job.rows]
    if args.json:
        output.as_json({"applied": args.apply, "skills": job.rows, "git": job.steps})
    else:
        changed = sum(action in _DONE for action in actions)
        state = "changed" if args.apply else "to change"
        pending = not args.apply and (changed or job.steps)
        output.say(
            f"{output.count(changed, 'skill')} {state}, {actions.count('skip')} skipped, "
            f"{actions.count('failed')} failed."
            + (" Nothing was written; add --apply." if pending else "")
        )
    return int("failed" in actions)


class _Job:
    def __init__(self, args: Namespace, root: Path, toolkits: list[Path]) -> None:
        self.args, self.root, self.toolkits = args, root, toolkits
        self.rows: list[dict[str, object]] = []
        self.wired: list[Skill] = []
        self.steps: list[str] = []
        self.unresolved: dict[str, None] = {}

    def visit(self, skill: Skill) -> None:
        args, named = self.args, skill.folder == self.root
        was_wired = wiring.is_wired(skill)
        skip = None if named else wiring.excluded(skill, self.root, args.exclude)
        if not skill.manifest.exists():
            skip = "no SKILL.md"
        elif not was_wired and (args.remove or (args.refresh and not named)):
            skip = "not wired"
        elif not named and not was_wired:
            skip = skip or wiring.reason_to_skip(skill)
        if skip:
            self.report(skill, "skip", skip)
        elif args.remove:
            self._change(skill, "remove", wiring.unwire(skill))
        elif was_wired and not args.refresh:
            self.report(skill, "skip", "already wired")
            self.wired.append(skill)
        else:
            command = invocation.choose(skill, args.command, self.toolkits)
            self._change(skill, "refresh" if was_wired else "wire", wiring.wire(skill, command))
            self.wired.append(skill)
            if not invocation.resolves(command, skill):
                self.unresolved[command] = None

    def _change(self, skill: Skill, action: str, changes: list[Change]) -> None:
        planned = [
            (change, before, change.apply(before))
            for change in changes
            for before in [files.read(change.path)]
        ]
        if all(before == after for _, before, after in planned):
            self.report(skill, "skip", "already wired, and up to date")
            return
        if self.args.apply:
            for change in changes:
                files.edit(change.path, change.apply)
        # Every new addendum reads the same, so one diff stands for all.
        first = not any(row["action"] == "wire" for row in self.rows)
        self.report(skill, action)
        if not self.args.json and (action != "wire" or (first and not self.args.apply)):
            output.diff(changes[0].path, *planned[0][1:])

    def set_up_git(self) -> None:
        for change in repository.changes(self.root, self.wired):
            before = files.read(change.path)
            if change.apply(before) != before:
                if self.args.apply:
                    files.edit(change.path, change.apply)
                self._tell(f"update {change.path}")
        for root in repository.without_driver(self.wired):
            if self.args.apply:
                repository.set_driver(root)
            self._tell(f"set the merge driver in the git configuration of {root}")

    def _tell(self, step: str) -> None:
        self.steps.append(step)
        if not self.args.json:
            output.say(f"{'git:' if self.args.apply else 'git: would'} {step}")

    def report(self, skill: Skill, action: str, reason: str = "") -> None:
        self.rows.append(
            {"name": skill.name, "path": skill.folder, "action": action, "reason": reason}
        )
        if action == "skip" and not self.args.json:
            output.say(f"skipped {skill.name}: {reason}")
        elif action in _DONE and not self.args.json:
            output.say(f"{_DONE[action] if self.args.apply else 'would ' + action} {skill.name}")
