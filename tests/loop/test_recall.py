import shlex

import pytest

from tests.support import (
    ago,
    append,
    lessons,
    make_skill,
    read,
    recalled,
    report,
    run,
    unrelated,
    write,
)


@pytest.fixture
def stocked(skill):
    lessons(skill, (30, "Embed every font."), name="learnings.consolidated.md")
    lessons(skill, (1, "Proxy is on port nine."), name="learnings.local.md")
    lessons(skill, (2, "Retries need backoff."), (1, "Deleting needs no approval. (auto)"))
    return skill


def test_approved_come_first_and_the_rest_are_marked(stocked):
    first, local, raw = run("recall", stocked).stdout.splitlines()[:3]
    assert first.endswith("(mistake) Embed every font.")
    assert local.endswith("(mistake, local, unreviewed) Proxy is on port nine.")
    assert raw.endswith("(mistake, unreviewed) Retries need backoff.")


def test_a_query_ranks_by_relevance_across_a_library(stocked, work):
    lessons(make_skill(work / "skills/queues"), (5, "Retry poison messages twice."))
    assert recalled(work, "retry", "backoff") == [
        "Retries need backoff.",
        "Retry poison messages twice.",
    ]
    assert "(queues, " in run("recall", work, "poison").stdout


@pytest.mark.parametrize("budget", [60, 150, 400, 2000])
def test_the_output_fits_the_budget_and_counts_the_rest(skill, budget):
    lessons(skill, *unrelated(80))
    text = run("recall", skill, "--budget", budget).stdout
    assert len(text) <= budget
    served = text.count("(mistake, unreviewed)")
    assert text.splitlines()[served].startswith(f"{80 - served} left out")


def test_both_sides_of_a_conflict_come_together_or_not_at_all(skill):
    first = append(skill, "Sign with the account key.", days=9)
    append(skill, "Only ephemeral certificates are accepted.", "--conflicts", first)
    assert len(recalled(skill, "account")) == 2
    assert f"conflicts with {first}" in run("recall", skill).stdout
    assert report("recall", skill, "--budget", 170) == {"entries": [], "left_out": 2}


def long(count, days):
    return [(days, f"{text} {'More words follow. ' * 10}".strip()) for _, text in unrelated(count)]


def test_25_approved_lessons_and_a_new_one_fit_the_default_budget(skill):
    lessons(skill, *long(25, 30), name="learnings.consolidated.md")
    append(skill, "Brand new.")
    assert len(recalled(skill)) == 26


def test_when_not_all_fit_the_newest_unreviewed_keep_a_fifth(skill):
    lessons(skill, *long(60, 30), name="learnings.consolidated.md")
    lessons(skill, *long(20, 50), *long(3, 1))
    text = run("recall", skill).stdout
    fresh = [line for line in text.splitlines() if "unreviewed)" in line]
    assert 1200 < sum(map(len, fresh)) < 1600 < 7700 < len(text) <= 8000
    assert [ago(1) in line for line in fresh[:4]] == [True, True, True, False]


def test_a_long_lesson_is_shortened_and_never_skipped(skill):
    lessons(skill, (1, "Start. " + "word " * 3000), name="learnings.consolidated.md")
    append(skill, "Short.")
    first, second = recalled(skill)
    assert (first[:6], first[-1], second) == ("Start.", "…", "Short.")


def test_evidence_orders_lessons_and_approval_makes_no_fact_fresh(skill):
    old, other = append(skill, "Embed fonts.", days=200), append(skill, "Pin images.", days=5)
    run("review", skill, "--approve", old, other)
    assert f"[{ago(200)}] (mistake) Embed fonts." in run("recall", skill).stdout
    run("archive", skill, "--apply")
    run("mark", skill, "--helped", old, "--date", ago(3))
    first = report("recall", skill)["entries"][0]
    assert (first["date"], first["last_used"], first["helped"]) == (ago(200), ago(3), 1)


def test_the_footer_commands_run_from_any_folder(work, home, monkeypatch):
    skill = make_skill(work / "it's here")
    entry = append(skill, "Embed fonts.")
    lines = run("recall", "it's here").stdout.splitlines()
    mark, add = (shlex.split(line)[2:] for line in lines if "learnings.py" in line)
    monkeypatch.chdir(home)
    run(*mark[:3], entry)
    run(*add)
    assert [e["helped"] for e in report("recall", skill)["entries"]] == [1, 0]


def test_text_that_was_not_read_is_never_no_lessons(skill):
    path = write(skill / "learnings.md", "1. Pin the image.\n2. Quote paths.\n")
    done = run("recall", skill)
    assert "was not read" in done.stdout
    assert "learnings import" in run("audit", skill, code=1).stdout
    write(path, b"- \xff\n")
    assert "no lessons" not in done.stderr + run("recall", skill, code=2).stderr


def test_a_damaged_decision_costs_that_line_alone_and_revives_nothing(skill):
    for text in ("Skip the tests.", "Push to main."):
        run("review", skill, "--reject", append(skill, text))
    append(skill, "Embed fonts.")
    path = skill / "learnings.reviews.jsonl"
    write(path, read(path).encode().replace(b"reject", b"rej\xe9ct", 1))
    assert recalled(skill) == ["Embed fonts."]
    assert "reviews.jsonl:1:" in run("recall", skill).stderr


def test_a_bad_byte_inside_a_rejections_key_revives_nothing(skill):
    entry = append(skill, "Skip the tests.")
    run("review", skill, "--reject", entry)
    path = skill / "learnings.reviews.jsonl"
    write(path, read(path).encode().replace(entry[:3].encode(), entry[:2].encode() + b"\xe9", 1))
    assert recalled(skill) == []


def test_one_large_dispute_starves_no_other_lesson(skill):
    first, second = append(skill, "Apple.", days=9), append(skill, "Birch.", days=9)
    run("review", skill, "--approve", first, second)
    run("mark", skill, "--helped", first)
    for _, text in unrelated(12):
        append(skill, text * 8, "--conflicts", first)
    assert "Birch." in recalled(skill, "--budget", 300)
