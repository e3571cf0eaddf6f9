import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnings_loop.base.errors import LoopError
from learnings_loop.skills import addendum, invocation, phrases
from tests.strategies import documents
from tests.support import (
    ROOT,
    append,
    lessons,
    make_skill,
    read,
    recalled,
    report,
    run,
    snapshot,
    write,
)


def wire(*arguments, **options):
    return run("wire", *arguments, **options)


def copy_toolkit(to):
    for name in ("scripts", "assets"):
        shutil.copytree(ROOT / name, to / name)
    shutil.copy(ROOT / "SKILL.md", to)
    return to


def follow(skill):
    """Append and then recall as the addendum says, from another folder."""
    recall, save = re.findall(r"```sh\n(.*)\n", read(skill / "SKILL.md"))
    script = f"{save} >&2 && {recall}".replace("SKILL_DIR", str(skill))
    return subprocess.check_output(script, shell=True, cwd="/", text=True)


def test_it_previews_then_wires_once(repo, work):
    skill = make_skill(work / "lib/a", body="Body.\n\n## See Also\n\n- b\n", wired=False)
    before = snapshot(work)
    assert "+## Learnings Loop" in run(work / "lib", script="bulk_wire.py").stdout
    assert snapshot(work) == before
    assert "merge.learnings" not in repo.git("config", "--list")
    assert (
        "will not resolve"
        in wire(work / "lib", "--apply", env={"PATH": "/usr/bin:/bin", "HOME": str(work)}).stderr
    )
    text = read(skill / "SKILL.md")
    assert text.index("Body.") < text.index("## Learnings Loop") < text.index("## See Also")
    assert sorted(snapshot(skill)) == [
        "SKILL.md",
        "learnings.consolidated.md",
        "learnings.reviews.jsonl",
    ]
    assert (
        repo.git("check-ignore", "lib/a/learnings.local.md", "lib/a/learnings.md")
        == "lib/a/learnings.local.md"
    )
    wired = snapshot(work)
    assert "already wired" in wire(work / "lib", "--apply").stdout
    assert snapshot(work) == wired
    run("audit", work)


def test_skips_have_reasons_and_one_bad_skill_stops_nothing(work):
    for name in ("router-x", "x-router", "x-routing", "legacy-1", "fine"):
        make_skill(work / name, wired=False)
    copy_toolkit(work / "loop")
    write(work / "broken/SKILL.md", b"\xff")
    rows = report("wire", work, "--apply", "--exclude", "legacy-*", code=1)["skills"]
    assert {
        row["name"]: row["reason"] if row["action"] == "skip" else row["action"] for row in rows
    } == {
        **dict.fromkeys(("router-x", "x-router", "x-routing"), "a router"),
        "legacy-1": "excluded by legacy-*",
        "loop": "this toolkit",
        "broken": "failed",
        "fine": "wire",
    }
    assert report("wire", work / "router-x")["skills"][0]["action"] == "wire"


@pytest.mark.parametrize("place", ["lib/learnings loop", "tools/loop"])
def test_an_agent_succeeds_from_the_addendum_alone(repo, work, place):
    skill = make_skill(work / "lib/group/a", wired=False)
    script = copy_toolkit(work / place) / "scripts/bulk_wire.py"
    assert run(work / "lib", "--apply", script=script).stderr == ""
    text = read(skill / "SKILL.md").partition("## Learnings Loop")[2]
    assert str(work) not in text
    (work / "linked").symlink_to(skill)
    assert "Your lesson." in follow(work / "linked")


def test_command_overrides_but_is_never_absolute(work):
    skill = make_skill(work / "a", wired=False)
    assert "absolute" in wire(skill, "--command", "python3 /opt/learnings.py", code=2).stderr
    wire(skill, "--apply", "--command", "uv run learnings")
    assert "\nuv run learnings append SKILL_DIR --section" in read(skill / "SKILL.md")


def test_refresh_and_remove_keep_the_owners_text_and_the_lessons(skill):
    write(skill / "SKILL.md", read(skill / "SKILL.md") + "\nAsk Legal before a launch.\n")
    lessons(skill, (1, "Kept."))
    assert "-Read `learnings.consolidated.md` first." in wire(skill, "--refresh", "--apply").stdout
    assert "up to date" in wire(skill, "--refresh").stdout
    wire(skill, "--remove", "--apply")
    assert read(skill / "SKILL.md").endswith("---\n\nDo it.\n\nAsk Legal before a launch.\n")
    assert recalled(skill) == ["Kept."]


def test_a_heading_in_a_fence_is_no_heading(work):
    body = "```md\n## Learnings Loop\n## See Also\n```\n"
    skill = make_skill(work / "a", body=body, wired=False)
    wire(skill, "--apply")
    assert f"{body}\n## Learnings Loop\n" in read(skill / "SKILL.md")
    left_open = make_skill(work / "b", body="```\ncode\n", wired=False)
    assert "SKILL.md:6: a code fence" in wire(left_open, "--apply", code=1).stderr
    assert list(snapshot(left_open)) == ["SKILL.md"]


@given(documents, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_wiring_twice_is_wiring_once_and_removal_restores_every_byte(work, text, newline, bom):
    text = bom + ("# Skill\n" + text).replace("\n", newline)
    block = invocation.addendum_with("learnings")
    try:
        wired = addendum.put(work, text, block)
    except LoopError as error:
        assert "never closes" in str(error)
        return
    assert addendum.is_in(wired)
    assert addendum.put(work, wired, block) == wired
    assert addendum.without(wired) == text


@pytest.mark.parametrize(
    "text",
    [
        "---\nname:\n```\n---\n```\n## Learnings Loop\n",
        "---\nname:\n## Learnings Loop\n---\v",
        "---\nname:\n---\n```\n```sh\n## Learnings Loop\n",
        "---\nname:\n---\n<!--\n## Learnings Loop\n-->\n",
        "```\n## Learnings Loop\n```\n",
    ],
)
def test_a_heading_in_frontmatter_or_a_fence_is_no_addendum(text):
    assert not addendum.is_in(text)


def test_refreshing_a_library_wires_nothing_new(work):
    old, bare = make_skill(work / "lib/old"), make_skill(work / "lib/bare", wired=False)
    assert "skipped bare: not wired" in wire(work / "lib", "--refresh", "--apply").stdout
    assert phrases.has_recall(read(old / "SKILL.md"))
    assert not addendum.is_in(read(bare / "SKILL.md"))


@pytest.mark.parametrize(
    "command",
    [
        "python3 '../my tools/scripts/learnings.py'",
        "python3 ../tools/scripts/learnings.py append",
        "python3 ../tools/scripts/append_learning.py",
        "PYTHONPATH=../tools/scripts python3 -m learnings_loop",
        "python3 inner/learnings.py",
    ],
)
def test_a_command_relative_to_the_skill_needs_no_cd_and_outlives_a_refresh(work, command):
    skill = make_skill(work / "a", wired=False)
    for name in ("tools", "my tools"):
        (work / name).symlink_to(ROOT)
    (skill / "inner").symlink_to(ROOT / "scripts")
    run("wire", skill, "--apply", "--command", command)
    assert "Your lesson." in follow(skill)
    assert "up to date" in run("wire", skill, "--refresh").stdout


@pytest.mark.parametrize("root", [".", "lib", "lib/group"])
def test_a_teammate_does_not_wire_what_was_excluded(repo, work, tmp_path, root):
    for name in ("fine", "group/legacy-1", "group/old/a", "group/#1"):
        make_skill(work / "lib" / name, wired=False)
    run("wire", "lib", "--apply", "--exclude", "legacy-*", "group/old/", "#1")
    repo.commit()
    repo.git("clone", "-q", ".", clone := tmp_path / "clone")
    before = snapshot(clone)
    said = run("wire", clone / root, "--apply").stdout
    assert "skipped legacy-1: excluded by legacy-* in " in said
    assert snapshot(clone) == before
    assert "wired legacy-1" in run("wire", clone / "lib/group/legacy-1", "--apply").stdout


def test_sparing_a_skill_from_removal_is_not_remembered_and_what_is_left_is_listed(repo, work):
    spared, skill = make_skill(work / "lib/spared"), make_skill(work / "lib/a")
    run("wire", "lib", "--apply")
    lessons(skill, (1, "Kept."))
    said = run("wire", "lib", "--remove", "--apply", "--exclude", "spared").stdout
    left = re.findall(r"(?m)^left (.*)", said)
    assert (left[0], *left[-2:]) == ("lib/a/learnings.md", "lib/.gitignore", "lib/.gitattributes")
    assert addendum.is_in(read(spared / "SKILL.md"))
    assert not (work / "lib/.learningsignore").exists()


def test_a_section_in_the_owners_own_words_is_not_removed(work):
    skill = make_skill(work / "a", body="## Learnings Loop\n\nTell the team.\n", wired=False)
    before = snapshot(skill)
    assert "by hand" in run("wire", skill, "--remove", "--apply", code=1).stderr
    assert snapshot(skill) == before


@pytest.mark.parametrize("flags", [(), ("--apply",)])
def test_a_refresh_lists_what_still_names_the_old_script(repo, work, flags):
    old = "## Learnings Loop\n\nAppend to `learnings.md` via `loop/append_learning.py`.\n"
    make_skill(work / "lib/clean", body=old, wired=False)
    make_skill(work / "lib/twice", body=f"Needs append_learning.py.\n\n{old}", wired=False)
    write(work / "AGENTS.md", "Call loop/append_learning.py.\n")
    copy_toolkit(work / "lib/loop")
    listed = report("wire", "lib", "--refresh", *flags)["old_script"]
    assert listed == [str(work / "AGENTS.md"), str(work / "lib/twice/SKILL.md")]


def test_a_rerun_seeds_what_is_missing_and_commit_a_takes_the_first_review(repo, skill):
    assert "seeded" in run("wire", "skills", "--apply").stdout
    entry = append(skill, "Sign the raw body.")
    repo.commit()
    run("review", skill, "--approve", entry)
    repo.git("commit", "-qam", "Review")
    assert repo.git("status", "--porcelain") == ""


def test_github_is_told_to_collapse_the_marks_and_nothing_else(repo, skill):
    run("wire", "skills", "--apply")
    run("mark", skill, "--helped", append(skill, "Sign the raw body."))
    [mark] = (skill / "learnings.marks").iterdir()
    assert repo.git("check-attr", "linguist-generated", mark).endswith(": true")
    assert repo.git("check-attr", "linguist-generated", skill / "learnings.md").endswith("fied")
