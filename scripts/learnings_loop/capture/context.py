"""Where the launcher hands over an event. Most have nothing to add, and end here.

Loading the toolkit costs twice as much as starting Python. So this rules events out with `os`
alone. It may pass one on in vain, and must never hold back one that `delivery` would answer.
"""

from __future__ import annotations

import os

from .moment import (
    BEFORE_TOOL,
    EXPANSION,
    INSTINCTS,
    PROMPT,
    SKILL,
    START,
    SUBAGENT_START,
    Moment,
    home,
    upwards,
)

_TITLE = b"Lessons that a person approved"
_HEAD_BYTES = 16 * 1024
_DEEPEST = 6
LONGEST_TRANSCRIPT = 32 * 1024 * 1024  # more cannot be parsed within the hook's timeout


def run(event: dict[str, object], copy: str = "hook") -> None:
    moment = Moment(event)
    if _may_add(moment):
        from . import delivery

        delivery.run(moment, copy)


def _may_add(moment: Moment) -> bool:
    if moment.is_compaction:
        return _may_have_instincts(moment) or bool(moment.claimed(SKILL)) or _was_served(moment)
    if moment.kind in (START, SUBAGENT_START):
        is_due = _may_have_instincts(moment) and not moment.has(INSTINCTS)
        return is_due or (moment.kind == SUBAGENT_START and _may_start_with_skill(moment))
    folders = _folders(moment)
    if folders is None:
        return True
    if moment.kind in (BEFORE_TOOL, EXPANSION):
        if any(b"fork" in _head(f"{f}/SKILL.md") and _may_have_lessons(f) for f in folders):
            return True
    return moment.kind != BEFORE_TOOL and any(
        _may_have_lessons(folder) and not moment.has(SKILL, os.path.realpath(folder))
        for folder in folders
    )


def _folders(moment: Moment) -> list[str] | None:
    """Every skill that the event could mean, or None if only a full lookup can tell."""
    if moment.kind == PROMPT:
        names = moment.mentions
        if names and ("](" in moment.text("prompt") or any(":" in name for name in names)):
            return None
        return _answering(names, moment) if names else []
    if moment.is_codex:
        script = moment.text("tool_input", "command")
        if "skill.md" not in script.lower():
            return []
        paths = [os.path.join(moment.cwd, word.strip("'\";")) for word in script.split()]
        found = [os.path.dirname(p) for p in paths if p.endswith("SKILL.md") and os.path.isfile(p)]
        return (
            found
            if len(found) == script.lower().count("skill.md") and "cd " not in script
            else None
        )
    if not (name := moment.called):
        return []
    direct = (os.path.join(library, name) for library in moment.libraries())
    return [folder for folder in direct if os.path.isfile(f"{folder}/SKILL.md")][:1] or None


def _answering(names: list[str], moment: Moment) -> list[str]:
    wanted, found = [name.encode() for name in names], []
    pending = [(library, 0) for library in moment.libraries()]
    while pending:
        folder, depth = pending.pop()
        if head := _head(f"{folder}/SKILL.md"):
            lines = [line for line in head.splitlines() if line.lower().startswith(b"name")]
            declared = b" ".join([*lines, os.fsencode(os.path.basename(folder))])
            found += [folder] if any(name in declared for name in wanted) else []
        if depth < _DEEPEST:
            inside = ["skills"] if head else _listing(folder)
            below = (os.path.join(folder, name) for name in inside)
            pending += [(path, depth + 1) for path in below if os.path.isdir(path)]
    return found


def _may_have_lessons(folder: str) -> bool:
    """They lie in the folder, in a store above it or in the home, or with the clone's notes."""
    if any(name.lower().startswith("learnings") for name in _listing(folder)):
        return True
    return any(
        os.path.exists(f"{base}/.agents/learnings")
        or os.path.exists(f"{base}/.git/learnings")
        or os.path.isfile(f"{base}/.git")
        for base in (home(), *upwards(os.path.realpath(folder)))
    )


def _may_have_instincts(moment: Moment) -> bool:
    return bool(_listing(home(".agents", "instincts"))) or (
        os.path.exists(home(".agents", "instincts.activated"))
        and any(_listing(f"{base}/.agents/instincts") for base in upwards(moment.project))
    )


def _may_start_with_skill(moment: Moment) -> bool:
    if moment.is_codex:
        return False
    name = moment.text("agent_type")
    heads = (
        _head(os.path.join(folder, file))
        for library in moment.libraries("agents")
        for folder, _, files in os.walk(library)
        for file in files
    )
    return (
        ":" in name
        or bool(moment.expected_forks())
        or any(b"skills" in head and name.encode(errors="replace") in head for head in heads)
    )


def _was_served(moment: Moment) -> bool:
    """A run that was forked has its parent's history, under an id with no record."""
    return _TITLE in _start(moment.text("transcript_path"), LONGEST_TRANSCRIPT)


def _head(path: str) -> bytes:
    """At least the frontmatter."""
    start = _start(path, _HEAD_BYTES)
    return start[: end + 1] if (end := start.find(b"\n---", 8)) > 0 else start


def _start(path: str, size: int) -> bytes:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb", buffering=0) as file:
        return file.read(size)


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
