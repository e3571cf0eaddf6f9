"""What a review asks of the repository: does a path exist, and does history hold some words?"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..base import git, paths
from ..base.errors import Refusal
from ..skills.home import Home

_PLACE_IN_FILE = r"[:#].*"  # :12, ::test_name, #L12
_FILE_NAME = r".*\.[A-Za-z][A-Za-z0-9]{0,5}"
# A lesson may have been imported from notes, or pasted into a SKILL.md.
_TEXT_FILES = [f":(top,glob,icase)**/{name}" for name in ("learnings*", "*.md", "*.txt")]
_MOST_SEARCHES, _MOST_COMMITS = 20, 10


def refuse_missing_path(home: Home, where: str) -> None:
    """Refuse to retire a lesson to a file that is not there. Other words are taken on trust."""
    root = paths.root_of(home.folder) or paths.root_of(Path.cwd())
    if root is None:
        return
    starts = (Path.cwd(), root, home.folder)

    def exists(name: str) -> bool:
        return any(os.path.exists(start / os.path.expanduser(name)) for start in starts)

    if exists(re.sub(_PLACE_IN_FILE, "", where)):
        return
    words = where.split()
    for word in words:
        if "://" in word:
            continue
        name = re.sub(_PLACE_IN_FILE, "", word).strip("`'\"(),;").rstrip(".")
        folder, slash, _ = name.partition("/")
        is_file = re.fullmatch(_FILE_NAME, name) and (slash or len(words) == 1)
        is_in_a_folder = slash and (name.endswith("/") or exists(folder))
        if (is_file or is_in_a_folder) and not exists(name) and not _is_tracked_below(root, name):
            raise Refusal(
                f"--to names {name}, which does not exist in {root}; write it first, or say in "
                "words where the lesson went"
            )


def _is_tracked_below(root: Path, name: str) -> bool:
    """Tell whether some tracked path ends with `name`, as a bare file name does."""
    return any(path.endswith(f"/{name}") for path in git.fields(root, "ls-files", "-z"))


def still_in_history(home: Home, texts: Sequence[str]) -> str:
    """A sentence on which commits hold those forgotten texts."""
    if paths.root_of(home.store) is None:
        return (
            "This home is in no git repository. One that the lesson came from may hold the words."
        )
    commits: dict[str, None] = {}
    try:
        for text in list(dict.fromkeys(texts))[:_MOST_SEARCHES]:
            search = ("log", "--all", "--format=%h", f"-S{text}", "--", *_TEXT_FILES)
            commits.update(dict.fromkeys(git.ask(home.store, *search).split()))
    except git.GitError:
        return "Git's history may still hold the words."
    if not commits:
        return "No commit in git's history holds the words as they were last written."
    named = " ".join(list(commits)[:_MOST_COMMITS])
    return (
        f"Git's history still holds the words, in {named}, and so does every clone. "
        "To remove them there, rewrite that history, as with `git filter-repo`."
    )
