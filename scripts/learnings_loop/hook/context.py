"""Where the launcher hands over an event. Most have nothing to add, and end here.

The toolkit takes twice as long to load as Python. So this rules events out with `os`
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
        if not (names := moment.mentions):
            return []
        return None if "](" in moment.text("prompt") else _answering(names, [], moment)
    if moment.is_codex:
        return _in_script(moment.text("tool_input", "command"), moment.cwd)
    prefix, _, bare = moment.called.rpartition(":")
    if not bare:
        return []
    direct = (os.path.join(library, bare) for library in ([] if prefix else moment.libraries()))
    if found := [folder for folder in direct if os.path.isfile(f"{folder}/SKILL.md")][:1]:
        return found
    markets = _start(f"{moment.client}/plugins/known_marketplaces.json", LONGEST_TRANSCRIPT)
    if b'"directory"' in markets or b'"file"' in markets:
        return None
    nested = [f"{moment.project}/{prefix}/.claude/skills"] if prefix else moment.nested_libraries()
    return _answering([f"{prefix}:{bare}"], nested, moment)


def _in_script(script: str, cwd: str) -> list[str] | None:
    if not (count := script.lower().count("skill.md")):
        return []
    words = [word.strip("'\";()") for word in script.split()]
    paths = (os.path.join(cwd, word) for word in words if word.endswith("SKILL.md"))
    found = [os.path.dirname(path) for path in paths if os.path.isfile(path)]
    return found if len(found) == count and not {"cd", "pushd"} & set(words) else None


def _answering(names: list[str], libraries: list[str], moment: Moment) -> list[str]:
    """The skills that go by one of the names, give or take what stands before a colon."""
    wanted, found = {name.rpartition(":")[2] for name in names}, []
    pending = [(library, _DEEPEST) for library in (*libraries, *moment.libraries())]
    if any(":" in name for name in names):
        pending.append((f"{moment.client}/plugins/cache", _DEEPEST + 3))
    while pending:
        folder, depth = pending.pop()
        inside = _listing(folder)
        if manifest := next((name for name in inside if name.lower() == "skill.md"), None):
            head = _head(f"{folder}/{manifest}").decode(errors="replace").splitlines()
            lines = (line for line in head if line.lower().lstrip(" '\"").startswith("name"))
            declared = " ".join([*lines, *_last_names(folder)])
            found += [folder] if any(name in declared for name in wanted) else []
            inside = [name for name in inside if name == "skills"]
        below = (f"{folder}/{name}" for name in inside if name not in ("node_modules", ".git"))
        pending += [(path, depth - 1) for path in below if depth and os.path.isdir(path)]
    return found


def _last_names(folder: str) -> list[str]:
    """A cached plugin's own folder is named after its version, and the one above after it."""
    return [os.path.basename(folder), os.path.basename(os.path.dirname(folder))]


def _may_have_lessons(folder: str) -> bool:
    """They lie in the folder, in its twin in the main work tree, or in a store under its name."""
    real = os.path.realpath(folder)
    places, stores = [real], [home(".agents", "learnings")]
    for base in upwards(real):
        stores += [f"{base}/.agents/learnings", f"{base}/.git/learnings"]
        if link := os.fsdecode(_start(f"{base}/.git", _HEAD_BYTES)).partition(":")[2].strip():
            own = os.path.join(base, link)
            stores += [f"{own}/learnings", f"{own}/../../learnings"]
            places.append(f"{own}/../../../{os.path.relpath(real, base)}")
    names = {*_last_names(real)[: 1 + ("cache" in real)]}
    is_top = os.path.exists(f"{real}/.git")  # its notes are at the top of the clone's store
    for store in filter(os.path.isdir, stores):
        below = (place for place, _, _ in os.walk(store))
        places += [place for place in below if is_top or os.path.basename(place) in names]
        places += [f"{store}/installed/{os.path.basename(real)}"]  # which may be a link
    return any(name.lower().startswith("learnings") for p in places for name in _listing(p))


def _may_have_instincts(moment: Moment) -> bool:
    """Most instincts are below the active level, and time only lowers them."""
    texts = (
        _start(os.path.join(folder, name), LONGEST_TRANSCRIPT).lower()
        for base in (home(), *upwards(moment.project))
        for folder, _, names in os.walk(f"{base}/.agents/instincts")
        for name in names
    )
    levels = (rest.lstrip(b": \t\"'") for text in texts for rest in text.split(b"confidence")[1:])
    return any(not b"0.0" <= level[:4] < b"0.69" for level in levels)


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
