"""Check a skill's form and triggers, or a library for overlap, cycles and dead references.

Exit 1 if there are findings.
"""

from argparse import ArgumentParser, Namespace

from ..base import markdown
from ..base.errors import Finding, LoopError
from ..extraction import catalog, library_check, skill_check
from . import options, output


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    for flag, does in (("--should", "must load"), ("--should-not", "must not load")):
        parser.add_argument(
            flag,
            metavar="PROMPT",
            action="extend",
            nargs="+",
            default=[],
            help=f"prompts that {does} the skill",
        )
    options.add_json(parser)


def run(args: Namespace) -> int:
    found: list[Finding] = []
    cards = catalog.load(args.paths, found)
    if not found:
        catalog.require(cards, args.paths)
    if (args.should or args.should_not) and len(cards) > 1:
        raise LoopError("--should and --should-not test one skill; name it")
    documents = [markdown.scan(card.head.body) for card in cards]
    rows, advice = [], []
    for card, document in zip(cards, documents):
        own = [
            *skill_check.findings(card, document),
            *skill_check.prompt_findings(card, args.should, args.should_not),
        ]
        found += own
        blockers = skill_check.blockers(card, document, own, len(args.should), len(args.should_not))
        advice += [] if blockers is None else [_readiness(card.name, blockers)]
        rows.append(
            {
                "name": card.name,
                "path": card.location,
                "candidate": blockers is not None,
                "blockers": blockers or [],
            }
        )
    found += library_check.findings(cards, documents)
    lines = [output.without_secrets(str(finding)) for finding in sorted(found)]
    lines += advice if len(cards) == 1 else []
    lines.append(
        f"{output.count(len(cards), 'skill')} checked, {output.count(len(found), 'finding')}."
    )
    report = {
        "skills": rows,
        "findings": [output.finding_json(finding) for finding in sorted(found)],
    }
    output.report(args.json, report, "\n".join(lines))
    return int(bool(found))


def _readiness(name: str, blockers: list[str]) -> str:
    if not blockers:
        return f"{name} is ready to be active: set its version to 1.0.0."
    return f"{name} is a candidate. To make it active:" + "".join(
        f"\n  - {need}" for need in blockers
    )
