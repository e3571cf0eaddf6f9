"""Archive and tidy, the two previewed exceptions to append-only."""

from tests.support import (
    ago,
    append,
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
    run("review", skill, "--reject", proposals(skill, "age-out")[0]["id"])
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
