"""A short weekly review: `--since`, idle lessons, moves in plans, and where a lesson retires to."""

import shutil

import pytest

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
    token,
    unrelated,
    write,
)

APPROVED = "learnings.consolidated.md"


def listed(*arguments):
    plan = run("review", *arguments, "--plan").stdout
    return [line.split()[2] for line in plan.splitlines() if line.startswith("skip")]


def test_since_shows_what_is_new_has_new_evidence_or_is_unsettled_and_counts_the_rest(skill):
    old = [append(skill, text, days=30) for _, text in unrelated(7)]
    new = append(skill, "Embed fonts.", days=7)
    run("mark", skill, "--helped", old[0])
    run("append", skill, "--confirms", old[1])
    run("mark", skill, "--wrong", old[2], "--date", ago(7))
    run("mark", skill, "--wrong", old[3], "--date", ago(8))
    run("review", skill, "--approve", old[4])
    write(skill / APPROVED, "")
    shown = listed(skill, "--since", ago(7))
    assert (shown[0], set(shown)) == (old[4], {new, *old[:3], old[4]})
    for flags in ([], ["--plan"]):
        assert "left out 3" in run("review", skill, "--since", ago(7), *flags).stdout
    assert report("review", skill, "--since", ago(7))["skills"][0]["hidden"] == 3


@pytest.mark.parametrize("revive", ["--helped", "--confirms", "--approve", "--dismiss"])
def test_a_lesson_unused_for_half_a_year_is_idle_and_still_delivered(skill, revive):
    rows = (180, "Use tabs."), (179, "Embed fonts.")
    lessons(skill, *rows, section="Patterns That Work", name=APPROVED)
    [offer] = proposals(skill)
    assert (offer["kind"], offer["entries"][0]["text"]) == ("idle", "Use tabs.")
    assert len(recalled(skill, "--approved")) == 2
    verb = {"--helped": "mark", "--confirms": "append"}.get(revive, "review")
    run(verb, skill, revive, offer["entries"][0]["id"])
    assert (proposals(skill), len(recalled(skill, "--approved"))) == ([], 2)


@pytest.mark.parametrize(
    ("to", "code"),
    [
        ("tests/Real.php", 0),
        ("tests/Real.php::test_it", 0),
        ("tests/Real.php:12, the retry case", 0),
        ("Real.php", 0),
        ("SKILL.md", 0),
        ("tests/", 0),
        ("the lint rule eslint/no-tabs, since v1.2", 0),
        ("https://example.com/a/b.html", 0),
        ("tests/DoesNotExist.php", 1),
        ("`lint/tabs.py`, which CI runs", 1),
        ("tests/unit", 1),
        ("Missing.md#tabs", 1),
    ],
)
def test_a_lesson_retires_only_to_a_path_that_exists(skill, repo, to, code):
    write(repo.root / "tests/Real.php", "")
    repo.commit()
    run("review", skill, "--retire", append(skill, "Use tabs."), "--to", to, code=code)
    assert recalled(skill) == ["Use tabs."] * code


def test_a_plan_moves_lessons_between_all_three_homes_and_one_undo_returns_them(skill, repo, home):
    namesake, spaced = (make_skill(repo.root / name) for name in ("project", "two words"))
    targets = {"project": "project", "personal": "personal", "./project": namesake}
    targets['"two words"'] = spaced
    ids = [append(skill, text) for _, text in unrelated(4)]
    plan = "".join(f"move:{to} skills/webhooks {ref}\n" for to, ref in zip(targets, ids))
    before = run("review", ".", "--plan").stdout
    run("review", ".", "--from", "-", stdin=plan)
    for target, lesson in zip(targets.values(), ids):
        assert [entry["id"] for entry in report("recall", target)["entries"]] == [lesson]
    after = run("review", ".", "--plan").stdout
    assert f"skip project {ids[0]}" in after
    assert f"skip ./project {ids[2]}" in after
    assert home.name not in read(skill / "learnings.reviews.jsonl")
    run("review", ".", "--from", "-", stdin=after)
    run("review", ".", "--undo")
    assert (run("review", ".", "--plan").stdout, recalled("personal")) == (before, [])


def test_a_move_takes_along_what_the_lesson_superseded(skill):
    other = make_skill(skill.with_name("other"))
    first = append(skill, "Use the v1 endpoint.", days=9)
    second = append(skill, "Use v2.", "--supersedes", first, days=5)
    third = append(skill, "Use v3.", "--supersedes", second)
    assert first in run("review", skill, "--move", third, "--to", other).stdout
    assert (recalled(skill), recalled(other)) == ([], ["Use v3."])
    run("review", skill, "--undo")
    assert (recalled(skill), recalled(other)) == (["Use v3."], [])


@pytest.mark.parametrize(("taken", "is_recalled"), [(149, True), (150, False)])
def test_a_moved_lesson_leaves_the_archive_if_there_is_room(skill, taken, is_recalled):
    other = make_skill(skill.with_name("other"))
    lessons(other, *unrelated(taken, days=20))
    lesson = append(skill, "Use tabs.", days=3)
    run("archive", skill, "--before", ago(0), "--apply")
    run("review", skill, "--move", lesson, "--to", other)
    assert ("Use tabs." in recalled(other), lesson in listed(other)) == (is_recalled, True)
    run("review", skill, "--undo")
    assert (recalled(skill), recalled(skill, "tabs")) == ([], ["Use tabs."])


def test_the_same_entry_cannot_be_saved_again_where_it_was_moved_from(skill):
    other = make_skill(skill.with_name("other"))
    run("review", skill, "--move", append(skill, "Use tabs."), "--to", other)
    assert "moved" in run("append", skill, "--section=open", "--text=Use tabs.", code=1).stderr


@pytest.mark.parametrize("obstacle", ["secret", "raw cap", "approved cap", "verdict", "itself"])
def test_a_move_that_would_harm_its_target_is_refused_whole(skill, obstacle):
    other = make_skill(skill.with_name("other"))
    lessons(skill, (3, f"Use {token()}." if obstacle == "secret" else "Use tabs."))
    [lesson] = listed(skill)
    if obstacle == "raw cap":
        lessons(other, *unrelated(150))
    elif obstacle == "approved cap":
        run("review", skill, "--approve", lesson)
        lessons(other, *unrelated(60), name=APPROVED)
    elif obstacle == "verdict":
        run("review", other, "--reject", append(other, "Use tabs."))
    before = snapshot(skill.parent)
    run("review", skill, "--move", lesson, "--to", skill if obstacle == "itself" else other, code=1)
    assert snapshot(skill.parent) == before


def test_a_refused_plan_names_every_bad_line(skill):
    ids = [append(skill, text) for _, text in unrelated(16)]
    lines = [f"reword . {lesson} One. Two. Three." for lesson in ids[:12]]
    lines += [f"aprove . {ids[12]}", f"move:nowhere . {ids[13]}", f"reject . {ids[14]} Other words"]
    lines += [f"approve . {ids[15]}", f"reject . {ids[15]}"]
    before = snapshot(skill)
    error = run("review", skill, "--from", "-", stdin="\n".join(lines), code=1).stderr
    assert [n for n in range(1, 18) if f"line {n}: " not in error] == [16]
    assert snapshot(skill) == before


@pytest.mark.parametrize("has_closing_comment", [True, False])
def test_an_approval_answers_a_wrong_mark_only_if_the_plan_knew_of_it(skill, has_closing_comment):
    lesson = append(skill, "Retry on every error.")
    run("mark", skill, "--wrong", lesson)
    plan = run("review", skill, "--plan").stdout.replace("\nskip", "\napprove")
    plan = plan if has_closing_comment else f"approve . {lesson}"
    assert "marked wrong" in run("review", skill, "--from", "-", stdin=plan).stdout
    [served] = report("recall", skill, "--approved")["entries"]
    assert served["disputed"] != has_closing_comment


def findings(skill, code):
    return [row["code"] for row in report("audit", skill, code=code)["skills"][0]["findings"]]


def test_a_move_of_which_git_keeps_one_half_is_a_finding_until_it_is_undone(skill, repo):
    lesson = append(skill, "Use tabs.")
    run("wire", skill, "--apply")
    repo.commit()
    run("review", skill, "--move", lesson, "--to", "project")
    assert findings(skill, 0) == []
    repo.git("commit", "-am", "Only what git tracks")
    repo.git("clean", "-fd")
    assert findings(skill, 1) == ["half-moved"]
    repo.git("restore", "--source=HEAD~", skill / "learnings.md")
    run("review", skill, "--undo", lesson)
    assert (findings(skill, 0), recalled(skill)) == ([], ["Use tabs."])


@pytest.mark.parametrize("onwards", [False, True], ids=["one move", "two moves"])
@pytest.mark.parametrize("flag", ["--forget", "--reject", "--retire", "--approve"])
def test_a_decision_follows_a_move_that_another_branch_made(skill, repo, flag, onwards):
    home, lesson = make_skill(skill.with_name("other")), append(skill, "Use tabs.")
    run("wire", skill.parent, "--apply")
    repo.commit()
    repo.git("checkout", "-qb", "side")
    run("review", skill, flag, lesson)
    repo.commit()
    repo.git("checkout", "-q", "main")
    run("review", skill, "--move", lesson, "--to", home)
    if onwards:
        run("review", home, "--move", lesson, "--to", home := "project")
    repo.commit()
    repo.git("merge", "side")
    assert (recalled(skill), recalled(home)) == ([], [])
    assert len(proposals(home, "unsettled")) == (flag == "--approve")
    assert findings(skill, int(flag == "--approve")) == (
        ["half-moved"] if flag == "--approve" else []
    )
    if flag == "--forget":
        run("tidy", ".", "--apply")
        assert b"tabs" not in b"".join(snapshot(repo.root).values())
    else:
        run("review", home, "--approve", lesson)
        assert recalled(home, "--approved") == ["Use tabs."]


def test_a_decision_stays_behind_once_the_move_is_undone(skill):
    other = make_skill(skill.with_name("other"))
    lesson = append(skill, "Use tabs.")
    append(other, "Use tabs.")
    run("review", skill, "--move", lesson, "--to", other)
    run("review", skill, "--undo")
    run("review", skill, "--reject", lesson)
    assert (recalled(skill), recalled(other)) == ([], ["Use tabs."])


def test_forget_follows_a_chain_of_moves_and_searches_each_homes_history(skill, repo):
    lesson = append(skill, "Acme pays late.", days=5)
    commit = repo.commit()
    run("review", skill, "--move", lesson, "--to", "project")
    run("review", "project", "--move", lesson, "--to", "personal")
    assert commit[:7] in run("review", "personal", "--forget", lesson).stdout
    run("append", skill, "--section=open", "--text=Acme pays late.", code=1)


def test_an_id_that_two_homes_have_is_undone_only_in_a_named_one(skill):
    other = make_skill(skill.with_name("other"))
    for folder in (skill, other):
        run("review", folder, "--reject", lesson := append(folder, "Use tabs."))
    assert "name one" in run("review", skill.parent, "--undo", lesson, code=1).stderr


def test_a_plan_names_the_two_reserved_homes_in_any_letter_case(skill, repo):
    run("review", skill, "--from", "-", stdin=f"Move:Project . {append(skill, 'Use tabs.')}\n")
    assert recalled("project") == ["Use tabs."]


def test_a_lesson_that_git_never_held_survives_a_move_and_a_restore(repo, home):
    append("project", "Pin images.")
    run("wire", "project", "--apply")
    repo.commit()
    lesson = append("personal", "Use tabs.", days=3)
    run("review", "personal", "--approve", lesson, "--text", "Indent with tabs.")
    run("review", "personal", "--move", lesson, "--to", "project")
    assert (recalled("personal"), findings("personal", 0)) == ([], [])
    repo.git("restore", ".")
    assert f"review personal --undo {lesson}" in run("audit", "personal", code=1).stdout
    run("review", "personal", "--undo", lesson)
    assert recalled("personal", lesson, "--approved") == ["Indent with tabs."]
    run("review", "personal", "--move", lesson, "--to", "project")
    run("review", "project", "--forget", lesson)
    assert b"tabs" not in b"".join(snapshot(home).values())


def test_what_one_person_decides_in_personal_never_changes_the_project(repo, home):
    lesson = append("personal", "Use tabs.")
    run("review", "personal", "--move", lesson, "--to", "project")
    shutil.rmtree(home / ".agents")  # as on a teammate's machine
    run("review", "personal", "--forget", append("personal", "Use tabs."))
    assert recalled("project") == ["Use tabs."]
