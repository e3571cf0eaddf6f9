from datetime import date

import pytest

from learnings_loop.instincts import store
from tests.support import (
    ago,
    lessons,
    read,
    recalled,
    report,
    run,
    snapshot,
    token,
    unrelated,
    write,
)

ADD = (
    "instinct",
    "add",
    "--trigger",
    'when a file is "large"',
    "--action",
    "Grep before editing",
    "--domain",
    "workflow",
)


def levels(*flags, **options):
    return {
        instinct["id"]: instinct["confidence"]
        for instinct in report("instinct", "list", *flags, **options)["instincts"]
    }


@pytest.mark.parametrize(
    ("sightings", "level"), [(2, 0.3), (3, 0.5), (5, 0.5), (6, 0.7), (10, 0.7), (11, 0.85)]
)
def test_the_starting_confidence(sightings, level):
    added = report(*ADD, "--sightings", sightings)
    assert (added["confidence"], added["scope"], added["trigger"]) == (level, "project", ADD[3])


def test_confirm_contradict_and_the_bounds(work):
    run(*ADD, "--sightings", 11)
    run(*ADD, code=1)
    steps = ["confirm"] * 2 + ["contradict"] * 7
    found = [
        report("instinct", step, "grep", "--evidence", f"saw {token()}")["confidence"]
        for step in steps
    ]
    assert found == [0.9, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.3]
    assert token() not in read(work / ".agents/instincts/grep-before-editing.md")


def test_a_file_of_several_decays_and_one_is_promoted(work, home):
    first = (
        "---\nid: one\nconfidence: 0.8\nsource: mine\n---\n# One\n\n---\n\n## Evidence\n- "
        f"Seen {ago(22)}\n\n"
    )
    second = "---\nid: two\n---\n## Action\nDo it.\n"
    path = write(
        work / ".agents/instincts/team.md",
        ("\ufeff" + first + second + "---\nconfidence: 1\n---\n").replace("\n", "\r\n"),
    )
    assert levels(code=1) == {"one": 0.74, "two": 0.3}
    assert levels("--active", code=1) == {"one": 0.74}
    assert report("instinct", "confirm", "one")["confidence"] == 0.79
    assert report("instinct", "promote", "one", "--text", "Do one.")["scope"] == "global"
    assert "source: mine" in read(home / ".agents/instincts/one.md")
    assert read(path).startswith("\ufeff" + second.replace("\n", "\r\n"))
    assert levels(cwd=home) == {"one": 0.79}


LESSON = 'When a file is "large": Grep before editing'


def ready():
    return [instinct.id for instinct in store.ready(date.today())]


@pytest.mark.parametrize(
    ("flags", "target", "other", "scope"),
    [
        ((), "personal", "project", "global"),
        (("--to", "project"), "project", "personal", "project"),
    ],
)
def test_promotion_approves_one_lesson_once(repo, tmp_path, flags, target, other, scope):
    run(*ADD, "--sightings", 6)
    run(*ADD, "--id", "weak", "--sightings", 5)
    assert (ready(), recalled(target)) == (["grep-before-editing"], [])
    promoted = report("instinct", "promote", "grep", *flags)
    assert recalled(target, promoted["lesson"], "--approved") == [LESSON]
    assert promoted["scope"] == scope
    assert (ready(), recalled(other)) == ([], [])
    before = snapshot(tmp_path)
    run("instinct", "promote", "grep", *flags)
    assert "reword" in run("instinct", "promote", "grep", *flags, "--text", "Other.", code=1).stderr
    assert snapshot(tmp_path) == before
    run("review", target, "--undo")
    assert recalled(target, "--approved") == []


def test_an_instinct_that_is_global_already_can_become_a_lesson(home):
    text = "---\nid: old\nconfidence: 0.9\nscope: global\n---\n## Action\nQuote paths.\n"
    write(home / ".agents/instincts/old.md", text)
    assert ready() == ["old"]
    run("instinct", "promote", "old")
    assert (recalled("personal", "--approved"), ready()) == (["Quote paths."], [])


def test_a_promotion_that_is_refused_changes_nothing(home, tmp_path):
    run(*ADD[:3], "when " + "long " * 30, "--action", "Do " + "more " * 30, "--id", "wordy")
    run(*ADD)
    before = snapshot(tmp_path)
    assert "--text" in run("instinct", "promote", "wordy", code=1).stderr
    assert "not in a git" in run("instinct", "promote", "grep", "--to", "project", code=2).stderr
    assert snapshot(tmp_path) == before
    lessons(home / ".agents/learnings/personal", *unrelated(60), name="learnings.consolidated.md")
    before = snapshot(tmp_path)
    assert "cap" in run("instinct", "promote", "grep", code=1).stderr
    assert snapshot(tmp_path) == before


def test_forgetting_a_promoted_instinct_leaves_its_words_nowhere(home, tmp_path):
    run("instinct", "add", "--id=own", "--trigger=when billing", "--action=Chase Acme.")
    run(*ADD)
    run("instinct", "promote", "grep")
    run("review", "personal", "--forget", report("instinct", "promote", "own")["lesson"])
    assert b"Acme" not in b"".join(snapshot(tmp_path).values())
    assert [row["id"] for row in report("instinct", "list")["instincts"]] == ["grep-before-editing"]
