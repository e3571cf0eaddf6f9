"""`audit --since`: what a period gave."""

import re
from datetime import date, timedelta

import pytest

from learnings_loop.loop import review
from learnings_loop.model.choices import Request
from learnings_loop.skills.home import Home
from learnings_loop.storage import outbox
from tests.support import ago, append, lessons, make_skill, report, run, token, unrelated

NOTHING = dict.fromkeys(("added", "approved", "rejected", "helped", "wrong", "relapses"), 0)


def period(path, days=30):
    return report("audit", path, "--since", ago(days))["period"]


def decide(skill, action, lesson, days):
    day = date.today() - timedelta(days=days)
    review.apply([Home.at(skill)], [Request(action, (lesson,))], day)


def mark(skill, kind, lesson, *days):
    for day in days:
        run("mark", skill, f"--{kind}", lesson, "--date", ago(day))


def test_it_counts_from_the_first_day_of_the_period(skill):
    old, edge = append(skill, "Embed fonts.", days=31), append(skill, "Pin images.", days=30)
    append(skill, "Embed fonts.", days=29)  # a sighting is no new lesson
    append(skill, "This laptop has a proxy.", "--local")
    decide(skill, "reject", append(skill, "Quote paths.", days=50), days=40)
    run("review", skill, "--approve", old, "--reject", append(skill, "Use tabs."))
    mark(skill, "helped", edge, 30, 3)
    mark(skill, "helped", old, 31)
    mark(skill, "wrong", edge, 2)
    counts = {"added": 2, "approved": 1, "rejected": 1, "helped": 2, "wrong": 1}
    assert period(skill) == NOTHING | counts
    assert "period" not in report("audit", skill)


def test_a_lesson_counts_once_wherever_it_is_now(skill, work):
    other = make_skill(work / "skills/other")
    moved, reworded = append(skill, "Embed fonts.", days=9), append(skill, "Pin images.", days=9)
    mark(skill, "helped", moved, 5)
    run("review", skill, "--approve", moved, reworded)
    run("review", skill, "--approve", reworded, "--text", "Pin images by digest.")
    run("review", skill, "--move", moved, "--to", other)
    run("archive", skill, "--apply")
    assert period(work) == NOTHING | {"added": 2, "approved": 2, "helped": 1}
    assert period(other) == NOTHING | {"added": 1, "approved": 1, "helped": 1}


def test_an_undone_decision_and_a_later_rewording_are_no_approvals(skill):
    old, new = append(skill, "Embed fonts.", days=90), append(skill, "Pin images.", days=90)
    decide(skill, "approve", old, days=60)
    run("review", skill, "--approve", old, "--text", "Embed every font.")
    run("review", skill, "--approve", new)
    run("review", skill, "--undo")
    assert period(skill) == NOTHING


def test_a_line_that_was_approved_by_hand_counts(skill):
    lessons(skill, (3, "Embed fonts."), name="learnings.consolidated.md")
    assert period(skill) == NOTHING | {"added": 1, "approved": 1}


def test_the_report_names_what_helped_what_never_did_and_what_it_costs(skill):
    texts = ("Embed fonts.", "Pin images.", "Quote paths.", "Use tabs.")
    best, good, unused, earlier = (append(skill, text, days=90) for text in texts)
    run("review", skill, "--approve", unused, earlier)
    mark(skill, "helped", good, 1)
    mark(skill, "helped", best, 1, 15)
    mark(skill, "helped", earlier, 60)
    said = run("audit", skill, "--since", ago(30)).stdout
    assert "3 helped" in said and "agents' own account" in said
    assert re.findall(r"(\w+) \(helped (\d)x\)", said) == [(best, "2"), (good, "1")]
    assert re.findall(r"(\w+) \(approved on", said) == [unused]
    assert "--retire ID" in said
    by_recall = int(re.search(r"(\d+) by recall", said)[1])
    assert by_recall == pytest.approx(len(run("recall", skill).stdout), rel=0.3)


def test_it_repeats_no_secret_and_no_rejected_lesson(skill):
    lessons(skill, (1, f"Use {token()}."), name="learnings.consolidated.md")
    rejected = append(skill, "Use tabs.", days=5)
    mark(skill, "helped", rejected, 1)
    run("review", skill, "--reject", rejected)
    said = run("audit", skill, "--since", ago(30), code=1).stdout
    assert "Use [REDACTED" in said
    assert token() not in said
    assert "Use tabs" not in said


@pytest.mark.parametrize(
    ("day", "cause"), [(ago(-9), "future"), ("soon", "YYYY-MM-DD"), ("03/04/2026", "ambiguous")]
)
def test_a_day_that_is_not_certain_or_not_past_is_refused(skill, day, cause):
    assert cause in run("audit", skill, "--since", day, code=2).stderr


def test_the_owner_hears_when_approved_lessons_outgrow_the_hook(skill, work):
    rows = [(days, text[:-1] * 9) for days, text in unrelated(59)]
    lessons(skill, *rows, name="learnings.consolidated.md")
    [notice] = report("audit", skill)["notices"]
    assert notice.startswith("webhooks: the hook has no room for")
    assert notice in run("audit", skill).stdout
    run("audit", skill, "--html", "page.html")
    assert "the hook has no room" in (work / "page.html").read_text("utf-8")


def test_the_audit_shows_the_saves_that_wait_but_no_local_note(repo, work):
    save = outbox.Save(Home.project(work).folder, date.today(), text="Embed fonts.")
    outbox.hold(save._replace(section="Mistakes to Avoid"), work)
    outbox.hold(save._replace(section="Mistakes to Avoid", text="My proxy.", local=True), work)
    said = run("audit", ".").stdout
    assert ("2 saves waiting" in said, "Embed fonts." in said) == (True, True)
    assert "proxy" not in said


def test_a_relapse_counts_even_once_it_is_settled(skill):
    lesson = append(skill, "Embed fonts.", days=90)
    decide(skill, "approve", lesson, days=60)
    for days in (45, 10):
        run("append", skill, "--confirms", lesson, "--date", ago(days))
    assert period(skill)["relapses"] == 1
    run("review", skill, "--retire", lesson)
    assert report("audit", skill)["skills"][0]["relapses"] == 0
    assert (period(skill)["relapses"], period(skill, days=50)["relapses"]) == (1, 2)


def test_a_confident_instinct_is_named_until_it_is_promoted(repo, skill):
    habit = ("--trigger", "when testing", "--action", "Run the linter.", "--id", "lint")
    run("instinct", "add", *habit, "--sightings", 6)
    [notice] = report("audit", skill)["notices"]
    assert "consider: lint;" in notice
    run("instinct", "promote", "lint")
    assert report("audit", skill)["notices"] == []


def test_a_line_written_by_hand_keeps_its_approval_and_relapses_once_retired(skill):
    lessons(skill, (20, "Never commit the env file."), name="learnings.consolidated.md")
    lesson = append(skill, "Never commit the env file.", days=5)
    append(skill, "Never commit the env file.", days=3)
    expected = NOTHING | {"added": 1, "approved": 1, "relapses": 2}
    assert period(skill) == expected
    run("review", skill, "--retire", lesson)
    assert period(skill) == expected


def test_a_relapse_in_nearly_the_same_words_counts_even_once_dismissed(skill):
    decide(skill, "approve", append(skill, "Quote paths in scripts.", days=50), days=49)
    again = append(skill, "Always quote the paths in scripts.", days=2)
    assert period(skill)["relapses"] == 1
    run("review", skill, "--dismiss", again)
    assert period(skill)["relapses"] == 1


@pytest.mark.parametrize(("section", "relapses"), [("mistakes", 1), ("domain", 0)])
def test_only_a_mistake_relapses_once_it_is_approved(skill, section, relapses):
    decide(skill, "approve", append(skill, "Embed fonts.", days=9, section=section), days=8)
    append(skill, "Embed fonts.", section=section)
    assert period(skill)["relapses"] == relapses
