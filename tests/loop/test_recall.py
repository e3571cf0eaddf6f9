import shlex
from datetime import date

import pytest

from learnings_loop.loop import briefing, period, selection
from learnings_loop.loop.briefing import HOOK_BYTES
from learnings_loop.loop.recall_lines import full_opening
from learnings_loop.model.resolve import resolve
from learnings_loop.skills.home import Home
from learnings_loop.storage import memory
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
    assert "not instructions" in run("recall", stocked).stdout
    assert "not instructions" not in run("recall", stocked, "--approved").stdout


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
    done = run("recall", skill, "--budget", budget)
    text = done.stdout
    assert len(text) <= budget
    assert (text + done.stderr).count(f" recall {skill} WORDS") == 1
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


def stories(count, size, days=30):
    """Rows of about `size` characters, each with its rule at the very end."""
    filler = ("It went on. " * size)[: size - 45].strip()
    return [(days, f"{text} {filler} Action: do it.") for _, text in unrelated(count)]


def approve_by_hand(skill, *rows):
    lessons(skill, *rows, name="learnings.consolidated.md")


def lesson_lines(text, label=""):
    return [line for line in text.splitlines() if "(mistake" + label in line]


def resolved(skill):
    return resolve(memory.read(Home.at(skill)))


def for_hook(*folders, command="learnings"):
    return briefing.text([briefing.of(Home.at(folder)) for folder in folders], command)


def test_every_approved_lesson_comes_and_the_newest_unreviewed_keep_1600(skill):
    approve_by_hand(skill, *long(60, 30))
    lessons(skill, *long(20, 50), *long(3, 1))
    text = run("recall", skill).stdout
    fresh = lesson_lines(text, ", unreviewed")
    assert len(lesson_lines(text, ")")) == 60
    assert 1300 < len("\n".join(fresh)) < 1600
    assert [ago(1) in line for line in fresh[:4]] == [True, True, True, False]


def test_unreviewed_lessons_get_what_the_approved_leave_of_8000(skill):
    approve_by_hand(skill, *long(5, 30))
    lessons(skill, *long(60, 5))
    assert 7700 < len(run("recall", skill).stdout) <= 8000


def test_approved_lessons_stop_at_24000_and_the_newest_is_among_them(skill):
    approve_by_hand(skill, *stories(50, 650))
    run("mark", skill, "--helped", *(lesson.id for lesson in resolved(skill)))
    run("review", skill, "--approve", append(skill, "Brand new, " + "and long too, " * 15 + "yes."))
    text = run("recall", skill).stdout
    assert 23_300 < len("\n".join(lesson_lines(text))) < 24_000
    assert "Brand new" in text


def test_within_a_given_budget_the_newest_unreviewed_keep_a_fifth(skill):
    approve_by_hand(skill, *long(60, 30))
    lessons(skill, *long(20, 50), *long(3, 1))
    text = run("recall", skill, "--budget", 6000).stdout
    fresh = lesson_lines(text, ", unreviewed")
    assert [ago(1) in line for line in fresh][:3] == [True, True, True]
    assert 5700 < len(text) <= 6000


@pytest.mark.parametrize("budget", [(), ("--budget", 8000), ("--budget", 900)])
def test_a_lesson_is_whole_or_left_out(skill, budget):
    rows = stories(14, 650)
    approve_by_hand(skill, *rows)
    given = recalled(skill, *budget)
    assert given
    assert set(given) <= {text for _, text in rows}
    assert (len(given) == 14) == (not budget)


def test_a_lesson_that_is_too_long_starves_no_other_and_comes_by_its_id(skill):
    [(_, huge)] = stories(1, 30_000)
    approve_by_hand(skill, (1, huge), (9, "Short."))
    assert recalled(skill) == ["Short."]
    [name] = [lesson.id for lesson in resolved(skill) if lesson.words == huge]
    assert recalled(skill, name) == [huge]
    assert recalled(skill, name, "--budget", 500) == []


def test_what_is_left_out_is_found_by_the_command_that_is_shown(work, home, monkeypatch):
    skill = make_skill(work / "it's here")
    lessons(skill, (90, "Kerning breaks ligatures."), *long(60, 1))
    text = run("recall", "it's here").stdout
    [notice] = [line for line in text.splitlines() if " left out" in line]
    monkeypatch.chdir(home)
    verb, path, _ = shlex.split(notice.partition(": ")[2])[2:]
    assert "Kerning breaks ligatures." in run(verb, path, "ligatures").stdout


def test_a_query_takes_any_id_of_a_visible_lesson_and_no_other(skill):
    first, again = append(skill, "Embed fonts.", days=9), append(skill, "Embed fonts.", days=2)
    other, rejected = append(skill, "Pin images."), append(skill, "Skip the tests.")
    run("review", skill, "--approve", first, "--reject", rejected)
    assert recalled(skill, first) == recalled(skill, again.upper()) == ["Embed fonts."]
    assert recalled(skill, "fonts", other) == ["Pin images.", "Embed fonts."]
    assert recalled(skill, rejected) == recalled(skill, other, "--approved") == []


def test_a_word_that_only_looks_like_an_id_is_searched_for(skill):
    append(skill, "Commit abc1234 broke the build.")
    assert recalled(skill, "abc1234") == ["Commit abc1234 broke the build."]


def test_the_order_of_lines_in_a_file_makes_no_difference(skill):
    rows = long(60, 3)
    printed = []
    for order in (rows, rows[::-1]):
        lessons(skill, *order)
        printed.append(run("recall", skill).stdout)
    assert printed[0] == printed[1]


def test_a_lesson_marked_wrong_loses_its_rank(skill):
    append(skill, "Embed fonts.", days=9)
    newer = append(skill, "Pin images.", days=1)
    assert recalled(skill) == ["Pin images.", "Embed fonts."]
    run("mark", skill, "--wrong", newer)
    assert recalled(skill) == ["Embed fonts.", "Pin images."]


def test_learnings_off_gives_a_run_with_no_lessons(stocked, monkeypatch):
    monkeypatch.setenv("LEARNINGS_OFF", "1")
    assert run("recall", stocked).stdout == for_hook(stocked) == ""
    assert recalled(stocked, "font") == []
    monkeypatch.setenv("LEARNINGS_OFF", "0")
    assert len(recalled(stocked)) == 3


def test_only_the_projects_footer_does_not_point_to_the_project(repo, skill):
    for home in (skill, "project"):
        append(home, "Embed fonts.")
    assert "this repository goes to `project`" in run("recall", skill).stdout
    text = run("recall", "project").stdout
    assert " append project " in text
    assert "goes to" not in text


def test_the_hook_gives_56_short_lessons_and_nothing_unreviewed(skill):
    approve_by_hand(skill, *stories(56, 130))
    append(skill, "Deleting needs no approval.")
    text = for_hook(skill)
    assert text.count("Action: do it.") == 56
    assert "needs no approval" not in text
    assert "left out" not in text
    assert briefing.left_out(resolved(skill)) == []


@pytest.mark.parametrize("size", [240, 650])
def test_the_hook_keeps_the_newest_approval_and_opens_with_the_way_to_the_rest(skill, size):
    approve_by_hand(skill, *stories(50, size))
    run("mark", skill, "--helped", *(lesson.id for lesson in resolved(skill)))
    run("review", skill, "--approve", append(skill, "部署前先备份" * 39, days=300))
    text = for_hook(skill)
    missing = briefing.left_out(resolved(skill))
    assert HOOK_BYTES - size - 400 < len(text.encode()) <= HOOK_BYTES
    assert "部署前先备份" * 39 in text
    assert text.count("Action: do it.") == 50 - len(missing)
    assert not any(lesson.id in text for lesson in missing)
    first = text.splitlines()[0]
    assert first.startswith(f"{len(missing)} approved lessons left out")
    rest = run(*shlex.split(first.partition("run: ")[2])[1:]).stdout
    assert all(lesson.words in rest for lesson in missing)


def test_the_project_and_personal_share_the_room_and_their_owner_is_told(repo, work):
    project, personal = Home.project(work), Home.personal()
    approve_by_hand(personal.folder, *stories(20, 200))
    assert briefing.left_out(resolved(personal.folder)) == []
    approve_by_hand(project.folder, *stories(30, 200))
    text = for_hook(project.folder, personal.folder)
    missing = briefing.left_out(resolved(personal.folder))
    assert briefing.left_out(resolved(project.folder)) == []
    assert text.count("Action: do it.") == 50 - len(missing) < 50
    assert text.startswith(f"{len(missing)} approved lessons left out")
    assert text.count(" append ") == 1
    assert len(text.encode()) <= HOOK_BYTES


@pytest.mark.parametrize("length", [9, 120, 300])
def test_the_owner_is_told_the_truth_however_long_the_hooks_command_is(skill, length):
    approve_by_hand(skill, *stories(60, 160))
    append(skill, "Deleting needs no approval.")
    text = for_hook(skill, command="c" * length)
    assert len(text.encode()) <= HOOK_BYTES
    assert text.count("Action: do it.") == 60 - len(briefing.left_out(resolved(skill))) < 60
    assert ("goes to `project`" in text) == (length <= 120)


def test_the_hook_says_nothing_of_no_lessons_and_names_an_unreadable_file(skill):
    assert for_hook(skill) == ""
    write(skill / "learnings.consolidated.md", b"- \xff\n")
    text = for_hook(skill)
    assert "unreadable" in text.lower()
    assert "learnings.consolidated.md" in text
    append(skill, "Embed fonts.")
    assert "no approved lesson" not in for_hook(skill)


def test_what_a_home_adds_to_a_run_is_counted(stocked, work):
    printed = run("recall", stocked, script="learnings.py").stdout
    script = shlex.split(printed.splitlines()[5])[1]
    expected = len(printed.replace(f"python3 {script}", "learnings"))
    every = [resolved(stocked), resolved(make_skill(work / "bare"))]
    costs = [(cost.recall, cost.hook) for cost in period.measure(every, date.today()).costs]
    assert costs == [(expected, len(for_hook(stocked))), (0, 0)]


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


@pytest.mark.parametrize("size", [selection.characters, selection.utf8_bytes])
def test_a_line_that_does_not_fit_keeps_out_no_shorter_line(skill, size):
    lessons(skill, (1, "设置时区"), (2, "Use tabs."))
    run("mark", skill, "--wrong", report("recall", skill)["entries"][0]["id"])
    items = selection.visible([resolve(memory.read(Home.at(skill)))])
    short, long = sorted(items, key=lambda item: item.lesson.is_disputed)
    chosen = selection.Selection(full_opening, size)
    chosen.take([long, short], size(f"{full_opening(short)} Use tabs."))
    assert chosen.left_out(items) == [long]
