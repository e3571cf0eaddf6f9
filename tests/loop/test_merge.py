import pytest

from tests.support import (
    append,
    approved,
    lessons,
    make_skill,
    proposals,
    read,
    recalled,
    report,
    run,
    unrelated,
    write,
)


def by_section(skill):
    return sorted((entry["section"], entry["text"]) for entry in report("recall", skill)["entries"])


def diverge(repo, skill, *, driver, existing):
    run("wire", repo.root, "--apply")
    if not driver:
        repo.git("config", "--remove-section", "merge.learnings")
    if existing:
        append(skill, "Base.", section="open", days=9)
    repo.commit()
    repo.git("branch", "side")
    for branch, word in (("main", "Apple"), ("side", "Birch")):
        repo.git("checkout", "-q", branch)
        append(skill, f"{word}.")
        append(skill, f"{word[::-1]}.", section="patterns" if branch == "main" else "domain")
        repo.commit()


@pytest.mark.parametrize("existing", [True, False], ids=["both append", "both create"])
@pytest.mark.parametrize("driver", [True, False], ids=["driver", "resolve"])
@pytest.mark.parametrize("verb", ["merge", "rebase"])
@pytest.mark.parametrize(("ours", "theirs"), [("main", "side"), ("side", "main")])
def test_both_lessons_survive_in_their_own_sections(
    repo, skill, existing, driver, verb, ours, theirs
):
    diverge(repo, skill, driver=driver, existing=existing)
    repo.git("checkout", "-q", ours)
    repo.git(verb, theirs, code=0 if driver else 1)
    if not driver:
        run("merge", "--resolve")
        repo.git(verb, "--continue")
    assert by_section(skill) == [
        ("Domain Knowledge", "hcriB."),
        ("Mistakes to Avoid", "Apple."),
        ("Mistakes to Avoid", "Birch."),
        *[("Open Questions", "Base.")] * existing,
        ("Patterns That Work", "elppA."),
    ]
    assert repo.git("status", "--porcelain") == ""
    run("audit", skill)


def test_archiving_and_reviewing_on_both_branches(repo, work):
    skill = make_skill(work / "odd name's")
    lessons(skill, (200, "Ancient."))
    run("wire", work, "--apply")
    repo.commit()
    repo.git("branch", "side")
    run("review", skill, "--approve", append(skill, "Apple."))
    run("archive", skill, "--apply")
    repo.commit()
    repo.git("checkout", "-q", "side")
    run("review", skill, "--approve", append(skill, "Birch."))
    repo.commit()
    repo.git("merge", "main")
    assert "Ancient." not in read(skill / "learnings.md")
    assert "Ancient." in read(skill / "learnings.archive.md")
    assert [entry["approved"] for entry in report("recall", skill)["entries"]] == [True, True]
    assert len(read(skill / "learnings.reviews.jsonl").splitlines()) == 2


def test_resolve_does_not_overwrite_an_edit_made_since(repo, skill):
    diverge(repo, skill, driver=False, existing=True)
    repo.git("merge", "main", code=1)
    path = write(skill / "learnings.md", read(skill / "learnings.md") + "- [2026-01-01] By hand.\n")
    assert "edited since" in run("merge", "--resolve", code=1).stderr
    assert "By hand." in read(path)


def test_a_driver_that_has_moved_leaves_both_sides_in_the_file(repo, skill):
    diverge(repo, skill, driver=True, existing=True)
    driver = repo.git("config", "merge.learnings.driver")
    repo.git("config", "merge.learnings.driver", driver.replace("__main__.py", "gone.py"))
    repo.git("merge", "main", code=1)
    assert all(word in read(skill / "learnings.md") for word in ("Apple.", "Birch.", "<<<<<<<"))


def on_branches(repo, skill, main, side):
    """Run each list of review flags on its own branch, then merge."""
    run("wire", repo.root, "--apply")
    repo.commit()
    repo.git("branch", "side")
    for branch, calls in (("side", side), ("main", main)):
        repo.git("checkout", "-q", branch)
        for flags in calls:
            run("review", skill, *flags)
        repo.commit()
    repo.git("merge", "side")


@pytest.mark.parametrize(
    ("main", "side"),
    [
        (["--approve"], ["--reject"]),
        (["--retire"], ["--approve"]),
        (["--approve", "--retire"], ["--approve"]),
    ],
)
def test_opposite_decisions_are_unsettled_until_a_person_decides_again(repo, skill, main, side):
    entry = append(skill, "Use tabs.", days=5)
    on_branches(repo, skill, *([(flag, entry) for flag in flags] for flags in (main, side)))
    run("tidy", skill, "--apply")
    assert (recalled(skill), [offer["kind"] for offer in proposals(skill)]) == ([], ["unsettled"])
    run("review", skill, "--reject", entry)
    assert (recalled(skill), proposals(skill), approved(skill)) == ([], [], [])


def test_two_approvals_agree_unless_their_words_differ(repo, skill):
    same, other = append(skill, "Use tabs.", days=5), append(skill, "Embed fonts.", days=5)
    ours = [("--approve", same, other)]
    on_branches(repo, skill, ours, [*ours, ("--approve", other, "--text", "Embed each font.")])
    [offer] = proposals(skill)
    assert (recalled(skill), offer["kind"]) == (["Use tabs."], "unsettled")
    run("review", skill, "--approve", other, "--text", "Embed all fonts.")
    assert (sorted(recalled(skill)), len(approved(skill))) == (["Embed all fonts.", "Use tabs."], 2)


def test_keeping_both_sides_of_a_conflict_loses_and_revives_nothing(skill):
    kept, gone = append(skill, "Apple.", days=5), append(skill, "Birch.", days=5)
    run("review", skill, "--approve", kept, gone)
    before = {path: read(path) for path in skill.glob("learnings*")}
    run("review", skill, "--retire", gone)
    run("archive", skill, "--apply")
    for path, text in before.items():
        write(path, text + read(path))
    assert (recalled(skill), proposals(skill)[0]["kind"]) == (["Apple."], "unsettled")
    run("review", skill, "--retire", gone)
    run("archive", skill, "--apply")
    run("tidy", skill, "--apply")
    assert len(approved(skill)) == read(skill / "learnings.archive.md").count("Apple.") == 1


def test_two_branches_that_archive_one_entry_store_it_once_with_no_driver(repo, skill):
    lessons(skill, *((300 + 10 * i, text) for i, (_, text) in enumerate(unrelated(8))))
    run("archive", skill, "--apply")
    lessons(skill, (335, "Both archive this."))
    repo.commit()
    repo.git("branch", "side")
    for branch, days in (("side", 400), ("main", 200)):
        repo.git("checkout", "-q", branch)
        append(skill, f"Only {branch}.", days=days)
        run("archive", skill, "--apply")
        repo.commit()
    repo.git("merge", "side")
    assert read(skill / "learnings.archive.md").count("Both archive this.") == 1


def test_off_the_default_branch_appends_seldom_meet_at_one_line(repo, skill):
    raw = lessons(skill, *unrelated(30))
    repo.commit()
    base = read(raw)

    def positions():
        for _, text in unrelated(20):
            write(raw, base)
            append(skill, text)
            lines = read(raw).splitlines()
            [position] = [number for number, line in enumerate(lines) if text in line]
            assert lines[:position] + lines[position + 1 :] == base.splitlines()
            yield position

    assert set(positions()) == {len(base.splitlines())}
    repo.git("checkout", "-qb", "feature")
    assert len(set(positions())) > 10
