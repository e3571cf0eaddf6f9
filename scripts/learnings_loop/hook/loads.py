"""Which skills a client has just put into a model's context."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..base import locations
from ..base.errors import LoopError
from ..base.jsonl import field, string
from ..skills import frontmatter, plugins
from ..skills.home import Home
from .context import LONGEST_TRANSCRIPT
from .moment import AFTER_TOOL, BEFORE_TOOL, EXPANSION, FORK, PROMPT, SKILL, SUBAGENT_START, Moment

_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "type", "get-content")
_LINKED = r"\[\$([\w:-]+)\]\s*\((?:skill://)?([^)\n]{1,1024})\)"
_WORD = r"""'[^']*'|"[^"]*"|\S+"""
_LONGEST_SCRIPT = 100_000


def loaded(moment: Moment) -> list[Home]:
    if moment.is_compaction:
        return [Home.at(Path(f)) for f in moment.claimed(SKILL) or _in_transcript(moment)]
    if moment.is_codex:
        found = _mentioned(moment) if moment.kind == PROMPT else _read(moment)
        return [skill for skill in found if skill.manifest.is_file()]
    if moment.kind == SUBAGENT_START:
        return [*_forked(moment), *_preloaded(moment)]
    if (skill := _called(moment.called, moment)) is None:
        return []
    if moment.kind == AFTER_TOOL:
        return [] if moment.text("tool_response", "status") == "forked" else [skill]
    if moment.kind in (BEFORE_TOOL, EXPANSION):
        if plugins.head(skill.manifest).text("context") == FORK:
            moment.expect_fork(str(skill.folder))
            return []
    return [skill] if moment.kind == EXPANSION else []


def _called(name: str, moment: Moment) -> Home | None:
    """The skill that Claude Code takes `name` for. It may be `PLUGIN:NAME` or `FOLDER:NAME`."""
    prefix, _, bare = name.rpartition(":")
    if not bare or re.search(r"[/\\\0]|^\.", bare) or ".." in prefix or "\0" in prefix:
        return None

    def in_order() -> Iterator[Home]:
        project = Path(moment.project)
        libraries = [] if prefix else list(map(Path, moment.libraries()))
        yield from (Home.at(library / bare) for library in libraries)
        yield from _declaring(bare, libraries)
        if prefix:
            yield Home.at(project / prefix.lstrip("/") / ".claude/skills" / bare)
        else:
            yield from _nested(bare, moment)
        yield from plugins.skills(name, plugins.installed(locations.claude(), project))

    return next((skill for skill in in_order() if skill.manifest.is_file()), None)


def _declaring(name: str, libraries: list[Path]) -> Iterator[Home]:
    skills = (Home.at(folder) for library in libraries for folder in sorted(library.glob("*")))
    return (skill for skill in skills if plugins.declares(skill.manifest, name))


def _nested(name: str, moment: Moment) -> list[Home]:
    """Of namesakes below the project, the bare name goes to the one that the run met first."""
    libraries = list(map(Path, moment.nested_libraries()))
    found = [Home.at(library / name) for library in libraries if (library / name).is_dir()]
    found = found or list(_declaring(name, libraries))
    if len(found) < 2:
        return found
    from ..clients.transcripts.events import records

    with suppress(OSError):
        for record in records(Path(moment.text("transcript_path")), (b"dynamic_skill",)):
            met = Path(string(field(record, "attachment"), "skillDir"))
            if first := [skill for skill in found if skill.folder.parent == met]:
                return first
    return []


def _forked(moment: Moment) -> list[Home]:
    for note, folder in moment.expected_forks():
        skill = Home.at(Path(folder))
        agent = plugins.head(skill.manifest).text("agent") or "general-purpose"
        if agent in (given := moment.text("agent_type"), given.rpartition(":")[2]):
            if moment.claim(FORK):
                Path(note).unlink(missing_ok=True)
                return [skill]
    return []


def _preloaded(moment: Moment) -> list[Home]:
    """The skills that a sub-agent's definition lists. A plugin's agent means its own first."""
    prefix, _, name = moment.text("agent_type").rpartition(":")
    if owner := prefix.partition(":")[0]:
        known = plugins.installed(locations.claude(), Path(moment.project))
        libraries = [plugin.copies[0] / "agents" for plugin in known if plugin.name == owner]
    else:
        libraries = list(map(Path, moment.libraries("agents")))
    for file in (file for library in libraries for file in sorted(library.rglob("*.md"))):
        head = plugins.head(file)
        if (head.text("name") or file.stem) == name:
            skills = (
                (_called(f"{owner}:{one}", moment) if owner else None) or _called(one, moment)
                for one in frontmatter.strings(head.get("skills"))
            )
            return list(filter(None, skills))
    return []


def _mentioned(moment: Moment) -> list[Home]:
    """Codex knows a skill by its declared name, after its plugin's. It loads no namesakes."""
    links = dict(re.findall(_LINKED, moment.text("prompt")))
    paths = (Path(moment.cwd, path.strip()) for path in links.values())
    found = [Home.at(path.parent) for path in paths if path.name == "SKILL.md"]
    names = [name for name in moment.mentions if name not in links]
    roots = list(map(Path, moment.libraries())) if names else []
    if any(":" in name for name in names):
        roots += [plugin.copies[0] for plugin in plugins.installed(locations.codex())]
    known: dict[str, dict[str, Home]] = {}
    for root in roots:
        for skill in map(Home.at, plugins.below(root)):
            name = plugins.head(skill.manifest).text("name") or skill.name
            if any(one.rpartition(":")[2] == name for one in names):
                inside = (
                    f for f in (skill.folder, *skill.folder.parents) if f.is_relative_to(root)
                )
                plugin = next(filter(None, map(plugins.name_of, inside)), "")
                same = known.setdefault(f"{plugin}:{name}" if plugin else name, {})
                same.setdefault(os.path.realpath(skill.folder), skill)
    unique = (known[name] for name in names if len(known.get(name, ())) == 1)
    return found + [skill for same in unique for skill in same.values()]


def _read(moment: Moment) -> Iterator[Home]:
    """Codex has no skill tool: the model prints SKILL.md through the shell."""
    script = moment.text("tool_input", "command")[:_LONGEST_SCRIPT].replace(os.sep, "/")
    folder = moment.cwd
    for command in re.split(r"[;&|()\n]", script):
        program, *words = [word.strip("'\"") for word in re.findall(_WORD, command)] or [""]
        paths = [Path(os.path.normpath(os.path.join(folder, word))) for word in words]
        edits = any(word.startswith(("-i", "--in-place")) for word in words)
        if program == "cd" and paths:
            folder = str(paths[0])
        elif os.path.basename(program).lower() in _READERS and not edits:
            yield from (Home.at(path.parent) for path in paths if path.name.lower() == "skill.md")


def _in_transcript(moment: Moment) -> list[str]:
    from ..clients.transcripts import events, runs

    path = Path(moment.text("transcript_path"))
    with suppress(LoopError, OSError):
        if path.stat().st_size <= LONGEST_TRANSCRIPT:
            uses = (one for one in runs.open_run(path).events() if one.kind == events.SKILL)
            return list(dict.fromkeys(use.folder for use in uses if use.folder and not use.agent))
    return []


def inherits_context(moment: Moment) -> bool:
    """A sub-agent that Codex forks starts with all that its parent was given."""
    if moment.kind != SUBAGENT_START or not moment.is_codex:
        return False
    from ..clients.transcripts.events import records

    with suppress(OSError):
        first = next(records(Path(moment.text("transcript_path"))), {})
        return bool(string(field(first, "payload"), "forked_from_id"))
    return False
