import os
import shutil

import pytest

from learnings_loop.storage import sections
from tests.support import (
    ago,
    append,
    in_process,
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


def add(skill, text, *more, **options):
    return run(
        "append",
        skill,
        "--section",
        "mistakes",
        "--text",
        text,
        *more,
        **options,
    )


def test_the_first_append_creates_the_five_headings(skill):
    entry = report("append", skill, "--section", "DOMAIN", "--text", "Use tabs.")["entry"]
    lines = read(skill / "learnings.md").splitlines()
    assert [line[3:] for line in lines if line.startswith("## ")] == list(sections.ALL)
    assert lines[entry["line"] - 3 : entry["line"]] == [
        "## Domain Knowledge",
        "",
        f"- [{ago(0)}] Use tabs.",
    ]


def test_it_goes_at_the_end_of_its_section_and_a_missing_heading_is_added(skill):
    path = write(
        skill / "learnings.md", "## Mistakes to Avoid\n- 2026-01-01: A.\n  wrapped\n## Other\ntext"
    )
    add(skill, "B.")
    append(skill, "C?", section="open")
    assert read(path) == (
        f"## Mistakes to Avoid\n- 2026-01-01: A.\n  wrapped\n- [{ago(0)}] B.\n## Other\ntext\n"
        f"\n## Open Questions\n\n- [{ago(0)}] C?\n"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((blank, "empty") for blank in ("", "   ", "- [2026-03-02]")),
        *((f"a{c}b", "line break") for c in "\n\r\f\x85\u2028"),
        *(
            (f"a{c}b", "control character")
            for c in ("\x1b[31m", "\t", "\u202e", "\U000e0041", "\u200b")
        ),
        ("a\u200db", "invisible"),
        ("Fine." + "\U000e0151\U000e015c", "invisible"),
        ("a\u3164b", "invisible"),
        ("The default mode is (auto)", "tag"),
        ("Use tabs (confirms 1234abc)", "tag"),
        ("(Superseded invoices) keep their number.", "tag"),
        ("[2026-01-05] is the cut-over date.", "--date"),
        ("a\udcffb", "not valid UTF-8"),
        ("One. Two here. Three here.", "3 sentences"),
        ("先备份。再部署。最后检查。", "3 sentences"),
        ("word " * 49, "244 characters"),
        ("x" * 70_000, "64 KB"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_text_is_refused_with_its_cause(skill, text, cause):
    before = snapshot(skill)
    assert cause in add(skill, text, code=1).stderr
    assert snapshot(skill) == before


@pytest.mark.parametrize(
    "text",
    [
        "Use e.g. Node 18.2, i.e. LTS, vs. Deno. Run `a. B. C.` from . first.",
        "Keep 👩\u200d💻 and می\u200cخواهم whole.",
        "--force is never needed.",
        "* matches any file.",
        "- means stdin.",
        "- 2026-01-05 is the cut-over date.",
        "Keep ⚠️, 1️⃣ and 葛\U000e0100 whole.",
        "部署前先备份 → café",
        "x" * 240,
    ],
)
def test_good_text_is_kept_exactly_even_on_a_cp1252_console(skill, text, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    run(skill, "--section", "mistakes", "--text", text, script="append_learning.py")
    path = skill / "learnings.md"
    write(path, "\ufeff" + read(path).replace("\n", "\r\n"))
    assert text in run("recall", skill).stdout


@pytest.mark.parametrize("day", ["2026-02-30", "soon", "01/02/2026", ago(-2)])
def test_an_impossible_or_future_date_is_refused(skill, day):
    assert "date" in add(skill, "A.", "--date", day, code=1).stderr


def test_a_whole_bullet_as_the_text_gives_one_bullet_with_one_date(skill):
    add(skill, "- [2026-03-02] Use tabs.")
    assert "\n- [2026-03-02] Use tabs.\n" in read(skill / "learnings.md")


def test_stdin_local_and_tomorrow(skill):
    add(skill, "-", "--local", "--date", ago(-1), stdin='It\'s "$HOME" `here`.\r\n')
    assert f'- [{ago(-1)}] It\'s "$HOME" `here`.\n' in read(skill / "learnings.local.md")
    assert not (skill / "learnings.md").exists()


def test_secrets_are_redacted_before_the_length_is_counted(skill):
    secret = token(size=300)
    done = add(skill, f"Use {secret} from /home/casey/app.")
    assert "redacted" in done.stderr
    assert "Use [REDACTED-TOKEN] from /home/[REDACTED-USER]/app." in read(skill / "learnings.md")
    assert secret[4:12] not in done.stdout + done.stderr


def test_an_error_never_echoes_a_secret(skill):
    assert token() not in run("append", skill, "--txt", token(), code=2).stderr


def test_the_same_text_on_the_same_day_is_a_no_op(skill):
    add(skill, "Use tabs.")
    before = snapshot(skill)
    assert report("append", skill, "--section", "open", "--text", "Use  tabs.")["written"] is False
    assert snapshot(skill) == before


def test_the_cap_counts_off_form_lessons_and_names_the_way_out(skill):
    path = write(skill / "learnings.md", "".join(f"* {text}\n" for _, text in unrelated(133)))
    assert add(skill, "Alpha.").stderr == ""
    assert "135 of 150" in add(skill, "Beta.").stderr
    write(path, "".join(f"* {text}\n" for _, text in unrelated(150)))
    error = add(skill, "Gamma.", code=2).stderr
    assert all(
        words in error for words in ("Do not retry", "learnings review", "learnings archive")
    )


def test_wrong_places_are_refused(skill, work):
    write(work / "main.py", "")
    assert "not a skill" in add(".", "A.", code=1).stderr
    assert "no such folder" in add("missing", "A.", code=2).stderr
    (skill / "learnings.md").symlink_to(work / "main.py")
    assert "links to" in add(skill, "A.", code=1).stderr
    assert read(work / "main.py") == ""
    os.remove(skill / "learnings.md")
    write(skill / "learnings.md", "<<<<<<< a\n=======\n>>>>>>> b\n")
    assert "learnings.md:1: git conflict markers" in add(skill, "A.", code=1).stderr


def test_only_the_standalone_script_writes_where_there_is_no_skill_yet(work):
    (work / "empty").mkdir()
    assert "not a skill" in add("empty", "A.", code=1).stderr
    assert "not a skill" in run("mark", "empty", "--helped", "1234567", code=1).stderr
    run("empty", "--section", "open", "--text", "A?", script="append_learning.py")
    assert "not a skill" in add("empty", "B.", code=1).stderr


def test_append_and_mark_write_only_raw_files_and_marks(skill, work, tmp_path):
    run("review", skill, "--approve", append(skill, "Apple."), "--reject", append(skill, "Birch."))
    make_skill(work / "skills/other")
    before = snapshot(tmp_path)
    first, note = append(skill, "Cedar."), append(skill, "Dogwood.", "--local")
    second = append(skill, "Elm.")
    append(skill, "Elm.", "--supersedes", first)
    run("mark", skill, "--helped", first, note, "--wrong", second)
    after = snapshot(tmp_path)
    touched = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    assert {name.removeprefix("work/skills/webhooks/").split("/")[0] for name in touched} == {
        *("learnings.md", "learnings.local.md", "learnings.marks", "learnings.local.marks")
    }


@pytest.mark.parametrize("link", ["learnings.md", "learnings.local.md", "learnings.marks"])
@pytest.mark.parametrize(
    "target",
    [
        *(f"{folder}/learnings.consolidated.md" for folder in ("webhooks", "other")),
        *("other/learnings.archive.md", "other/learnings.reviews.jsonl", "other/SKILL.md"),
        *("rules/learnings.md", "rules/learnings-new.md", "rules"),
    ],
)
def test_no_link_leads_a_write_to_a_file_of_another_role(skill, link, target):
    for one in (skill, make_skill(skill.with_name("other"))):
        lessons(one, (1, "Approved."), name="learnings.consolidated.md")
    write(skill.parent / "rules/learnings.md", "# Rules\n\n- Be kind.\n")
    [approved] = report("recall", skill)["entries"]
    (skill / link).symlink_to(skill.parent / target)
    before = snapshot(skill.parent)
    arguments = ["append", skill, "--section", "open", "--text", "New?"]
    if link == "learnings.marks":
        arguments = ["mark", skill, "--helped", approved["id"]]
    done = in_process([*arguments, *["--local"] * ("local" in link)], "")
    assert done.returncode, done.stdout
    assert snapshot(skill.parent) == before


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_raw_file_linked_in_as_approved_memory_approves_nothing(skill, link):
    link(lessons(skill, (1, "Nobody approved this.")), skill / "learnings.consolidated.md")
    done = run("recall", skill, "--approved", code=2)
    assert ("Nobody" in done.stdout, "remove the link" in done.stderr) == (False, True)


@pytest.mark.parametrize("flag", ["--confirms", "--conflicts", "--supersedes"])
def test_running_again_with_a_link_records_it_and_no_second_copy(skill, flag):
    old = append(skill, "Sign the raw request body.", days=9)
    append(skill, "The parsed JSON has another signature.")
    raw = read(skill / "learnings.md")
    again = report("append", skill, "--text", "The parsed JSON has another signature.", flag, old)
    assert (again["written"], again["related"], read(skill / "learnings.md")) == (False, [], raw)
    expected = {"--confirms": ["promote"], "--conflicts": ["conflict"], "--supersedes": []}
    assert [proposal["kind"] for proposal in proposals(skill)] == expected[flag]
    assert len(recalled(skill)) == (1 if flag == "--supersedes" else 2)


def test_a_bare_name_is_looked_up_and_two_matches_are_listed(home, work):
    personal = make_skill(home / ".claude/skills/pdf")
    add("pdf", "Embed fonts.")
    assert "Embed fonts." in read(personal / "learnings.md")
    project = make_skill(work / ".agents/skills/group/pdf")
    error = add("pdf", "Embed fonts.", code=2).stderr
    assert str(personal) in error
    assert str(project) in error


def test_filter_override_is_shown_as_advice(skill):
    write(skill / "learnings.consolidated.md", "## Filter Override\n- Cite a statute.\n")
    assert "Cite a statute." in add(skill, "VAT is due monthly.").stderr


def test_close_lessons_are_shown_and_a_conflict_is_marked(skill):
    earlier = append(skill, "Cache the token between requests.", days=3)
    append(skill, "Fonts need embedding.", days=2)
    shown = add(skill, "Do not cache the token between requests.").stdout
    assert f"{earlier} [{ago(3)}] Cache the token between requests.  <- CONFLICT: negation" in shown
    assert "Fonts" not in shown


def test_a_link_needs_a_known_id_and_does_not_count_toward_the_length(skill):
    earlier = append(skill, "Use tabs.", days=3)
    assert "no lesson 1234567" in run("append", skill, "--confirms", "1234567", code=1).stderr
    run("append", skill, "--confirms", earlier)
    add(skill, "y" * 240, "--conflicts", earlier)
    assert (
        f"Use tabs. (confirms {earlier})\n- [{ago(0)}] {'y' * 240} (conflicts {earlier})\n"
        in read(skill / "learnings.md")
    )


def test_a_local_note_is_never_copied_into_the_committed_file(skill):
    note = append(skill, "My laptop needs a proxy.", "--local")
    assert "--local" in run("append", skill, "--confirms", note, code=1).stderr


def test_a_lesson_for_a_cached_plugin_outlives_an_update(home):
    cache = home / ".claude/plugins/cache/acme/pdf"
    old = make_skill(cache / "1.0/skills/pdf")
    assert (
        str(home / ".agents/learnings/acme/pdf/skills/pdf")
        in add(old, "Embed fonts.", "--date", ago(5)).stderr
    )
    shutil.rmtree(cache / "1.0")
    new = make_skill(cache / "1.1/skills/pdf")
    lessons(new, (2, "Embed fonts."), (1, "Pages count from one."))
    shipped = snapshot(new)
    [proposal] = proposals(new)
    run("review", "pdf:pdf", "--approve", proposal["id"])
    assert recalled(new) == ["Embed fonts.", "Pages count from one."]
    assert snapshot(new) == shipped
