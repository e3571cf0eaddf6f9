"""Wire, refresh or unwire every skill below a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base import files, git, locations, markdown, paths
from ..base.errors import LoopError, UnreadableFile
from ..base.records import NamedTuple
from ..base.text import visible
from . import addendum, discovery, exclusions, invocation, repository, wiring
from .home import Home
from .wiring import Change

WIRE, REFRESH, REMOVE, SKIP, FAILED = "wire", "refresh", "remove", "skip", "failed"
OLD_SCRIPT = "append_learning.py"


class Job(NamedTuple):
    root: Path
    mode: str  # WIRE, REFRESH or REMOVE
    apply: bool
    excludes: Sequence[str] = ()
    command: str | None = None


class Outcome(NamedTuple):
    skill: Home
    action: str
    reason: str = ""
    before: str = ""  # SKILL.md, if it changes
    after: str = ""


class Done(NamedTuple):
    outcomes: list[Outcome]
    steps: list[str]  # in the repository
    warnings: dict[str, None]
    left: list[Path]  # what a removal keeps
    old_script: list[Path]  # what still names it after a refresh


def run(job: Job) -> Done:
    """One skill that cannot be read or written stops no other."""
    if job.command is not None:
        invocation.check(job.command)
    exclusions.check(job.excludes)
    skills = discovery.find([str(job.root)], copies=True)
    toolkits = [skill.folder for skill in skills if wiring.is_toolkit(skill)]
    done, learning = Done([], [], {}, [], []), []
    if job.mode == WIRE and job.excludes and skills[0].folder != job.root:
        _edit_rules(job, exclusions.remember(job.root, job.excludes), done)
    for skill in skills:
        try:
            outcome, learns = _visit(job, skill, toolkits, done)
        except LoopError as error:
            outcome, learns = Outcome(skill, FAILED, str(error)), False
        done.outcomes.append(outcome)
        learning += [skill] * (learns and job.mode != REMOVE)
    _set_up_git(job, learning, done)
    if job.mode == REMOVE:
        removed = [outcome.skill for outcome in done.outcomes if outcome.action == REMOVE]
        left = [path for skill in removed for _, path in skill.stored()]
        done.left.extend(dict.fromkeys([*left, *repository.rule_files(job.root, removed)]))
    elif job.mode == REFRESH:
        try:
            done.old_script.extend(_naming_old_script(job, done.outcomes, toolkits))
        except git.GitError as error:
            done.warnings[f"did not look for files that name {OLD_SCRIPT}: {error}"] = None
    return done


def _visit(job: Job, skill: Home, toolkits: list[Path], done: Done) -> tuple[Outcome, bool]:
    """What becomes of a skill, and whether git must know of its lessons."""
    was_wired = wiring.is_wired(skill)
    if reason := _reason_to_skip(job, skill, was_wired=was_wired):
        return Outcome(skill, SKIP, reason), skill.store != skill.folder and not skill.is_plugin
    if job.mode == REMOVE:
        return _change(job, skill, REMOVE, wiring.unwire(skill)), False
    if was_wired and job.mode == WIRE:
        return Outcome(skill, SKIP, "already wired"), True
    command = invocation.choose(skill, job.command, toolkits)
    outcome = _change(job, skill, REFRESH if was_wired else WIRE, wiring.wire(skill, command))
    if not invocation.resolves(command, skill.folder):
        warning = (
            f"agents are told to run `{command}`, which will not resolve here. Install the "
            "toolkit (`pipx install PATH`), put a clone of it in the library, or pass --command"
        )
        done.warnings[warning] = None
    if skill.store != skill.folder and outcome.action != SKIP:
        warning = (
            f"an update of {skill.name} will erase its addendum, though not its lessons; "
            "`learnings hook` delivers them without one"
        )
        done.warnings[warning] = None
    return outcome, True


def _reason_to_skip(job: Job, skill: Home, *, was_wired: bool) -> str | None:
    """A skill that is named is wired in any case."""
    is_named = skill.folder == job.root
    if not skill.manifest.exists():
        return "no SKILL.md"
    if not was_wired and (job.mode == REMOVE or (job.mode == REFRESH and not is_named)):
        return "not wired"
    if is_named:
        return None
    reason = exclusions.given(skill, job.root, job.excludes)
    if reason or was_wired:
        return reason
    return exclusions.remembered(skill, job.root) or wiring.reason_to_skip(skill)


def _change(job: Job, skill: Home, action: str, changes: list[Change]) -> Outcome:
    """The first change is the one to SKILL.md."""
    before = [files.read(change.path) for change in changes]
    after = [change.apply(text) for change, text in zip(changes, before)]
    if before == after:
        return Outcome(skill, SKIP, "already wired, and up to date")
    for change in changes if job.apply else ():
        files.edit(change.path, change.apply)
    return Outcome(skill, action, "", before[0], after[0])


def _set_up_git(job: Job, skills: list[Home], done: Done) -> None:
    for change in repository.changes(job.root, skills):
        _edit_rules(job, change, done)
    for root in repository.without_driver(skills):
        if job.apply:
            repository.set_driver(root)
        done.steps.append(_line(f"set the merge driver in the git configuration of {root}"))


def _edit_rules(job: Job, change: Change, done: Done) -> None:
    if os.path.basename(os.path.realpath(change.path)) != change.path.name:
        raise UnreadableFile(change.path, 1, "links to a file of another name; remove the link")
    before = files.read(change.path)
    if change.apply(before) != before:
        if job.apply:
            files.edit(change.path, change.apply)
        done.steps.append(_line(f"update {change.path}"))


def _line(text: str) -> str:
    return visible(text, mark="\ufffd")


def _naming_old_script(job: Job, outcomes: list[Outcome], toolkits: list[Path]) -> Iterator[Path]:
    """For a library, in its whole repository: a README or a workflow may call the script too."""
    is_named = outcomes[0].skill.folder == job.root
    top = Path(os.path.realpath(job.root if is_named else paths.root_of(job.root) or job.root))
    search = ("grep", "--no-index", "--exclude-standard", "-lIzF", "-e", OLD_SCRIPT)
    ours = {Path(os.path.realpath(folder)) for folder in (*toolkits, locations.toolkit())}
    manifests = {Path(os.path.realpath(o.skill.manifest)): o for o in outcomes}
    for name in filter(None, git.ask(top, *search, ok=(0, 1)).split("\0")):
        path = top / name
        if (outcome := manifests.get(path)) and outcome.action != FAILED:
            text = outcome.after or files.read(path)
            section = addendum.find(markdown.scan(text))
            if OLD_SCRIPT not in text.replace(section.command or "" if section else "", "", 1):
                continue
        if ours.isdisjoint(path.parents):
            yield path
