"""Saves that wait because their home could not take them, each in one small JSON file.

A sandboxed run puts its record in an outbox, a folder in the workspace that git ignores. From
there it is swept into the queue under ~/.agents, where no removed worktree can take it.

Anyone who can write in a workspace can fill its outbox, and a repository can ship one. So a
record is read as a few typed fields, within limits, and no link is followed. It has `version`,
`home` and `date`, and either `marks` or `text`, `section`, `link` and `local`.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from datetime import date
from itertools import islice, takewhile
from pathlib import Path

from ..base import dates, files, git, paths
from ..base.errors import LoopError, Refusal
from ..base.locks import locked
from ..base.records import NamedTuple
from ..skills import clones
from . import marks, sections
from .entry import CONFIRMS, CONFLICTS, SUPERSEDES, Link, is_id
from .outbox_search import FOLDER, UNSEARCHED, queue

MOST_RECORDS = 200  # in one outbox, and from one workspace in the queue
MOST_BYTES = 16 * 1024  # of one record
_MOST_LISTED = 5 * MOST_RECORDS  # so that an outbox with a million files is not read through
_VERSION = 1
_PRIVATE = 0o600
_IDS_OF_MARK = {marks.HELPED: 1, marks.WRONG: 1, marks.SAME: 2, marks.CONFLICT: 2}
# The hook asks git outside the sandbox, about repositories that an agent may have made. Their
# settings could name a command to run: as a file monitor, or to fetch a missing object.
_RUN_NOTHING = [
    "core.fsmonitor=",
    "protocol.allow=never",
    *(f"protocol.{name}.allow=never" for name in ("ext", "file", "git", "http", "https", "ssh")),
]


class Save(NamedTuple):
    """What one call of `append` or `mark` asked for. It has marks, or else it is an entry."""

    home: Path
    date: date
    marks: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each kind, with its one or two ids
    text: str | None = None  # None for a bare confirmation
    section: str | None = None
    link: Link | None = None
    local: bool = False

    @property
    def id(self) -> str:
        """The same save has the same id wherever it waits, so asking twice holds it once."""
        return digest(json.dumps(_fields(self)))


class Queued(NamedTuple):
    """A save in the queue, with what the sweep saw of the place where it was held."""

    save: Save
    workspace: Path  # the top of the work tree, or the outbox's own folder outside a repository
    clone: Path | None  # the git folder that all that clone's work trees share
    reason: str = ""  # why the last try did not file it


def digest(text: str) -> str:
    from hashlib import sha256  # loads OpenSSL, which only a save that waits should pay for

    return sha256(text.encode(errors="replace")).hexdigest()[:12]


def hold(save: Save, start: Path) -> None:
    """Put a save in the outbox at the repository's root, or else in `start`."""
    if root := paths.root_of(start):
        with suppress(Refusal):
            _hold_in(root, save)
            return
    searched_part = takewhile(lambda name: name not in UNSEARCHED, start.parts)
    _hold_in(Path(*searched_part), save)


def _hold_in(folder: Path, save: Save) -> None:
    outbox, home = folder / FOLDER, Path(paths.real(save.home))
    file = outbox / f"{save._replace(home=home).id}.json"
    if home.is_relative_to(paths.root_of(folder) or folder):  # so that the workspace can move
        home = Path(os.path.relpath(home, folder))
    for path in (outbox, outbox / ".gitignore", file):
        if path.is_symlink():
            raise Refusal(f"{path} is a link; remove it")
    with locked(outbox):  # a sweep removes an outbox that it has emptied
        if len(records(outbox)) >= MOST_RECORDS and not file.exists():
            raise Refusal(f"{outbox} holds {MOST_RECORDS} saves already, which is its limit")
        _write(file, _fields(save._replace(home=home)), MOST_BYTES)


def enqueue(queued: Queued) -> None:
    clone = str(queued.clone) if queued.clone else None
    origin = {"workspace": str(queued.workspace), "clone": clone, "reason": queued.reason}
    _write(queue() / f"{queued.save.id}.json", {**_fields(queued.save), **origin}, 2 * MOST_BYTES)


def _write(file: Path, fields: dict[str, object], limit: int) -> None:
    text = json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
    data = text.encode(errors="backslashreplace")  # a path that is not UTF-8 becomes JSON escapes
    if len(data) > limit:
        raise Refusal(f"the save is over the limit of {limit // 1024} KB; make it in parts")
    for path, content in ((file.with_name(".gitignore"), b"*\n"), (file, data)):
        if files.read_bytes(path) != content:
            files.write_bytes(path, content, _PRIVATE)


def _fields(save: Save) -> dict[str, object]:
    common = {"version": _VERSION, "home": str(save.home), "date": str(save.date)}
    if save.marks:
        return {**common, "marks": [{"kind": kind, "ids": ids} for kind, ids in save.marks]}
    link = save.link._asdict() if save.link else None
    return {**common, "text": save.text, "section": save.section, "link": link, "local": save.local}


def records(folder: Path) -> list[Path]:
    """The files of an outbox, or of the queue, that are named like records."""
    named = islice(folder.glob("*.json"), None if folder == queue() else _MOST_LISTED)
    return sorted(file for file in named if not os.path.isdir(file))


def read_held(file: Path) -> Queued:
    """An outbox's record, with its text checked and redacted; or a refusal."""
    from .wording import as_lesson

    folder = file.parent.parent
    save = _save(_load(file, MOST_BYTES), folder)
    if save.text is not None:
        save = save._replace(text=as_lesson(save.text).text)
    place = clones.place_of(folder)
    return Queued(save, place.root, place.common) if place else Queued(save, folder, None)


def read_queued(file: Path) -> Queued:
    fields = _load(file, 2 * MOST_BYTES)
    workspace, clone, reason = (fields.get(name) for name in ("workspace", "clone", "reason"))
    if not isinstance(workspace, str) or not isinstance(reason, str):
        raise _malformed("workspace or reason")
    git_folder = Path(clone) if isinstance(clone, str) else None
    return Queued(_save(fields, file.parent), Path(workspace), git_folder, reason)


def _load(file: Path, limit: int) -> dict[str, object]:
    if file.is_symlink() or not file.is_file():
        raise Refusal("it is not a regular file")
    if file.stat().st_size > limit:
        raise Refusal(f"it is over the limit of {limit // 1024} KB")
    try:
        fields = json.loads(files.read_bytes(file, limit))
    except (ValueError, RecursionError) as error:
        raise Refusal("it is not valid JSON") from error
    if not isinstance(fields, dict) or fields.get("version") != _VERSION:
        raise Refusal(f"it is not a record of version {_VERSION}")
    return fields


def _save(fields: dict[str, object], base: Path) -> Save:
    """The save in a record's fields, or a refusal. A relative home starts at `base`."""
    home, spelled = fields.get("home"), fields.get("date")
    if not isinstance(home, str) or not home or "\0" in home:
        raise _malformed("home")
    if not isinstance(spelled, str) or not (day := dates.iso(spelled)):
        raise _malformed("date")
    save = Save(Path(os.path.normpath(base / home)), day)
    if "marks" in fields:
        listed = fields["marks"]
        if not isinstance(listed, list) or not listed:
            raise _malformed("marks")
        return save._replace(marks=tuple(map(_mark, listed)))
    text, section, local = fields.get("text"), fields.get("section"), fields.get("local", False)
    link = None if fields.get("link") is None else _link(fields["link"])
    if not isinstance(text, str) and not (text is None and link and link.kind == CONFIRMS):
        raise _malformed("text")
    if section not in sections.ALL and not (section is None and link):
        raise _malformed("section")
    if not isinstance(local, bool):
        raise _malformed("local")
    return save._replace(text=text, section=section, link=link, local=local)


def _mark(fields: object) -> tuple[str, tuple[str, ...]]:
    if isinstance(fields, dict):
        kind, ids = str(fields.get("kind")), fields.get("ids")
        if isinstance(ids, list) and len(ids) == _IDS_OF_MARK.get(kind) and all(map(_is_id, ids)):
            return kind, tuple(ids)
    raise _malformed("marks")


def _link(fields: object) -> Link:
    if isinstance(fields, dict):
        kind, target = fields.get("kind"), fields.get("target")
        if kind in (CONFIRMS, CONFLICTS, SUPERSEDES) and _is_id(target):
            return Link(str(kind), str(target))
    raise _malformed("link")


def _is_id(value: object) -> bool:
    return isinstance(value, str) and is_id(value)


def _malformed(field: str) -> Refusal:
    """The value is not quoted, since it could be anything."""
    return Refusal(f"it has no valid {field}")


def untracked(outbox: Path) -> set[Path]:
    """The files that were made here. One that git tracks came from someone else."""
    if not paths.root_of(outbox.parent):
        return set(records(outbox))
    settings = [word for setting in _RUN_NOTHING for word in ("-c", setting)]
    listed = git.fields(outbox.parent, *settings, "ls-files", "--others", "-z", "--", FOLDER)
    return {outbox.parent / name for name in listed}


def remove(file: Path) -> None:
    """Delete a record, and its outbox with it if that was the last."""
    outbox = file.parent
    file.unlink(missing_ok=True)
    if outbox.name == FOLDER:
        with suppress(OSError, LoopError), locked(outbox):
            if os.listdir(outbox) == [".gitignore"]:
                (outbox / ".gitignore").unlink()
                outbox.rmdir()
