from datetime import date

import pytest

from learnings_loop.matching.clusters import Matches, Wording, match
from learnings_loop.matching.difference import differing
from learnings_loop.matching.similarity import RELATED_SCORE, rank
from tests.benchmarks import matching

FIVE_TIMES = [
    "Run independent network calls in parallel with a ThreadPoolExecutor.",
    "A loop of slow network calls is faster in a ThreadPoolExecutor.",
    "Use ThreadPoolExecutor.map for independent calls; it keeps their order.",
    "Parallelise independent API calls with a ThreadPoolExecutor and keep the order.",
    "Independent read-only calls belong in a ThreadPoolExecutor, not a loop.",
]
OTHERS = ["Pin the base image by digest.", "Dates in the export are in UTC."]


def matched(texts, *, archived=(), apart=(), one_day=False):
    days = (frozenset({date(2026, 1, 1 if one_day else 1 + at % 28)}) for at in range(len(texts)))
    return match([Wording(t, next(days), at not in archived) for at, t in enumerate(texts)], apart)


@pytest.mark.parametrize("texts", [[], ["..."], ["", "the"], OTHERS])
def test_unlike_lessons_match_nothing(texts):
    assert matched(texts) == Matches([], [], [])


def test_a_lesson_written_five_times_is_one_cluster():
    assert matched(FIVE_TIMES + OTHERS) == Matches([], [], [[0, 1, 2, 3, 4]])


def test_a_chain_of_neighbours_is_not_one_cluster():
    words = "apple brick cloud delta ember flint grape haven ivory joker koala lemon mango".split()
    related = matched([" ".join(words[at : at + 3]) for at in range(11)]).related
    assert related
    assert max(map(len, related)) <= 5


def test_the_score_cuts_off_and_no_count_does():
    texts = [f"{verb} the queue{n} on shard{n}" for n in range(40) for verb in ("Drain", "Watch")]
    assert sorted(matched(texts).related) == [[at, at + 1] for at in range(0, 80, 2)]


def test_a_related_cluster_holds_its_near_copies_whole():
    found = matched([*FIVE_TIMES[:2], FIVE_TIMES[0].replace("with a", "using the")])
    assert found == Matches([[0, 2]], [], [[0, 1, 2]])


def test_a_conflict_is_reported_once_and_its_sides_share_no_cluster():
    texts = ["Cache the token", "Always cache the token.", "Do not cache the token"]
    found = matched(texts)
    assert (found.same, found.related) == ([[0, 1]], [])
    assert [(later, reason) for _, later, reason in found.conflicts] == [(2, "negation")]


def test_many_values_of_one_setting_are_each_shown_without_every_pair():
    conflicts = matched([f"Keep {n} backups of the database." for n in range(2, 22)]).conflicts
    assert len(conflicts) < 20
    assert {at for pair in conflicts for at in pair[:2]} == set(range(20))


def test_pairs_known_to_disagree_stay_apart_even_through_a_third():
    texts = ["Quote paths in scripts.", "Quote the paths in scripts.", "Quote paths in a script."]
    found = matched(texts, apart=[(0, 2)])
    assert found.same
    assert not any({0, 2} <= set(group) for group in found.same + found.related)


def test_archived_wordings_match_only_active_ones():
    texts = ["Wait 30 s", "Wait 300 s", *FIVE_TIMES[:2]]
    assert matched(texts, archived=range(4)) == Matches([], [], [])
    assert matched(texts, archived=(0, 3)) == Matches([], [(0, 1, "changed number")], [[2, 3]])


def test_a_near_copy_is_found_deep_in_the_archive():
    texts = [f"Restart the worker{n} after a deploy." for n in range(1000)]
    found = matched([*texts, "Restart worker3 after the deploy."], archived=range(1000))
    assert found.same == [[3, 1000]]


def test_a_correction_conflicts_with_the_closest_lesson_alone():
    texts = [
        "The export command needs a login.",
        "The export command has no --gzip flag.",
        "Correction: the export command has a --gzip flag since the rewrite.",
    ]
    assert matched(texts).conflicts == [(1, 2, "announced correction")]


def test_a_query_finds_other_forms_and_parts_of_identifiers():
    (score, best), *rest = rank("retrying thread pools", [*OTHERS, "ThreadPool retries twice."])
    assert (best, score >= RELATED_SCORE) == (2, True)
    assert [score for score, _ in rest] == [0, 0]


@pytest.mark.parametrize(
    "marked",
    [
        ["Stream files [under] 5 MB.", "stream files [over] 5 MB"],
        ["Run `git branch [-d]`, then push.", "Run git branch [-D], then push."],
        ["Keep size [<] limit", "Keep size [>] limit"],
        ["Pin [3.10] here", "Pin [3.1 and no other] here"],
        ["部署之[前]备份", "部署之[后]备份"],
        ["Quote [all] paths", "Quote paths", "Quote [long] paths"],
        ["Alone\tand  spaced.\n"],
        ["", "[Something]"],
        [],
    ],
)
def test_differing_words_are_marked(marked):
    texts = [text.replace("[", "").replace("]", "") for text in marked]
    shown = ["".join(f"[{p}]" if lone else p for p, lone in text) for text in differing(texts)]
    assert shown == marked


def test_a_swapped_order_is_marked():
    for pieces in differing(["Run lint before tests", "Run tests before lint"]):
        assert any(lone for _, lone in pieces)


def test_the_tuning_sets_meet_the_targets(tmp_path):
    rows = [row for name in matching.SEEN for row in matching.rows(name)]
    counted = matching.figures(matching.count(rows, tmp_path).values())
    share = {name: part / whole for name, (part, whole) in counted.items()}
    assert share["promotions right"] >= 0.95
    assert share["opposites promoted as one"] == 0
    assert share["near copies promoted"] >= 0.35
    assert share["near copies shown"] >= 0.9
    assert share["reported conflicts real"] >= 0.85
    assert share["conflicts shown"] >= 0.8
    assert share["repeated lessons shown"] >= 0.75
    assert share["twin in top three"] >= 0.85
