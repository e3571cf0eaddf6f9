#!/usr/bin/env python3
"""Run the loop on an example skill, in a temporary folder that is deleted afterwards.

usage: python3 assets/demo.py
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

TOOLKIT = Path(__file__).resolve().parents[1] / "scripts" / "learnings.py"
SKILL = "---\nname: webhooks\ndescription: Send and verify webhooks.\n---\n\n# Webhooks\n"
LESSONS = (
    (9, "mistakes", "Send the signature in the header, not the body."),
    (5, "domain", "The sandbox needs api_key=example-value on each call."),
    (0, "mistakes", "Always send the signature in the header, not in the body."),
)


def learnings(folder: str, *arguments: str, quiet: bool = False) -> str:
    done = subprocess.run(
        [sys.executable, str(TOOLKIT), *arguments],
        cwd=folder,
        env={**os.environ, "HOME": folder},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    said = done.stdout.replace(f"python3 {shlex.quote(str(TOOLKIT))}", "learnings")
    shown = said.splitlines(keepends=True)[-1] if quiet else done.stderr + said
    print(f"$ learnings {shlex.join(arguments)}\n{shown}")
    return said


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "webhooks").mkdir()
        Path(folder, "webhooks", "SKILL.md").write_text(SKILL, "utf-8")
        learnings(folder, "wire", "webhooks", "--apply", quiet=True)
        for age, section, text in LESSONS:
            when = ["--date", str(date.today() - timedelta(days=age))] if age else []
            learnings(folder, "append", "webhooks", "--section", section, "--text", text, *when)
        [proposal] = re.findall(r"PROMOTE (\w+)", learnings(folder, "consolidate", "webhooks"))
        learnings(folder, "review", "webhooks", "--approve", proposal)
        learnings(folder, "recall", "webhooks")
        learnings(folder, "audit", "webhooks")


if __name__ == "__main__":
    main()
