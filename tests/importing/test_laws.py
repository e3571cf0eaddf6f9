"""Whatever a file holds, no word is lost, and what is written reads back as it was previewed."""

import re
import shutil

from hypothesis import example, given, settings
from hypothesis import strategies as st

from learnings_loop.storage.lesson_file import parse
from tests.support import in_process, make_skill, read, report, run, snapshot, write

# Each `@` becomes a word that occurs nowhere else.
OPENINGS = [
    *("", "", "", "- ", "- ", "* ", "1. ", "  - ", "  ", "    ", "\t", "> ", "• ", "| ", "- [ ] "),
    *("# ", "## ", "## ", "### ", "  ## ", "\ufeff"),
]
BODIES = [
    *("", "", "@", "@ @.", "Never @ the @ before @", "**@**", "**@** @", "**@:** @", "@: @", "@:"),
    *("**Rule:** @", "Mistake: @", "**Status**: @", "Date: 2026-01-05", "Date: @", "Summary"),
    *("[2026-01-02] @", "2026-01-03", "2026-01-04 - @", "@ (2026-01-02)", "[01/02/2026] @"),
    *("[2026-01-02] [2026-01-02] @", "[LRN-20260102-001] @", "YYYY-MM-DD @", "(none yet)", "[@]"),
    *("Format", "Never do these:", "Mistakes to Avoid", "Filter Override", "Lessons", "Problem"),
    *("**Learnings for future iterations:**", "Files changed: @", "[@](note.md) — @", "title: @"),
    *("```", "```@", "~~~", "````", "<!--", "-->", "<!-- @ -->", "@. <!-- @ -->", "--> @", "---"),
    *("===", "=======", "<<<<<<< @", ">>>>>>> @", "| @ | @ |", "|---|---|", "@ | 2026-01-06 | @"),
    *("@ (auto)", "@ (supersedes abc1234)", "(Superseded) @", "@ (seen 2x since 2026-01-01)"),
    *("@\u200b @", "@ \x1b @", "@\u2028# @", "@\u202e", "@\\n**Rule:** @", "\u3000@", "@\xa0"),
]
lines = st.tuples(st.sampled_from(OPENINGS), st.sampled_from(BODIES)).map("".join)


@st.composite
def texts(draw):
    pieces = draw(st.sampled_from(["\n", "\r\n"])).join(draw(st.lists(lines, max_size=16)))
    first, *rest = pieces.split("@")
    return first + "".join(f"w{number}w{piece}" for number, piece in enumerate(rest))


def marked(text):
    return set(re.findall(r"w\d+w", text))


def fresh(work):
    shutil.rmtree(work / "one", ignore_errors=True)
    return make_skill(work / "one")


def stored(skill):
    return [e for f in skill.glob("learnings*.md") for e in parse(f, read(f)).entries]


def check_import(work, text, *flags):
    skill, source = fresh(work), write(work / "lessons.md", text)
    done = report("import", source, "--into", skill, "--apply", *flags)
    entries = stored(skill)
    assert sorted(e.id for e in entries) == sorted(e["id"] for e in done["entries"])
    assert all(e.text == e.body and not e.tagged_superseded for e in entries)
    listed = {n for at in done["skipped"] for n in range(at["line"], at["end"] + 1)}
    kept = marked(" ".join(entry.text for entry in entries))
    for number, line in enumerate(text.split("\n"), 1):
        assert number in listed or marked(line) <= kept, line
    run("audit", skill)
    before = snapshot(work)
    assert report("import", source, "--into", skill, "--apply", *flags)["entries"] == []
    assert snapshot(work) == before


def check_conversion(work, text):
    skill = fresh(work)
    own = write(skill / "learnings.md", text)
    before = parse(own, text)
    done = in_process(("import", own, "--into", skill, "--apply"), "")
    if done.returncode:
        causes = "never closes|conflict markers|hidden characters"
        assert re.search(causes, done.stderr), done.stderr
        assert read(own) == text
        return
    assert marked(text) <= marked(read(own))
    dated = {e.id for e in before.entries if e.canonical and e.body.isprintable()}
    assert dated <= {entry.id for entry in stored(skill)}
    if "Filter Override" not in text:  # what is wrong under that heading is left to a person
        run("audit", skill)
    after = snapshot(skill)
    run("import", own, "--into", skill, "--apply")
    assert snapshot(skill) == after


@settings(max_examples=20)
@given(texts(), st.sampled_from([(), (), ("--unit", "item"), ("--unit", "h2"), ("--unit", "file")]))
@example("## w0w\\n**Rule:** w1w\n- w2w", ("--unit", "item"))
def test_an_import_loses_no_word_and_adds_nothing_twice(work, text, flags):
    check_import(work, text, *flags)


@settings(max_examples=20)
@given(texts())
@example("Filter Override\n# Filter Override\n- [2026-01-02] w0w")
@example("## \n# w0w\\n**Rule:** w1w")
def test_a_conversion_loses_no_word_and_no_id(work, text):
    check_conversion(work, text)
