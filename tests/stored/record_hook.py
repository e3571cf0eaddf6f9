"""Let release 0.2.0 run `hook --allow` in a home with settings of its own, and save the files.

usage: python3 tests/stored/record_hook.py > tests/stored/hook-0.2.0.json
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "62445df"
# One rule in each list is the same as one that the release adds.
SETTINGS = {
    "model": "x",
    "permissions": {"allow": ["Bash(ls *)", "Bash(learnings recall *)"]},
    "sandbox": {"enabled": True, "excludedCommands": ["docker *", "learnings mark *"]},
}


def record(home):
    toolkit, command = home / "learnings-loop", home / "bin/learnings"
    for folder in (toolkit, command.parent, home / ".claude"):
        folder.mkdir()
    tree = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", toolkit], input=tree, check=True)
    command.write_text(f'#!/bin/sh\nexec {sys.executable} {toolkit}/scripts/learnings.py "$@"\n')
    command.chmod(0o755)
    (home / ".claude/settings.json").write_text(json.dumps(SETTINGS) + "\n")
    environment = {"HOME": str(home), "PATH": str(command.parent)}
    install = [command, "hook", "--allow", "--codex"]
    subprocess.run(install, env=environment, cwd=home, check=True, capture_output=True)
    return {
        str(path.relative_to(home)): (
            path.read_text().replace(str(home), "@HOME@").replace(sys.executable, "@PYTHON@")
        )
        for path in sorted(home.glob(".*/**/*"))
        if path.is_file()
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(record(Path(temporary)), indent=1))
