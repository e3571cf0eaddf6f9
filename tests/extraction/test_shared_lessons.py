import shlex

import pytest

from tests.support import append, lessons, make_skill, recalled, report, run, snapshot, token

PNPM = "Install packages with pnpm, because npm rewrites the lockfile."


def mined():
    return report("mine", "lessons")["proposals"]


@pytest.fixture
def other(work):
    return make_skill(work / "skills/releases")


def test_a_lesson_that_two_skills_share_is_proposed_for_the_project(work, repo, skill, other):
    helped = append(skill, PNPM)
    run("mark", skill, "--helped", helped)
    assert mined() == []
    lessons(other, (3, f"Always install packages with pnpm: npm rewrites the lockfile {token()}"))
    before = snapshot(work)
    [move] = mined()
    assert (move["route"], move["skills"]) == ("project", ["webhooks", "releases"])
    assert token() not in str(move)
    assert report("mine", "failures")["from_lessons"] == [move]
    text = run("mine", "lessons", "skills").stdout
    commands = [shlex.split(line)[2:] for line in text.splitlines() if line.startswith("    ")]
    assert [words[2:] for words in commands] == [
        ["--move", helped, "--to", "project"],
        ["--retire", move["ids"][1]],
    ]
    assert snapshot(work) == before
    for words in commands:
        run(*words)
    assert (recalled("project"), recalled(skill), recalled(other)) == ([PNPM], [], [])
    assert report("mine", "lessons", ".")["proposals"] == []


def test_lessons_that_only_share_words_propose_nothing(skill, other):
    append(skill, "Set the timeout explicitly, unless the caller did.")
    append(skill, "Name the region explicitly, unless it is the default.")
    append(other, "Close the cursor explicitly, unless a block owns it.")
    assert mined() == []


@pytest.mark.parametrize("fate", ["rejected", "retired", "wrong", "local", "opposite", "copy"])
def test_what_is_no_second_skill(work, skill, other, fate):
    append(skill, "Always run the migrations before the deploy.")
    text = f"{'Never' if fate == 'opposite' else 'Always'} run the migrations before the deploy."
    other = make_skill(work / ".agents/skills/webhooks") if fate == "copy" else other
    name = append(other, text, "--local") if fate == "local" else append(other, text)
    if fate in ("rejected", "retired"):
        run("review", other, "--reject" if fate == "rejected" else "--retire", name)
    elif fate == "wrong":
        run("mark", other, "--wrong", name)
    assert mined() == []
