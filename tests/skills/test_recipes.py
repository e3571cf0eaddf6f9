"""The workflow that settles pull requests, on real git. Only `gh pr list` is scripted."""

import os
import re
import shlex
import subprocess
import textwrap

import pytest

from tests.support import ROOT, append, command, read, recalled, run, write

BLOCKS = re.findall(r"(?ms)^```yaml\n(.*?)^```", read(ROOT / "references/recipes.md"))
HOSTILE = "x$(touch${IFS}pwned)`id`;'\"#"


def test_it_settles_learnings_and_touches_no_other_branch(repo, skill, home, tmp_path):
    run("wire", skill, "--apply")
    append(skill, "First.")
    repo.commit()
    tips = {}
    for branch in ("code-too", "clean", "fork", HOSTILE, "plain", "main"):
        repo.git("checkout", "-q", "-B", branch, "main")
        if branch != "clean":
            append(skill, "From main." if branch == "main" else "From a branch.")
        if branch in ("code-too", "main"):
            write(repo.root / "app.py", branch)
        tips[branch] = repo.commit(f"Change {len(tips)}")
    repo.git("clone", "-q", ".", runner := tmp_path / "runner")
    listed = "".join(
        f"{number} {str(branch == 'fork').lower()} {branch}\n"
        for number, branch in enumerate(["deleted", *list(tips)[:-1]])
    )
    programs = {"gh": ["cat", str(write(home / "listed", listed))], "learnings": command()}
    for name, words in programs.items():
        arguments = '"$@"' if name == "learnings" else ""
        write(home / name, f"#!/bin/sh\nexec {shlex.join(words)} {arguments}\n").chmod(0o755)
    said = subprocess.check_output(
        ["bash", "-eo", "pipefail", "-c", textwrap.dedent(BLOCKS[-1].partition("run: |\n")[2])],
        cwd=runner,
        env={**os.environ, "BASE": "main", "PATH": f"{home}:{os.environ['PATH']}"},
        text=True,
    )
    assert said.splitlines() == ["#1: left for its author", "#4: settled", "#5: settled"]
    moved = [branch for branch, tip in tips.items() if repo.git("rev-parse", branch) != tip]
    assert moved == [HOSTILE, "plain"]
    assert not (runner / "pwned").exists()
    repo.git("merge", "--ff-only", HOSTILE)
    assert sorted(recalled(skill)) == ["First.", "From a branch.", "From main."]


@pytest.mark.external
def test_actionlint_passes_each_workflow():
    workflows = [block for block in BLOCKS if "\njobs:" in block]
    assert len(workflows) == 2
    for workflow in workflows:
        subprocess.run(["actionlint", "-"], input=workflow, text=True, check=True)
