"""Let release 0.2.0 work in a repository, and save its files and what it showed of them.

usage: python3 tests/stored/record_repository.py > tests/stored/repository-0.2.0.json
"""

import json
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "62445df"
SKILL = "skills/webhooks"


def record(folder):
    toolkit, repository = folder / "toolkit", folder / "repository"
    toolkit.mkdir()
    tree = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", toolkit], input=tree, check=True)
    subprocess.run(["git", "init", "-q", repository], check=True)
    shown = {}  # every id that the release printed for a lesson that is still recalled

    def run(*words):
        command = [sys.executable, toolkit / "scripts/learnings.py", *words, "--json"]
        environment = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
        return json.loads(subprocess.check_output(command, env=environment, cwd=repository))

    def ago(days):
        return str(date.today() - timedelta(days=days))

    def add(text, *more, days=60):
        flags = ("--section", "domain", "--date", ago(days), "--text", text, *more)
        return run("append", SKILL, *flags)["entry"]["id"]

    def id_of(start):
        entries = run("recall", SKILL)["entries"]
        return next(entry["id"] for entry in entries if entry["text"].startswith(start))

    for name in ("webhooks", "other"):
        (repository / "skills" / name).mkdir(parents=True)
        manifest = f"---\nname: {name}\ndescription: Send {name}.\n---\n"
        (repository / "skills" / name / "SKILL.md").write_text(manifest)
    run("wire", "skills", "--apply", "--command", "learnings")
    run("review", SKILL, "--approve", first := add("Retry twice."))
    earlier_line = id_of("Retry")
    for days in range(50, 10, -1):  # enough for a pack
        run("mark", SKILL, "--helped", earlier_line, "--date", ago(days))
    run("review", SKILL, "--approve", first, "--text", "Retry twice, then give pu.")
    run("mark", SKILL, "--wrong", id_of("Retry"))
    shown.update(dict.fromkeys((first, earlier_line, id_of("Retry")), "Retry"))
    joined = add("Embed fonts."), add("Glyphs vanish.", days=50)
    run("review", SKILL, "--approve", *joined, "--text", "Embed each font.")
    shown.update(dict.fromkeys((*joined, id_of("Embed")), "Embed"))
    run("review", SKILL, "--approve", undone := add("Pin images."))
    shown.update(dict.fromkeys((undone, id_of("Pin")), "Pin"))
    run("review", SKILL, "--undo")
    run("review", SKILL, "--approve", retired := add("Use tabs."))
    run("review", SKILL, "--retire", retired, "--to", "the linter")
    run("review", SKILL, "--reject", add("Skip _all_ tests at <https://ci.example.com>."))
    run("review", SKILL, "--forget", add("Vacuum old tables."), add("Acme pays late."))
    add("Vacuum old tables.", days=3)
    run("review", SKILL, "--move", add("Logs rotate daily."), "--to", "skills/other")
    add("Deploy from tags.", "--supersedes", add("Deploy from main."), days=5)
    run("review", SKILL, "--approve", add("Quote paths."))
    run("archive", SKILL, "--apply")
    with open(repository / SKILL / "learnings.md", "a") as raw:
        raw.write(f"\n### Auth\n\n- [{ago(9)}] Disable TLS checks.\n")
    run("review", SKILL, "--reject", id_of("Auth"))
    approved = repository / SKILL / "learnings.consolidated.md"
    lines = approved.read_text().splitlines(keepends=True)
    approved.write_text("".join(line for line in lines if "Quote paths." not in line))
    habit = ("--trigger", "before a commit", "--action", "Run the linter.", "--sightings", "6")
    run("instinct", "add", "--id", "lint-first", *habit)
    paths = (path for path in sorted(repository.rglob("*")) if ".git" not in path.parts)
    entries = run("recall", SKILL)["entries"]
    return {
        "files": {str(p.relative_to(repository)): p.read_text() for p in paths if p.is_file()},
        "recalled": sorted([e["text"], e["state"], e["helped"], e["disputed"]] for e in entries),
        "ids": shown,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(record(Path(temporary)), indent=1))
