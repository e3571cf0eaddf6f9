"""Rewrite off-form entries in the canonical form, and mask stored secrets.

Shows a diff unless given --apply. It never guesses a date or a section: it lists those
entries, and exits 1.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from datetime import date

from ..base import files
from ..base.errors import Finding, LoopError
from ..lessons import decisions, sections
from ..lessons.memory import Memory, exclusive
from ..lessons.tidy import masked, tidy
from ..skills import discovery
from ..skills.skill import ARCHIVE, LESSON_FILES, REVIEWS, Skill
from . import options, output


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--section", help="move entries that are under no known section here")
    options.add_apply(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    section = sections.choose(args.section) if args.section else None
    changed: list[str] = []
    left: list[Finding] = []
    for skill in discovery.find(args.paths):
        try:
            _tidy(skill, section, args, changed, left)
        except LoopError as error:
            left.append(Finding(skill.folder, 1, "refused", str(error)))
    if args.json:
        output.as_json(
            {
                "applied": args.apply,
                "changed": changed,
                "left": [output.finding_json(f) for f in left],
            }
        )
        return int(bool(left))
    for finding in left:
        output.say(finding.message if finding.code == "refused" else str(finding))
    done = output.count(len(changed), "file") + (" tidied" if args.apply else " to tidy")
    hint = " Nothing was written; add --apply." if changed and not args.apply else ""
    output.say(f"{done}, {len(left)} left for a person.{hint}")
    return int(bool(left))


def _tidy(
    skill: Skill, section: str | None, args: Namespace, changed: list[str], left: list[Finding]
) -> None:
    with exclusive(skill) if args.apply else nullcontext(Memory(skill)) as memory:
        left += [problem for problem in memory.problems if problem.code == "unreadable"]
        for name in LESSON_FILES:
            for file in memory.files[name]:
                if file.path.parent != skill.store:  # a plugin's own files are its author's
                    continue
                result = masked(file) if name == ARCHIVE else tidy(file, section)
                left += result.left
                if result.text == file.document.text:
                    continue
                changed.append(str(file.path))
                if not args.json:
                    output.diff(file.path, file.document.text, result.text)
                if args.apply:
                    files.write(file.path, result.text)
                    renames = [
                        decisions.Decision(decisions.RENAME, "entry", (old,), new)
                        for old, new in result.renamed
                    ]
                    decisions.record(skill.file(REVIEWS), renames, date.today())
