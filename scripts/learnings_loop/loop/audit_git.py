"""The audit's questions to git: will teammates get the shared files, and nobody the local ones?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base import git, locations, paths
from ..base.errors import Finding
from ..base.text import count, quoted
from ..skills import clones, repository, stores
from ..skills.home import LOCAL, LOCAL_MARKS, MARKS, REVIEWS, SHARED_FILES, Home
from ..storage.lesson_file import parse
from ..storage.memory import Memory

GIT_SKIPPED, NO_DRIVER = "git-skipped", "no-driver"
UNCOMMITTED, STRANDED = "uncommitted", "stranded"
NOTES = (GIT_SKIPPED, NO_DRIVER, UNCOMMITTED, STRANDED)  # these fail nothing
_OUR_FILES = (":(glob,icase)**/learnings.*", f":(glob,icase)**/{MARKS}/*")
_EDITED = (" M", "M ", "MM", " D", "D ", "MD")  # in `git status`: neither new nor unmerged


def driver_advice(root: Path) -> str:
    return (
        f"the clone at {quoted(str(root))} has no merge driver, so git will stop on learnings "
        "files; run `learnings wire PATH --apply` in it once"
    )


def check(memories: Sequence[Memory]) -> dict[Home, list[Finding]]:
    """The findings and notes for each home. A whole library takes a few calls to git."""
    by_repository: dict[Path, list[Memory]] = {}
    for memory in memories:
        home = memory.home
        for root in filter(None, {paths.root_of(home.folder), paths.root_of(home.store)}):
            by_repository.setdefault(root, []).append(memory)
    found: dict[Home, list[Finding]] = {memory.home: [] for memory in memories}
    for root, members in by_repository.items():
        # What concerns the whole clone is said once.
        first = next((memory for memory in members if memory.paths), members[0])
        try:
            for home, finding in _in_repository(root, members):
                found[home].append(finding)
            if root in repository.lacks_driver([memory.home for memory in members]):
                found[first.home].append(Finding(root, 1, NO_DRIVER, driver_advice(root)))
        except git.GitError as error:
            message = f"skipped the checks for ignored and uncommitted files: {error}"
            found[first.home].append(Finding(root, 1, GIT_SKIPPED, message))
        found[first.home] += _stranded_notes(root)
    return found


def _in_repository(root: Path, members: list[Memory]) -> Iterator[tuple[Home, Finding]]:
    """What is ignored, uncommitted or has vanished in the homes of one work tree."""
    tracked = {root / name for name in git.fields(root, "ls-files", "-z", "--", *_OUR_FILES)}
    changed = git.status(root, *_OUR_FILES)
    watched = [(memory.home, *file) for memory in members for file in _watched(root, memory)]
    ignored = git.ignored(root, [name for *_, names in watched for name in names])
    personal = locations.home() / stores.FOLDER  # not for teammates, even if the home is in git
    for home, role, path, names in watched:
        if role == LOCAL:
            if tracked.intersection(names):
                message = "a local file is committed; run `git rm --cached` on it, and ignore it"
                yield home, Finding(path, 1, "not-ignored", message)
            elif ignored.isdisjoint(names):
                message = "a local file that git does not ignore; run `learnings wire --apply`"
                yield home, Finding(path, 1, "not-ignored", message)
        elif ignored.intersection(names):
            if not home.store.is_relative_to(personal):
                message = "ignored by git, so other machines never get it; remove the ignore rule"
                yield home, Finding(path, 1, "ignored", message)
        elif any(name in changed or name not in tracked for name in names):
            yield home, Finding(path, 1, UNCOMMITTED, f"{role} is not committed")
    by_folder = {paths.real(memory.home.folder): memory for memory in members}
    by_folder |= {paths.real(memory.home.store): memory for memory in members}
    for path, state in changed.items():
        memory = by_folder.get(str(path.parent))
        if memory and state in _EDITED and (lost := _vanished(root, path, memory)):
            message = (
                f"{lost} that git has committed vanished; run `git restore --source HEAD` on this "
                "file. If a generator replaces the folder, then run `learnings wire SKILL --store`"
                ". If you meant it, commit the deletion, with `--no-verify` where a hook audits"
            )
            yield memory.home, Finding(path, 1, "vanished", message)


def _watched(root: Path, memory: Memory) -> Iterator[tuple[str, Path, list[Path]]]:
    """Each file in the home's store: its role, its path, and the real paths that git knows."""
    store = memory.home.store
    if paths.root_of(store) != root:
        return
    real_store = Path(paths.real(store))
    for role, path in memory.paths:
        if role != LOCAL_MARKS and path.parent == store:
            real = real_store / path.name
            is_folder = role == MARKS and not real.is_symlink()
            yield role, path, list(real.glob("[0-9]*")) if is_folder else [real]


def _vanished(root: Path, path: Path, memory: Memory) -> str | None:
    """What a changed file has lost since the last commit, if it has lost everything.

    A file that keeps some of its lessons, or as many as it had, was edited and not replaced.
    """
    role = path.name.lower()
    if role not in SHARED_FILES:
        return None
    committed = git.output(root, "cat-file", "blob", f"HEAD:{path.relative_to(root).as_posix()}")
    if role == REVIEWS:
        is_lost = committed.strip() and not memory.decisions and not memory.problems
        return "decisions" if is_lost else None
    before = {entry.key for entry in parse(path, committed.decode(errors="replace"), role).entries}
    now = {key for entry in memory.entries(role) for key in entry.keys}
    if before & now or memory.count(role) >= len(before) or memory.unreadable:
        return None
    lost = before - {key for entry in memory.entries() for key in entry.keys}
    if path.exists():  # a review may have emptied it
        lost -= {key for entry in memory.kept for key in entry.keys}
        for decision in memory.decisions:
            lost -= {*decision.entries, decision.lesson}
    return count(len(lost), "lesson") if lost else None


def _stranded_notes(root: Path) -> Iterator[Finding]:
    """The local notes that the clone keeps for a folder which no longer holds a home."""
    place = clones.place_of(root)
    if not (place and place.private):
        return
    for path in sorted(place.private.rglob(LOCAL)):
        folder = root / path.parent.relative_to(place.private)
        if not (stores.is_store(folder) or Home(folder, folder).takes_lessons):
            message = f"{path} has notes for {folder}, which is no skill; move it after a rename"
            yield Finding(path, 1, STRANDED, message)
