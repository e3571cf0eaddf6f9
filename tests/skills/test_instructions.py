import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnings_loop.base.errors import LoopError
from learnings_loop.skills import instructions, invocation
from tests.skills.test_wiring import copy_toolkit
from tests.strategies import documents
from tests.support import append, make_skill, read, report, run, snapshot, write

A, C, HIDDEN, OVERRIDE = "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.override.md"
OWN = "# Rules\n\nUse tabs.\n"
LONG = OWN + "\n## Style\n\n" + "Keep it plain.\n" * 2300
# The files that a repository has, with `->` for a link, and those that get the addendum.
LAYOUTS = {
    "nothing": ({}, [A, C]),
    "empty": ({A: "", C: ""}, [A, C]),
    "agents alone": ({A: OWN}, [A]),
    "claude alone": ({C: "\ufeffUse tabs.\r\nAlways."}, [A, C]),
    "both": ({A: OWN, C: "Be brief.\n"}, [A, C]),
    "hidden": ({A: OWN, HIDDEN: "Be brief.\n"}, [HIDDEN, A]),
    "override": ({A: OWN, OVERRIDE: "Be brief.\n"}, [A, OVERRIDE]),
    "claude links": ({A: OWN, C: f"->{A}"}, [A]),
    "agents links": ({C: OWN, A: f"->{C}"}, [C]),
    "link to nothing": ({C: f"->{A}"}, [A]),
    "claude imports": ({A: OWN, C: "See @./AGENTS.md.\n"}, [A]),
    "hidden imports": ({A: OWN, HIDDEN: "@../AGENTS.md\n"}, [A]),
    "agents imports": ({A: "@CLAUDE.md\n", C: OWN}, [A]),
    "quoted import": ({A: OWN, C: "Write `@AGENTS.md`.\n\n```\n@AGENTS.md\n```\n"}, [A, C]),
    "long": ({A: LONG}, [A]),
}


def lay_out(root, layout):
    for name, text in LAYOUTS[layout][0].items():
        if text.startswith("->"):
            (root / name).symlink_to(text[2:])
        else:
            write(root / name, text)


def outside_home(root):
    return {name: data for name, data in snapshot(root).items() if not name.startswith(".agents")}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_is_added_once_and_removed_byte_for_byte(repo, work, layout):
    lay_out(work, layout)
    before = snapshot(work)
    run("wire", "project", "--apply")
    wired = snapshot(work)
    holders = [name for name, data in wired.items() if b" recall project" in data]
    assert sorted(name for name in holders if not (work / name).is_symlink()) == LAYOUTS[layout][1]
    assert "already wired" in run("wire", "project", "--apply", "--refresh").stdout
    assert snapshot(work) == wired
    run("wire", "project", "--remove", "--apply")
    assert outside_home(work) == before


def test_a_file_that_wiring_made_stays_once_it_holds_the_owners_text(repo, work):
    run("wire", "project")
    assert snapshot(work) == {}
    run("wire", "project", "--apply")
    assert "already wired" in run("wire", "project", "--apply").stdout
    write(work / A, read(work / A) + "\n## Ours\n\nUse tabs.\n")
    run("wire", "project", "--remove", "--apply")
    assert outside_home(work) == {A: b"## Ours\n\nUse tabs.\n"}


def test_only_wire_project_edits_the_instructions(repo, work):
    make_skill(work / "skills/a", wired=False)
    append("project", "Run the linter first.")
    rows = report("wire", ".", "--apply")["skills"]
    assert [(row["name"], row["action"]) for row in rows] == [("project", "skip"), ("a", "wire")]
    assert not (work / A).exists()


def test_a_link_out_of_the_project_is_refused(repo, work, home):
    (work / C).symlink_to(write(home / ".claude/CLAUDE.md", OWN))
    assert "links out" in run("wire", "project", "--apply", code=1).stderr
    assert snapshot(work) == {C: OWN.encode()}


def test_its_commands_run_from_a_subfolder_with_a_toolkit_in_the_repository(repo, work):
    script = copy_toolkit(work / "our tools/loop") / "scripts/learnings.py"
    assert run("wire", "project", "--apply", script=script).stderr == ""
    assert str(work) not in read(work / A)
    assert "up to date" in run("wire", "project", "--refresh", script=script).stdout
    recall, save = re.findall(r"(?s)```sh\n(.*?)```", read(work / A))
    said = subprocess.check_output(["sh", "-ec", save + recall], cwd=work / "our tools", text=True)
    assert "Your lesson." in said


@settings(max_examples=25)
@given(documents, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "Keep it plain.\n" * 2300]))
def test_removal_restores_any_text_whether_the_addendum_is_last_or_first(work, text, newline, tail):
    text = (text + tail).replace("\n", newline)
    block = invocation.addendum_with("learnings", "project")
    write(work / A, text)
    try:
        wired = instructions.wire(work, block, refresh=False)[0].after
    except LoopError as error:
        assert "never closes" in str(error)
        return
    write(work / A, wired)
    assert work / A not in [edit.path for edit in instructions.wire(work, block, refresh=True)]
    assert instructions.unwire(work)[0].after == text


def test_a_file_in_other_letter_case_gets_no_twin(repo, work):
    write(work / "Claude.md", "Our rules.\n")
    assert "rename it" in run("wire", "project", "--apply", code=1).stderr
    assert not (work / "AGENTS.md").exists()


def test_removal_keeps_the_owners_own_heading_of_that_name(repo, work):
    own = write(work / "AGENTS.md", text := "## Learnings loop\n\nWe meet on Fridays.\n")
    run("wire", "project", "--apply")
    assert "recall project" in read(own)
    run("wire", "project", "--remove", "--apply")
    assert read(own) == text
