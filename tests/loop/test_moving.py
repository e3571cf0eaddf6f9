"""What a move takes along, and what it leaves as it was, in both homes."""

import pytest

from tests.support import append, lessons, make_skill, recalled, report, run, snapshot, unrelated

APPROVED = "learnings.consolidated.md"


@pytest.fixture
def other(skill):
    return make_skill(skill.with_name("other"))


def test_a_lesson_approved_in_both_homes_takes_no_more_room(skill, other):
    lessons(other, *unrelated(59), name=APPROVED)
    run("review", other, "--approve", append(other, "Use tabs.", days=5))
    run("review", skill, "--approve", lesson := append(skill, "Use tabs."))
    run("review", skill, "--move", lesson, "--to", other)
    assert recalled(skill) == []
    assert recalled(other, "tabs", "--approved") == ["Use tabs."]


def test_a_lesson_that_the_target_approved_in_other_words_is_not_moved(skill, other):
    twin = append(other, "Use tabs.", days=5)
    run("review", other, "--approve", twin, "--text", "Indent by tab.")
    run("review", skill, "--approve", lesson := append(skill, "Use tabs."))
    assert "Indent by tab." in run("review", skill, "--move", lesson, "--to", other, code=1).stderr


def test_a_lesson_that_two_moved_ones_superseded_goes_once(skill, other):
    old = append(skill, "Apple.", days=9)
    first, second = (append(skill, text, "--supersedes", old) for text in ("Birch.", "Cedar."))
    plan = f"move:{other} . {first}\nmove:{other} . {second}\n"
    assert run("review", skill, "--from", "-", stdin=plan).stdout.count(old) == 1
    assert sorted(recalled(other)) == ["Birch.", "Cedar."]


def test_a_superseded_lesson_stays_when_one_that_only_conflicts_with_it_moves(skill, other):
    old = append(skill, "Apple.", days=9)
    conflicting = append(skill, "Birch.", "--conflicts", old, days=5)
    append(skill, "Cedar.", "--supersedes", old)
    run("review", skill, "--move", conflicting, "--to", other)
    assert b"Apple." not in b"".join(snapshot(other).values())


def test_marks_on_a_shared_lesson_stay_shared_and_those_on_a_note_stay_local(skill, other, repo):
    shared, note = append(skill, "Apple."), append(skill, "Birch.", "--local")
    for lesson in (shared, note):
        run("mark", skill, "--wrong", lesson)
        run("review", skill, "--move", lesson, "--to", other)
    repo.commit()
    committed = repo.git("grep", "-h", "", "--", other / "learnings.marks")
    assert (shared in committed, note in committed) == (True, False)
    assert [entry["disputed"] for entry in report("recall", other)["entries"]] == [True, True]


def test_undoing_a_move_leaves_the_targets_earlier_decisions_there(skill, other):
    run("review", other, "--reject", append(other, "Use tabs.", days=5))
    run("review", skill, "--reject", lesson := append(skill, "Use tabs."))
    run("review", skill, "--move", lesson, "--to", other)
    run("review", skill, "--undo")
    run("review", skill, "--undo")
    assert (recalled(skill), recalled(other)) == (["Use tabs."], [])
