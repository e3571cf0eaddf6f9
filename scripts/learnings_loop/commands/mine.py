"""Look for new or better skills in past work. It changes no skill, and cites its evidence.

Finding nothing is a success. references/extraction.md has the decision path.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date
from itertools import chain
from pathlib import Path

from ..base import files, git
from ..base.errors import Finding, Refusal
from ..extraction import artifacts, catalog, failures, gates, memories, outcomes, recorder, triggers
from ..redaction import clean
from ..transcripts import runs
from . import mine_text, options, output


def arguments(parser: ArgumentParser) -> None:
    sources = parser.add_subparsers(required=True, metavar="SOURCE")
    won = sources.add_parser("outcomes", help="agent types and skills that keep succeeding")
    won.add_argument(
        "files", metavar="FILE", nargs="*", type=Path, help="default: the newest recorder file"
    )
    won.add_argument("--all", action="store_true", help="every recorder file")
    won.add_argument(
        "--threshold",
        "-t",
        type=options.at_least(2),
        default=outcomes.THRESHOLD,
        help="successes needed (default: 3)",
    )
    lost = sources.add_parser("failures", help="feedback memories with one cause")
    lost.add_argument(
        "path", metavar="PATH", nargs="?", type=Path, help="a project or a folder of memories"
    )
    lost.add_argument(
        "--output", metavar="FILE", type=Path, help="also save the report, in a new file"
    )
    left = sources.add_parser("artifacts", help="a brief of one Oh-My-Link session")
    left.add_argument("slug", metavar="SLUG", nargs="?", help="default: the latest session")
    left.add_argument(
        "--budget", type=options.at_least(1000), default=artifacts.BUDGET, help="characters"
    )
    said = sources.add_parser("triggers", help="phrases that should have loaded a skill")
    for source in (won, said):
        source.add_argument(
            "--transcripts",
            metavar="DIR",
            nargs="*",
            type=Path,
            help="with no DIR, both clients' own",
        )
    for source in (won, lost, said):
        options.add_skills(source)
    for source, handler in (
        (won, _outcomes),
        (lost, _failures),
        (left, _artifacts),
        (said, _triggers),
    ):
        options.add_json(source)
        source.set_defaults(handler=handler)


def run(args: Namespace) -> int:
    problems: list[Finding] = []
    report, text = args.handler(args, problems)
    output.warn_all(problems[:20])
    if len(problems) > 20:
        output.warn(f"and {len(problems) - 20} more skipped")
    output.report(
        args.json, {**report, "skipped": [output.finding_json(p) for p in problems[:1000]]}, text
    )
    return 0


Result = tuple[dict[str, object], str]


def _outcomes(args: Namespace, problems: list[Finding]) -> Result:
    paths, from_runs = args.files, []
    if args.transcripts is not None:
        from_runs = runs.recent(args.transcripts, date.today(), days=36_500)
    if not paths and (args.all or args.transcripts is None):
        paths = recorder.recorder_files()[: None if args.all else 1]
    total = 0

    def counted() -> Iterator[recorder.Outcome]:
        nonlocal total
        for outcome in chain(recorder.read(paths, problems), recorder.from_runs(from_runs)):
            total += 1
            yield outcome

    found = outcomes.propose(counted(), catalog.load(args.skills, problems), args.threshold)
    report = {"outcomes": total, "proposals": [proposal._asdict() for proposal in found]}
    return report, mine_text.outcomes(found, total)


def _failures(args: Namespace, problems: list[Finding]) -> Result:
    known = memories.read(args.path or git.project_root(), problems)
    found = failures.propose(known, catalog.load(args.skills, problems))
    text = mine_text.failures(found, len(known))
    if args.output:
        is_ours = files.read(args.output).startswith(mine_text.FAILURES_TITLE)
        if args.output.exists() and not is_ours:
            raise Refusal(f"{args.output} exists and is no earlier report; name another file")
        files.write(args.output, clean(text) + "\n")
    return {"memories": len(known), "proposals": [candidate._asdict() for candidate in found]}, text


def _artifacts(args: Namespace, problems: list[Finding]) -> Result:
    brief = artifacts.gather(git.project_root(), args.slug, args.budget, problems)
    report = {
        "slug": brief.slug,
        "parts": [part._asdict() for part in brief.parts],
        "gates": gates.QUESTIONS,
    }
    return dict(report), mine_text.brief(brief)


def _triggers(args: Namespace, problems: list[Finding]) -> Result:
    every = catalog.require(catalog.load(args.skills, problems), args.skills)
    cards = list(catalog.by_name(every).values())[::-1]
    recent = runs.recent(args.transcripts or [], date.today(), triggers.DAYS, triggers.MOST_RUNS)
    said = triggers.prompts(recent)
    found = triggers.propose(cards, said)
    missed = sum(len(triggers.gaps(card, said)) for card in cards)
    report: dict[str, object] = {
        "skills": [
            {"name": card.name, "triggers": [clean(t) for t in card.triggers.every]}
            for card in cards
        ],
        "runs": len(recent),
        "gaps": missed,
        "proposals": [proposal._asdict() for proposal in found],
    }
    return report, mine_text.triggers(cards, found, len(recent), missed)
