"""Keep this machine's paths out of a drafted skill, which other people will read and run."""

import os
import re
from pathlib import Path

from ..base import locations
from ..redaction import clean

_PATH_START = r"(?<![\w./\\~})])"
# The group is the path's first two names.
_ABSOLUTE = r"((?:[A-Za-z]:[/\\]|\\\\|/)[\w.-]+[/\\][\w.$-]+)(?:(?!:/)[^\s\"'`()<>,;])*"
_ANY_HOME = r"(?:(?:[A-Za-z]:)?[\w/\\]*[/\\](?i:home|users)[/\\]+\[REDACTED-USER\]|/root(?=/))"
_SYSTEM_FOLDER = r"/(?:bin|dev|etc|lib|lib64|opt|proc|run|sbin|sys|usr|var(?!/folders))/"
_WORK_FOLDER = (  # where people keep their own files, on whichever machine the text was written
    r"[A-Za-z]:[/\\](?!(?i:windows|program))|\\\\|/tmp/[^/]+/"
    r"|/(?:media|mnt|Volumes|private|var/folders|srv|workspaces?)/"
)
# `mine` ends a piece of evidence with the file that it came from, in brackets.
_CITATION = (
    r" \((?:(?:[/~]|[A-Za-z]:\\)(?:[^()]|\([^()]*\))*|[^()]*(?:\.md|\.jsonl|[^\s\d]:\d+))\)$"
)


def portable(text: str, root: Path) -> str:
    """`text` redacted, with its paths spelled so that they hold on another machine.

    A path in the project at `root` becomes relative, and one in a home folder starts with `~`.
    Any other local path keeps only its last name, unless every system has it.
    """
    home = locations.home()
    text = re.sub(r"file://(?:/(?=[A-Za-z]:)|(?=/))", "", text)
    if root not in (home, *home.parents):
        for spelled in (str(root), clean(str(root))):  # a ledger's text is redacted already
            text = re.sub(rf"{_PATH_START}{re.escape(spelled)}[/\\](?=[\w.])", "", text)
            text = _replace_folder(text, spelled, ".")
    text = clean(_replace_folder(text, str(home), "~"))
    text = re.sub(_PATH_START + _ANY_HOME, "~", text)
    return re.sub(_PATH_START + _ABSOLUTE, _last_name, text)


def without_citation(evidence: str) -> str:
    return re.sub(_CITATION, "", evidence)


def _replace_folder(text: str, folder: str, replacement: str) -> str:
    return re.sub(rf"{_PATH_START}{re.escape(folder)}(?![\w-]|\.\w)", replacement, text)


def _last_name(path: re.Match[str]) -> str:
    """A local path's last name. `/api/v1/users` is in no work folder and not here, so it stays."""
    is_here = os.path.exists(path[1]) and not re.match(_SYSTEM_FOLDER, path[0])
    if is_here or re.match(_WORK_FOLDER, path[0]):
        return re.split(r"[/\\]", path[0].rstrip("/\\"))[-1]
    return path[0]
