"""Let release 0.1.0 work on a skill, and save its files and what it recalled from them.

usage: python3 tests/stored/record.py > tests/stored/lessons-0.1.0.json
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "e5c2605"


def unpack(folder):
    """The release's own entry script, from this repository's history."""
    folder.mkdir(parents=True)
    tree = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
    return folder / "scripts/learnings.py"


def record(script, skill):
    def run(verb, *more):
        words = [sys.executable, script, verb, skill, *more, "--json"]
        return json.loads(subprocess.check_output(words, env={**os.environ, "HOME": str(skill)}))

    def add(day, text, *more):
        flags = ("--section", "mistakes", "--date", f"2026-{day}", "--text", text, *more)
        return run("append", *flags)["entry"]["id"]

    def offered(kind):
        found = run("consolidate")["skills"][0]["proposals"]
        return next(proposal["id"] for proposal in found if proposal["kind"] == kind)

    skill.mkdir()
    (skill / "SKILL.md").write_text("---\nname: webhooks\ndescription: Send webhooks.\n---\n")
    run("wire", "--apply")
    first = add("03-02", "Send the signature in the header.")
    add("03-09", "The payload is no place for it.", "--confirms", first)
    run("review", "--approve", offered("promote"))
    run("review", "--approve", reworded := add("03-03", "Retry twice."))
    run("review", "--approve", reworded, "--text", "Retry twice, then give up.")
    run("review", "--approve", add("03-04", "Embed fonts."), add("03-05", "Glyphs vanish."))
    run("review", "--approve", retired := add("03-06", "Use tabs."))
    run("review", "--retire", retired)
    run("review", "--reject", add("03-07", "Skip the tests."))
    parted = [add("03-10", "Pin the runner image."), add("03-11", "Vacuum old tables.")]
    run("review", "--approve", *parted)
    run("review", "--retire", parted[0])
    for one in parted:
        run("review", "--approve", one)
    run("review", "--approve", old := add("03-12", "The renderer is broken."))
    add("03-13", "Install the package first.", "--supersedes", old)
    run("review", "--approve", offered("conflict"))
    add("03-14", "Cache the token.")
    add("03-15", "Do not cache the token.")
    run("review", "--approve", offered("conflict"))
    add("03-16", "An old note that its reviewer keeps.")
    run("review", "--reject", offered("age-out"))
    add("03-17", "This laptop needs a proxy.", "--local")
    run("archive", "--apply")
    with open(skill / "learnings.md", "a") as raw:
        raw.write("* 2026-03-18: Logs are in /home/casey/logs.\n")
    run("review", "--reject", run("recall", "logs")["entries"][0]["id"])
    run("tidy", "--apply")
    entries = run("recall", "--budget", "99999")["entries"]
    return {
        "files": {path.name: path.read_text() for path in sorted(skill.glob("[lS]*"))},
        "recalled": sorted([e["id"], e["text"], e["approved"]] for e in entries),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        found = record(unpack(Path(temporary, "release")), Path(temporary, "webhooks"))
    print(json.dumps(found, indent=1))
