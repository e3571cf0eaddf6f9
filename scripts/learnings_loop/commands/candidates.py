"""List the agent runs that the hook noted and nobody has reviewed, corrections first."""

import textwrap
from argparse import ArgumentParser, Namespace

from ..base.errors import LoopError
from ..base.jsonl import Record
from ..capture import candidates
from ..lessons import wording
from ..lessons.entry import MAX_LENGTH
from ..redaction import clean
from . import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "show", "dismiss"), default="list")
    parser.add_argument("id", metavar="ID", nargs="?", help="any unique part of a run's id")
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.action == "list":
        found = candidates.unreviewed()
        lines = [_line(record) for record in found]
        lines.append("Read one with `candidates show ID`." if found else "No candidates.")
        output.report(args.json, {"candidates": found}, "\n".join(lines))
        return 0
    if args.id is None:
        raise LoopError(f"`candidates {args.action}` needs the ID of a run from the list")
    record = candidates.find(args.id)
    if args.action == "dismiss":
        candidates.dismiss(record)
        output.report(
            args.json, {"dismissed": record["session_id"]}, f"dismissed {record['session_id']}"
        )
        return 0
    rows = [_correction(text, folder) for text, folder in candidates.corrections(record)]
    lines = [f"\n> {row['text']}\n{row['command']}" for row in rows]
    lines.append(
        "\nReword each as a lesson before you run it." if rows else "No corrections in this run."
    )
    output.report(args.json, {**record, "corrections": rows}, "\n".join([_line(record), *lines]))
    return 0


def _line(record: Record) -> str:
    skills = record.get("skills_used")
    used = ", ".join(map(str, skills)) if isinstance(skills, list) and skills else "no skill"
    corrections = output.count(candidates.corrections_in(record), "correction")
    return (
        f"{record.get('session_id')}  {str(record.get('ts'))[:10]}  {record.get('runtime')} "
        f" {corrections}  {used}"
    )


def _correction(text: str, folder: str) -> dict[str, str]:
    # Hidden characters go before redaction, and the cut comes after it.
    shown = "".join(c if c.isprintable() else " " * c.isspace() for c in clean(text[:20_000]))
    shown = textwrap.shorten(clean(shown), 1000, placeholder=" …")
    draft = textwrap.shorten(shown, MAX_LENGTH, placeholder="") or shown[:MAX_LENGTH]
    while wording.count_sentences(draft) > wording.MAX_SENTENCES:
        draft = draft[:-1].rpartition(" ")[0] or draft[:-1]
    words = ["append", folder or "SKILL", "--section", "mistakes", "--text", draft]
    return {"text": shown, "command": " ".join([output.invocation(), *map(output.quoted, words)])}
