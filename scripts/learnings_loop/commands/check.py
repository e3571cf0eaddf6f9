"""Check a skill's form and triggers, or a library for copies, overlap, cycles and dead references.

Exit 1 if there are findings.
"""

from argparse import ArgumentParser, Namespace

from ..base.errors import Finding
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
    own, states = skill_check.check(cards, args.should, args.should_not)
    found = sorted([*found, *own, *library_check.findings(cards)])
    lines = [output.without_secrets(str(finding)) for finding in found]
    if len(states) == 1 and states[0].is_candidate:
        lines.append(_readiness(states[0]))
    lines.append(f"{count(len(cards), 'skill')} checked, {count(len(found), 'finding')}.")
    skills = [
        {"name": card.name, "path": card.location, "candidate": is_candidate, "blockers": blockers}
        for card, is_candidate, blockers in states
    ]
    report = {"skills": skills, "findings": [output.finding_json(finding) for finding in found]}
    output.report(args.json, report, "\n".join(lines))
    return 1 if found else 0


def _readiness(state: skill_check.Readiness) -> str:
    name = state.card.name
    if not state.blockers:
        return f"{name} is ready to be active: set its version to 1.0.0."
    return "\n  - ".join([f"{name} is a candidate. To make it active:", *state.blockers])
