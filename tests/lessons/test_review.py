import json
import os
import pty
import select
import subprocess

import pytest

from tests.support import (
    ago,
    append,
    command,
    lessons,
    proposals,
    read,
    recalled,
    report,
    run,
    token,
    unrelated,
    write,
)

HEADER = "Send the webhook signature in the header, not the body."


def approved(skill):
    return [
        line
        for line in read(skill / "learnings.consolidated.md").splitlines()
        if line.startswith("- ")
    ]


def test_the_whole_life_of_a_lesson(skill):
    first = append(skill, HEADER, days=20)
    append(
        skill, "The provider ignores anything placed in the payload.", "--confirms", first, days=10
    )
    [proposal] = proposals(skill)
    raw = read(skill / "learnings.md")
    run("review", skill, "--approve", proposal["id"])
    assert approved(skill) == [f"- [{ago(0)}] {HEADER} (seen 2x since {ago(20)})"]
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
    append(skill, "Room again.")
    assert report("audit", skill)["skills"][0]["raw"] == 148


def test_a_decision_holds_until_new_evidence_arrives(skill):
    lessons(
        skill,
        (9, "Use tabs."),
        (5, "Use tabs."),
        (9, "Pin the runner image."),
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
    assert [record["schema_version"] for record in records] == [1, 1]


def test_a_stale_proposal_is_refused(skill):
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    [stale] = proposals(skill)
    append(skill, "Use tabs.")
    assert "new evidence" in run("review", skill, "--approve", stale["id"], code=1).stderr


def test_several_entries_become_one_lesson(skill):
    ids = [
        append(skill, "Embed the fonts.", days=9),
        append(skill, "Glyphs vanish on other machines.", days=3),
    ]
    run("review", skill, "--approve", *ids, "--section", "domain")
    assert approved(skill) == [f"- [{ago(0)}] Embed the fonts. (seen 2x since {ago(9)})"]
    assert [e["section"] for e in report("recall", skill)["entries"]] == ["Domain Knowledge"]


def test_approval_refuses_to_pass_sixty(skill):
    lessons(skill, *unrelated(60), name="learnings.consolidated.md")
    assert (
        "--retire" in run("review", skill, "--approve", append(skill, "One more."), code=1).stderr
    )
    assert not (skill / "learnings.reviews.jsonl").exists()


def test_approving_a_relapse_updates_the_count(skill):
    lessons(skill, (30, f"{HEADER} (seen 4x since {ago(60)})"), name="learnings.consolidated.md")
    append(skill, HEADER, days=2)
    run("review", skill, "--approve", proposals(skill, "relapse")[0]["id"])
    assert approved(skill) == [f"- [{ago(0)}] {HEADER} (seen 5x since {ago(60)})"]
    assert proposals(skill) == []


def test_a_superseded_lesson_is_hidden_kept_and_replaced(skill):
    append(skill, "The PDF renderer does not work.", days=9)
    old = append(skill, "The PDF renderer does not work.", days=8)
    run("review", skill, "--approve", old)
    append(skill, "The PDF renderer works once fonts are installed.", "--supersedes", old)
    assert recalled(skill) == ["The PDF renderer works once fonts are installed."]
    [offer] = proposals(skill)
    assert "replace" in offer["why"]
    run("review", skill, "--approve", offer["id"])
    assert [line[15:39] for line in approved(skill)] == ["The PDF renderer works o"]
    assert proposals(skill) == []
    assert read(skill / "learnings.md").count("does not work") == 2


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
    write(skill / "learnings.reviews.jsonl", '{"schema_version": 2}\n')
    assert "update the toolkit" in run("review", skill, "--approve", entry, code=1).stderr


def test_off_a_terminal_it_lists_and_never_prompts(skill):
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    assert "PROMOTE" in run("review", skill, stdin="a\n").stdout
    assert not (skill / "learnings.consolidated.md").exists()


class Terminal:
    def __init__(self, *arguments):
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen(
            command(*arguments), stdin=slave, stdout=slave, stderr=slave
        )
        os.close(slave)

    def expect(self, text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([self.master], [], [], 20)[0], seen
            seen += os.read(self.master, 4096)
        return seen.decode()

    def answer(self, prompt, reply):
        seen = self.expect(prompt)
        os.write(self.master, f"{reply}\n".encode())
        return seen


@pytest.fixture
def terminal():
    opened = []
    yield lambda *arguments: opened.append(Terminal(*arguments)) or opened[-1]
    for one in opened:
        one.process.kill()
        one.process.wait()
        os.close(one.master)


def test_the_walk_on_a_terminal_saves_each_decision(skill, terminal):
    repeats = [
        "Alpha needs tabs.",
        "Pin runner images.",
        "Embed every font.",
        "Rotate logs nightly.",
        "Vacuum old tables.",
    ]
    lessons(
        skill,
        *((days, text) for text in repeats for days in (9, 5)),
        (9, "Cache the token."),
        (3, "Never cache the token."),
        (200, "Ancient."),
    )
    other = append(skill, "Bloat slows queries.")
    review = terminal("review", skill)
    assert "\x1b[1mPROMOTE" in review.answer("[q]uit > ", "a")
    review.answer("[q]uit > ", "e")
    assert len(approved(skill)) == 1
    review.answer("New wording > ", "Pin images by digest.")
    for key in "rsm":
        review.answer("[q]uit > ", key)
    review.answer("merge it with > ", other)
    assert "CONFLICT" in review.answer("[q]uit > ", "2")
    review.answer("[q]uit > ", "q")
    review.expect("5 decisions saved, 2 left.")
    assert [line[15:].partition(" since")[0] for line in approved(skill)] == [
        "Alpha needs tabs. (seen 2x",
        "Pin images by digest. (seen 2x",
        "Vacuum old tables. (seen 3x",
        "Never cache the token. (seen 1x",
    ]


def test_appends_go_on_while_a_review_is_open(skill, terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    review = terminal("review", skill)
    assert "\x1b[1m" not in review.expect("[q]uit > ")
    for _, text in [*unrelated(19), (0, "Use tabs.")]:
        append(skill, text)
    os.write(review.master, b"a\n")
    assert "seen 3x" in review.answer("[q]uit > ", "a")
    review.expect("1 decision saved")
    assert report("audit", skill)["skills"][0]["raw"] == 22


@pytest.mark.parametrize("turned_down", ["entry", "proposal"])
def test_turning_down_a_replacement_restores_the_approved_lesson(skill, turned_down):
    old = append(skill, "Vendor files use semicolons.", days=5)
    run("review", skill, "--approve", old)
    new = append(skill, "Suppliers send tabs now.", "--supersedes", old)
    assert recalled(skill) == ["Suppliers send tabs now."]
    [replacement] = proposals(skill)
    run("review", skill, "--reject", new if turned_down == "entry" else replacement["id"])
    assert recalled(skill)[0] == "Vendor files use semicolons."
    assert proposals(skill) == []


def test_a_merge_names_what_it_gave_up_and_can_be_undone(skill):
    texts = ["Retry the upload after a timeout.", "Pin the lockfile in CI."]
    ids = [append(skill, text, days=9 - i) for i, text in enumerate(texts)]
    assert f"merged into it: {ids[1]} Pin the" in run("review", skill, "--approve", *ids).stdout
    run("review", skill, "--retire", ids[0])
    for one in ids:
        run("review", skill, "--approve", one)
    assert sorted(recalled(skill, "--approved")) == sorted(texts)


def test_rivals_are_merged_only_in_new_words(skill):
    ids = [append(skill, f"{word} quote empty fields.") for word in ("Always", "Never")]
    assert "conflict" in run("review", skill, "--approve", *ids, code=1).stderr
    run("review", skill, "--approve", *ids, "--text", "Quote empty fields on export only.")
    assert recalled(skill) == ["Quote empty fields on export only."]


def test_a_settled_question_is_offered_for_retirement(skill):
    keep, drop = (append(skill, f"{word} quote empty fields.") for word in ("Always", "Never"))
    run("review", skill, "--approve", proposals(skill)[0]["id"])
    assert proposals(skill) == []
    run("review", skill, "--approve", keep, "--reject", drop)
    [settled] = proposals(skill, "promote-out")
    run("review", skill, "--approve", settled["id"])
    assert recalled(skill) == ["Always quote empty fields."]


def test_two_approved_wordings_of_one_lesson_are_both_recalled(skill):
    texts = ["Sign the raw request body.", "Always sign the raw request body."]
    lessons(skill, *((1, text) for text in texts), name="learnings.consolidated.md")
    assert sorted(recalled(skill)) == sorted(texts)


def test_linking_a_saved_lesson_does_not_offer_its_own_copy(skill):
    old = append(skill, "Sign the raw request body.", days=9)
    append(skill, "The parsed JSON has another signature.", section="fact")
    again = ("--text", "The parsed JSON has another signature.", "--confirms", old)
    assert report("append", skill, *again)["related"] == []
    assert len(proposals(skill, "promote")[0]["entries"]) == 3
