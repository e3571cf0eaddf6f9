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


def test_branches_that_mark_and_fold_differently_merge_with_no_driver(skill, repo):
    ids = [append(skill, text, days=99) for _, text in unrelated(12)]
    for days in (60, 59):
        run("mark", skill, "--helped", *ids, "--date", ago(days))
    repo.commit()
    repo.git("branch", "side")
    for branch, span in (("side", (58, 57, 30)), ("main", (58, 56, 55, 20))):
        repo.git("checkout", "-q", branch)
        for days in span:
            run("mark", skill, "--helped", *ids, "--date", ago(days))
        repo.commit()
    repo.git("merge", "side")
    assert len(list((skill / "learnings.marks").glob("*.txt"))) == 2
    assert {entry["helped"] for entry in report("recall", skill)["entries"]} == {8}
