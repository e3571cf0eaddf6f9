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
from functools import partial
from pathlib import Path

TOOLKIT = Path(__file__).resolve().parents[1] / "scripts" / "learnings.py"
SKILL = "---\nname: webhooks\ndescription: Send and verify webhooks.\n---\n\n# Webhooks\n"
LESSONS = (
    ("mistakes", "Send the signature in the header, not the body."),
    ("domain", "The sandbox needs api_key=example-value on each call."),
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
    said = re.sub(r"python3? .*?learnings\.py'?", "learnings", done.stdout)
    said = said.replace("~/webhooks", "webhooks").replace(os.path.realpath(folder) + os.sep, "")
    shown = said.splitlines(keepends=True)[-1] if quiet else done.stderr + said
    print(f"$ learnings {shlex.join(arguments)}\n{shown}")
    return said


def ago(days: int) -> tuple[str, str]:
    return "--date", str(date.today() - timedelta(days=days))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "webhooks").mkdir()
        Path(folder, "webhooks", "SKILL.md").write_text(SKILL, "utf-8")
        run = partial(learnings, folder)
        run("wire", "webhooks", "--apply", quiet=True)
        for section, text in LESSONS:
            run("append", "webhooks", "--section", section, "--text", text, *ago(9))
        [lesson] = re.findall(r"(\w+) .*signature", run("recall", "webhooks"))
        run("mark", "webhooks", "--helped", lesson, *ago(5))
        run("mark", "webhooks", "--helped", lesson)
        run("consolidate", "webhooks")
        run("review", "webhooks", "--approve", lesson)
        run("recall", "webhooks")
        run("mark", "webhooks", "--wrong", lesson)
        run("consolidate", "webhooks")
        run("review", "webhooks", "--approve", lesson, "--text", "Send it in X-Signature-256.")
        run("audit", "webhooks")


if __name__ == "__main__":
    main()
