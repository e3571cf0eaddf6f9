"""Wire, refresh or unwire the project, one skill, or every skill below a folder."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base import git, locations, paths
from ..base.errors import LoopError
from ..base.records import NamedTuple
from . import clones, discovery, exclusions, instructions, invocation, repository, wiring
from .home import PERSONAL, PROJECT, RAW, Home
from .invocation import OLD_SCRIPT
from .wiring import Edit

WIRE, REFRESH, REMOVE, SKIP, FAILED = "wire", "refresh", "remove", "skip", "failed"
_UNCHANGED = {WIRE: "already wired", REFRESH: "already wired, and up to date", REMOVE: "not wired"}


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


class Run:
    """One job, and what it did or would do."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.homes = discovery.find([str(job.root)], copies=True)
        self.toolkits = [home.folder for home in self.homes if exclusions.is_toolkit(home)]
        self.outcomes: list[Outcome] = []
        self.steps: list[str] = []  # what it changes in git's rules and settings
        self.warnings: list[str] = []
        self.left: list[Path] = []  # what a removal keeps
        self.old_script: list[Path] = []  # files that still name it after a refresh

    def carry_out(self) -> None:
        """Visit each home, then set up git. A home that fails stops no other."""
        job = self.job
        is_library = not any(map(self._is_named, self.homes))
        if job.mode == WIRE and job.excludes and is_library:
            self._edit_rules(exclusions.remember(job.root, job.excludes))
        for home in self.homes:
            try:
                self.outcomes.append(self._visit(home))
            except LoopError as error:
                self.outcomes.append(Outcome(home, FAILED, str(error)))
        if job.mode == REMOVE:
            removed = [outcome.home for outcome in self.outcomes if outcome.action == REMOVE]
            self.left += dict.fromkeys(path for home in removed for _, path in home.stored())
            self.left += repository.rule_files(job.root, removed)
        else:
            self._set_up_git([outcome.home for outcome in self.outcomes if outcome.learns])
        if job.mode == REFRESH and job.root.is_dir():
            # A README or a workflow outside the library may call the script too.
            top = paths.root_of(job.root) if is_library else None
            self._find_old_script(top or job.root.resolve())

    def _is_named(self, home: Home) -> bool:
        return paths.real(home.folder) == paths.real(self.job.root)

    def _visit(self, home: Home) -> Outcome:
        if home.kind == PERSONAL:
            return Outcome(home, SKIP, "the hook and the project's addendum deliver its lessons")
        if home.kind == PROJECT and not self._is_named(home):
            return Outcome(home, SKIP, "only `wire project` edits AGENTS.md", learns=True)
        return self._visit_project(home) if home.kind == PROJECT else self._visit_skill(home)

    def _visit_project(self, project: Home) -> Outcome:
        """Change the addendum in the files that clients load when a run starts."""
        root, mode = project.repository, self.job.mode
        if mode == REMOVE:
            return self._change(project, REMOVE, instructions.unwire(root))
        wired = instructions.wired_file(root)
        block = self._addendum(project, root, wired)
        edits = instructions.wire(root, block, refresh=mode == REFRESH)
        for path, _, after in edits:
            if "AGENTS" in path.name and len((after or "").encode()) > instructions.CODEX_BYTES:
                self.warnings.append(
                    f"Codex reads only the first 32 KiB of {path.name}, so the addendum stands at "
                    "the top and the file's end is cut off; shorten it"
                )
        return self._change(project, mode if wired else WIRE, edits)

    def _visit_skill(self, skill: Home) -> Outcome:
        """Change the addendum in its SKILL.md, unless there is a reason to skip it."""
        job, was_wired = self.job, wiring.is_wired(skill)
        if reason := self._reason_to_skip(skill, was_wired=was_wired):
            return Outcome(skill, SKIP, reason, learns=skill.is_installed and not skill.is_plugin)
        if job.mode == REMOVE:
            unwired = wiring.without_addendum(skill.manifest)
            return self._change(skill, REMOVE, wiring.edits({skill.manifest: unwired}))
        if job.store:
            skill = Home.at(skill.folder, with_store=True)
        elif not (skill.is_installed or skill.store.is_dir() or clones.twin_of(skill.folder)):
            skill = Home(skill.folder, skill.folder)  # once wired, it is the user's own
        if was_wired and job.mode == WIRE:
            return self._change(skill, WIRE, [])
        edits = wiring.wire(skill, self._addendum(skill, skill.folder, skill.manifest))
        if edits and (job.store or skill.is_installed):
            self.warnings.append(
                f"an update of {skill.name} will erase its addendum, though not its lessons; "
                "`learnings hook` delivers them without one"
            )
        return self._change(skill, REFRESH if was_wired else WIRE, edits)

    def _reason_to_skip(self, skill: Home, *, was_wired: bool) -> str | None:
        if not skill.manifest.exists():
            return "no SKILL.md"
        if self._is_named(skill):
            return None
        if not was_wired and self.job.mode != WIRE:
            return "not wired"
        reason = exclusions.given(skill, self.job.root, self.job.excludes)
        return reason if reason or was_wired else exclusions.standing(skill, self.job.root)

    def _addendum(self, home: Home, folder: Path, wired: Path | None) -> str:
        """The text for a home whose command's relative paths start at `folder`."""
        command = invocation.choose(folder, home.kind, wired, self.job.command, self.toolkits)
        if not invocation.resolves(command, folder):
            self.warnings.append(
                f"agents are told to run `{command}`, which will not resolve here. Install the "
                "toolkit (`pipx install PATH`), put a clone of it in the library, or pass --command"
            )
        return invocation.addendum_with(command, home.kind)

    def _change(self, home: Home, action: str, edits: list[Edit]) -> Outcome:
        """Make the edits, if the job says so, and seed whatever the home still lacks."""
        seeds = [] if action == REMOVE else wiring.seeds(home)
        if self.job.apply:
            for edit in (*edits, *seeds):
                edit.make()
            if seeds:
                home.claim_store()
        seeded = [seed.path for seed in seeds]
        if edits or (seeds and self.job.store):
            return Outcome(home, action, "", edits, seeded, learns=True)
        return Outcome(home, SKIP, _UNCHANGED[action], [], seeded, learns=True)

    def _set_up_git(self, homes: list[Home]) -> None:
        self._edit_rules(repository.missing_rules(self.job.root, homes))
        for top, stores in repository.by_repository(homes).items():
            if repository.set_driver(top, apply=self.job.apply):
                self.steps.append(f"set the merge driver in the git configuration of {top}")
            for raw in sorted(git.ignored(top, [store / RAW for store in stores])):
                self.warnings.append(f"git ignores {raw}, so teammates will not get its lessons")

    def _edit_rules(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            if self.job.apply:
                edit.make()
            self.steps.append(f"update {edit.path}")

    def _find_old_script(self, top: Path) -> None:
        """List the files below `top` that name the old script, and that no edit mends."""
        search = ("grep", "--no-index", "--exclude-standard", "-lIzF", "-e", OLD_SCRIPT)
        try:
            found = [top / name for name in git.fields(top, *search, ok=(0, 1))]
        except git.GitError as error:
            self.warnings.append(f"did not look for files that name {OLD_SCRIPT}: {error}")
            return
        edits = [edit for outcome in self.outcomes for edit in outcome.edits]
        mended = [edit.path for edit in edits if OLD_SCRIPT not in (edit.after or "")]
        skipped = {path.resolve() for path in (*mended, *self.toolkits, locations.toolkit())}
        self.old_script += [path for path in found if skipped.isdisjoint((path, *path.parents))]
