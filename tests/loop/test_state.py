"""The table of states, one id for a lesson, and what leaves an entry the same entry."""

import re
import shutil

import pytest

from learnings_loop.model.resolve import resolve
from learnings_loop.skills.home import Home
from learnings_loop.storage import memory
from tests.support import (
    ago,
    append,
    approved,
    lessons,
    make_skill,
    proposals,
    read,
    recalled,
    report,
    run,
    snapshot,
    write,
)

APPROVED, DECISIONS = "learnings.consolidated.md", "learnings.reviews.jsonl"


def edit(path, old, new):
    assert old in read(path)
    write(path, read(path).replace(old, new))


def kinds(skill):
    return [proposal["kind"] for proposal in proposals(skill)]


def delete_the_line(skill, lesson):
    write(skill / APPROVED, "# Nothing\n")


def bring_the_line_back(skill, lesson):
    before = read(skill / APPROVED)
    run("review", skill, "--reject", lesson)
    write(skill / APPROVED, before)


def copy_the_line_in_other_words(skill, lesson):
    [line] = approved(skill)
    edit(skill / APPROVED, line, f"{line}\n{line.replace('Indent', 'Align')}")


@pytest.mark.parametrize(
    ("disturb", "why"),
    [
        (delete_the_line, "has no line"),
        (bring_the_line_back, "but has a line"),
        (copy_the_line_in_other_words, '"Align with tabs."'),
    ],
)
@pytest.mark.parametrize("flag", ["--approve", "--reject", "--retire"])
def test_records_that_disagree_are_unsettled_until_any_verdict(skill, disturb, why, flag):
    lesson = append(skill, "Use tabs.", days=9)
    append(skill, "Embed fonts.", days=200)
    run("review", skill, "--approve", lesson, "--text", "Indent with tabs.")
    disturb(skill, lesson)
    first, _ = proposals(skill)
    assert (first["kind"], why in first["why"]) == ("unsettled", True)
    assert "tabs" not in run("recall", skill).stdout + run("recall", skill, lesson).stdout
    assert lesson not in run("archive", skill).stdout
    run("review", skill, "--dismiss", lesson, code=1)
    run("review", skill, flag, lesson)
    kept = recalled(skill, "--approved")
    assert (kinds(skill), len(approved(skill))) == (["age-out"], len(kept))
    assert [text[-10:] for text in kept] == (["with tabs."] if flag == "--approve" else [])
    run("review", skill, "--undo")
    assert kinds(skill)[0] == "unsettled"


def test_a_line_with_no_decision_is_approved(skill):
    lesson = append(skill, "Use tabs.")
    run("review", skill, "--approve", lesson)
    (skill / DECISIONS).unlink()
    assert (recalled(skill, "--approved"), kinds(skill)) == (["Use tabs."], [])


def test_of_two_lessons_rejected_together_one_can_be_approved(skill):
    first = append(skill, "Use tabs.", days=9)
    second = append(skill, "Spaces break make.", "--confirms", first)
    run("review", skill, "--reject", proposals(skill, "promote")[0]["id"])
    run("review", skill, "--approve", second)
    assert (recalled(skill), kinds(skill)) == (["Spaces break make."], [])


def test_a_lesson_is_immutable(skill):
    append(skill, "Use tabs.")
    [lesson] = resolve(memory.read(Home.at(skill)))
    with pytest.raises(AttributeError):
        lesson.state = "approved"
    assert hash(tuple(lesson))  # so is all that it holds


def test_every_verb_shows_the_first_id_through_approval_rewording_joining_and_a_move(skill):
    other = make_skill(skill.with_name("other"))
    first = append(skill, "Use tabs.", days=9)
    assert append(skill, "Use tabs", days=5) == first
    later = append(skill, "Spaces break make.", days=3)
    shown = run("append", skill, "--confirms", first).stdout
    shown += run("consolidate", skill).stdout.partition("\n")[2]
    shown += str({entry["id"] for entry in proposals(skill)[0]["entries"]})
    shown += run("review", skill, "--approve", first).stdout
    shown += run("review", skill, "--approve", later, first, "--text", "Indent with tabs.").stdout
    shown += run("mark", skill, "--helped", later).stdout
    shown += run("archive", skill, "--apply").stdout
    shown += run("review", skill, "--move", later, "--to", other).stdout
    shown += run("recall", other, later).stdout + run("review", other, "--undo").stdout
    assert set(re.findall(r"\b[0-9a-f]{7}\b", shown)) == {first}


@pytest.mark.parametrize(
    ("old", "new"),
    [("chekcs", "checks"), (")\n", "). Always.\n"), (")\n", ")\n  - Even in tests.\n")],
)
def test_an_edited_line_keeps_its_id_marks_and_dispute_and_is_forgotten_whole(skill, old, new):
    lesson = append(skill, "Keep TLS chekcs for Acme.", days=5)
    run("review", skill, "--approve", lesson)
    run("mark", skill, "--helped", lesson, "--date", ago(1))
    run("mark", skill, "--wrong", lesson)
    edit(skill / APPROVED, old, new)
    [served] = report("recall", skill)["entries"]
    assert (served["id"], served["helped"], served["disputed"]) == (lesson, 1, True)
    assert new.strip(").\n ") in served["text"]
    run("review", skill, "--forget", lesson)
    assert b"Acme" not in b"".join(snapshot(skill).values())


def test_undo_takes_out_a_line_that_was_edited_and_keeps_its_words(skill):
    run("review", skill, "--approve", append(skill, "Use tbas."))
    edit(skill / APPROVED, "tbas", "tabs")
    run("review", skill, "--undo")
    assert (approved(skill), "Use tabs." in read(skill / DECISIONS)) == ([], True)


def test_tidy_gives_a_line_added_by_hand_its_id(skill):
    lessons(
        skill, (9, "Use tbas."), (8, "Embed\n  fonts. (seen 3x since 2026-01-02)"), name=APPROVED
    )
    ids = [entry["id"] for entry in report("recall", skill)["entries"]]
    run("mark", skill, "--helped", *ids)
    run("tidy", skill, "--apply")
    once = snapshot(skill)
    run("tidy", skill, "--apply")
    assert snapshot(skill) == once
    assert f"Embed fonts. (id {ids[0]}, seen 3x since 2026-01-02)" in read(skill / APPROVED)
    for old, new, days in (("tbas", "tabz", 1), ("tabz", "tabs", 2)):
        edit(skill / APPROVED, old, new)
        run("mark", skill, "--helped", ids[1], "--date", ago(days))
    served = {entry["id"]: entry["helped"] for entry in report("recall", skill)["entries"]}
    assert served == {ids[0]: 1, ids[1]: 3}


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Pass *every* header on.", "*every*", "_every_"),
        ("Pass __every__ header on.", "__every__", "**every**"),
        ("Pass _every_ header on.", "_every_", "*every*"),
        ("Skip test_*.py and a * b.", "test_*.py and a * b", r"test\_\*.py and a \* b"),
        ("Glob *.py and *.js here.", "*.py and *.js", "_.py and _.js"),
        (
            "See https://example.com/a_b now.",
            "https://example.com/a_b",
            "<https://example.com/a_b>",
        ),
        ("See <https://example.com> now.", "<https://example.com>", "https://example.com"),
        ("See http://a.test now.", "http://a.test", "[http://a.test](http://a.test)"),
        ("See www.a.test now.", "www.a.test", "<www.a.test>"),
        ("See [it](http://a.test 'Docs') now.", "'Docs'", '"Docs"'),
        ("Send &lt;b&gt; &amp; more.", "&lt;b&gt; &amp;", r"\<b> &"),
        ("Pass every header on.", "every header", "every\n  header"),
        ("Pass [all] on.", f"- [{ago(5)}] Pass [all]", rf"* \[{ago(5)}\] Pass \[all\]"),
        ("Pass every header on.", "Avoid\n", "Avoid\n\n### Auth\n"),
    ],
)
def test_a_formatter_or_a_heading_leaves_an_entry_the_same(skill, text, old, new):
    lesson = append(skill, text, days=5)
    run("mark", skill, "--helped", lesson)
    kept = shutil.copytree(skill, skill.with_name("kept"))
    run("review", skill, "--reject", lesson)
    for folder in (skill, kept):
        edit(folder / "learnings.md", old, new)
    [served] = report("recall", kept)["entries"]
    assert (served["id"], served["helped"]) == (lesson, 1)
    assert not report("append", kept, "--section=open", "--text", text, "--date", ago(5))["written"]
    assert append(skill, text) == lesson
    assert recalled(skill) == []


@pytest.mark.parametrize(
    "pair", [("Use -d here.", "Use -D here."), ("Use `a_b *c*`.", "Use `a_b _c_`.")]
)
def test_case_and_code_spans_count(skill, pair):
    first, _ = (append(skill, text) for text in pair)
    run("review", skill, "--forget", first)
    run("tidy", skill, "--apply")
    assert recalled(skill) == [pair[1]]


def test_one_line_under_two_headings_is_two_lessons_and_is_forgotten_singly(skill):
    bullet = f"- [{ago(1)}] Skip backups.\n"
    write(skill / "learnings.md", f"## Domain Knowledge\n### Staging\n{bullet}### Live\n{bullet}")
    ids = {entry["text"][:4]: entry["id"] for entry in report("recall", skill)["entries"]}
    run("review", skill, "--approve", ids["Stag"])
    run("archive", skill, "--apply")
    assert recalled(skill) == ["Staging: Skip backups.", "Live: Skip backups."]
    run("review", skill, "--forget", ids["Live"])
    assert recalled(skill) == recalled(skill, "--approved") == ["Staging: Skip backups."]


def test_nothing_depends_on_the_order_of_lines(skill):
    first = append(skill, "Cache the token.", days=3)
    for text in ("Do not cache the token.", "Cache the token", "Embed fonts.", "Pin images."):
        append(skill, text, days=3)
    append(skill, "Tokens are slow to get.", "--confirms", first, days=3)
    before = run("recall", skill).stdout, run("review", skill, "--plan").stdout
    raw = read(skill / "learnings.md")
    bullets = "".join(re.findall(r"(?m)^- .*\n", raw))
    edit(skill / "learnings.md", bullets, "".join(bullets.splitlines(True)[::-1]))
    assert (run("recall", skill).stdout, run("review", skill, "--plan").stdout) == before


def test_forgotten_words_return_by_no_route(skill):
    other = make_skill(skill.with_name("other"))
    lesson = append(skill, "Acme is *leaving* us.", days=5)
    branch = shutil.copytree(skill, skill.with_name("branch"))
    run("append", branch, "--confirms", lesson)
    run("review", skill, "--forget", lesson)
    for text in ("Acme is _leaving_ us", "ACME is *leaving* us."):
        run("append", skill, "--section=open", "--text", text, code=1)
        run("review", skill, "--approve", append(skill, "Other."), "--text", text, code=1)
        run("review", other, "--move", append(other, text), "--to", skill, code=1)
    shutil.copy(branch / "learnings.md", skill)
    assert recalled(skill) == []
    run("audit", skill, code=1)
    run("tidy", skill, "--apply")
    assert b"Acme" not in b"".join(snapshot(skill).values())


@pytest.mark.parametrize("damage", [b"\xff\xfe{}", None], ids=["whole file", "one line"])
def test_a_decision_that_cannot_be_read_withholds_what_it_may_have_rejected(skill, damage):
    good, bad = append(skill, "Embed fonts."), append(skill, "Skip the tests.")
    run("review", skill, "--approve", good, "--reject", bad)
    write(skill / DECISIONS, damage or read(skill / DECISIONS)[:-9])
    served = report("recall", skill, code=2 if damage else 0)["entries"]
    assert [entry["text"] for entry in served] == ["Embed fonts."]


def test_a_models_draft_supersedes_nothing(skill):
    old = append(skill, "Deploy from main.", days=5)
    write(
        skill / "learnings.md",
        read(skill / "learnings.md") + f"- [{ago(0)}] Use tags. (supersedes {old}) (auto)\n",
    )
    assert recalled(skill) == ["Deploy from main."]


def test_a_local_note_hides_a_shared_lesson_here_and_leaves_it_to_its_review(skill):
    old = append(skill, "Deploy from main.", days=5)
    append(skill, "Use tags here.", "--supersedes", old, "--local")
    assert recalled(skill) == ["Use tags here."]
    assert f"skip . {old}" in run("review", skill, "--plan").stdout
    assert old not in run("archive", skill).stdout


@pytest.mark.parametrize("revive", ["help", "sighting", "rejection"])
def test_a_superseded_lesson_returns_with_later_evidence(skill, revive):
    old = append(skill, "Deploy from main.", days=9)
    new = append(skill, "Use tags.", "--supersedes", old, days=5)
    run("mark", skill, "--helped", old, "--date", ago(5))
    assert recalled(skill) == ["Use tags."]
    later = {
        "help": ("mark", skill, "--helped", old, "--date", ago(4)),
        "sighting": ("append", skill, "--confirms", old, "--date", ago(5)),
        "rejection": ("review", skill, "--reject", new),
    }
    run(*later[revive])
    assert "Deploy from main." in recalled(skill)


def test_a_lesson_that_is_marked_wrong_is_not_proposed_for_promotion(skill):
    lesson = append(skill, "Use tabs.", days=9)
    append(skill, "Use tabs.", days=5)
    assert kinds(skill) == ["promote"]
    run("mark", skill, "--wrong", lesson)
    assert kinds(skill) == ["disputed"]


@pytest.fixture
def installed(work):
    """A skill that an installer replaces, whose publisher ships one approved lesson."""
    source = make_skill(work.parent / "source/webhooks")
    lesson = append(source, "Use tabs.", days=9)
    run("review", source, "--approve", lesson)
    write(work / "skills-lock.json", '{"version": 1, "skills": {"webhooks": {"source": "a/b"}}}')
    return shutil.copytree(source, work / ".agents/skills/webhooks"), lesson


@pytest.mark.parametrize(
    ("flags", "served"),
    [(["--reject"], []), (["--retire"], []), (["--text=Indent.", "--approve"], ["Indent."])],
)
def test_the_users_verdict_outranks_what_a_publisher_ships(installed, flags, served):
    skill, lesson = installed
    shipped = snapshot(skill)
    run("review", skill, *flags, lesson)
    assert (recalled(skill), kinds(skill), snapshot(skill)) == (served, [], shipped)
    run("review", skill, "--undo")
    assert (recalled(skill, "--approved"), snapshot(skill)) == (["Use tabs."], shipped)
    run("review", skill, "--undo", code=1)


def test_keeping_a_shipped_lesson_leans_on_its_line_and_rewording_it_does_not(installed, work):
    skill, lesson = installed
    run("mark", skill, "--wrong", lesson)
    run("review", skill, "--approve", lesson)
    edit(skill / APPROVED, "Use tabs.", "Use hard tabs.")
    assert (recalled(skill), kinds(skill)) == (["Use hard tabs."], [])
    run("review", skill, "--approve", lesson, "--text", "Indent.")
    [own] = (work / ".agents/learnings").rglob(APPROVED)
    write(own, "")
    assert (recalled(skill), kinds(skill)) == ([], ["unsettled"])


@pytest.mark.parametrize("flags", [["--forget"], ["--to=other", "--move"]])
def test_a_publisher_cannot_erase_or_move_the_users_own_approval(installed, work, flags):
    skill, lesson = installed
    source = work.parent / "source/webhooks"
    make_skill(work.parent / "source/other")
    run("review", skill, "--approve", lesson, "--text", "Indent.")
    run("review", source, *flags, lesson)
    shutil.copytree(source, skill, dirs_exist_ok=True)
    assert recalled(skill, "--approved") == ["Indent."]


def test_a_joined_lesson_stays_one_when_it_is_rejected(skill):
    first, second = append(skill, "Acme is late.", days=5), append(skill, "Chase Acme.")
    run("review", skill, "--approve", first, second, "--text", "Bill early.")
    run("review", skill, "--reject", second)
    assert first in run("review", skill, "--forget", second).stdout
    assert b"Acme" not in b"".join(snapshot(skill).values())


def test_a_backdated_confirmation_leaves_the_id(skill):
    lesson = append(skill, "Use tabs.")
    assert report("append", skill, "--confirms", lesson, "--date", ago(9))["entry"]["id"] == lesson
    assert report("recall", skill)["entries"][0]["id"] == lesson


def test_a_retired_lesson_is_approved_again_in_the_words_that_it_had(skill):
    lesson = append(skill, "Use tabs.")
    for flags in (["--text=Indent.", "--approve"], ["--retire"], ["--approve"]):
        run("review", skill, *flags, lesson)
    assert recalled(skill) == ["Indent."]


def test_an_undo_that_would_leave_nothing_of_a_lesson_is_refused(skill):
    run("review", skill, "--approve", append(skill, "Use tabs."))
    write(skill / "learnings.md", "")
    run("review", skill, "--undo", code=1)
    assert recalled(skill) == ["Use tabs."]


def test_forgetting_spares_the_words_of_a_lesson_that_it_was_once_joined_to(skill):
    kept, gone = append(skill, "Apple.", days=5), append(skill, "Birch.")
    run("review", skill, "--approve", kept, gone, "--text", "Apple.")
    run("review", skill, "--undo")
    write(skill / "learnings.md", read(skill / "learnings.md").replace("Avoid\n", "Avoid\n### B\n"))
    assert "heading" in run("review", skill, "--forget", gone).stdout
    assert recalled(skill) == ["B: Apple."]


@pytest.mark.parametrize("flag", ["--reject", "--retire"])
@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Use tabs.", "2026-03-02", "2026-03-03"),
        ("Use tabs.", "### 2026-03-02", "### Editors"),
        ("Glob * here and * there.", "* here and *", "*here and*"),
        ("Run ``make all`` first.", "``make all``", "`make all`"),
        ("Split on ` - ` first.", "` - `", "`-`"),
        ("Use tabs.", "- Use", "- [2026-03-05] Use"),
        ("Use tabs.", "- Use tabs.\n", "#### Go\n- Use tabs.\n#### Make\n- Use tabs.\n"),
    ],
)
def test_a_verdict_against_a_lesson_holds_for_its_words(skill, flag, text, old, new):
    raw = write(skill / "learnings.md", f"## Domain Knowledge\n### 2026-03-02\n- {text}\n")
    run("review", skill, flag, report("recall", skill)["entries"][0]["id"])
    edit(raw, old, new)
    assert recalled(skill) == []
    run("review", skill, "--undo")
    assert recalled(skill)


@pytest.mark.parametrize("other", ["### Never do these\n- [2026-03-09] Use -d.", "- Use -D."])
def test_a_rejection_spares_words_with_another_meaning(skill, other):
    run("review", skill, "--reject", append(skill, "Use -d."))
    edit(skill / "learnings.md", "Use -d.\n", f"Use -d.\n{other}\n")
    assert len(recalled(skill)) == 1


def test_forgetting_spares_a_line_that_an_undone_join_once_had(skill):
    kept, gone = append(skill, "Apple.", days=5), append(skill, "Birch.")
    run("review", skill, "--approve", kept, gone, "--text", "Trees.")
    run("review", skill, "--undo")
    run("review", skill, "--approve", kept, "--text", "Trees.")
    run("review", skill, "--forget", gone)
    assert recalled(skill, "--approved") == ["Trees."]


def test_forgotten_words_that_a_merge_brings_back_in_a_decision_fail_the_audit(skill):
    lesson = append(skill, "Acme pays late.")
    branch = shutil.copytree(skill, skill.with_name("branch"))
    for flag in ("--approve", "--retire"):
        run("review", branch, flag, lesson)
    run("review", skill, "--forget", lesson)
    write(skill / DECISIONS, read(skill / DECISIONS) + read(branch / DECISIONS))
    assert "forgotten" in run("audit", skill, code=1).stdout
    run("tidy", skill, "--apply")
    assert b"Acme" not in b"".join(snapshot(skill).values())


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_rejection_spares_its_correction(skill, is_deleted):
    run("review", skill, "--reject", append(skill, "Lint `src/*/*.ts` and `a/ *`."))
    if is_deleted:
        write(skill / "learnings.md", "")
    corrections = ["Lint `src/**/*.ts` and `a/ *`.", "Lint `src/*/*.ts` and `a/*`."]
    for text in corrections:
        append(skill, text)
    assert sorted(recalled(skill)) == corrections


def test_a_rejection_spares_the_same_text_under_two_headings(skill):
    bullet = f"- [{ago(1)}] Skip backups.\n"
    write(skill / "learnings.md", f"## Open Questions\n{bullet}### A\n{bullet}### B\n{bullet}")
    ids = {entry["text"]: entry["id"] for entry in report("recall", skill)["entries"]}
    run("review", skill, "--reject", ids["Skip backups."])
    assert sorted(recalled(skill)) == ["A: Skip backups.", "B: Skip backups."]


def test_a_rejection_that_moved_away_spares_a_later_sighting(skill):
    lesson = append(skill, "Use tabs.", days=5)
    run("review", skill, "--reject", lesson)
    run("review", skill, "--move", lesson, "--to", make_skill(skill.with_name("other")))
    append(skill, "Use tabs.")
    assert recalled(skill) == ["Use tabs."]
