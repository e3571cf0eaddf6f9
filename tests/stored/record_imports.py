"""Let release 0.2.0 import some files, and save each with the lessons that it wrote.

usage: python3 tests/stored/record_imports.py > tests/stored/imports-0.2.0.json
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "62445df"
NOTE = (
    "---\nname: terse\ntype: feedback\ndate: 2026-02-01\n---\nSkip the recap.\n\n**Why:** Long.\n"
)
INDEX = "- [Terse](terse.md) — be brief\n- [Ports](ports.md) - read them\n"
TOPICS = (
    "# Billing: lessons learned\n\n## What worked\n- Small steps,\n  one at a time\n"
    "## Stripe\n1. Events repeat (2026-01-09)\n   * Key on the id\n\n     ```sh\n     replay\n"
    "     ```\n2. **[Jan 5, 2026] Logs rotate**\n   Do instead: tail by name.\n"
    "## Never do these:\n- Trust the client (auto)\n## Deploys\nBefore a release:\n- Tag it\n"
)
HEADED = (
    "# Lessons\n\n## 2026-03-01 - build\n- **Observation:** Slow.\n- **Rule:** Cache it.\n\n"
    "## Fetch before you rebase\n**Date:** 2026-03-02\n**Mistake:** It was stale.\n"
    "**Rule:**\n\nFetch first.\n\n<!-- twice -->\n```sh\n# always\ngit fetch\n```\n\n"
    "## never use sudo\nCause: habit\nFix: a group\n"
)
BLOCKS = "".join(
    f"## [LRN-2026030{n}-001] correction\n\n**Logged**: 2026-03-0{n}T09:00:00Z\n**Area**: api\n\n"
    f"### Summary\n{summary}\n\n### Details\n- It took two tries.\n\n---\n"
    for n, summary in ((1, "Ask first."), (2, "Keep the scope."))
)
TABLE = "| # | Date | Problem | Fix |\n|-|-|-|-|\n| 1 | 2026-03-01 | `a | b` hid it | Trap |\n"
RUNS = "## 2026-03-01\n- Mistake: A guess.\n- Rule: Look.\n- Mistake: Haste.\n- Rule: Wait.\n"
PARAGRAPHS = "**Time zones.** Store UTC.\n\n2026-03-02: quote\nthe path\n"
# Each case has the files in the folder `source`, and the arguments.
CASES = {
    "topics": ({"billing.md": TOPICS}, ["source/billing.md"]),
    "topics, as items": ({"billing.md": TOPICS}, ["source/billing.md", "--unit", "item"]),
    "headings": ({"lessons.md": HEADED}, ["source/lessons.md"]),
    "headings, as a file": ({"lessons.md": HEADED}, ["source/lessons.md", "--unit", "file"]),
    "subheadings": ({"LEARNINGS.md": BLOCKS}, ["source/LEARNINGS.md"]),
    "a table": ({"napkin.md": TABLE}, ["source/napkin.md"]),
    "runs of fields": ({"lessons.md": RUNS}, ["source/lessons.md"]),
    "paragraphs": ({"notes.txt": PARAGRAPHS}, ["source/notes.txt", "--unit", "paragraph"]),
    "a note": ({"terse.md": NOTE}, ["source"]),
    "an index": ({"MEMORY.md": INDEX, "terse.md": NOTE}, ["source/MEMORY.md"]),
    "an index and its notes": ({"MEMORY.md": INDEX, "terse.md": NOTE}, ["source"]),
}


def record(script, folder, sources, arguments):
    skill = folder / "webhooks"
    for made in (skill, folder / "source"):
        made.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: webhooks\ndescription: Send webhooks.\n---\n")
    for name, text in sources.items():
        (folder / "source" / name).write_text(text)

    def run(*words):
        command = [sys.executable, script, *words, "--json"]
        return json.loads(subprocess.check_output(command, cwd=folder, env={"HOME": str(folder)}))

    entries = run("import", *arguments, "--into", skill, "--apply")["entries"]
    if len(entries) > 2:
        run("review", skill, "--forget", entries[1]["id"])
    return {
        "sources": sources,
        "arguments": arguments,
        "texts": [entry["text"] for entry in entries],
        "stored": {path.name: path.read_text() for path in sorted(skill.glob("learnings*"))},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        tree = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
        subprocess.run(["tar", "-x", "-C", temporary], input=tree, check=True)
        script = Path(temporary, "scripts/learnings.py")
        found = {name: record(script, Path(temporary, name), *CASES[name]) for name in CASES}
    print(json.dumps(found, indent=1))
