import pytest

from tests.support import make_skill, read, report, run, write

BODY = """# Load a sheet

Open the file and read its first row, then compare each header with the schema before you load
any rows into the staging table.

## Count

```sh
wc -l rows.csv && psql -c 'select count(*) from staging' --tuples-only --quiet
```
"""
CODE = BODY[BODY.index("```") :]


def findings(path):
    return report("check", path, code=1)["findings"]


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("description: Use when: the build fails", 'description: "Use when: the build fails"'),
        ("description: Use when:", 'description: "Use when:"'),
        ("description: Mend issue #12 first", 'description: "Mend issue #12 first"'),
        ("description: [WIP]", 'description: "[WIP]"'),
        ("description: `make` it", 'description: "`make` it"'),
        ("description: 'It's late'", 'description: "It\'s late"'),
        ('description: "Match \\d"', 'description: "Match \\\\d"'),
        ("argument-hint: [file] [flags]", 'argument-hint: "[file] [flags]"'),
    ],
)
def test_a_value_that_yaml_refuses_is_named_with_its_mend(work, line, mended):
    rest = "" if line.startswith("description") else "description: Fine.\n"
    path = write(work / "a-job/SKILL.md", f"---\nname: a-job\n{line}\n{rest}---\n")
    [finding] = findings(path)
    assert finding["line"] == 3
    assert finding["message"].endswith(mended)
    run("check", write(path, read(path).replace(line, mended)))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("---\nname", "\ufeff---\nname", "BOM"),
        ("---\nname", "\n---\nname", "blank lines"),
        ("description", "Description", "only as `description`"),
        ("Fine.", "null", "no `description`"),
        ("Fine.", "Fine\x07", "control character"),
        ("Fine.", "|\n    Fine\n  more", "indented"),
        ("Fine.", "Fine.\nmetadata:\n\tk: v", "tab"),
        ("Fine.", "Fine.\nmetadata:\n    k: v\n  l: w", "by 4 spaces"),
        ("Fine.", "Fine.\nmetadata: text", "a map"),
        ("Fine.", "Fine.\ncompatibility: " + "a" * 501, "limit is 500"),
    ],
)
def test_other_frontmatter_that_a_client_refuses(work, old, new, cause):
    text = "---\nname: a-job\ndescription: Fine.\n---\n".replace(old, new)
    [finding] = findings(write(work / "a-job/SKILL.md", text))
    assert cause in finding["message"]


def test_valid_yaml_is_left_alone(work):
    head = (
        "version: 1.1 # note\ntags: [a, 'b: c']\nallowed-tools: Bash(git:*)\nhooks:\n  Stop:\n"
        "    - hooks:\n        - type: command\n          command: 'a: b'\n"
        'metadata:\n  {\n    "k": {"l": ["m"]},\n  }\n'
    )
    path = make_skill(work / "café-menu", ">\n  Use when: it's #1", head) / "SKILL.md"
    run("check", write(path, read(path).replace("\n", "\r\n")))


def test_wiring_changes_no_finding(work):
    make_skill(work / "pdf-merge", "Merge PDF files for print.", body="Join.\n", wired=False)
    make_skill(work / "pdf-split", "Split PDF files for print.", body="Cut.\n", wired=False)
    make_skill(work / "long-one", "Mend nets.", body="line\n" * 495, wired=False)
    make_skill(work / "longer-one", "Bake bread.", body="row\n" * 496, wired=False)
    before = findings(work)
    assert [finding["code"] for finding in before] == ["oversized"]
    run("wire", work, "--apply")
    assert "Learnings Loop" in read(work / "pdf-merge/SKILL.md")
    assert findings(work) == before


def test_copies_and_translations_are_reported_once(work):
    for place in ("skills/sheet-load", ".agents/skills/sheet-load", "skills/sheet-load-old"):
        make_skill(work / place, "Load a sheet into the database.", body=BODY, wired="." in place)
    make_skill(work / "docs/zh-CN/sheet-load", "把表格载入数据库。", body="先读表头。\n")
    make_skill(work / "skills/sheet-load-de", "Die Tabelle laden.", body="Lies die Kopfzeile.\n")
    french = f"# Charger\n\nLire les titres avant les lignes.\n\n## Compter\n\n{CODE}"
    make_skill(work / "skills/charge-feuille", "Charge une feuille dans la base.", body=french)
    [finding] = findings(work)
    assert finding["file"] == str(work / "skills/sheet-load/SKILL.md")
    assert finding["message"].count("(a copy)") == 2
    assert finding["message"].count("(a translation)") == 3


def test_namesakes_with_other_jobs_are_not_copies(work):
    make_skill(work / "hr/review", "Read the terms of a contract.", body="List each risk.\n")
    make_skill(work / "it/review", "Comment on a pull request.", body="Run the linter.\n")
    run("check", work)
