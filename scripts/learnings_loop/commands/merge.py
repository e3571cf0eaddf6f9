"""Merge learnings files lesson by lesson.

Git runs `merge BASE OURS THEIRS [NAME]` as the driver that `wire` sets up. In a clone
without the driver, run `merge --resolve` after git stops on a conflict.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..base import files, git, paths
from ..base.errors import LoopError
from ..base.locks import locked
from ..skills.home import LESSON_FILES, MARKS, RAW, REVIEWS
from ..storage.merge import merge, resolve
from ..ui import output

_BASE, _OURS, _THEIRS = "123"  # the stages of an unmerged file


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        help="BASE OURS THEIRS [NAME]; with --resolve, where to look",
    )
    parser.add_argument(
        "--resolve", action="store_true", help="settle and stage conflicted learnings files"
    )


def run(args: Namespace) -> int:
    if args.resolve:
        return _resolve([Path(name).resolve() for name in args.files])
    if len(args.files) not in (3, 4):
        raise LoopError("give BASE OURS THEIRS [NAME], or --resolve after a conflict")
    base, ours, theirs, name, *_ = map(Path, [*args.files, RAW])
    files.write(ours, merge(name, files.read(base), files.read(ours), files.read(theirs)))
    return 0


def _resolve(places: list[Path]) -> int:
    root = paths.root_of(places[0] if places else Path.cwd())
    if root is None:
        raise LoopError("this is not a git repository; run it where git stopped")
    stages: dict[str, set[str]] = {}
    for row in git.fields(root, "ls-files", "--unmerged", "-z", "--", *map(str, places)):
        details, _, name = row.partition("\t")
        if Path(name).name.lower() in (*LESSON_FILES, REVIEWS) or Path(name).parent.name == MARKS:
            stages.setdefault(name, set()).add(details.split()[2])
    failed = False
    for name, present in stages.items():
        try:
            _resolve_file(root, name, present)
            output.say(f"resolved and staged {output.path(Path(name))}")
        except LoopError as error:
            output.error(error)
            failed = True
    if not failed:
        output.say(
            "Go on with the merge or rebase." if stages else "No learnings file is in conflict."
        )
    return int(failed)


def _resolve_file(root: Path, name: str, present: set[str]) -> None:
    """A side that deleted the file counts as empty, so what the other side added stays."""
    path = root / name
    # Marks are never edited. They conflict only over a renamed folder, and git has placed them.
    if path.parent.name != MARKS and present & {_OURS, _THEIRS}:
        base, ours, theirs = (
            files.decode(path, git.output(root, "cat-file", "--filters", f":{stage}:{name}"))
            if stage in present
            else ""
            for stage in (_BASE, _OURS, _THEIRS)
        )
        with locked(path):
            files.write(path, resolve(path, files.read(path), base, ours, theirs))
    git.ask(root, "update-index", "--add", "--remove", "--", name)
