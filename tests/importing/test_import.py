from datetime import date

import pytest

from learnings_loop.loop.importing import intake
from learnings_loop.storage.lesson_file import parse
from tests.support import ago, append, lessons, read, recalled, report, run, snapshot, token, write


def bring(skill, source, *flags):
    return report("import", source, "--into", skill, "--apply", *flags)


def texts(result):
    return [entry["text"] for entry in result["entries"]]


def test_a_newcomer_previews_imports_and_approves(work, skill):
    source = write(work / "tasks/lessons.md", "# Lessons\n\nEdit this file.\n\n1. Sign the body.\n")
    before = snapshot(work)
    preview = run("import", source, "--into", skill).stdout
    assert "lessons.md:3: outside every lesson" in preview
    assert "1 lesson to import" in preview
    assert snapshot(work) == before
    [entry] = bring(skill, source)["entries"]
    assert read(source) == before["tasks/lessons.md"].decode()
    assert read(skill / "learnings.md").split("\n")[entry["line"] - 1].endswith("] Sign the body.")
    assert recalled(skill, "--approved") == []
    run("review", skill, "--approve", entry["id"])
    assert recalled(skill, "--approved") == ["Sign the body."]


def test_the_summary_counts_lessons_that_are_too_long_to_append(work, skill):
    source = write(work / "lessons.md", f"- Short.\n- {'Say more. ' * 30}\n")
    assert "Over 240 characters: 1." in run("import", source, "--into", skill).stdout


def test_the_date_comes_from_the_text_then_git_then_today(work, skill, repo, monkeypatch):
    text = "- 3 March 2025: Dated.\n- Committed.\n- [01/02/2025] Unsure.\n"
    source = write(work / "lessons.md", text)
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-06-01T23:30:00-07:00")
    repo.commit()
    write(source, text + "- [2999-01-01] New.\n")
    assert "lessons.md:3: ambiguous date" in run("import", source, "--into", skill).stderr
    assert [(e["date"], e["dated_by"], e["text"]) for e in bring(skill, source)["entries"]] == [
        ("2025-03-03", "text", "Dated."),
        ("2025-06-01", "git", "Committed."),
        ("2025-06-01", "git", "[01/02/2025] Unsure."),
        (str(date.today()), "today", "[2999-01-01] New."),
    ]


@pytest.mark.parametrize("heading", ["Wrong", "Bad habits", "Incorrect"])
def test_a_heading_that_condemns_its_items_stays_with_them(work, skill, heading):
    source = write(work / "lessons.md", f"# Lessons\n## {heading}\n- Share one token.\n")
    [entry] = bring(skill, source)["entries"]
    assert heading in entry["text"]
    assert entry["section"] == "Mistakes to Avoid"


def test_a_date_that_a_sentence_is_about_stays_in_it(work, skill):
    source = write(work / "lessons.md", "- 2023-10-16 is the version to pin.\n")
    [entry] = bring(skill, source)["entries"]
    assert (entry["text"], entry["dated_by"]) == ("2023-10-16 is the version to pin.", "today")


def test_what_is_there_in_any_state_stays_out_and_unspoken(work, skill):
    ids = [append(skill, text, days=9) for text in ("Keep it.", "Wrong advice.", "Erase me.")]
    run("review", skill, "--reject", ids[1])
    run("review", skill, "--forget", ids[2])
    text = "## Git\n- Keep it\n- Wrong advice.\n"
    text += f"# Lessons\n- {ago(9)} Erase me.\n- {ago(2)} Erase me\n"
    source = write(work / "lessons.md", "Wrong advice here.\n" + text)
    before = snapshot(skill)
    said = run("import", source, "--into", skill, "--apply").stdout
    assert f"already there, as {ids[1]}" in said
    assert "Wrong advice" not in said
    assert "erase me" not in said.lower()
    assert snapshot(skill) == before


def test_no_secret_is_shown_or_written(work, skill):
    secret = token(prefix="", size=14, seed=3) + "9!"
    text = (
        f"# Lessons\n\nThis file uses {token()}.\n\n## Key {token(seed=1)}\n"
        f"- The staging password is\n  {secret} for now.\n"
    )
    source = write(work / "lessons.md", text)
    said = run("import", source, "--into", skill).stdout + str(bring(skill, source))
    for hidden in (token(), token(seed=1), secret):
        assert hidden[4:] not in said + read(skill / "learnings.md")
    assert "Masked: " in said
    run("audit", skill)


@pytest.mark.parametrize(
    "text",
    [
        "- Looks like ours (auto)",
        "- Approved elsewhere. (id 5d217fe, seen 2x since 2026-03-02)",
        "- Replaces it (supersedes abc1234)",
        "- (Superseded by v2) is how they tag it",
        "- Ends in a remark. <!-- kept -->",
        "- Opens\n  <!-- a comment\n  that runs -->\n  and closes",
        "- Leaves\n  ```sh\n  # one\n  open",
        "## It has code too\nA\n\n```\n<<<<<<< ours\n\n## Domain Knowledge\n```\n#### Why\nB",
    ],
)
def test_any_text_reads_back_as_one_plain_entry(work, skill, text):
    bring(skill, write(work / "lessons.md", text + "\u200b\n"))
    [entry] = parse(skill, read(skill / "learnings.md")).entries
    assert entry.text == entry.body
    assert all(word in entry.text for word in text.partition("(id")[0].split() if word.isalnum())
    assert len(recalled(skill)) == 1
    append(skill, "Still appendable.", section="open")
    run("audit", skill)


def test_what_does_not_fit_goes_to_the_archive(work, skill):
    source = write(work / "l.md", "".join(f"1. {ago(n)}: Fact f{n}x.\n" for n in range(160)))
    files = [entry["file"].rpartition("/")[2] for entry in bring(skill, source)["entries"]]
    assert files == ["learnings.md"] * 120 + ["learnings.archive.md"] * 40
    assert recalled(skill, "f159x")[0] == "Fact f159x."
    assert "Fact f159x." in run("review", skill, "--plan").stdout
    assert bring(skill, source)["entries"] == []
    append(skill, "There is room.")
    run("audit", skill)


def test_a_moved_lesson_leaves_the_archive_and_is_not_imported_again(repo, work, skill):
    source = write(work / "l.md", "".join(f"1. {ago(n)}: Fact f{n}x.\n" for n in range(140)))
    oldest = bring("project", source)["entries"][-1]
    assert oldest["file"].endswith("learnings.archive.md")
    run("review", "project", "--move", oldest["id"], "--to", skill)
    assert "Fact f139x." in read(skill / "learnings.md")
    again = bring("project", source)
    assert again["entries"] == []
    assert again["skipped"][-1]["reason"] == "a person moved it to another home"


def test_an_index_suggests_its_folder_which_gives_one_lesson_a_note(work, skill):
    write(work / "private.md", "Not yours.\n")
    note = "---\nname: terse\ndate: 2025-05-01\n---\nSkip the recap.\n\n**Why:** It is long.\n"
    write(work / "memory/terse.md", note)
    write(work / "memory/alone.md", "---\nname: Alone\ntype: feedback\n---\n- One\n- thing\n")
    (work / "memory/link.md").symlink_to(work / "private.md")
    write(work / "memory/MEMORY.md", "- [Terse](terse.md) — be brief\n- A line of its own.\n")
    preview = run("import", "memory/MEMORY.md", "--into", skill).stdout
    assert "memory/MEMORY.md is an index. For its notes, import its folder: memory\n" in preview
    result = bring(skill, work / "memory")
    assert texts(result) == [
        "A line of its own.",
        "Alone - One - thing - Metadata: type: feedback",
        "terse - Skip the recap. - **Why:** It is long.",
    ]
    assert result["entries"][2]["date"] == "2025-05-01"


def test_json_lines_go_to_any_home_from_a_file_or_stdin(repo, work):
    lines = (
        f'{{"text": "Sign the body.", "section": "mistakes", "date": "{ago(3)}"}}\r\n\r\n'
        f'{{"text": "Use tabs."}}\n{{"text": "The key is {token()}", "date": null}}'
    )
    piped = report("import", "-", "--into", "project", "--apply", stdin="\ufeff" + lines)
    filed = bring("personal", write(work / "rules.txt", lines))
    for result in (piped, filed):
        assert [(e["date"], e["section"], e["text"][:20]) for e in result["entries"]] == [
            (ago(3), "Mistakes to Avoid", "Sign the body."),
            (ago(0), "Domain Knowledge", "Use tabs."),
            (ago(0), "Domain Knowledge", "The key is [REDACTED"),
        ]
    assert sorted(recalled("project")) == sorted(recalled("personal")) == sorted(texts(piped))
    assert report("import", "-", "--into", "project", stdin=lines)["entries"] == []


def test_other_keys_are_named_and_then_read_with_field(work, skill):
    source = write(work / "l.jsonl", '{"title": "Stale cache", "cause": "A", "fix": "Clear it."}\n')
    assert "title, cause, fix" in run("import", source, "--into", skill, code=2).stderr
    assert texts(bring(skill, source, "--field", "fix")) == ["Clear it."]
    both = bring(skill, source, "--field", "title", "--field", "fix")
    assert texts(both) == ["Stale cache - fix: Clear it."]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("- A bullet", "not a JSON object"),
        ('{"text": 7}', "no text"),
        ('{"text": "A", "section": "nowhere"}', "no section"),
        ('{"text": "A", "date": "01/02/2025"}', "ambiguous date"),
    ],
)
def test_one_bad_json_line_refuses_all(skill, line, cause):
    lines = '{"text": "Fine."}\n' + line
    said = run("import", "-", "--into", skill, "--apply", stdin=lines, code=2).stderr
    assert "-:2: " in said and cause in said
    assert recalled(skill) == []


def test_the_skills_own_file_is_converted(skill):
    own = lessons(skill, (3, "Already fine."))
    kept = report("recall", skill)["entries"][0]["id"]
    write(
        own,
        read(own)
        + "- Undated, and turned down.\n- By a model. (auto)\n\n## Format\n\nOne a day.\n\n"
        "## Log\n\n### 2025-03-01 - build\n- **Rule:** Cache it.\n- **Confidence:** high\n\n"
        "## Never do these:\n\n1. Skip hooks.\n",
    )
    undated = next(e.id for e in parse(own, read(own)).entries if e.text.startswith("Undated"))
    run("review", skill, "--reject", undated)
    assert "import" in run("audit", skill, code=1).stdout
    assert "turned down" not in run("import", own, "--into", skill).stdout
    assert bring(skill, own)["converted"]
    run("audit", skill)
    assert sorted(recalled(skill)) == [
        "**Rule:** Cache it. - **Confidence:** high - build",
        "Already fine.",
        "Format - One a day.",
        "Never do these: Skip hooks.",
    ]
    assert kept in [entry["id"] for entry in report("recall", skill)["entries"]]
    assert all(words in read(own) for words in ("One a day.", "turned down.", "model. (auto)"))
    before = snapshot(skill)
    assert not bring(skill, own)["converted"]
    assert snapshot(skill) == before


def test_a_converted_bullet_is_found_by_its_old_id(skill):
    own = write(skill / "learnings.md", "# Notes\n\n## Git\n- Fetch first.\n- [2025-03-01] Tag.\n")
    before = report("recall", skill)["entries"]
    bring(skill, own)
    run("audit", skill)
    run("review", skill, "--reject", *(entry["id"] for entry in before))
    assert len(before) == 2
    assert recalled(skill) == []


@pytest.mark.parametrize("heading", ["Never do these:", "C# tips\n-------"])
def test_a_conversion_keeps_a_heading_whole_and_no_more(skill, heading):
    bullets = "- By a model. (auto)\n- [2025-03-01] Skip hooks.\n"
    own = write(skill / "learnings.md", f"# Notes\n\n# Mistakes to Avoid\n\n{heading}\n{bullets}")
    before = {entry.words for entry in parse(own, read(own)).entries}
    assert bring(skill, own)["converted"]
    assert {entry.words for entry in parse(own, read(own)).entries} == before
    run("audit", skill)


def test_a_conversion_does_not_copy_a_bullet_whose_words_start_below_it(skill):
    own = write(skill / "learnings.md", "## Mistakes to Avoid\n- [ ]\n**Rule:** Look first.\n")
    bring(skill, own)
    assert read(own).count("Look first.") == 1
    run("audit", skill)


def test_bad_input_is_refused_and_nothing_is_written(work, skill, monkeypatch):
    good = write(work / "good.md", "- One.\n- Two.\n")
    local = lessons(skill, (1, "Private."), name="learnings.local.md")
    before = snapshot(skill)
    monkeypatch.setattr(intake, "MAX_LESSONS", 3)
    for bad, code, cause in (
        (work / "missing.md", 2, "no such file"),
        (write(work / "wide.md", "- x".encode("utf-16")), 2, "UTF-8"),
        (write(work / "long.md", "\n" * 100_001), 2, "100,000 lines"),
        (write(work / "many.md", "- Three.\n- Four.\n"), 2, "at most 3 lessons"),
        (local, 1, "has it already"),
    ):
        assert cause in run("import", good, bad, "--into", skill, "--apply", code=code).stderr
    assert "not a skill" in run("import", good, "--into", work, "--apply", code=1).stderr
    assert snapshot(skill) == before


def test_a_name_cannot_forge_a_line(work, skill):
    source = write(work / "a\n9 lessons imported.md", "<!-- x -->\n- One.\n")
    assert "\n9 lessons" not in run("import", source, "--into", skill).stdout


def test_forget_names_the_commit_of_the_notes_that_a_lesson_came_from(repo, work, skill):
    source = write(work / "tasks/lessons.md", "- Sign the body, never the URL.\n")
    commit = repo.commit()
    [entry] = bring(skill, source)["entries"]
    said = run("review", skill, "--forget", entry["id"]).stdout
    assert commit[:7] in said


def test_a_json_lines_section_and_date_are_read_in_any_letter_case(skill):
    line = '{"text": "Use tabs.", "Section": "mistakes", "DATE": "2026-03-02"}'
    [entry] = report("import", "-", "--into", skill, stdin=line)["entries"]
    assert (entry["section"], entry["date"]) == ("Mistakes to Avoid", "2026-03-02")
