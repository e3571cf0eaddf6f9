"""Wire, refresh or unwire the project, one skill, or every skill below a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base import files, git, locations, paths
from ..base.errors import LoopError, UnreadableFile
from ..base.records import NamedTuple
from ..base.text import visible
from . import addendum, clones, discovery, exclusions, instructions, invocation, repository, wiring
from .home import PERSONAL, PROJECT, Home
from .wiring import Change, Edit

WIRE, REFRESH, REMOVE, SKIP, FAILED = "wire", "refresh", "remove", "skip", "failed"
OLD_SCRIPT = "append_learning.py"


class Job(NamedTuple):
    root: Path
    mode: str  # WIRE, REFRESH or REMOVE
    apply: bool
    excludes: Sequence[str] = ()
    command: str | None = None
    store: bool = False  # keep lessons outside the skills' folders


class Outcome(NamedTuple):
    home: Home
    action: str
    reason: str = ""
    edits: Sequence[Edit] = ()  # of SKILL.md, or of the project's instructions
    seeded: Sequence[Path] = ()
    learns: bool = False  # git must know of its lessons


class Done(NamedTuple):
    outcomes: list[Outcome]
    steps: list[str]  # in the repository
    warnings: list[str]
    left: list[Path]  # what a removal keeps
    old_script: list[Path]  # what still names it after a refresh


def run(job: Job) -> Done:
    """One skill that cannot be read or written stops no other."""
    if job.command is not None:
        invocation.check(job.command)
    exclusions.check(job.excludes)
    homes = discovery.find([str(job.root)], copies=True)
    toolkits = [home.folder for home in homes if wiring.is_toolkit(home)]
    done = Done([], [], [], [], [])
    if job.mode == WIRE and job.excludes and not any(_is_named(job, home) for home in homes):
        _edit_rules(job, exclusions.remember(job.root, job.excludes), done)
    for home in homes:
        try:
            done.outcomes.append(_visit(job, home, toolkits, done.warnings))
        except LoopError as error:
            done.outcomes.append(Outcome(home, FAILED, str(error)))
    if job.mode == REMOVE:
        removed = [outcome.home for outcome in done.outcomes if outcome.action == REMOVE]
        left = [path for home in removed for _, path in home.stored()]
        done.left.extend(dict.fromkeys([*left, *repository.rule_files(job.root, removed)]))
    else:
        _set_up_git(job, [outcome.home for outcome in done.outcomes if outcome.learns], done)
    if job.mode == REFRESH and job.root.is_dir():
        try:
            done.old_script.extend(_naming_old_script(job, done.outcomes, toolkits))
        except git.GitError as error:
            done.warnings.append(f"did not look for files that name {OLD_SCRIPT}: {error}")
    return done


def _is_named(job: Job, home: Home) -> bool:
    return paths.real(home.folder) == paths.real(job.root)


def _visit(job: Job, home: Home, toolkits: list[Path], warnings: list[str]) -> Outcome:
    if home.kind == PERSONAL:
        return Outcome(home, SKIP, "the hook and the project's addendum deliver its lessons")
    if home.kind == PROJECT and not _is_named(job, home):
        return Outcome(home, SKIP, "only `wire project` edits AGENTS.md", learns=True)
    if home.kind == PROJECT:
        return _visit_project(job, home, warnings)
    return _visit_skill(job, home, toolkits, warnings)


def _visit_project(job: Job, project: Home, warnings: list[str]) -> Outcome:
    root = project.repository
    if job.mode == REMOVE:
        return _change(job, project, REMOVE, instructions.unwire(root))
    wired = instructions.wired_file(root)
    command = invocation.choose(project, wired, job.command, [])
    warnings += _if_unresolved(command, root)
    block = invocation.addendum_with(command, PROJECT)
    changes = instructions.wire(root, block, refresh=job.mode == REFRESH)
    outcome = _change(job, project, REFRESH if wired and job.mode == REFRESH else WIRE, changes)
    for path, _, after in outcome.edits:
        if (
            path.name.startswith("AGENTS")
            and len((after or "").encode()) > instructions.CODEX_BYTES
        ):
            warnings.append(
                f"Codex reads only the first 32 KiB of {path.name}, so the addendum stands at "
                "the top and the file's end is cut off; shorten it"
            )
    return outcome


def _visit_skill(job: Job, skill: Home, toolkits: list[Path], warnings: list[str]) -> Outcome:
    was_wired = wiring.is_wired(skill)
    if reason := _reason_to_skip(job, skill, was_wired=was_wired):
        return Outcome(skill, SKIP, reason, learns=skill.is_installed and not skill.is_plugin)
    if job.store:
        skill = Home.at(skill.folder, with_store=True)
    elif not (skill.is_installed or skill.store.is_dir() or clones.twin_of(skill.folder)):
        skill = Home(skill.folder, skill.folder)  # once wired, it is the user's own
    if job.mode == REMOVE:
        return _change(job, skill, REMOVE, [wiring.unwire(skill)])
    if was_wired and job.mode == WIRE:
        return _change(job, skill, WIRE, [])
    command = invocation.choose(skill, skill.manifest, job.command, toolkits)
    change = wiring.wire(skill, invocation.addendum_with(command))
    outcome = _change(job, skill, REFRESH if was_wired else WIRE, [change])
    warnings += _if_unresolved(command, skill.folder)
    if (job.store or skill.is_installed) and outcome.edits:
        warnings.append(
            f"an update of {skill.name} will erase its addendum, though not its lessons; "
            "`learnings hook` delivers them without one"
        )
    return outcome


def _if_unresolved(command: str, folder: Path) -> list[str]:
    if invocation.resolves(command, folder):
        return []
    return [
        f"agents are told to run `{command}`, which will not resolve here. Install the "
        "toolkit (`pipx install PATH`), put a clone of it in the library, or pass --command"
    ]


def _reason_to_skip(job: Job, skill: Home, *, was_wired: bool) -> str | None:
    """A skill that is named is wired in any case."""
    is_named = _is_named(job, skill)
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


def _change(job: Job, home: Home, action: str, changes: list[Change]) -> Outcome:
    """Make the changes, if the job says so, and seed whatever the home still lacks."""
    changes = [change for change in changes if change.is_needed()]
    edits = [change.preview() for change in changes]
    seeds = [] if action == REMOVE else wiring.seeds(home)
    if job.apply:
        for change in (*changes, *seeds):
            change.make()
        if seeds:
            home.claim_store()
    seeded = [seed.path for seed in seeds]
    if edits or (seeds and job.store):
        return Outcome(home, action, "", edits, seeded, learns=True)
    reasons = {WIRE: "already wired", REFRESH: "already wired, and up to date", REMOVE: "not wired"}
    return Outcome(home, SKIP, reasons[action], [], seeded, learns=True)


def _set_up_git(job: Job, homes: list[Home], done: Done) -> None:
    for change in repository.changes(job.root, homes):
        _edit_rules(job, change, done)
    for root in repository.without_driver(homes):
        if job.apply:
            repository.set_driver(root)
        done.steps.append(_line(f"set the merge driver in the git configuration of {root}"))
    for store in repository.ignored_stores(homes):
        done.warnings.append(_line(f"git ignores {store}, so teammates will not get its lessons"))


def _edit_rules(job: Job, change: Change, done: Done) -> None:
    if os.path.basename(os.path.realpath(change.path)) != change.path.name:
        raise UnreadableFile(change.path, 1, "links to a file of another name; remove the link")
    if change.is_needed():
        if job.apply:
            change.make()
        done.steps.append(_line(f"update {change.path}"))


def _line(text: str) -> str:
    return visible(text, mark="\ufffd")


def _naming_old_script(job: Job, outcomes: list[Outcome], toolkits: list[Path]) -> Iterator[Path]:
    """For a library, in its whole repository: a README or a workflow may call the script too."""
    is_named = any(_is_named(job, outcome.home) for outcome in outcomes)
    top = Path(os.path.realpath(job.root if is_named else paths.root_of(job.root) or job.root))
    search = ("grep", "--no-index", "--exclude-standard", "-lIzF", "-e", OLD_SCRIPT)
    ours = {Path(os.path.realpath(folder)) for folder in (*toolkits, locations.toolkit())}
    by_manifest = {Path(os.path.realpath(outcome.home.manifest)): outcome for outcome in outcomes}
    for name in filter(None, git.ask(top, *search, ok=(0, 1)).split("\0")):
        path = top / name
        if (outcome := by_manifest.get(path)) and outcome.action != FAILED:
            text = (outcome.edits[0].after or "") if outcome.edits else files.read(path)
            if OLD_SCRIPT not in text.replace(addendum.command_in(text), "", 1):
                continue
        if ours.isdisjoint(path.parents):
            yield path
