import textwrap
from pathlib import Path

import pytest

from learnings_loop.skills import addendum, invocation, phrases
from tests.support import make_skill, read, run

RELEASED = read(Path(__file__).with_name("addendum-0.1.0.md"))
FIRST = """## Learnings Loop

Before a non-trivial task, read `learnings.consolidated.md` in this folder.

If you hit a surprising fact, append one dated bullet to `learnings.md`
via `loop/scripts/append_learning.py`. Do not modify `SKILL.md` itself.
"""
TODAY = invocation.addendum_with("learnings")
FORMS = {"first": FIRST, "0.1.0": RELEASED.replace("{append}", "learnings append"), "today": TODAY}
OWN = [
    "Before a release, bump the version at the top of this SKILL.md.",
    "On Fridays, read `learnings.consolidated.md` aloud.",
    "Do not read `learnings.md`.",
    "- Pass `--section domain` for tax rules\n- Ask in the skill's folder",
    "```sh\nlearnings append . --section open --text 'Why?'\n\n\nmake\n```",
    "### Ours\n\n<!-- learnings.md -->",
]


def refreshed(text):
    return addendum.put(Path("SKILL.md"), text, TODAY)


@pytest.mark.parametrize("command", ["learnings", "python3 ../learnings-loop/scripts/learnings.py"])
def test_it_is_no_longer_than_the_released_one(command):
    now = invocation.addendum_with(command.replace("../", "SKILL_DIR/../"))
    before = RELEASED.replace("{append}", f"{command} append")
    assert len(now) <= len(before)
    assert len(now.split()) <= len(before.split())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_form_is_upgraded_and_removed_whole(form, newline):
    def page(section):
        return f"# A\n\n{section}## See Also\n".replace("\n", newline)

    text = page(FORMS[form] + "\n")
    assert phrases.has_recall(text) == (form == "today")
    assert refreshed(text) == page(TODAY + "\n")
    assert addendum.without(text) == page("")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("own", OWN)
@pytest.mark.parametrize("place", [1, 2, 99])
def test_the_owners_paragraph_stays_wherever_it_stands(form, own, place):
    paragraphs = FORMS[form].strip().split("\n\n")
    paragraphs.insert(place, own)
    text = "# A\n\n" + "\n\n".join(paragraphs) + "\n"
    assert addendum.without(text) == f"# A\n\n{own}\n"
    new = refreshed(text)
    assert new.replace(f"\n{own}\n", "") == f"# A\n\n{TODAY}"
    assert refreshed(new) == new


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("joint", [" ", "\n"])
def test_the_owners_sentence_stays_when_it_shares_our_paragraph(form, joint):
    text = f"# A\n\n{FORMS[form].strip()}{joint}{OWN[0]}\n"
    assert addendum.without(text) == f"# A\n\n{OWN[0]}\n"
    assert OWN[0] in refreshed(text)


def test_the_owners_line_in_our_block_keeps_its_fence():
    text = "# A\n\n" + FORMS["0.1.0"].replace("```sh\n", "```sh\nsource env.sh\n")
    assert addendum.without(text) == "# A\n\n```sh\nsource env.sh\n```\n"


def test_wrapped_lines_are_still_current_and_a_quoted_copy_is_not():
    lines = (line if "--text" in line else textwrap.fill(line, 60) for line in TODAY.split("\n"))
    wrapped = "# A\n\n" + "\n".join(lines)
    assert refreshed(wrapped) == wrapped
    quoted = f"# A\n\n~~~\n{TODAY}~~~\n\n"
    assert not addendum.is_in(quoted)
    assert refreshed(quoted + FIRST) == quoted + TODAY


def test_a_refresh_keeps_the_command_that_the_owner_chose(work):
    body = RELEASED.replace("{append}", "uv run learnings append")
    skill = make_skill(work / "a", body=body, wired=False)
    run("wire", skill, "--refresh", "--apply")
    assert read(skill / "SKILL.md").endswith(invocation.addendum_with("uv run learnings"))
