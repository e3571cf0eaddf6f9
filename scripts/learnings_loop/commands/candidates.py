"""List the saves that wait to be filed, and the agent runs that may hold a lesson."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..base import lookup, paths
from ..base.errors import LoopError
from ..base.jsonl import Record, string
from ..base.text import squeezed
from ..clients.transcripts import runs
from ..extraction import digest
from ..hook import candidates
from ..loop import filing
from ..ui import digest_text, options, output, saves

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
    waiting, found = filing.waiting(Path.cwd()), candidates.unreviewed()
    if args.json:
        output.as_json({"waiting": list(map(saves.as_json, waiting)), "candidates": found})
        return
    saves.tell([], waiting)
    for record in found:
        output.say(_run_line(record))
    if found or not waiting:
        output.say("Read a run with `candidates show ID`." if found else "No candidates.")


def _run_line(record: Record) -> str:
    skills = record.get("skills_used")
    used = ", ".join(map(str, skills)) if isinstance(skills, list) and skills else "no skill"
    cells = [record.get("session_id"), string(record, "ts")[:10], record.get("runtime"), used]
    if refusals := record.get("refusals"):
        cells.append(output.count(refusals, "refused save"))
    return "  ".join(squeezed(str(cell)) for cell in cells)


def _known() -> dict[str, filing.Waiting | Record]:
    """The waiting saves and the runs that the hook noted, by id."""
    return {**candidates.stored(), **{save.id: save for save in filing.waiting(Path.cwd())}}


def _show(args: Namespace) -> None:
    """Any run of this project can be shown, whether or not the hook noted it."""
    known = _known()
    if not any(args.id.lower() in name.lower() for name in known):
        past = runs.in_project(runs.recent([]), paths.project_root())
        known = {run.id: {"session_id": run.id, "transcript_path": str(run.path)} for run in past}
    record = known[lookup.find(args.id, known, str, noun="candidates", hint=_HINT)]
    if isinstance(record, filing.Waiting):
        output.report(args.json, saves.as_json(record), saves.line(record))
        return
    transcript = runs.open_run(Path(string(record, "transcript_path")))
    report, text = digest_text.page(digest.build([transcript]), args)
    attempted = candidates.attempted_saves(transcript) if record.get("refusals") else []
    if attempted:
        text += "\n\nSome of these were refused. Read each, and save what `recall` lacks:\n"
        text += "\n".join(attempted)
    output.report(args.json, {**record, **report, "attempted": attempted}, text)


def _dismiss(args: Namespace) -> None:
    known = _known()
    chosen = lookup.find(args.id, known, str, noun="candidates", hint=_HINT)
    record, text = known[chosen], chosen
    if isinstance(record, filing.Waiting):
        filing.dismiss(record)
        text = saves.line(record)  # this is the last that anyone sees of it
    else:
        candidates.update(chosen, {"dismissed": True, "refusals": 0})
    output.report(args.json, {"dismissed": chosen}, f"dismissed {text}")
