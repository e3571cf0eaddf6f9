from datetime import date
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from learnings_loop.base.errors import Refusal, UnreadableFile
from learnings_loop.skills.home import Home
from learnings_loop.storage import sections
from learnings_loop.storage.canonical import tidy
from learnings_loop.storage.changes import Changes
from learnings_loop.storage.lesson_file import parse
from learnings_loop.storage.memory import Memory
from learnings_loop.storage.merge import merge
from tests.strategies import documents, lesson_files

PATH = Path("learnings.md")


def facts(text):
    return [(e.id, e.date, e.section, e.text) for e in parse(PATH, text).entries]


@pytest.mark.parametrize(
    "bullet",
    [
        *("* [2026-03-14] Use tabs.", "+ [2026-03-14]  Use tabs. ", "  - [2026-03-14] Use tabs."),
        *("- 2026-03-14: Use tabs.", "- 2026-03-14 — Use tabs.", "- 2026-03-14 - Use tabs."),
        *(
            "- **2026-03-14** Use tabs.",
            "- **2026-03-14**: Use tabs.",
            "- **2026-03-14:** Use tabs.",
        ),
        *(
            "- Use tabs. (2026-03-14)",
            "- Use tabs (2026-03-14).",
            "- [2026-03-14] [2026-03-14] Use tabs.",
        ),
        *("- [2026/03/14] Use tabs.", "- [2026-3-14] Use tabs.", "- [14.03.2026] Use tabs."),
        *("- [3/14/2026] Use tabs.", "- [14 March 2026] Use tabs.", "- [Mar 14, 2026] Use tabs."),
        *(
            "- [2026-03-14T09:30:00Z] Use tabs.",
            "- [2026-03-14] Use\n  tabs.",
            "- [2026-03-14] Use\ntabs.",
        ),
        "### 2026-03-14\n- Use tabs.",
    ],
)
def test_every_spelling_reads_as_the_clean_entry_and_tidies_to_it(bullet):
    clean = "## Domain Knowledge\n- [2026-03-14] Use tabs.\n"
    text = f"## Domain Knowledge\n{bullet}\n"
    assert facts(text) == facts(clean)
    assert not parse(PATH, text).problems
    assert not parse(PATH, text).entries[0].canonical
    assert "\n- [2026-03-14] Use tabs.\n" in tidy(parse(PATH, text)).file.document.text


@pytest.mark.parametrize(
    ("bullet", "text"),
    [
        ("- **[2026-03-14] Title:** rest", "**Title:** rest"),
        ("- **2026-03-14 (tag):** rest", "**(tag):** rest"),
        ("- [2026-03-14][SUPERSEDED 2026-04-01] rest", "[SUPERSEDED 2026-04-01] rest"),
        ("- [2026-03-14] top\n  - nested\n\n  more", "top - nested more"),
        ("- [2026-03-14] Open with `<!--` here", "Open with `<!--` here"),
        ("- [2026-03-14] Removed on (2025-01-01)", "Removed on (2025-01-01)"),
    ],
)
def test_titles_tags_and_nested_lines_belong_to_the_entry(bullet, text):
    [entry] = parse(PATH, bullet).entries
    assert (entry.date, entry.text) == (date(2026, 3, 14), text)


@pytest.mark.parametrize(
    "heading",
    [
        "## MISTAKES TO AVOID",
        "### mistakes to avoid:",
        "## 2. **Mistakes to Avoid** ##",
        "Mistakes to Avoid\n---",
    ],
)
def test_headings_are_read_in_any_dress(heading):
    assert parse(PATH, f"{heading}\n- [2026-03-14] A.\n").entries[0].section == sections.MISTAKES


def test_comments_fences_filters_and_placeholders_hold_no_lessons():
    file = parse(
        PATH,
        "# T\n<!--\n- [2026-01-01] a\n-->\n````\n```\n- [2026-01-01] b\n````\n* * *\n"
        "## Filter Override\n- Only statutes.\n## Open Questions\n- (none yet)\n- _None._\n",
    )
    assert (file.entries, file.filters, file.problems) == ([], ["Only statutes."], [])


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("- No date here.", "undated"),
        ("- [2026-02-30] Impossible.", "bad-date"),
        ("- [01/02/2026] Ambiguous.", "bad-date"),
        ("- [2026-03-14]", "empty"),
        ("-", "empty"),
        ("<!-- never closed", "unclosed"),
        ("```", "unclosed"),
        ("<!-- a --> - [2026-03-14] Behind.", "after-comment"),
        ("<<<<<<< HEAD", "conflict-markers"),
        ("[2026-03-14] No bullet.", "not-a-bullet"),
        ("1. [2026-03-14] Numbered.", "not-a-bullet"),
    ],
)
def test_what_is_uncertain_is_named_with_its_line(line, code):
    file = parse(PATH, f"- [2026-03-01] Fine.\n{line}\n")
    assert [(p.line, p.code) for p in file.problems] == [(2, code)]
    assert file.entries[0].text == "Fine."


@pytest.mark.parametrize(
    "text",
    [
        "# Lessons\n\n1. Pin the image.\n2. Quote paths.\n",
        "# Lessons\n\n| Mistake | Fix |\n|---|---|\n| Tabs | Spaces |\n",
        "# Lessons\n\n## Pin the image\n\nA floating tag broke the build.\n",
        "# Lessons\n\n**Pin the image.** A floating tag broke the build.\n",
        "## Domain Knowledge\n\nVendor files use semicolons.\n",
        "# Lessons\n\nOne lesson.\n\nTwo.\n\nThree.\n",
        "# Lessons\n\n" + "Another lesson.\n" * 8,
        "# Retrying a 400\n\nIt fails the same way.\n",
        "## Domain Knowledge\n\n### Vendor files use semicolons\n",
        "# Lessons\n\nDate | Lesson\n--- | ---\n",
        "## Filter Override\n\n- [2026-01-01] Misplaced.\n",
    ],
)
def test_text_that_is_not_read_is_a_problem_and_a_preamble_is_none(text):
    assert [problem.code for problem in parse(PATH, text).problems] == ["unread"]
    assert not parse(PATH, "# Lessons\n\nDated.\n\n## Open Questions\n\n_None yet._\n").problems


def test_an_entry_that_an_empty_line_of_code_cuts_short_is_named():
    text = "- [2026-03-01] Run:\n  ```\n  a\n{}\n  b\n  ```\n"
    assert [(p.line, p.code) for p in parse(PATH, text.format("")).problems] == [(4, "cut-short")]
    assert facts(text.format("  "))[0][3] == "Run: ``` a b ```"


def test_too_many_lines_are_refused_before_they_are_parsed():
    with pytest.raises(UnreadableFile, match="100,000 lines"):
        parse(PATH, "- a\n" * 100_001)


def test_an_id_never_changes():
    """Links and decisions store ids, so this value is part of the file format."""
    assert (
        facts("- [2026-03-02] Send the webhook signature in the header, not the body.")[0][0]
        == "c22fdf6"
    )


@given(documents)
def test_line_ends_and_a_bom_make_no_difference(text):
    assert (
        facts("\ufeff" + text.replace("\n", "\r\n"))
        == facts(text)
        == facts(text.replace("\n", "\r"))
    )
    assert parse(PATH, text).document.text == text


@given(documents, st.sampled_from(sections.ALL))
def test_an_append_only_inserts(text, section):
    memory = Memory(Home.at(PATH.parent))
    memory.files.append(parse(PATH, text))
    changes = Changes(memory)
    changes.add("learnings.md", (section,), ["- [2026-05-05] Brand new."])
    try:
        new = changes.render()[PATH].decode()
    except Refusal:
        assert {"unclosed", "conflict-markers"} & {p.code for p in memory.files[0].problems}
        return
    split = next((i for i, (a, b) in enumerate(zip(text, new)) if a != b), len(text))
    assert new.endswith(text[split:])
    assert [f for f in facts(new) if f[3] != "Brand new."] == facts(text)
    assert [f[2] for f in facts(new) if f[3] == "Brand new."] == [section]


@given(lesson_files)
@example("# Title\n## Patterns That Work\n# Title\n## Patterns That Work\n- [2026-01-01] One.")
def test_tidy_keeps_every_lesson_and_settles_at_once(text):
    once = tidy(parse(PATH, text)).file.document.text
    assert set(facts(once)) == set(facts(text))
    assert tidy(parse(PATH, once)).file.document.text == once


@given(lesson_files, lesson_files)
def test_merging_two_new_files_keeps_every_lesson(ours, theirs):
    merged = {fact[0] for fact in facts(merge(PATH, "", ours, theirs))}
    assert merged == {fact[0] for fact in facts(ours) + facts(theirs)}
