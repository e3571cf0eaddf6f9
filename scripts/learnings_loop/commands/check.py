"""Check a skill's form and triggers, or a library for copies, overlap, cycles and dead references.

Exit 1 if there are findings.
"""

from argparse import ArgumentParser, Namespace

from ..base.errors import Finding, LoopError
from ..base.text import count
from ..extraction import catalog, library_check, skill_check
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    for flag, verb in (("--should", "must"), ("--should-not", "must not")):
        does = f"prompts that {verb} load the skill"
        parser.add_argument(flag, metavar="TEXT", action="extend", nargs="+", default=[], help=does)
    options.add_json(parser)


def run(args: Namespace) -> int:
    found: list[Finding] = []
    cards = catalog.load(args.paths, found)
    if not found:
        catalog.require(cards, args.paths)
    if (args.should or args.should_not) and len(cards) > 1:
        raise LoopError("--should and --should-not test one skill; name it")
    skills, advice = [], []
    for card in cards:
        own = list(skill_check.findings(card))
        own += skill_check.misfires(card, args.should, args.should_not)
        found += own
        is_candidate = skill_check.is_candidate(card)
        needs = []
        if is_candidate:
            needs = skill_check.blockers(card, own, len(args.should), len(args.should_not))
            if len(cards) == 1:
                advice.append(_readiness(card.name, needs))
        skills.append(
            {"name": card.name, "path": card.location, "candidate": is_candidate, "blockers": needs}
        )
    found = sorted([*found, *library_check.findings(cards)])
    lines = [output.without_secrets(str(finding)) for finding in found]
    lines += [*advice, f"{count(len(cards), 'skill')} checked, {count(len(found), 'finding')}."]
    report = {"skills": skills, "findings": [output.finding_json(finding) for finding in found]}
    output.report(args.json, report, "\n".join(lines))
    return 1 if found else 0


def _readiness(name: str, blockers: list[str]) -> str:
    if not blockers:
        return f"{name} is ready to be active: set its version to 1.0.0."
    return "\n  - ".join([f"{name} is a candidate. To make it active:", *blockers])
