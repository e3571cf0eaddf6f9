"""Look for lessons and skills in past work. It changes no skill, and cites its evidence.

Finding nothing is a success. references/extraction.md has the decision path.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from ..base import paths
from ..base.errors import Finding
from ..clients.transcripts import runs
from ..extraction import (
    artifacts,
    catalog,
    digest,
    failures,
    gates,
    memories,
    outcomes,
    recorder,
    shared_lessons,
    triggers,
)
from ..redaction import clean
from ..skills import discovery
from ..ui import digest_text, mine_text, options, output

HISTORY_DAYS = 30


def arguments(parser: ArgumentParser) -> None:
    sources = parser.add_subparsers(required=True, metavar="SOURCE")

    source = sources.add_parser("history", help="what people typed, and the errors that recur")
    source.set_defaults(handler=_history)
    source.add_argument("--days", metavar="N", type=options.at_least(1), help="default: 30")
    _add_transcripts(source)
    digest_text.add_options(source)

    source = sources.add_parser("outcomes", help="agent types and skills that keep succeeding")
    source.set_defaults(handler=_outcomes)
    source.add_argument(
        "files", metavar="FILE", nargs="*", type=Path, help="default: the newest recorder file"
    )
    source.add_argument("--all", action="store_true", help="every recorder file")
    source.add_argument(
        "--threshold",
        "-t",
        type=options.at_least(2),
        default=outcomes.THRESHOLD,
        help="successes needed (default: 3)",
    )
    _add_transcripts(source)
    options.add_skills(source)

    source = sources.add_parser("failures", help="feedback memories with one cause")
    source.set_defaults(handler=_failures)
    source.add_argument(
        "path", metavar="PATH", nargs="?", type=Path, help="a project or a folder of memories"
    )
    source.add_argument("--output", metavar="FILE", type=Path, help="also save it, in a new file")
    options.add_skills(source)

    source = sources.add_parser("lessons", help="lessons that several skills share")
    source.set_defaults(handler=_lessons)
    options.add_paths(source, "*")

    source = sources.add_parser("artifacts", help="a brief of one Oh-My-Link session")
    source.set_defaults(handler=_artifacts)
    source.add_argument("slug", metavar="SLUG", nargs="?", help="default: the latest session")
    source.add_argument(
        "--budget", type=options.at_least(1000), default=artifacts.BUDGET, help="characters"
    )

    source = sources.add_parser("triggers", help="phrases that should have loaded a skill")
    source.set_defaults(handler=_triggers)
    _add_transcripts(source)
    options.add_skills(source)

    for source in sources.choices.values():
        options.add_json(source)


def _add_transcripts(parser: ArgumentParser) -> None:
    does = "read every run in DIR; with no DIR, look in both clients' own folders"
    parser.add_argument("--transcripts", metavar="DIR", nargs="*", type=Path, help=does)


def run(args: Namespace) -> int:
    problems: list[Finding] = []
    report, text = args.handler(args, problems)
    output.warn_all(problems[:20])
    if len(problems) > 20:
        output.warn(f"and {len(problems) - 20} more skipped")
    skipped = list(map(output.finding_json, problems[:1000]))
    output.report(args.json, {**report, "skipped": skipped}, text)
    return 0


Result = tuple[dict[str, object], str]


def _history(args: Namespace, problems: list[Finding]) -> Result:
    """This project's last month, or every run in the folders that were named."""
    days = args.days or (None if args.transcripts else HISTORY_DAYS)
    since = date.fromordinal(max(1, date.today().toordinal() - days)) if days else date.min
    found = runs.recent(args.transcripts or [], since, problems)
    period = f", in the last {output.count(days, 'day')}" if days else ""
    if not args.transcripts:
        found = runs.in_project(found, paths.project_root())
        period += " of this project"
    return digest_text.page(digest.build(reversed(found), since), args, period)


def _outcomes(args: Namespace, problems: list[Finding]) -> Result:
    past = None if args.transcripts is None else runs.recent(args.transcripts, problems=problems)
    total = 0

    def counted() -> Iterator[recorder.Outcome]:
        nonlocal total
        for outcome in recorder.collect(args.files, past, problems, every=args.all):
            total += 1
            yield outcome

    found = outcomes.propose(counted(), catalog.load(args.skills, problems), args.threshold)
    report = {"outcomes": total, "proposals": [proposal._asdict() for proposal in found]}
    return report, mine_text.outcomes(found, total)


def _failures(args: Namespace, problems: list[Finding]) -> Result:
    known = memories.read(args.path or Path.cwd(), problems, is_named=bool(args.path))
    cards = catalog.load(
        args.skills, problems, args.path and (paths.root_of(args.path) or args.path)
    )
    found = failures.propose(known, cards)
    moves = shared_lessons.propose(shared_lessons.gather(catalog.skills(cards), problems))
    text = mine_text.failures(found, len(known), moves)
    if args.output:
        failures.save(args.output, text)
    report: dict[str, object] = {
        "memories": len(known),
        "proposals": [cause._asdict() for cause in found],
        "from_lessons": [move._asdict() for move in moves],
    }
    return report, text


def _lessons(args: Namespace, problems: list[Finding]) -> Result:
    skills = (
        discovery.find(args.paths) if args.paths else catalog.skills(catalog.load([], problems))
    )
    held = shared_lessons.gather(skills, problems)
    found = shared_lessons.propose(held)
    report = {"lessons": len(held), "proposals": [move._asdict() for move in found]}
    return report, mine_text.lessons(found, len(held))


def _artifacts(args: Namespace, problems: list[Finding]) -> Result:
    brief = artifacts.gather(paths.project_root(), args.slug, args.budget, problems)
    report = {
        "slug": brief.slug,
        "parts": [part._asdict() for part in brief.parts],
        "gates": gates.QUESTIONS,
    }
    return dict(report), mine_text.brief(brief)


def _triggers(args: Namespace, problems: list[Finding]) -> Result:
    every = catalog.require(catalog.load(args.skills, problems), args.skills)
    cards = list(catalog.by_name(every).values())[::-1]
    since = date.today() - timedelta(triggers.DAYS)
    recent = runs.recent(args.transcripts or [], since, problems)[: triggers.MOST_RUNS]
    said = triggers.prompts(recent)
    found = triggers.propose(cards, said)
    missed = sum(len(triggers.gaps(card, said)) for card in cards)
    report: dict[str, object] = {
        "skills": [
            {"name": card.name, "triggers": [clean(trigger) for trigger in card.triggers.every]}
            for card in cards
        ],
        "runs": len(recent),
        "gaps": missed,
        "proposals": [proposal._asdict() for proposal in found],
    }
    return report, mine_text.triggers(cards, found, len(recent), missed)
