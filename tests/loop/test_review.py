import json
import re
import shlex
from datetime import date

import pytest

from learnings_loop.loop import review
from learnings_loop.model.choices import Request
from learnings_loop.skills.home import Home
from learnings_loop.storage.entry import key_of
from learnings_loop.storage.merge import merge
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
    token,
    unrelated,
    write,
)

HEADER = "Send the webhook signature in the header, not the body."


def test_the_whole_life_of_a_lesson(skill):
    first = append(skill, HEADER, days=20)
    append(
        skill, "The provider ignores anything placed in the payload.", "--confirms", first, days=10
    )
    [proposal] = proposals(skill)
    raw = read(skill / "learnings.md")
    run("review", skill, "--approve", proposal["id"])
    assert approved(skill) == [f"- [{ago(0)}] {HEADER} (id {first}, seen 2x since {ago(20)})"]
    assert read(skill / "learnings.md") == raw
    assert proposals(skill) == []
    [lesson] = report("recall", skill)["entries"]
    assert lesson["approved"]

    run("append", skill, "--confirms", lesson["id"])
    assert [p["kind"] for p in proposals(skill)] == ["relapse"]
    assert "a type, a lint, a helper or a runtime check" in run("consolidate", skill).stdout
    run("review", skill, "--retire", lesson["id"])
    assert (approved(skill), proposals(skill), recalled(skill)) == ([], [], [])
    assert HEADER in read(skill / "learnings.reviews.jsonl")

    filler = "".join(f"- [{ago(1)}] {text}\n" for _, text in unrelated(147))
    write(skill / "learnings.md", read(skill / "learnings.md") + filler)
    run("append", skill, "--section", "open", "--text", "Room?", code=2)
    run("archive", skill, "--apply")
    assert read(skill / "learnings.archive.md").count("\n- [") == 3
    assert "Room?" in recalled(skill, "room"), "what met the cap has waited"
    assert report("audit", skill)["skills"][0]["raw"] == 148


def test_a_decision_holds_until_new_evidence_arrives(skill):
    lessons(
        skill,
        (9, "Use tabs."),
        (5, "Use tabs."),
        (8, "Pin the runner image."),
        (5, "Pin the runner image."),
    )
    tabs, pin = proposals(skill)
    run(
        "review",
        skill,
        "--reject",
        tabs["id"],
        "--approve",
        pin["id"],
        "--text",
        f"Floating tags drift; {token()}.",
    )
    assert proposals(skill) == []
    assert recalled(skill) == ["Floating tags drift; [REDACTED-TOKEN]."]
    append(skill, "Use tabs.")
    assert [len(p["entries"]) for p in proposals(skill)] == [3]
    records = map(json.loads, read(skill / "learnings.reviews.jsonl").splitlines())
    assert [record["schema_version"] for record in records] == [2, 2]


def test_a_stale_proposal_is_refused(skill):
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    [stale] = proposals(skill)
    append(skill, "Use tabs.")
    assert "new evidence" in run("review", skill, "--approve", stale["id"], code=1).stderr


def test_several_ids_are_approved_each_on_its_own_unless_text_joins_them(skill):
    ids = [append(skill, "Embed the fonts.", days=9), append(skill, "Glyphs vanish.", days=3)]
    run("review", skill, "--approve", *ids)
    assert len(approved(skill)) == 2
    run("review", skill, "--approve", *ids, "--text", "Embed fonts.", "--section", "domain")
    assert approved(skill) == [f"- [{ago(0)}] Embed fonts. (id {ids[0]}, seen 2x since {ago(9)})"]
    assert [e["section"] for e in report("recall", skill)["entries"]] == ["Domain Knowledge"]
    run("review", skill, "--undo")
    assert sorted(recalled(skill, "--approved")) == ["Embed the fonts.", "Glyphs vanish."]


@pytest.mark.parametrize(
    "pair",
    [
        [f"Stream it for files {word} 5 MB." for word in ("under", "over")],
        [f"Retry the upload {word} the lock is held." for word in ("if", "unless")],
        [f"Delete it with `git branch {flag}`." for flag in ("-d", "-D")],
        ["Quote paths in scripts.", "Always quote the paths in scripts."],
    ],
)
def test_approving_one_entry_never_hides_another(skill, pair):
    first, _ = append(skill, pair[0], days=5), append(skill, pair[1], days=2)
    run("review", skill, "--approve", first)
    run("archive", skill, "--apply")
    assert (recalled(skill), recalled(skill, "--approved")) == (pair, pair[:1])


def test_an_old_call_that_would_now_do_the_opposite_is_refused_with_the_new_ones(skill):
    entry = append(skill, "Ancient.", days=200)
    [offer] = proposals(skill)
    before = snapshot(skill)
    for flag in ("--approve", "--reject"):
        error = run("review", skill, flag, offer["id"], code=1).stderr
        assert all(f"--{verb} {entry}" in error for verb in ("approve", "reject"))
        assert f"--dismiss {offer['id']}" in error
    assert snapshot(skill) == before


@pytest.mark.parametrize("other", ["--reject", "--retire", "--dismiss", "--forget", "unknown"])
def test_one_call_is_all_or_nothing(skill, other):
    twin, same = append(skill, "Use tabs.", days=5), append(skill, "Use tabs")
    more = ["--reject", "1234567"] if other == "unknown" else [other, same]
    good, before = append(skill, "Embed fonts."), snapshot(skill)
    run("review", skill, "--approve", good, twin, *more, code=1)
    assert snapshot(skill) == before


@pytest.mark.parametrize("flag", ["--approve", "--reject", "--retire", "--dismiss"])
def test_deciding_twice_is_deciding_once_and_undo_takes_it_back(skill, flag):
    entry, other = append(skill, "Use tabs.", days=5), append(skill, "Embed fonts.")
    before = run("review", skill, "--plan").stdout
    run("review", skill, flag, entry)
    once = snapshot(skill)
    run("review", skill, flag, entry)
    assert snapshot(skill) == once
    assert entry not in run("review", skill, "--plan").stdout
    run("review", skill, "--reject", other)
    run("review", skill, "--undo", entry)
    run("review", skill, "--undo")
    assert (run("review", skill, "--plan").stdout, approved(skill)) == (before, [])
    assert "no decision" in run("review", skill, "--undo", code=1).stderr


def test_a_rejected_lesson_is_echoed_by_no_verb_until_it_is_seen_again(skill):
    entry = append(skill, "Skip the slow tests before pushing.", days=5)
    run("review", skill, "--reject", entry)
    said = run("append", skill, "--section", "open", "--text", "Run the slow tests first?").stdout
    for verb, *more in (["recall", "slow"], ["consolidate"], ["review", "--plan"], ["archive"]):
        said += run(verb, skill, *more).stdout + run(verb, skill, *more, "--json").stdout
    said += run("append", skill, "--confirms", entry, "--json").stdout + run("recall", skill).stdout
    assert "Skip" not in said
    assert "seen again" in proposals(skill, "promote")[0]["why"]


def test_a_retired_lesson_that_happens_again_is_a_relapse_that_names_its_place(skill):
    entry = append(skill, "Use tabs.", days=9, section="patterns")
    run("review", skill, "--approve", entry)
    run("review", skill, "--retire", entry, "--to", "lint/tabs.py", "--evidence", "eval")
    assert '"evidence": "eval"' in read(skill / "learnings.reviews.jsonl")
    append(skill, "Use tabs.")
    [relapse] = proposals(skill)
    assert (relapse["kind"], "lint/tabs.py" in relapse["why"], recalled(skill)) == (
        "relapse",
        True,
        [],
    )


def test_a_local_note_is_never_approved_and_the_refusal_shares_it(skill):
    note = append(skill, "It's `$HOME` here.", "--local")
    error = run("review", skill, "--approve", note, code=1).stderr
    run(*shlex.split(error.splitlines()[-1])[1:])
    run("review", skill, "--approve", note)
    assert recalled(skill, "--approved") == ["It's `$HOME` here."]


def colliding():
    """Two entries with one id, found as birthdays are."""
    old = {key_of(ago(200), f"Batch {n * 7919} uses tabs.")[:7]: n for n in range(20_000)}
    for n in range(10**6):
        if (found := old.get(key_of(ago(0), text := f"Restart worker {n}.")[:7])) is not None:
            return f"Batch {found * 7919} uses tabs.", text


def test_two_entries_with_one_id_are_two_lessons(skill):
    old, new = colliding()
    entry = append(skill, old, days=200)
    run("append", skill, "--confirms", entry, "--text", "Spaces broke it.", "--date", ago(199))
    run("archive", skill, "--before", ago(1), "--apply")
    assert append(skill, new) == entry
    run("archive", skill, "--apply")
    assert recalled(skill) == [new]
    assert proposals(skill, "promote")[0]["entries"][0]["text"] == old
    files = [f"## Open Questions\n- [{ago(d)}] {text}\n" for d, text in ((200, old), (0, new))]
    assert all(text in merge(skill / "learnings.md", "", *files) for text in (old, new))
    error = run("review", skill, "--approve", entry, code=1).stderr
    run("review", skill, "--approve", re.findall(rf"{entry}\w+", error)[1])
    assert recalled(skill, "--approved") == [new]


def test_a_move_takes_the_history_and_the_marks_and_can_be_undone(skill):
    other = make_skill(skill.with_name("pdf"))
    entry = append(skill, "Embed fonts.", days=9)
    append(skill, "Embed fonts.", days=5)
    run("review", skill, "--approve", entry, "--text", "Embed every font.")
    run("archive", skill, "--apply")
    run("mark", skill, "--helped", entry)
    [before] = report("recall", skill)["entries"]
    run("review", skill, "--move", entry, "--to", "pdf")
    [moved] = report("recall", other)["entries"]
    assert all(moved[key] == before[key] for key in ("id", "text", "state", "helped", "date"))
    assert b"Embed" not in b"".join(snapshot(skill).values())
    assert read(other / "learnings.archive.md").count("Embed fonts.") == 2
    run("review", skill.parent, "--undo")
    assert (report("recall", skill)["entries"], recalled(other)) == ([before], [])


def test_forget_erases_every_wording_and_keeps_it_out_after_a_merge(skill, repo):
    run("wire", skill, "--apply")
    entry = append(skill, "Acme pays late.", days=9)
    append(skill, "Acme pays late.", "--local")
    run("review", skill, "--approve", entry, "--text", "Acme is slow.")
    run("review", skill, "--undo")
    run("review", skill, "--approve", entry)
    commit = repo.commit()
    repo.git("checkout", "-qb", "side")
    run("archive", skill, "--apply")
    run("review", skill, "--approve", entry, "--text", "Chase Acme early.")
    repo.commit()
    repo.git("checkout", "-q", "main")
    assert commit[:7] in run("review", skill, "--forget", entry).stdout
    assert b"Acme" not in b"".join(snapshot(skill).values())
    assert "cannot be undone" in run("review", skill, "--undo", code=1).stderr
    repo.commit()
    repo.git("merge", "side")
    assert "Acme" in read(skill / "learnings.archive.md")
    assert recalled(skill) == recalled(skill, "Acme") == []
    assert "Acme" not in run("tidy", skill, "--apply").stdout
    assert b"Acme" not in b"".join(snapshot(skill).values())


def test_approval_refuses_to_pass_sixty(skill):
    lessons(skill, *unrelated(60), name="learnings.consolidated.md")
    assert (
        "--retire" in run("review", skill, "--approve", append(skill, "One more."), code=1).stderr
    )
    assert not (skill / "learnings.reviews.jsonl").exists()


def test_approving_a_relapse_updates_the_count(skill):
    lessons(skill, (30, f"{HEADER} (seen 4x since {ago(60)})"), name="learnings.consolidated.md")
    lesson = append(skill, HEADER, days=2)
    run("review", skill, "--approve", proposals(skill, "relapse")[0]["id"])
    assert approved(skill) == [f"- [{ago(0)}] {HEADER} (id {lesson}, seen 5x since {ago(60)})"]
    assert proposals(skill) == []


@pytest.mark.parametrize("local", [[], ["--local"]])
def test_an_unreviewed_entry_only_disputes_an_approved_lesson(skill, local):
    old = append(skill, "The renderer is broken.", days=8)
    run("review", skill, "--approve", old)
    new = append(skill, "Install the fonts first.", "--supersedes", old, *local)
    run("tidy", skill, "--apply")
    run("archive", skill, "--apply")
    assert [entry["disputed"] for entry in report("recall", skill)["entries"]] == [True, True]
    alone = run("recall", skill, "--approved").stdout
    assert "(mistake, disputed) The renderer" in alone
    assert "fonts" not in alone
    assert [proposal["kind"] for proposal in proposals(skill)] == ["disputed"]
    run("review", skill, "--reject", new)
    assert [entry["disputed"] for entry in report("recall", skill)["entries"]] == [False]


@pytest.mark.parametrize("by", ["entry", "proposal"])
def test_approving_the_replacement_retires_the_old_lesson_until_it_is_undone(skill, by):
    old = append(skill, "The renderer is broken.", days=8)
    run("review", skill, "--approve", old)
    new = append(skill, "Install the fonts first.", "--supersedes", old)
    run("review", skill, "--approve", new if by == "entry" else proposals(skill)[0]["id"])
    assert (recalled(skill), proposals(skill)) == (["Install the fonts first."], [])
    run("review", skill, "--undo", new)
    assert recalled(skill, "--approved") == ["The renderer is broken."]


def test_linking_a_lesson_that_was_just_saved_works(skill):
    """The addendum tells an agent to run the command again with the link."""
    old = append(skill, "Deploy from the release branch.", days=9)
    append(skill, "Deploy from the release branch only.")
    append(skill, "Deploy from the release branch only.", "--supersedes", old)
    assert recalled(skill) == ["Deploy from the release branch only."]
    assert proposals(skill) == []


def test_a_conflict_can_be_kept_as_an_open_question(skill):
    lessons(skill, (9, "Cache the token."), (2, "Do not cache the token."))
    run("review", skill, "--approve", proposals(skill)[0]["id"])
    assert proposals(skill) == []
    question, *sides = report("recall", skill)["entries"]
    assert question["section"] == "Open Questions"
    assert [len(side["conflicts"]) for side in sides] == [1, 1]


def test_a_record_from_a_newer_release_stops_decisions(skill):
    entry = append(skill, "Use tabs.")
    write(skill / "learnings.reviews.jsonl", '{"schema_version": 3}\n')
    assert "update the toolkit" in run("review", skill, "--approve", entry, code=1).stderr


def test_off_a_terminal_it_lists_and_never_prompts(skill):
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    assert "PROMOTE" in run("review", skill, stdin="a\n").stdout
    assert not (skill / "learnings.consolidated.md").exists()


def test_a_settled_question_is_offered_for_retirement(skill):
    keep, drop = (append(skill, f"{word} quote empty fields.") for word in ("Always", "Never"))
    run("review", skill, "--approve", proposals(skill)[0]["id"])
    assert proposals(skill) == []
    run("review", skill, "--approve", keep, "--reject", drop)
    [settled] = proposals(skill, "promote-out")
    run("review", skill, "--retire", settled["id"])
    assert recalled(skill) == ["Always quote empty fields."]


def test_two_approved_wordings_of_one_lesson_are_both_recalled(skill):
    texts = ["Sign the raw request body.", "Always sign the raw request body."]
    lessons(skill, *((1, text) for text in texts), name="learnings.consolidated.md")
    assert sorted(recalled(skill)) == sorted(texts)


@pytest.mark.parametrize("flag", ["--approve", "--reject", "--retire"])
def test_rewording_into_a_decided_lessons_text_still_approves(skill, flag):
    one, other = append(skill, "Apple.", days=5), append(skill, "Birch.", days=5)
    run("review", skill, flag, other)
    run("review", skill, "--approve", one, "--text", "Birch.")
    run("tidy", skill, "--apply")
    assert (recalled(skill, "--approved"), len(approved(skill)), proposals(skill)) == (
        ["Birch."],
        1,
        [],
    )


def test_forgetting_a_lesson_spares_one_that_it_was_once_joined_to(skill):
    one, other = append(skill, "Apple."), append(skill, "Birch.")
    run("review", skill, "--approve", one, other, "--text", "Apple.")
    run("review", skill, "--undo")
    run("review", skill, "--approve", one, "--forget", other)
    run("tidy", skill, "--apply")
    assert recalled(skill) == recalled(skill, "--approved") == ["Apple."]


def test_forget_reaches_the_skill_that_a_lesson_was_moved_from(skill, repo):
    other = make_skill(skill.with_name("other"))
    lessons(skill, (9, "Always bill\n  Acme first."), (2, "Never bill early."))
    new, old = (entry["id"] for entry in report("recall", skill)["entries"])
    commit = repo.commit()
    run("mark", skill, "--conflict", old, new)
    question = proposals(skill)[0]["id"]
    run("review", skill, "--approve", question, "--forget", old, code=1)
    run("review", skill, "--approve", question)
    run("review", skill, "--move", old, "--to", other)
    assert commit[:7] in run("review", other, "--forget", old).stdout
    assert b"Acme" not in b"".join(snapshot(skill.parent).values())


def test_undo_takes_the_id_that_was_decided_on_and_no_part_of_one(skill):
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    [offer] = proposals(skill)
    run("review", skill, "--approve", offer["id"])
    run("review", skill, "--undo", offer["entries"][0]["id"][0], code=1)
    run("review", skill, "--undo", offer["id"])
    assert proposals(skill) == [offer]


def test_a_dismissed_promotion_returns_once_it_has_helped_on_two_more_days(skill):
    entry = append(skill, "Use tabs.", days=9)
    append(skill, "Use tabs.", days=5)
    review.apply([Home.at(skill)], [Request("dismiss", (entry,))], date.fromisoformat(ago(4)))
    for days, expected in ((2, 0), (1, 1)):
        run("mark", skill, "--helped", entry, "--date", ago(days))
        assert len(proposals(skill)) == expected


def test_superseding_never_ends_a_dispute_or_hides_a_ring(skill):
    first = append(skill, "Apple.", days=9)
    run("review", skill, "--approve", first)
    append(skill, "Cedar.", "--supersedes", append(skill, "Birch.", "--supersedes", first))
    assert [entry["disputed"] for entry in report("recall", skill)["entries"]] == [True] * 3
    ring = [append(skill, text) for text in ("Dogwood.", "Elm.", "Fir.")]
    for text, old in zip(("Elm.", "Fir.", "Dogwood."), ring):
        append(skill, text, "--supersedes", old)
    append(skill, "Backdated.", "--supersedes", append(skill, "Gum."), days=30)
    assert len(recalled(skill)) == 8
