"""Check a skill's form and triggers, or a library for copies, overlap, cycles and dead references.

Exit 1 if there are findings.
"""

from argparse import ArgumentParser, Namespace

from ..base.errors import Finding
from ..extraction import catalog, library_check, skill_check
from ..ui import options, output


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
    own, states = skill_check.check(cards, args.should, args.should_not)
    found += own + library_check.findings(cards)
    rows = [
        {
            "name": card.name,
            "path": card.location,
            "candidate": blockers is not None,
            "blockers": blockers or [],
        }
        for card, blockers in states
    ]
    lines = [output.without_secrets(str(finding)) for finding in sorted(found)]
    if len(states) == 1 and states[0].blockers is not None:
        lines.append(_readiness(states[0].card.name, states[0].blockers))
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
