"""List the saves that wait to be filed, and the agent runs that may hold a lesson."""

from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from ..base import lookup, paths
from ..base.errors import LoopError
from ..base.jsonl import Record, string
from ..clients.transcripts import runs
from ..extraction import digest
from ..hook import candidates
from ..ui import digest_text, options, output

_HINT = "`learnings candidates` lists their ids"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "show", "dismiss"), default="list")
    parser.add_argument("id", metavar="ID", nargs="?", help="any unique part of a listed id")
    digest_text.add_options(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    if args.action == "list":
        _list(args)
    elif args.id is None:
        raise LoopError(f"`candidates {args.action}` needs an ID from the list")
    elif args.action == "show":
        _show(args)
    else:
        _dismiss(args)
    return 0


def _list(args: Namespace) -> None:
    found = candidates.unreviewed()
    lines = list(map(_run_line, found))
    lines.append("Read a run with `candidates show ID`." if found else "No candidates.")
    output.report(args.json, {"candidates": found}, "\n".join(lines))


def _run_line(record: Record) -> str:
    skills = record.get("skills_used")
    used = ", ".join(map(str, skills)) if isinstance(skills, list) and skills else "no skill"
    cells = [record.get("session_id"), string(record, "ts")[:10], record.get("runtime"), used]
    if refusals := record.get("refusals"):
        cells.append(output.count(refusals, "refused save"))
    return "  ".join(" ".join(str(cell).split()) for cell in cells)


def _show(args: Namespace) -> None:
    """Any run of this project can be shown, whether or not the hook noted it."""
    known = {string(record, "session_id"): record for record in candidates.stored()}
    if not any(args.id.lower() in session.lower() for session in known):
        past = runs.in_project(runs.recent([], date.today(), 36_500), paths.project_root())
        known = {run.id: {"session_id": run.id, "transcript_path": str(run.path)} for run in past}
    record = known[lookup.find(args.id, known, str, noun="runs", hint=_HINT)]
    transcript = runs.open_run(Path(string(record, "transcript_path")))
    report, text = digest_text.page(digest.build([transcript]), args)
    saves = candidates.attempted_saves(transcript) if record.get("refusals") else []
    if saves:
        text += "\n\nSome of these were refused. Read each, and save what `recall` lacks:\n"
        text += "\n".join(saves)
    output.report(args.json, {**record, **report, "attempted": saves}, text)


def _dismiss(args: Namespace) -> None:
    known = {string(record, "session_id"): record for record in candidates.unreviewed()}
    chosen = lookup.find(args.id, known, str, noun="candidates", hint=_HINT)
    candidates.dismiss(known[chosen])
    output.report(args.json, {"dismissed": chosen}, f"dismissed {chosen}")
