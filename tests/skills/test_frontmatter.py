import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnings_loop.skills.frontmatter import parse, quote, scalar


@pytest.mark.parametrize(
    ("yaml", "value"),
    [
        ("k: Use when: it fails # 12", "Use when: it fails # 12"),
        ("k: 1.10", "1.10"),
        ('k: "a \\"b\\" \\u00e9\\n" # note', 'a "b" é\n'),
        ("k: 'it''s'", "it's"),
        ('k: "Quoted" start', '"Quoted" start'),
        ("k: one\n  two", "one two"),
        ("k:\n  Last seen: late", {"last seen": "late"}),
        ("k:\n- a: b\n  c:\n  - d\n- - e", [{"a": "b", "c": ["d"]}, ["e"]]),
        ("k: [\n  a,\n  b\n]", ["a", "b"]),
        ('k: "a\nb: c"', "a b: c"),
        ("k: two words\n  # note", "two words"),
        ("k: |\n  a\n   b\n\n  # c", "a\n b\n\n# c"),
        ("k: >-\n  a\n  b\n\n  c", "a b\nc"),
        ("k: [a, \"b, c\", 'd']", ["a", "b, c", "d"]),
        ("k: [file] [flags]", "[file] [flags]"),
        ('k:\n- a\n# note\n- "b-c" # why', ["a", "b-c"]),
        ("k:\n  a:\n    b:\n      - c\n  d: e", {"a": {"b": ["c"]}, "d": "e"}),
        ('k: {"keywords": ["a"]}', {"keywords": ["a"]}),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_every_form_is_read(yaml, value, saved):
    head = parse(saved(f"---\n{yaml}\nlast: x --- y\n---\nBody\n---\nMore"))
    assert head.fields == {"k": value, "last": "x --- y"}
    assert head.body.startswith("Body")
    assert head.warnings == []


def test_a_description_below_its_key_is_text():
    assert parse("---\ndescription:\n  Use when: late\n---").text("description") == "Use when: late"


def test_unsupported_syntax_costs_a_warning_and_not_the_other_keys():
    head = parse("---\na: &anchor x\nnonsense\nname: kept\n---")
    assert head.text("name") == "kept"
    assert [line for line, _ in head.warnings] == [2, 3]
    assert parse("---\nname: open\n").warnings
    assert parse("# No frontmatter\n").fields == {}


@given(st.text(st.characters(exclude_categories=["Cs"])) | st.text("-:# \"'\\an"))
def test_what_we_write_reads_back(text):
    assert parse(f"---\na: {quote(text)}\nb: {scalar(text)}\n---\n").fields == {
        "a": text,
        "b": text,
    }
    assert "---" not in quote(text)
