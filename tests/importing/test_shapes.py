"""Each shape gives its lessons, with the rule or the title first."""

import pytest

from tests.support import report, run, write

BLOCK = """## [LRN-2026030{n}-001] correction

**Logged**: 2026-03-0{n}T09:00:00Z
**Priority**: high

### Summary
{summary}

### Details
- It took two tries.

---
"""
SHAPES = {
    "wrapped bullets": (
        "# Lessons\n\nRead this file first.\n\n- Sign the body,\n  not the URL.\n- Retry twice.\n",
        ["Sign the body, not the URL.", "Retry twice."],
    ),
    "numbered": (
        "Lessons\n=======\n\n1. Pin the image.\n2) Copy the manifest first.\n",
        ["Pin the image.", "Copy the manifest first."],
    ),
    "numbered with a field": (
        "## Lessons\n1. **[2026-03-01] Logs rotate**\n   Do instead: tail by name.\n",
        ["**Logs rotate** - Do instead: tail by name."],
    ),
    "a heading each": (
        "# Lessons\n\nRead this first.\n\n"
        "## Ports\n**Mistake:** Guessed.\n**Rule:** Read it.\n\n## Keys\nThey expire.\n",
        ["Ports - **Mistake:** Guessed. - **Rule:** Read it.", "Keys - They expire."],
    ),
    "headings under topics": (
        "## Git\n### Fetch before you rebase\nIt was stale.\n- Twice\n",
        ["Fetch before you rebase - It was stale. - Twice - Under: Git"],
    ),
    "bullets under topics": (
        "## Git\n- Fetch first.\n- Note: tags move.\n## CI\n- Cache by lockfile.\n",
        ["Fetch first. - Under: Git", "Note: tags move. - Under: Git", "Cache by lockfile."],
    ),
    "a paragraph after a list": (
        "## Git\nWe rebase.\n- Fetch first.\n- Tags move.\n\nNever force-push main.\n",
        ["Fetch first. - Under: Git", "Tags move. - Under: Git", "Never force-push main."],
    ),
    "numbered titles over prose": (
        "1. **Ports**\n\nRead them.\n\n2. **Keys**\n\nThey expire.\n",
        ["**Ports**", "**Keys**"],
    ),
    "prose that leads to code": (
        "## Money\nUse cents.\n\nWrong:\n```\n0.1\n```\nRight:\n```\n10\n```\n",
        ["Money - Use cents."],
    ),
    "blocks with metadata": (
        BLOCK.format(n=1, summary="Ask first.") + BLOCK.format(n=2, summary="Keep scope."),
        ["Summary: Ask first. - Details: - It took two tries.", "Summary: Keep scope."],
    ),
    "a rule among fields": (
        "### 2026-03-01 - build\n- **Observation:** Slow.\n- **Rule:** Cache it.\n",
        ["**Rule:** Cache it. - **Observation:** Slow. - build"],
    ),
    "fields in another language": (
        "## Caché\n- Fallo: vieja\n- Regla: borrar\n## Claves\n- Fallo: falta\n- Regla: validar\n",
        ["Caché - Fallo: vieja - Regla: borrar", "Claves - Fallo: falta - Regla: validar"],
    ),
    "runs of fields": (
        "## 2026-03-01\n- Mistake: A guess.\n- Rule: Look.\n- Mistake: Haste.\n- Rule: Wait.\n",
        ["Rule: Look. - Mistake: A guess.", "Rule: Wait. - Mistake: Haste."],
    ),
    "a journal written with echo": (
        "## 2026-03-01 - Loops\\n**Learning:** They allocate.\\n**Action:** Hoist `\\n`.\n",
        ["Loops - **Learning:** They allocate. - **Action:** Hoist `\\n`."],
    ),
    "a table": (
        "| Date | What went wrong | Fix |\n|--|--|--|\n| 2026-03-01 | `a | b` hid it | Trap |\n",
        ["Fix: Trap - What went wrong: `a | b` hid it"],
    ),
    "a table with no header": (
        "| 2026-03-01 | Guessed | Look |\n| 2026-03-02 | Rushed | Wait |\n",
        ["Look - Guessed", "Wait - Rushed"],
    ),
    "bold paragraphs": (
        "# Lessons\n\n**Time zones.** Store UTC.\n\nAlways.\n\n**Money.** Use cents.\n",
        ["**Time zones.** Store UTC. - Always.", "**Money.** Use cents."],
    ),
    "dated lines": (
        "\x1b[32m2026-03-01: seed first\x1b[0m\n2026-03-02: quote it\n",
        ["seed first", "quote it"],
    ),
    "labels with a stop": (
        "## Ports\n**Context.** A guess.\n\n**Takeaway.** Read it.\n",
        ["Ports - **Context.** A guess. - **Takeaway.** Read it."],
    ),
    "words that a file's instructions would use": (
        "# Notes\n- Capture a payment within 7 days.\n## Usage\n- Append to this log.\n",
        ["Capture a payment within 7 days.", "Append to this log. - Under: Usage"],
    ),
    "one lesson, by its frontmatter": (
        "---\ntitle: Batch the query\ntags: [sql]\n---\n## Steps\n- Join\n## Why\nIt is slow.\n",
        ["Batch the query - Steps: - Join - Why: It is slow. - Metadata: tags: [sql]"],
    ),
    "one lesson, by its story": (
        "## Uploads fail in parallel\n### Symptoms\n- Rare\n### Fix\nSplit the folder.\n",
        ["Uploads fail in parallel - Symptoms: - Rare - Fix: Split the folder."],
    ),
    "lessons between rules, of which the first is no frontmatter": (
        "---\nProblem: Stale.\nFix: Purge.\n---\nProblem: Slow.\nFix: Cache.\n---\n"
        "Problem: Lost.\nFix: Retry.\n",
        ["Fix: Purge. - Problem: Stale.", "Fix: Cache.", "Fix: Retry."],
    ),
    "a sentence over a list, among lessons": (
        "## Ports\nRead them.\n## Keys\nThey expire.\n"
        "## Roles take a while to arrive\n- Wait\n- Retry\n",
        ["Ports", "Keys", "Roles take a while to arrive - Wait - Retry"],
    ),
    "a sentence over a list with a lead-in": (
        "## What to check before a release\nAlways:\n- Tag it\n- Sign it\n",
        ["Always: Tag it", "Always: Sign it"],
    ),
    "a fence left open": (
        "## Ports\nRead it.\n```sh\nss -l\n\n## Keys\nThey expire.\n",
        ["Ports - Read it. ```sh ss -l", "Keys - They expire."],
    ),
}
TEMPLATES = [
    "",
    "# Napkin\n## Corrections\n| Date | Fix |\n|--|--|\n| | |\n## Git\n-\n",
    "# Lessons\n\n<!--\n- [2026-03-01] An example.\n-->\n```\n## 2026-03-01 - Another\n```\n",
]


def imported(work, skill, text, *flags):
    return report("import", write(work / "source.md", text), "--into", skill, *flags)


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_gives_its_lessons(work, skill, name):
    text, openings = SHAPES[name]
    texts = [entry["text"] for entry in imported(work, skill, text)["entries"]]
    assert [text[: len(opening)] for text, opening in zip(texts, openings)] == openings
    assert len(texts) == len(openings)
    for saved in ("\ufeff" + text.replace("\n", "\r\n"), "\n\n" + text.rstrip("\n")):
        assert [entry["text"] for entry in imported(work, skill, saved)["entries"]] == texts


@pytest.mark.parametrize("text", TEMPLATES)
def test_an_empty_template_gives_none(work, skill, text):
    result = imported(work, skill, text)
    assert result["entries"] == []
    assert bool(result["skipped"]) == bool(text)


@pytest.mark.parametrize(("unit", "count"), [("item", 3), ("h2", 2), ("file", 1), ("row", 0)])
def test_a_flag_overrides_the_guess(work, skill, unit, count):
    text = "## Git\n- Fetch first.\n- Tags move.\n## Format\n- Run the formatter.\n"
    assert len(imported(work, skill, text, "--unit", unit)["entries"]) == count


def test_a_heading_chooses_the_section_or_stays_with_the_text(work, skill):
    text = (
        "## What worked\n- Small steps\n## Never do these:\n- Skip the hooks\n"
        "## Patterns That Don't Work\n- Guessing\n## Stripe\n- Events repeat\n"
    )
    entries = imported(work, skill, text, "--section", "open")["entries"]
    assert [(entry["section"], entry["text"]) for entry in entries] == [
        ("Patterns That Work", "Small steps"),
        ("Mistakes to Avoid", "Never do these: Skip the hooks"),
        ("Mistakes to Avoid", "Patterns That Don't Work: Guessing"),
        ("Open Questions", "Events repeat - Under: Stripe"),
    ]


MANUAL = (
    "# Shop\n\n## Build\nRun make.\n\n## ⚠️ Known Gotchas\nThese bit us.\n- Ports clash.\n"
    "### Never do these\n- Force-push.\n\n## Limits\n| Name | Most |\n|-|-|\n| rows | 500 |\n"
)


def test_units_repeat_and_the_preview_counts_each(work, skill):
    result = imported(work, skill, MANUAL, "--unit", "item", "--unit", "row")
    assert [entry["source"]["line"] for entry in result["entries"]] == [8, 10, 15]
    assert [(place["line"], place["end"]) for place in result["skipped"]] == [(3, 4), (7, 7)]
    preview = run("import", work / "source.md", "--into", skill).stdout
    assert "as h2: 3; as h3: 1; as items: 2; as rows: 1; as paragraphs: 2" in preview


def test_under_takes_one_section(work, skill):
    entries = imported(work, skill, MANUAL, "--under", "gotchas")["entries"]
    assert [(entry["section"], entry["text"]) for entry in entries] == [
        ("Mistakes to Avoid", "Ports clash. - Under: Shop"),
        ("Mistakes to Avoid", "Never do these: Force-push. - Under: Shop"),
    ]
    said = run("import", work / "source.md", "--into", skill, "--under", "traps", code=2).stderr
    assert "no Markdown heading has the words 'traps'" in said


def test_a_lead_in_keeps_its_meaning_whatever_the_unit(work, skill):
    [entry] = imported(work, skill, "Never do these:\n- Force-push.\n", "--unit", "item")["entries"]
    assert entry["text"] == "Never do these: Force-push."
