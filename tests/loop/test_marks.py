import os
import shutil

import pytest

from tests.support import ago, append, proposals, read, recalled, report, run, snapshot, unrelated


def kinds(skill):
    return [proposal["kind"] for proposal in proposals(skill)]


def test_help_counts_once_a_day_for_a_lesson_and_two_days_promote_it(skill):
    entry, twin = append(skill, "Embed fonts."), append(skill, "Pin images.", days=200)
    raw = read(skill / "learnings.md")
    for _ in range(2):
        run("mark", skill, "--helped", entry, twin)
    assert kinds(skill) == [], "and help keeps the old one from ageing out"
    assert [e["helped"] for e in report("recall", skill)["entries"]] == [1, 1]
    run("mark", skill, "--helped", entry, "--date", ago(1))
    assert "helped on 2 days" in proposals(skill, "promote")[0]["why"]
    assert read(skill / "learnings.md") == raw


def test_a_wrong_mark_disputes_and_hides_nothing_until_a_person_answers(skill):
    entry = append(skill, "Embed fonts.", days=9)
    run("review", skill, "--approve", entry)
    run("mark", skill, "--wrong", entry, "--date", ago(1))
    [served] = report("recall", skill, "--approved")["entries"]
    assert (served["state"], served["disputed"], kinds(skill)) == ("approved", True, ["disputed"])
    run("review", skill, "--approve", served["id"])
    assert (kinds(skill), report("recall", skill)["entries"][0]["disputed"]) == ([], False)
    run("mark", skill, "--wrong", served["id"])
    run("review", skill, "--reject", proposals(skill, "disputed")[0]["id"])
    assert recalled(skill) == []


@pytest.mark.parametrize(("flag", "kind"), [("--same", "promote"), ("--conflict", "conflict")])
def test_a_mark_on_a_pair_proposes_and_decides_nothing(skill, flag, kind):
    pair = append(skill, "Embed fonts.", days=9), append(skill, "Glyphs vanish.", days=2)
    run("mark", skill, flag, *pair)
    assert not report("mark", skill, flag, *pair[::-1])["marks"][0]["written"]
    assert (kinds(skill), len(recalled(skill))) == ([kind], 2)
    run("review", skill, "--reject", pair[0])
    assert recalled(skill) == ["Glyphs vanish."]


@pytest.mark.parametrize(
    "bad", ["--wrong 1234567", "--wrong ID", "--same ID ID", "--date 2999-01-01", "--wrong ../x"]
)
def test_one_bad_part_refuses_the_whole_call(skill, bad):
    entry = append(skill, "Embed fonts.")
    before = snapshot(skill)
    run("mark", skill, "--helped", entry, *bad.replace("ID", entry).split(), code=1)
    assert snapshot(skill) == before


def test_git_never_sees_a_mark_on_a_local_note(skill, repo):
    run("wire", skill, "--apply")
    repo.commit()
    run("mark", skill, "--helped", append(skill, "My proxy.", "--local"))
    assert (repo.git("status", "--porcelain"), report("recall", skill)["entries"][0]["helped"]) == (
        "",
        1,
    )


def mark_files(skill):
    return set(os.listdir(skill / "learnings.marks"))


def helped(skill):
    return {entry["helped"] for entry in report("recall", skill)["entries"]}


def test_a_call_adds_one_file_under_a_name_of_its_own_and_touches_no_other(skill):
    ids = [append(skill, text, days=99) for _, text in unrelated(12)]
    twin = shutil.copytree(skill, skill.with_name("twin"))
    for days in range(60, 50, -1):
        before = snapshot(skill)
        run("mark", skill, "--helped", *ids, "--date", ago(days))
        [(_, content)] = snapshot(skill).items() - before.items()
        assert before.items() < snapshot(skill).items()
        assert content.decode().count(f"{ago(days)}.helped.") == 12
    run("mark", twin, "--helped", *ids, "--date", ago(60))
    assert mark_files(twin).isdisjoint(mark_files(skill))


@pytest.mark.parametrize("verb", ["tidy", "archive"])
def test_small_files_go_only_once_git_tracks_their_pack(skill, repo, verb):
    entry = append(skill, "Embed fonts.", days=30)
    for days in range(8):
        run("mark", skill, "--helped", entry, "--date", ago(days))
    repo.commit()
    small = mark_files(skill)
    for _ in range(2):
        run(verb, skill, "--apply")
        [pack] = mark_files(skill) - small
        assert mark_files(skill) > small
    repo.commit()
    run("mark", skill, "--helped", entry, "--date", ago(9))
    run(verb, skill, "--apply")
    assert (len(mark_files(skill)), pack in mark_files(skill), helped(skill)) == (2, True, {9})


def test_outside_a_repository_one_run_folds_and_deletes(skill):
    entry = append(skill, "Embed fonts.", days=30)
    for days in range(8):
        run("mark", skill, "--helped", entry, "--date", ago(days))
    run("tidy", skill, "--apply")
    assert (len(mark_files(skill)), helped(skill)) == (1, {8})


def test_branches_that_mark_and_fold_differently_merge_with_no_driver(skill, repo):
    ids = [append(skill, text, days=99) for _, text in unrelated(40)]
    run("mark", skill, "--helped", *ids, "--date", ago(70))  # git would call this one renamed
    for days in range(60, 52, -1):
        run("mark", skill, "--helped", ids[0], "--date", ago(days))
    repo.commit()
    repo.git("branch", "side")
    for branch, days in (("side", 30), ("main", 20)):
        repo.git("checkout", "-q", branch)
        run("mark", skill, "--helped", ids[0], "--date", ago(days))
        for _ in range(2):
            run("tidy", skill, "--apply")
            repo.commit()
    repo.git("merge", "side")
    assert (len(mark_files(skill)), helped(skill)) == (3, {1, 11})
