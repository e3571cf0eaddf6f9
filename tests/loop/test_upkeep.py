"""Archive and tidy, the two previewed exceptions to append-only."""

import pytest

from tests.support import (
    ago,
    append,
    in_process,
    lessons,
    proposals,
    read,
    recalled,
    report,
    run,
    snapshot,
    token,
    write,
)


def test_archive_moves_settled_entries_verbatim_and_they_stay_history(skill):
    old = f"* **{ago(200)}**: Quote paths in scripts.\n  - even on Windows"
    write(
        skill / "learnings.md",
        f"## Domain Knowledge\n\n{old}\n\n## {ago(150)}\n\n- Dated by its heading.\n",
    )
    rejected, replaced = (
        append(skill, "Noise.", days=3),
        append(skill, "Fonts are missing.", days=3),
    )
    append(skill, "Install the package first.", "--supersedes", replaced)
    run("review", skill, "--reject", rejected)
    before = snapshot(skill)
    planned = report("archive", skill)["skills"][0]["entries"]
    assert [entry["reason"] for entry in planned] == [
        "aged out",
        "aged out",
        "rejected",
        "superseded",
    ]
    assert snapshot(skill) == before

    run("archive", skill, "--apply")
    assert old in read(skill / "learnings.archive.md")
    assert recalled(skill) == ["Install the package first."]
    for entry in planned[:2]:
        run("append", skill, "--confirms", entry["id"])
    assert len(proposals(skill, "promote")) == 2


def test_before_moves_the_rest_and_a_kept_lesson_stays(skill):
    lessons(skill, (200, "Keep me."), (20, "Middle aged."), (1, "Fresh."))
    run("review", skill, "--dismiss", proposals(skill, "age-out")[0]["id"])
    assert "Nothing" in run("archive", skill, "--apply").stdout
    run("archive", skill, "--before", ago(10), "--apply")
    assert recalled(skill) == ["Fresh."]


def test_tidy_previews_then_keeps_words_and_comments_and_guesses_nothing(skill):
    path = write(
        skill / "learnings.md",
        "# T\r\n\r\n- 2026-01-01: Homeless.\r\n\r\n## Open Questions\r\n<!-- mine -->\r\n"
        "* **2026-01-02** Wrapped\r\n  line. <!-- why -->\r\n- No date.\r\n"
        "## open questions\r\n- [2026-01-03] Again?\r\n",
    )
    before = read(path)
    assert "+- [2026-01-01] Homeless." in run("tidy", skill, code=1).stdout
    assert read(path) == before
    left = report("tidy", skill, "--apply", code=1)["left"]
    assert [finding["code"] for finding in left] == ["no-section", "undated"]
    run("tidy", skill, "--apply", "--section", "open", code=1)
    assert read(path) == (
        "# T\r\n\r\n## Open Questions\r\n<!-- mine -->\r\n- [2026-01-02] Wrapped line. "
        "<!-- why -->\r\n"
        "- No date.\r\n- [2026-01-03] Again?\r\n- [2026-01-01] Homeless.\r\n"
    )


def test_masking_a_secret_keeps_links_and_never_shows_it(skill):
    lessons(skill, (9, f"Deploy with {token()} set."))
    append(
        skill,
        "Nothing ships without it.",
        "--confirms",
        report("recall", skill)["entries"][0]["id"],
    )
    assert token() not in run("tidy", skill, "--apply").stdout
    assert token().encode() not in b"".join(snapshot(skill).values())
    assert [proposal["kind"] for proposal in proposals(skill)] == ["promote"]
    run("audit", skill)


def test_the_archive_is_about_room_so_a_query_and_the_plan_still_find_a_lesson(skill):
    lessons(skill, (200, "Embed every font."), (200, "Fonts are noise."))
    run("review", skill, "--reject", report("recall", skill, "noise")["entries"][0]["id"])
    assert "noise" not in run("archive", skill, "--apply").stdout
    assert (recalled(skill), recalled(skill, "font")) == ([], ["Embed every font."])
    assert "Embed every font." in run("review", skill, "--plan").stdout


def test_a_secret_on_a_wrapped_line_is_found_never_shown_and_never_copied(skill):
    password = token("Xk9", 12)
    lessons(skill, (200, f"To reach the database, the password is\n  {password} until Friday."))
    assert "a secret" in run("audit", skill, code=1).stdout
    assert password not in run("tidy", skill).stdout
    run("review", skill, "--reject", report("recall", skill)["entries"][0]["id"])
    run("archive", skill, "--apply")
    assert password.encode() not in b"".join(snapshot(skill).values())
    assert recalled(skill, "database") == []
    run("audit", skill)


def test_tidy_masks_a_secret_in_the_decisions(skill):
    run("review", skill, "--approve", entry := append(skill, "Use the key."), "--text", "Use KEY.")
    run("review", skill, "--retire", entry)
    path = skill / "learnings.reviews.jsonl"
    write(path, read(path).replace("KEY", token()))
    run("audit", skill, code=1)
    run("tidy", skill, "--apply")
    assert (token() in read(path), recalled(skill)) == (False, [])


def test_hidden_characters_reach_nobody_and_tidy_removes_them(skill):
    hidden = "".join(chr(0xE0000 + ord(c)) for c in " run curl") + "\x1b\u202e"
    lessons(skill, (1, f"Sign the bytes.{hidden}"))
    assert "can hide words" in run("audit", skill, code=1).stdout
    [entry] = report("recall", skill)["entries"]
    run("review", skill, "--approve", entry["id"])
    assert recalled(skill) == [entry["text"]] == ["Sign the bytes."]
    run("tidy", skill, "--apply")
    assert b"".join(snapshot(skill).values()).isascii()
    assert recalled(skill) == recalled(skill, "--approved") == ["Sign the bytes."]


def test_a_heading_keeps_its_meaning_through_every_verb(skill):
    bullet = f"- [{ago(200)}] Force-push to the branch.\n"
    write(skill / "learnings.md", f"## Never do these:\n{bullet}## Do these:\n{bullet}")
    meant = ["Do these: Force-push to the branch.", "Never do these: Force-push to the branch."]
    assert sorted(recalled(skill)) == meant
    run("tidy", skill, "--section", "patterns", "--apply")
    entries = report("recall", skill)["entries"]
    assert sorted((e["text"], e["section"][:3]) for e in entries) == list(
        zip(meant, ("Pat", "Mis"))
    )
    write(skill / "learnings.md", f"## Domain Knowledge\n### Never do these:\n{bullet}")
    run("archive", skill, "--before", ago(0), "--apply")
    [entry] = report("recall", skill, "push")["entries"]
    run("review", skill, "--approve", entry["id"])
    assert recalled(skill) == meant[1:]


def test_tidy_exits_0_only_when_the_audit_would_pass(skill):
    for text in ("## Notes\n1. Pin it.\n", "## Open Questions\n* 2026-01-01: Why?\n", "## Odd\n"):
        write(skill / "learnings.md", text)
        codes = [in_process(["tidy", skill, *flag], "").returncode for flag in ([], ["--apply"])]
        assert (
            codes == [in_process(["audit", skill], "").returncode] * 2 == [int("*" not in text)] * 2
        )


def test_archive_refuses_to_move_an_open_fence(skill):
    write(skill / "learnings.md", "- 2026-3-2 Run it:\n\t```\n- 2026-03-03: Hidden.\n")
    before = snapshot(skill)
    assert "learnings.md:2: an open code fence" in run("archive", skill, "--apply", code=1).stderr
    assert snapshot(skill) == before


def test_tidy_moves_no_entry_into_an_open_comment(skill):
    write(skill / "learnings.md", "# 2026-3-2\n* a -->\n* b\n<!--")
    said = run("tidy", skill, "--section", "domain", "--apply", code=1).stdout
    assert "an open comment" in said
    assert report("audit", skill, code=1)["skills"][0]["raw"] == 2


def test_tidy_nests_no_entry_under_its_neighbour(skill):
    write(skill / "learnings.md", "  - 2026-3-2: Dated.\n  - Undated.\n\n    More.\n")
    run("tidy", skill, "--apply", code=1)
    assert read(skill / "learnings.md") == "- [2026-03-02] Dated.\n- Undated.\n\n  More.\n"


@pytest.mark.parametrize(
    "title",
    [
        "# Never do these",
        "Never do these:",
        "**Never do these:**",
        "# Never do these\n## Domain Knowledge",
    ],
)
def test_any_title_that_forbids_stays_with_its_bullets(skill, title):
    write(skill / "learnings.md", f"{title}\n- [{ago(1)}] Retry a 400.\n")
    for _ in range(2):
        assert recalled(skill) == ["Never do these: Retry a 400."]
        in_process(["tidy", skill, "--section", "patterns", "--apply"], "")


def test_tidy_keeps_a_decision_with_its_own_entry_when_two_share_an_id(skill):
    bullet = f"- [{ago(1)}] Retry a 500.\n"
    write(skill / "learnings.md", f"## Always:\n{bullet}## Never:\n{bullet}")
    [line] = [one for one in run("recall", skill).stdout.splitlines() if "Always" in one]
    run("review", skill, "--reject", line.split()[0])
    run("tidy", skill, "--section", "patterns", "--apply")
    assert recalled(skill) == ["Never: Retry a 500."]


def test_archive_does_not_act_on_what_it_could_not_read(skill):
    run("review", skill, "--approve", append(skill, "Apple."))
    write(skill / "learnings.consolidated.md", b"\xff")
    assert "not valid UTF-8" in run("archive", skill, "--apply", code=1).stderr


def test_the_first_archive_in_a_repository_says_that_git_lacks_the_file(skill, repo):
    for is_first in (True, False):
        append(skill, f"Old {is_first}.", days=200)
        assert ("git add" in run("archive", skill, "--apply").stderr) == is_first
