"""Guards in the model and the storage that no ordinary use passes through."""

import json
import os
import shutil
from datetime import date
from pathlib import Path

import pytest

from learnings_loop.base.errors import Refusal
from learnings_loop.loop.gather import gather
from learnings_loop.model import actions
from learnings_loop.skills.home import Home
from learnings_loop.storage import memory
from learnings_loop.storage.entry import fingerprints, key_of, spelling
from learnings_loop.storage.merge import merge
from tests.support import (
    ago,
    append,
    lessons,
    make_skill,
    proposals,
    read,
    recalled,
    report,
    run,
    snapshot,
    unrelated,
    write,
)

RAW, APPROVED, DECISIONS = "learnings.md", "learnings.consolidated.md", "learnings.reviews.jsonl"


def kinds(skill):
    return [proposal["kind"] for proposal in proposals(skill)]


def decisions(skill, *records):
    write(skill / DECISIONS, "".join(json.dumps({"date": ago(0), **r}) + "\n" for r in records))


def test_forgetting_reaches_a_line_that_joined_the_lesson_to_another(skill):
    kept, gone = append(skill, "Bill early.", days=5), append(skill, "Acme is late.")
    run("review", skill, "--approve", kept, gone, "--text", "Bill Acme early.")
    run("review", skill, "--undo")
    run("review", skill, "--forget", gone)
    assert (b"Acme" in b"".join(snapshot(skill).values()), recalled(skill)) == (
        False,
        ["Bill early."],
    )


@pytest.mark.parametrize(("link", "is_kept"), [("confirms", False), ("conflicts", True)])
def test_a_forget_of_0_2_0_hides_a_copy_and_spares_words_that_were_saved_anew(skill, link, is_kept):
    key = key_of(date.fromisoformat(ago(9)), "Acme is late.")
    lessons(skill, (1, f"Acme is late. ({link} {key[:7]})"))
    record = {"schema_version": 2, "action": "forget", "call": 1, "id": "a", "entries": [key]}
    decisions(skill, {**record, "about": [fingerprints("Acme is late.")[1]]})
    assert bool(recalled(skill)) == is_kept


def test_a_conflict_that_0_1_0_dismissed_stays_answered(skill):
    first = append(skill, "Apple.", days=5)
    second = append(skill, "Birch.", "--conflicts", first)
    record = {"schema_version": 1, "action": "dismiss", "kind": "conflict"}
    decisions(skill, {**record, "entries": [first, second]})
    assert [entry["disputed"] for entry in report("recall", skill)["entries"]] == [False, False]


@pytest.mark.parametrize("local_first", [True, False])
def test_a_local_note_against_an_unreviewed_lesson_is_no_business_of_the_review(skill, local_first):
    note = append(skill, "Apple.", "--local", days=9 if local_first else 1)
    run("mark", skill, "--conflict", note, append(skill, "Birch.", days=5))
    assert kinds(skill) == []


def test_approving_retires_only_an_approved_lesson_that_it_supersedes(skill):
    old = append(skill, "Apple.", days=9)
    new = append(skill, "Birch.", "--supersedes", old, days=5)
    run("mark", skill, "--helped", old)
    run("review", skill, "--approve", new)
    assert recalled(skill) == ["Birch.", "Apple."]


def test_a_rejected_mistake_that_is_seen_again_is_no_relapse(skill):
    run("review", skill, "--reject", append(skill, "Apple.", days=9))
    append(skill, "Apple.")
    assert (kinds(skill), report("audit", skill)["skills"][0]["relapses"]) == (["promote"], 0)


def test_an_undated_line_is_never_idle(skill):
    write(skill / APPROVED, "## Domain Knowledge\n- Use tabs.\n")
    assert proposals(skill, code=1) == []


def test_a_lesson_whose_superseded_one_is_gone_can_be_moved(skill):
    lessons(skill, (1, "Apple. (supersedes 1234567)"))
    [lesson] = report("recall", skill)["entries"]
    run("review", skill, "--move", lesson["id"], "--to", other := make_skill(skill / "../other"))
    assert recalled(other) == ["Apple."]


def test_an_id_that_two_lessons_share_does_not_echo_the_rejected_one(skill):
    bullet = f"- [{ago(1)}] Skip it.\n"
    write(skill / RAW, f"## Domain Knowledge\n### Staging\n{bullet}### Live\n{bullet}")
    ids = {entry["text"][:4]: entry["id"] for entry in report("recall", skill)["entries"]}
    run("review", skill, "--reject", ids["Live"])
    error = run("mark", skill, "--helped", ids["Live"][:7], code=1).stderr
    assert ("Staging" in error, "Live" in error, ids["Live"] in error) == (True, False, True)


def test_only_what_would_change_something_is_offered_and_the_least_used_make_room(skill):
    lessons(skill, (9, "Helped."), (5, "Newer."), (8, "Older."), name=APPROVED)
    append(skill, "Mine.", "--local")
    run("mark", skill, "--helped", report("recall", skill, "helped")["entries"][0]["id"])
    [inbox] = gather([memory.read(Home.at(skill))], date.today())
    offered = {lesson.words: actions.allowed(inbox, lesson) for lesson in inbox.lessons}
    assert offered["Newer."] == ["reword", "join", "reject", "retire", "move"]
    assert offered["Mine."] == ["reject", "retire", "move"]
    ranked = [lesson.words for lesson in actions.least_used(inbox.lessons)]
    assert ranked == ["Older.", "Newer.", "Helped."]


def test_no_line_is_taken_from_a_file_whose_open_comment_hides_others(skill):
    lesson = append(skill, "Apple.")
    run("review", skill, "--approve", lesson)
    write(skill / APPROVED, read(skill / APPROVED) + "<!--\n- [2026-01-02] Hidden.\n")
    before = snapshot(skill)
    run("review", skill, "--retire", lesson, code=1)
    assert snapshot(skill) == before


def test_words_that_would_not_read_back_are_not_approved(skill):
    run("review", skill, "--approve", append(skill, "Apple."), "--text", f"[{ago(0)}] X", code=1)
    assert recalled(skill, "--approved") == []


def test_a_merge_refuses_a_side_with_an_open_comment_and_sorts_the_archive():
    base = "## Domain Knowledge\n- [2026-01-05] B.\n"
    ours, theirs = base + "- [2026-01-09] C.\n", base + "- [2026-01-01] A.\n"
    with pytest.raises(Refusal, match="never closes"):
        merge(Path(RAW), base, ours, theirs + "<!--\n- [2026-01-02] Hidden.\n")
    for name, order in ((RAW, "BCA"), ("learnings.archive.md", "ABC")):
        lines = merge(Path(name), base, ours, theirs).splitlines()[1:]
        assert "".join(line[-2] for line in lines) == order


def test_ids_do_not_change_for_the_spelling_that_most_people_type():
    text = "Set DB_URL, pass *all* of **this** and `_x_`, and see https://a.test/b_c."
    assert spelling(text) == text


def test_marks_that_a_pack_has_are_not_packed_again(skill, repo):
    lesson = append(skill, "Apple.", days=30)
    for days in range(8):
        run("mark", skill, "--helped", lesson, "--date", ago(days))
    run("tidy", skill, "--apply")
    folder = skill / "learnings.marks"
    for name in [name for name in os.listdir(folder) if name[10] == "."]:
        shutil.copy(folder / name, folder / name.replace(".", "-", 1))
    [pack] = [path for path in folder.iterdir() if len(read(path).split()) == 8]
    pack.unlink()
    before = snapshot(skill)
    run("tidy", skill, "--apply")
    assert snapshot(skill) == before


def test_a_staging_folder_that_is_a_link_is_not_cleared(skill, work):
    append(skill, "Apple.")
    outside = write(work / "outside/precious", "Keep me.").parent
    (skill / ".learnings-staging").symlink_to(outside)
    run("recall", skill)
    assert snapshot(outside) == {"precious": b"Keep me."}


def test_a_marked_conflict_is_proposed_once_and_its_sides_are_not_joined_unworded(skill):
    pair = append(skill, "Cache the token.", days=5), append(skill, "Do not cache the token.")
    run("mark", skill, "--conflict", *pair)
    assert kinds(skill) == ["conflict"]
    plan = f"approve . {pair[0]}\njoin . {pair[1]}\n"
    assert "conflict" in run("review", skill, "--from", "-", stdin=plan, code=1).stderr


def test_approving_one_side_leaves_a_conflict_open_and_approving_it_again_answers_it(skill):
    first = append(skill, "Apple.", days=5)
    append(skill, "Birch.", "--conflicts", first)
    for expected in (["conflict"], []):
        run("review", skill, "--approve", first)
        assert kinds(skill) == expected


def test_a_plan_by_hand_answers_a_wrong_mark_on_a_lesson_that_was_approved_already(skill):
    run("review", skill, "--approve", lesson := append(skill, "Apple."))
    run("mark", skill, "--wrong", lesson)
    run("review", skill, "--from", "-", stdin=f"approve . {lesson}")
    assert kinds(skill) == []


def test_retiring_makes_room_at_the_cap_and_rejecting_an_unreviewed_lesson_does_not(skill):
    lessons(skill, *unrelated(60), name=APPROVED)
    old = report("recall", skill)["entries"][0]["id"]
    new, other = append(skill, "Apple."), append(skill, "Birch.")
    run("review", skill, "--approve", new, "--reject", other, code=1)
    run("review", skill, "--approve", new, "--retire", old)


def test_an_approved_lesson_takes_another_in_under_its_own_words(skill):
    first, second = append(skill, "Apple.", days=5), append(skill, "Birch.")
    run("review", skill, "--approve", first)
    run("review", skill, "--from", "-", stdin=f"approve . {first}\njoin . {second}\n")
    assert recalled(skill) == ["Apple."]


def test_a_new_wording_may_not_be_that_of_a_lesson_that_the_call_turns_down(skill):
    first, second = append(skill, "Apple."), append(skill, "Birch.")
    run("review", skill, "--reject", second, "--approve", first, "--text", "Birch.", code=1)


def test_repeats_of_an_approved_lesson_are_related_to_it_and_not_promoted_beside_it(skill):
    run("review", skill, "--approve", first := append(skill, "Apple.", days=9, section="open"))
    append(skill, "Birch.", "--confirms", first, days=5, section="open")
    assert kinds(skill) == ["related"]


def test_a_conflict_with_a_local_note_is_never_kept_as_a_shared_question(skill):
    run("review", skill, "--approve", first := append(skill, "Apple.", days=5))
    append(skill, "My secret plan.", "--local", "--conflicts", first)
    run("review", skill, "--approve", proposals(skill, "conflict")[0]["id"], code=1)
    assert "secret" not in read(skill / APPROVED)


def test_undoing_a_move_leaves_no_words_behind(skill):
    other = make_skill(skill.with_name("other"))
    run("review", skill, "--approve", lesson := append(skill, "Apple."))
    run("review", skill, "--move", lesson, "--to", other)
    assert f"undid move {lesson}" in run("review", skill, "--undo").stdout
    assert (recalled(skill, "--approved"), kinds(skill)) == (["Apple."], [])
    assert b"Apple" not in b"".join(snapshot(other).values())


def test_an_undated_sighting_of_an_approved_mistake_is_no_relapse(skill):
    run("review", skill, "--approve", append(skill, "Apple.", days=5))
    write(skill / RAW, read(skill / RAW) + "- Apple.\n")
    assert proposals(skill, code=1) == []


def test_marks_are_not_written_through_a_linked_folder(skill, work):
    lesson = append(skill, "Apple.")
    (work / "outside").mkdir()
    (skill / "learnings.marks").symlink_to(work / "outside")
    run("mark", skill, "--helped", lesson, code=1)
    assert snapshot(work / "outside") == {}


def test_a_decision_with_no_time_is_reported_and_not_obeyed_blindly(skill):
    lesson = append(skill, "Apple.")
    decisions(skill, {"schema_version": 2, "action": "reject", "entries": [lesson], "call": "x"})
    assert "not a decision" in run("review", skill, "--approve", lesson, code=1).stderr


def test_conflict_markers_in_a_code_block_are_text(skill):
    write(skill / RAW, f"## Open Questions\n- [{ago(1)}] Apple.\n\n```\n<<<<<<< ours\n```\n")
    append(skill, "Birch.")
    assert recalled(skill) == ["Birch.", "Apple."]


def test_a_bare_id_in_an_old_decision_does_not_mean_an_entry_written_later(skill):
    lesson = append(skill, "Apple.")
    record = {"schema_version": 1, "action": "reject", "entries": [lesson]}
    decisions(skill, {**record, "date": ago(30)})
    assert recalled(skill) == ["Apple."]


def test_a_link_to_a_missing_file_is_not_read_as_an_empty_home(skill, work):
    (skill / RAW).symlink_to(work / "unmounted" / RAW)
    assert "mend the link" in run("recall", skill, code=2).stderr


def test_a_merge_that_would_change_how_an_entry_reads_is_refused():
    base = "## Domain Knowledge\n\n- [2026-01-01] Apple.\n"
    ours, theirs = base + "\nNever:\n", base + "- [2026-01-02] Birch.\n"
    with pytest.raises(Refusal):
        merge(Path(RAW), base, ours, theirs)


def test_a_decision_of_an_unknown_action_is_reported(skill):
    lesson = append(skill, "Apple.")
    decisions(skill, {"schema_version": 1, "action": "rejcet", "entries": [lesson]})
    assert f"{DECISIONS}:1" in run("consolidate", skill, code=1).stderr


def test_a_lesson_is_not_both_approved_and_dismissed_in_one_call(skill):
    lesson = append(skill, "Apple.")
    refused = run("review", skill, "--approve", lesson, "--dismiss", lesson, code=1)
    assert "about one lesson" in refused.stderr


def test_forget_names_another_lesson_that_has_the_same_words_in_it(skill):
    gone, staying = append(skill, "Acme is late"), append(skill, "Since Acme is late, bill early.")
    said = run("review", skill, "--forget", gone).stdout
    assert (f"{staying} is another" in said, f"{gone} is another" in said) == (True, False)


def test_a_local_note_that_another_supersedes_leaves_the_review(skill):
    old = append(skill, "Apple.", "--local", days=200)
    append(skill, "Birch.", "--local", "--supersedes", old)
    [inbox] = gather([memory.read(Home.at(skill))], date.today())
    assert inbox.lessons.find(old).state == "superseded"


def test_dismissing_a_disputed_lesson_takes_it_out_of_the_inbox(skill):
    lesson = append(skill, "Apple.")
    run("mark", skill, "--wrong", lesson)
    run("review", skill, "--dismiss", lesson)
    assert lesson not in run("review", skill, "--plan").stdout


def test_a_repeat_that_was_there_at_the_approval_is_no_relapse(skill):
    lesson = append(skill, "Apple.", days=9)
    append(skill, "Birch.", "--confirms", lesson)
    run("review", skill, "--approve", lesson)
    assert "relapse" not in kinds(skill)


def test_the_audit_counts_a_relapse_and_no_other_proposal(skill):
    run("review", skill, "--approve", append(skill, "Apple.", days=9))
    append(skill, "Apple.")
    assert report("audit", skill)["skills"][0]["relapses"] == 1


@pytest.mark.parametrize(("days", "is_proposed"), [(20, False), (21, True)])
def test_a_helpful_lesson_is_outgrown_three_weeks_after_its_approval(skill, days, is_proposed):
    lessons(skill, (days, "Apple."), name=APPROVED)
    [entry] = report("recall", skill)["entries"]
    for day in range(5):
        run("mark", skill, "--helped", entry["id"], "--date", ago(day))
    assert ("promote-out" in kinds(skill)) == is_proposed


def test_a_question_goes_under_the_section_that_was_asked_for(skill):
    append(skill, "Birch.", "--conflicts", append(skill, "Apple.", days=5))
    [conflict] = proposals(skill, "conflict")
    said = run("review", skill, "--approve", conflict["id"], "--section", "domain").stdout
    assert "under Domain Knowledge" in said


def test_a_remark_after_a_finished_sentence_is_no_part_of_the_lesson(skill):
    lessons(skill, (2, "Apple. <!-- check this -->"))
    assert recalled(skill) == ["Apple."]


def test_a_rejection_survives_a_formatter_that_respells_emphasis(skill):
    lessons(skill, (2, "Do *not* retry."))
    run("review", skill, "--reject", report("recall", skill)["entries"][0]["id"])
    lessons(skill, (2, "Do _not_ retry."))
    assert recalled(skill) == []


def test_two_approvals_that_replace_one_lesson_free_one_place(skill):
    lessons(skill, *unrelated(60, days=9), name=APPROVED)
    old = report("recall", skill)["entries"][0]["id"]
    first, second = (append(skill, text, "--supersedes", old) for text in ("Apple.", "Birch."))
    refused = run("review", skill, "--approve", first, "--approve", second, code=1)
    assert "61 approved lessons" in refused.stderr


def test_rewording_a_line_that_has_no_raw_entry_can_be_undone(skill):
    lessons(skill, (9, "Apple."), name=APPROVED)
    [entry] = report("recall", skill)["entries"]
    run("review", skill, "--approve", entry["id"], "--text", "Birch.")
    run("review", skill, "--undo")
    assert recalled(skill, "--approved") == ["Apple."]


def test_two_lessons_that_are_rejected_together_stay_two(skill):
    first = append(skill, "Apple.", days=9)
    append(skill, "Apple.", days=5)
    second = append(skill, "Birch.")
    run("review", skill, "--reject", first, second)
    run("review", skill, "--approve", second)
    assert recalled(skill) == ["Birch."]


def test_a_conflict_that_is_kept_as_a_question_is_not_proposed_again(skill):
    lessons(skill, (9, "Cache the token."), (3, "Never cache the token."))
    [conflict] = proposals(skill, "conflict")
    run("review", skill, "--approve", conflict["id"])
    assert "conflict" not in kinds(skill)
