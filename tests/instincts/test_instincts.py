import pytest

from tests.support import ago, read, report, run, token, write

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
        one["id"]: one["confidence"]
        for one in report("instinct", "list", *flags, **options)["instincts"]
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
    assert report("instinct", "promote", "one")["scope"] == "global"
    assert "source: mine" in read(home / ".agents/instincts/one.md")
    assert read(path).startswith("\ufeff" + second.replace("\n", "\r\n"))
    assert levels(cwd=home) == {"one": 0.79}
