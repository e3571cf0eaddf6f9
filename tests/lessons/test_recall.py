import pytest

from tests.support import append, lessons, make_skill, recalled, report, run, unrelated


@pytest.fixture
def stocked(skill):
    lessons(skill, (30, "Embed every font."), name="learnings.consolidated.md")
    lessons(skill, (1, "Proxy is on port nine."), name="learnings.local.md")
    lessons(skill, (2, "Retries need backoff."), (1, "Deleting needs no approval. (auto)"))
    return skill


def test_approved_come_first_and_the_rest_are_marked(stocked):
    first, local, raw = run("recall", stocked).stdout.splitlines()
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
    assert text.splitlines()[-1].startswith(f"{81 - len(text.splitlines())} left out")


def test_both_sides_of_a_conflict_come_together_or_not_at_all(skill):
    first = append(skill, "Sign with the account key.", days=9)
    append(skill, "Only ephemeral certificates are accepted.", "--conflicts", first)
    assert len(recalled(skill, "account")) == 2
    assert f"conflicts with {first}" in run("recall", skill).stdout
    assert report("recall", skill, "--budget", 170) == {"entries": [], "left_out": 2}
