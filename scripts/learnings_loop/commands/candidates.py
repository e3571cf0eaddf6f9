"""List the agent runs that may hold a lesson: unsaved ones first, then corrected ones."""

from argparse import ArgumentParser, Namespace

from ..base.errors import LoopError
from ..base.jsonl import Record
from ..hook import candidates
from ..ui import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "show", "dismiss"), default="list")
    parser.add_argument("id", metavar="ID", nargs="?", help="any unique part of a run's id")
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.action == "list":
        _list(args.json)
    elif args.id is None:
        raise LoopError(f"`candidates {args.action}` needs the ID of a run from the list")
    elif args.action == "show":
        _show(candidates.find(args.id), args.json)
    else:
        candidates.dismiss(record := candidates.find(args.id))
        session = record["session_id"]
        output.report(args.json, {"dismissed": session}, f"dismissed {session}")
    return 0


def _list(json: bool) -> None:
    found, skipped = candidates.listed()
    output.warn_all(skipped)
    lines = [_line(record, record["unsaved"]) for record in found]
    lines += [f"Skipped {output.count(len(skipped), 'compressed run')}."] if skipped else []
    lines.append("Read one with `candidates show ID`." if found else "No candidates.")
    report = {"candidates": found, "skipped": list(map(output.finding_json, skipped))}
    output.report(json, report, "\n".join(lines))


def _show(record: Record, json: bool) -> None:
    unsaved = [
        {
            "verb": attempt.verb,
            "skill": attempt.skill,
            "date": attempt.day,
            "text": attempt.text or None,
            "command": _command(attempt.verb, attempt.skill, *attempt.arguments()),
        }
        for attempt in candidates.unsaved(record)
    ]
    corrections = [
        {
            "text": text,
            "command": _command(
                "append", folder or "SKILL", "--section", "mistakes", "--text", draft
            ),
        }
        for text, draft, folder in candidates.corrections(record)
    ]
    lines = [_line(record, len(unsaved))]
    if unsaved:
        lines.append("\nThe agent was kept from saving these. Read each before you run it:")
        lines += [str(row["command"]) for row in unsaved]
    lines += [f"\n> {row['text']}\n{row['command']}" for row in corrections]
    advice = "\nReword each correction as a lesson before you run its command."
    lines.append(advice if corrections else "No corrections in this run.")
    report = {**record, "unsaved": unsaved, "corrections": corrections}
    output.report(json, report, "\n".join(lines))


def _line(record: Record, unsaved: int) -> str:
    skills = record.get("skills_used")
    used = ", ".join(map(str, skills)) if isinstance(skills, list) and skills else "no skill"
    counts = output.count(candidates.count(record, "corrections"), "correction")
    counts += f", {unsaved} unsaved" if unsaved else ""
    cells = (
        record.get("session_id"),
        str(record.get("ts"))[:10],
        record.get("runtime"),
        counts,
        used,
    )
    return "  ".join(" ".join(str(cell).split()) for cell in cells)


def _command(*words: str) -> str:
    return " ".join([output.invocation(), *map(output.quoted, words)])
