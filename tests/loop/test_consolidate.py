import pytest

from tests.support import (
    ago,
    append,
    lessons,
    make_skill,
    proposals,
    read,
    report,
    run,
    snapshot,
    token,
    unrelated,
    write,
)

LONG = (
    "Collect the frames of each file in a list and concatenate them once at the end, "
    "because doing so "
    "inside the loop copies all accumulated rows on every pass and made the monthly "
    "import quadratic in time."
)


def kinds(skill):
    return [proposal["kind"] for proposal in proposals(skill)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(9, "Quote paths in scripts."), (2, "Always quote the paths in scripts.")], ["promote"]),
        ([(9, LONG), (2, LONG.replace("because", "since").replace("every", "each"))], ["promote"]),
        ([(2, "Quote paths in scripts."), (2, "Always quote the paths in scripts.")], ["related"]),
        ([(90, "Quote paths.")], []),
        ([(91, "Quote paths.")], ["age-out"]),
        ([(200, "Always retry uploads."), (100, "Never retry uploads.")], ["conflict"]),
        ([(9, "Wait 30 s for the lock."), (2, "Wait 300 s for the lock.")], ["conflict"]),
        (
            [(9, "Rotate the staging key weekly."), (2, "Rotate the production key weekly.")],
            ["related"],
        ),
    ],
)
def test_what_is_proposed(skill, rows, expected):
    lessons(skill, *rows)
    assert kinds(skill) == expected


def test_a_lesson_in_between_does_not_join_two_that_conflict(skill):
    lessons(
        skill,
        (9, "Set the upload timeout for the worker to 30 s."),
        (5, "Set the upload timeout for the worker."),
        (2, "Set the upload timeout for the worker to 60 s."),
    )
    assert "conflict" in kinds(skill)
    for proposal in proposals(skill, "promote"):
        assert sum(" s." in entry["text"] for entry in proposal["entries"]) < 2


def test_off_form_lessons_across_sections_give_the_same_proposals(skill):
    write(
        skill / "learnings.md",
        f"## Open Questions\n- [{ago(9)}] Use tabs.\n## Domain Knowledge\n- [{ago(2)}] Use tabs.\n",
    )
    clean = proposals(skill)
    write(
        skill / "learnings.md",
        f"\ufeff## OPEN QUESTIONS\r\n* **{ago(9)}**: Use tabs.\r\n## domain "
        f"knowledge\r\n+ Use tabs. ({ago(2)})",
    )
    assert proposals(skill) == clean
    assert clean[0]["kind"] == "promote"


def test_promote_out_needs_three_cycles_evidence_since_approval_and_peace(skill):
    lessons(skill, (20, "Cache the token."), (30, "Embed fonts."), name="learnings.consolidated.md")
    ids = [entry["id"] for entry in report("recall", skill)["entries"]]
    for days in (40, 1, 2, 3, 4):
        run("mark", skill, "--helped", *ids, "--date", ago(days))
    assert kinds(skill) == []
    run("mark", skill, "--helped", *ids)
    assert [p["entries"][0]["text"] for p in proposals(skill, "promote-out")] == ["Embed fonts."]
    append(skill, "Do not embed fonts.")
    assert kinds(skill) == ["conflict"]


def test_a_lesson_that_cites_a_path_which_git_lost_is_stale(skill, repo):
    write(repo.root / "tools/build.sh", "make\n")
    repo.commit()
    repo.git("mv", "tools/build.sh", "tools/make.sh")
    commit = repo.commit()
    lessons(skill, (3, "Run `tools/build.sh` first."), (2, "Config lives in `etc/never.conf`."))
    [stale] = proposals(skill)
    assert (stale["kind"], stale["entries"][0]["text"][:3]) == ("stale", "Run")
    assert f"commit {commit[:9]} renamed to tools/make.sh" in stale["why"]
    run("review", skill, "--dismiss", stale["id"])
    assert proposals(skill) == []


@pytest.mark.parametrize("verb", ["consolidate", "review", "audit"])
def test_changed_keeps_to_the_skills_that_the_branch_touched(work, repo, verb):
    for name in "ab":
        make_skill(work / name)
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    assert report(verb, ".", "--changed")["skills"] == []
    assert "0 skills" in run(verb, ".", "--changed").stdout
    append(work / "b", "New.")
    assert [one["name"] for one in report(verb, ".", "--changed", "main")["skills"]] == ["b"]


def test_a_correction_of_a_rejected_lesson_is_not_turned_on_the_next_one(skill):
    wrong = append(skill, "The exporter has no Windows support for hooks.", days=9)
    append(skill, "The exporter runs hooks in parallel on Windows.", days=8)
    append(skill, "Correction: the exporter now has Windows support for hooks.", days=2)
    assert [p["entries"][0]["id"] for p in proposals(skill, "conflict")] == [wrong]
    run("review", skill, "--reject", wrong)
    assert "conflict" not in kinds(skill)


def test_related_lessons_show_the_words_that_differ(skill):
    lessons(
        skill, *((9 - i, f"Delete it with `git branch {f}`.") for i, f in enumerate(("-d", "-D")))
    )
    assert "Delete it with `git branch «-D" in run("consolidate", skill).stdout.replace("`«", "«")


def test_apply_prints_lines_that_work_when_pasted_and_writes_nothing(skill):
    lessons(skill, (9, "Use tabs."), (2, "Use tabs."))
    before = snapshot(skill)
    [lesson] = report("recall", skill)["entries"]
    line = f"- [{ago(0)}] Use tabs. (id {lesson['id']}, seen 2x since {ago(9)})"
    assert line in run(skill, "--apply", script="consolidate.py").stdout.splitlines()
    assert snapshot(skill) == before
    write(skill / "learnings.consolidated.md", f"## Mistakes to Avoid\n{line}\n")
    assert kinds(skill) == []


def test_it_warns_when_promotions_would_pass_the_cap(skill):
    lessons(skill, *unrelated(60), name="learnings.consolidated.md")
    lessons(skill, (9, "Use tabs."), (2, "Use tabs."))
    assert "past the cap of 60" in run("consolidate", skill).stderr


def test_a_damaged_entry_is_named_and_the_rest_reported(skill):
    path = lessons(skill, (9, "Use tabs."), (2, "Use tabs."))
    write(path, read(path) + "- [2026-13-01] Broken.\n")
    done = run("consolidate", skill, code=1)
    assert "PROMOTE" in done.stdout
    assert f"{path}:7: invalid date" in done.stderr


def test_a_library_report_puts_decisions_first_and_counts_age_outs(work):
    lessons(make_skill(work / "lib/a"), (200, "Ancient advice."))
    lessons(
        make_skill(work / "lib/deep/b"),
        (9, f"Use {token()}\x1b[2J now."),
        (2, f"Use {token()}\x1b[2J now."),
    )
    text = run("consolidate", work / "lib").stdout
    assert text.startswith("PROMOTE")
    assert "a=1" in text
    assert not any(hidden in text for hidden in ("Ancient", token(), "\x1b"))
    assert "Ancient" in run("consolidate", work / "lib", "--age-outs").stdout
