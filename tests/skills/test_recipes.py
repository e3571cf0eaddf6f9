"""The workflow in the recipes. test_manual runs its commands, and test_install the commit hook."""

import subprocess

import pytest

from tests.support import ROOT
from tests.test_manual import blocks

[WORKFLOW] = [block for block in blocks(ROOT / "references/recipes.md", "yaml") if "jobs:" in block]


def test_the_workflow_needs_nothing_that_a_forks_pull_request_lacks():
    for withheld in ("vars.", "secrets.", ": write"):
        assert withheld not in WORKFLOW


@pytest.mark.external
def test_actionlint_passes_the_workflow():
    subprocess.run(["actionlint", "-"], input=WORKFLOW, text=True, check=True)
