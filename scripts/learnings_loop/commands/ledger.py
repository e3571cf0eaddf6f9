"""Stage candidates for a skill in .ai/state/LEARNINGS.md, and record what became of them."""

from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import files
from ..base.errors import Finding, LoopError
from ..extraction import catalog, ledger
from ..redaction import clean
from ..skills import names
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    add = actions.add_parser("add", help="stage a candidate")
    add.add_argument("name", metavar="NAME", help="the job, such as header-check")
    for key in ("context", "outcome", "evidence", "lesson"):
        add.add_argument(f"--{key}", required=True, help=ledger.FIELDS[key].lower())
    add.add_argument("--confidence", type=str.upper, choices=ledger.CONFIDENCES, default="LOW")
    add.add_argument("--allow-overlap", action="store_true", help="even if a skill owns it")
    options.add_skills(add)
    listing = actions.add_parser("list", help="list the candidates")
    mark = actions.add_parser("mark", help="record a promotion, a destination or a result")
    mark.add_argument("name", metavar="NAME", help="an entry's name, or a unique part of it")
    mark.add_argument("--action", type=str.upper, choices=ledger.ACTIONS)
    mark.add_argument("--confidence", type=str.upper, choices=ledger.CONFIDENCES)
    for key in ("destination", "result", "evidence"):
        mark.add_argument(f"--{key}", help=ledger.FIELDS[key].lower())
    for action in (add, mark):
        action.add_argument("--seen", type=options.at_least(1), help="how often it occurred")
    for action, handler in ((add, _add), (listing, _list), (mark, _mark)):
        action.add_argument("--file", help=f"default: {ledger.PATH} in this project")
        options.add_json(action)
        action.set_defaults(handler=handler)


def run(args: Namespace) -> int:
    values = {key: str(value) for key in ledger.FIELDS if (value := getattr(args, key, None))}
    return int(args.handler(args, ledger.locate(args.file), values))


def _add(args: Namespace, path: Path, values: dict[str, str]) -> int:
    name = names.slug(clean(args.name))
    if not name or not args.lesson:
        raise LoopError("a candidate needs a NAME made of words, and a --lesson")
    problems: list[Finding] = []
    cards = [] if args.allow_overlap else catalog.load(args.skills, problems)
    output.warn_all(problems)
    if owner := catalog.owner(name, args.lesson, cards):
        words = ["append", owner.location, "--section", "patterns", "--text", clean(args.lesson)]
        command = " ".join([output.invocation(), *map(output.quoted, words)])
        advice = f"Edit {owner.path}." if owner.is_flat else f"Add it there instead:\n{command}"
        text = f"Not staged: {owner.name} owns this (--allow-overlap overrides). {advice}"
    else:
        ledger.add(path, name, values, date.today())
        text = f"staged {name} in {path}"
    report = {"name": name, "staged": not owner, "owner": owner.location if owner else None}
    output.report(args.json, report, text)
    return 0


def _list(args: Namespace, path: Path, _: dict[str, str]) -> int:
    ideas, problems = ledger.parse(path, files.read(path))
    output.warn_all(problems)
    rows = []
    for idea in ideas:
        values = {key: clean(idea.values.get(key, "")) for key in ledger.FIELDS}
        rows.append({"name": clean(idea.name), "date": idea.date, **values})
    lines = ["{date} {name}  {confidence}  {action}  {lesson}".format(**row) for row in rows]
    output.report(args.json, {"entries": rows}, "\n".join(lines) or "No candidates are staged.")
    return 0


def _mark(args: Namespace, path: Path, values: dict[str, str]) -> int:
    ledger.mark(path, args.name, values)
    output.report(args.json, {"marked": list(values)}, f"recorded {', '.join(values)} in {path}")
    return 0
